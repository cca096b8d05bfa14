//! Chats that fill their disk or memory, and plans that must leave the tree alone.

use serde_json::json;

use crate::harness::{Runtime, Setup, assert_contains};

on_each_runtime!(
    #[docker(ignore = "slow")]
    a_chat_that_fills_its_memory_or_disk_pauses_alone,
    #[docker(ignore = "slow")]
    any_agent_can_be_held_to_a_plan
);

fn a_chat_that_fills_its_memory_or_disk_pauses_alone(runtime: Runtime) {
    let server = Setup::new(runtime).with_config("worker.memory_mb = 200").with_config("worker.disk_mb = 40").start();
    server.project(&[(".gitignore", "big\n")]);
    let (chat, other) = (server.chat("RUN: echo kept > kept"), server.chat("SAY: hi"));
    if rustix::process::geteuid().is_root() || server.env.contains_key("DOCKER_HOST") {
        chat.send("RUN: tail /dev/zero\nWAIT").refused(&["ran out of memory"]);
        assert_eq!(chat.state(), "paused");
    }
    chat.send("RUN: while head -c 2M /dev/urandom >> big; do sleep 0.02; done").refused(&["MB of disk", "may take 40"]);
    assert_eq!((chat.state().as_str(), other.send("SAY: still here").ok().as_str()), ("paused", "still here"));
    assert_eq!(chat.sh("rm big; cat kept"), "kept");
    assert_eq!(chat.send("SAY: back").ok(), "back");

    let page = json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": "word ".repeat(20_000) } });
    other.queue(&format!("REPEAT: {page}"));
    other.wait_for_state("paused");
}

fn any_agent_can_be_held_to_a_plan(runtime: Runtime) {
    let server = Setup::new(runtime).start();
    server.project(&[("a", "a\n"), (".gitignore", "ignored\n")]);
    let chat = server.chat(
        "RUN: echo i > ignored; (while sleep 0.05; do test -e ~/planning && touch late; done) > /dev/null 2>&1 &",
    );
    let tries = "touch ~/planning new; echo x >> a; truncate -s0 ignored; ln a ~/link && echo x >> ~/link; mv a ~; rm -rf .git; sleep 0.3";
    let seq = chat.post(
        json!({ "text": format!("RUN: {tries}\nRUN: until [ -e go ]; do sleep 0.05; done\nECHO"), "mode": "plan" }),
    );
    chat.next(seq, json!({ "type": "tool_call", "status": "completed" }));
    // What the person does meanwhile is theirs, and stays.
    chat.sh("touch go");
    assert_contains(chat.next(seq, json!({ "type": "plan_proposed" }))["text"].to_string(), "You are planning");
    assert_eq!(chat.sh("cat a ignored; git status --short"), "a\ni\n?? go");
    server.toyon(&["send", "--agent", "demo", "--mode", "plan", "hi"]).refused(&["cannot plan"]);
}
