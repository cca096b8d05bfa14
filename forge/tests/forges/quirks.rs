//! What only some forges do.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use toyon_forge::{Error, Forges, Merge, NewPull};
use toyon_proto::api::{CheckState, ForgeKind};
use toyon_proto::settings::Method;

use crate::hosted::Check;
use crate::project::{Project, error, new_pull, ok, refused};
use crate::{Test, tests};

pub const GITEA: &[Test] = tests![an_ssh_remote_is_placed_by_a_hint, long_lists_are_read_whole];
pub const GITHUB: &[Test] = tests![
    a_merge_queue_is_joined_and_left,
    writes_are_a_second_apart,
    each_kind_of_limit_gives_its_wait,
    checks_come_from_apps_and_statuses,
    a_fine_grained_token_sees_jobs,
    a_fork_is_not_taken_for_our_branch,
    a_resolved_thread_says_so,
    a_missing_branch_is_named_as_the_cause,
];
pub const GITLAB: &[Test] = tests![
    a_description_runs_no_commands,
    a_default_to_squash_is_overruled,
    a_merged_results_pipeline_counts_for_its_own_head,
    a_fork_is_not_taken_for_our_branch,
    a_resolved_thread_says_so,
    a_missing_branch_is_named_as_the_cause,
];

fn an_ssh_remote_is_placed_by_a_hint(project: &Project) {
    let Project { repo, forges, .. } = project;
    let key = project.clone.path().join(".git/key");
    let mut keygen = crate::hosted::command("ssh-keygen", project.clone.path());
    assert!(keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key).status().unwrap().success());
    repo.add_deploy_key(&std::fs::read_to_string(key.with_extension("pub")).unwrap());
    let options = "-F none -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no -o IdentitiesOnly=yes";
    let ssh = format!("core.sshCommand=ssh {options} -i {}", key.display());
    assert!(project.git(&["-c", &ssh, "ls-remote", &repo.ssh_url()]).contains("refs/heads/main"));

    let site = ok(forges.detect(&repo.ssh_url(), Some((ForgeKind::Gitea, Some(&repo.host.url)))));
    assert_eq!(site.as_ref(), Some(&project.site));
}

fn long_lists_are_read_whole(project: &Project) {
    let pull = project.open("work", &["a"]);
    for number in 0..51 {
        project.repo.set_check(&pull.head, &number.to_string(), Check::Passed, "");
        project.repo.comment(pull.number, &number.to_string());
    }
    assert_eq!((ok(project.forge.checks(&pull)).len(), ok(project.forge.threads(pull.number)).len()), (51, 51));
}

fn a_merge_queue_is_joined_and_left(project: &Project) {
    project.switch(json!({ "hasMergeQueue": true }));
    let pull = project.open("work", &["a"]);
    for _ in 0..2 {
        assert_eq!(ok(project.forge.merge(pull.number, &pull.head, Method::Squash, false)), Merge::Scheduled);
    }
    assert_eq!(ok(project.forge.pull(pull.number)).auto_merge, Some(true));
    ok(project.forge.cancel_auto_merge(pull.number));
    assert_eq!(ok(project.forge.pull(pull.number)).auto_merge, Some(false));
}

fn writes_are_a_second_apart(project: &Project) {
    project.push("work", &["a"]);
    let started = Instant::now();
    let pull = ok(project.forge.open_pull(&new_pull("work")));
    ok(project.forges.connect(&project.site, Some(&project.repo.host.token)).set_body(pull.number, "New"));
    // Only a lower bound, which no load on the machine can break.
    assert!(started.elapsed() >= Duration::from_secs(1));
}

fn each_kind_of_limit_gives_its_wait(project: &Project) {
    for (limit, seconds) in [("primary", 1500..=1800), ("secondary", 600..=600), ("silent", 60..=60)] {
        project.switch(json!({ "rateLimit": limit }));
        let connect = || Forges::default().connect(&project.site, Some(&project.repo.host.token));
        // The first is REST, and the second GraphQL.
        for error in [error(connect().pull(1)), error(connect().threads(1))] {
            assert!(matches!(error, Error::RateLimited(wait) if seconds.contains(&wait.as_secs())), "{limit}: {error}");
        }
    }
}

fn set_failed_check(project: &Project, commit: &str, mut fields: Value) {
    (fields["commit"], fields["state"]) = (commit.into(), "failed".into());
    project.repo.control("setCheck", fields);
}

