//! How long a new chat takes to be ready, and what it costs to keep.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use procfs::{CurrentSI, KernelStats};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::harness::{Chat, Repo, Runtime, Server, Setup, clean_command, http};
use crate::{median, report};

const RUNS: usize = 9;
/// With the 58,000 or so that the app installs, ten times as many.
const MORE_FILES: &str = "node -e \"for (let p = 0; p < 5220; p++) { const d = 'node_modules/made-' + p; \
    fs.mkdirSync(d); for (let f = 0; f < 100; f++) fs.writeFileSync(d + '/' + f + '.js', 'export default ' + f) }\"";

pub fn measure(with_claude: bool, with_tenfold: bool) {
    let usual = usual_way();
    for runtime in [Runtime::bubblewrap(), Runtime::docker()].into_iter().flatten() {
        let name = runtime.name();
        let cold_target = if name == "docker" { 5.0 } else { 8.0 };
        let versus = |ms: f64| format!("{ms:.0} ms, {:.1}x the usual way", usual / ms);
        let server = start(&runtime, &["npm ci"]);
        let cases = [("from a spare", 1, 50.0), ("no spare", 0, cold_target)];
        let times = cases.map(|(case, spares, target)| {
            let ms = time_chats(&server, spares, "scripted");
            report(&format!("Ready, {case}, {name}"), versus(ms), Some((usual / ms >= target, &format!("{target}x"))));
            ms
        });
        footprint(&server, name);
        for (case, spares, _) in cases.into_iter().filter(|_| with_claude) {
            report(&format!("Ready, {case}, {name}, Claude Code"), versus(time_chats(&server, spares, "claude")), None);
        }
        drop(server);
        if with_tenfold {
            let server = start(&runtime, &["npm ci", MORE_FILES]);
            for ((case, spares, _), before) in cases.into_iter().zip(times) {
                let ms = time_chats(&server, spares, "scripted");
                let figure = format!("{ms:.0} ms, {:.2}x the above", ms / before);
                report(&format!("Ready, {case}, {name}, tenfold files"), figure, Some((ms / before <= 1.3, "1.3x")));
            }
        }
    }
}

/// A worktree, a copy of `node_modules`, an install, and Vite answering.
fn usual_way() -> f64 {
    let setup = Setup::new(Runtime::Bubblewrap);
    let repo = Repo::from_fixture(setup.dir.path().join("app"), "large-app");
    let shell = |script: &str| {
        let mut command = clean_command("sh");
        command.args(["-ec", script]).envs(&setup.env).current_dir(&repo.0).stdout(Stdio::null()).process_group(0);
        command.spawn().unwrap()
    };
    assert!(shell("npm ci --no-audit --no-fund").wait().unwrap().success());
    let (client, url) = (http(), format!("http://localhost:{}/", setup.port));
    let (mut times, mut alone) = (Vec::new(), Vec::new());
    for run in 0..5 {
        let vite = format!("cd ../{run}; exec node_modules/.bin/vite --port {}", setup.port);
        let prepare = format!(
            "git worktree add -q ../{run}; cp -a node_modules ../{run}; (cd ../{run}; npm install --no-audit --no-fund)"
        );
        for (script, times) in [
            (format!("{prepare}; {vite}"), &mut times),
            (format!("rm -r ../{run}/node_modules/.vite; {vite}"), &mut alone),
        ] {
            wait_for_quiet();
            let (started, mut child) = (Instant::now(), shell(&script));
            while !client.get(&url).send().is_ok_and(|response| response.status().is_success()) {
                assert!(child.try_wait().unwrap().is_none());
                std::thread::sleep(Duration::from_millis(5));
            }
            times.push(started.elapsed().as_secs_f64() * 1e3);
            wait_for_quiet();
            kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
            child.wait().unwrap();
        }
    }
    let size = repo.sh("echo $(du -sm ../0 | cut -f1) MB, $(find ../0 -type f | wc -l) files");
    report("The usual way", format!("{:.0} ms, {size}", median(times.clone())), None);
    report("  of which Vite's own start", format!("{:.0} ms", median(alone)), None);
    median(times)
}

