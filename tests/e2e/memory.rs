//! Sleep, and the memory budget.

use serde_json::json;

use crate::harness::{Runtime, Server, Setup, assert_contains, eventually};
use crate::previews::{ECHO, RUN_ECHO};

fn with_places(places: u32) -> Option<Setup> {
    Some(Setup::new(Runtime::bubblewrap()?).with_config(&format!("memory.budget_mb = {}", places * 512)))
}

fn waits_for_memory(chat: &crate::harness::Chat) {
    assert_contains(chat.wait_for(json!({ "type": "progress" }))["text"].as_str().unwrap(), "Waiting for memory");
    assert_eq!(chat.state(), "starting");
}

#[test]
fn servers_stop_before_their_worker_and_a_visit_brings_them_back() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_config("sleep_after = '5s'").start();
    server.project(&[ECHO, RUN_ECHO]);
    let chat = server.chat("SAY: hi");
    chat.wait_for(json!({ "type": "server", "state": "stopped" }));
    assert_eq!(chat.visit("/").status(), 200);
    let asleep = chat.wait_for(json!({ "state": "asleep" }));
    assert!(chat.find(&json!({ "state": "stopped" }))[0]["seq"].as_u64() < asleep["seq"].as_u64());
    assert_eq!(chat.visit("/").status(), 200);
}

#[test]
fn a_spare_yields_and_landing_keeps_room_while_chats_queue() {
    let server: Server = need!(with_places(3)).with_config("spares = 1").start();
    let settings = r#"{ "setup": "touch ~/ready", "check": "true", "profiles": { "cold": {} } }"#;
    let repo = server.project(&[("toyon.json", settings)]);
    server.spare_with("home/ready", "");
    // A profile keeps a chat from claiming the spare.
    let start =
        |text| server.chat_from(server.toyon(&["send", "--json", "--profile", "cold", "--agent", "scripted", text]));
    let finished = start("RUN: touch done");
    finished.wait_for(json!({ "type": "turn_ended" }));
    let working = start("SAY: working\nWAIT");
    working.wait_for(json!({ "text": "working" }));
    assert_eq!(server.workers().len(), 2, "the spare has gone to sleep");
    assert!(finished.find(&json!({ "state": "asleep" })).is_empty());

    // An idle chat yields next.
    let second = start("SAY: working\nWAIT");
    second.wait_for(json!({ "text": "working" }));
    finished.wait_for(json!({ "state": "asleep" }));

    // A working one never does.
    let (queued, withdrawn) = (start("SAY: at last"), start("SAY: never"));
    waits_for_memory(&queued);
    withdrawn.command("stop").ok();
    eventually("its leaving the queue", || (withdrawn.state() == "idle").then_some(()));
    finished.land().ok();
    repo.read("done");
    waits_for_memory(&queued);

    working.command("archive").ok();
    queued.wait_for(json!({ "text": "at last" }));
    assert_eq!(second.state(), "working");
}
