//! Who may do what.

use std::collections::BTreeSet;
use std::io::Read;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Server, http};
use crate::previews::{ECHO, RUN_ECHO};

/// The least that a caller must be.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Rank {
    Anyone,
    Viewer,
    OtherMember,
    ChatOwner,
    Admin,
}

/// In an order that lets each be tried for real: signing out and stopping come last.
fn cases() -> Vec<(&'static str, &'static str, Rank, Value)> {
    use Rank::*;
    let new_chat = json!({ "project": "app", "agent": "none", "message": { "text": "hi" } });
    vec![
        ("post", "/sign-in", Anyone, json!({ "code": "wrong" })),
        ("get", "/me", Viewer, Value::Null),
        ("post", "/sign-in-links", Viewer, Value::Null),
        ("get", "/agents", Viewer, Value::Null),
        ("get", "/projects", Viewer, Value::Null),
        ("get", "/chats", Viewer, Value::Null),
        ("get", "/chat-updates", Viewer, Value::Null),
        ("get", "/chats/{id}", Viewer, Value::Null),
        ("get", "/chats/{id}/events", Viewer, Value::Null),
        ("get", "/chats/{id}/diff", Viewer, Value::Null),
        ("get", "/chats/{id}/page", Viewer, Value::Null),
        ("get", "/chats/{id}/turns", Viewer, Value::Null),
        ("get", "/chats/{id}/commits", Viewer, Value::Null),
        ("get", "/chats/{id}/files", Viewer, Value::Null),
        ("get", "/chats/{id}/file", Viewer, Value::Null),
        ("get", "/chats/{id}/raw", Viewer, Value::Null),
        ("get", "/chats/{id}/grep", Viewer, Value::Null),
        ("get", "/chats/{id}/design", Viewer, Value::Null),
        ("get", "/chats/{id}/draft", Viewer, Value::Null),
        ("put", "/chats/{id}/draft", Viewer, json!({ "text": "hi", "attachments": [] })),
        ("put", "/chats/{id}/read", Viewer, json!({ "seq": 1 })),
        ("post", "/chats/{id}/wake", Viewer, Value::Null),
        ("get", "/search", Viewer, Value::Null),
        ("get", "/projects/{id}/agents/{agent}/offers", Viewer, Value::Null),
        ("get", "/uploads/{id}", Viewer, Value::Null),
        ("post", "/uploads", OtherMember, Value::Null),
        ("get", "/notifications", Viewer, Value::Null),
        ("put", "/notifications/push", OtherMember, json!({ "endpoint": "", "keys": { "p256dh": "", "auth": "" } })),
        ("delete", "/notifications/push", Viewer, Value::Null),
        ("put", "/notifications/webhook", OtherMember, json!({ "url": "", "format": "json" })),
        ("delete", "/notifications/webhook", Viewer, Value::Null),
        ("post", "/notifications/test", Viewer, Value::Null),
        ("put", "/chats/{id}/title", ChatOwner, json!({ "title": "New" })),
        ("put", "/chats/{id}/file", ChatOwner, json!({ "path": "a", "text": "", "seen": "" })),
        ("post", "/chats/{id}/revert", ChatOwner, json!({ "paths": [], "seen": "" })),
        ("post", "/chats/{id}/restart", ChatOwner, Value::Null),
        ("get", "/chats/{id}/terminals", ChatOwner, Value::Null),
        ("post", "/chats/{id}/terminals", ChatOwner, Value::Null),
        ("get", "/chats/{id}/terminals/{terminal}", ChatOwner, Value::Null),
        ("delete", "/chats/{id}/terminals/{terminal}", ChatOwner, Value::Null),
        ("put", "/chats/{id}/queue/{message}", ChatOwner, json!({})),
        ("delete", "/chats/{id}/queue/{message}", ChatOwner, Value::Null),
        ("post", "/chats/{id}/shell", ChatOwner, json!({ "command": "" })),
        ("get", "/providers", Viewer, Value::Null),
        ("post", "/providers/{id}/accounts", OtherMember, json!({})),
        ("delete", "/providers/{id}/accounts/{slot}", Viewer, Value::Null),
        ("post", "/providers/{id}/device-code", OtherMember, Value::Null),
        ("get", "/own-files", Viewer, Value::Null),
        ("put", "/own-files", OtherMember, json!({ "files": [] })),
        ("get", "/usage", Viewer, Value::Null),
        ("get", "/chats/{id}/usage", Viewer, Value::Null),
        ("put", "/chats/{id}/budget", ChatOwner, json!({})),
        ("put", "/users/{id}/budget", Admin, json!({})),
        ("put", "/chats/{id}/mode", ChatOwner, json!({ "mode": "auto" })),
        ("post", "/chats/{id}/plan", ChatOwner, json!({ "plan": 1, "mode": "auto" })),
        ("post", "/chats/{id}/proposal", ChatOwner, json!({ "proposal": 1, "accept": [] })),
        ("post", "/chats/{id}/resume", ChatOwner, Value::Null),
        ("post", "/chats/{id}/undo-rewind", ChatOwner, json!({ "rewind": 1 })),
        ("post", "/chats/{id}/combine", ChatOwner, json!({ "from": "none" })),
        ("post", "/chats/{id}/outbound", Admin, json!({ "allow": [] })),
        ("put", "/projects/{id}/outbound", Admin, json!({ "access": "public", "allow": [] })),
        ("post", "/chats", OtherMember, new_chat),
        ("post", "/chats/{id}/fork", OtherMember, json!({ "turn": 1 })),
        ("post", "/chats/{id}/exec", ChatOwner, json!({ "command": ["true"] })),
        ("get", "/chats/{id}/land", Viewer, Value::Null),
        ("post", "/chats/{id}/land", ChatOwner, json!({})),
        ("delete", "/chats/{id}/land", ChatOwner, Value::Null),
        ("put", "/chats/{id}/land/draft", ChatOwner, json!({})),
        ("post", "/chats/{id}/check", ChatOwner, Value::Null),
        ("get", "/chats/{id}/pull", Viewer, Value::Null),
        ("post", "/chats/{id}/pull/merge", ChatOwner, json!({})),
        ("delete", "/chats/{id}/pull/merge", ChatOwner, Value::Null),
        ("post", "/chats/{id}/pull/feedback", ChatOwner, json!({})),
        ("get", "/projects/{id}/queue", Viewer, Value::Null),
        ("get", "/projects/{id}/origins", OtherMember, Value::Null),
        ("get", "/git-credentials", OtherMember, Value::Null),
        ("post", "/git-credentials", OtherMember, json!({ "address": "", "token": "" })),
        ("delete", "/git-credentials/{id}", OtherMember, Value::Null),
        ("get", "/clones", Admin, Value::Null),
        ("post", "/chats/{id}/sync", ChatOwner, Value::Null),
        ("post", "/chats/{id}/rewind", ChatOwner, json!({ "turn": 9 })),
        ("post", "/chats/{id}/messages", ChatOwner, json!({ "text": "hi" })),
        ("post", "/chats/{id}/answers", ChatOwner, json!({ "card": "1", "option": "yes" })),
        ("post", "/chats/{id}/stop", ChatOwner, Value::Null),
        ("post", "/chats/{id}/archive", ChatOwner, Value::Null),
        ("post", "/chats/{id}/restore", ChatOwner, Value::Null),
        ("post", "/projects", Admin, json!({ "location": "/" })),
        ("post", "/projects/blank", Admin, json!({ "description": "" })),
        ("post", "/projects/sample", Admin, Value::Null),
        ("get", "/projects/{id}/settings", Viewer, Value::Null),
        ("put", "/projects/{id}/settings", Admin, json!({ "text": "{}" })),
        ("post", "/projects/{id}/settings/commit", OtherMember, Value::Null),
        ("get", "/users", Admin, Value::Null),
        ("post", "/users", Admin, json!({ "name": "new", "role": "admin" })),
        ("delete", "/users/{id}/tokens", Admin, Value::Null),
        ("post", "/sign-out", Viewer, Value::Null),
        ("post", "/server/stop", Admin, json!({ "keep_workers": true })),
    ]
}

