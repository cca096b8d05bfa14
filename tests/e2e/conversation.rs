//! What goes to an agent besides text, and what it can ask back.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Chat, Runtime, Server, Setup, assert_contains, column};

/// One red pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

fn upload(server: &Server, name: &str, content: Vec<u8>) -> Value {
    let request = server.api(Method::POST, "/uploads").query(&[("name", name)]);
    let mut upload: Value = request.body(content).send().unwrap().json().unwrap();
    upload["type"] = "upload".into();
    upload
}

fn picture(server: &Server) -> Value {
    upload(server, "shot.png", base64::Engine::decode(&base64::prelude::BASE64_STANDARD, PNG).unwrap())
}

fn take_turn(chat: &Chat, turn: u32, message: Value) -> Value {
    chat.ok("POST messages", message);
    chat.wait_for(json!({ "type": "turn_ended", "turn": turn }))
}

#[test]
fn waiting_messages_are_edited_moved_and_withdrawn() {
    let server = need!(Server::plain());
    server.project(&[("a", "")]);
    let chat = server.send("scripted", "RUN: until [ -e go ]; do sleep 0.05; done");
    chat.wait_for(json!({ "type": "tool_call" }));
    for id in ["a", "b", "c"] {
        chat.ok("POST messages", json!({ "id": id, "text": format!("SAY: {id}") }));
    }
    chat.ok("POST messages", json!({ "id": "B", "text": "SAY: B", "replaces": "b" }));
    chat.ok("PUT queue/c", json!({ "before": "a" }));
    chat.ok("DELETE queue/a", Value::Null);
    server.kill();
    server.start();
    assert_eq!(chat.get("page")["queue"], json!(["c", "B"]));
    chat.sh("touch go");
    chat.wait_for(json!({ "type": "turn_ended", "turn": 3 }));
    assert_eq!(chat.reply(), "cB");
    assert_eq!(chat.call("POST messages", json!({ "text": "late", "replaces": "B" })).0, 409);
}

#[test]
fn attachments_and_options_reach_the_agent() {
    let server = need!(Server::plain());
    server.project(&[("a", "")]);
    let chat = server.chat("SAY: hi");
    let notes = upload(&server, "../../notes.txt", vec![b'n'; 5 << 20]);
    let page = json!({ "type": "page", "route": "/cart", "title": "Cart", "errors": ["x is undefined"] });
    let attachments = json!([picture(&server), notes, page]);
    take_turn(&chat, 2, json!({ "text": "ECHO", "attachments": attachments, "options": { "model": "careful" } }));
    for part in ["/shot.png", "[image/png]", "\"/cart\"", "x is undefined", "model=careful effort=low"] {
        assert_contains(chat.reply(), part);
    }
    assert_eq!(chat.sh("cat ~/attachments/*/notes.txt | wc -c"), (5 << 20).to_string());
    assert!(chat.changed_paths().is_empty());
    assert_contains(chat.send("ECHO").ok(), "model=careful");

    let offers = server.get("/projects/app/agents/scripted/offers");
    assert_eq!(
        (column(&offers["options"], "kind"), &offers["commands"][0]["name"]),
        (json!(["model", "effort"]), &json!("review"))
    );
    assert_contains(upload(&server, "big", vec![0; 21 << 20]).to_string(), "20 MB");
    let forged = json!([{ "type": "upload", "id": "../toyon.db", "name": "x", "media_type": "", "size": 1 }]);
    assert_eq!(chat.call("POST messages", json!({ "text": "hi", "attachments": forged })).0, 400);
}

#[test]
fn a_persons_command_survives_a_crash_and_goes_with_the_next_message() {
    let server = need!(Server::plain());
    server.project(&[("a", "")]);
    let chat = server.chat("SAY: hi");
    chat.ok("POST shell", json!({ "command": "until [ -e go ]; do sleep 0.05; done; echo ran | tee -a runs; exit 3" }));
    chat.queue("ECHO");
    chat.sh("true");
    server.kill();
    server.start();
    chat.sh("touch go");
    chat.wait_for(json!({ "type": "turn_ended", "turn": 2 }));
    assert_contains(chat.reply(), "exited with status 3");
    assert_eq!(chat.sh("cat runs"), "ran");

    let sleep = json!({ "id": "retried", "command": "sleep 600" });
    assert_eq!(chat.ok("POST shell", sleep.clone()), chat.ok("POST shell", sleep));
    assert_eq!(chat.call("POST shell", json!({ "command": "true" })).0, 409);
    chat.command("stop").ok();
    assert_eq!(chat.state(), "idle");
    assert_eq!(chat.find(&json!({ "type": "shell_ended", "command": "sleep 600", "exit": null })).len(), 1);
}

