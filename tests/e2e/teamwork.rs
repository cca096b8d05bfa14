//! Chats that compare, combine, rewind and hand work to each other.

use serde_json::{Value, json};

use crate::harness::{Chat, Runtime, Server, Setup, assert_contains, column, eventually};

/// Calls a tool of Toyon's MCP server from inside the chat's container.
pub fn tool(chat: &Chat, name: &str, arguments: Value) -> String {
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
    let headers = "-H 'content-type: application/json' -H 'accept: application/json, text/event-stream'";
    let answer: Value =
        serde_json::from_str(&chat.sh(&format!("curl -s {headers} 127.0.0.1:20998/mcp -d '{call}'"))).unwrap();
    answer["result"]["content"][0]["text"].as_str().unwrap().into()
}

#[test]
fn compared_chats_have_branches_named_for_the_task_and_can_be_combined() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_config("spares = 1").start();
    server.project(&[("shared", "1\n")]);
    server.spare_with("tree/shared", "1");
    server.toyon(&["compare", "-a", "scripted", "-a", "nobody", "hi"]).refused(&["no agent"]);
    let compared =
        server.toyon(&["compare", "--json", "-a", "scripted", "-a", "scripted", "Fix the café's login form"]).json();
    assert_eq!(column(&server.get("/chats"), "group"), json!([compared["group"], compared["group"]]));
    let [first, second] =
        [0, 1].map(|place| Chat { server: &server, id: compared["chats"][place].as_str().unwrap().into() });
    for (chat, name) in [(&first, "one"), (&second, "two")] {
        chat.send(&format!("RUN: echo {name} | tee {name} > shared")).ok();
        let branch = format!("toyon/fix-cafs-login-form-{}", &chat.id[4..]);
        assert_eq!(
            (chat.sh("git branch --show-current"), chat.command("show").json()["branch"].clone()),
            (branch.clone(), json!(branch))
        );
    }
    assert_eq!(first.command(&format!("combine {}", second.id)).json()["conflicts"], json!(["shared"]));
    assert_eq!(
        (first.changed_paths(), second.changed_paths().len()),
        (["one", "shared", "two"].map(String::from).into(), 2)
    );
    first.land().refused(&["Conflicts remain in shared"]);
    assert_contains(first.send("ECHO\nRUN: echo both > shared").ok(), "conflicts to resolve: shared");
    first.land().ok();
}

#[test]
fn undoing_a_rewind_brings_back_even_what_was_changed_by_hand() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.chat("RUN: touch one");
    chat.send("RUN: touch two").ok();
    chat.sh("touch by-hand");
    let rewind = chat.ok("POST rewind", json!({ "turn": 1 }))["seq"].clone();
    assert_eq!(chat.sh("ls"), "one");
    chat.ok("POST undo-rewind", json!({ "rewind": rewind }));
    assert_eq!((chat.sh("ls").as_str(), chat.send("RECALL").ok().as_str()), ("by-hand\none\ntwo", "3 prompts"));

    let rewind = chat.ok("POST rewind", json!({ "turn": 1 }))["seq"].clone();
    chat.sh("touch since");
    assert_eq!(chat.call("POST undo-rewind", json!({ "rewind": rewind })).0, 409);
}

#[test]
fn an_agent_reads_its_projects_chats_and_hands_work_off_for_after_it_lands() {
    let server = need!(Server::plain());
    server.project(&[]);
    let sibling = server.chat("RUN: echo sibling-work > theirs");
    let chat = server.chat("RUN: echo base > base");
    let elsewhere = server.post("/projects/blank", json!({ "description": "Elsewhere" })).1["project"]["id"].clone();
    let stranger =
        server.chat_from(server.toyon(&["send", "--json", "-p", elsewhere.as_str().unwrap(), "-a", "scripted", "hi"]));
    assert_eq!(
        column(&serde_json::from_str(&tool(&chat, "list_chats", json!({}))).unwrap(), "id"),
        json!([sibling.id])
    );
    assert_contains(tool(&chat, "read_chat", json!({ "chat": sibling.id })), "+sibling-work");
    assert_contains(tool(&chat, "read_chat", json!({ "chat": stranger.id })), "has no chat");

    let tasks = json!([
        { "title": "Build on it", "prompt": "RUN: cp base built", "after": "this" },
        { "title": "Unwanted", "prompt": "RUN: true" },
        { "title": "Then this", "prompt": "RUN: cp built last", "after": "Build on it" },
    ]);
    tool(&chat, "propose_chats", json!({ "chats": tasks }));
    let proposal = chat.wait_for(json!({ "type": "chats_proposed" }))["seq"].clone();
    assert_eq!(server.get("/chats").as_array().unwrap().len(), 3, "nothing starts unasked");
    let accept = |places: Value| chat.call("POST proposal", json!({ "proposal": proposal, "accept": places })).0;
    assert_eq!([accept(json!([2])), accept(json!([0, 2])), accept(json!([1]))], [400, 200, 409]);
    let started = chat.wait_for(json!({ "type": "proposal_answered" }))["started"].clone();
    let [next, last] = [0, 2].map(|place| Chat { server: &server, id: started[place].as_str().unwrap().into() });

    server.toyon(&["restart"]).ok();
    assert_eq!([next.state(), last.state()], ["paused", "paused"]);
    for (first, then, made) in [(&chat, &next, "built"), (&next, &last, "last")] {
        first.land().ok();
        eventually("the next chat's work", || (then.state() == "idle" && then.changed_paths() == [made]).then_some(()));
    }
}
