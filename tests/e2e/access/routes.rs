//! Every route of the OpenAPI document against every kind of caller.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use super::cases::{self, Case, Rank, Token};
use crate::harness::{Chat, Runtime, Setup, http};
use crate::previews::{ECHO, RUN_ECHO};

#[test]
fn every_route_has_an_access_case() {
    let document = serde_json::to_value(toyon_server::openapi()).unwrap();
    let paths = document["paths"].as_object().unwrap();
    let routes = paths
        .iter()
        .flat_map(|(path, methods)| methods.as_object().unwrap().keys().map(move |method| format!("{method} {path}")));
    let covered = cases::all().into_iter().map(|(method, path, ..)| format!("{method} /api/v1{path}"));
    assert_eq!(routes.collect::<BTreeSet<_>>(), covered.collect());
}

struct Table<'a> {
    chat: Chat<'a>,
    client: reqwest::blocking::Client,
    /// The API takes no cookies, not even one that holds a good token.
    cookie: String,
}

impl Table<'_> {
    /// Returns the status, and whether the chat or the project was said not to exist.
    fn ask(&self, (method, path, .., body): &Case, token: &str, headers: &[(&str, &str)]) -> (u16, bool) {
        let path =
            path.replace("projects/{id}", "projects/app").replace("{slot}", "key").replace("{id}", &self.chat.id);
        let url = self.chat.server.url(&format!("/api/v1{path}?path=a&q=a&name=a"));
        let request = self.client.request(method.to_uppercase().parse().unwrap(), url).json(body).bearer_auth(token);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = request.header("cookie", &self.cookie).send().unwrap();
        let status = response.status().as_u16();
        let is_hidden =
            |text: String| text.contains(&format!("no chat \\\"{}", self.chat.id)) || text.contains("no project");
        (status, status == 404 && is_hidden(response.text().unwrap()))
    }

    fn try_strangers(&self) {
        let (chat, server) = (&self.chat, self.chat.server);
        let worker = server.workers()[0].environ().unwrap()[std::ffi::OsStr::new("TOYON_WORKER_TOKEN")]
            .to_str()
            .unwrap()
            .to_owned();
        let ticket =
            chat.command("show").json()["preview_url"].as_str().unwrap().split_once("ticket=").unwrap().1.to_owned();
        let cookie = chat.cookie().split_once('=').unwrap().1.to_owned();
        let state = || {
            let done_by_people = chat.events().into_iter().filter(|event| event["by"].is_object()).count();
            (done_by_people, server.get("/audit"), server.get("/projects"), server.get("/chats")[0]["title"].clone())
        };
        let (before, preview_host) = (state(), chat.preview_host());
        let through_front = [("x-forwarded-for", "127.0.0.1"), ("x-forwarded-proto", "https")];
        for case in cases::all().iter().filter(|case| case.2 != Rank::Anyone) {
            for (name, token, headers) in [
                ("nobody", "", &[][..]),
                ("nobody, through the front", "", &through_front),
                ("nobody, through the preview", "", &[("host", &preview_host)]),
                ("a worker", &worker, &[]),
                ("a preview's ticket", &ticket, &[]),
                ("a preview's cookie", &cookie, &[]),
            ] {
                assert_eq!(self.ask(case, token, headers).0, 401, "{} {} for {name}", case.0, case.1);
            }
        }
        assert_eq!(state(), before);
    }
}

#[test]
fn every_route_admits_only_those_it_should() {
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_config("front.from = ['127.0.0.1']");
    let server = setup.with_config("sign_in.per_minute = 1000").start();
    server.project(&[ECHO, RUN_ECHO]);
    let user = |name, role| server.add_user(name, role);
    let owner = user("member", "member");
    let chat =
        server.chat_from(server.toyon_as(&owner, &["send", "--json", "--wait", "--agent", "scripted", "SAY: hi"]));
    let table = Table { chat, client: http(), cookie: format!("__toyon={}", server.token()) };
    table.try_strangers();
    // So that a restart is refused, after its caller has been admitted.
    server.write_home("config.toml", "broken");

    let admin = user("admin", "admin");
    let api_token = |scope| {
        server.call_as(&admin, "POST /tokens", json!({ "name": scope, "scope": scope })).1["token"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let callers = [
        ("a viewer", user("viewer", "viewer"), Rank::Viewer, Token::Device),
        ("another member", user("other", "member"), Rank::Member, Token::Device),
        ("an invited member", user("driver", "member"), Rank::Driver, Token::Device),
        ("the chat's owner", owner, Rank::Owner, Token::Device),
        ("a token to read", api_token("read"), Rank::Admin, Token::Read),
        ("a token to work", api_token("work"), Rank::Admin, Token::Work),
        ("a full token", api_token("full"), Rank::Admin, Token::Full),
        ("an admin", admin.clone(), Rank::Admin, Token::Device),
    ];
    let outsider = server.post("/users", json!({ "name": "outsider", "role": "member", "projects": [] })).1;
    let sample = server.post("/projects/sample", Value::Null).1;
    let elsewhere = server.post("/tokens", json!({ "name": "a", "scope": "work", "project": sample["id"] })).1;

    // What they may not see does not exist, whatever their role.
    table.chat.command("share --private --invite driver").ok();
    for case in cases::all() {
        let (method, path, least, ..) = case;
        let unseen = [(&outsider, "an outsider"), (&elsewhere, "another project's token")]
            .map(|(who, name)| (name, who["token"].as_str().unwrap()));
        let uninvited = callers[..2]
            .iter()
            .map(|(name, token, ..)| (*name, token.as_str()))
            .filter(|_| path.starts_with("/chats/"));
        for (name, token) in unseen
            .into_iter()
            .chain(uninvited)
            .filter(|_| path.starts_with("/chats/{id}") || path.starts_with("/projects/{id}"))
        {
            let answer = table.ask(&case, token, &[]);
            let is_only_for_admins = least == Rank::Admin && path == "/projects/{id}/outbound" && answer.0 == 403;
            assert!(answer == (404, true) || is_only_for_admins, "{method} {path} answered {answer:?} to {name}");
        }
    }

    table.chat.command("share --private false").ok();
    for case in cases::all() {
        let (method, path, least, least_token, _) = case;
        if least == Rank::Anyone {
            assert!(![401, 403, 500].contains(&table.ask(&case, "", &[]).0), "{method} {path}");
        }
        for (name, token, rank, kind) in &callers {
            // The first that may do these leaves nothing for the others.
            let is_last = ["/sign-out", "/server/stop"].contains(&path) && *rank >= least && *kind >= least_token;
            let token = if is_last && path == "/sign-out" { &renewed(&table, name, token) } else { token };
            let (status, is_hidden) = table.ask(&case, token, &[]);
            let is_right = match least {
                Rank::Nobody => status == 401,
                _ if *rank >= least && *kind >= least_token => {
                    status < 500 && status != 401 && status != 403 && !is_hidden
                }
                _ => status == 403,
            };
            assert!(is_right, "{method} {path} answered {status} to {name}");
            if is_last && path == "/server/stop" {
                return;
            }
        }
    }
    unreachable!("the last case stops the server");
}

/// Another token like `token`, to be used up.
fn renewed(table: &Table, name: &str, token: &str) -> String {
    let server = table.chat.server;
    let made = match server.call_as(token, "POST /sign-in-links", Value::Null).1["url"].as_str() {
        Some(link) => server.call(Method::POST, "/sign-in", json!({ "code": link.split_once("#code=").unwrap().1 })),
        None => server.post("/tokens", json!({ "name": name, "scope": "read" })),
    };
    made.1["token"].as_str().unwrap().into()
}
