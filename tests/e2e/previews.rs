//! The dev server behind the proxy.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Chat, Repo, Runtime, Server, Setup, assert_contains, eventually, http};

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
    let [cookie, host, origin] = ["cookie", "host", "origin"].map(|name| seen["headers"][name].as_str().unwrap());
    assert_eq!([cookie, host, origin], ["a=1; b=2", "localhost:21000", "http://localhost:21000"]);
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
fn the_preview_follows_a_server_that_moves() {
    let server = need!(Server::plain());
    server.project(&[
        ECHO,
        ("toyon.json", r#"{ "run": { "web": "PORT=3000 node echo.mjs; HOST=::1 PORT=3001 node echo.mjs" } }"#),
    ]);
    let chat = server.chat("SAY: hi");
    let process = || chat.visit("/").json::<Value>().ok().map(|seen| seen["pid"].clone());
    let first = process().unwrap();
    chat.sh(&format!("kill {first}"));
    eventually("the second server", || process().filter(|now| *now != first));
}

#[test]
fn a_server_that_never_listens_gets_a_reason_and_its_log() {
    let server = need!(Server::plain());
    server.project(&[("toyon.json", r#"{ "run": { "web": "echo thinking; sleep 600" } }"#)]);
    let failure = server.chat("SAY: hi").wait_for(json!({ "type": "server", "state": "failed" }));
    assert_contains(failure["reason"].as_str().unwrap(), "not listened");
    assert_eq!(failure["log"], "thinking");
}

#[test]
fn redirects_uploads_and_other_servers_work_through_one_origin() {
    let server = need!(Server::plain());
    server
        .project(&[ECHO, ("toyon.json", r#"{ "run": { "web": "node echo.mjs", "api": "PORT=8000 node echo.mjs" } }"#)]);
    let chat = server.chat("SAY: hi");
    chat.wait_for(json!({ "type": "server", "name": "api", "state": "ready" }));
    let origin = format!("http://{}", chat.preview_host());
    let header = |path: &str, name: &str| chat.visit(path).headers()[name].to_str().unwrap().replace(&origin, "@");
    assert_eq!(header("/?status=302&location=http://localhost:21000/next", "location"), "@/next");
    assert_eq!(header("/?status=302&location=https://elsewhere.example/", "location"), "https://elsewhere.example/");
    assert_eq!(header("/__toyon/port/8000/?status=302&location=/next", "location"), "/__toyon/port/8000/next");
    assert_eq!(
        header("/__toyon/port/8000/?set-cookie=a=1;path=/auth", "set-cookie"),
        "a=1; Path=/__toyon/port/8000/auth"
    );

    let upload = chat
        .preview(Method::PUT, "/__toyon/port/21001/file")
        .header("cookie", chat.cookie())
        .body("x".repeat(20 << 20));
    let seen: Value = upload.send().unwrap().json().unwrap();
    assert_eq!((seen["url"].as_str().unwrap(), seen["body"].as_str().unwrap().len()), ("/file", 20 << 20));
    // The worker's own ports, such as the way to the model gateway, are not a dev server's.
    assert_contains(chat.visit("/__toyon/port/20998/").text().unwrap(), "No `run` command listens");
}

#[test]
fn the_longest_idle_preview_yields_its_port() {
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_config("previews.by = 'port'");
    let server = setup.with_config("previews.count = 3").start();
    let elsewhere = Repo::create(server.dir.path().join("elsewhere"), &[ECHO, RUN_ECHO]);
    server.toyon(&["project", "add", elsewhere.path()]).ok();
    let oldest = server.chat("SAY: hi");
    server.project(&[ECHO, RUN_ECHO]);
    let [a, b, c] =
        [(); 3].map(|()| server.chat_from(server.toyon(&["send", "--json", "-p", "app", "-a", "scripted", "hi"])));
    let enter = |chat: &Chat| {
        let url = chat.command("show").json()["preview_url"].as_str().unwrap().to_owned();
        let cookie = http().get(&url).send().unwrap().headers()["set-cookie"]
            .to_str()
            .unwrap()
            .split(';')
            .next()
            .unwrap()
            .to_owned();
        (url.split("/__toyon").next().unwrap().to_owned(), cookie)
    };
    let visit = |(origin, cookie): &(String, String)| http().get(origin).header("cookie", cookie);
    let status = |preview| visit(preview).send().unwrap().status().as_u16();

    let (oldest, first, second) = (enter(&oldest), enter(&a), enter(&b));
    assert_eq!([status(&second), status(&first)], [200, 200]);
    let third = enter(&c);
    assert_eq!(third.0, second.0, "the idle one of the same project yields, though another project's is older");
    assert_eq!([status(&oldest), status(&first), status(&second), status(&third)], [200, 200, 401, 200]);
    assert_eq!(visit(&first).header("service-worker", "script").send().unwrap().status(), 403);
    assert_eq!(visit(&first).header("referer", &third.0).send().unwrap().status(), 403);

    server.toyon(&["restart"]).ok();
    assert_eq!(status(&third), 200);
    let again = enter(&b);
    assert_eq!([status(&second), status(&again)], [401, 200], "each lease needs a new sign-in");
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

#[test]
fn a_ticket_leads_to_a_route_of_its_own_preview_only() {
    let server = need!(Server::plain());
    server.project(&[ECHO, RUN_ECHO]);
    let chat = server.chat("SAY: hi");
    let url = chat.command("show").json()["preview_url"].as_str().unwrap().to_owned();
    let (origin, entry) = url.split_at(url.find("/__toyon").unwrap());
    let leads_to = |to: &str| {
        let response = chat.preview(Method::GET, entry).query(&[("to", to)]).send().unwrap();
        response.headers()["location"].to_str().unwrap().replace(origin, "")
    };
    assert_eq!(leads_to("/café?a=1#b"), "/caf%C3%A9?a=1#b");
    for to in ["//other.example", "/\\other.example", "/\t/other.example", "https://other.example", "javascript:1"] {
        assert_eq!(leads_to(to), "/", "{to}");
    }
}
