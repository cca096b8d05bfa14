//! Submodules and LFS files.

use serde_json::json;

use crate::harness::{Repo, Runtime, Server, Setup, assert_contains};

#[test]
fn submodules_are_filled_and_followed_and_a_missing_one_is_named() {
    let server = need!(Server::plain());
    let library = Repo::create(server.dir.path().join("library"), &[("code", "1\n")]);
    let repo = Repo::create(server.dir.path().join("app"), &[]);
    repo.sh(&format!(
        "for name in good lost; do git -c protocol.file.allow=always submodule -q add ../library $name; done
        git update-index --cacheinfo 160000,{},lost; git commit -qm Submodules",
        "1".repeat(40)
    ));
    server.toyon(&["project", "add", repo.path()]).ok();
    let chat = server.chat("RUN: touch mine");
    assert_contains(
        chat.wait_for(json!({ "type": "notice" }))["text"].as_str().unwrap(),
        "The submodule lost is empty",
    );
    assert_eq!((chat.sh("cat good/code; ls lost"), chat.changed_paths()), ("1".into(), vec!["mine".into()]));

    library.commit(&[("code", "2\n")]);
    repo.sh("git -C good pull -q; git add good; git commit -qm Newer");
    chat.command("sync").ok();
    assert_eq!((chat.sh("cat good/code"), chat.changed_paths()), ("2".into(), vec!["mine".into()]));

    // What is changed inside one is kept, and does not land.
    chat.send("RUN: echo 3 > good/code").ok();
    assert_eq!(chat.get("land")["warnings"][0]["kind"], "left_out");
    assert_eq!(server.chat_from(chat.command("fork --turn 2")).sh("cat good/code"), "3");
    chat.sh("git -C good commit -qam Mine");
    chat.land().refused(&["Nobody else could check out the submodule good"]);
    chat.command("rewind --turn 1").ok();
    assert_eq!(chat.sh("cat good/code"), "1");
    chat.land().ok();
    assert_eq!(repo.git("rev-parse main:good"), library.tip());

    // One that the agent adds is pinned, not copied in.
    chat.sh("printf '[submodule \"added\"]\\npath = added\\nurl = ../library\\n' >> .gitmodules; cp -R good added");
    chat.land().ok();
    assert_eq!(repo.git("rev-parse main:added"), library.tip());
}

// Bubblewrap has the host's git-lfs, and the image has none.
on_each_runtime!(
    #[docker(ignore = "slow")]
    lfs_files_are_content_in_the_tree_and_pointers_in_commits
);

fn lfs_files_are_content_in_the_tree_and_pointers_in_commits(runtime: Runtime) {
    let server = Setup::new(runtime).start();
    let repo = Repo::create(server.dir.path().join("app"), &[("whole.bin", "from before LFS\n")]);
    repo.git("update-index --assume-unchanged whole.bin");
    let pointer =
        |digit: &str| format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5\n", digit.repeat(64));
    repo.sh("git lfs install --local; git lfs track '*.bin'");
    repo.commit(&[
        ("old.bin", "large\n"),
        ("lost.bin", &pointer("a")),
        ("toyon.json", r#"{ "check": "grep larger new.bin" }"#),
    ]);
    server.toyon(&["project", "add", repo.path()]).ok();
    let chat = server.chat("RUN: (echo larger; seq 100000) > new.bin; touch old.bin lost.bin whole.bin");
    assert_contains(chat.wait_for(json!({ "type": "notice" }))["text"].as_str().unwrap(), "only pointers");
    assert_eq!(
        (chat.sh("cat old.bin; git status --porcelain"), chat.changed_paths()),
        ("large\n?? new.bin".into(), vec!["new.bin".into()])
    );

    let fork = server.chat_from(chat.command("fork --turn 1"));
    assert_eq!(fork.sh("tail -1 new.bin"), "100000");
    chat.sh(&format!("printf '{}' > empty-handed.bin", pointer("b")));
    chat.land().refused(&["only an LFS pointer"]);
    fork.land().ok();
    assert_eq!(repo.sh("tail -1 new.bin; git show main:new.bin | wc -l; git status --porcelain"), "100000\n3");
}
