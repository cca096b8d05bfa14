//! Reading and changing a chat's files through the API.

use serde_json::{Value, json};

use crate::harness::{Server, assert_contains, column, eventually};

#[test]
fn a_save_is_exact_and_never_overwrites_a_newer_change() {
    let server = need!(Server::plain());
    server.project(&[("é \"x\".txt", "\u{feff}one\r\ntwo"), ("other.txt", "same\n"), ("run.sh", "true\n")]);
    let chat = server.chat("RUN: chmod +x run.sh; ln -s /etc/passwd link");
    let read = chat.get("file?path=é \"x\".txt");
    assert_eq!(read["text"], "\u{feff}one\r\ntwo");
    let save = |path: &str, text: &str, seen: &Value| {
        chat.call("PUT file", json!({ "path": path, "text": text, "seen": seen }))
    };

    chat.sh("echo changed > other.txt");
    let (status, saved) = save("é \"x\".txt", "\u{feff}one\r\nthree", &read["checkpoint"]);
    assert_eq!(status, 200, "a change to another file is no obstacle: {saved}");
    assert_eq!(chat.sh("cat é*; cat other.txt"), "\u{feff}one\r\nthreechanged");

    let (status, refusal) = save("other.txt", "mine", &read["checkpoint"]);
    assert_eq!((status, chat.sh("cat other.txt").as_str()), (409, "changed"));
    assert_contains(refusal.to_string(), "changed since you saw it");

    assert_eq!(save("run.sh", "echo ran\n", &saved["checkpoint"]).0, 200);
    assert_eq!(chat.sh("./run.sh"), "ran");
    assert_eq!(chat.get("file?path=link")["link"], "/etc/passwd");
    assert_eq!(chat.get("diff?path=run.sh&patches=false")["files"][0]["modes"], json!(["100644", "100755"]));
    for (path, status) in [("link", 400), ("../x", 400), (".git/config", 404), ("missing", 404)] {
        assert_eq!(save(path, "x", &saved["checkpoint"]).0, status, "{path}");
    }
    assert_contains(chat.send("ECHO").ok(), "I edited these files myself");
    assert!(!chat.send("ECHO").ok().contains("I edited"), "it is told once");
}

#[test]
fn discarding_can_be_undone_and_spares_ignored_files() {
    let server = need!(Server::plain());
    server.project(&[("a", "a\n"), ("b", "b\n"), ("kept.env", "public\n")]);
    let chat = server.chat("RUN: echo more >> a; rm b; mkdir d; echo new > d/c; echo stays > e");
    let seen = chat.get("diff")["checkpoint"].clone();
    let paths = json!(["a", "b", "d/c"]);
    let after = chat.ok("POST revert", json!({ "paths": paths, "seen": seen }))["checkpoint"].clone();
    assert_eq!(chat.changed_paths(), ["e"]);
    assert_eq!(chat.sh("cat a b; ls"), "a\nb\na\nb\ne\nkept.env");
    chat.ok("POST revert", json!({ "paths": paths, "seen": after, "to": seen }));
    assert_eq!(chat.changed_paths(), ["a", "b", "d/c", "e"]);

    chat.sh("rm a; mkdir a; echo inner > a/inner");
    chat.ok("POST revert", json!({ "paths": ["a", "a/inner"], "seen": chat.get("diff")["checkpoint"] }));
    assert_eq!(chat.sh("cat a"), "a", "a folder becomes a file again");

    chat.sh("echo kept.env > .gitignore; git rm -q --cached kept.env; echo secret > kept.env");
    let seen = chat.get("diff")["checkpoint"].clone();
    assert_eq!(chat.call("POST revert", json!({ "paths": ["kept.env"], "seen": seen })).0, 409);
    assert_eq!(chat.sh("cat kept.env"), "secret");
    assert_eq!(chat.call("GET file?path=kept.env", Value::Null).0, 404);
}

#[test]
fn the_diff_follows_a_running_turn_but_setup_waits_for_its_end() {
    let server = need!(Server::plain());
    server.project(&[("toyon.json", "{}")]);
    let chat = server.send("scripted", "RUN: echo '{\"setup\": [\"true\"]}' > toyon.json\nWAIT");
    eventually("the edit", || (chat.changed_paths() == ["toyon.json"]).then_some(()));
    chat.sh("true");
    assert_eq!((chat.state().as_str(), chat.find(&json!({ "type": "command" })).len()), ("working", 0));
    chat.command("stop").ok();
    chat.wait_for(json!({ "type": "command", "state": "passed" }));
}

