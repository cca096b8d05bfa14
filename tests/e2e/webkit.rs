//! Sign-in and a preview in WebKit, the engine of every browser on an iPhone.

use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::harness::{Server, clean_command, eventually, http, program, skip};

/// A session of W3C WebDriver, on a display of its own.
struct WebKit {
    session: String,
    processes: Vec<Child>,
}

impl WebKit {
    fn start(server: &Server) -> Option<Self> {
        program("WebKitWebDriver").and(program("Xvfb")).or_else(|| skip("WebKitWebDriver and Xvfb"))?;
        let mut screen = clean_command("Xvfb");
        screen.args(["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]);
        let mut screen = screen.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let display = std::io::read_to_string(screen.stdout.take().unwrap()).unwrap();
        // The last of the ports that the server has reserved.
        let port = server.port + 9;
        let mut driver = clean_command("WebKitWebDriver");
        driver
            .arg(format!("--port={port}"))
            .env("DISPLAY", format!(":{}", display.trim()))
            .env("HOME", server.dir.path());
        let driver = driver.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut browser = Self { session: format!("http://127.0.0.1:{port}/session"), processes: vec![driver, screen] };
        let opened = eventually("WebKit", || browser.command("", json!({ "capabilities": {} })));
        browser.session += &format!("/{}", opened["sessionId"].as_str().unwrap());
        browser.command("/window/rect", json!({ "width": 1440, "height": 900 }));
        Some(browser)
    }

    fn command(&self, path: &str, body: Value) -> Option<Value> {
        let response = http().post(format!("{}{path}", self.session)).json(&body).send().ok()?;
        Some(response.error_for_status().ok()?.json::<Value>().ok()?["value"].take())
    }

    #[track_caller]
    fn find(&self, xpath: &str) -> Value {
        eventually(xpath, || self.command("/element", json!({ "using": "xpath", "value": xpath })))
    }

    #[track_caller]
    fn act(&self, xpath: &str, action: &str, body: Value) {
        eventually(xpath, || {
            let element = self.find(xpath).as_object()?.values().next()?.as_str()?.to_owned();
            self.command(&format!("/element/{element}/{action}"), body.clone())
        });
    }
}

impl Drop for WebKit {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let script = json!({ "script": "return location.href + '\\n' + document.body.innerText", "args": [] });
            eprintln!("WebKit showed: {:?}", self.command("/execute/sync", script));
        }
        let _ = http().delete(&self.session).send();
        for process in &mut self.processes {
            let _ =
                rustix::process::kill_process(rustix::process::Pid::from_child(process), rustix::process::Signal::TERM);
            let _ = process.wait();
        }
    }
}

#[test]
#[ignore = "slow"]
fn sign_in_a_stream_and_a_preview_work() {
    let server = need!(Server::plain());
    let browser = need!(WebKit::start(&server));
    server.post("/projects/sample", Value::Null);
    for host in ["toyon.localhost", "127.0.0.1"] {
        let chat = server.chat("SAY: Hello from the agent");
        let link =
            server.sign_in_link().replace("toyon.localhost", host).replace("/#", &format!("/chats/{}#", chat.id));
        browser.command("/url", json!({ "url": link })).unwrap();
        browser.find("//*[@data-reply][contains(., 'Hello from the agent')]");
        browser.act("//textarea[@aria-label='Message']", "value", json!({ "text": "SAY: Streamed live" }));
        browser.act("//button[@aria-label='Send']", "click", json!({}));
        browser.find("//*[@data-reply][contains(., 'Streamed live')]");
        browser.command("/frame", json!({ "id": browser.find("//iframe[@title='Preview']") })).unwrap();
        browser.find("//h1[.='Untitled plant shop']");
        // In a tab of its own, it goes by name.
        browser.command("/url", json!({ "url": chat.command("show").json()["preview_url"] })).unwrap();
        browser.find("//h1[.='Untitled plant shop']");
    }
}
