//! Requests a second through a signed-in preview, and through Caddy to the same nginx.

use serde_json::json;

use crate::harness::{Repo, Runtime, Setup};
use crate::{median, report};

const NGINX: &str = "daemon off; pid /tmp/nginx.pid; error_log stderr; events {}
http {
  access_log off; keepalive_requests 1000000;
  client_body_temp_path /tmp/1; proxy_temp_path /tmp/2; fastcgi_temp_path /tmp/3; uwsgi_temp_path /tmp/4; scgi_temp_path /tmp/5;
  server { listen 127.0.0.1:21000; root /workspace; }
}";
const WRK: &str = "wrk -t1 -c32 -d5s";

pub fn measure() {
    let server = Setup::new(Runtime::bubblewrap().unwrap()).start();
    // Only the worker can reach its nginx, so Caddy and the load for it run there.
    let run = json!({ "web": "/usr/sbin/nginx -e stderr -c $PWD/nginx.conf", "caddy": "caddy reverse-proxy --from http://:$PORT --to 127.0.0.1:21000" });
    server.project(&[
        ("toyon.json", &json!({ "run": run }).to_string()),
        ("nginx.conf", NGINX),
        ("file", &"x".repeat(5000)),
    ]);
    let chat = server.chat("SAY: hi");
    chat.wait_for(json!({ "name": "caddy", "state": "ready" }));
    let signed_in =
        format!("{WRK} -H 'Host: {}' -H 'Cookie: {}' {}", chat.preview_host(), chat.cookie(), server.url("/file"));

    let rate = |output: String| {
        assert!(!output.contains("Non-2xx") && !output.contains("Socket errors"), "{output}");
        output.lines().find_map(|line| line.strip_prefix("Requests/sec:")).unwrap().trim().parse::<f64>().unwrap()
    };
    let inside = |port: u16| rate(chat.sh(&format!("{WRK} http://127.0.0.1:{port}/file")));
    let runs: Vec<_> =
        (0..3).map(|_| [inside(21000), inside(21001), rate(Repo(server.home()).sh(&signed_in))]).collect();
    let [direct, caddy, toyon] = [0, 1, 2].map(|column| median(runs.iter().map(|run| run[column]).collect()));
    report("nginx, direct", format!("{direct:.0} requests/s"), None);
    report(
        &format!("Through Caddy {}", chat.sh("caddy version | cut -d' ' -f1")),
        format!("{caddy:.0} requests/s"),
        None,
    );
    report(
        "Through a signed-in preview",
        format!("{toyon:.0} requests/s, {:.2}x Caddy", toyon / caddy),
        Some((toyon / caddy >= 2.0, "2x")),
    );
}
