//! Real dev servers in Chromium, addressed by name and by port.

use serde_json::json;

use crate::harness::browser::Chromium;
use crate::harness::{Chat, Repo, Runtime, Setup};

/// Runs `tests/browser/<fixture>.mjs` in two chats of that fixture, once for each way of addressing previews. The
/// server goes by a public name, which the browser alone resolves, to loopback.
fn check(fixture: &str, runtime: Runtime, prepare: impl FnOnce(&Repo)) {
    let chromium = need!(Chromium::find());
    let server = Setup::new(runtime).with_config("host = 'box.toyon.test'").start();
    let repo = Repo::from_fixture(server.dir.path().join("app"), fixture);
    prepare(&repo);
    server.toyon(&["project", "add", repo.path()]).ok();
    for by in ["name", "port"] {
        server.write_home("config.toml", &format!("{}previews.by = '{by}'", server.config));
        server.toyon(&["restart"]).ok();
        let chats: Vec<Chat> = (0..2).map(|_| server.chat("SAY: hi")).collect();
        let link = server.toyon(&["start", "--json"]).json()["sign_in_url"].as_str().unwrap().to_owned();
        chromium.run(&server, &format!("{fixture}.mjs"), &link, |request| match request {
            "chats" => json!({ "ids": [chats[0].id, chats[1].id], "byPort": by == "port" }).to_string(),
            command => chats[0].sh(command),
        });
        chats.iter().for_each(|chat| drop(chat.command("archive").ok()));
    }
}

#[test]
#[ignore = "slow"]
fn stock_vite_keeps_state_through_hot_updates() {
    check("vite-react", need!(Runtime::bubblewrap()), |repo| {
        drop(repo.git("rm -q toyon.json && git commit -qm 'No settings'"))
    });
}

#[test]
#[ignore = "slow"]
fn a_next_server_action_succeeds() {
    check("next-actions", need!(Runtime::bubblewrap()), |_| ());
}

#[test]
#[ignore = "slow"]
fn a_strict_python_app_with_its_own_api_works_on_a_phone() {
    check("python-shop", need!(Runtime::docker()), |_| ());
}
