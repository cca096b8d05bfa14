//! Many chats, one trunk.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::{Chat, Repo, Runtime, Server, Setup, column, eventually};

/// It passes at once in a chat's own container. In a fresh one it waits for the file `go`, if the change has `slow`.
const GATED: &str = r#"{ "check": "ls ~/history || { ! ls slow || until ls go; do sleep 0.05; done; ! (ls a && ls b); }",
    "teardown": "true" }"#;

fn open_gates(server: &Server) {
    for job in std::fs::read_dir(server.home().join("jobs")).unwrap().flatten() {
        let _ = std::fs::write(job.path().join("tree/go"), "");
    }
}

fn outcome(chat: &Chat, after: u64) -> Value {
    eventually("the landing's end", || {
        open_gates(chat.server);
        let is_end = |event: &Value| {
            event["seq"].as_u64() > Some(after)
                && ["landed", "landing_failed"].contains(&event["type"].as_str().unwrap())
        };
        chat.events().into_iter().find(is_end)
    })
}

#[test]
fn entries_are_checked_ahead_and_of_two_that_clash_the_second_is_held() {
    let server = need!(Server::plain());
    let repo = server.project(&[("toyon.json", GATED)]);
    let chats = ["touch a slow", "touch b", "touch c"].map(|work| server.chat(&format!("RUN: {work}")));
    let started = chats.each_ref().map(Chat::start_landing);
    if std::thread::available_parallelism().unwrap().get() > 1 {
        chats[1].wait_for(json!({ "type": "landing_progress", "step": "checking", "ahead": 1 }));
    }
    assert_eq!(
        column(&server.toyon(&["queue", "--json"]).json(), "chat"),
        json!(chats.each_ref().map(|chat| &chat.id))
    );

    let ends: Vec<_> = chats.iter().zip(started).map(|(chat, seq)| outcome(chat, seq)).collect();
    assert_eq!(
        (column(&json!(ends), "type"), &ends[1]["obstacle"]),
        (json!(["landed", "landing_failed", "landed"]), &json!("check"))
    );
    chats[1].handed_over(2);
    assert_eq!(repo.git("ls-files"), "a\nc\nslow\ntoyon.json");
}

#[test]
fn a_withdrawn_entry_leaves_no_trace_in_those_behind_it() {
    let server = need!(Server::plain());
    let repo = server.project(&[("toyon.json", GATED)]);
    let [slow, quick] = ["touch a slow", "touch b"].map(|work| server.chat(&format!("RUN: {work}")));
    slow.start_landing();
    slow.wait_for(json!({ "type": "command", "state": "running" }));
    quick.start_landing();
    let shown = slow.command("withdraw").json();
    assert_eq!((&shown["held"], &shown["changes"]["files"]), (&json!(false), &json!(2)));
    slow.wait_for(json!({ "type": "command", "state": "stopped" }));
    quick.wait_for(json!({ "type": "landed" }));
    assert_eq!(repo.git("ls-files"), "b\ntoyon.json");
    eventually("the check workers' removal", || (server.workers().len() == 2).then_some(()));
}