fn checks_come_from_apps_and_statuses(project: &Project) {
    let pull = project.open("work", &["a"]);
    set_failed_check(project, &pull.head, json!({ "name": "lint", "source": "app", "log": "2 warnings" }));
    let status = json!({ "name": "size", "source": "status", "log": "Too big", "url": "javascript:alert(1)" });
    set_failed_check(project, &pull.head, status);
    let checks = ok(project.forge.checks(&pull));
    let logs: Vec<_> = checks.iter().map(|check| ok(project.forge.check_log(check))).collect();
    assert_eq!(logs, ["2 warnings", "Too big"]);
    assert_eq!(checks[1].url, None);
}

fn a_fine_grained_token_sees_jobs(project: &Project) {
    let pull = project.open("work", &["a"]);
    project.repo.set_check(&pull.head, "test", Check::Failed, "");
    let as_check_runs = ok(project.forge.checks(&pull));
    project.switch(json!({ "hidesCheckRuns": true }));
    assert_eq!((as_check_runs.len(), ok(project.forge.checks(&pull))), (1, as_check_runs));
}

fn a_fork_is_not_taken_for_our_branch(project: &Project) {
    let head = project.push("work", &["a"]);
    let theirs = project.repo.control("openFromFork", json!({ "branch": "work", "title": "Theirs" })).as_u64().unwrap();
    assert!(ok(project.forge.pull(theirs)).from_fork);
    assert_eq!(project.fetch(&project.forge.pull_ref(theirs)), head);
    let ours = project.open("work", &["b"]);
    project.repo.set_body(theirs, "Changed last");
    assert_ne!(ours.number, theirs);
    assert_eq!(ok(project.forge.open_pull(&new_pull("work"))).number, ours.number);
}

fn a_resolved_thread_says_so(project: &Project) {
    let pull = project.open("work", &["a"]);
    project.repo.review(pull.number, "a", 1, "Why?");
    project.repo.control("resolveThreads", json!({ "number": pull.number }));
    assert_eq!(ok(project.forge.threads(pull.number))[0].resolved, Some(true));
}

fn a_missing_branch_is_named_as_the_cause(project: &Project) {
    let field = if project.site.kind == ForgeKind::Github { "field head" } else { "source_branch does not exist" };
    refused(project.forge.open_pull(&new_pull("unpushed")), field);
}

fn a_description_runs_no_commands(project: &Project) {
    project.push("work", &["a"]);
    let body = "/close\n\nSee\n/usr/bin\n  /merge now";
    let pull = ok(project.forge.open_pull(&NewPull { body, ..new_pull("work") }));
    assert_eq!(pull.body, body);
    assert_eq!(project.repo.pull(pull.number).body, "\\/close\n\nSee\n/usr/bin\n  \\/merge now");
    ok(project.forge.set_body(pull.number, "Done\r\n/\rCLOSE"));
    assert_eq!(project.repo.pull(pull.number).state, "open");
}

fn a_default_to_squash_is_overruled(project: &Project) {
    project.switch(json!({ "squashesByDefault": true }));
    let pull = project.open("work", &["a"]);
    assert_eq!(ok(project.forge.merge(pull.number, &pull.head, Method::Merge, false)), Merge::Done);
    assert_eq!(project.git(&["rev-parse", &format!("{}^2", project.fetch("main"))]), pull.head);
}

fn a_merged_results_pipeline_counts_for_its_own_head(project: &Project) {
    let pull = project.open("work", &["a"]);
    let merge = project.git(&["commit-tree", "-p", "main", "-p", "work", "-m", "Test", "work^{tree}"]);
    project.git(&["push", "origin", &format!("{merge}:refs/heads/tested")]);
    set_failed_check(project, &merge, json!({ "name": "needed" }));
    set_failed_check(project, &merge, json!({ "name": "optional", "isOptional": true }));
    project.switch(json!({ "testsMergedResults": true }));
    let states: Vec<_> = ok(project.forge.checks(&pull)).iter().map(|check| check.state).collect();
    assert_eq!(states, [CheckState::Failed, CheckState::Passed]);

    project.push("work", &["b"]);
    assert_eq!(ok(project.forge.checks(&ok(project.forge.pull(pull.number)))), []);
}
