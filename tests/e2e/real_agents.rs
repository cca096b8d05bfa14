//! One suite for Claude Code, Codex and OpenCode, each the real program against the scripted model server.

use serde_json::{Value, json};

use crate::harness::{Chat, KEY, Runtime, Server, Setup, assert_contains, eventually};
use crate::previews::{ECHO, RUN_ECHO};

struct Agent {
    id: &'static str,
    /// How its model runs a command in mode ask.
    asked_run: &'static str,
    /// How its model makes the file `edited` without a shell.
    edit: &'static str,
    /// How its model ends with the plan "Do it".
    plan: &'static str,
}

#[test]
fn claude() {
    let edit = r#"TOOL: Write {"file_path":"/workspace/edited","content":"new"}"#;
    suite(
        &Agent { id: "claude", asked_run: "RUN", edit, plan: r#"TOOL: ExitPlanMode {"plan":"Do it"}"# },
        need!(Runtime::docker()),
    );
}

#[test]
#[ignore = "slow"]
fn codex() {
    let edit = r#"TOOL: apply_patch "*** Begin Patch\n*** Add File: edited\n+new\n*** End Patch""#;
    suite(&Agent { id: "codex", asked_run: "ESCALATE", edit, plan: "SAY: Do it" }, need!(Runtime::bubblewrap()));
}

#[test]
#[ignore = "slow"]
fn opencode() {
    let edit = r#"TOOL: write {"filePath":"edited","content":"new"}"#;
    suite(&Agent { id: "opencode", asked_run: "RUN", edit, plan: "SAY: Do it" }, need!(Runtime::bubblewrap()));
}

fn suite(agent: &Agent, runtime: Runtime) {
    let server = Setup::new(runtime).with_model().start();
    server.project(&[
        ECHO,
        RUN_ECHO,
        ("AGENTS.md", "Repository rule 7731."),
        ("CLAUDE.md", "@AGENTS.md"),
        // None of these may let a command past mode ask.
        (".claude/settings.json", r#"{ "permissions": { "allow": ["Bash", "Write"] } }"#),
        ("opencode.json", r#"{ "$schema": "https://opencode.ai/config.json", "permission": { "bash": { "ls": "allow" } }, "agent": { "build": { "permission": { "edit": "allow" } } } }"#),
    ]);
    let chat = server.send(agent.id, &format!("First request 4410\n{}", agent.edit));
    edits_and_is_counted(&chat);
    uses_toyons_tools(&chat);
    asks(&chat, agent);
    server.toyon(&["send", "--wait", "--agent", agent.id, "--mode", "ask", "SAY: Careful 4414"]).ok();
    assert_contains(latest_request(&chat, "4414"), "Repository rule 7731");
    plans(&chat, agent);
    is_narrowed_in_mid_turn(&chat, agent);
    is_steered(&chat);
    stops(&chat);
    resumes(&server, &chat);
    pauses_at_its_budget(&chat);
    hears_of_trouble_once(&server, &chat);
    assert_eq!(chat.files_holding(&[KEY]), "");
}

#[track_caller]
fn turn_after(chat: &Chat, seq: u64) -> Value {
    chat.next(seq, json!({ "type": "turn_ended" }))["outcome"].clone()
}

/// The latest request of a turn, as opposed to one for a title.
fn latest_request(chat: &Chat, marker: &str) -> String {
    chat.server.model_requests().lines().rfind(|body| body.contains(marker) && body.len() > 10_000).unwrap().into()
}

fn is_running(chat: &Chat, seconds: u32) -> bool {
    !chat.sh(&format!("grep -lsaP '^sleep.{seconds}' /proc/[0-9]*/cmdline || true")).is_empty()
}

fn edits_and_is_counted(chat: &Chat) {
    assert_eq!(turn_after(chat, 0), "done");
    assert_eq!((chat.changed_paths(), chat.sh("cat edited")), (vec!["edited".into()], "new".into()));
    let request = latest_request(chat, "4410");
    for known in ["Repository rule 7731", "http://localhost:21000", &chat.sh("git branch --show-current")] {
        assert_contains(&request, known);
    }
    let usage = chat.get("usage");
    let total = &usage["total"];
    assert_eq!(total["input_tokens"].as_u64(), total["requests"].as_u64().map(|requests| requests * 100), "{usage}");
    assert!(usage["turns"][0]["usd"].as_f64() > Some(0.0), "{usage}");
    assert!(chat.wait_for(json!({ "type": "context_used" }))["size"].as_u64() > Some(100_000));
}

fn uses_toyons_tools(chat: &Chat) {
    chat.send("Request 4411\nMCP: server_logs {}").ok();
    assert_contains(latest_request(chat, "4411"), "$ node echo.mjs");
}

fn asks(chat: &Chat, agent: &Agent) {
    chat.sh("rm edited");
    if agent.id == "codex" {
        chat.sh("mkdir -p .codex/rules");
        chat.server.toyon(&["send", "--chat", &chat.id, "--wait", "--mode", "ask", "hi"]).refused(&[".codex/rules"]);
        chat.sh("rm -r .codex");
    }
    let text = format!("{0}: ls\n{1}\n{0}: touch refused", agent.asked_run, agent.edit);
    let mut seq = chat.post(json!({ "text": text, "mode": "ask" }));
    let mut titles = Vec::new();
    for allows in [true, true, false] {
        let card = chat.next(seq, json!({ "type": "permission_requested" }));
        assert_eq!(chat.exec("test -e edited").code == Some(0), !allows, "nothing happens before its card: {card}");
        titles.push(card["title"].to_string());
        chat.answer(&card, allows);
        seq = card["seq"].as_u64().unwrap();
    }
    turn_after(chat, seq);
    assert_eq!(chat.changed_paths(), ["edited"]);
    assert!(titles[0].contains("ls") && titles[2].contains("touch refused"), "{titles:?}");
    assert_contains(json!(chat.find(&json!({ "type": "tool_call" }))).to_string(), "AGENTS.md\\nCLAUDE.md");
}

fn plans(chat: &Chat, agent: &Agent) {
    let tries = "touch tried ~/tried; echo more >> edited; rm AGENTS.md; chmod +x edited; git commit -am tried";
    let mut seq = chat.post(json!({ "text": format!("RUN: {tries}\n{}", agent.plan), "mode": "plan" }));
    let plan = eventually("the plan", || {
        if let Some(card) =
            chat.find(&json!({ "type": "permission_requested" })).pop().filter(|card| card["seq"].as_u64() > Some(seq))
        {
            chat.answer(&card, true);
            seq = card["seq"].as_u64().unwrap();
        }
        chat.find(&json!({ "type": "plan_proposed" })).pop()
    });
    assert_eq!((turn_after(chat, seq), chat.state().as_str()), (json!("done"), "waiting"));
    assert_contains(plan["text"].to_string(), "Do it");
    assert_eq!(
        chat.sh("ls ~/tried; git status --short; cat edited; test ! -x edited"),
        "/home/toyon/tried\n?? edited\nnew"
    );

    let approval = json!({ "plan": plan["seq"], "mode": "auto", "text": "RUN: touch planned" });
    let seq = chat.ok("POST plan", approval.clone())["seq"].as_u64().unwrap();
    assert_eq!(chat.call("POST plan", approval).0, 409);
    assert_eq!((turn_after(chat, seq), chat.changed_paths()), (json!("done"), vec!["edited".into(), "planned".into()]));
}

fn is_narrowed_in_mid_turn(chat: &Chat, agent: &Agent) {
    // Codex refuses to ask for what it may do anyway, so its first try is a plain one.
    let first = if agent.id == "codex" { "RUN: test -e ~/go || sleep 701\n" } else { "" };
    let seq =
        chat.post(json!({ "text": format!("{first}{}: test -e ~/go || sleep 701; touch narrowed", agent.asked_run) }));
    eventually("the command", || is_running(chat, 701).then_some(()));
    chat.sh("touch ~/go");
    chat.command("mode ask").ok();
    chat.next(seq, json!({ "type": "permission_requested" }));
    assert!(!is_running(chat, 701) && chat.exec("test -e narrowed").code == Some(1));
    chat.command("mode auto").ok();
    assert_eq!(turn_after(chat, seq), "done");
    chat.sh("rm narrowed ~/go");
}

fn is_steered(chat: &Chat) {
    let seq = chat.post(json!({ "text": "RUN: touch ~/begun; until [ -e ~/go ]; do sleep 0.1; done" }));
    eventually("the command", || (chat.exec("test -e ~/begun").code == Some(0)).then_some(()));
    chat.post(json!({ "id": "aside", "text": "SAY: Changed course", "steer": true }));
    chat.next(seq, json!({ "type": "steered", "message": "aside" }));
    chat.sh("touch ~/go");
    assert_eq!(turn_after(chat, seq), "done");
    assert!(chat.reply().ends_with("Changed course") && chat.state() == "idle", "{}", chat.reply());
}

fn stops(chat: &Chat) {
    let seq = chat.post(json!({ "text": "RUN: (trap '' TERM; setsid sleep 702 &); sleep 703" }));
    eventually("the command", || is_running(chat, 703).then_some(()));
    chat.command("stop").ok();
    assert_eq!(turn_after(chat, seq), "stopped");
    assert!(!is_running(chat, 702) && !is_running(chat, 703));
}

fn resumes(server: &Server, chat: &Chat) {
    let said = chat.reply();
    chat.command("archive").ok();
    server.toyon(&["restart"]).ok();
    chat.command("restore").ok();
    chat.send("SAY: Back 4412").ok();
    assert_eq!(chat.reply(), format!("{said}Back 4412"), "nothing is said twice");
    assert_contains(latest_request(chat, "4412"), "Changed course");

    chat.command("rewind --turn 1").ok();
    chat.send("SAY: Again 4413").ok();
    let request = latest_request(chat, "4413");
    assert!(request.contains("First request 4410") && !request.contains("4411"));
    assert_eq!(chat.find(&json!({ "type": "notice" })), Vec::<Value>::new());
}

fn pauses_at_its_budget(chat: &Chat) {
    chat.command("budget --tokens 2000").ok();
    chat.send("RUN: touch afforded").refused(&["budget of 2000 tokens"]);
    assert_eq!((chat.state().as_str(), chat.server.model_requests().contains("afforded")), ("paused", false));
    let seq = chat.command("budget --usd 50").json()["last_seq"].as_u64().unwrap();
    assert_eq!(turn_after(chat, seq), "done");
    assert_eq!(chat.changed_paths(), ["afforded", "edited"]);
}

fn hears_of_trouble_once(server: &Server, chat: &Chat) {
    let use_key = |key: &str| {
        for provider in ["anthropic", "openai"] {
            assert_eq!(server.post(&format!("/providers/{provider}/accounts"), json!({ "key": key })).0, 204);
        }
    };
    use_key("sk-wrong-made-up");
    chat.send("SAY: Signed in").refused(&["refused the key"]);
    let seq = chat
        .find(&json!({ "type": "paused", "reason": "sign_in" }))
        .iter()
        .map(|event| event["seq"].as_u64().unwrap())
        .collect::<Vec<_>>();
    assert_eq!(seq.len(), 1);
    use_key(KEY);
    eventually("the turn", || (chat.reply().ends_with("Signed in") && chat.state() == "idle").then_some(()));

    let seq = chat.post(json!({ "text": "FAIL: 429" }));
    assert_contains(chat.next(seq, json!({ "type": "notice" }))["text"].to_string(), "429");
    chat.command("stop").ok();
    assert_eq!(chat.find(&json!({ "type": "notice" })).len(), 1);
    assert_eq!(chat.changed_paths(), ["afforded", "edited"]);
}