#[test]
fn only_a_fresh_workers_pass_is_reused() {
    let server = need!(Server::plain());
    let repo = server
        .project(&[("toyon.json", r#"{ "check": "true", "afterLand": "git log -1 --format=%s" }"#), ("file", "1\n")]);
    let chat = server.chat("Change it\nRUN: echo 2 > file");
    chat.wait_for(json!({ "type": "check", "state": "passed" }));
    repo.write("file", "in the way");
    chat.land().refused(&["Uncommitted work"]);
    repo.git("checkout -q file");
    chat.land().ok();
    assert_eq!(chat.find(&json!({ "type": "command", "command": "true", "state": "passed" })).len(), 1);
    chat.wait_for(json!({ "type": "command", "state": "passed", "log": "Change it" }));
}

/// Fails if the files `1` and `11`, `2` and `12` or `3` and `13` are both there.
const RULE: &str = "for n in 1 2 3; do if [ -e $n ] && [ -e 1$n ]; then exit 1; fi; done";

#[test]
fn twenty_chats_land_once_each_through_a_kill_at_every_step() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_config("memory.per_worker_mb = 1").start();
    let files = [
        ("toyon.json", &*json!({ "check": format!("ls ~/history || {{ {RULE}; }}") }).to_string()),
        ("shared", "0\n"),
        (".husky/pre-commit", "true\n"),
    ];
    let remote = Repo::create(server.dir.path().join("app"), &files).add_remote();
    // While `hold-<hook>` exists, a push waits just before or just after the branch moves.
    let hook = r#"#!/bin/sh\nname=${0##*/}; [ -e hold-$name ] || exit 0; touch held; while [ -e hold-$name ]; do sleep 0.02; done\n"#;
    remote.sh(&format!(
        "mkdir -p hooks; for name in pre-receive post-receive; do printf '{hook}' > hooks/$name; done; chmod +x hooks/*"
    ));
    server.toyon(&["project", "add", remote.path()]).ok();
    let start = remote.tip();
    let work = |n| {
        format!(
            "Change {n}\nRUN: echo {n} > {n}{}",
            if n > 18 { format!("; echo {n} > shared") } else { String::new() }
        )
    };
    let chats: Vec<_> = (1..=20).map(|n| server.send("scripted", &work(n))).collect();
    chats.iter().for_each(|chat| drop(chat.wait_for(json!({ "type": "check", "state": "passed" }))));
    std::thread::scope(|scope| {
        for request in chats.iter().map(|chat| server.api(reqwest::Method::POST, &format!("/chats/{}/land", chat.id))) {
            scope.spawn(|| request.json(&json!({})).send().unwrap().error_for_status().unwrap());
        }
    });

    let queue = || server.get("/projects/app/queue").as_array().unwrap().clone();
    let mut kills = BTreeSet::new();
    for step in ["waiting", "hooks", "checking", "pre-receive", "post-receive", "landed"].repeat(2) {
        let (is_push, before) = (step.ends_with("receive"), queue().len());
        if is_push {
            remote.write(format!("hold-{step}"), "");
        }
        let has_reached = |queue: &[Value]| match step {
            _ if is_push => remote.0.join("held").exists(),
            "landed" => queue.len() < before,
            _ => queue.iter().any(|entry| entry["step"] == step),
        };
        let is_there = eventually(step, || {
            let queue = queue();
            (has_reached(&queue) || queue.is_empty()).then(|| has_reached(&queue))
        });
        server.kill();
        remote.sh("rm -f hold-* held");
        server.start();
        kills.extend(is_there.then_some(step));
    }
    assert_eq!(kills.len(), 6, "{kills:?}");
    eventually("an empty queue", || queue().is_empty().then_some(()));

    let (subjects, list) = (remote.git(&format!("log --format=%s {start}..main")), server.get("/chats"));
    for (n, chat) in (1..).zip(&chats) {
        let times = subjects.lines().filter(|subject| *subject == format!("Change {n}")).count();
        let is_held = list.as_array().unwrap().iter().any(|shown| shown["id"] == chat.id && shown["held"] == true);
        assert_eq!(
            (times + usize::from(is_held), chat.find(&json!({ "type": "landed" })).len()),
            (1, times),
            "change {n}"
        );
        if is_held {
            assert!(chat.changed_paths().contains(&n.to_string()));
        }
    }
    // One of each pair that fails together, and one of the two that change the same line.
    assert_eq!(subjects.lines().count(), 16);
    remote.sh(&format!(
        "git clone -q . ../clone; cd ../clone; for tip in $(git rev-list HEAD); do git checkout -q $tip; {RULE}; done"
    ));

    chats.iter().for_each(|chat| drop(chat.ok("POST archive", Value::Null)));
    let is_empty = |folder| std::fs::read_dir(server.home().join(folder)).unwrap().next().is_none();
    eventually("no worker to be left", || server.workers().is_empty().then_some(()));
    eventually("no copy to be left", || is_empty("copies").then_some(()));
    eventually("no job to be left", || is_empty("jobs").then_some(()));
    assert!(
        !std::fs::read_to_string("/proc/mounts")
            .unwrap()
            .contains(&server.home().to_str().unwrap().replace(' ', "\\040"))
    );
}
