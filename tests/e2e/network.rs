//! A worker's ways out. Every destination here is a server of the test's own, on loopback.

use serde_json::{Value, json};

use crate::harness::{Chat, Helper, KEY, Runtime, Setup, assert_contains};

/// Through the proxy, although the address is loopback.
fn curl(chat: &Chat, arguments: &str) -> String {
    chat.sh(&format!("curl -sS --noproxy '' {arguments} 2>&1 || true"))
}

fn seen(text: String) -> Value {
    serde_json::from_str(&text).unwrap_or_else(|_| panic!("{text}"))
}

on_each_runtime!(only_listed_private_addresses_are_reachable);

fn only_listed_private_addresses_are_reachable(runtime: Runtime) {
    let (open, closed) = (Helper::start("echo-server.mjs", &[]), Helper::start("echo-server.mjs", &[]));
    let server = Setup::new(runtime).with_config(&format!("outbound.allow = ['{}']", open.address())).start();
    server.project(&[]);
    let chat = server.chat("SAY: hi");
    for how in ["", "--proxytunnel"] {
        assert_eq!(seen(curl(&chat, &format!("{how} -d sent {}/path", open.url)))["body"], "sent");
    }
    for url in [closed.url.clone(), server.url("/healthz"), closed.url.replace("127.0.0.1", "localhost")] {
        assert_contains(curl(&chat, &url), "An admin can allow it");
        assert_contains(curl(&chat, &format!("--proxytunnel {url}")), "403");
    }
    assert_eq!(
        chat.exec(&format!("curl -s --noproxy '*' {}", open.url)).code,
        Some(7),
        "there is no way round the proxy"
    );
}

#[test]
fn the_hosts_proxy_and_registry_are_used_and_their_credentials_stay_outside() {
    let proxy = Helper::start("echo-server.mjs", &[]);
    let address = format!("http://me:proxy-password@{}", proxy.address());
    let setup =
        Setup::new(need!(Runtime::bubblewrap())).with_env("HTTP_PROXY", &address).with_env("HTTPS_PROXY", &address);
    let npmrc =
        "@team:registry=http://me:npm-password@packages.test/npm/\n//packages.test/npm/:_authToken=npm-password\n";
    std::fs::write(setup.dir.path().join(".npmrc"), npmrc).unwrap();
    let server = setup.start();
    server.project(&[]);
    let chat = server.chat("SAY: hi");

    assert_eq!(chat.sh("npm config get @team:registry"), "http://packages.test/npm/");
    let plain = seen(curl(&chat, "http://packages.test/npm/thing"));
    let tunnel = seen(curl(&chat, "--proxytunnel http://packages.test/"));
    assert_eq!(
        (&plain["url"], &tunnel["tunnel"]),
        (&"http://packages.test/npm/thing".into(), &"packages.test:80".into())
    );
    assert!(
        plain["headers"]["proxy-authorization"].is_string() && tunnel["headers"]["proxy-authorization"].is_string()
    );
    assert!(!chat.sh("env; cat /opt/toyon/network/npmrc").contains("-password"));
}

#[test]
fn a_registry_on_the_host_with_a_private_authority_works() {
    let setup = Setup::new(need!(Runtime::bubblewrap()));
    let folder = crate::harness::Repo(setup.dir.path().into());
    folder.sh("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost \
        -keyout key.pem -out cert.pem 2>/dev/null; cat key.pem cert.pem > both.pem");
    let both = format!("{}/both.pem", folder.path());
    let registry = Helper::start("echo-server.mjs", &[&both]);
    let url = registry.url.replace("http://127.0.0.1", "https://localhost");
    let mut setup = setup.with_env("npm_config_registry", &url).with_env("NODE_EXTRA_CA_CERTS", &both);
    setup.env.retain(|name, _| !name.eq_ignore_ascii_case("https_proxy"));
    let server = setup.start();
    server.project(&[]);
    let chat = server.chat("SAY: hi");
    assert_eq!(seen(chat.sh("npm ping --json --fetch-retries=0 2>/dev/null"))["details"]["url"], "/-/ping");
    assert!(!chat.sh("cat /opt/toyon/network/*").contains("PRIVATE KEY"));
}

#[test]
fn the_gateway_adds_the_key_to_inference_requests_only() {
    let provider = Helper::start("echo-server.mjs", &[]);
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_env("OPENAI_API_KEY", KEY);
    let server = setup.with_env("OPENAI_BASE_URL", &format!("{}/v1/", provider.url)).start();
    server.project(&[]);
    let chat = server.chat(
        "RUN: echo $OPENAI_BASE_URL > ~/openai; echo $ANTHROPIC_BASE_URL > ~/anthropic; echo $OPENAI_API_KEY > ~/key",
    );
    let post =
        |url: &str| chat.sh(&format!("curl -s --path-as-is -d '{{}}' -H \"authorization: Bearer $(cat ~/key)\" {url}"));

    let request = seen(post("$(cat ~/openai)/chat/completions"));
    assert_eq!(
        (&request["url"], &request["headers"]["authorization"]),
        (&"/v1/chat/completions".into(), &format!("Bearer {KEY}").into())
    );
    assert!(!post("$(cat ~/openai)/responses?status=403").contains(KEY), "a refusal that quotes the key is masked");
    for path in ["/files", "/responses/../files"] {
        assert_contains(post(&format!("$(cat ~/openai){path}")), "inference requests only");
    }
    assert_contains(post("$(cat ~/anthropic)/v1/messages"), "no key for Anthropic");
    assert_eq!(chat.sh("cat ~/key"), "toyon-placeholder");
}

#[test]
fn a_refusal_shows_in_the_chat_where_an_admin_can_allow_it() {
    let (wanted, open) = (Helper::start("echo-server.mjs", &[]), Helper::start("echo-server.mjs", &[]));
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_model();
    let server = setup.with_config(&format!("outbound.allow = ['{}']", open.address())).start();
    server.project(&[]);
    let chat = server.chat("SAY: hi");
    let searching = json!({ "tools": [{ "type": "web_search_20250305", "name": "web_search" }], "messages": [] });
    let ask_model = || chat.sh(&format!("curl -s 127.0.0.1:20998/anthropic/v1/messages -d '{searching}'"));
    ask_model();
    server.toyon(&["project", "outbound", "app", "allowlist"]).ok();
    ask_model();
    assert_eq!(
        server.model_requests().lines().map(|body| body.contains("web_search")).collect::<Vec<_>>(),
        [true, false]
    );

    for _twice in 0..2 {
        assert_contains(curl(&chat, &wanted.url), "does not let");
    }
    let refusals = chat.find(&json!({ "type": "outbound_refused" }));
    assert_eq!(
        json!(refusals.iter().map(|refusal| &refusal["allow"]).collect::<Vec<_>>()),
        json!([[wanted.address()]])
    );
    chat.ok("POST outbound", json!({ "allow": refusals[0]["allow"] }));
    assert_eq!(seen(curl(&chat, &wanted.url))["method"], "GET");

    server.toyon(&["project", "outbound", "app", "none", "not a host"]).refused(&["not a host"]);
    server.toyon(&["project", "outbound", "app", "none"]).ok();
    for url in [&wanted.url, &open.url] {
        assert_contains(curl(&chat, url), "does not let");
    }
}
