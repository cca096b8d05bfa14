//! `toyon remote --tailscale`, against a stand-in for `tailscale`.

use reqwest::Method;
use serde_json::{Value, json};

use super::stand_in::StandIn;
use crate::harness::{Runtime, Server, Setup, assert_contains, http};
use crate::previews::{ECHO, RUN_ECHO};

const NAME: &str = "box.tail1234.ts.net";
const ON: &[&str] = &["remote", "--tailscale"];
const OFF: &[&str] = &["remote", "off"];

fn start(runtime: Runtime) -> (Server, StandIn) {
    let (setup, tailscale) = StandIn::add(Setup::new(runtime).with_config("previews.count = 2 # Mine"), "tailscale");
    (setup.start(), tailscale)
}

fn serving(port: u16) -> Value {
    let site = json!({ "Handlers": { "/": { "Proxy": "http://127.0.0.1:3000" } } });
    json!({ "TCP": { port.to_string(): { "HTTPS": true } }, "Web": { format!("{NAME}:{port}"): site } })
}

#[test]
fn it_serves_the_app_and_previews_and_touches_nobody_elses_entries() {
    let (server, tailscale) = start(need!(Runtime::bubblewrap()));
    let untouched = || assert_eq!(std::fs::read_to_string(server.home().join("config.toml")).unwrap(), server.config);
    for (state, reason) in [
        (json!({ "backend": "NeedsLogin", "serve": {} }), "tailscale up"),
        (json!({ "https": false, "serve": {} }), "no certificates"),
        (json!({ "operator": false, "serve": {} }), "--operator"),
        (json!({ "serve": serving(443) }), "port 443"),
        (json!({ "serve": serving(server.port + 2) }), "something else"),
        (json!({ "serve": { "TCP": { "443": { "TCPForward": "127.0.0.1:22" } } } }), "port 443"),
    ] {
        tailscale.reset(state.clone());
        server.toyon(ON).refused(&[reason]);
        assert_eq!(tailscale.state()["serve"], state["serve"]);
        untouched();
    }

    tailscale.reset(json!({ "serve": serving(8443) }));
    server.project(&[ECHO, RUN_ECHO]);
    let chat = server.chat("SAY: hi");
    assert_contains(server.toyon(ON).ok(), &format!("https://{NAME}/#code="));
    let site = format!("{NAME}:{}", server.port + 1);
    assert_eq!(tailscale.state()["serve"]["Web"][&site]["Handlers"]["/"]["Proxy"], server.url(""));

    // As Tailscale would pass them on.
    let through =
        |host: &str, path: &str| http().get(server.url(path)).header("host", host).header("x-forwarded-proto", "https");
    let shown = chat.command("show").json();
    let entry = shown["preview_url"].as_str().unwrap().strip_prefix(&format!("https://{site}")).unwrap();
    let cookie = through(&site, entry).send().unwrap().headers()["set-cookie"].to_str().unwrap().to_owned();
    assert_contains(&cookie, "Secure");
    let page =
        |host| through(host, "/x").header("cookie", cookie.split(';').next().unwrap()).send().unwrap().text().unwrap();
    assert_contains(page(&site), "/x");
    assert_contains(page(NAME), "<title>Toyon");

    server.toyon(OFF).ok();
    assert_eq!(tailscale.state()["serve"], serving(8443));
    assert_eq!(server.api(Method::GET, "/me").header("host", NAME).send().unwrap().status(), 403);
    untouched();
}

#[test]
#[ignore = "slow"]
fn a_failure_at_any_step_can_be_finished_or_undone() {
    let (server, tailscale) = start(need!(Runtime::bubblewrap()));
    let steps = |command| {
        tailscale.set("calls", json!([]));
        server.toyon(command).ok();
        (tailscale.calls().len(), tailscale.state()["serve"].clone())
    };
    tailscale.reset(json!({ "serve": serving(8443) }));
    let ((to_open, open), (to_close, closed)) = (steps(ON), steps(OFF));
    assert!(to_open > 3 && to_close > 3 && open != closed);
    for (failing, count, before) in [(ON, to_open, OFF), (OFF, to_close, ON)] {
        for (at, after) in (1..=count).flat_map(|at| [(at, false), (at, true)]) {
            for (next, result) in [(ON, &open), (OFF, &closed)] {
                server.toyon(before).ok();
                tailscale.set("fail", json!({ "at": at, "after": after }));
                server.toyon(failing).refused(&["made to fail"]);
                assert_eq!(&steps(next).1, result, "{failing:?} failed at {at}, then {next:?}");
            }
        }
    }
}
