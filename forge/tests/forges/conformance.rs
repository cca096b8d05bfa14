//! What holds on every forge.

use toyon_forge::{Item, Merge, NewPull, Pull, parse_link};
use toyon_proto::api::{CheckState, ForgeKind, PullState, Remark, Site};
use toyon_proto::settings::Method;

use crate::hosted::{Check, Kind, OWNER, REVIEWER};
use crate::project::{Project, denied, new_pull, ok, refused};

pub const ALL: &[crate::Test] = crate::tests![
    conflicts_are_refused_and_not_scheduled,
    each_method_leaves_its_history,
    a_required_check_holds_a_merge,
    a_pull_request_is_opened_once_and_followed,
    checks_and_reviews_are_read,
    a_public_repository_needs_no_token,
];

fn remark(author: &str, text: &str) -> Remark {
    Remark { author: author.into(), text: text.into() }
}

fn a_pull_request_is_opened_once_and_followed(project: &Project) {
    let Project { forge, repo, .. } = project;
    let kind = match repo.host.kind {
        Kind::Gitea => ForgeKind::Gitea,
        Kind::Github => ForgeKind::Github,
        Kind::Gitlab => ForgeKind::Gitlab,
    };
    assert_eq!(project.site, Site { kind, url: repo.host.url.clone(), repository: repo.path.clone() });

    let branch = "toyon/a+b&c";
    let head = project.push(branch, &["a"]);
    let Pull { number, url, .. } = ok(forge.open_pull(&new_pull(branch)));
    let again = ok(forge.open_pull(&NewPull { title: "Other", body: "Other", ..new_pull(branch) }));
    assert_eq!((again.number, &*again.title, &*again.body), (number, branch, new_pull(branch).body));
    assert_eq!((again.state, &*again.branch, &*again.base, &again.head), (PullState::Open, branch, "main", &head));
    assert!(!again.from_fork);
    assert_eq!((repo.pull_count(), repo.pull(number).url), (1, url.clone()));
    assert_eq!(parse_link(&url), Some((repo.url(), Item::Pull(number))));
    assert_eq!(project.fetch(&forge.pull_ref(number)), head);

    ok(forge.set_body(number, "Ours"));
    assert_eq!(repo.pull(number).body, "Ours");
    repo.set_body(number, "Theirs");
    let moved = project.push(branch, &["b"]);
    assert_eq!(project.pull_when(number, |pull| pull.head == moved).body, "Theirs");
    refused(forge.merge(number, &head, Method::Merge, true), "has moved");

    repo.close(number);
    refused(forge.merge(number, &moved, Method::Merge, false), "closed");
    let second = ok(forge.open_pull(&new_pull(branch)));
    assert_eq!(ok(forge.open_pull(&new_pull(branch))).number, second.number);
    let open: Vec<_> = ok(forge.open_pulls()).into_iter().map(|topic| (topic.number, topic.url)).collect();
    assert_eq!(open, [(second.number, second.url)]);
    assert!(ok(forge.open_issues()).is_empty());

    repo.merge_by_hand(second.number);
    repo.delete_branch(branch);
    let merged = ok(forge.pull(second.number));
    assert_eq!((merged.state, &*merged.branch, merged.head, merged.blocked), (PullState::Merged, branch, moved, None));
    assert_eq!(ok(forge.pull(number)).state, PullState::Closed);
}

fn each_method_leaves_its_history(project: &Project) {
    // On GitLab the project's setting decides, and the stand-in's is for merge commits.
    let rebase = if project.repo.host.kind == Kind::Gitlab { (3, 1) } else { (2, 0) };
    for (branch, method, expected) in
        [("merge", Method::Merge, (3, 1)), ("squash", Method::Squash, (1, 0)), ("rebase", Method::Rebase, rebase)]
    {
        let before = project.fetch("main");
        let pull = project.open(branch, &[branch, &format!("{branch}.2")]);
        // The second is a retry, after an answer that was lost.
        for _ in 0..2 {
            assert_eq!(ok(project.forge.merge(pull.number, &pull.head, method, true)), Merge::Done);
        }
        let after = project.fetch("main");
        let count = |flag| project.git(&["rev-list", flag, &format!("{before}..{after}")]).lines().count();
        assert_eq!((count("--topo-order"), count("--merges")), expected, "{branch}");
        assert_eq!(project.git(&["diff", "--name-only", &before, &after]), format!("{branch}\n{branch}.2"));
    }
}

fn conflicts_are_refused_and_not_scheduled(project: &Project) {
    let head = project.push("work", &["a"]);
    let trunk = project.push("main", &["a"]);
    let pull = ok(project.forge.open_pull(&new_pull("work")));
    refused(project.forge.merge(pull.number, &head, Method::Squash, true), "conflicts");
    assert!(ok(project.forge.pull(pull.number)).blocked.unwrap().contains("conflicts"));
    assert_eq!(project.fetch("main"), trunk);
}

