//! `toyon update` and `toyon uninstall`, on a copy of the program.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Helper, Repo, Runtime, Server, Setup, assert_contains, eventually};

/// Publishes a release whose program says that it is `claimed`, and otherwise notes its run and is this one, with
/// no updates of its own.
fn publish(server: &Server, version: &str, claimed: &str) -> PathBuf {
    let feed = Repo(server.dir.path().join("feed"));
    let (real, runs) = (env!("CARGO_BIN_EXE_toyon"), server.dir.path().join("runs"));
    let program = format!(
        "#!/bin/sh\n[ $1 != --version ] || exec echo toyon {claimed}\necho $1 >>'{}'\nTOYON_UPDATES=off exec '{real}' \"$@\"",
        runs.display()
    );
    feed.write("toyon/bin/toyon", &program);
    let sha256 = feed.sh("tar czf toyon.tar.gz toyon && sha256sum toyon.tar.gz | cut -c-64");
    let files = json!({ format!("{}-linux", std::env::consts::ARCH): { "url": "toyon.tar.gz", "sha256": sha256 } });
    feed.write("release.json", &json!({ "version": version, "files": files }).to_string());
    runs
}

fn with_feed(runtime: Runtime) -> (Setup, Helper) {
    let setup = Setup::new(runtime).with_own_binary();
    let files = Helper::start("file-server.mjs", &[setup.dir.path().join("feed").to_str().unwrap()]);
    (setup.with_config(&format!("release_feed = '{}/release.json'", files.url)), files)
}

#[test]
fn an_update_is_checked_swapped_in_and_started_once_turns_have_ended() {
    let (setup, _files) = with_feed(need!(Runtime::bubblewrap()));
    let server = setup.with_env("TOYON_UPDATES", "off").stopped();
    let runs = publish(&server, "9.0.0", "9.0.0");
    server.start();
    server.project(&[]);
    let chat = server.send("scripted", "SAY: started\nRUN: until [ -e go ]; do sleep 0.1; done");
    chat.wait_for(json!({ "text": "started" }));
    let is_swapped = || server.dir.path().join("toyon").metadata().unwrap().len() < 1000;

    assert_eq!(server.toyon(&["update", "--check", "--json"]).json()["latest"], "9.0.0");
    std::fs::write(server.dir.path().join("feed/toyon.tar.gz"), "changed on its way").unwrap();
    server.toyon(&["update"]).refused(&["checksum"]);
    publish(&server, "9.0.0", "something else");
    server.toyon(&["update"]).refused(&["does not run"]);
    publish(&server, "0.0.1", "0.0.1");
    assert_contains(server.toyon(&["update"]).ok(), "is the latest");
    assert!(!is_swapped());

    publish(&server, "9.0.0", "9.0.0");
    let mut update = server.command(&["update"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the swap", || is_swapped().then_some(()));
    let has_restarted = || std::fs::read_to_string(&runs).unwrap_or_default().contains("serve");
    assert!(chat.state() == "working" && !has_restarted());
    // The restart may cut this command's answer.
    chat.exec("touch go");
    assert!(update.wait().unwrap().success() && has_restarted());
    chat.wait_for(json!({ "type": "turn_ended", "outcome": "done" }));
    assert_eq!(chat.find(&json!({ "type": "worker", "state": "ready" })).len(), 1);
}

#[test]
fn a_server_with_a_feed_updates_itself() {
    let (setup, _files) = with_feed(need!(Runtime::bubblewrap()));
    let server = setup.stopped();
    let runs = publish(&server, "9.0.0", "9.0.0");
    let mut first = server.command(&["serve"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the new program", || runs.exists().then_some(()));
    eventually("its stop", || (server.toyon(&["stop", "--json"]).json()["stopped"] == true).then_some(()));
    assert!(first.wait().unwrap().success());
}

#[test]
fn uninstall_asks_and_keeps_projects_and_branches() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_own_binary().installing_afresh().start();
    let checkout = server.project(&[]);
    server.write_home("notes.txt", "not Toyon's");
    let chat = server.chat("RUN: touch unlanded");
    chat.sh("touch latest");
    let (id, branch) = (chat.id.clone(), chat.command("show").json()["branch"].as_str().unwrap().to_owned());
    server.post("/projects/blank", json!({ "description": "A shop", "name": "shop" }));
    server.toyon(&["uninstall"]).refused(&["This removes", "secret.key", "It keeps", "--yes"]);
    assert_eq!(chat.state(), "idle");

    server.toyon(&["uninstall", "--yes"]).ok();
    assert!(server.workers().is_empty() && !server.dir.path().join("toyon").exists());
    assert_eq!(Repo(server.home()).sh("echo * projects/*"), "chats mirrors notes.txt projects projects/shop");
    for repo in [checkout, Repo(server.home().join(Path::new("chats").join(id).with_extension("git")))] {
        assert_eq!(repo.git(&format!("ls-tree --name-only {branch}")), "latest\nunlanded");
    }
}
