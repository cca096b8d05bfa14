//! The server's life, and its HTTP contract.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Repo, Runtime, Server, Setup, assert_contains, http};

on_each_runtime!(
    #[docker(ignore = "slow")]
    restart_keeps_a_turn_going_and_stop_leaves_nothing_running
);

fn restart_keeps_a_turn_going_and_stop_leaves_nothing_running(runtime: Runtime) {
    let server = Setup::new(runtime).stopped();
    let repo = Repo::create(server.dir.path().join("app"), &[("src/file", "")]);
    let opened =
        crate::harness::Ran::from(server.command(&["--json"]).current_dir(repo.0.join("src")).output().unwrap()).json();
    assert_eq!(opened["project"]["name"], "app");
    server.toyon(&["serve", "--port", "0"]).refused(&["already running", "toyon stop"]);

    let chat = server.send("scripted", "RUN: touch made\nSAY: waiting\nWAIT");
    chat.wait_for(json!({ "text": "waiting" }));
    let worker = server.workers()[0].pid;
    server.toyon(&["restart"]).ok();
    assert_eq!((chat.state().as_str(), server.workers()[0].pid), ("working", worker));

    server.toyon(&["stop"]).ok();
    assert!(server.workers().is_empty());
    assert_eq!(server.toyon(&["stop", "--json"]).json(), json!({ "stopped": false }));
    assert_contains(server.toyon(&["logs"]).ok(), "stopped");

    server.toyon(&["start"]).ok();
    assert_eq!((chat.state(), chat.changed_paths()), ("idle".into(), vec!["made".to_owned()]));
}

#[test]
#[ignore = "slow"]
fn chats_resume_after_the_whole_machine_stops_and_the_home_moves() {
    let mut server = need!(Server::plain());
    server.project(&[]);
    let id = {
        let chat = server.send("scripted", "RUN: touch unsaved\nSAY: waiting\nHANG");
        chat.wait_for(json!({ "text": "waiting" }));
        chat.queue("RECALL");
        chat.id.clone()
    };
    server.kill();
    let worker = rustix::process::Pid::from_raw(server.workers()[0].pid).unwrap();
    rustix::process::kill_process(worker, rustix::process::Signal::KILL).unwrap();
    // Also longer than a socket's path may be.
    let moved = server.dir.path().join("long ".repeat(30));
    std::fs::rename(server.home(), &moved).unwrap();
    server.setup.env.insert("TOYON_HOME".into(), moved.to_str().unwrap().into());
    server.start();

    let chat = crate::harness::Chat { server: &server, id };
    chat.wait_for(json!({ "type": "turn_ended", "turn": 2, "outcome": "done" }));
    assert_eq!((chat.reply().as_str(), chat.changed_paths()), ("waiting2 prompts", vec!["unsaved".to_owned()]));
}

#[test]
fn it_listens_on_loopback_and_keeps_its_home_private() {
    use std::os::unix::fs::PermissionsExt;
    let server = need!(Server::plain());
    let listeners = [procfs::net::tcp().unwrap(), procfs::net::tcp6().unwrap_or_default()].concat();
    let ours = listeners
        .iter()
        .filter(|entry| entry.local_address.port() == server.port && entry.state == procfs::net::TcpState::Listen);
    assert_eq!(ours.map(|entry| entry.local_address.ip().to_string()).collect::<Vec<_>>(), ["127.0.0.1"]);
    assert_eq!(server.home().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn events_resume_from_a_number() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.chat("STREAM: 5 20");
    let last = chat.events().len();
    let ids = |query: &str, header: Option<usize>| {
        let request = server.api(Method::GET, &format!("/chats/{}/events?follow=false&{query}", chat.id));
        let text = header
            .iter()
            .fold(request, |request, id| request.header("last-event-id", *id))
            .send()
            .unwrap()
            .text()
            .unwrap();
        text.lines().filter_map(|line| line.strip_prefix("id: ")?.parse().ok()).collect::<Vec<usize>>()
    };
    assert_eq!(ids("after=3", None), Vec::from_iter(4..=last));
    assert_eq!(ids("after=3", Some(last - 1)), [last]);
    assert_eq!(ids("after=18446744073709551615", None), [0; 0]);
}

#[test]
fn openapi_snapshot_is_current() {
    let (file, current) = (concat!(env!("CARGO_MANIFEST_DIR"), "/server/openapi.json"), json!(toyon_server::openapi()));
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(file, format!("{current:#}\n")).unwrap();
    }
    let snapshot: Value = serde_json::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
    assert!(snapshot == current, "the API has changed: run `make generate`");
    let server = need!(Server::plain());
    assert!(http().get(server.url("/api/v1/openapi.json")).send().unwrap().json::<Value>().unwrap() == current);
}
