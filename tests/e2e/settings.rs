//! What a project's settings do, and where they come from.

use serde_json::{Value, json};

use crate::harness::{Helper, Repo, Runtime, Server, Setup, assert_contains, eventually, http};
use crate::previews::ECHO;

#[test]
fn guessed_settings_wait_for_confirmation_then_apply_at_once_and_can_be_committed() {
    let server = need!(Server::plain());
    let repo = server.project(&[("index.html", "<h1>Plain</h1>")]);
    let settings = |flags: &[&str]| server.toyon(&[&["project", "settings", "--json"], flags].concat());
    let guess = settings(&[]).json();
    assert_eq!((&guess["source"], &guess["reason"]), (&json!("guessed"), &json!("static HTML")));
    let chat = server.chat("SAY: hi");
    assert_eq!(chat.command("show").json()["preview_url"], Value::Null);
    settings(&["--commit"]).refused(&["Only confirmed"]);
    let broken = server.api(reqwest::Method::PUT, "/projects/app/settings").json(&json!({ "text": "{ \"run\": 1 }" }));
    assert_contains(broken.send().unwrap().text().unwrap(), "line 1, key run");

    assert_eq!(settings(&["--confirm"]).json()["source"], "confirmed");
    chat.wait_for(json!({ "type": "server", "state": "ready" }));
    assert_eq!(chat.visit("/").text().unwrap(), "<h1>Plain</h1>");
    assert_eq!(repo.git("status --porcelain"), "");

    server.chat_from(settings(&["--commit"])).land().ok();
    assert_eq!(
        (repo.read("toyon.json"), &settings(&[]).json()["source"]),
        (guess["text"].as_str().unwrap().into(), &json!("committed"))
    );
}

#[test]
fn with_nothing_to_guess_from_the_agent_is_offered_the_job() {
    let server = need!(Server::plain());
    server.project(&[("notes.txt", "")]);
    assert_contains(server.toyon(&["project", "settings"]).ok(), "write that into toyon.json");
    let schema: Value = http().get(server.url("/api/v1/settings.schema.json")).send().unwrap().json().unwrap();
    assert!(schema["properties"]["run"].is_object());
}

#[test]
fn uncommitted_changes_can_be_carried_into_a_chat() {
    let server = need!(Server::plain());
    let repo = server.project(&[("edited", "1"), ("deleted", ""), (".gitignore", ".env")]);
    repo.git("checkout -qb feature");
    repo.commit(&[("on-the-branch", "")]);
    repo.sh("echo 2 > edited; rm deleted; echo 3 > staged; git add staged; touch untracked .env");
    let before = repo.sh("git status --porcelain; git diff --cached");
    let chat =
        server.chat_from(server.toyon(&["send", "--json", "--wait", "--carry", "--agent", "scripted", "SAY: hi"]));
    assert_eq!(chat.sh("ls -A; cat edited"), ".git\n.gitignore\nedited\nstaged\nuntracked\n2");
    assert_eq!(repo.sh("git status --porcelain; git diff --cached"), before);
    assert!(server.chat("SAY: hi").changed_paths().is_empty());
}

#[test]
fn a_profile_chooses_servers_and_variables_and_the_trunk_is_in_view() {
    let server = need!(Server::plain());
    let staging = json!({ "run": ["docs"], "env": { "STAGE": "staging" } });
    let settings =
        json!({ "run": { "web": "node echo.mjs", "docs": "node echo.mjs" }, "profiles": { "staging": staging } });
    let repo = server.project(&[ECHO, ("toyon.json", &settings.to_string())]);
    server.toyon(&["send", "--profile", "other", "--agent", "scripted", "hi"]).refused(&["no profile \"other\""]);
    let chat = server.chat_from(server.toyon(&[
        "send",
        "--json",
        "--wait",
        "--profile",
        "staging",
        "--agent",
        "scripted",
        "hi",
    ]));
    assert_eq!(chat.visit("/").json::<Value>().unwrap()["headers"]["host"], "localhost:21001");
    assert!(chat.find(&json!({ "name": "web" })).is_empty());
    assert_eq!(chat.sh("echo $STAGE $TOYON_WORKTREE"), format!("staging {}", chat.id));

    repo.commit(&[("news", "from the trunk")]);
    eventually("the view", || (chat.exec("cat $TOYON_ROOT/news").stdout == "from the trunk").then_some(()));
    assert_contains(chat.exec("touch $TOYON_ROOT/mine").stderr, "Read-only");
}