#[test]
fn a_question_takes_one_answer_that_fits_its_form() {
    let server = need!(Server::plain());
    server.project(&[("a", "")]);
    let chat = server.send("scripted", "QUESTION: Which one?\nQUESTION: Sure?");
    let card = chat.wait_for(json!({ "type": "question_asked" }))["id"].clone();
    assert_eq!(server.get("/chats")[0]["asking"], "Which one?");
    let answer = |values: Value| chat.call("POST answers", json!({ "card": card, "values": values })).0;
    for wrong in [json!({}), json!({ "database": "Oracle" }), json!({ "database": "SQLite", "colour": "red" })] {
        assert_eq!(answer(wrong), 400);
    }
    let values = json!({ "database": "SQLite", "extras": ["Export"] });
    assert_eq!([answer(values.clone()), answer(values.clone())], [200, 409]);
    chat.ok("POST answers", json!({ "card": chat.wait_for(json!({ "text": "Sure?" }))["id"] }));
    chat.wait_for(json!({ "type": "turn_ended" }));
    assert_eq!(chat.reply(), format!("{values}decline"));
}

#[test]
fn claude_asks_delegates_sees_images_and_takes_a_model_and_a_command() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_model().start();
    server.project(&[(".claude/commands/greet.md", "---\ndescription: Say hello\n---\nSAY: Hello $ARGUMENTS\n")]);
    let options = json!([{ "label": "Red", "description": "Warm" }, { "label": "Blue", "description": "Cool" }]);
    let question = json!({ "questions": [{ "question": "Which colour?", "header": "Colour", "multiSelect": false, "options": options }] });
    let chat = server.send("claude", &format!("TOOL: AskUserQuestion {question}"));
    let card = chat.wait_for(json!({ "type": "question_asked", "text": "Which colour?" }));
    assert_eq!(column(&card["fields"], "kind"), json!(["choice", "text"]));
    chat.ok(
        "POST answers",
        json!({ "card": card["id"], "values": { card["fields"][0]["name"].as_str().unwrap(): "Blue" } }),
    );
    chat.wait_for(json!({ "type": "turn_ended", "outcome": "done" }));
    let requests = || server.model_requests();
    assert_contains(requests(), r#"\"Which colour?\"=\"Blue\""#);

    let task =
        json!({ "description": "Look around", "prompt": "RUN: ls\nSAY: Nothing here", "run_in_background": false });
    assert_eq!(chat.send(&format!("TOOL: Agent {task}")).ok(), "done");
    let parent = chat.wait_for(json!({ "type": "agent_text", "text": "Nothing here" }))["parent"].clone();
    assert!(!chat.find(&json!({ "type": "tool_call", "id": parent })).is_empty());
    assert!(!chat.find(&json!({ "type": "tool_call", "parent": parent })).is_empty());

    let offers = server.get("/projects/app/agents/claude/offers");
    assert_eq!(column(&offers["options"], "kind"), json!(["model", "effort"]));
    assert!(column(&offers["commands"], "name").as_array().unwrap().contains(&json!("greet")));
    let message = json!({ "text": "SAY: A pixel", "attachments": [picture(&server)], "options": { "model": "sonnet", "effort": "low" } });
    assert_eq!(take_turn(&chat, 3, message)["outcome"], "done");
    let request: Value = serde_json::from_str(
        requests().lines().rfind(|body| body.contains("A pixel") && body.contains("\"Bash\"")).unwrap(),
    )
    .unwrap();
    let request = &request["body"];
    assert_contains(request["model"].to_string(), "sonnet");
    assert_eq!(request["output_config"]["effort"], "low");
    assert_contains(request.to_string(), r#""type":"image""#);

    let page = json!([{ "type": "page", "route": "/", "title": "Home", "errors": [] }]);
    take_turn(&chat, 4, json!({ "text": "/greet there", "attachments": page }));
    assert!(chat.reply().ends_with("Hello there"), "{}", chat.reply());
}

#[test]
fn a_change_of_mode_replaces_an_open_card_and_outlasts_an_edit_of_the_queue() {
    let server = need!(Server::plain());
    server.project(&[("a", "")]);
    let chat = server.send("scripted", "QUESTION: Which one?");
    let first = chat.wait_for(json!({ "type": "question_asked" }));
    chat.post(json!({ "id": "queued", "text": "ASK: tpyo" }));
    chat.command("mode ask").ok();
    chat.post(json!({ "text": "ASK: typo", "replaces": "queued", "mode": "auto" }));
    let again = chat.next(first["seq"].as_u64().unwrap(), json!({ "type": "question_asked" }));
    assert_eq!(chat.call("POST answers", json!({ "card": first["id"] })).0, 409);
    chat.ok("POST answers", json!({ "card": again["id"] }));
    chat.wait_for(json!({ "type": "permission_requested", "title": "typo" }));
    assert_eq!(chat.command("show").json()["mode"], "ask");
}