fn a_required_check_holds_a_merge(project: &Project) {
    let Project { forge, repo, .. } = project;
    repo.require_check("test");
    let [kept, cancelled] = ["kept", "cancelled"].map(|branch| project.open(branch, &[branch]));
    let merge = |pull: &Pull, when_ready| ok(forge.merge(pull.number, &pull.head, Method::Squash, when_ready));
    repo.set_check(&kept.head, "test", Check::Running, "");
    refused(forge.merge(kept.number, &kept.head, Method::Squash, false), "");
    for pull in [&kept, &kept, &cancelled] {
        assert_eq!(merge(pull, true), Merge::Scheduled);
    }
    for _ in 0..2 {
        ok(forge.cancel_auto_merge(cancelled.number));
    }
    let says = |is_set| (repo.host.kind != Kind::Gitea).then_some(is_set);
    assert_eq!([&kept, &cancelled].map(|pull| ok(forge.pull(pull.number)).auto_merge), [says(true), says(false)]);

    repo.set_check(&cancelled.head, "test", Check::Passed, "");
    repo.set_check(&kept.head, "test", Check::Passed, "");
    project.pull_when(kept.number, |pull| pull.state == PullState::Merged);
    assert_eq!(repo.pull(cancelled.number).state, "open");
    assert_eq!(project.git(&["ls-tree", "--name-only", &project.fetch("main")]), "kept");
}

fn checks_and_reviews_are_read(project: &Project) {
    let Project { forge, repo, .. } = project;
    let pull = project.open("work", &["a"]);
    assert_eq!((ok(forge.checks(&pull)), ok(forge.threads(pull.number))), (vec![], vec![]));

    repo.set_check(&pull.head, "test", Check::Running, "");
    repo.set_check(&pull.head, "build", Check::Passed, "");
    repo.set_check(&pull.head, "deploy", Check::Running, "");
    repo.set_check(&pull.head, "test", Check::Failed, "expected 2, got 3");
    repo.set_check(&project.fetch("main"), "elsewhere", Check::Failed, "");
    let mut checks = ok(forge.checks(&pull));
    checks.sort_by_key(|check| check.state);
    let states: Vec<_> = checks.iter().map(|check| (&*check.name, check.state)).collect();
    assert_eq!(states, [("build", CheckState::Passed), ("deploy", CheckState::Running), ("test", CheckState::Failed)]);
    assert!(checks[2].url.as_ref().unwrap().starts_with(&repo.host.url));
    assert_eq!(ok(forge.check_log(&checks[2])), "expected 2, got 3");

    for (line, text) in [(1, "First"), (2, "Second"), (3, "Third"), (1, "Reply")] {
        repo.review(pull.number, "a", line, text);
    }
    repo.comment(pull.number, "Overall");
    let threads = ok(forge.threads(pull.number));
    let seen: Vec<_> = threads.iter().map(|thread| (thread.path.as_deref(), thread.line, thread.resolved)).collect();
    let on = |line| (Some("a"), Some(line), Some(false));
    assert_eq!(seen, [on(1), on(2), on(3), (None, None, None)]);
    assert_eq!(threads[0].comments, [remark(REVIEWER, "First"), remark(REVIEWER, "Reply")]);
    assert_eq!(threads[3].comments, [remark(REVIEWER, "Overall")]);
    assert_eq!(repo.comment_count(pull.number), 1);
}

fn a_public_repository_needs_no_token(private: &Project) {
    let public = private.public_twin();
    let pull = public.open("work", &["a"]);
    let url = public.repo.add_issue("Broken", "It fails", &["One", "Two", "Three"]);
    let Some((remote, Item::Issue(number))) = parse_link(&url) else { panic!("{url}") };
    let forge = public.forges.connect(&ok(public.forges.detect(&remote, None)).unwrap(), None);

    let issue = ok(forge.issue(number));
    assert_eq!((&*issue.title, &issue.url), ("Broken", &url));
    let [one, two, three] = ["One", "Two", "Three"].map(|text| remark(REVIEWER, text));
    assert_eq!(issue.remarks, [remark(OWNER, "It fails"), one, two, three]);
    let open: Vec<_> = ok(forge.open_issues()).into_iter().map(|topic| (topic.title, topic.url)).collect();
    assert_eq!(open, [("Broken".into(), url)]);
    assert_eq!(ok(forge.pull(pull.number)).head, pull.head);
    public.git(&["fetch", &remote, &forge.pull_ref(pull.number)]);
    assert!(denied(forge.set_body(pull.number, "")).contains("without a token"));

    private.repo.add_issue("Secret", "", &[]);
    assert_eq!(ok(private.forge.issue(1)).remarks, [remark(OWNER, "")]);
    denied(private.forge.pull(99));
    denied(private.forges.connect(&private.site, None).issue(1));
    let message = denied(private.forges.connect(&private.site, Some("wrong-token")).issue(1));
    assert!(message.contains("expiry") && !message.contains("wrong-token"), "{message}");
}
