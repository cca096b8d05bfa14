//! Pages of a long log, search, and each person's own view of the list.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Server, column, http};
use crate::previews::{ECHO, RUN_ECHO};

#[test]
fn the_latest_page_carries_what_is_in_force_and_pages_join_up() {
    let server = need!(Server::plain());
    server.project(&[ECHO, RUN_ECHO]);
    let chat = server.chat("SAY: hi");
    chat.wait_for(json!({ "type": "server", "state": "ready" }));
    let long =
        json!({ "id": "long", "text": "RUN: until [ -e go ]; do sleep 0.05; done\nTOOLS: 1500\nQUESTION: Go on?" });
    chat.ok("POST messages", long);
    chat.ok("POST messages", json!({ "id": "next", "text": "SAY: later" }));
    chat.sh("touch go");
    chat.wait_for(json!({ "type": "question_asked" }));

    let latest = chat.get("page");
    assert!(latest["events"].as_array().unwrap().len() < 300);
    let in_force = |pattern: Value| latest["context"].as_array().unwrap().contains(&chat.find(&pattern).pop().unwrap());
    for kind in ["worker", "server", "agent_offers", "turn_started"] {
        assert!(in_force(json!({ "type": kind })), "{kind}");
    }
    assert!(in_force(json!({ "id": "long" })) && in_force(json!({ "id": "next" })));

    let mut events = latest["events"].as_array().unwrap().clone();
    while events[0]["seq"] != 1 {
        events
            .splice(..0, chat.get(&format!("page?before={}", events[0]["seq"]))["events"].as_array().unwrap().clone());
    }
    assert_eq!(events, chat.events()[..events.len()]);
    assert_eq!(chat.get("page?after=41")["events"][0]["seq"], 42);
}

#[test]
#[ignore = "slow"]
fn three_slow_readers_of_a_huge_chat_hold_up_neither_memory_nor_the_wal() {
    let server = need!(Server::plain());
    server.project(&[("a", "")]);
    let huge = server.chat("TOOLS: 50000");
    assert!(huge.get("page")["last_seq"].as_u64().unwrap() > 100_000);
    let local: Value = serde_json::from_slice(&std::fs::read(server.home().join("server.json")).unwrap()).unwrap();
    let process = procfs::process::Process::new(local["pid"].as_i64().unwrap() as i32).unwrap();
    let memory_mb = || process.status().unwrap().rssanon.unwrap() >> 10;
    server.get("/search?q=indexed");
    let before = memory_mb();

    // They ask for all of it, and read nothing.
    let _readers = [(); 3].map(|()| server.api(Method::GET, &format!("/chats/{}/events", huge.id)).send().unwrap());
    server.chat("TOOLS: 20000");
    assert!(memory_mb() < before + 40, "from {before} to {} MB", memory_mb());
    assert!(std::fs::metadata(server.home().join("toyon.db-wal")).unwrap().len() <= 16 << 20);
}

#[test]
fn search_finds_streamed_words_in_any_chat_and_any_script() {
    let server = need!(Server::plain());
    server.project(&[("a", "")]);
    let old = server.chat("Fix the checkout\nMARKDOWN: \"The caf\\u00e9 uses use\\u0043artTotal, \\u652f\\u4ed8\\u529f\\u80fd\\u3067\\u3059\"");
    old.command("archive").ok();
    let running = server.send("scripted", "MARKDOWN: \"\\u0048alf\"\nRUN: true\nMARKDOWN: \"a \\u0073plen\"\nWAIT");
    running.wait_for(json!({ "type": "tool_call", "status": "completed" }));
    crate::harness::eventually("the reply", || running.reply().ends_with("splen").then_some(()));

    let search =
        |q: &str| server.api(Method::GET, "/search").query(&[("q", q)]).send().unwrap().json::<Value>().unwrap();
    for q in ["carttotal", "CAFE uses", "\"café uses\"", "付功能", "支付"] {
        assert_eq!(
            (column(&search(q), "chat"), column(&search(q), "kind")),
            (json!([old.id]), json!(["reply"])),
            "{q}"
        );
    }
    assert_eq!(column(&search("the checkout"), "kind"), json!(["title", "message"]));
    for _again in 0..2 {
        assert_eq!(column(&search("splen"), "excerpt"), json!(["a splen"]));
    }
    for q in ["\"uses café\"", "café OR splen", "NEAR(a b) * ^ ' %", "text:café"] {
        assert_eq!(search(q), json!([]), "{q}");
    }
}

#[test]
fn unread_marks_and_drafts_are_each_persons_own() {
    let server = need!(Server::plain());
    server.project(&[("a", "")]);
    let chat = server.chat("SAY: hi");
    let token = server.toyon(&["user", "add", "second", "--role", "admin", "--json"]).json()["token"].clone();
    let as_other = |path: &str| {
        http().get(server.url(path)).bearer_auth(token.as_str().unwrap()).send().unwrap().json::<Value>().unwrap()
    };
    let own = || server.get("/chats")[0].clone();
    assert_eq!([&own()["unread"], &as_other("/api/v1/chats")[0]["unread"]], [true, false]);

    chat.ok("PUT read", json!({ "seq": 1_000_000 }));
    chat.ok("PUT draft", json!({ "text": "half a thought", "attachments": [] }));
    assert_eq!([&own()["unread"], &own()["has_draft"]], [false, true]);
    assert_eq!(as_other(&format!("/api/v1/chats/{}/draft", chat.id))["text"], "");
    chat.send("SAY: more").ok();
    assert_eq!([&own()["unread"], &chat.get("draft")["text"]], [&json!(true), &json!("half a thought")]);
}
