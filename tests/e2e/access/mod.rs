//! Who may do what.

mod cases;
mod routes;

use std::io::Read;

use reqwest::Method;
use reqwest::blocking::Response;
use serde_json::{Value, json};

use crate::harness::{Chat, Runtime, Server, Setup, assert_contains, column, eventually, http};
use crate::previews::{ECHO, RUN_ECHO};
use crate::teamwork::tool;
use crate::terminals::Terminal;

/// Its answer never ends.
const STREAMING: (&str, &str) = (
    "toyon.json",
    r#"{ "run": { "web": "node -e \"http.createServer((_, r) => r.writeHead(200, { 'content-type': 'application/x-ndjson' }).write(':')).listen($PORT)\"" } }"#,
);

fn open(server: &Server, token: &str, path: &str) -> Response {
    http().get(server.url(&format!("/api/v1{path}"))).bearer_auth(token).send().unwrap().error_for_status().unwrap()
}

/// All that somebody can have open on a chat.
struct Connections {
    streams: [Response; 3],
    terminal: Terminal,
    cookie: String,
}

impl Connections {
    fn open(chat: &Chat, token: &str) -> Self {
        let (server, path) = (chat.server, format!("/chats/{}", chat.id));
        let cookie = chat.cookie_from(server.call_as(token, &format!("GET {path}"), Value::Null).1);
        let preview =
            chat.preview(Method::GET, "/").header("cookie", &cookie).send().unwrap().error_for_status().unwrap();
        let terminal = Terminal::attach(chat, &chat.ok("POST terminals", Value::Null)["id"], token);
        let mut list = open(server, token, "/chat-updates");
        assert!(list.read(&mut [0]).unwrap() > 0);
        Self { streams: [open(server, token, &format!("{path}/events")), list, preview], terminal, cookie }
    }

    /// None of them would end by itself.
    fn assert_closed(mut self, chat: &Chat) {
        self.streams.iter_mut().for_each(|stream| _ = stream.read_to_end(&mut Vec::new()).unwrap());
        self.terminal.until_closed();
        assert_eq!(chat.preview(Method::GET, "/").header("cookie", &self.cookie).send().unwrap().status(), 401);
    }
}

#[test]
fn each_way_of_losing_access_closes_streams_terminals_and_previews() {
    let server = need!(Server::plain());
    server.project(&[STREAMING]);
    let chat = server.chat_from(server.toyon(&["send", "--json", "--wait", "--private", "-a", "scripted", "SAY: hi"]));
    for (name, takes_away) in [
        ("uninvited", format!("chat share {} --uninvite uninvited", chat.id)),
        ("unlisted", "project team app --remove unlisted".into()),
        ("revoked", "user revoke revoked".into()),
        ("removed", "user remove removed".into()),
        ("device", "tokens revoke DEVICE".into()),
    ] {
        let token = server.add_user(name, "member");
        server.toyon(&["user", "set", name, "--project", "app"]).ok();
        chat.command(&format!("share --invite {name}")).ok();
        let connections = Connections::open(&chat, &token);
        assert_eq!(column(&server.get("/chats")[0]["watchers"], "name"), json!([name]));
        let device = &server.toyon_as(&token, &["tokens", "--json"]).json()[0]["id"];
        server.toyon(&takes_away.replace("DEVICE", device.as_str().unwrap()).split(' ').collect::<Vec<_>>()).ok();
        connections.assert_closed(&chat);
        eventually("nobody to watch", || (server.get("/chats")[0]["watchers"] == json!([])).then_some(()));
    }
    server.toyon(&["user", "revoke", "owner"]).ok();
    server.toyon(&["user", "remove", "owner"]).refused(&["way back in"]);
    server.toyon(&["user", "set", "owner", "--role", "viewer"]).refused(&["way back in"]);
}

