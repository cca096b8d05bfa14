//! Starts each forge once, and gives every test a repository of its own there.

#[path = "../../../tests/e2e/harness/components.rs"]
#[allow(dead_code, reason = "the runtimes are not used here")]
mod components;
#[path = "../../../tests/support/hosted.rs"]
mod hosted;

mod conformance;
mod odd_hosts;
mod project;
mod quirks;
mod traffic;

use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Trial};

use self::hosted::Hosted;
use self::project::Project;

type Test = (&'static str, fn(&Project));

macro_rules! tests {
    ($($test:ident),+ $(,)?) => { &[$((stringify!($test), $test)),+] };
}
pub(crate) use tests;

fn on(forge: &str, program: &str, start: fn() -> Hosted, tests: &[&[Test]]) -> Vec<Trial> {
    let is_missing = components::program(program).is_none() && components::skip::<()>(program).is_none();
    let hosted = Arc::new(LazyLock::new(start));
    let trial = |(name, test): Test| {
        let hosted = hosted.clone();
        let run = move || {
            test(&Project::new(&hosted, name));
            Ok(())
        };
        Trial::test(format!("{forge}::{name}"), run).with_ignored_flag(is_missing)
    };
    tests.concat().into_iter().map(trial).collect()
}

fn main() -> std::process::ExitCode {
    let mut arguments = Arguments::from_args();
    // They mostly wait.
    arguments.test_threads.get_or_insert(6);
    let mut trials = on("gitea", "gitea", Hosted::gitea, &[conformance::ALL, quirks::GITEA]);
    trials.extend(on("github", "node", Hosted::github, &[conformance::ALL, traffic::ALL, quirks::GITHUB]));
    let gitlab = || Hosted::gitlab_under("/code");
    trials.extend(on("gitlab", "node", gitlab, &[conformance::ALL, traffic::ALL, quirks::GITLAB]));
    trials.extend(odd_hosts::ALL.iter().map(|&(name, test)| {
        Trial::test(format!("odd_hosts::{name}"), move || {
            test();
            Ok(())
        })
    }));
    libtest_mimic::run(&arguments, trials).exit_code()
}
