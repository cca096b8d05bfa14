//! The trunk moves once, to what was checked, and nobody's work is harmed.

use serde_json::json;

use crate::harness::{Helper, Repo, Server, assert_contains, column, eventually};

#[test]
fn merging_leaves_uncommitted_work_and_hooks_alone() {
    let server = need!(Server::plain());
    let repo = server.project(&[("shared", "1\n"), ("staged", "1\n"), ("edited", "1\n")]);
    let remote = repo.add_remote();
    let chat = server.chat("Change the shared file\nRUN: echo 2 > shared");
    repo.commit(&[("meanwhile", "")]);
    repo.sh("echo 2 > staged; git add staged; echo 3 > staged; echo 2 > edited; echo new > untracked
        git config merge.autoStash true;  mkdir -p .git/hooks
        for hook in post-merge reference-transaction; do printf '#!/bin/sh\ntouch hook-ran' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done");
    let uncommitted = "git status --porcelain; git diff; git diff --cached";
    let (before, remote_before) = (repo.sh(uncommitted), remote.tip());

    assert_eq!(chat.land().json(), json!({ "commit": repo.tip(), "trunk": "main", "pushed": false }));
    assert_eq!(
        repo.git("log -1 --format='%s|%an|%ae' --name-only"),
        "Change the shared file|Dev|dev@example.test\n\nshared"
    );
    assert_eq!((repo.sh(uncommitted), remote.tip()), (before, remote_before));

    // The chat goes on from the new trunk, and lands only what is new.
    assert_eq!(chat.sh("git status --porcelain; ls meanwhile"), "meanwhile");
    chat.land().refused(&["nothing to land"]);
    chat.send("Change it again\nRUN: echo 3 > shared").ok();
    chat.land().ok();
    assert_eq!(repo.git("log -1 --format=%s --name-only"), "Change it again\n\nshared");
}

#[test]
fn work_that_is_in_the_way_refuses_before_anything_changes() {
    for route in ["merge", "push"] {
        let server = need!(Server::plain());
        let settings = format!(r#"{{ "land": {{ "route": "{route}" }} }}"#);
        let repo = Repo::create(server.dir.path().join("app"), &[("file", "1\n"), ("toyon.json", &settings)]);
        let remote = repo.add_remote();
        server.toyon(&["project", "add", repo.path()]).ok();
        let chat = server.chat("RUN: echo 2 > file");
        let tip = repo.tip();
        repo.write("file", "mine");
        chat.land().refused(&["Uncommitted work", "file"]);
        assert_eq!((repo.read("file"), repo.tip(), remote.tip()), ("mine".into(), tip.clone(), tip));
        repo.git("checkout -q file");
        chat.land().ok();
        assert_eq!(repo.read("file"), "2\n");
    }
}

#[test]
fn an_ignored_file_in_the_checkout_is_never_overwritten() {
    let server = need!(Server::plain());
    let repo = server.project(&[(".gitignore", ".env\n")]);
    repo.write(".env", "my secrets");
    server.chat("RUN: echo theirs > .env; git add -f .env").land().refused(&[".env"]);
    assert_eq!(repo.read(".env"), "my secrets");
}

#[test]
fn the_trunk_is_found_and_moved_while_another_branch_is_out() {
    let server = need!(Server::plain());
    let repo = Repo::create(server.dir.path().join("app"), &[]);
    repo.git("branch -m master && git checkout -qb feature");
    repo.commit(&[("feature", "")]);
    assert_eq!(server.toyon(&["project", "add", repo.path(), "--json"]).json()["trunk"], "master");
    server.chat("RUN: touch landed").land().ok();
    assert_eq!(repo.sh("git ls-tree --name-only master; ls"), "landed\nfeature");

    repo.git("checkout -q --detach");
    server.chat("RUN: touch later").land().ok();
    assert_eq!(repo.sh("git ls-tree --name-only master; ls"), "landed\nlater\nfeature");
    let other = Repo::create(server.dir.path().join("other"), &[]);
    other.git("checkout -q --detach && git branch -m main release");
    server.toyon(&["project", "add", other.path()]).refused(&["on no branch", "--trunk"]);
    assert_eq!(
        server.toyon(&["project", "add", other.path(), "--trunk", "release", "--json"]).json()["trunk"],
        "release"
    );
}

#[test]
fn a_cloned_project_pushes_with_a_credential_that_is_never_shown() {
    let server = need!(Server::plain());
    let colleague = Repo::create(server.dir.path().join("app"), &[]);
    let remote = colleague.add_remote();
    let forge = Helper::start("git-server.mjs", &[server.dir.path().to_str().unwrap(), "dev:made-up-password"]);
    let add = |password| {
        server.toyon(&["project", "add", &format!("http://dev:{password}@{}/app.git", forge.address()), "--json"])
    };
    add("wrong").refused(&["Check its address"]);
    assert_eq!(add("made-up-password").json()["location"], format!("{}/app.git", forge.url));

    let chat = server.chat("RUN: touch mine");
    colleague.commit(&[("theirs", "")]);
    colleague.git("push -q origin main");
    remote.sh("mkdir -p hooks; printf '#!/bin/sh\necho protected >&2; exit 1' > hooks/pre-receive; chmod +x hooks/pre-receive");
    chat.land().refused(&["protected"]);
    remote.sh("rm hooks/pre-receive");
    assert_eq!(chat.land().json()["pushed"], true);
    assert_eq!(remote.git("ls-tree --name-only main"), "mine\ntheirs");
    assert!(!format!("{:?}{}", chat.events(), server.output()).contains("made-up-password"));
}

#[test]
fn a_conflict_is_synced_resolved_and_landed() {
    let server = need!(Server::plain());
    let repo = server.project(&[("file", "1\n")]);
    let (first, second) = (server.chat("RUN: echo first > file"), server.chat("RUN: echo second > file"));
    first.land().ok();
    second.land().refused(&["same lines", "file"]);
    assert_contains(second.handed_over(2), "left conflicts");
    assert_contains(second.sh("cat file"), "second\n=======\nfirst");
    second.land().refused(&["Conflicts remain in file"]);

    server.chat_from(second.command("fork --turn 2")).land().refused(&["Conflicts remain in file"]);
    second.send("RUN: echo both > file").ok();
    second.land().ok();
    assert_eq!(repo.read("file"), "both\n");
}

#[test]
fn the_trunks_check_runs_on_the_combined_tree_in_a_fresh_worker() {
    let server = need!(Server::plain());
    let settings = r#"{ "setup": "touch /tmp/set-up", "check": "ls /tmp/set-up && (ls ~/history || (! ls ignored && ! (ls a && ls b)))" }"#;
    let repo = server.project(&[("toyon.json", settings), (".gitignore", "ignored\n")]);
    let (a, b) = (server.chat("RUN: touch a ignored"), server.chat("RUN: touch b"));
    a.land().ok();
    let tip = repo.tip();
    b.land().refused(&["failed on these changes combined with main"]);
    assert_contains(b.handed_over(2), "combined with the trunk");
    assert_eq!((b.sh("ls a b"), &b.command("show").json()["held"]), ("a\nb".into(), &json!(true)));
    b.sh(r#"echo '{ "setup": "touch /tmp/set-up", "check": "true" }' > toyon.json"#);
    b.land().refused(&["failed on these changes"]);
    b.handed_over(3);
    b.sh("rm b; echo '{ broken' > toyon.json");
    b.land().refused(&["toyon.json, line"]);
    assert_eq!(repo.tip(), tip);
    eventually("the check workers' removal", || (server.workers().len() == 2).then_some(()));
}

#[test]
fn a_landing_cut_short_by_a_crash_is_checked_again_on_the_new_trunk() {
    let server = need!(Server::plain());
    let repo = server.project(&[("toyon.json", r#"{ "check": "ls meanwhile || sleep 600" }"#)]);
    let chat = server.chat("RUN: touch mine");
    let path = format!("/chats/{}/land", chat.id);
    let (first, second) = (server.post(&path, json!({})), server.post(&path, json!({})));
    assert_eq!(first, second, "pressed twice, it is one landing");
    chat.wait_for(json!({ "type": "command", "state": "running" }));
    server.kill();
    repo.commit(&[("meanwhile", "")]);
    server.start();
    chat.wait_for(json!({ "type": "landed" }));
    assert_eq!(repo.git("log --format=%s --name-only -2"), "RUN: touch mine\n\nmine\nBy hand\n\nmeanwhile");
    assert_contains(
        chat.find(&json!({ "type": "command", "state": "passed" })).pop().unwrap()["log"].as_str().unwrap(),
        "meanwhile",
    );
}

#[test]
fn a_crash_just_after_the_push_does_not_land_twice() {
    let server = need!(Server::plain());
    let remote = Repo::create(server.dir.path().join("app"), &[]).add_remote();
    server.toyon(&["project", "add", remote.path()]).ok();
    let chat = server.chat("RUN: touch mine");
    // The hook holds the push open after the branch has moved.
    remote.sh("mkdir -p hooks; printf '#!/bin/sh\ntouch pushed; while [ -e pushed ]; do sleep 0.05; done' > hooks/post-receive; chmod +x hooks/*");
    server.post(&format!("/chats/{}/land", chat.id), json!({}));
    eventually("the push", || remote.0.join("pushed").exists().then_some(()));
    server.kill();
    remote.sh("rm pushed hooks/post-receive");
    server.start();
    assert_eq!(chat.wait_for(json!({ "type": "landed" }))["commit"], remote.tip());
    assert_eq!(remote.git("rev-list --count main"), "2");
}

#[test]
fn only_the_files_that_were_seen_land() {
    let server = need!(Server::plain());
    let repo = server.project(&[]);
    let chat = server.chat("RUN: touch seen");
    let land = |diff: &serde_json::Value| {
        server.post(&format!("/chats/{}/land", chat.id), json!({ "checkpoint": diff["checkpoint"] }))
    };
    let seen = chat.command("diff").json();
    chat.sh("touch unseen");
    assert_contains(land(&seen).1["error"].as_str().unwrap(), "changed since you looked");
    chat.queue("SAY: busy\nWAIT");
    chat.land().refused(&["The agent is working"]);
    assert_eq!(repo.git("rev-list --count main"), "1");
}

#[test]
fn each_method_gives_its_history() {
    let expected = [
        ("squash", "1 Rest\n1 By hand"),
        ("rebase", "1 Rest\n1 Own commit\n1 By hand"),
        ("merge", "2 Merge\n1 Rest\n1 Own commit\n1 By hand"),
    ];
    for (method, history) in expected {
        let server = need!(Server::plain());
        let repo = server.project(&[]);
        repo.write("toyon.local.json", &format!(r#"{{ "land": {{ "method": "{method}" }} }}"#));
        let chat = server.chat("RUN: touch a; git add a; git commit -m 'Own commit'; touch b");
        let start = repo.tip();
        repo.sh("touch c; git add c; git commit -qm 'By hand'");
        server.toyon(&["land", &chat.id, "-m", "Rest"]).ok();
        let log = repo.git(&format!("log --topo-order --format='%p|%s' {start}..main"));
        let shape = |line: &str| {
            let (parents, subject) = line.split_once('|').unwrap();
            format!("{} {}", parents.split(' ').count(), subject.split(" toyon/").next().unwrap())
        };
        assert_eq!(log.lines().map(shape).collect::<Vec<_>>().join("\n"), history);
        assert_eq!(repo.git("ls-files"), "a\nb\nc");
    }
}

#[test]
fn a_push_made_during_the_check_is_never_overwritten() {
    let server = need!(Server::plain());
    let colleague = Repo::create(
        server.dir.path().join("app"),
        &[("toyon.json", r#"{ "check": "until ls go; do sleep 0.05; done" }"#)],
    );
    let remote = colleague.add_remote();
    server.toyon(&["project", "add", remote.path()]).ok();
    let chat = server.chat("RUN: touch mine");
    server.post(&format!("/chats/{}/land", chat.id), json!({}));
    chat.wait_for(json!({ "type": "command", "state": "running" }));
    colleague.commit(&[("go", "")]);
    colleague.git("push -q origin main");
    // Lets the first check end, on a tree that is now out of date.
    let job = std::fs::read_dir(server.home().join("jobs")).unwrap().next().unwrap().unwrap();
    std::fs::write(job.path().join("tree/go"), "").unwrap();

    chat.wait_for(json!({ "type": "landed" }));
    assert_eq!(remote.git("rev-parse main^"), colleague.tip());
    assert_eq!(chat.find(&json!({ "type": "command", "state": "passed" })).len(), 2);
}

#[test]
fn a_conflict_with_no_markers_keeps_the_chats_side_and_goes_to_the_agent() {
    let server = need!(Server::plain());
    let repo = server.project(&[("logo", "\0old")]);
    let chat = server.chat("RUN: printf '\\0mine' > logo");
    repo.commit(&[("logo", "\0theirs")]);
    assert_eq!(chat.command("sync").json(), json!({ "conflicts": ["logo"] }));
    assert_eq!(chat.sh("cat logo"), "\0mine");
    assert_contains(chat.handed_over(2), "logo");
    chat.land().ok();
}

#[test]
fn history_that_was_taken_off_the_trunk_does_not_come_back() {
    let server = need!(Server::plain());
    let repo = server.project(&[("toyon.json", r#"{ "land": { "method": "merge" } }"#), ("secret", "")]);
    let chat = server.chat("RUN: touch mine");
    repo.git("rm -q secret && git commit -q --amend -m Purged");
    chat.land().ok();
    assert_eq!(repo.git("log --format= --name-only"), "mine\ntoyon.json");
}

#[test]
fn unpushed_commits_stay_out_of_workers_on_the_push_route() {
    let server = need!(Server::plain());
    let repo = Repo::create(server.dir.path().join("app"), &[("toyon.json", r#"{ "land": { "route": "push" } }"#)]);
    repo.add_remote();
    repo.commit(&[("private", "")]);
    server.toyon(&["project", "add", "app"]).ok();
    let chat = server.chat("RUN: touch mine");
    assert_contains(chat.wait_for(json!({ "type": "notice" }))["text"].as_str().unwrap(), "unpushed");
    assert_eq!(chat.exec(&format!("git cat-file -e {}", repo.tip())).code, Some(1));
    assert_contains(chat.land().stderr, "left as it is");
}

#[test]
fn secrets_and_settings_are_pointed_out_first() {
    let server = need!(Server::plain());
    let repo = server.project(&[]);
    let chat = server.chat(
        "RUN: printf 'a\\nkey = ghp_%s\\n' q7Zp0Lw9Xc3Vb8Nm2Ks5Jd6Hf1Gt4Ry0Ue7Io > 'my conf'; echo {} > toyon.json",
    );
    let warnings = &chat.get("land")["warnings"];
    assert_eq!(
        (column(warnings, "kind"), column(warnings, "path")),
        (json!(["settings", "secret"]), json!(["toyon.json", "my conf"]))
    );
    assert_eq!(warnings[1]["line"], 2);
    chat.land().refused(&["my conf", "GitHub token", "--yes"]);

    // Taking it out of the files is not enough when the agent's commits land too.
    repo.write("toyon.local.json", r#"{ "land": { "method": "rebase" } }"#);
    chat.sh("git add -A; git commit -qm Oops; rm 'my conf'");
    chat.land().refused(&["agent's commits"]);
    repo.sh("rm toyon.local.json");
    assert_contains(chat.land().stderr, "toyon.json: It changes the project's settings");
    chat.sh("echo A=1 > .env");
    chat.land().refused(&[".env"]);
    server.toyon(&["land", &chat.id, "--yes"]).ok();
    assert_eq!(repo.git("ls-files"), ".env\ntoyon.json");
}

#[test]
fn the_message_is_drafted_from_the_agents_replies_and_can_be_edited() {
    let server = need!(Server::plain());
    let repo = server.project(&[]);
    let chat =
        server.chat("SAY: Looking.\nRUN: touch cart\nMARKDOWN: \"I added a cart.\\n\\nCommit message: Add a cart\"");
    let plan = chat.get("land");
    assert_eq!((&plan["message"], &plan["recap"]), (&json!("Add a cart"), &json!("I added a cart.")));
    chat.ok("PUT land/draft", json!({ "message": "Sell things\r\n\r\nAt last." }));
    chat.land().ok();
    assert_eq!(repo.git("log -1 --format=%B"), "Sell things\n\nAt last.");
    assert_eq!(chat.get("land")["edited"], false);
}

#[test]
fn any_name_or_mode_lands_exactly_whatever_the_agent_did_to_its_git() {
    let server = need!(Server::plain());
    let repo = server.project(&[("file", "1\n")]);
    let chat =
        server.chat("RUN: git checkout -qb other; echo 2 > file; git commit -qam One; git checkout -q --orphan lost");
    let make = r#"touch -- "$(printf 'new\nline')" "$(printf 'bad\377')" '-rf *' ':(top)é'; echo x > run; chmod +x run; ln -s nowhere link"#;
    chat.sh(&format!("{make}; git init -q inner; echo kept > inner/file; echo broken > .git/HEAD"));
    chat.land().ok();
    let by_hand = Repo::create(server.dir.path().join("by hand"), &[("file", "2\n"), ("inner/file", "kept\n")]);
    by_hand.sh(&format!("{make}; git add -A"));
    assert_eq!(repo.git("rev-parse main^{tree}"), by_hand.git("write-tree"));
}
