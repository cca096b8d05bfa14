use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Chat, Helper, KEY, Runtime, Setup, assert_contains, http};

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";

#[test]
fn one_trace_goes_from_the_request_to_the_model_and_nothing_holds_a_prompt() {
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_model();
    let file = setup.dir.path().join("collected");
    let collector = Helper::start("collector.mjs", &[file.to_str().unwrap()]);
    let setup = setup.with_env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
    let server = setup.with_env("TOYON_LOG_FORMAT", "json").with_env("TOYON_LOG", "toyon=trace").start();
    server.project(&[]);
    let call = r#"node -e "fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', body: JSON.stringify({
        model: 'claude-test', messages: [{ role: 'user', content: 'SAY: private-words' }] }) }).then((r) => r.text())""#;
    let new = json!({ "project": "app", "agent": "scripted", "message": { "text": format!("private-words\nRUN: {}", call.replace('\n', "")) } });
    let request = server.api(Method::POST, "/chats").header("traceparent", format!("00-{TRACE}-b7ad6b7169203331-01"));
    let sent: Value = request.json(&new).send().unwrap().json().unwrap();
    let chat = Chat { server: &server, id: sent["chat"].as_str().unwrap().into() };
    chat.wait_for(json!({ "type": "turn_ended", "outcome": "done" }));
    server.get("/search?q=private-words");

    let scrape = |token: &str| http().get(server.url("/metrics")).bearer_auth(token).send().unwrap();
    assert_eq!([scrape("").status(), scrape(&server.add_user("member", "member")).status()], [401, 403]);
    let reader = server.post("/tokens", json!({ "name": "scraper", "scope": "read" })).1;
    let metrics = scrape(reader["token"].as_str().unwrap()).text().unwrap();
    let sample = |name: &str, label: &str| {
        let line = metrics.lines().find(|line| line.starts_with(name) && line.contains(label));
        line.unwrap_or_else(|| panic!("no {name} in {metrics}")).rsplit(' ').next().unwrap()
    };
    assert_eq!(sample("toyon_turn_duration_seconds_count", r#"outcome="done""#), "1");
    assert_eq!(sample("toyon_model_tokens_total", r#"kind="input""#), "100");
    assert_eq!(sample("http_server_request_duration_seconds_count", r#"http_route="/api/v1/chats""#), "1");
    assert_eq!(sample("toyon_workers", ""), "1");

    server.toyon(&["stop"]).ok();
    let collected = std::fs::read_to_string(file).unwrap();
    let items: Vec<Value> = collected.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let span = |name: &str| items.iter().find(|item| item["name"] == name && item["trace"] == TRACE).expect(name);
    for (child, parent) in [
        ("worker start", "POST /api/v1/chats"),
        ("worker turn", "POST /api/v1/chats"),
        ("tool execute", "worker turn"),
        ("model call", "worker turn"),
    ] {
        assert_eq!(span(child)["parent"], span(parent)["id"], "{child}");
    }
    assert_contains(&collected, r#""metric":"toyon.model.tokens""#);
    let log = server.output();
    assert!(log.lines().count() > 2 && log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
    for secret in ["private-words", KEY, "#code="] {
        assert!(![&collected, &metrics, &log].iter().any(|text| text.contains(secret)), "{secret}");
    }
}
