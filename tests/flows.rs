//! Runs each script of `tests/browser/flows` in Chromium, on a server of its own, at a desk's size and at a phone's.
//! One named `*.desk.mjs` or `*.phone.mjs` runs at that size alone. A second size is left to `make test-slow`.

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "e2e/harness/mod.rs"]
mod harness;

use harness::browser::Chromium;
use harness::{Runtime, Setup};
use libtest_mimic::{Arguments, Failed, Trial};

/// In `make test`. Each takes about half a minute of a core, so the rest are left to `make test-slow`.
const QUICK: [&str; 14] = [
    "cards",
    "changes",
    "chat-list",
    "composer",
    "files",
    "landing",
    "new-project",
    "pick",
    "preview",
    "pull-request",
    "reconnect",
    "team",
    "terminal",
    "transcript",
];
/// Any other is tried on a phone first.
const MOSTLY_AT_A_DESK: [&str; 7] = ["changes", "comments", "compare", "files", "palette", "pick", "terminal"];

fn main() {
    let mut trials = Vec::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/flows")).unwrap() {
        let file = file.unwrap().file_name().into_string().unwrap();
        let (name, only) = file.split_once('.').unwrap();
        for size in ["desk", "phone"].into_iter().filter(|size| only == "mjs" || only.starts_with(size)) {
            let script = format!("flows/{file} {size}");
            let is_second = only == "mjs" && (size == "desk") != MOSTLY_AT_A_DESK.contains(&name);
            let trial = Trial::test(format!("{name}::{size}"), move || run(&script));
            trials.push(trial.with_ignored_flag(is_second || !QUICK.contains(&name)));
        }
    }
    let screenshots = || run("../../scripts/screenshots.mjs");
    trials.push(Trial::test("screenshots", screenshots).with_ignored_flag(true));
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn run(script: &str) -> Result<(), Failed> {
    let chromium = if ["notifications", "offline"].iter().any(|name| script.contains(name)) {
        Chromium::whole()
    } else {
        Chromium::find()
    };
    let Some((chromium, runtime)) = chromium.zip(Runtime::bubblewrap()) else { return Ok(()) };
    // A flow's push service and webhook are on loopback.
    let setup = Setup::new(runtime).with_config("outbound.allow = ['127.0.0.1']");
    std::fs::write(setup.dir.path().join(".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n").unwrap();
    let server = setup.start();
    chromium.run(&server, script, &server.sign_in_link(), |request| {
        match request {
            "kill the server" => server.kill(),
            "start the server" => server.start(),
            _ => panic!("{script} asked for {request:?}"),
        }
        String::new()
    });
    Ok(())
}
