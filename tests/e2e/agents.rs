//! Turns, and agents that misbehave.

use std::process::Stdio;

use serde_json::json;

use crate::harness::{Chat, Server, eventually};

fn counted(length: u32) -> String {
    (0..length).map(|n| format!("{n} ")).collect()
}

fn is_running(chat: &Chat, pattern: &str) -> bool {
    chat.server.toyon(&["exec", &chat.id, "--", "pgrep", "-f", pattern]).code == Some(0)
}

#[test]
fn messages_wait_their_turn_and_a_retry_arrives_once() {
    let server = need!(Server::plain());
    server.project(&[]);
    let first = json!({ "project": "app", "agent": "scripted", "message": { "id": "1", "text": "STREAM: 20 10" } });
    let (_, sent) = server.post("/chats", first.clone());
    assert_eq!(server.post("/chats", first), (200, sent.clone()));
    let chat = Chat { server: &server, id: sent["chat"].as_str().unwrap().into() };
    for _ in 0..2 {
        assert_eq!(
            server.post(&format!("/chats/{}/messages", chat.id), json!({ "id": "2", "text": "SAY: second " })).0,
            200
        );
    }
    chat.send("SAY: third").ok();
    assert_eq!(chat.reply(), counted(20) + "second third");
    assert_eq!(server.toyon(&["chats", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "slow"]
fn a_flood_arrives_whole_through_repeated_crashes() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.chat("SAY: ");
    chat.queue("STREAM: 300 5\nSTREAM: 100000\nRUN: echo done > file");
    chat.queue("SAY: queued");
    let waiting = server
        .command(&["send", "--chat", &chat.id, "--wait", "SAY: last"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    chat.wait_for(json!({ "type": "user_message", "text": "SAY: last" }));
    for _ in 0..4 {
        let seen = chat.events().len();
        eventually("more events", || (chat.events().len() > seen || chat.state() == "idle").then_some(()));
        server.kill();
        server.start();
    }
    assert_eq!(waiting.unwrap().wait_with_output().unwrap().stdout, b"last\n");
    assert!(chat.reply() == counted(300) + &counted(100_000) + "queuedlast");
    assert_eq!(chat.changed_paths(), ["file"]);
}

#[test]
fn a_card_survives_a_crash_and_takes_one_answer() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.chat("ASK: in auto mode");
    assert_eq!(chat.reply(), "yes");

    server.toyon(&["send", "--chat", &chat.id, "--mode", "ask", "ASK: may I?"]).ok();
    let card = chat.wait_for(json!({ "type": "permission_requested", "title": "may I?" }));
    server.kill();
    server.start();
    assert_eq!(chat.state(), "waiting");
    let answer = |option: &str| {
        server.post(&format!("/chats/{}/answers", chat.id), json!({ "card": card["id"], "option": option })).0
    };
    assert_eq!([answer("maybe"), answer("no"), answer("yes")], [409, 200, 409]);
    chat.wait_for(json!({ "type": "turn_ended", "turn": 2 }));
    assert_eq!(chat.reply(), "yesno");
}

#[test]
fn stop_ends_a_turn_even_if_the_agent_ignores_it() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.send("scripted", "SAY: a\nWAIT");
    chat.wait_for(json!({ "text": "a" }));
    chat.queue("SAY: never");
    assert_eq!(chat.command("stop").json()["state"], "idle");

    chat.queue("RUN: touch kept; (trap '' TERM; setsid sleep 7654 &) >/dev/null 2>&1\nSAY: b\nHANG");
    chat.wait_for(json!({ "text": "b" }));
    assert!(is_running(&chat, "^sleep 7654"));
    chat.command("stop").ok();
    assert!(!is_running(&chat, "^sleep 7654"));
    assert_eq!(chat.find(&json!({ "outcome": "stopped" })).len(), 2);

    chat.send("RECALL").ok();
    assert_eq!(chat.reply(), "ab3 prompts", "the conversation resumes, and its replay is not shown");
    assert_eq!(chat.changed_paths(), ["kept"]);
}

#[test]
fn garbage_gets_one_notice_and_an_exit_fails_only_its_turn() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.chat("GARBAGE\nSAY: fine\nGARBAGE");
    assert_eq!((chat.reply().as_str(), chat.find(&json!({ "type": "notice" })).len()), ("fine", 1));
    chat.send("RUN: touch kept\nEXIT").refused(&["status 7", "out of luck"]);
    assert_eq!((chat.state(), chat.changed_paths()), ("failed".into(), vec!["kept".to_owned()]));
    assert_eq!(chat.send("SAY: back").ok(), "back");
    assert_eq!(chat.state(), "idle");
}

#[test]
fn terminal_escapes_are_printed_as_text() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.chat("SAY: \u{1b}[2J\u{9b}1m\nRUN: touch 'a\u{1b}[2J'");
    let commands = [
        &["chats"][..],
        &["events", &chat.id],
        &["chat", "diff", &chat.id],
        &["chat", "show", &chat.id],
        &["audit"],
        &["audit", "--csv"],
        &["load"],
    ];
    chat.sh("true \u{1b}[2J");
    let printed = [chat.send("SAY: \u{1b}]0;title\u{7}")].into_iter().chain(commands.map(|words| server.toyon(words)));
    for text in printed.map(|ran| ran.ok()) {
        assert!(!text.is_empty() && !text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
}

#[test]
fn exec_passes_on_bytes_and_status_and_ends_with_its_caller() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.chat("SAY: hi");
    let exec = |command: &[&str]| server.command(&[&["exec", &chat.id, "--"], command].concat());
    let output =
        exec(&["sh", "-c", "printf '\\377\\0'; head -c 3000000 /dev/zero; echo no >&2; exit 42"]).output().unwrap();
    assert_eq!((&output.stdout[..2], output.stdout.len()), (&[255, 0][..], 3_000_002));
    assert_eq!((output.status.code(), output.stderr), (Some(42), b"no\n".into()));
    assert_eq!(exec(&["printf", "%s", "$HOME; *"]).output().unwrap().stdout, b"$HOME; *");
    assert_eq!(exec(&["no-such-program"]).output().unwrap().status.code(), Some(127));

    let mut caller = exec(&["sh", "-c", "setsid sleep 8765 & sleep 8765"]).spawn().unwrap();
    eventually("the command", || is_running(&chat, "^sleep 8765").then_some(()));
    caller.kill().unwrap();
    caller.wait().unwrap();
    eventually("its end", || (!is_running(&chat, "^sleep 8765")).then_some(()));
}

#[test]
fn stop_works_when_the_worker_itself_is_frozen() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.send("scripted", "RUN: touch kept\nSAY: a\nHANG");
    chat.wait_for(json!({ "text": "a" }));
    let worker = rustix::process::Pid::from_raw(server.workers()[0].pid).unwrap();
    rustix::process::kill_process(worker, rustix::process::Signal::STOP).unwrap();
    chat.command("stop").ok();
    assert_eq!(chat.sh("ls"), "kept");
}
