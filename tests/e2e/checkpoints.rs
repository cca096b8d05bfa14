//! Work outlives its worker.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::harness::{Repo, Runtime, Server, Setup, eventually};

on_each_runtime!(a_killed_container_loses_no_file_and_no_conversation);

fn a_killed_container_loses_no_file_and_no_conversation(runtime: Runtime) {
    let server = Setup::new(runtime).start();
    server.project(&[]);
    let chat = server.chat("SAY: one");
    chat.queue("RUN: echo unsaved > untracked\nSAY: two\nHANG");
    chat.wait_for(json!({ "text": "two" }));
    kill_process(Pid::from_raw(server.workers()[0].pid).unwrap(), Signal::KILL).unwrap();
    chat.wait_for(json!({ "type": "turn_ended", "outcome": "failed" }));

    assert_eq!(chat.send("RECALL").ok(), "3 prompts");
    assert_eq!(chat.sh("cat untracked"), "unsaved");
    chat.command("archive").ok();
    assert!(server.workers().is_empty());
}

#[test]
fn archive_and_restore_keep_all_but_ignored_files() {
    let server = need!(Server::plain());
    let repo = server.project(&[(".gitignore", "*.log\n"), ("gone", "")]);
    repo.sh(&format!(
        "git update-index --add --cacheinfo 160000,{},lib; touch .gitmodules; git add .gitmodules; git commit -qm lib",
        "1".repeat(40)
    ));
    let chat = server.chat("RUN: echo 1 > committed && git add committed && git commit -m 'By the agent'");
    chat.sh(r#"rm gone; touch debug.log; echo 2 > "$(printf 'odd\n"name\377')"; printf x > run; chmod +x run; ln -s /etc/passwd link
        git init -q nested; git init -q nested/deeper; echo 3 > nested/deeper/file; touch nested/inner.log; echo 4 > lib/inside"#);
    let list = "find . -name .git -prune -o ! -type d ! -name '*.log' -printf '%p %y %m %s\n' | sort";
    let before = chat.sh(list);

    assert_eq!(chat.command("archive").json()["state"], "archived");
    assert!(!server.home().join("copies").join(&chat.id).exists());
    chat.send("SAY: hi").refused(&["archived", "Restore"]);
    chat.exec("true").refused(&["archived"]);

    chat.command("restore").ok();
    assert_eq!(chat.sh(list), before);
    assert_eq!(chat.sh("find . -name '*.log'; git log -1 --format=%s"), "By the agent");
    assert_eq!(chat.send("RECALL").ok(), "2 prompts");
}

#[test]
fn a_failed_checkpoint_blocks_archiving() {
    let server = need!(Server::plain());
    server.project(&[]);
    let chat = server.chat("SAY: hi");
    chat.send("RUN: echo precious > locked; chmod 0 locked").refused(&["no checkpoint", "locked"]);
    chat.command("archive").refused(&["locked", "Nothing was removed"]);
    assert_eq!(chat.sh("chmod 644 locked; cat locked"), "precious");
    chat.command("archive").ok();
}

#[test]
fn a_broken_repository_does_not_lose_the_files() {
    let server = need!(Server::plain());
    let repo = server.project(&[("a", "1\n")]);
    let chat = server.chat("RUN: git checkout --orphan other && echo 2 > b && git add . && git commit -m unrelated");
    chat.send("RUN: echo 3 > c; echo junk > .git/HEAD; rm -rf .git/objects").ok();
    assert_eq!(chat.changed_paths(), ["b", "c"]);
    chat.land().ok();
    assert_eq!(repo.sh("cat a b c"), "1\n2\n3");
    assert_eq!(chat.sh("git status --porcelain; git rev-parse HEAD"), repo.tip());
}

#[test]
fn a_file_that_becomes_ignored_leaves_the_changes() {
    let server = need!(Server::plain());
    let repo = Repo::create(server.dir.path().join("app"), &[("tracked.env", "1")]);
    repo.commit(&[(".gitignore", "tracked.env\nforced\n")]);
    server.toyon(&["project", "add", repo.path()]).ok();
    let chat = server.chat("RUN: echo secret > .env; echo 2 > tracked.env; mkdir node_modules; touch node_modules/x");
    assert_eq!(chat.changed_paths(), [".env", "tracked.env"]);
    chat.send("RUN: echo .env >> .gitignore; touch forced; git add -f forced").ok();
    assert_eq!(chat.changed_paths(), [".gitignore", "forced", "tracked.env"]);

    repo.commit(&[("news", "")]);
    chat.command("sync").ok();
    chat.sh("true");
    assert_eq!(chat.changed_paths(), [".gitignore", "forced", "tracked.env"]);
    chat.sh("echo 1 | tr -d '\n' > tracked.env; rm -rf .git; git init -q");
    assert_eq!(chat.changed_paths(), [".gitignore"], "starting a new repository deletes none of the trunk's files");
}

#[test]
fn rewind_and_fork_start_from_a_turn() {
    let server = need!(Server::plain());
    server.project(&[(".gitignore", "ignored\n")]);
    let chat = server.chat("RUN: echo 1 > file");
    chat.send("RUN: echo 2 > file; touch later ignored .env; echo .env >> .gitignore").ok();
    chat.command("rewind --turn 3").refused(&["no finished turn 3", "has 2"]);

    let fork = server.chat_from(chat.command("fork --turn 1"));
    assert_eq!(fork.sh("ls; cat file"), "file\n1");
    assert_eq!(fork.send("RECALL").ok(), "2 prompts");

    chat.command("rewind --turn 1").ok();
    assert_eq!(chat.sh("ls; cat file"), "file\nignored\n1");
    assert_eq!(chat.changed_paths(), ["file"], "what only a later .gitignore ignored does not become a change");
    assert_eq!(chat.send("RECALL").ok(), "2 prompts");

    chat.command("rewind --turn 2").ok();
    assert_eq!(chat.sh("ls; cat file"), "file\nignored\nlater\n2");
    assert_eq!(chat.send("RECALL").ok(), "3 prompts");
}

#[test]
fn an_idle_chat_sleeps_but_a_working_one_does_not() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_config("sleep_after = '1s'").start();
    server.project(&[("toyon.json", r#"{ "setup": "echo ran >> ~/setups" }"#)]);
    let chat = server.chat("RUN: sleep 4; touch made");
    chat.wait_for(json!({ "state": "asleep" }));
    eventually("its worker's end", || server.workers().is_empty().then_some(()));
    assert_eq!(chat.sh("sleep 4; ls made; cat ~/setups"), "made\nran");
}

#[test]
fn the_diff_describes_each_kind_of_change() {
    let server = need!(Server::plain());
    let moved = "some\nlines\nthat\nmove\n";
    server.project(&[("edited", "a\n"), ("deleted", "x\n"), ("old", moved), ("becomes-link", "y\n")]);
    let chat = server.chat("SAY: hi");
    chat.sh("printf 'a\\ndiff --git a/x b/x\\n' > edited; rm deleted becomes-link; ln -s edited becomes-link; mv old 'new name'
        printf '\\0' > binary; seq 100000 > long; echo z > zzz");
    let diff = chat.command("diff").json();
    let row = |file: &serde_json::Value| {
        json!([file["path"], file["change"], file["added"], file["removed"], file["binary"], file["patch"]])
    };
    let link_patch = "@@ -1 +0,0 @@\n-y\n@@ -0,0 +1 @@\n+edited\n\\ No newline at end of file";
    let expected = [
        json!(["becomes-link", "modified", 1, 1, false, link_patch]),
        json!(["binary", "added", 0, 0, true, ""]),
        json!(["deleted", "deleted", 0, 1, false, "@@ -1 +0,0 @@\n-x"]),
        json!(["edited", "modified", 1, 0, false, "@@ -1 +1,2 @@\n a\n+diff --git a/x b/x"]),
        json!(["long", "added", 100000, 0, false, null]),
        json!(["new name", "renamed", 0, 0, false, ""]),
        json!(["zzz", "added", 1, 0, false, "@@ -0,0 +1 @@\n+z"]),
    ];
    assert_eq!(diff["files"].as_array().unwrap().iter().map(row).collect::<Vec<_>>(), expected);
}

#[test]
fn files_and_folders_can_change_places() {
    let server = need!(Server::plain());
    let repo = server.project(&[("file", "1"), ("folder/a", "2"), ("linked/a", "3"), ("same-size", "4")]);
    let script = "echo -n 5 > same-size; rm -r file folder linked; mkdir file; touch file/a folder; ln -s file linked";
    server.chat(&format!("RUN: {script}")).land().ok();
    assert_eq!(repo.sh("git ls-files; cat same-size"), "file/a\nfolder\nlinked\nsame-size\n5");
}
