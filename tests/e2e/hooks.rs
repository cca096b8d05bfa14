//! Commit hooks run in a worker, and signing never hangs.

use serde_json::json;

use crate::harness::{Server, assert_contains};

#[test]
fn the_trunks_hooks_refuse_tidy_and_amend_in_a_worker() {
    let server = need!(Server::plain());
    let husky = ". \"$(dirname \"$0\")/_/husky.sh\"\nif grep TODO notes; then exit 1; fi\nsed -i 's/  */ /g' notes; git add notes\n\
        if [ -e greedy ]; then echo x > other; git add other; fi\n";
    let repo = server.project(&[
        (".husky/pre-commit", husky),
        ("other", ""),
        ("toyon.json", r#"{ "check": "! grep '  ' notes || ls ~/history" }"#),
    ]);
    repo.sh("mkdir -p .git/hooks; printf '#!/bin/sh\nprintf \"\\\\nRan-In: $PWD\\\\n\" >> $1' > .git/hooks/commit-msg; chmod +x .git/hooks/commit-msg");
    let chat = server.chat("Take notes\nRUN: echo 'TODO  later' > notes; rm -r .husky");
    chat.land().refused(&["A commit hook refused"]);
    assert_contains(chat.handed_over(2), "TODO  later");

    chat.sh("git checkout -q .husky; echo 'all   done' > notes; touch greedy");
    chat.land().refused(&["more than can land unseen", "other"]);
    chat.handed_over(3);
    chat.sh("rm greedy");
    assert_contains(chat.land().stderr, "The commit hooks changed notes");
    assert_eq!(
        (repo.read("notes"), repo.git("log -1 --format=%B")),
        ("all done\n".into(), "Take notes\n\nRan-In: /workspace".into())
    );
    chat.wait_for(json!({ "type": "checkpoint", "turn": null }));
    chat.land().refused(&["nothing to land"]);
}

#[test]
fn the_agent_can_answer_a_refused_message_with_a_better_one() {
    let server = need!(Server::plain());
    let hook = "#!/bin/sh -e\ncd \"$(dirname \"$0\")/..\"; ls cart; grep -q ^feat: $1 || { printf '\\nSAY: Commit message: feat: a cart\\n'; false; }\n";
    let repo = server.project(&[(".githooks/commit-msg", hook)]);
    repo.sh("chmod +x .githooks/*; git commit -qam Executable");
    let chat = server.chat("Add a cart\nRUN: touch cart");
    chat.land().refused(&["refused \"Add a cart\""]);
    chat.handed_over(2);
    chat.land().ok();
    assert_eq!(repo.git("log -1 --format=%s"), "feat: a cart");
}

#[test]
fn signing_with_no_key_says_so_and_with_one_signs() {
    let server = need!(Server::plain());
    let repo = server.project(&[]);
    repo.git("config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey \"$PWD/.git/key\"");
    let chat = server.chat("RUN: touch mine");
    chat.land().refused(&["could not be signed", "land.sign"]);
    repo.sh("ssh-keygen -q -t ed25519 -N '' -f .git/key");
    chat.land().ok();
    assert_contains(repo.git("cat-file commit main"), "BEGIN SSH SIGNATURE");
}
