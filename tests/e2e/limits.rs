//! What one person's chats may take together, and the admin's view of that.

use serde_json::json;

use crate::harness::{Runtime, Setup, assert_contains, eventually};
use crate::people::Member;

#[test]
fn somebody_at_their_limit_of_running_chats_waits_and_holds_nobody_up() {
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_config("limits.running_chats = 1");
    let server = setup.with_config("spares = 1").start();
    server.project(&[("a", "a")]);
    let [limited, other] = ["limited", "other"].map(|name| Member::join(&server, name));
    let working = limited.send("SAY: working\nWAIT");
    working.wait_for(json!({ "text": "working" }));
    server.spare_with("tree/a", "a");
    let waiting = limited.send("SAY: at last");
    assert_contains(
        waiting.wait_for(json!({ "type": "progress" }))["text"].to_string(),
        "as many chats running as they may",
    );
    other.chat("SAY: hi");
    assert_eq!(waiting.state(), "starting");

    // Their own idle chat makes room.
    working.command("stop").ok();
    waiting.wait_for(json!({ "text": "at last" }));
    working.wait_for(json!({ "state": "asleep" }));
}

on_each_runtime!(
    #[docker(ignore = "slow")]
    memory_and_disk_are_measured_and_limited_for_each_person
);

fn memory_and_disk_are_measured_and_limited_for_each_person(runtime: Runtime) {
    let server = Setup::new(runtime).start();
    server.project(&[(".gitignore", "big\n")]);
    let member = Member::join(&server, "member");
    let hold =
        |mb| format!("RUN: node -e 'globalThis.held = Buffer.alloc({mb} << 20, 1); setInterval(() => {{}}, 1000)'");
    let (small, large) = (member.send(&hold(100)), member.send(&hold(300)));
    let share = |id: &str| {
        server.get("/server/load")["shares"]
            .as_array()
            .unwrap()
            .iter()
            .find(|share| share["chat"] == id)
            .unwrap()
            .clone()
    };
    eventually("their shares", || {
        (share(&large.id)["memory_mb"].as_u64() > Some(300) && share(&small.id)["memory_mb"].as_u64() > Some(100))
            .then_some(())
    });

    // Each alone is within it.
    let limit = share(&large.id)["memory_mb"].as_u64().unwrap() + 50;
    server.toyon(&["user", "limits", "member", "--memory-mb", &limit.to_string(), "--disk-mb", "60"]).ok();
    assert_contains(
        large.wait_for(json!({ "type": "paused", "reason": "user_memory" }))["text"].to_string(),
        &format!("may take {limit}"),
    );
    large.wait_for_state("paused");
    assert_eq!(small.state(), "working");

    small.command("stop").ok();
    small.sh("head -c 40M /dev/urandom > big");
    large
        .send("RUN: while head -c 2M /dev/urandom >> big; do sleep 0.02; done")
        .refused(&["Its owner's chats take", "may take 60"]);
    member.toyon(&["send", "--agent", "scripted", "hi"]).refused(&["MB of disk", "Archive some"]);
    assert!(share(&small.id)["disk_mb"].as_u64() >= Some(40));
    large.command("archive").ok();
    member.send("SAY: hi");
}
