//! Snapshots, and the copies that lie on them.

use serde_json::json;

use crate::harness::{Repo, Runtime, Server, Setup, assert_contains, eventually};

/// Its install leaves a different stamp each time that it runs.
pub const APP: [(&str, &str); 4] = [
    (
        "toyon.json",
        r#"{ "prepare": "sh install.sh", "setup": "echo $TOYON_WORKTREE > ~/copy", "defaultProfile": "p", "profiles": { "p": { "env": { "SECRET": "mine" } } } }"#,
    ),
    (
        "install.sh",
        "mkdir -p node_modules/dep node_modules/.vite; date +%s%N > node_modules/dep/stamp; head -c 20M /dev/urandom > node_modules/big; env > ~/installed",
    ),
    ("yarn.lock", "1"),
    ("src/main.js", ""),
];
pub const STAMP: &str = "cat node_modules/dep/stamp";

fn snapshots(server: &Server) -> usize {
    std::fs::read_dir(server.home().join("shared/snapshots")).unwrap().count()
}

on_each_runtime!(
    chats_share_one_install_and_cannot_change_it,
    #[docker(ignore = "slow")]
    an_ordinary_user_gets_overlays_and_can_remove_them
);

fn chats_share_one_install_and_cannot_change_it(runtime: Runtime) {
    share_one_install(&Setup::new(runtime).start(), true);
}

fn an_ordinary_user_gets_overlays_and_can_remove_them(runtime: Runtime) {
    let server = Setup::new(runtime).unprivileged().start();
    share_one_install(&server, true);
    for chat in server.toyon(&["chats", "--json"]).json().as_array().unwrap() {
        server.toyon(&["chat", "archive", chat["id"].as_str().unwrap()]).ok();
    }
    eventually("every copy's removal", || {
        Repo(server.home()).sh("find copies jobs -mindepth 1 -maxdepth 1").is_empty().then_some(())
    });
    server.chat("SAY: hi").sh(STAMP);
}

#[test]
fn without_overlays_the_files_are_copied_and_that_is_said() {
    share_one_install(&Setup::new(need!(Runtime::bubblewrap())).with_config("overlays = false").start(), false);
}

fn share_one_install(server: &Server, has_overlays: bool) {
    server.project(&APP);
    let (first, second) = (server.chat("SAY: hi"), server.chat("SAY: hi"));
    let stamp = first.sh(STAMP);
    assert_eq!(
        second.sh(&format!("{STAMP}; cat ~/copy; ls -A node_modules; git status --porcelain")),
        format!("{stamp}\n{}\nbig\ndep", second.id)
    );
    assert!(!second.sh("cat ~/installed").contains("SECRET"), "a profile's variables stay out of the snapshot");

    let megabytes: u32 =
        Repo(server.home()).sh(&format!("du -sm copies/{} 2>/dev/null | cut -f1", second.id)).parse().unwrap();
    let notices = second.find(&json!({ "type": "notice" }));
    assert_eq!((megabytes < 10, notices.is_empty()), (has_overlays, has_overlays), "{megabytes} MB, {notices:?}");

    first.sh("node -e 'fs.renameSync(\"src\", \"moved\")'; echo changed > node_modules/dep/stamp; rm -rf node_modules");
    assert_eq!(second.sh(STAMP), stamp);
    server.toyon(&["stop"]).ok();
    server.start();
    assert_eq!(first.sh("ls"), "install.sh\nmoved\ntoyon.json\nyarn.lock");
    assert_eq!(server.chat("SAY: hi").sh(STAMP), stamp);
}

#[test]
fn changed_install_inputs_are_installed_again_and_old_snapshots_collected() {
    let server = need!(Server::plain());
    let repo = server.project(&APP);
    let (old, changer) = (server.chat("SAY: hi"), server.chat("RUN: touch src/new.js"));
    let stamp = old.sh(STAMP);
    assert_eq!(changer.sh(STAMP), stamp);
    changer.send("RUN: echo 2 > yarn.lock").ok();
    changer.wait_for(json!({ "command": "sh install.sh", "state": "passed" }));
    assert_ne!(changer.sh(STAMP), stamp);
    changer.land().ok();

    let new = server.chat("SAY: hi");
    assert!(![stamp.clone(), changer.sh(STAMP)].contains(&new.sh(STAMP)));
    repo.commit(&[("src/main.js", "more")]);
    assert_eq!(server.chat("SAY: hi").sh(STAMP), new.sh(STAMP));

    changer.command("archive").ok();
    server.toyon(&["stop"]).ok();
    server.start();
    assert_eq!((old.sh(STAMP), snapshots(&server)), (stamp, 2), "a sleeping chat keeps its snapshot");
    old.command("archive").ok();
    eventually("the old snapshot's removal", || (snapshots(&server) == 1).then_some(()));
}

#[test]
fn a_check_uses_the_snapshot_unless_the_inputs_changed() {
    let server = need!(Server::plain());
    let repo = server.project(&APP);
    repo.write("toyon.local.json", &json!({ "check": STAMP }).to_string());
    let chat = server.chat("RUN: touch a");
    let checked_stamp = || {
        chat.land().ok();
        chat.find(&json!({ "command": STAMP, "state": "passed" })).pop().unwrap()["log"].as_str().unwrap().to_owned()
    };
    let stamp = chat.sh(STAMP);
    assert_eq!(checked_stamp(), stamp);
    chat.sh("echo 2 > yarn.lock");
    assert_ne!(checked_stamp(), stamp);
}

#[test]
fn an_install_that_fails_or_leaves_unignored_files_runs_in_the_chat() {
    let server = need!(Server::plain());
    let repo = server.project(&[("toyon.json", r#"{ "prepare": "cat needed" }"#)]);
    assert_contains(
        server.chat("SAY: hi").wait_for(json!({ "type": "command", "state": "failed" }))["log"].as_str().unwrap(),
        "needed",
    );
    repo.commit(&[("toyon.json", r#"{ "prepare": "touch generated" }"#)]);
    server.chat("SAY: hi").sh("ls generated");
}
