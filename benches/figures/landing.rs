//! A landing beside the git commands that do the same, and a checkpoint beside `git status`.

use std::io::{BufRead, BufReader};
use std::time::Instant;

use serde_json::{Value, json};

use crate::harness::{Chat, Repo, Server, http};
use crate::ready::wait_for_quiet;
use crate::{median, report};

const RUNS: usize = 7;

pub fn measure() {
    for files in [100, 100_000] {
        for route in ["merge", "push"] {
            let server = Server::plain().unwrap();
            let repo =
                Repo::create(server.dir.path().join("app"), &[(".gitignore", "node_modules\ndist\n*.log\n.env\n")]);
            (0..files).for_each(|n| {
                repo.write(format!("pkg{}/mod{}/{n}.ts", n / 2500, n / 50), &format!("export const n = {n};\n"))
            });
            repo.git("config gc.auto 0 && git add -A && git commit -qm Files && git repack -adq");
            let trunk = if route == "push" { repo.add_remote() } else { Repo(repo.0.clone()) };
            server.toyon(&["project", "add", trunk.path()]).ok();
            let chat = server.chat("SAY: hi");
            if files > 100 && route == "merge" {
                checkpoint(&chat, &repo);
            }
            land(&chat, &repo, &trunk, &format!("{route}, {files} files"));
        }
    }
}

pub fn time(work: impl FnOnce()) -> f64 {
    wait_for_quiet();
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e3
}

/// From a request until the event that ends it.
fn time_request(chat: &Chat, route: &str, body: Value, end: &str) -> f64 {
    let (client, token, url) = (http(), chat.server.token(), chat.server.url(&format!("/api/v1/chats/{}", chat.id)));
    let after = &chat.server.get(&format!("/chats/{}", chat.id))["last_seq"];
    let events = client.get(format!("{url}/events?after={after}")).bearer_auth(&token).send().unwrap();
    time(|| {
        client
            .post(format!("{url}/{route}"))
            .bearer_auth(&token)
            .json(&body)
            .send()
            .unwrap()
            .error_for_status()
            .unwrap();
        assert!(BufReader::new(events).lines().any(|line| line.unwrap().contains(&format!(r#""type":"{end}""#))));
    })
}

fn compare(what: &str, runs: Vec<[f64; 2]>) {
    let [own, plain] = [0, 1].map(|side| median(runs.iter().map(|run| run[side]).collect()));
    report(what, format!("{own:.0} ms, git {plain:.0} ms: {:.2}x", own / plain), Some((own <= 2.0 * plain, "2x")));
}

fn checkpoint(chat: &Chat, repo: &Repo) {
    let runs = (0..RUNS).map(|run| {
        let edit = format!("echo {run} > pkg0/mod0/1.ts");
        let own = time_request(chat, "shell", json!({ "command": edit }), "shell_ended");
        [own, time(|| drop(repo.sh(&format!("{edit}; git status"))))]
    });
    compare("A checkpoint after one edit, 100000 files", runs.collect());
    repo.git("checkout -q .");
}

/// The two take turns, so each finds that the trunk has moved.
fn land(chat: &Chat, repo: &Repo, trunk: &Repo, case: &str) {
    let clone = Repo(repo.0.with_file_name("clone"));
    repo.git(&format!(
        "clone -q -c user.name=Dev -c user.email=dev@example.test -c gc.auto=0 '{}' ../clone",
        trunk.path()
    ));
    let publish = if trunk.0 == repo.0 { "git -C ../app pull -q --ff-only ../clone main" } else { "git push -q" };
    let runs = (0..RUNS).map(|run| {
        clone.write("pkg0/mod0/2.ts", &run.to_string());
        let plain =
            time(|| drop(clone.sh(&format!("git add -A; git commit -qm Change; git pull -q --rebase; {publish}"))));
        chat.send(&format!("RUN: echo {run} > pkg0/mod0/3.ts")).ok();
        [time_request(chat, "land", json!({}), "landed"), plain]
    });
    compare(&format!("A landing, {case}"), runs.collect());
}
