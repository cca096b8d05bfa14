use serde_json::{Value, json};

use crate::harness::{Ran, Runtime, Setup, assert_contains};

/// Its verdict, text and fix.
fn about(ran: &Ran, subject: &str) -> String {
    let findings: Vec<Value> = serde_json::from_str(&ran.stdout).unwrap();
    assert!(findings.iter().all(|finding| (finding["verdict"] == "ok") == finding["fix"].is_null()), "{findings:?}");
    let finding = findings.iter().find(|finding| finding["subject"] == subject).unwrap();
    format!("{} {} {}", finding["verdict"], finding["text"], finding["fix"])
}

#[test]
fn doctor_says_why_a_server_cannot_start_or_a_preview_connect() {
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_env("DOCKER_HOST", "unix:///nowhere");
    let mut server = setup.with_env("TOYON_RUNTIME", "docker").stopped();
    let ran = server.toyon(&["doctor", "--json"]);
    assert_eq!(ran.code, Some(1));
    assert_contains(about(&ran, "engine"), r#""failure" "No Docker engine answers"#);
    server.write_home("config.toml", "prot = 1");
    assert_contains(about(&server.toyon(&["doctor", "--json"]), "settings"), "unknown field `prot`");

    server.setup.env.insert("TOYON_RUNTIME".into(), "bubblewrap".into());
    server.write_home("config.toml", &server.config);
    server.start();
    server.project(&[("toyon.json", r#"{ "run": { "web": "echo no such module; exit 3" } }"#)]);
    let ran = server.toyon(&["doctor", "--json"]);
    assert_eq!(ran.code, Some(0), "{ran:?}");
    for subject in ["engine", "sandbox", "git", "agents", "front", "policy"] {
        assert!(about(&ran, subject).starts_with(r#""ok""#), "{ran:?}");
    }
    assert_contains(about(&ran, "keys"), "toyon agents login");
    let chat = server.chat("SAY: hi");
    chat.wait_for(json!({ "type": "server", "state": "failed" }));
    assert_contains(about(&server.toyon(&["doctor", "--json", &chat.id]), "preview"), "no such module");
}

#[test]
fn config_shows_the_running_servers_settings_and_their_sources() {
    let mut server = Setup::new(need!(Runtime::bubblewrap())).with_env("TOYON_WORKER_PROCESSES", "99").stopped();
    let shown = |server: &Setup| server.toyon(&["config"]).ok().split_whitespace().collect::<Vec<_>>().join(" ");
    let before = shown(&server);
    for row in ["worker.processes TOYON_WORKER_PROCESSES 99", "spares config.toml 0", "overlays default true"] {
        assert_contains(&before, row);
    }
    server.start();
    server.setup.env.remove("TOYON_WORKER_PROCESSES");
    assert_eq!(shown(&server), before);
}
