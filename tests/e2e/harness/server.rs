use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::process::{clean_command, in_tests};
use super::{Chat, Helper, PATIENCE, Ran, Repo, Runtime, eventually, installs};

/// The made-up key that the scripted model server insists on.
pub const KEY: &str = "sk-made-up-7f3a9c";

const READ_THE_POLICY: [&str; 4] = ["serve", "update", "deploy", "remote"];

/// A server that has not started yet, with a scratch HOME.
pub struct Setup {
    pub dir: TempDir,
    pub port: u16,
    pub env: BTreeMap<String, String>,
    /// Lines of `config.toml`, with dotted keys.
    pub config: String,
    user: Option<u32>,
    shares_installs: bool,
    binary: PathBuf,
    /// Files that those commands alone see in `/etc`.
    etc: Option<PathBuf>,
    model: Option<Helper>,
    _port_lock: File,
}

impl Setup {
    pub fn new(runtime: Runtime) -> Self {
        // With a space and an accent, as people's folders have.
        let dir = tempfile::Builder::new().prefix("toyon é ").tempdir().unwrap();
        let (port, _port_lock) = reserve_port();
        let mut env = BTreeMap::from([
            ("HOME".into(), dir.path().to_str().unwrap().into()),
            ("TOYON_PORT".into(), port.to_string()),
            ("TOYON_RUNTIME".into(), runtime.name().into()),
        ]);
        // So that npm finds its registry as it does for the person who runs the tests.
        let network = ["HTTPS_PROXY", "https_proxy", "NODE_EXTRA_CA_CERTS", "npm_config_registry"];
        env.extend(network.into_iter().filter_map(|name| Some((name.into(), std::env::var(name).ok()?))));
        if let Runtime::Docker(engine) = runtime {
            env.insert("DOCKER_HOST".into(), engine);
        }
        let config =
            "worker.base_image = 'toyon-test/node'\noutbound.public = false\npreviews.count = 9\nspares = 0\n".into();
        let binary = std::env::var("TOYON_TEST_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_toyon").into()).into();
        let setup = Self {
            dir,
            port,
            env,
            config,
            user: None,
            shares_installs: true,
            binary,
            etc: None,
            model: None,
            _port_lock,
        };
        let source = fs::read_to_string(in_tests("support/agent.mjs")).unwrap();
        let args = ["--input-type=module", "--eval", &source];
        let agent = json!({ "command": "node", "args": args, "modes": { "ask": "ask" }, "conversation": ["history"] });
        setup.write_home("agents.json", &json!({ "scripted": agent }).to_string());
        setup
    }

    pub fn with_model(mut self) -> Self {
        let dump = self.dir.path().join("model-requests.jsonl");
        let model = Helper::start("model-server.mjs", &["--require-key", KEY, "--dump", dump.to_str().unwrap()]);
        let url = model.url.clone();
        self.model = Some(model);
        let setup = self.with_config(&format!("base_urls = {{ anthropic = '{url}', openai = '{url}/v1' }}"));
        let setup = setup.with_env("ANTHROPIC_API_KEY", KEY).with_env("ANTHROPIC_BASE_URL", &url);
        setup.with_env("OPENAI_API_KEY", KEY).with_env("OPENAI_BASE_URL", &format!("{url}/v1"))
    }

    /// The body of each request that the model server has had, a line each.
    pub fn model_requests(&self) -> String {
        fs::read_to_string(self.dir.path().join("model-requests.jsonl")).unwrap_or_default()
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Replaces any line with the same key.
    pub fn with_config(mut self, line: &str) -> Self {
        let others = self.config.lines().filter(|other| other.split(' ').next() != line.split(' ').next());
        self.config = others.chain([line]).map(|line| format!("{line}\n")).collect();
        self
    }

    /// Returns the folder that the server sees as `/etc/toyon`. It takes root.
    pub fn with_own_etc(mut self) -> (Self, PathBuf) {
        let etc = self.dir.path().join("etc");
        fs::create_dir_all(etc.join("toyon")).unwrap();
        self.etc = Some(etc.clone());
        (self, etc.join("toyon"))
    }

    pub fn installing_afresh(self) -> Self {
        Self { shares_installs: false, ..self }
    }

    pub fn with_own_binary(self) -> Self {
        // Through `cp`: a file that this process had open for writing could not be run for a while.
        clean_command("cp").arg(&self.binary).arg(self.dir.path()).status().unwrap();
        Self { binary: self.dir.path().join("toyon"), ..self }
    }

    /// As somebody other than root, whoever runs the tests.
    pub fn unprivileged(mut self) -> Self {
        if rustix::process::geteuid().is_root() {
            (self.user, self.shares_installs) = (Some(60998), false);
            self = self.with_own_binary();
            fs::set_permissions(&self.dir, fs::Permissions::from_mode(0o755)).unwrap();
            self.give_away(self.dir.path());
        }
        self
    }

    fn give_away(&self, folder: &std::path::Path) {
        if let Some(user) = self.user {
            clean_command("chown").args(["-R", &format!("{user}:{user}")]).arg(folder).status().unwrap();
        }
    }

    pub fn home(&self) -> PathBuf {
        self.dir.path().join(".toyon")
    }

    pub fn write_home(&self, name: &str, text: &str) {
        fs::create_dir_all(self.home()).unwrap();
        fs::write(self.home().join(name), text).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = clean_command(&self.binary);
        if let Some(etc) = self.etc.as_ref().filter(|_| args.first().is_some_and(|verb| READ_THE_POLICY.contains(verb)))
        {
            let script = r#"mount -t overlay none -o "lowerdir=$0:/etc" /etc && mount --bind "$0/toyon" /etc/toyon && exec "$@""#;
            command = clean_command("unshare");
            command.args(["--mount", "sh", "-c", script]).arg(etc).arg(&self.binary);
        }
        command.args(args).envs(&self.env).current_dir(&self.dir);
        if let Some(user) = self.user {
            // In this group, which the engine's socket belongs to.
            command.uid(user).gid(if self.env.contains_key("DOCKER_HOST") { 0 } else { user });
        }
        command
    }

    pub fn toyon(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    pub fn toyon_reading(&self, input: &str, args: &[&str]) -> Ran {
        let mut child =
            self.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// For tests of the commands that start it.
    pub fn stopped(self) -> Server {
        self.write_home("config.toml", &self.config);
        if self.shares_installs {
            installs::lend_to(&self.home());
        }
        Server { setup: self, process: RefCell::default() }
    }

    pub fn start(self) -> Server {
        let server = self.stopped();
        server.start();
        server
    }
}

/// It and the nine after it. Below the kernel's own range, and locked, so that it is still free when a killed server starts again.
fn reserve_port() -> (u16, File) {
    let reserve = |port| {
        let lock = File::create(format!("{}/port-{port}", env!("CARGO_TARGET_TMPDIR"))).ok()?;
        (lock.try_lock().is_ok() && TcpListener::bind(("127.0.0.1", port)).is_ok()).then_some((port, lock))
    };
    (14000..15000).step_by(10).find_map(reserve).unwrap()
}

pub struct Server {
    pub setup: Setup,
    process: RefCell<Option<Child>>,
}

impl std::ops::Deref for Server {
    type Target = Setup;

    fn deref(&self) -> &Setup {
        &self.setup
    }
}

pub fn http() -> Client {
    // Loading the system's roots would take longer than the request.
    let client = Client::builder().tls_certs_only([]).no_proxy();
    client.redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE).build().unwrap()
}

impl Server {
    /// On bubblewrap, which starts fastest, for tests that do not depend on the runtime.
    pub fn plain() -> Option<Self> {
        Some(Setup::new(Runtime::bubblewrap()?).start())
    }

    pub fn start(&self) {
        let log = File::options().create(true).append(true).open(self.dir.path().join("output")).unwrap();
        let mut child = self.command(&["serve"]).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        eventually("the server", || {
            assert!(child.try_wait().unwrap().is_none(), "the server exited");
            http().get(self.url("/healthz")).send().ok()
        });
        self.process.replace(Some(child));
    }

    /// With SIGKILL.
    pub fn kill(&self) {
        let mut child = self.process.take().unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
    }

    /// Until it has stopped by itself, with no error.
    pub fn wait(&self) {
        let status = eventually("its stop", || self.process.borrow_mut().as_mut().unwrap().try_wait().unwrap());
        assert!(status.success());
    }

    pub fn output(&self) -> String {
        fs::read_to_string(self.dir.path().join("output")).unwrap_or_default()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn token(&self) -> String {
        let local: Value = serde_json::from_slice(&fs::read(self.home().join("server.json")).unwrap()).unwrap();
        local["token"].as_str().unwrap().into()
    }

    /// As the owner.
    pub fn api(&self, method: Method, path: &str) -> RequestBuilder {
        http().request(method, self.url(&format!("/api/v1{path}"))).bearer_auth(self.token())
    }

    pub fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.call(Method::POST, path, body)
    }

    pub fn call(&self, method: Method, path: &str, body: Value) -> (u16, Value) {
        self.call_as(&self.token(), &format!("{method} {path}"), body)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let (status, body) = self.call(Method::GET, path, Value::Null);
        assert_eq!(status, 200, "{body}");
        body
    }

    /// Returns their token.
    pub fn add_user(&self, name: &str, role: &str) -> String {
        self.toyon(&["user", "add", name, "--role", role, "--json"]).json()["token"].as_str().unwrap().into()
    }

    /// From another machine.
    pub fn toyon_as(&self, token: &str, args: &[&str]) -> Ran {
        let mut command = self.command(args);
        command.env("TOYON_HOME", "/nowhere").env("TOYON_URL", self.url("")).env("TOYON_TOKEN", token);
        command.output().unwrap().into()
    }

    pub fn call_as(&self, token: &str, request: &str, body: Value) -> (u16, Value) {
        let (method, path) = request.split_once(' ').unwrap();
        let response = http().request(method.parse().unwrap(), self.url(&format!("/api/v1{path}"))).bearer_auth(token);
        let response = response.json(&body).send().unwrap();
        (response.status().as_u16(), response.json().unwrap_or_default())
    }

    pub fn sign_in_link(&self) -> String {
        self.post("/sign-in-links", Value::Null).1["url"].as_str().unwrap().into()
    }

    /// Makes the repository `app` and adds it.
    pub fn project(&self, files: &[(&str, &str)]) -> Repo {
        let repo = Repo::create(self.dir.path().join("app"), files);
        self.give_away(repo.path().as_ref());
        self.toyon(&["project", "add", repo.path()]).ok();
        repo
    }

    /// Starts a chat in the only project.
    #[track_caller]
    pub fn send(&self, agent: &str, text: &str) -> Chat<'_> {
        self.chat_from(self.toyon(&["send", "--json", "--agent", agent, text]))
    }

    /// Starts a chat with the scripted agent, and waits for its first turn.
    #[track_caller]
    pub fn chat(&self, text: &str) -> Chat<'_> {
        self.chat_from(self.toyon(&["send", "--json", "--wait", "--agent", "scripted", text]))
    }

    #[track_caller]
    pub fn chat_from(&self, ran: Ran) -> Chat<'_> {
        Chat { server: self, id: ran.json()["chat"].as_str().unwrap().into() }
    }

    /// The ids of the copies on disk that are no person's chat: spares and the shared tier.
    pub fn standbys(&self) -> Vec<String> {
        let chats = self.toyon(&["chats"]).ok();
        let copies = fs::read_dir(self.home().join("copies"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        copies.filter(|id| !chats.contains(id)).collect()
    }

    /// Waits for a spare that has `file` with `text`, in its tree or its HOME, and returns its id.
    pub fn spare_with(&self, file: &str, text: &str) -> String {
        let has = |id: &String| {
            fs::read_to_string(self.home().join("copies").join(id).join(file)).is_ok_and(|found| found.contains(text))
        };
        eventually("a spare", || self.standbys().into_iter().find(has))
    }

    /// This server's worker programs, as the host sees them.
    pub fn workers(&self) -> Vec<procfs::process::Process> {
        let name = self.dir.path().file_name().unwrap().to_str().unwrap().rsplit(' ').next().unwrap().to_owned();
        let is_worker = |process: &procfs::process::Process| {
            let arguments = process.cmdline().unwrap_or_default();
            let mounts = fs::read_to_string(format!("/proc/{}/mountinfo", process.pid)).unwrap_or_default();
            arguments.ends_with(&["/opt/toyon/tools/libexec/toyon".into(), "worker".into()]) && mounts.contains(&name)
        };
        procfs::process::all_processes().unwrap().flatten().filter(is_worker).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The server's output:\n{}", self.output());
        }
        if !self.workers().is_empty() {
            self.toyon(&["start"]);
        }
        // The program may have uninstalled itself.
        let _ = self.command(&["stop"]).output();
        if let Some(mut child) = self.process.take() {
            let _ = (child.kill(), child.wait());
        }
        if self.shares_installs && !std::thread::panicking() {
            installs::take_from(&self.home());
        }
    }
}
