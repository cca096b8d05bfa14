//! How soon a removed member is cut off, and the API on a server that has grown.

use std::io::Read;
use std::time::Instant;

use serde_json::{Value, json};

use crate::harness::{Ran, Runtime, Server, Setup, clean_command, http};
use crate::{median, report};

/// 500 people in 100 projects, 5,000 chats, and a million each of audit entries and of the year's model requests.
const GROW: &str = r#"
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000) INSERT INTO numbers SELECT i FROM n;
INSERT INTO users (id, name, role, all_projects, created_at) SELECT 'u' || i, 'User ' || i, 'member', i % 2, i FROM numbers WHERE i <= 500;
INSERT INTO projects (id, name, location, local, forge, trunk, outbound, added_by, fenced, open, created_at)
  SELECT 'p' || i, 'p' || i, location || i, 1, forge, trunk, outbound, added_by, 0, i % 2, i FROM numbers, projects WHERE i <= 100;
INSERT OR IGNORE INTO members SELECT 'u' || (i % 500 + 1), 'p' || (i % 97 + 1) FROM numbers WHERE i <= 5000;
INSERT INTO chats (id, project_id, role, owner_id, private, title, branch, agent, base, status, created_at, updated_at)
  SELECT 'c' || i, 'p' || (i % 100 + 1), 'chat', 'u' || (i % 500 + 1), i % 7 = 0, 'Chat ' || i, 'b', 'scripted', 'b', '{"archive": "done"}', i, i
  FROM numbers WHERE i <= 5000;
INSERT INTO audit SELECT NULL, i, '"terminal"', 'u1', 'User 1', '192.0.2.1', 'c1', 'Ran: npm test -- --shard ' || i FROM numbers;
INSERT INTO usage SELECT i, 'c' || (i / 200 % 5000 + 1), 'u' || ((i / 200 % 5000 + 1) % 500 + 1), 1, unixepoch() * 1000 - i * 31536, 'anthropic', 'm', 1, 1, 1, 1, 'known', 100, 0 FROM numbers;
"#;

pub fn measure() {
    let server = Setup::new(Runtime::bubblewrap().unwrap()).start();
    server.project(&[]);
    let chat = server.chat("SAY: hi");
    for size in ["new", "grown"] {
        if size == "grown" {
            let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=60).executescript('CREATE TEMP TABLE numbers (i INTEGER PRIMARY KEY);' + sys.argv[2])";
            let mut python = clean_command("python3");
            Ran::from(python.args(["-c", script]).arg(server.home().join("toyon.db")).arg(GROW).output().unwrap()).ok();
        }
        let closing = median((0..5).map(|run| cut_off(&server, &chat.id, &format!("{size} {run}"))).collect());
        report(
            &format!("Removal until 100 streams close, {size}"),
            format!("{closing:.0} ms"),
            Some((closing < 1000.0, "1 s")),
        );
        let (client, token) = (http(), server.token());
        for path in [
            "/me",
            "/chats",
            "/users",
            "/audit",
            "/audit?q=nowhere",
            "/audit.csv",
            "/spend",
            "/spend?days=365",
            "/server/load",
        ] {
            let time = |_| {
                let started = Instant::now();
                let response = client.get(server.url(&format!("/api/v1{path}"))).bearer_auth(&token).send().unwrap();
                response.error_for_status().unwrap().bytes().unwrap();
                started.elapsed().as_secs_f64() * 1e3
            };
            report(&format!("GET {path}, {size}"), format!("{:.1} ms", median((0..3).map(time).collect())), None);
        }
    }
}

fn cut_off(server: &Server, chat: &str, name: &str) -> f64 {
    let token = server.post("/users", json!({ "name": name, "role": "member" })).1["token"].clone();
    let (client, url) = (http(), server.url(&format!("/api/v1/chats/{chat}/events")));
    let streams: Vec<_> =
        (0..100).map(|_| client.get(&url).bearer_auth(token.as_str().unwrap()).send().unwrap()).collect();
    let started = Instant::now();
    assert_eq!(server.call(reqwest::Method::DELETE, &format!("/users/{name}"), Value::Null).0, 204);
    streams.into_iter().for_each(|stream| _ = stream.error_for_status().unwrap().read_to_end(&mut Vec::new()).unwrap());
    started.elapsed().as_secs_f64() * 1e3
}