#[test]
fn every_route_has_an_access_case() {
    let document = serde_json::to_value(toyon_server::openapi()).unwrap();
    let paths = document["paths"].as_object().unwrap();
    let routes = paths
        .iter()
        .flat_map(|(path, methods)| methods.as_object().unwrap().keys().map(move |method| format!("{method} {path}")));
    let covered = cases().into_iter().map(|(method, path, ..)| format!("{method} /api/v1{path}"));
    assert_eq!(routes.collect::<BTreeSet<_>>(), covered.collect());
}

#[test]
fn every_route_admits_only_those_it_should() {
    let server = need!(Server::plain());
    server.project(&[ECHO, RUN_ECHO]);
    let owner = server.add_user("owner of the chat", "member");
    let chat =
        server.chat_from(server.toyon_as(&owner, &["send", "--json", "--wait", "--agent", "scripted", "SAY: hi"]));
    let worker =
        server.workers()[0].environ().unwrap()[std::ffi::OsStr::new("TOYON_WORKER_TOKEN")].to_str().unwrap().to_owned();
    let ticket =
        chat.command("show").json()["preview_url"].as_str().unwrap().split_once("ticket=").unwrap().1.to_owned();
    let cookie = chat.cookie().split_once('=').unwrap().1.to_owned();
    let strangers = [String::new(), worker, ticket, cookie].map(|token| (Rank::Anyone, token));

    for (number, (method, path, least, body)) in cases().into_iter().enumerate() {
        let fresh = |rank, role| (rank, server.add_user(&format!("{role} {number}"), role));
        let mut callers = Vec::from(strangers.clone());
        callers.extend([fresh(Rank::Viewer, "viewer"), fresh(Rank::OtherMember, "member")]);
        callers.extend((path != "/sign-out").then(|| (Rank::ChatOwner, owner.clone())));
        callers.push(fresh(Rank::Admin, "admin"));
        for (rank, token) in callers {
            let url = server.url(&format!(
                "/api/v1{}?path=a&q=a&name=a",
                path.replace("projects/{id}", "projects/app").replace("{slot}", "key").replace("{id}", &chat.id)
            ));
            let request = http().request(method.to_uppercase().parse().unwrap(), url).json(&body).bearer_auth(&token);
            // The API takes no cookies, not even one that holds a good token.
            let status =
                request.header("cookie", format!("__toyon={}", server.token())).send().unwrap().status().as_u16();
            let is_right = match rank {
                _ if rank >= least => status < 500 && status != 401 && status != 403,
                Rank::Anyone => status == 401,
                _ => status == 403,
            };
            assert!(is_right, "{method} {path} answered {status} to {rank:?}");
        }
    }
}

