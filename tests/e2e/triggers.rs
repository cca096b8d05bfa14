//! Chats that start by themselves.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Chat, Ran, Server, assert_contains, clean_command, column, eventually, http};
use crate::people::Member;

/// As the manual says to sign it.
fn deliver(server: &Server, trigger: &Value, secret: &str, body: &str) -> (u16, Value) {
    let mut openssl = clean_command("openssl");
    let mut child =
        openssl.args(["sha256", "-r", "-hmac", secret]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(body.as_bytes()).unwrap();
    let signature = format!("sha256={}", &Ran::from(child.wait_with_output().unwrap()).ok()[..64]);
    let request = http().post(server.url(&format!("/api/v1/hooks/{}", trigger["id"].as_str().unwrap())));
    let response = request.header("x-hub-signature-256", signature).body(body.to_owned()).send().unwrap();
    (response.status().as_u16(), response.json().unwrap())
}

#[test]
fn a_signed_webhook_starts_one_chat_as_its_user_and_within_their_limits() {
    let server = need!(Server::plain());
    server.project(&[]);
    let member = Member::join(&server, "member");
    server.toyon(&["user", "limits", "member", "--running-chats", "1"]).ok();
    let add = ["triggers", "add", "Alerts", "SAY: on it\nWAIT", "--json", "--agent", "scripted", "--user"];
    member.toyon(&[&add[..], &["owner"]].concat()).refused(&["Only an admin"]);
    let trigger = server.toyon(&[&add[..], &["member"]].concat()).json();
    let (id, secret) = (trigger["id"].as_str().unwrap(), trigger["secret"].as_str().unwrap());
    assert_eq!((deliver(&server, &trigger, "another", "{}").0, server.get("/chats")), (401, json!([])));

    let started = deliver(&server, &trigger, secret, "The disk is full").1;
    let chat = Chat { server: &server, id: started["chat"].as_str().unwrap().into() };
    chat.wait_for(json!({ "text": "on it" }));
    assert_contains(chat.wait_for(json!({ "type": "user_message" })).to_string(), "The disk is full");
    assert_eq!(deliver(&server, &trigger, secret, "The disk is full").1, started);
    assert_eq!(
        ["2", "3", "4", "5", "6"].map(|body| deliver(&server, &trigger, secret, body).0),
        [200, 200, 200, 200, 429]
    );
    assert_eq!((column(&server.get("/chats"), "owner"), server.workers().len()), (json!(vec!["member"; 5]), 1));

    member.toyon(&["triggers", "pause", id]).ok();
    assert_eq!(deliver(&server, &trigger, secret, "7").0, 409);
    server.toyon(&["user", "remove", "member"]).ok();
    assert_eq!(deliver(&server, &trigger, secret, "8").0, 401);
}

#[test]
fn a_schedule_makes_up_once_for_the_times_that_the_server_was_down() {
    let server = need!(Server::plain());
    server.project(&[]);
    let add = |schedule| {
        server.toyon(&["triggers", "add", "Yearly", "SAY: done", "--json", "-a", "scripted", "--schedule", schedule])
    };
    add("at nine").refused(&["five fields"]);
    let next = add("0 0 29 2 *").json()["next_at"].clone();
    server.kill();
    let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], isolation_level=None).execute('UPDATE triggers SET next_at = 1')";
    Ran::from(clean_command("python3").args(["-c", script]).arg(server.home().join("toyon.db")).output().unwrap()).ok();
    server.start();
    let trigger =
        eventually("its run", || Some(server.get("/triggers")[0].clone()).filter(|trigger| trigger["next_at"] == next));
    assert_eq!(column(&server.get("/chats"), "id"), json!([trigger["last"]["chat"]]));
    Chat { server: &server, id: trigger["last"]["chat"].as_str().unwrap().into() }.wait_for(json!({ "text": "done" }));
}
