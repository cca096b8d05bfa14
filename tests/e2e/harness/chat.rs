use reqwest::blocking::RequestBuilder;
use reqwest::header::SET_COOKIE;
use serde_json::Value;

use super::{Ran, Server, eventually, http};

pub struct Chat<'a> {
    pub server: &'a Server,
    pub id: String,
}

impl Chat<'_> {
    /// Sends a message and waits for its turn.
    pub fn send(&self, text: &str) -> Ran {
        self.server.toyon(&["send", "--chat", &self.id, "--wait", text])
    }

    pub fn queue(&self, text: &str) {
        self.server.toyon(&["send", "--chat", &self.id, text]).ok();
    }

    /// `toyon chat <verb> <id> --json`, then the rest of `words`.
    pub fn command(&self, words: &str) -> Ran {
        let words: Vec<_> = words.split(' ').collect();
        self.server.toyon(&[&["chat", words[0], &self.id, "--json"], &words[1..]].concat())
    }

    /// `route` follows `/chats/<id>/`.
    #[track_caller]
    pub fn get(&self, route: &str) -> Value {
        self.server.get(&format!("/chats/{}/{route}", self.id))
    }

    /// `request` is a method and a route, such as `PUT file`.
    pub fn call(&self, request: &str, body: Value) -> (u16, Value) {
        let (method, route) = request.split_once(' ').unwrap();
        self.server.call(method.parse().unwrap(), &format!("/chats/{}/{route}", self.id), body)
    }

    #[track_caller]
    pub fn ok(&self, request: &str, body: Value) -> Value {
        let (status, answer) = self.call(request, body);
        assert!((200..300).contains(&status), "{status} {answer}");
        answer
    }

    pub fn state(&self) -> String {
        self.command("show").json()["state"].as_str().unwrap().into()
    }

    pub fn wait_for_state(&self, state: &str) {
        eventually(state, || (self.state() == state).then_some(()));
    }

    pub fn exec(&self, script: &str) -> Ran {
        self.server.toyon(&["exec", &self.id, "--", "sh", "-ec", script])
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.exec(script).ok()
    }

    /// Every file, environment and argument list in its container that has one of `secrets`.
    pub fn files_holding(&self, secrets: &[&str]) -> String {
        // In brackets, a pattern does not match itself in an argument list.
        let patterns: String =
            secrets.iter().map(|secret| format!(" -e '[{}]{}'", &secret[..1], &secret[1..])).collect();
        self.sh(&format!(
            "find / \\( -path /proc -o -path /sys -o -path /dev -o -path /usr \\) -prune -o -type f -print0 2>/dev/null \
               | LC_ALL=C xargs -0 grep -ls {patterns} || true
             grep -ls {patterns} /proc/[0-9]*/environ /proc/[0-9]*/cmdline || true"
        ))
    }

    /// Sends a message through the API, and returns its event's number.
    pub fn post(&self, message: Value) -> u64 {
        self.ok("POST messages", message)["seq"].as_u64().unwrap()
    }

    /// The first such event after `seq`.
    #[track_caller]
    pub fn next(&self, seq: u64, pattern: Value) -> Value {
        eventually(&pattern.to_string(), || {
            self.find(&pattern).into_iter().find(|event| event["seq"].as_u64() > Some(seq))
        })
    }

    pub fn answer(&self, card: &Value, allows: bool) {
        let option = card["options"].as_array().unwrap().iter().find(|option| option["allows"] == allows).unwrap();
        self.ok("POST answers", serde_json::json!({ "card": card["id"], "option": option["id"] }));
    }

    pub fn land(&self) -> Ran {
        self.server.toyon(&["land", &self.id, "--json"])
    }

    /// Joins the queue without waiting, and returns its event's number.
    pub fn start_landing(&self) -> u64 {
        self.ok("POST land", serde_json::json!({}))["seq"].as_u64().unwrap()
    }

    /// Waits for turn `turn`, which Toyon starts, and returns all that its message says.
    #[track_caller]
    pub fn handed_over(&self, turn: u32) -> String {
        self.wait_for(serde_json::json!({ "type": "turn_ended", "turn": turn }));
        let id = &self.wait_for(serde_json::json!({ "type": "turn_started", "turn": turn }))["message"];
        let message = self.wait_for(serde_json::json!({ "type": "user_message", "id": id }));
        assert_eq!(message["by"]["name"], "Toyon");
        message.to_string()
    }

    pub fn changed_paths(&self) -> Vec<String> {
        let diff = self.command("diff").json();
        diff["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap().into()).collect()
    }

    /// The whole log, which is checked to have no gaps.
    pub fn events(&self) -> Vec<Value> {
        let lines = self.server.toyon(&["events", &self.id, "--json"]).ok();
        let events: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(events.iter().zip(1..).all(|(event, seq)| event["seq"] == seq), "{lines}");
        events
    }

    /// The events that have all of `pattern`'s fields.
    pub fn find(&self, pattern: &Value) -> Vec<Value> {
        let matches = |event: &Value| pattern.as_object().unwrap().iter().all(|(name, value)| event[name] == *value);
        self.events().into_iter().filter(matches).collect()
    }

    #[track_caller]
    pub fn wait_for(&self, pattern: Value) -> Value {
        eventually(&pattern.to_string(), || self.find(&pattern).pop())
    }

    /// All that the agent has said and not taken back.
    pub fn reply(&self) -> String {
        let events = self.events();
        let stands = |text: &&Value| {
            !events.iter().any(|event| event["type"] == "superseded" && event["message"] == text["message"])
        };
        events
            .iter()
            .filter(|event| event["type"] == "agent_text")
            .filter(stands)
            .map(|event| event["text"].as_str().unwrap())
            .collect()
    }

    /// A request to its preview, with no cookie.
    pub fn preview(&self, method: reqwest::Method, path: &str) -> RequestBuilder {
        http().request(method, self.server.url(path)).header("host", self.preview_host())
    }

    pub fn preview_host(&self) -> String {
        format!("{}.toyon.localhost:{}", self.id, self.server.port)
    }

    /// Follows `preview_url`, as whoever `shown` it was, and returns the cookie.
    pub fn cookie_from(&self, shown: Value) -> String {
        let path = shown["preview_url"].as_str().unwrap().split_once(&self.preview_host()).unwrap().1;
        let entered = self.preview(reqwest::Method::GET, path).send().unwrap();
        entered.headers()[SET_COOKIE].to_str().unwrap().split(';').next().unwrap().into()
    }

    pub fn cookie(&self) -> String {
        self.cookie_from(self.command("show").json())
    }

    pub fn visit(&self, path: &str) -> reqwest::blocking::Response {
        self.preview(reqwest::Method::GET, path).header("cookie", self.cookie()).send().unwrap()
    }
}

impl Drop for Chat<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.server.toyon(&["events", &self.id]).stdout;
            let lines: Vec<_> = log.lines().filter(|line| !line.contains(" agent_text ")).collect();
            eprintln!("The log of {}:\n{}", self.id, lines.join("\n"));
        }
    }
}