#[test]
fn a_private_chat_is_in_no_list_search_or_agents_answer() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_config("spares = 1").start();
    server.project(&[("toyon.json", r#"{ "check": "test ! -e held || sleep 600" }"#)]);
    server.spare_with("tree/toyon.json", "check");
    let [own, other] = ["own", "other"].map(|name| server.add_user(name, "member"));
    let send =
        |token, flag| {
            server.chat_from(server.toyon_as(
                token,
                &["send", "--json", "-a", "scripted", "--wait", flag, "--", "Zebras\nRUN: touch held"],
            ))
        };
    let (secret, open) = (send(&own, "--private"), send(&own, "--mode=auto"));
    let fork = server.chat_from(server.toyon_as(&own, &["chat", "fork", &secret.id, "--turn", "1", "--json"]));
    secret.start_landing();
    let sees = |token: &str| {
        let lists = ["GET /chats", "GET /search?q=zebras", "GET /projects/app/queue"];
        let all = lists.map(|request| server.call_as(token, request, Value::Null).1.to_string()).concat();
        let fetches =
            http().get(server.url(&format!("/git/{}/info/refs?service=git-upload-pack", secret.id))).bearer_auth(token);
        (
            all.contains(&secret.id),
            all.contains(&fork.id),
            all.contains(&open.id),
            fetches.send().unwrap().status().as_u16(),
        )
    };
    assert_eq!((sees(&own), sees(&other)), ((true, true, true, 200), (false, false, true, 404)));
    // Not even its owner's other agent, whose chat everyone reads.
    assert_eq!(tool(&open, "list_chats", json!({})), "[]");
    assert_contains(tool(&open, "read_chat", json!({ "chat": secret.id })), "has no chat");
}

#[test]
fn a_link_opens_one_preview_until_it_expires_or_is_revoked() {
    let server = need!(Server::plain());
    server.project(&[ECHO, RUN_ECHO]);
    let member = server.add_user("member", "member");
    let chat = server.chat_from(server.toyon_as(&member, &["send", "--json", "--wait", "-a", "scripted", "SAY: hi"]));
    let other = server.send("scripted", "SAY: hi");
    let follow = |link: &Value| {
        http()
            .get(server.url(&format!("/shared/{}", link["url"].as_str().unwrap().rsplit('/').next().unwrap())))
            .send()
            .unwrap()
    };
    let enter =
        |link: &Value| chat.cookie_from(json!({ "preview_url": follow(link).headers()["location"].to_str().unwrap() }));
    let visit = |chat: &Chat, cookie: &str| {
        chat.preview(Method::GET, "/").header("cookie", cookie).send().unwrap().status().as_u16()
    };

    let made = server.toyon_as(&member, &["chat", "link", &chat.id, "--json"]);
    assert_contains(&made.stderr, "A dev server exposes source");
    let (kept, revoked) = (made.json(), chat.command("link").json());
    let cookies = [&kept, &revoked].map(enter);
    assert_eq!([visit(&chat, &cookies[0]), visit(&chat, &cookies[1]), visit(&other, &cookies[0])], [200, 200, 401]);
    chat.command(&format!("unlink {}", revoked["id"].as_str().unwrap())).ok();
    assert_eq!(
        (visit(&chat, &cookies[0]), visit(&chat, &cookies[1]), follow(&revoked).status().as_u16()),
        (200, 401, 404)
    );

    let brief = chat.command("link --expires 1s").json();
    eventually("its expiry", || (follow(&brief).status() == 404).then_some(()));
    chat.command("link --expires 31d").refused(&["30 days"]);
    server.toyon(&["user", "set", "member", "--role", "viewer"]).ok();
    assert_eq!(visit(&chat, &cookies[0]), 401, "its maker could no longer make it");
}

#[test]
fn a_file_server_gives_ignored_files_only_to_those_who_drive() {
    let server = need!(Server::plain());
    let settings = r#"{ "run": { "web": "python3 -m http.server $PORT" } }"#;
    server.project(&[("toyon.json", settings), (".gitignore", ".env\nlogs\nbuilt.css\n")]);
    let chat = server.chat("RUN: mkdir logs; touch .env 'logs/a b' built.css new.json");
    let viewer = chat.cookie_from(
        server.toyon_as(&server.add_user("viewer", "viewer"), &["chat", "show", &chat.id, "--json"]).json(),
    );
    let paths = [
        "/.env",
        "/%2eenv?a.js",
        "/a.js%2f..%2f/.env",
        "/logs/a%20b",
        "/toyon.json",
        "/new.json",
        "/built.css",
        "/logs/none",
    ];
    let visit = |cookie: &str| {
        paths.map(|path| chat.preview(Method::GET, path).header("cookie", cookie).send().unwrap().status().as_u16())
    };
    assert_eq!(visit(&chat.cookie()), [200, 200, 200, 200, 200, 200, 200, 404]);
    assert_eq!(visit(&viewer), [403, 403, 403, 403, 200, 200, 200, 404]);
}

#[test]
fn forwarded_headers_are_believed_only_from_the_front() {
    let front = "front = { url = 'https://toyon.example', from = ['127.0.0.2'] }";
    let server =
        Setup::new(need!(Runtime::bubblewrap())).with_config(front).with_config("sign_in.per_minute = 1").start();
    server.project(&[ECHO, RUN_ECHO]);
    let chat = server.send("scripted", "SAY: hi");
    let from = |sender: &str, client: &str, method, path: &str| {
        let sender = reqwest::blocking::Client::builder()
            .tls_certs_only([])
            .no_proxy()
            .local_address(sender.parse::<std::net::IpAddr>().unwrap());
        let request = sender.build().unwrap().request(method, server.url(path)).header("host", "toyon.example");
        let request = request.header("x-forwarded-for", client).header("x-forwarded-proto", "https");
        request.bearer_auth(server.token()).json(&json!({ "code": "wrong" })).send().unwrap()
    };
    let preview = |sender| {
        from(sender, "192.0.2.1", Method::GET, &format!("/api/v1/chats/{}?framed=true", chat.id))
            .json::<Value>()
            .unwrap()["preview_url"]
            .to_string()
    };
    assert_contains(preview("127.0.0.2"), &format!("https://{}.toyon.example/", chat.id));
    assert_contains(preview("127.0.0.1"), &format!("http://{}.toyon.example/", chat.id));
    assert_contains(server.sign_in_link(), "https://toyon.example/#code=");

    // Each client of the front has a limit of its own, and nobody else can name another.
    let tries = [
        ("127.0.0.2", "192.0.2.1"),
        ("127.0.0.2", "192.0.2.2"),
        ("127.0.0.1", "192.0.2.3"),
        ("127.0.0.1", "192.0.2.4"),
    ];
    let answers = tries.map(|(sender, client)| from(sender, client, Method::POST, "/api/v1/sign-in"));
    assert_eq!(answers.each_ref().map(|answer| answer.status().as_u16()), [400, 400, 400, 429]);
    assert!(answers[3].headers().contains_key("retry-after"));
    assert_eq!(
        column(&server.get("/audit?kind=sign_in_failed"), "address"),
        json!(["127.0.0.1", "192.0.2.2", "192.0.2.1"])
    );
}

#[test]
fn an_unknown_host_name_is_refused_and_streams_have_a_limit() {
    let server = need!(Server::plain());
    let status = |host| server.api(Method::GET, "/me").header("host", host).send().unwrap().status().as_u16();
    assert_eq!(
        ["toyon.localhost:1", "localhost", "elsewhere.example", "a.b.toyon.localhost"].map(status),
        [200, 200, 403, 403]
    );
    let (client, token) = (http(), server.add_user("viewer", "viewer"));
    let follow = || client.get(server.url("/api/v1/chat-updates")).bearer_auth(&token).send().unwrap();
    let streams: Vec<_> = (0..200).map(|_| follow().error_for_status().unwrap()).collect();
    assert_contains(follow().text().unwrap(), "200 streams");
    drop(streams);
    eventually("room", || follow().error_for_status().ok());
}