#[test]
fn teardown_runs_for_every_copy_and_after_land_on_the_trunk() {
    let setup = Setup::new(need!(Runtime::bubblewrap()));
    let log = setup.dir.path().join("calls");
    let outside = Helper::start("model-server.mjs", &["--log", log.to_str().unwrap()]);
    let server = setup.with_config(&format!("outbound.allow = ['{}']", outside.address())).start();
    let call = |what: &str| format!("curl -s --noproxy '' {}/{what}/$TOYON_WORKTREE", outside.url);
    let settings = json!({ "setup": call("make"), "teardown": call("drop"), "check": "true", "afterLand": call("after/$(cat file)") });
    server.project(&[("toyon.json", &settings.to_string())]);
    let calls = || {
        let path = |line| serde_json::from_str::<Value>(line).unwrap()["path"].as_str().unwrap().to_owned();
        std::fs::read_to_string(&log).unwrap().lines().map(path).collect::<Vec<_>>()
    };

    let chat = server.chat("RUN: echo landed > file");
    chat.land().ok();
    eventually("afterLand", || (calls().len() == 4).then_some(()));
    server.toyon(&["stop"]).ok();
    server.start();
    chat.command("archive").ok();
    let check = calls()[1].replace("/make/", "");
    assert_ne!(check, chat.id);
    let expected = format!("/make/{0} /make/{check} /drop/{check} /after/landed/ /drop/{0}", chat.id);
    assert_eq!(calls().join(" "), expected);
}

#[test]
fn a_passing_checks_cache_reaches_later_copies_that_fit_it() {
    let server = need!(Server::plain());
    let cache = json!({ "paths": ["build/cache"], "key": ["*.lock"], "tools": ["git --version"] });
    let settings =
        json!({ "check": "mkdir -p build/cache; echo run >> build/cache/runs; ! ls broken", "cache": cache });
    let repo = server.project(&[("toyon.json", &settings.to_string()), (".gitignore", "build"), ("a.lock", "1")]);
    let kept = || {
        std::fs::read_dir(server.home().join("shared/caches"))
            .map_or(0, |_| Repo(server.home()).sh("ls -d shared/caches/*/* | wc -l").parse().unwrap())
    };
    let chat = server.chat("RUN: mkdir -p build/cache; echo poison > build/cache/runs; touch broken");
    chat.handed_over(2);
    chat.land().refused(&["failed"]);
    chat.handed_over(3);
    for (count, change) in [(1, "mv broken one"), (2, "touch two")] {
        chat.sh(change);
        chat.land().ok();
        eventually("the cache", || (kept() == count).then_some(()));
    }
    assert_eq!(server.chat("SAY: hi").sh("cat build/cache/runs"), "run\nrun");
    repo.commit(&[("a.lock", "2")]);
    assert_eq!(server.chat("SAY: hi").sh("ls"), "a.lock\none\ntoyon.json\ntwo");
}

#[test]
fn commands_are_held_to_their_timeouts() {
    let server = need!(Server::plain());
    let repo =
        server.project(&[("toyon.json", r#"{ "check": "sleep 600", "timeouts": { "setup": "1s", "check": "1s" } }"#)]);
    let chat = server.chat("RUN: touch file");
    assert_contains(chat.handed_over(2), "stopped after 1s");
    chat.land().refused(&["stopped after 1s"]);
    repo.write("toyon.local.json", r#"{ "setup": "sleep 600" }"#);
    assert_contains(
        server.chat("SAY: hi").wait_for(json!({ "state": "failed" }))["log"].as_str().unwrap(),
        "timeouts.setup",
    );
}
