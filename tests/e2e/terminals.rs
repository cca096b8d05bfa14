//! Shells and dev servers' logs, over WebSockets.

use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::harness::{Chat, PATIENCE, Runtime, Server, Setup, assert_contains, column, eventually};
use crate::previews::ECHO;

pub struct Terminal(WebSocket<TcpStream>);

impl Terminal {
    pub fn attach(chat: &Chat, id: &Value, token: &str) -> Self {
        let url = chat.server.url(&format!("/api/v1/chats/{}/terminals/{}", chat.id, id.as_str().unwrap()));
        let request = ClientRequestBuilder::new(url.replacen("http", "ws", 1).parse().unwrap());
        let stream = TcpStream::connect(("127.0.0.1", chat.server.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let request = request.with_sub_protocol("toyon").with_sub_protocol(format!("bearer.{token}"));
        Self(tungstenite::client(request, stream).unwrap().0)
    }

    pub fn until_closed(&mut self) {
        let started = std::time::Instant::now();
        while self.0.read().is_ok() {
            assert!(started.elapsed() < PATIENCE, "the terminal stays open");
        }
    }

    fn type_in(&mut self, keys: &str) {
        self.0.send(Message::binary(keys.to_owned())).unwrap();
    }

    /// All output and news up to `text`.
    fn until(&mut self, text: &str) -> String {
        let (mut seen, started) = (String::new(), std::time::Instant::now());
        while !seen.contains(text) {
            assert!(started.elapsed() < PATIENCE, "expected {text:?} in:\n{seen}");
            seen += &String::from_utf8_lossy(&self.0.read().unwrap().into_data());
        }
        seen
    }
}

on_each_runtime!(
    #[docker(ignore = "slow")]
    a_shell_outlives_its_viewers_and_the_server
);

fn a_shell_outlives_its_viewers_and_the_server(runtime: Runtime) {
    let server = Setup::new(runtime).start();
    server.project(&[("a", "")]);
    let chat = server.chat("SAY: hi");
    let id = chat.ok("POST terminals", Value::Null)["id"].clone();
    let mut first = Terminal::attach(&chat, &id, &server.token());
    first.0.send(Message::text(r#"{"cols":101,"rows":31}"#)).unwrap();
    first.type_in("kept=$((6 * 7)); stty size; touch made; echo \"[$TOYON_WORKER_TOKEN]\"; sh -c 'echo as''leep; exec sleep 600'\r");
    let shown = first.until("asleep");
    assert!(shown.contains("31 101") && shown.contains("[]") && !shown.contains("no name"), "{shown}");
    eventually("the new file", || (chat.changed_paths() == ["made"]).then_some(()));

    server.kill();
    server.start();
    let mut second = Terminal::attach(&chat, &id, &server.token());
    assert_contains(second.until(r#"{"type":"live"}"#), "31 101");
    second.type_in("\x03");
    second.until("^C");
    second.type_in("setsid sleep 601 & echo \"<$kept>\"\r");
    second.until("<42>");

    chat.ok(&format!("DELETE terminals/{}", id.as_str().unwrap()), Value::Null);
    second.until(r#"{"type":"exit"}"#);
    assert_eq!(chat.get("terminals"), json!([]));
    eventually("its children's end", || {
        chat.sh("grep -ls '60[1]' /proc/[0-9]*/cmdline || true").is_empty().then_some(())
    });
}

#[test]
fn a_log_lasts_through_a_restart_and_closes_with_its_viewers_token() {
    let server = need!(Server::plain());
    server.project(&[
        ECHO,
        ("toyon.json", r#"{ "run": { "web": "echo run $(echo >> /tmp/runs; wc -l < /tmp/runs); node echo.mjs" } }"#),
    ]);
    let chat = server.chat("SAY: hi");
    chat.wait_for(json!({ "type": "server", "state": "ready" }));
    let terminals = chat.get("terminals");
    assert_eq!(column(&terminals, "kind"), json!(["log"]));
    let user = server.toyon(&["user", "add", "second", "--role", "admin", "--json"]).json();
    let mut log = Terminal::attach(&chat, &terminals[0]["id"], user["token"].as_str().unwrap());
    log.until("run 1");
    chat.ok("POST restart", Value::Null);
    log.until("run 2");

    server.call(reqwest::Method::DELETE, "/users/second/tokens", Value::Null);
    eventually("the socket's end", || log.0.read().err());
}
