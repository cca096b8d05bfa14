//! Spares and the shared tier.

use serde_json::{Value, json};

use crate::copies::{APP, STAMP};
use crate::harness::{Chat, Helper, KEY, Runtime, Server, Setup, assert_contains, eventually};
use crate::previews::ECHO;

on_each_runtime!(
    #[docker(ignore = "slow")]
    a_chat_starts_from_a_spare_that_follows_the_trunk,
    #[docker(ignore = "slow")]
    copies_share_a_trunk_server_until_they_change_it
);

fn a_chat_starts_from_a_spare_that_follows_the_trunk(runtime: Runtime) {
    let server = Setup::new(runtime).with_config("spares = 1").start();
    let repo = server.project(&APP);
    // This server reads its file only when it starts.
    let settings = json!({ "prepare": "sh install.sh", "run": { "web": "cp src/main.js ~/copy; node echo.mjs" } });
    repo.commit(&[("toyon.json", &settings.to_string()), ECHO, ("src/main.js", "first")]);
    let spare = server.spare_with("home/copy", "first");
    assert_eq!(server.toyon(&["chats", "--json"]).json(), json!([]));
    server.toyon(&["chat", "show", &spare]).refused(&["no chat"]);

    repo.commit(&[("src/main.js", "moved on")]);
    assert_eq!(server.spare_with("home/copy", "moved on"), spare, "it is updated in place");
    repo.commit(&[("src/main.js", "just now")]);
    let chat = server.chat("RUN: cp src/main.js ~/seen");
    assert_eq!((&chat.id, chat.sh("cat ~/seen; git status --porcelain").as_str()), (&spare, "just now"));

    assert_eq!((chat.visit("/").status().as_u16(), chat.sh("cat ~/copy").as_str()), (200, "just now"));

    let outdated = server.spare_with("home/copy", "");
    repo.commit(&[("yarn.lock", "2")]);
    let fresh = server.spare_with("tree/yarn.lock", "2");
    assert_ne!(fresh, outdated, "a new lockfile means a new snapshot, built unasked");
    assert_ne!(server.chat("SAY: hi").sh(STAMP), chat.sh(STAMP));
    eventually("the old spare's removal", || {
        (!server.home().join(format!("chats/{outdated}.git")).exists()).then_some(())
    });
}

#[test]
fn a_spare_whose_setup_ran_on_older_code_is_not_used() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_config("spares = 1").start();
    let repo = server.project(&[("toyon.json", r#"{ "setup": "cat schema >> ~/database" }"#), ("schema", "one")]);
    server.spare_with("home/database", "one");
    repo.commit(&[("schema", "two")]);
    assert_eq!(server.chat("SAY: hi").sh("cat ~/database"), "two");
}

#[test]
fn a_spare_gets_no_inference_and_becomes_its_claimants() {
    let provider = Helper::start("echo-server.mjs", &[]);
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_config("spares = 1").with_env("OPENAI_API_KEY", KEY);
    let server = setup.with_env("OPENAI_BASE_URL", &provider.url).start();
    let ask = "curl -s -d {} http://127.0.0.1:20998/openai/v1/responses";
    server.project(&[("toyon.json", &json!({ "setup": format!("{ask} > ~/answer") }).to_string())]);
    server.chat("SAY: the next spare will have this agent ready");
    let spare = server.spare_with("home/answer", "Only a person's chat");

    let token = server.toyon(&["user", "add", "Ada", "--role", "member", "--json"]).json()["token"]
        .as_str()
        .unwrap()
        .to_owned();
    let mut send = server.command(&[
        "send",
        "--json",
        "--wait",
        "--agent",
        "scripted",
        "RUN: git commit --allow-empty -m mine\nRECALL",
    ]);
    let chat = server.chat_from(send.env("TOYON_TOKEN", token).output().unwrap().into());
    assert_eq!((&chat.id, chat.reply().as_str()), (&spare, "1 prompts"));
    assert_eq!(chat.sh("git log -1 --format=%an; pgrep -cf '^node --input-type'"), "Ada\n1");
    assert_contains(chat.sh(ask), "Ada has no key");
}

fn copies_share_a_trunk_server_until_they_change_it(runtime: Runtime) {
    let server = Setup::new(runtime).start();
    let api = "http.createServer((_, response) => response.end(`VERSION ${process.env.TOYON_WORKTREE}|${started}`)).listen(process.env.PORT)";
    let api =
        |version| format!("const http = require('http'), started = Date.now(); {}", api.replace("VERSION", version));
    let settings = json!({ "run": { "web": "env > ~/env; node echo.mjs", "api": { "cmd": "node server/api.cjs", "from": "trunk", "paths": ["server/**"] } } });
    server.project(&[ECHO, ("toyon.json", &settings.to_string()), ("server/api.cjs", &api("one"))]);
    let (a, b) = (server.chat("RUN: touch elsewhere"), server.chat("SAY: hi"));
    let ask = |chat: &Chat| {
        chat.wait_for(json!({ "name": "web", "state": "ready" }));
        chat.exec("eval $(grep API_URL= ~/env); [ $VITE_API_URL = $API_URL ]; curl -s $API_URL").stdout
    };
    let shared = ask(&a);
    assert!(shared.starts_with("one |"), "{shared}");
    assert_eq!(ask(&b), shared);
    assert_eq!(b.visit("/__toyon/port/21100/").text().unwrap(), shared);

    let web = |chat: &Chat| chat.visit("/").json::<Value>().unwrap()["pid"].clone();
    let before = web(&a);
    a.send("RUN: sed -i s/one/two/ server/api.cjs").ok();
    eventually("its own server", || ask(&a).starts_with(&format!("two {}|", a.id)).then_some(()));
    assert_eq!((web(&a), ask(&b)), (before, shared));

    a.land().ok();
    assert!(ask(&b).starts_with("two |"));
    eventually("its return to the shared one", || (ask(&a) == ask(&b)).then_some(()));
}

#[test]
fn a_shared_server_that_crashes_says_so_in_the_chat() {
    let server = need!(Server::plain());
    server
        .project(&[("toyon.json", r#"{ "run": { "api": { "cmd": "echo no database; exit 3", "from": "trunk" } } }"#)]);
    let chat = server.chat("SAY: hi");
    assert_eq!(chat.visit("/").status(), 502);
    assert_contains(chat.wait_for(json!({ "type": "notice" }))["text"].as_str().unwrap(), "no database");
}
