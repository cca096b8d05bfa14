//! The machine's managed policy.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};

use reqwest::Method;
use serde_json::json;

use crate::harness::{Runtime, Setup, assert_contains, column, skip};

#[test]
fn the_policy_governs_agents_plans_and_remote_access_and_fails_closed() {
    need!(rustix::process::geteuid().is_root().then_some(()).or_else(|| skip("root")));
    let (setup, folder) = Setup::new(need!(Runtime::bubblewrap())).with_config("host = 'toyon.example'").with_own_etc();
    let (server, file) = (setup.start(), folder.join("policy.json"));
    server.project(&[]);
    let agents = || column(&server.get("/agents"), "id");
    let answers_to = |host| server.api(Method::GET, "/me").header("host", host).send().unwrap().status() == 200;
    assert!(agents().as_array().unwrap().contains(&json!("scripted")) && answers_to("toyon.example"));
    server.toyon_reading("sk-ant-oat-made-up", &["agents", "login", "anthropic"]).ok();
    assert_eq!(server.get("/agents")[0]["unavailable"], json!(null));

    let policy = "\u{feff}{\r\n// Ours\r\n\"agents\": [\"claude\", \"scripted\"], \"customAgents\": false, \"planSignIn\": false, \"remote\": \"tailscale\",\r\n}";
    fs::write(&file, policy).unwrap();
    assert_eq!(agents(), json!(["claude"]));
    for agent in ["demo", "scripted"] {
        server.toyon(&["send", "--agent", agent, "hi"]).refused(&["not allowed", "/etc/toyon/policy.json"]);
    }
    // The plan that was stored before is no longer used.
    server.toyon(&["send", "--agent", "claude", "hi"]).refused(&["needs a key"]);
    server.toyon_reading("sk-ant-oat-made-up", &["agents", "login", "anthropic"]).refused(&["plan is not allowed"]);
    server.toyon(&["agents", "login", "openai", "--device-code"]).refused(&["plan is not allowed"]);
    server.toyon(&["remote", "toyon.example", "--caddyfile", "Caddyfile"]).refused(&["not allowed"]);
    server.kill();
    server.start();
    assert!(!answers_to("toyon.example") && answers_to("toyon.localhost"));

    let all_off = |cause| {
        let shown = server.toyon(&["policy", "--json"]).json();
        assert_contains(shown["problem"].to_string(), cause);
        let off = json!({ "updates": false, "deploy": false, "remote": "off", "agents": [], "customAgents": false, "planSignIn": false });
        assert_eq!((&shown["policy"], agents()), (&off, json!([])));
    };
    for (path, mode) in [(&file, 0o644), (&folder, 0o755)] {
        fs::set_permissions(path, Permissions::from_mode(mode | 0o020)).unwrap();
        all_off("writable by nobody else");
        fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    }
    fs::write(&file, r#"{ "customagents": false }"#).unwrap();
    all_off("customagents");
    chown(&file, Some(60998), None).unwrap();
    all_off("belong to root");
    for words in [&["update"][..], &["deploy", "fly", "up", "shop"], &["remote", "--tailscale"]] {
        server.toyon(words).refused(&["policy is not valid"]);
    }
}
