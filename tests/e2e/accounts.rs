//! Whose key pays, how much it may spend, and signing in with a plan.

use serde_json::{Value, json};

use crate::harness::{Chat, Helper, KEY, Runtime, Server, Setup, assert_contains, column, eventually, http};

/// A command that makes a streamed model request through the gateway, as any agent could.
pub fn request(script: &str) -> String {
    let body =
        json!({ "model": "claude-sonnet-5", "stream": true, "messages": [{ "role": "user", "content": script }] });
    format!("curl -sN 127.0.0.1:20998/anthropic/v1/messages -d '{body}'")
}

fn total(chat: &Chat, requests: u64) -> Value {
    eventually("the charge", || {
        Some(chat.get("usage")["total"].clone())
            .filter(|total| total["requests"] == requests && total["output_tokens"] != 0)
    })
}

#[test]
fn a_chat_uses_its_owners_key_or_a_shared_one_and_keys_rest_encrypted() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_model().start();
    server.project(&[]);
    let member = server.add_user("member", "member");
    let as_member = |request: &str, body| server.call_as(&member, request, body);
    server.toyon_as(&member, &["send", "--agent", "claude", "hi"]).refused(&["needs a key"]);
    let chat = server.chat_from(server.toyon_as(&member, &["send", "--json", "--wait", "SAY: hi"]));
    assert_contains(chat.sh(&request("SAY: paid")), "member has no key");

    assert_eq!(server.post("/providers/anthropic/accounts", json!({ "shared": true })).0, 204);
    assert_contains(chat.sh(&request("SAY: paid")), r#""text":"paid""#);
    assert_eq!(
        as_member("GET /providers", Value::Null).1[0]["accounts"],
        json!([{ "slot": "shared", "ending": null, "base_url": null }])
    );
    for refused in [json!({ "key": "k", "base_url": "http://127.0.0.1:1" }), json!({ "key": "k", "shared": true })] {
        assert_eq!(as_member("POST /providers/anthropic/accounts", refused).0, 403);
    }
    assert_eq!(as_member("DELETE /providers/anthropic/accounts/shared", Value::Null).0, 403);
    as_member("POST /providers/anthropic/accounts", json!({ "key": "\u{feff}sk-the-members-own-key\r\n" }));
    server.toyon(&["restart"]).ok();
    assert_contains(chat.sh(&request("SAY: paid")), "refused the key");
    assert_eq!(as_member("GET /providers", Value::Null).1[0]["accounts"][0]["ending"], "-key");

    total(&chat, 1);
    assert_eq!(column(&as_member("GET /usage", Value::Null).1, "name"), json!(["member"]));
    assert_eq!(server.get("/usage")[1]["total"]["usd"], 0.00021);
    let mut grep = crate::harness::clean_command("grep");
    assert_eq!(grep.args(["-rlae", KEY, "-e", "members-own"]).arg(server.home()).output().unwrap().stdout, b"");
}

#[test]
fn a_key_that_has_to_be_in_the_container_goes_only_to_its_owners_chats() {
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_config("spares = 1");
    let mut agents: Value = serde_json::from_slice(&std::fs::read(setup.home().join("agents.json")).unwrap()).unwrap();
    agents["scripted"]["providers"] = json!({ "google": { "key": {} } });
    setup.write_home("agents.json", &agents.to_string());
    let server = setup.start();
    server.project(&[]);
    let member = server.add_user("member", "member");
    server.post("/providers/google/accounts", json!({ "key": "AIza-made-up-for-the-owner" }));
    server.call_as(&member, "POST /providers/google/accounts", json!({ "key": "AIza-made-up-for-a-member" }));
    assert_eq!(server.post("/providers/google/accounts", json!({ "shared": true })).0, 400);

    let own = server.chat("RUN: echo $GEMINI_API_KEY | tee ~/key");
    assert_eq!(own.sh("cat ~/key"), "AIza-made-up-for-the-owner");
    assert_contains(own.wait_for(json!({ "type": "tool_call", "status": "completed" })).to_string(), "[secret]");
    let theirs = server.chat_from(server.toyon_as(&member, &["send", "--json", "--wait", "SAY: hi"]));
    assert_eq!(theirs.files_holding(&["made-up-for-the-owner"]), "");
    assert_ne!(theirs.files_holding(&["made-up-for-a-member"]), "");
}

#[test]
fn known_secrets_are_masked_even_when_they_are_streamed_in_pieces() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_model().start();
    server.project(&[]);
    let say = |text: &str| {
        format!(
            "UPDATE: {}\nSLEEP: 30\n",
            json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": text } })
        )
    };
    let pieces: String = ["It is s", &KEY[1..6], &KEY[6..], ", I think."].map(say).concat();
    let chat = server.chat(&format!("Use {KEY}\n{pieces}"));
    assert_eq!(chat.reply(), "It is [secret], I think.");
    assert_eq!(server.get("/chats")[0]["title"], "Use [secret]");
    assert!(!json!([chat.events(), server.get("/chats")]).to_string().contains(KEY));
}

