//! Pages, ETags and rate limits, on the stand-ins.

use serde_json::json;
use toyon_forge::Error;

use crate::hosted::{Check, Kind};
use crate::project::{Project, denied, error, ok};

pub const ALL: &[crate::Test] = crate::tests![
    a_list_has_the_latest_fifty,
    what_is_unchanged_is_not_sent_again,
    a_page_after_a_full_one_is_found,
    a_limited_token_sends_nothing,
    a_long_log_is_cut_to_its_end,
];

fn a_list_has_the_latest_fifty(project: &Project) {
    for number in 1..=55 {
        project.repo.add_issue(&number.to_string(), "", &[]);
    }
    let numbers: Vec<_> = ok(project.forge.open_issues()).iter().map(|topic| topic.number).collect();
    assert_eq!(numbers, Vec::from_iter((6..=55).rev()));
}

fn what_is_unchanged_is_not_sent_again(project: &Project) {
    for title in ["One", "Two", "Three"] {
        project.repo.add_issue(title, "", &[]);
    }
    let first = ok(project.forge.open_issues());
    assert_eq!(project.statuses(), [200, 200]);
    let again = project.forges.connect(&project.site, Some(&project.repo.host.token));
    assert_eq!((ok(again.open_issues()), project.statuses()), (first, vec![304, 304]));
    denied(project.forges.connect(&project.site, None).open_issues());

    project.repo.add_issue("Four", "", &[]);
    assert_eq!(ok(again.open_issues()).len(), 4);
}

fn a_page_after_a_full_one_is_found(project: &Project) {
    project.switch(json!({ "pageSize": 100 }));
    let pull = project.open("work", &["a"]);
    let comment = |number: usize| project.repo.comment(pull.number, &number.to_string());
    // Among its comments GitLab has a note of its own.
    let full = if project.repo.host.kind == Kind::Gitlab { 99 } else { 100 };
    (0..full).for_each(comment);
    assert_eq!(ok(project.forge.threads(pull.number)).len(), full);
    comment(full);
    assert_eq!(ok(project.forge.threads(pull.number)).len(), full + 1);
}

fn a_limited_token_sends_nothing(private: &Project) {
    let project = private.public_twin();
    project.switch(json!({ "rateLimit": "secondary" }));
    assert!(matches!(error(project.forge.open_issues()), Error::RateLimited(wait) if wait.as_secs() == 600));
    project.switch(json!({ "rateLimit": null }));
    let again = project.forges.connect(&project.site, Some(&project.repo.host.token));
    assert!(matches!(error(again.set_body(1, "")), Error::RateLimited(_)));
    assert_eq!(project.statuses().len(), 1);
    assert!(ok(project.forges.connect(&project.site, None).open_issues()).is_empty());
}

fn a_long_log_is_cut_to_its_end(project: &Project) {
    let pull = project.open("work", &["a"]);
    let log = format!("{}the cause", "noise\n".repeat(200_000));
    project.repo.set_check(&pull.head, "test", Check::Failed, &log);
    let end = ok(project.forge.check_log(&ok(project.forge.checks(&pull))[0]));
    assert!(end.len() == 64 << 10 && log.ends_with(&end));
}
