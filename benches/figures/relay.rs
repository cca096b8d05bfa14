//! An agent's chunks on their way to a client, beside Rivet's sandbox-agent; and what the gateway adds to a reply.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{KEY, Ran, Runtime, Server, Setup, clean_command, eventually, http};
use crate::{median, report};

const RIVAL: &str = "@sandbox-agent/cli-linux-x64@0.4.2";
const ROUNDS: usize = 5;

fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/relay").join(name)
}

fn node(name: &str, args: &[&str]) -> Value {
    Ran::from(clean_command("node").arg(script(name)).args(args).output().unwrap()).json()
}

pub fn measure() {
    let setup = Setup::new(Runtime::bubblewrap().unwrap()).with_model();
    let source = fs::read_to_string(script("agent.mjs")).unwrap();
    let agent = json!({ "command": "node", "args": ["--input-type=module", "--eval", source] });
    setup.write_home("agents.json", &json!({ "scripted": agent }).to_string());
    let server = setup.start();
    server.project(&[]);
    let chat = server.chat("1 0");
    let (mut rival, rival_url) = start_rival(&server);

    let mut session = 0;
    let mut both = |count: &str, pause: &str| {
        session += 1;
        let own = node(
            "listen.mjs",
            &["toyon", &server.url(&format!("/api/v1/chats/{}", chat.id)), &server.token(), count, pause],
        );
        eventually("the turn's end", || (chat.state() == "idle").then_some(()));
        [own, node("listen.mjs", &["sandbox-agent", &format!("{rival_url}/v1/acp/{session}"), "-", count, pause])]
    };
    let figure = |rounds: &[[Value; 2]], name: &str| {
        [0, 1].map(|side| rounds.iter().map(|round| round[side][name].as_f64().unwrap()).collect::<Vec<_>>())
    };
    let bursts: Vec<_> = (0..ROUNDS).map(|_| both("200000", "0")).collect();
    let ([own, theirs], lost) =
        (figure(&bursts, "rate").map(median), figure(&bursts, "lost").map(|lost| lost.iter().sum::<f64>()));
    report(
        "Chunks a second: Toyon, sandbox-agent",
        format!("{own:.0}, {theirs:.0}: {:.1}x", own / theirs),
        Some((own >= 2.0 * theirs, "2x")),
    );
    report("Chunks lost of a million", format!("{}, {}", lost[0], lost[1]), Some((lost[0] == 0.0, "none")));
    let [own, theirs] = figure(&(0..ROUNDS).map(|_| both("2500", "2")).collect::<Vec<_>>(), "p99").map(median);
    report("p99 at 500 chunks a second", format!("{own:.2} ms, {theirs:.2} ms"), Some((own < 5.0, "5 ms")));
    let _ = (rival.kill(), rival.wait());

    let source = fs::read_to_string(script("first-token.mjs")).unwrap();
    let through =
        ["node", "--input-type=module", "--eval", &source, "http://127.0.0.1:20998/anthropic/v1/messages", "-"];
    let added = (0..ROUNDS).map(|_| {
        let direct = node("first-token.mjs", &[&format!("{}/v1/messages", server.env["ANTHROPIC_BASE_URL"]), KEY]);
        server.toyon(&[&["exec", &chat.id, "--"], &through[..]].concat()).json().as_f64().unwrap()
            - direct.as_f64().unwrap()
    });
    let added = median(added.collect());
    report("Added to a first token by the gateway", format!("{added:.2} ms"), Some((added < 2.0, "2 ms")));
}

fn start_rival(server: &Server) -> (std::process::Child, String) {
    let home = server.dir.path().join("rival");
    let programs = home.join(".local/share/sandbox-agent/bin");
    fs::create_dir_all(programs.join("agent_processes")).unwrap();
    for name in ["claude", "agent_processes/claude-acp"] {
        fs::write(programs.join(name), format!("#!/bin/sh\nexec node '{}'\n", script("agent.mjs").display())).unwrap();
        fs::set_permissions(programs.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut npm = clean_command("npm");
    npm.args(["install", "--ignore-scripts", "--prefix", ".", RIVAL]).envs(&server.env).current_dir(&home);
    Ran::from(npm.output().unwrap()).ok();
    let program = home.join("node_modules/@sandbox-agent/cli-linux-x64/bin/sandbox-agent");
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    // The last of the ports that the server has reserved.
    let port = (server.port + 9).to_string();
    let mut rival = clean_command(program);
    rival.args(["server", "--no-token", "--no-telemetry", "--host", "127.0.0.1", "--port", &port]);
    rival.env("HOME", &home).env("SANDBOX_AGENT_REQUIRE_PREINSTALL", "1").stdout(Stdio::null()).stderr(Stdio::null());
    let (rival, url) = (rival.spawn().unwrap(), format!("http://127.0.0.1:{port}"));
    eventually("sandbox-agent", || http().get(format!("{url}/v1/health")).send().ok());
    (rival, url)
}
