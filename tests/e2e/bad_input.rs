//! Each mistake gets one message, with the cause and the next step.

use serde_json::json;

use crate::harness::{Repo, Runtime, Server, Setup, assert_contains};

#[test]
fn what_is_not_a_usable_repository_is_refused() {
    let server = need!(Server::plain());
    let folder = Repo(server.dir.path().into());
    Repo::create(folder.0.join("whole"), &[]).commit(&[]);
    folder.sh("mkdir plain; git init -q empty; git clone -q --no-local --depth 1 whole shallow");
    let add = |location| server.toyon(&["project", "add", location]);
    add("plain").refused(&["is not a git repository", "git init"]);
    add("empty").refused(&["no commits yet"]);
    add("shallow").refused(&["shallow", "git fetch --unshallow"]);
    add("missing").refused(&["missing is not a folder"]);
    add("file:///no/such/repository").refused(&["Check its address"]);
    server.toyon(&["project", "add", "whole", "--trunk", "other"]).refused(&["no branch other"]);
    server.toyon(&["chatz"]).refused(&["chatz is not a folder, a git URL or a command"]);
    assert_eq!(server.toyon(&["project", "list", "--json"]).json(), json!([]));
    assert_eq!(folder.sh("ls .toyon/mirrors"), "");
}

#[test]
fn a_broken_settings_file_is_named_with_its_line() {
    let server = need!(Server::plain());
    let repo = Repo::create(server.dir.path().join("app"), &[(".toyon/settings.json", "{\n  \"setup\": 5\n}")]);
    server.toyon(&["project", "add", "app"]).refused(&[".toyon/settings.json, line 2, key setup", "Fix that"]);

    repo.commit(&[(
        ".toyon/settings.json",
        "\u{feff}{\r\n  // saved on Windows\r\n  \"setup\": [\"touch ~/ran\",],\r\n  \"chek\": 1,\r\n}\r\n",
    )]);
    server.toyon(&["project", "add", "app"]).ok();
    let chat = server.chat("SAY: hi");
    chat.sh("ls ~/ran");
    assert_contains(chat.wait_for(json!({ "type": "notice" }))["text"].as_str().unwrap(), "chek");

    repo.write(".toyon/settings.local.json", "{ oops");
    server.toyon(&["send", "--agent", "scripted", "hi"]).refused(&[".toyon/settings.local.json, line 1"]);
    assert_eq!(chat.send("SAY: still here").ok(), "still here");
}

#[test]
fn settings_that_are_not_committed_are_pointed_out() {
    let server = need!(Server::plain());
    server.project(&[]).write("toyon.json", "{}");
    assert_contains(
        server.chat("SAY: hi").wait_for(json!({ "type": "notice" }))["text"].as_str().unwrap(),
        "not committed",
    );
}

#[test]
fn a_message_that_cannot_be_taken_starts_no_chat() {
    let server = need!(Server::plain());
    server.toyon(&["send", "hi"]).refused(&["no project yet", "toyon project add"]);
    server.project(&[]);
    server.toyon(&["send", "--agent", "claude", "hi"]).refused(&["needs a key", "ANTHROPIC_API_KEY", "toyon demo"]);
    server.toyon(&["send", "--agent", "clod", "hi"]).refused(&["no agent \"clod\"", "claude, codex", "scripted"]);
    server.toyon(&["send", "--agent", "demo", "--mode", "ask", "hi"]).refused(&["Use mode auto"]);
    server.toyon(&["send", "--agent", "demo", " "]).refused(&["empty"]);
    server.toyon(&["send", "--project", "other", "hi"]).refused(&["no project \"other\""]);
    server.toyon(&["send", "--chat", "../me", "hi"]).refused(&["no chat \"../me\""]);

    let start =
        |text: String| server.post("/chats", json!({ "project": "app", "agent": "demo", "message": { "text": text } }));
    assert_contains(start("x".repeat(300_000)).1["error"].as_str().unwrap(), "256 KB");
    assert_contains(server.post("/chats", json!({ "project": 5 })).1["error"].as_str().unwrap(), "project");
    assert_eq!(server.toyon(&["chats", "--json"]).json(), json!([]));
}

#[test]
fn a_broken_custom_agent_says_what_is_wrong() {
    let server = need!(Server::plain());
    server.project(&[]);
    server.write_home("agents.json", "{\n\"mine\": { \"command\": \"x\", \"args\": \"y\" } }");
    server.toyon(&["agents"]).refused(&["agents.json, line 2, key mine.args"]);
    server.write_home("agents.json", r#"{ "missing": { "command": "nowhere" }, "quits": { "command": "false" } }"#);
    server.toyon(&["send", "--wait", "--agent", "missing", "hi"]).refused(&["nowhere", "inside the container"]);
    server.toyon(&["send", "--wait", "--agent", "quits", "hi"]).refused(&["exited with status 1"]);
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let server = Setup::new(need!(Runtime::bubblewrap())).stopped();
    let taken = std::net::TcpListener::bind(("127.0.0.1", server.port)).unwrap();
    for command in ["serve", "start"] {
        server.toyon(&[command]).refused(&[&format!("Port {} is in use", server.port), "--port"]);
    }
    drop(taken);
    server.toyon(&["serve", "--runtime", "none"]).refused(&["Choose docker or bubblewrap"]);

    Repo(server.dir.path().into()).sh("mkdir bin; ln -s \"$(command -v git)\" bin");
    let mut bare = server.command(&["start"]);
    bare.env_remove("TOYON_RUNTIME")
        .env("PATH", server.dir.path().join("bin"))
        .env("DOCKER_HOST", "unix:///no/engine.sock");
    crate::harness::Ran::from(bare.output().unwrap()).refused(&[
        "No Docker engine",
        "bubblewrap is not installed",
        "apt install",
    ]);

    server.write_home("config.toml", "\u{feff}# saved on Windows\r\nprot = 5\r\n");
    server.toyon(&["start"]).refused(&["config.toml", "line 2", "prot"]);
    server.toyon(&["chats"]).refused(&["not running", "toyon start"]);
}
