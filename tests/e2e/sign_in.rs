//! The ways in. Passkeys and a phone's side of pairing are in the browser's flows.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::harness::browser::Chromium;
use crate::harness::{Ran, Runtime, Server, Setup, assert_contains, column, eventually, http};
use crate::hosted::Hosted;

fn code(link: &Value) -> String {
    link.as_str().unwrap().split_once('=').unwrap().1.into()
}

/// Starts a command, and returns the link that it prints before it waits.
fn until_link(mut command: Command) -> (Child, Value) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    let link =
        lines.find_map(|line| Some(line.unwrap().trim().to_owned()).filter(|line| line.starts_with("http"))).unwrap();
    (child, link.into())
}

#[test]
fn links_and_invitations_work_once_and_expire() {
    let server = need!(Server::plain());
    server.project(&[]);
    server.toyon(&["demo"]).ok();
    let anonymous = |path: &str, body| server.call_as("", &format!("POST {path}"), body);
    let link = json!({ "code": code(&server.toyon(&["start", "--json"]).json()["sign_in_url"]) });
    assert_eq!(anonymous("/sign-in", link.clone()).1["role"], "admin");
    assert_eq!(anonymous("/sign-in", link).0, 400);

    let invite =
        |more: &[&str]| server.toyon(&[&["user", "invite", "--json", "--role", "member"], more].concat()).json();
    let join = |invitation: &Value, name| {
        anonymous("/sign-in/join", json!({ "code": code(&invitation["url"]), "name": name }))
    };
    let (invitation, withdrawn, brief) = (invite(&["--project", "app"]), invite(&[]), invite(&["--expires", "1s"]));
    // A name that cannot be had does not use it up.
    assert_eq!(["OWNER", "Toyon", "<b>", "own\u{200b}er"].map(|name| join(&invitation, name).0), [409, 409, 400, 400]);
    let token = join(&invitation, "Zoë").1["token"].as_str().unwrap().to_owned();
    assert_eq!(column(&server.toyon_as(&token, &["project", "list", "--json"]).json(), "name"), json!(["app"]));
    server.toyon(&["user", "uninvite", withdrawn["id"].as_str().unwrap()]).ok();
    eventually("its expiry", || (server.get("/invitations") == json!([])).then_some(()));
    assert_eq!([&invitation, &withdrawn, &brief].map(|used| join(used, "second").0), [400; 3]);

    // Somebody who has lost every device gets back in, until they are removed.
    server.toyon(&["user", "revoke", "Zoë"]).ok();
    let link = || json!({ "code": code(&server.toyon(&["user", "link", "Zoë", "--json"]).json()["url"]) });
    assert_eq!(anonymous("/sign-in", link()).1["name"], "Zoë");
    let unused = link();
    server.toyon(&["user", "remove", "Zoë"]).ok();
    server.toyon(&["user", "restore", "Zoë"]).ok();
    assert_eq!((anonymous("/sign-in", unused).0, anonymous("/sign-in", link()).0), (400, 200));
}

#[test]
fn pairing_needs_the_same_words_and_a_yes() {
    let server = need!(Server::plain());
    let anonymous = |path: &str, body| server.call_as("", &format!("POST /sign-in/{path}"), body);
    for (answer, signs_in) in [("n", false), ("y", true)] {
        let (mut pair, link) = until_link(server.command(&["pair"]));
        let claim = anonymous("pairing", json!({ "code": code(&link) })).1;
        assert_eq!(anonymous("pairing", json!({ "code": code(&link) })).0, 400, "only the first to scan it");
        writeln!(pair.stdin.take().unwrap(), "{answer}").unwrap();
        let ran = Ran::from(pair.wait_with_output().unwrap());
        assert_contains(&ran.stderr, claim["words"].as_str().unwrap());
        let outcome = anonymous("pairing/wait", claim).1;
        assert_eq!((ran.code == Some(0), outcome["signed_in"]["name"] == "owner"), (signs_in, signs_in));
    }

    // The other way round, from a laptop's terminal.
    let (member, home) = (server.add_user("member", "member"), server.dir.path().join("laptop"));
    let on_laptop = |args: &[&str]| {
        let mut command = server.command(args);
        command.env("TOYON_HOME", &home);
        command
    };
    let (login, link) = until_link(on_laptop(&["login", &server.url("/")]));
    let pairing = |method: &str, body| server.call_as(&member, &format!("{method} /pairings/{}", code(&link)), body);
    let newcomer = pairing("GET", Value::Null).1["newcomer"].clone();
    assert_eq!((pairing("POST", json!({ "words": "any other words" })).0, pairing("POST", newcomer).0), (400, 204));
    assert_contains(Ran::from(login.wait_with_output().unwrap()).ok(), "as member");
    assert_eq!(home.join("login.json").metadata().unwrap().permissions().mode() & 0o077, 0);
    let run = |args: &[&str]| Ran::from(on_laptop(args).output().unwrap());
    assert_contains(run(&["tokens"]).ok(), "toyon on ");
    run(&["logout"]).ok();
    assert_eq!(column(&server.get("/users/member/tokens"), "name"), json!(["First token"]));
    run(&["login", &server.sign_in_link()]).ok();
    run(&["user", "list"]).ok();
}

#[test]
fn a_devices_sign_in_renews_with_use_and_an_api_token_does_not() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_config("sign_in.lifetime = '8s'").start();
    let [used, idle] = ["used", "idle"].map(|name| server.add_user(name, "viewer"));
    let made = server.call_as(&used, "POST /tokens", json!({ "name": "script", "scope": "read", "seconds": 9 })).1;
    let status = |token: &str| server.call_as(token, "GET /me", Value::Null).0;
    let script = made["token"].as_str().unwrap();
    let mut stream = http().get(server.url("/api/v1/chat-updates")).bearer_auth(script).send().unwrap();
    eventually("the API token to expire", || (status(&used) == 200 && status(script) == 401).then_some(()));
    assert_eq!([status(&used), status(&idle), status(&server.token())], [200, 401, 200]);
    stream.read_to_end(&mut Vec::new()).unwrap();
    server.toyon(&["tokens", "add", "script", "--scope", "work", "--expires", "2y"]).refused(&["366 days"]);
}

#[test]
#[ignore = "slow"]
fn a_real_provider_signs_in_only_those_on_the_allowlist() {
    let (chromium, setup) = (need!(Chromium::find()), Setup::new(need!(Runtime::bubblewrap())));
    let gitea = Hosted::gitea();
    let (id, secret) = gitea.register_client(&format!("http://toyon.localhost:{}/sign-in/oidc", setup.port));
    gitea.add_person("stranger", "stranger@elsewhere.test");
    let settings = format!(
        "oidc = {{ name = 'Gitea', issuer = '{}', client_id = '{id}', client_secret = '{secret}', allow = ['@example.test'], role = 'member' }}",
        gitea.url
    );
    std::fs::write(setup.dir.path().join(".gitconfig"), "[user]\nname = Dev\nemail = dev@example.test\n").unwrap();
    let server = setup.with_config(&settings).start();
    chromium.run(&server, "oidc.mjs", &server.sign_in_link(), |request| panic!("it asked for {request:?}"));
}