#[test]
fn history_has_turns_and_commits_with_their_diffs() {
    let server = need!(Server::plain());
    server.project(&[("a", "1\n2\n3\n4\n5\n6\n")]);
    let chat = server.chat("First\nRUN: echo 7 >> a; git commit -qam 'Count on'");
    chat.send("Second\nRUN: echo b > b").ok();
    assert_eq!(column(&chat.get("turns"), "title"), json!(["Second", "First"]));
    let changed = |query: &str| column(&chat.get(&format!("diff?{query}"))["files"], "path");
    assert_eq!([changed("turn=1"), changed("turn=2"), changed("")], [json!(["a"]), json!(["b"]), json!(["a", "b"])]);

    let commits = chat.get("commits");
    assert_eq!((column(&commits, "on_trunk"), &commits[0]["subject"]), (json!([false, true]), &json!("Count on")));
    for commit in commits.as_array().unwrap() {
        assert_eq!(changed(&format!("commit={}", commit["id"].as_str().unwrap())), json!(["a"]));
    }
    assert_eq!((chat.get("commits?skip=1")[0].clone(), chat.get("commits?path=b")), (commits[1].clone(), json!([])));
    assert_eq!(chat.get("diff?path=a&context=99")["files"][0]["patch"], "@@ -1,6 +1,7 @@\n 1\n 2\n 3\n 4\n 5\n 6\n+7");
    let conversation =
        format!("commit={}", chat.wait_for(json!({ "type": "checkpoint" }))["checkpoint"]["extras"].as_str().unwrap());
    for query in ["turn=3", "commit=--help", &conversation, &format!("commit={}", "0".repeat(40))] {
        assert_eq!(chat.call(&format!("GET diff?{query}"), Value::Null).0, 404, "{query}");
    }
}

#[test]
fn files_are_searched_and_their_design_is_read_without_a_worker() {
    let server = need!(Server::plain());
    let long = format!("{}needle{}", "x".repeat(5000), "y".repeat(5000));
    server.project(&[
        ("src/a:b.css", ":root {\r\n  --ink: #111; --gap: 4px;\r\n}\r\n.a--b:hover { color: var(--ink) }\r\n"),
        ("src/Card.jsx", "const ÉCLAIR = 1;\nexport function Card() {}\n"),
        ("Badge.vue", "<template><b /></template>\n"),
        ("min.js", &long),
        ("page.html", "<script>alert(1)</script>"),
    ]);
    let chat = server.chat("SAY: hi");
    chat.command("archive").ok();
    assert_eq!(chat.get("files")["paths"].as_array().unwrap().len(), 5);
    assert_eq!(
        chat.get("grep?q=éclair")["matches"],
        json!([{ "path": "src/Card.jsx", "line": 1, "text": "const ÉCLAIR = 1;" }])
    );
    assert_eq!(chat.get("grep?q=éclair&case=true")["matches"], json!([]));
    assert_eq!(column(&chat.get("grep?q=--\\w{3}:&regex=true")["matches"], "path"), json!(["src/a:b.css"]));
    let found = chat.get("grep?q=needle")["matches"][0]["text"].to_string();
    assert!(found.contains("xneedley") && found.len() < 300, "{found}");
    assert_eq!(chat.call("GET grep?q=(&regex=true", Value::Null).0, 400);

    let design = chat.get("design");
    assert_eq!(column(&design["tokens"], "value"), json!(["#111", "4px"]));
    assert_eq!(design["components"][0], json!({ "name": "Card", "path": "src/Card.jsx", "line": 2 }));
    assert_eq!(design["components"][1]["name"], "Badge");
    let page = server.api(reqwest::Method::GET, &format!("/chats/{}/raw?path=page.html", chat.id)).send().unwrap();
    assert_eq!(page.headers()["content-type"], "application/octet-stream");
    assert!(server.workers().is_empty());
}

#[test]
fn a_project_starts_from_a_sentence() {
    let server = need!(Server::plain());
    let found =
        || server.post("/projects/blank", json!({ "description": "Build me a ../tide table for Bodega Bay" })).1;
    assert_eq!(
        [&found()["project"]["name"], &found()["project"]["name"]],
        ["tide-table-bodega", "tide-table-bodega-2"]
    );
    let sent = server.toyon(&[
        "send",
        "--json",
        "--wait",
        "--project",
        "tide-table-bodega",
        "--agent",
        "scripted",
        "RUN: touch a",
    ]);
    assert_eq!(server.chat_from(sent).land().json()["trunk"], "main");
}
