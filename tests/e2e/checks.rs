//! The check after each turn, which is only advice.

use serde_json::json;

use crate::harness::{Server, assert_contains};

#[test]
fn it_follows_a_turn_that_changed_files_and_a_failure_goes_to_the_agent_once() {
    let server = need!(Server::plain());
    server.project(&[("toyon.json", r#"{ "check": "cat steps; ! ls broken" }"#)]);
    // The scripted agent follows the steps in the check's output, and so changes files without fixing it.
    let chat = server.chat("RUN: touch broken; printf '\\nRUN: date +%%N > attempt\\n' > steps");
    assert_contains(chat.handed_over(2), "broken");
    let second = chat.wait_for(json!({ "type": "turn_ended", "turn": 2 }))["seq"].as_u64().unwrap();
    chat.next(second, json!({ "type": "check", "state": "failed" }));
    let shown = chat.command("show").json();
    assert_eq!((&shown["check"], &shown["state"], &shown["turns"]), (&json!("failed"), &json!("idle"), &json!(2)));

    chat.send("RUN: rm broken steps").ok();
    chat.wait_for(json!({ "type": "check", "state": "passed" }));
    let runs = || chat.find(&json!({ "type": "check", "state": "running" })).len();
    let before = runs();
    chat.send("SAY: nothing changes").ok();
    assert_eq!(chat.command("check").json()["state"], "passed");
    assert_eq!(runs(), before + 1, "only the one that was asked for");
}

#[test]
fn a_newer_turn_stops_it_and_a_restart_runs_it_again() {
    let server = need!(Server::plain());
    server.project(&[("toyon.json", r#"{ "check": "until ls ~/go; do sleep 0.05; done" }"#)]);
    let chat = server.chat("RUN: touch one");
    let first = chat.wait_for(json!({ "type": "check", "state": "running" }))["seq"].as_u64().unwrap();
    chat.send("RUN: touch two").ok();
    let stopped = chat.next(first, json!({ "type": "check", "state": "stopped" }))["seq"].as_u64().unwrap();
    let second = chat.next(stopped, json!({ "type": "check", "state": "running" }))["seq"].as_u64().unwrap();
    server.kill();
    server.start();
    chat.next(second, json!({ "type": "check", "state": "running" }));
    chat.sh("touch ~/go");
    chat.wait_for(json!({ "type": "check", "state": "passed" }));
}