fn start(runtime: &Runtime, prepare: &[&str]) -> Server {
    let server = Setup::new(runtime.clone()).with_model().start();
    let repo = Repo::from_fixture(server.dir.path().join("app"), "large-app");
    repo.write("toyon.local.json", &json!({ "prepare": prepare }).to_string());
    server.toyon(&["project", "add", repo.path()]).ok();
    server
}

fn time_chats(server: &Server, spares: u32, agent: &str) -> f64 {
    server.write_home("config.toml", &server.config.replace("spares = 0", &format!("spares = {spares}")));
    server.toyon(&["restart"]).ok();
    // The first builds the snapshot and installs the agent, and the second follows a chat with this agent.
    let times = (0..RUNS + 2).map(|_| {
        crate::harness::eventually("the spares", || (server.workers().len() == spares as usize).then_some(()));
        wait_for_quiet();
        let (chat, ms) = time_chat(server, agent);
        chat.command("archive").ok();
        ms
    });
    median(times.collect::<Vec<_>>().split_off(2))
}

/// From the request until the agent has begun its reply and the preview has served its page.
fn time_chat<'a>(server: &'a Server, agent: &str) -> (Chat<'a>, f64) {
    let (client, token, api) = (http(), server.token(), server.url("/api/v1/chats"));
    let started = Instant::now();
    let new = json!({ "project": "app", "agent": agent, "message": { "text": "SAY: ready" } });
    let sent: Value = client.post(&api).bearer_auth(&token).json(&new).send().unwrap().json().unwrap();
    let chat = Chat { server, id: sent["chat"].as_str().unwrap().into() };
    let get = |path: &str| client.get(format!("{api}/{}{path}", chat.id)).bearer_auth(&token).send().unwrap();
    let shown: Value = get("").json().unwrap();
    let visit = |path: &str| client.get(server.url(path)).header("host", chat.preview_host());
    let entry = shown["preview_url"].as_str().unwrap().split_once(&chat.preview_host()).unwrap().1;
    let cookie =
        visit(entry).send().unwrap().headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned();
    let page = visit("/").header("cookie", cookie).header("accept", "text/html").send().unwrap().text().unwrap();
    assert!(page.contains("/@vite/client"), "{page}");
    assert!(
        BufReader::new(get("/events")).lines().any(|line| line.unwrap().contains(r#""agent_text","text":"ready""#))
    );
    let elapsed = started.elapsed();
    (chat, elapsed.as_secs_f64() * 1e3)
}

fn footprint(server: &Server, name: &str) {
    let (chat, _) = time_chat(server, "scripted");
    wait_for_quiet();
    let kilobytes = Repo(server.home()).sh(&format!("du -skc copies/{0} chats/{0}.git | tail -1 | cut -f1", chat.id));
    let disk = kilobytes.parse::<f64>().unwrap() / 1024.0;
    report(
        &format!("Disk for an untouched chat, {name}"),
        format!("{disk:.1} MB, tracked files included"),
        Some((disk < 10.0, "10 MB")),
    );

    let megabytes = |process: &procfs::process::Process, field: &str| {
        process.smaps_rollup().unwrap().memory_map_rollup.0[0].extension.map[field] as f64 / f64::from(1 << 20)
    };
    let worker = megabytes(&server.workers()[0], "Pss");
    report(
        &format!("A lone worker's own memory, {name}"),
        format!("{worker:.1} MB PSS"),
        Some((worker < 10.0, "10 MB")),
    );
    let pid = server.toyon(&["start", "--json"]).json()["pid"].as_i64().unwrap() as i32;
    let control = megabytes(&procfs::process::Process::new(pid).unwrap(), "Rss");
    report(
        &format!("Idle control plane after those runs, {name}"),
        format!("{control:.1} MB RSS"),
        Some((control < 30.0, "30 MB")),
    );
    chat.command("archive").ok();
}

/// Until the machine has been nearly idle for a while, so that no run pays for the one before.
pub fn wait_for_quiet() {
    rustix::fs::sync();
    let busy_ms = || KernelStats::current().map(|stats| stats.total.user_ms() + stats.total.system_ms()).unwrap();
    for _ in 0..120 {
        let before = busy_ms();
        std::thread::sleep(Duration::from_millis(500));
        if busy_ms() - before < 60 {
            return;
        }
    }
}
