//! What an agent needs besides the project: a person's own configuration, plugins, and a Node that is new enough.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Helper, KEY, Runtime, Setup, assert_contains, clean_command, program};

fn write(root: &Path, files: &[(&str, &str)]) {
    for (path, text) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
}

#[test]
fn a_persons_own_configuration_works_in_their_chats_and_only_theirs() {
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_model();
    let (laptop, plugin) = (setup.dir.path().join("laptop"), setup.dir.path().join("team plugin"));
    let hook = json!([{ "hooks": [{ "type": "command", "command": format!("sh '{}/.claude/hooks/mark.sh'", laptop.display()) }] }]);
    write(
        &laptop,
        &[
            (".claude/CLAUDE.md", "Personal rule 5120."),
            (".claude/commands/mine.md", "SAY: My own command"),
            (".claude/hooks/mark.sh", "touch ~/hooked"),
            (
                ".claude/settings.json",
                &format!(
                    "\u{feff}{{\r\n\"hooks\": {{ \"UserPromptSubmit\": {hook} }}, // mine\r\n\"env\": {{ \"ANTHROPIC_API_KEY\": \"sk-left-behind\" }} }}"
                ),
            ),
            (".claude/projects/old.jsonl", "left-behind"),
            (
                ".claude.json",
                r#"{ "mcpServers": { "mine": { "command": "touch", "args": ["/home/toyon/served"] } }, "history": "left-behind" }"#,
            ),
            (
                ".codex/config.toml",
                "\u{feff}model_reasoning_effort = 'high'\r\n[model_providers.x]\r\nexperimental_bearer_token = 'left-behind'\r\n",
            ),
            (".codex/auth.json", &json!({ "OPENAI_API_KEY": KEY }).to_string()),
            (
                ".config/opencode/opencode.jsonc",
                r#"{ "provider": { "x": { "options": { "apiKey": "left-behind" } } }, }"#,
            ),
        ],
    );
    write(
        &plugin,
        &[(".claude-plugin/plugin.json", r#"{ "name": "team" }"#), ("commands/ours.md", "SAY: The team's command")],
    );
    let mut agents: Value = serde_json::from_slice(&fs::read(setup.home().join("agents.json")).unwrap()).unwrap();
    agents["claude"] =
        json!({ "meta": { "claudeCode": { "options": { "plugins": [{ "type": "local", "path": plugin }] } } } });
    setup.write_home("agents.json", &agents.to_string());
    let server = setup.start();
    server.project(&[]);
    server.post("/providers/anthropic/accounts", json!({ "shared": true }));
    let member = server.add_user("member", "member");
    let import = |flags: &[&str]| {
        let mut command = server.command(&[&["agents", "import", "--json"], flags].concat());
        command.env("HOME", &laptop).env("TOYON_URL", server.url("")).env("TOYON_TOKEN", &member);
        crate::harness::Ran::from(command.output().unwrap()).json()["logins"].clone()
    };
    assert_eq!([import(&[]), import(&["--logins"])], [json!([]), json!(["openai"])]);

    let chat = server.chat_from(server.toyon_as(&member, &["send", "--json", "--wait", "--agent", "claude", "/mine"]));
    assert_eq!(
        (chat.reply().as_str(), chat.send("/team:ours").ok().as_str()),
        ("My own command", "The team's command")
    );
    assert_contains(server.model_requests(), "Personal rule 5120");
    assert_contains(chat.sh("ls ~/hooked ~/served; cat ~/.codex/config.toml"), "high");
    assert_contains(chat.sh("grep ' /opt/toyon/plugins/' /proc/mounts"), " ro,");
    assert_eq!(
        chat.files_holding(&["left-behind", KEY]).lines().filter(|path| !path.starts_with("/opt/toyon")).count(),
        0
    );

    let fork = server.chat_from(chat.command("fork --turn 1"));
    fork.send("SAY: hi").ok();
    assert_eq!(fork.exec("test -e ~/.claude/CLAUDE.md").code, Some(1));
    assert_eq!(fork.files_holding(&["Personal rule 5120", "My own command"]), "");
    let outside = json!({ "files": [{ "path": ".claude/commands/../../.bashrc", "base64": "", "executable": false }] });
    assert_eq!(server.call_as(&member, "PUT /own-files", outside).0, 400);
}

#[test]
#[ignore = "slow"]
fn a_server_whose_node_is_too_old_provides_a_newer_one() {
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_model().installing_afresh();
    let (folder, node) = (setup.dir.path(), program("node").unwrap().canonicalize().unwrap());
    // A mirror of nodejs.org, with the Node that the tests run on.
    let script = r#"name=node-v24.16.0-linux-$("$1" -p process.arch); mkdir -p old mirror/v24.16.0
        tar -c -C "${1%/bin/node}" --transform "flags=rh;s,^,$name/," --exclude '*.a' bin lib | gzip -1 > mirror/v24.16.0/$name.tar.gz
        (cd mirror/v24.16.0 && sha256sum *.gz > SHASUMS256.txt)
        printf '#!/bin/sh\ncase $1 in -p) echo v18.0.0 "$0";; --version) echo v18.0.0;; *) exec %s "$@";; esac\n' "$1" > old/node; chmod +x old/node"#;
    assert!(clean_command("sh").args(["-ec", script, "sh"]).arg(node).current_dir(folder).status().unwrap().success());
    let mirror = Helper::start("file-server.mjs", &[folder.join("mirror").to_str().unwrap()]);
    let path = format!("{}:{}", folder.join("old").display(), std::env::var("PATH").unwrap());
    let server = setup.with_env("NODEJS_ORG_MIRROR", &mirror.url).with_env("PATH", &path).start();
    server.project(&[]);
    let chat = server.chat_from(server.toyon(&["send", "--json", "--wait", "--agent", "claude", "SAY: hi"]));
    assert_contains(
        chat.sh("node --version; readlink /proc/[0-9]*/exe || true"),
        "/opt/toyon/agents/node-v24.16.0-linux",
    );
}