#[test]
fn a_sign_in_link_works_once() {
    let server = need!(Server::plain());
    let link = server.toyon(&["start", "--json"]).json()["sign_in_url"].as_str().unwrap().to_owned();
    let code = json!({ "code": link.split_once("#code=").unwrap().1 });
    let sign_in = || http().post(server.url("/api/v1/sign-in")).json(&code).send().unwrap();
    let token = sign_in().json::<Value>().unwrap()["token"].as_str().unwrap().to_owned();
    assert_eq!(server.toyon_as(&token, &["user", "list", "--json"]).json()[0]["role"], "admin");
    assert_eq!(sign_in().status(), 400);
}

#[test]
fn revoking_closes_streams_and_previews() {
    let server = need!(Server::plain());
    server.project(&[ECHO, RUN_ECHO]);
    let (chat, token) = (server.chat("SAY: hi"), server.add_user("guest", "viewer"));
    let cookie = chat.cookie_from(server.toyon_as(&token, &["chat", "show", &chat.id, "--json"]).json());
    let visit = || chat.preview(Method::GET, "/").header("cookie", &cookie).send().unwrap().status().as_u16();
    let mut stream =
        http().get(server.url(&format!("/api/v1/chats/{}/events", chat.id))).bearer_auth(&token).send().unwrap();
    assert_eq!((stream.status().as_u16(), visit()), (200, 200));

    server.toyon(&["user", "revoke", "guest"]).ok();
    stream.read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(visit(), 401);
    server.toyon_as(&token, &["chats"]).refused(&["revoked"]);

    server.toyon(&["user", "revoke", "owner"]).ok();
    server.toyon(&["chats"]).ok();
}

#[test]
fn an_unknown_host_name_is_refused() {
    let server = need!(Server::plain());
    let status = |host| server.api(Method::GET, "/me").header("host", host).send().unwrap().status().as_u16();
    assert_eq!(
        ["toyon.localhost:1", "localhost", "elsewhere.example", "a.b.toyon.localhost"].map(status),
        [200, 200, 403, 403]
    );
}
