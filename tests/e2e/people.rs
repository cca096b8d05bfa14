//! Several people on one chat and one trunk, and the record of what they did.

use reqwest::Method;
use serde_json::{Value, json};

use crate::accounts::request;
use crate::harness::{Chat, KEY, Ran, Repo, Runtime, Server, Setup, assert_contains, column, eventually};
use crate::hosted::{Check, Hosted};

/// A member, at a terminal of their own.
pub struct Member<'a>(pub &'a Server, pub String);

impl<'a> Member<'a> {
    pub fn join(server: &'a Server, name: &str) -> Self {
        Self(server, server.add_user(name, "member"))
    }

    /// `CHAT` stands for the chat's id.
    pub fn on(&self, chat: &Chat, words: &str) -> Ran {
        self.toyon(&words.replace("CHAT", &chat.id).split(' ').collect::<Vec<_>>())
    }

    #[track_caller]
    fn approve(&self, chat: &Chat) {
        let diff = self.on(chat, "chat diff CHAT").ok();
        self.on(chat, &format!("chat approve CHAT {}", diff.rsplit(' ').next().unwrap())).ok();
    }

    pub fn toyon(&self, args: &[&str]) -> Ran {
        self.0.toyon_as(&self.1, args)
    }

    #[track_caller]
    pub fn send(&self, text: &str) -> Chat<'a> {
        self.0.chat_from(self.toyon(&["send", "--json", "--agent", "scripted", text]))
    }

    #[track_caller]
    pub fn chat(&self, text: &str) -> Chat<'a> {
        self.0.chat_from(self.toyon(&["send", "--json", "--wait", "--agent", "scripted", text]))
    }
}

fn export(server: &Server, path: &str) -> String {
    server.api(Method::GET, path).send().unwrap().text().unwrap()
}

#[test]
fn the_owners_key_pays_until_somebody_agrees_to_take_the_chat() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_model().start();
    server.project(&[]);
    let [first, second] = ["=first", "second"].map(|name| Member::join(&server, name));
    for member in [&first, &second] {
        server.call_as(&member.1, "POST /providers/anthropic/accounts", json!({ "key": KEY }));
    }
    let chat = first.chat("RUN: echo kept > kept; setsid sleep 601 > /dev/null 2>&1 &");
    let spend = format!("RUN: {}", request("SAY: paid"));
    let send = |member: &Member| member.toyon(&["send", "--wait", "--chat", &chat.id, &spend]);
    let payers = |expected: Value| {
        eventually("the charge", || (column(&server.get("/spend"), "user") == expected).then_some(()))
    };
    send(&second).refused(&["those they invite"]);
    first.on(&chat, "chat share CHAT --invite second").ok();
    send(&second).ok();
    payers(json!(["=first"]));
    assert_contains(second.on(&chat, "chat show CHAT").ok(), "=first's Anthropic key");
    assert_eq!(chat.find(&json!({ "type": "user_message" }))[1]["by"]["name"], "second");

    second.on(&chat, "chat take-over CHAT").refused(&["not been offered"]);
    assert_eq!(first.on(&chat, "chat offer CHAT second --json").json()["owner"], "=first");
    assert_eq!(second.on(&chat, "chat take-over CHAT --json").json()["owner"], "second");
    send(&first).refused(&["those they invite"]);
    send(&second).ok();
    payers(json!(["=first", "second"]));
    assert_eq!(
        chat.sh("cat kept; grep -ls '60[1]' /proc/*/cmdline || true"),
        "kept",
        "its last owner's process has ended"
    );

    // A removed member's work stops, and is kept for an admin.
    second.toyon(&["send", "--chat", &chat.id, "RUN: touch more\nSAY: working\nWAIT"]).ok();
    chat.wait_for(json!({ "text": "working" }));
    server.toyon(&["user", "remove", "second"]).ok();
    chat.wait_for(json!({ "type": "turn_ended", "outcome": "stopped" }));
    chat.send("SAY: hi").refused(&["second no longer works"]);
    chat.command("take-over").ok();
    assert_eq!((chat.send("SAY: hi").ok(), chat.changed_paths()), ("hi".into(), vec!["kept".into(), "more".into()]));

    let exported = export(&server, "/spend.csv");
    assert!(exported.contains(r#","'=first","app","claude-sonnet-5",1,"#), "{exported}");
    let audit = server.toyon(&["audit", "--csv"]).ok();
    assert!(
        audit.contains("Set their key for Anthropic") && !audit.contains(KEY) && !audit.contains("\"=first"),
        "{audit}"
    );
}

#[test]
fn landing_can_be_kept_to_some_and_need_a_second_person_and_all_is_on_record() {
    let server = need!(Server::plain());
    let repo = server.project(&[]);
    let [author, lander, leaver] = ["author", "lander", "leaver"].map(|name| Member::join(&server, name));
    server.toyon(&["project", "team", "app", "--landers", "lander", "--approval", "true"]).ok();
    let chat = author.chat("RUN: echo 1 > new");
    author.on(&chat, "land CHAT").refused(&["Only some people may land"]);
    let lacks_approval = || lander.on(&chat, "land CHAT").refused(&["Somebody else must first approve"]);
    lander.approve(&chat);
    lacks_approval();

    // An approval is of those very files, by somebody who is still here.
    let seen = chat.get("land")["checkpoint"].as_str().unwrap().to_owned();
    leaver.approve(&chat);
    author.toyon(&["exec", &chat.id, "--", "sh", "-c", "echo 2 > new"]).ok();
    lacks_approval();
    leaver.on(&chat, &format!("chat approve CHAT {seen}")).refused(&["changed since you looked"]);
    leaver.approve(&chat);
    server.toyon(&["user", "remove", "leaver"]).ok();
    lacks_approval();
    author.approve(&chat);
    lander.on(&chat, "land CHAT").ok();
    assert_eq!(repo.read("new"), "2\n");

    let seq = chat.post(json!({ "text": "ASK: Delete \u{1b}[31mit", "mode": "ask" }));
    chat.answer(&chat.next(seq, json!({ "type": "permission_requested" })), true);
    chat.ok("POST terminals", Value::Null);
    server.toyon(&["user", "set", "author", "--role", "viewer"]).ok();
    for (search, by, text) in [
        ("--kind landing", "lander", format!("Landed {} on main", repo.tip())),
        ("--kind approval delete", "owner", "Delete [31mit".into()),
        ("--kind approval --user LEAVER", "leaver", "Approved ".into()),
        ("--kind terminal", "owner", "Opened a terminal".into()),
        ("--since 1h RAN echo", "author", "Ran: sh -c echo 2 > new".into()),
        ("--kind access", "owner", "Changed author: from member to viewer".into()),
    ] {
        let latest = &server.toyon(&[vec!["audit", "--json"], search.split(' ').collect()].concat()).json()[0];
        assert!(latest["by"]["name"] == by && latest["text"].as_str().unwrap().contains(&text), "{search}: {latest}");
    }
    for statement in ["DELETE FROM audit", "UPDATE audit SET text = ''"] {
        let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=60).execute(sys.argv[2])";
        let mut python = crate::harness::clean_command("python3");
        Ran::from(python.args(["-c", script]).arg(server.home().join("toyon.db")).arg(statement).output().unwrap())
            .refused(&["append-only"]);
    }
}

