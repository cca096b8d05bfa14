//! A server that stops itself.

use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use crate::harness::{Chat, KEY, Runtime, Server, Setup, assert_contains, eventually, http};

/// Asking this is no visit.
fn is_up(server: &Server) -> bool {
    http().get(server.url("/healthz")).send().is_ok()
}

/// From then on, so that a slow machine does not stop it while the scene is being set.
fn stop_when_idle(server: &Server) {
    server.write_home("config.toml", &format!("{}stop_after = '1s'", server.config));
    server
        .api(Method::POST, "/server/restart")
        .json(&json!({ "when_quiet": false }))
        .send()
        .unwrap()
        .bytes()
        .unwrap_err();
}

fn start_again(server: &Server) {
    server.wait();
    assert!(server.workers().is_empty());
    server.write_home("config.toml", &server.config);
    server.start();
}

#[test]
fn it_stops_once_work_has_ended_and_a_card_outlives_that() {
    let server = need!(Server::plain());
    server.project(&[]);
    let ask = |text: &str| server.chat_from(server.toyon(&["send", "--json", "-a", "scripted", "--mode", "ask", text]));
    let permit = |command| format!(r#"PERMIT: {{"rawInput":{{"command":"{command}"}}}}"#);
    let asking = ask(&format!("RUN: echo run >> runs\n{}\n{}", permit("make"), permit("make install")));
    let abandoned = ask("QUESTION: Which?");
    let card = asking.wait_for(json!({ "type": "permission_requested" }));
    abandoned.wait_for_state("waiting");
    let working = server.send("scripted", "SAY: started\nRUN: until [ -e go ]; do sleep 0.1; done");
    working.wait_for(json!({ "text": "started" }));

    stop_when_idle(&server);
    std::thread::sleep(Duration::from_secs(3));
    eventually("the restart", || is_up(&server).then_some(()));
    assert_eq!(server.get("/server/activity")["working"], 1);
    // As a hidden tab does.
    let _list = server.api(Method::GET, "/chat-updates").send().unwrap();
    working.sh("touch go");
    start_again(&server);
    assert_eq!([&working, &asking, &abandoned].map(Chat::state), ["idle", "waiting", "waiting"]);

    abandoned.command("stop").ok();
    abandoned.wait_for(json!({ "type": "turn_ended", "outcome": "stopped" }));
    assert_eq!(asking.sh("cat runs"), "run", "waking it takes nothing up");
    asking.answer(&card, true);
    // The answer counts for the command that it was given for, and for no other.
    let second = asking.next(card["seq"].as_u64().unwrap(), json!({ "type": "permission_requested" }));
    assert_eq!(second["title"], "make install");
    asking.answer(&second, false);
    asking.wait_for(json!({ "type": "turn_ended", "turn": 1, "outcome": "done" }));
    assert_eq!(asking.reply(), "yesno");
    assert_contains(asking.sh("cat ~/history"), "My answer: I allow it.");
}

#[test]
fn a_schedule_keeps_it_on_and_says_so() {
    let server = need!(Server::plain());
    server.project(&[]);
    let settings = json!({ "name": "a", "project": "app", "text": "hi", "agent": "scripted", "schedule": "0 0 1 1 *" });
    let trigger = server.post("/triggers", json!({ "settings": settings })).1;
    stop_when_idle(&server);
    eventually("its reason", || server.output().contains("kept on by a schedule").then_some(()));
    assert_eq!(server.get("/server/activity")["kept_on_by"], json!(["schedule"]));
    server.toyon(&["triggers", "remove", trigger["id"].as_str().unwrap()]);
    server.wait();
}

#[test]
fn only_a_server_that_nobody_asked_to_keep_running_stops_itself() {
    let server = Setup::new(need!(Runtime::bubblewrap())).stopped();
    assert!(server.command(&[]).env("ANTHROPIC_API_KEY", KEY).output().unwrap().status.success());
    assert_eq!(server.get("/server/activity")["stop_after_seconds"], 1800);
    server.toyon(&["start"]).ok();
    assert_eq!(server.get("/server/activity")["stop_after_seconds"], json!(null));
    assert_eq!(server.get("/agents")[0]["unavailable"], json!(null), "it keeps its key");
}

#[test]
#[ignore = "slow"]
fn real_agents_go_on_from_a_card_after_a_stop() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_model().start();
    server.project(&[]);
    for (agent, run) in [("claude", "RUN"), ("codex", "ESCALATE"), ("opencode", "RUN")] {
        let text = format!("{run}: touch allowed\nSAY: finished");
        let chat = server.chat_from(server.toyon(&["send", "--json", "-a", agent, "--mode", "ask", &text]));
        let card = chat.wait_for(json!({ "type": "permission_requested" }));
        server.toyon(&["stop"]).ok();
        start_again(&server);
        chat.answer(&card, true);
        let has_moved_on = || {
            (chat.state() == "idle" || chat.find(&json!({ "type": "permission_requested" })).len() > 1).then_some(())
        };
        eventually("the turn", has_moved_on);
        assert_eq!((chat.state(), chat.changed_paths()), ("idle".into(), vec!["allowed".to_owned()]), "{agent}");
    }
}

#[test]
fn it_waits_for_a_landings_check() {
    let server = need!(Server::plain());
    // Only a landing's fresh container lacks that file, so the chat's own check is quick.
    let repo = server.project(&[("toyon.json", r#"{ "check": "[ -e ~/own ] || sleep 6" }"#)]);
    server.chat("RUN: touch ~/own landed").start_landing();
    stop_when_idle(&server);
    server.wait();
    assert_contains(repo.git("ls-tree --name-only main"), "landed");
}
