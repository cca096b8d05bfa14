//! A chat's work through people's own git, and chats from their branches.

use serde_json::json;

use crate::harness::{Repo, Server, assert_contains, eventually, http};

#[test]
fn a_chats_branch_is_fetched_with_plain_git_and_its_conversation_is_not() {
    let server = need!(Server::plain());
    let repo = server.project(&[]);
    let chat = server.chat("Add a cart\nRUN: echo 1 > cart");
    let (shown, viewer) = (chat.command("show").json(), server.add_user("viewer", "viewer"));
    let (url, branch) = (shown["git_url"].as_str().unwrap(), shown["branch"].as_str().unwrap());
    let as_viewer = url.replace("://", &format!("://viewer:{viewer}@"));
    let elsewhere = Repo(server.dir.path().into());
    assert_eq!(
        elsewhere.sh(&format!(
            "! git clone -q {} wrong; git clone -q {as_viewer} clone; cat clone/cart",
            url.replace("://", "://a:b@")
        )),
        "1"
    );
    chat.send("RUN: echo 2 > cart").ok();
    assert_eq!(
        elsewhere.sh("cd clone; git pull -q --ff-only; cat cart; ! git push -q; git ls-remote -q | wc -l"),
        "2\n2"
    );

    let extras =
        chat.find(&json!({ "type": "checkpoint" })).pop().unwrap()["checkpoint"]["extras"].as_str().unwrap().to_owned();
    let its_tree =
        Repo(server.home().join(format!("chats/{}.git", chat.id))).git(&format!("rev-parse {extras}^{{tree}}"));
    for id in [extras, its_tree] {
        let request = http().post(format!("{url}/git-upload-pack")).bearer_auth(&viewer);
        assert_eq!(request.body(format!("0032want {id}\n00000009done\n")).send().unwrap().status(), 400);
    }

    eventually("the checkout's branch", || (repo.sh(&format!("git show {branch}:cart || true")) == "2").then_some(()));
    chat.land().ok();
    eventually("its removal", || (repo.git("branch --format='%(refname:short)'") == "main").then_some(()));
}

#[test]
fn a_chat_goes_on_from_a_branch_that_only_an_admin_may_read_in_the_checkout() {
    let server = need!(Server::plain());
    let repo = server.project(&[]);
    repo.sh("git checkout -qb draft; touch begun; git add begun; git commit -qm Begun; git checkout -q main");
    repo.commit(&[("meanwhile", "")]);
    let from = |branch| ["send", "--json", "--wait", "--agent", "scripted", "--from", branch, "RUN: touch finished"];
    server.toyon_as(&server.add_user("member", "member"), &from("draft")).refused(&["no branch draft"]);
    server.toyon(&from("not a name")).refused(&["neither a branch"]);
    let chat = server.chat_from(server.toyon(&from("draft")));
    assert_eq!(
        (chat.sh("git log -1 --format=%s"), chat.changed_paths()),
        ("Begun".into(), vec!["begun".into(), "finished".into()])
    );
    chat.land().ok();
    assert_eq!(repo.sh("git ls-files; git log -1 --format=%s draft"), "begun\nfinished\nmeanwhile\nBegun");
}

#[test]
#[ignore = "slow"]
fn a_hundred_thousand_untracked_files_get_a_notice_and_hold_up_no_other_chat() {
    let server = need!(Server::plain());
    let repo = server.project(&[]);
    let other = server.chat("SAY: hi");
    let flood = server.send("scripted", "RUN: mkdir out; cd out; seq 100000 | xargs touch");
    other.send("RUN: touch mine").ok();
    other.land().ok();
    assert_eq!(repo.git("ls-files"), "mine");
    assert_contains(flood.wait_for(json!({ "type": "notice" }))["text"].as_str().unwrap(), ".gitignore");
    flood.wait_for(json!({ "type": "turn_ended", "outcome": "done" }));
    assert_eq!(flood.command("show").json()["changes"]["files"], 100_000);
}