#[test]
fn any_driver_opens_a_pull_request_but_merging_it_follows_the_rules() {
    let server = need!(Server::plain());
    let hosted = Hosted::github().create("app", false, &Repo::create(server.dir.path().join("clone"), &[]).0);
    server.toyon(&["project", "add", &hosted.url_with_token(), "--forge", "github"]).ok();
    let [author, lander] = ["author", "lander"].map(|name| Member::join(&server, name));
    server.toyon(&["project", "team", "app", "--landers", "lander", "--approval", "true"]).ok();
    let chat = author.chat("RUN: echo 1 > new");
    let number = author.on(&chat, "land CHAT --json").json()["pull"]["number"].as_u64().unwrap();
    author.on(&chat, "pr merge CHAT").refused(&["Only some people may land"]);

    // What is approved must be what the pull request has.
    author.toyon(&["exec", &chat.id, "--", "sh", "-c", "echo 2 > new"]).ok();
    author.approve(&chat);
    lander.on(&chat, "pr merge CHAT").refused(&["must first approve"]);
    author.on(&chat, "land CHAT").ok();

    // Nor can anything else be slipped in while the forge waits to merge it.
    hosted.require_check("ci");
    lander.on(&chat, "pr merge CHAT --when-ready").ok();
    author.toyon(&["exec", &chat.id, "--", "sh", "-c", "echo 3 > new"]).ok();
    author.on(&chat, "land CHAT").refused(&["Only some people may land"]);
    hosted.set_check(&hosted.pull(number).head, "ci", Check::Passed, "");
    chat.get("pull");
    assert_eq!(hosted.pull(number).state, "merged");
}

#[test]
fn what_waits_in_a_queue_goes_with_the_right_that_put_it_there() {
    let server = need!(Server::plain());
    let repo = server.project(&[("toyon.json", r#"{ "check": "test ! -e slow || sleep 600" }"#)]);
    let [author, driver] = ["author", "driver"].map(|name| Member::join(&server, name));
    let (ahead, chat, tip) = (server.chat("RUN: touch slow"), author.chat("RUN: touch new"), repo.tip());
    ahead.start_landing();
    let seq = server.call_as(&author.1, &format!("POST /chats/{}/land", chat.id), json!({})).1["seq"].as_u64().unwrap();
    server.toyon(&["project", "team", "app", "--landers"]).ok();
    ahead.command("withdraw").ok();
    assert_contains(
        chat.next(seq, json!({ "type": "landing_failed" }))["reason"].to_string(),
        "Only some people may land",
    );
    assert_eq!(repo.tip(), tip);

    author.on(&chat, "chat share CHAT --invite driver").ok();
    chat.queue("SAY: working\nWAIT");
    chat.wait_for(json!({ "text": "working" }));
    driver.on(&chat, "send --chat CHAT theirs").ok();
    author.on(&chat, "send --chat CHAT own").ok();
    author.on(&chat, "chat share CHAT --uninvite driver").ok();
    assert_eq!(chat.get("page")["queue"], json!([chat.wait_for(json!({ "text": "own" }))["id"]]));

    // Nobody else goes on spending for an owner who can no longer see it.
    server.toyon(&["project", "team", "app", "--open", "false"]).ok();
    chat.wait_for(json!({ "type": "turn_ended", "outcome": "stopped" }));
    chat.send("SAY: hi").refused(&["author no longer works"]);
}
