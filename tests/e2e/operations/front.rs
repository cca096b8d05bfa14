//! Real TLS: Caddy with the files that `toyon remote` writes, and the server's own.

use std::net::Ipv4Addr;
use std::process::{Child, Stdio};

use reqwest::blocking::Client;
use reqwest::{Certificate, Url};
use serde_json::{Value, json};

use crate::harness::{
    Chat, Ran, Runtime, Server, Setup, assert_contains, clean_command, eventually, http, program, skip,
};
use crate::previews::{ECHO, RUN_ECHO};

struct Caddy(Child);

impl Caddy {
    /// Kept to loopback, and out of the machine's trust store.
    fn start(server: &Server) -> Self {
        let written = std::fs::read_to_string(server.dir.path().join("Caddyfile")).unwrap();
        let options = "admin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n";
        let options = format!("\n{{\n{options}http_port {}\n", server.port + 8);
        let text =
            if written.contains("\n{\n") { written.replacen("\n{\n", &options, 1) } else { options + "}\n" + &written };
        std::fs::write(server.dir.path().join("Caddyfile.run"), text).unwrap();
        let mut caddy = clean_command("caddy");
        caddy.args(["run", "--adapter", "caddyfile", "--config", "Caddyfile.run"]).current_dir(&server.dir);
        Self(caddy.env("HOME", server.dir.path()).stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Caddy {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn get(url: &str, authority: &str, cookie: &str) -> Option<reqwest::blocking::Response> {
    let name = Url::parse(url).unwrap().host_str().unwrap().to_owned();
    let client = Client::builder().tls_certs_only(Certificate::from_pem_bundle(&std::fs::read(authority).ok()?).ok()?);
    let client =
        client.no_proxy().resolve(&name, (Ipv4Addr::LOCALHOST, 0).into()).redirect(reqwest::redirect::Policy::none());
    client.build().unwrap().get(url).header("cookie", cookie).send().ok()
}

/// Returns its origin.
fn visit(chat: &Chat, authority: &str) -> String {
    let entry = chat.command("show").json()["preview_url"].as_str().unwrap().to_owned();
    let origin = Url::parse(&entry).unwrap().origin().ascii_serialization();
    let entered = eventually("a certificate", || get(&entry, authority, ""));
    let cookie = entered.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    assert_contains(get(&format!("{origin}/echoed"), authority, cookie).unwrap().text().unwrap(), "/echoed");
    assert_eq!(get(&origin, authority, "").unwrap().status(), 401);
    origin
}

fn front_findings(server: &Server) -> Value {
    let findings: Vec<Value> = serde_json::from_str(&server.toyon(&["doctor", "--json"]).stdout).unwrap();
    let own =
        findings.into_iter().filter(|finding| ["front", "previews"].contains(&finding["subject"].as_str().unwrap()));
    own.map(|finding| finding["verdict"].clone()).collect()
}

#[test]
fn caddy_serves_previews_from_a_pool_of_names_by_port_and_under_a_wildcard() {
    need!(program("caddy").or_else(|| skip("Caddy")));
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_config("previews.count = 2");
    let caddys =
        setup.dir.path().join(".local/share/caddy/pki/authorities/local/root.crt").to_str().unwrap().to_owned();
    let server = setup.with_env("SSL_CERT_FILE", &caddys).start();
    server.project(&[ECHO, RUN_ECHO]);
    let chats = ["one", "two", "three"].map(|word| server.chat(word));
    let site = format!("toyon.localhost:{}", server.port + 9);
    let remote = |more: &[&str]| server.toyon(&[&["remote", &site, "--caddyfile", "Caddyfile"], more].concat());

    std::fs::write(server.dir.path().join("Caddyfile"), "blog.example {\n}\n").unwrap();
    remote(&[]).refused(&["other sites"]);
    std::fs::remove_file(server.dir.path().join("Caddyfile")).unwrap();
    assert_contains(remote(&[]).ok(), &format!("https://{site}/#code="));
    assert_eq!(front_findings(&server), json!(["failure", "failure"]));
    let caddy = Caddy::start(&server);
    // However many chats there are, no more names than these ever need a certificate.
    assert_eq!(
        chats.each_ref().map(|chat| visit(chat, &caddys)),
        ["p1", "p2", "p1"].map(|name| format!("https://{name}.{site}"))
    );
    assert!(get(&format!("https://p3.{site}"), &caddys, "").is_none());
    assert_eq!(front_findings(&server), json!(["ok", "ok"]));
    drop(caddy);

    remote(&["--ports"]).ok();
    let caddy = Caddy::start(&server);
    assert_eq!(visit(&chats[1], &caddys), format!("https://toyon.localhost:{}", server.port + 2));
    drop(caddy);

    let [certificate, key, authority] = super::certificate(&server, "wild");
    remote(&["--wildcard", &certificate, &key]).ok();
    let _caddy = Caddy::start(&server);
    assert_eq!(visit(&chats[0], &authority), format!("https://{}.{site}", chats[0].id));
    let (file, own) =
        (server.dir.path().join("Caddyfile"), std::fs::read_to_string(server.dir.path().join("Caddyfile")).unwrap());
    std::fs::write(&file, format!("{own}blog.example {{\n}}\n")).unwrap();
    remote(&[]).refused(&["other sites"]);
    std::fs::write(&file, own).unwrap();
    server.toyon(&["remote", "off"]).ok();
    assert_eq!(std::fs::read_to_string(server.dir.path().join("Caddyfile")).unwrap(), "# No sites.\n");
    assert_eq!(get(&format!("https://{site}/api/v1/me"), &authority, "").unwrap().status(), 401);
}

#[test]
fn it_serves_a_certificate_itself_and_takes_up_a_renewed_one() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_config("host = 'mine.localhost' # Mine").start();
    server.project(&[ECHO, RUN_ECHO]);
    let chat = server.chat("SAY: hi");
    let ([certificate, key, authority], renewed) =
        (super::certificate(&server, "old"), super::certificate(&server, "new"));
    server
        .toyon(&["remote", "toyon.localhost", "--tls", &certificate, &renewed[1]])
        .refused(&["certificate for the key"]);
    let link = server.toyon(&["remote", "toyon.localhost", "--tls", &certificate, &key]).ok();
    assert_contains(link, &format!("https://toyon.localhost:{}/#code=", server.port));
    assert_eq!(visit(&chat, &authority), format!("https://{}", chat.preview_host()));

    // Half of a renewal changes nothing.
    std::fs::copy(&renewed[0], &certificate).unwrap();
    visit(&chat, &authority);
    std::fs::copy(&renewed[1], &key).unwrap();
    visit(&chat, &renewed[2]);
    server.toyon(&["remote", "off"]).ok();
    assert_eq!(std::fs::read_to_string(server.home().join("config.toml")).unwrap(), server.config);
    assert_eq!(http().get(server.url("/healthz")).send().unwrap().status(), 200);
}

#[test]
fn plain_http_is_only_for_this_machine_and_the_front() {
    need!(rustix::process::geteuid().is_root().then_some(()).or_else(|| skip("root")));
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_config("listen = '0.0.0.0'");
    let server = setup.with_config("front.from = ['192.0.2.2']").stopped();
    // In a network of its own, where these addresses are all on the loopback.
    let script = r#"ip link set lo up; for n in 1 2 3; do ip address add 192.0.2.$n dev lo; done
        "$0" start >/dev/null
        for n in 1 2 3; do curl -s -o /dev/null -w '%{http_code} ' --noproxy '*' --interface 192.0.2.$n "192.0.2.1:$TOYON_PORT/healthz"; done
        "$0" stop >/dev/null"#;
    let mut run = clean_command("unshare");
    run.args(["--net", "sh", "-ec", script]).arg(server.command(&[]).get_program()).envs(&server.env);
    assert_eq!(Ran::from(run.output().unwrap()).ok(), "200 200 403");
}
