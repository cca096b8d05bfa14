//! The dev server behind the proxy.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Server, assert_contains, eventually};

pub const ECHO: (&str, &str) = ("echo.mjs", include_str!("../support/echo-server.mjs"));
pub const RUN_ECHO: (&str, &str) = ("toyon.json", r#"{ "run": { "web": "node echo.mjs" } }"#);

#[test]
fn the_dev_server_sees_the_request_but_not_toyons_cookie() {
    let server = need!(Server::plain());
    server.project(&[ECHO, RUN_ECHO]);
    let chat = server.send("scripted", "SAY: hi");
    let request =
        chat.preview(Method::POST, "/api/v1/me?x=%20").header("origin", format!("http://{}", chat.preview_host()));
    let seen: Value =
        request.header("cookie", format!("a=1; {}; b=2", chat.cookie())).body("sent").send().unwrap().json().unwrap();
    assert_eq!(json!([seen["method"], seen["url"], seen["body"]]), json!(["POST", "/api/v1/me?x=%20", "sent"]));
    assert_eq!(json!([seen["headers"]["cookie"], seen["headers"]["host"]]), json!(["a=1; b=2", chat.preview_host()]));
}

#[test]
fn only_the_app_may_frame_it_and_its_cookies_stay_its_own() {
    let server = need!(Server::plain());
    server.project(&[ECHO, RUN_ECHO]);
    let query = "x-frame-options=DENY&content-security-policy=img-src 'self'; frame-ancestors 'none'\
        &set-cookie=domain=1; Domain=toyon.localhost; HttpOnly&set-cookie=__toyon=forged";
    let response = server.chat("SAY: hi").visit(&format!("/?{query}"));
    let all = |name| response.headers().get_all(name).iter().map(|value| value.to_str().unwrap()).collect::<Vec<_>>();
    assert!(all("x-frame-options").is_empty());
    assert_eq!(all("set-cookie"), ["domain=1; HttpOnly"]);
    assert_eq!(all("content-security-policy")[0], "img-src 'self'");
    assert_contains(
        all("content-security-policy")[1],
        &format!("frame-ancestors 'self' http://toyon.localhost:{}", server.port),
    );
}

#[test]
fn a_preview_opens_to_its_own_cookie_and_its_own_pages_alone() {
    let server = need!(Server::plain());
    server.project(&[ECHO, RUN_ECHO]);
    let (chat, other) = (server.chat("SAY: hi"), server.chat("SAY: hi"));
    let (cookie, sibling) = (chat.cookie(), format!("http://{}", other.preview_host()));
    let status = |headers: &[(&str, &str)]| {
        let request =
            headers.iter().fold(chat.preview(Method::GET, "/"), |request, (name, value)| request.header(*name, *value));
        request.send().unwrap().status().as_u16()
    };
    assert_eq!(status(&[("cookie", &cookie)]), 200);
    assert_eq!(status(&[("cookie", &format!("__toyon=planted; {cookie}"))]), 200);
    assert_eq!(status(&[]), 401);
    assert_eq!(status(&[("cookie", &other.cookie())]), 401);
    assert_eq!(status(&[("cookie", &format!("__toyon={}", server.token()))]), 401);
    assert_eq!(status(&[("cookie", &cookie), ("origin", &sibling)]), 403);
    assert_eq!(status(&[("cookie", &cookie), ("referer", &sibling), ("sec-fetch-mode", "navigate")]), 403);
    assert_eq!(status(&[("cookie", &cookie), ("sec-fetch-site", "same-site"), ("sec-fetch-mode", "no-cors")]), 403);
}

#[test]
fn the_preview_follows_a_server_that_ignores_its_port() {
    let server = need!(Server::plain());
    server.project(&[
        ECHO,
        ("toyon.json", r#"{ "run": { "watch": "sleep 600", "web": "PORT=5173 HOST=127.0.0.2 node echo.mjs" } }"#),
    ]);
    assert_eq!(server.chat("SAY: hi").visit("/").status(), 200);
}

#[test]
fn a_failed_setup_or_server_says_why_and_recovers_when_fixed() {
    let server = need!(Server::plain());
    server.project(&[
        ("toyon.json", r#"{ "setup": ["cat needed"], "run": { "web": "node echo.mjs" } }"#),
        ("source", ECHO.1),
    ]);
    let chat = server.chat("SAY: hi");
    assert_contains(chat.wait_for(json!({ "type": "command", "state": "failed" }))["log"].as_str().unwrap(), "needed");
    assert_contains(chat.visit("/").text().unwrap(), "Setup failed");

    chat.send("RUN: touch needed").ok();
    let crash = chat.wait_for(json!({ "type": "server", "reason": "It exited with status 1." }));
    assert_contains(crash["log"].as_str().unwrap(), "Cannot find module");

    chat.send("RUN: cp source echo.mjs").ok();
    chat.wait_for(json!({ "type": "server", "state": "ready" }));
    assert_eq!(chat.visit("/").status(), 200);
}

#[test]
fn an_agent_can_give_a_plain_chat_a_page_and_a_broken_file_keeps_it_up() {
    let server = need!(Server::plain());
    server.project(&[ECHO]);
    let chat = server.chat("SAY: hi");
    assert_eq!(chat.command("show").json()["preview_url"], Value::Null);
    chat.send(&format!("RUN: echo '{}' > toyon.json", RUN_ECHO.1)).ok();
    chat.wait_for(json!({ "type": "server", "state": "ready" }));
    let process = || chat.visit("/").json::<Value>().unwrap()["pid"].clone();
    let first = process();

    chat.send("RUN: echo '{ \"run\": 5 }' > toyon.json").ok();
    assert_contains(
        chat.wait_for(json!({ "type": "notice" }))["text"].as_str().unwrap(),
        "toyon.json, line 1, key run",
    );
    assert_eq!(process(), first);

    chat.send("RUN: rm toyon.json").ok();
    chat.wait_for(json!({ "type": "server", "state": "stopped" }));
    eventually("the server's end", || (chat.exec("pgrep -f '^node echo'").code == Some(1)).then_some(()));
}

#[test]
fn a_visit_wakes_a_sleeping_chat() {
    let server = need!(Server::plain());
    server.project(&[ECHO, RUN_ECHO]);
    let chat = server.chat("SAY: hi");
    server.toyon(&["stop"]).ok();
    server.start();
    assert!(server.workers().is_empty());
    assert_eq!(chat.visit("/").status(), 200);
}