#[test]
fn budgets_hold_for_parallel_requests_and_cut_replies_are_charged() {
    let server =
        Setup::new(need!(Runtime::bubblewrap())).with_model().with_config("budgets.chat.tokens = 5000").start();
    server.project(&[]);
    let chat = server.chat("SAY: hi");
    chat.sh(&format!("{} | head -c 5000", request("STREAM: 100000 1")));
    let cut = total(&chat, 1);
    assert!(
        cut["estimated"] == true && cut["input_tokens"] == 100 && cut["output_tokens"].as_u64() < Some(1000),
        "{cut}"
    );

    chat.send(&format!("RUN: for n in 1 2 3 4 5 6 7 8; do {} > /dev/null & done; wait", request("STREAM: 900")))
        .refused(&["budget"]);
    let spent = |total: Value| total["input_tokens"].as_u64().unwrap() + total["output_tokens"].as_u64().unwrap();
    assert!((3000..=5000).contains(&spent(chat.get("usage")["total"].clone())), "{}", chat.get("usage"));

    let other = server.chat("SAY: hi");
    server.toyon(&["user", "budget", "owner", "--usd", "0.07"]).ok();
    other.send(&format!("RUN: {} > /dev/null", request("STREAM: 1000000"))).refused(&["monthly budget of $0.07"]);
    let cost =
        eventually("the charge", || server.get("/usage")[0]["total"]["usd"].as_f64().filter(|cost| *cost > 0.06));
    assert!(cost < 0.09, "{cost}");
}

fn with_plans() -> Option<(Server, Helper)> {
    let mut setup = Setup::new(Runtime::bubblewrap()?).with_model();
    let plans = Helper::start("plan-server.mjs", &[&setup.env["ANTHROPIC_BASE_URL"], KEY]);
    setup.env.retain(|name, _| !name.ends_with("_API_KEY"));
    let config = format!("plans.openai = {{ issuer = '{0}', url = '{0}' }}", plans.url);
    Some((
        setup.with_config(&format!("base_urls = {{ anthropic = '{}' }}", plans.url)).with_config(&config).start(),
        plans,
    ))
}

fn tell(plans: &Helper, what: &str) -> Value {
    http().post(format!("{}/test/{what}", plans.url)).send().unwrap().json().unwrap()
}

fn waits_out_its_limit(chat: &Chat, plans: &Helper) {
    // The limit is short, so a slow machine may need another go at meeting it.
    let pause = eventually("the limit", || {
        let until = tell(plans, "limit")["until"].as_u64().unwrap();
        let _ = chat.send("SAY: After the limit");
        chat.find(&json!({ "type": "paused", "reason": "plan_limit" }))
            .pop()
            .inspect(|pause| assert!(pause["until"].as_u64() >= Some(until * 1000)))
    });
    chat.server.toyon(&["restart"]).ok();
    chat.next(pause["seq"].as_u64().unwrap(), json!({ "type": "turn_ended", "outcome": "done" }));
    assert!(chat.reply().ends_with("After the limit"));
    let total = &chat.get("usage")["total"];
    assert!(total["usd"].is_null() && total["plan_tokens"].as_u64() > Some(0), "{total}");
}

#[test]
#[ignore = "slow"]
fn codex_signs_in_by_code_and_parallel_chats_renew_the_login_once() {
    let (server, plans) = need!(with_plans());
    server.project(&[]);
    assert_eq!(server.post("/providers/openai/device-code", Value::Null).1["code"], "ABCD-1234");
    tell(&plans, "approve");
    eventually("the login", || (server.get("/providers")[1]["accounts"][0]["slot"] == "plan").then_some(()));
    let chats = [(); 2].map(|()| server.chat_from(server.toyon(&["send", "--json", "--wait", "SAY: hi"])));
    assert_eq!(column(&server.get("/chats"), "agent"), json!(["codex", "codex"]), "the one that is signed in");

    tell(&plans, "expire");
    chats.iter().for_each(|chat| chat.queue("SAY: renewed"));
    chats.iter().for_each(|chat| drop(chat.wait_for(json!({ "type": "turn_ended", "turn": 2, "outcome": "done" }))));
    let seen = tell(&plans, "seen");
    assert_eq!((&seen["renewals"], &seen["headers"]["chatgpt-account-id"]), (&json!(1), &json!("team-1")));
    waits_out_its_limit(&chats[0], &plans);
    assert_eq!(chats[0].files_holding(&["made-up-access", "made-up-refresh"]), "");
}

#[test]
#[ignore = "slow"]
fn claude_runs_on_a_plans_token_which_no_other_agent_gets() {
    let (server, plans) = need!(with_plans());
    server.project(&[]);
    server.post("/providers/anthropic/accounts", json!({ "key": "sk-ant-oat01-made-up-\n  plan-token\n" }));
    let chat = server.chat_from(server.toyon(&["send", "--json", "--wait", "SAY: hi"]));
    assert_contains(tell(&plans, "seen")["headers"]["anthropic-beta"].to_string(), "oauth");
    waits_out_its_limit(&chat, &plans);
    assert_eq!(chat.files_holding(&["made-up-plan-token"]), "");
    assert_contains(server.chat("SAY: hi").sh(&request("SAY: paid")), "has no key");
}
