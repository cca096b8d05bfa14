//! A unit that keeps the server running: the system's for root, and otherwise the user's own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::program::Program;
use crate::settings::{self, write_privately};

const NAME: &str = "toyon.service";
pub const VARIABLES_FILE: &str = "service.env";
/// How this machine finds programs and reaches the network.
const OF_THE_MACHINE: [&str; 10] = [
    "HOME",
    "PATH",
    "DOCKER_HOST",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "NODE_EXTRA_CA_CERTS",
    "SSL_CERT_FILE",
    "PIP_INDEX_URL",
    "NPM_CONFIG_REGISTRY",
];

pub struct Unit {
    pub file: PathBuf,
    home: PathBuf,
    is_users: bool,
}

impl Unit {
    pub fn for_home(home: &Path) -> Self {
        let is_users = !rustix::process::geteuid().is_root();
        let own = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
        let own = own.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".config"));
        let folder = if is_users { own.join("systemd/user") } else { "/etc/systemd/system".into() };
        Self { file: folder.join(NAME), home: home.into(), is_users }
    }

    /// For this very home.
    pub fn is_installed(&self) -> bool {
        std::fs::read_to_string(&self.file).is_ok_and(|text| text.contains(&self.home_line()))
    }

    /// It runs with this process's keys and settings, which go in a file that only its owner reads.
    pub fn install(&self, program: &Path) -> Result<()> {
        ensure!(
            self.is_installed() || !self.file.exists(),
            "{} is for another TOYON_HOME. Remove it first, with `toyon service remove` there.",
            self.file.display()
        );
        self.systemctl("daemon-reload").run().context("systemd is not running here. Use `toyon start`")?;
        let loginctl = |words: &str| {
            Program::new(&format!("loginctl {words}"), "It comes with systemd.")
                .args([rustix::process::geteuid().as_raw().to_string()])
        };
        if self.is_users && !loginctl("show-user --value -p Linger").text().is_ok_and(|answer| answer == "yes") {
            let linger = loginctl("enable-linger").run();
            linger
                .context("It would stop when you sign out. Run `sudo loginctl enable-linger $USER`, then this again")?;
        }
        let machines = settings::variables(|name| OF_THE_MACHINE.contains(&name.to_uppercase().as_str()));
        let escaped = |value: &str| {
            ['\\', '"', '$', '`'].iter().fold(value.to_owned(), |text, c| text.replace(*c, &format!("\\{c}")))
        };
        let variables = machines.into_iter().chain(settings::variables(settings::is_for_server));
        let lines: String = variables.map(|(name, value)| format!("{name}=\"{}\"\n", escaped(&value))).collect();
        // What an earlier install had stays, unless it is set again.
        let earlier = std::fs::read_to_string(self.home.join(VARIABLES_FILE)).unwrap_or_default();
        let is_set = |line: &&str| lines.lines().any(|new| new.split('=').next() == line.split('=').next());
        let kept: String = earlier.lines().filter(|line| !is_set(line)).map(|line| format!("{line}\n")).collect();
        write_privately(&self.home.join(VARIABLES_FILE), &(kept + &lines))?;
        std::fs::create_dir_all(self.file.with_file_name(""))?;
        std::fs::write(&self.file, self.text(program))
            .with_context(|| format!("Cannot write {}", self.file.display()))?;
        self.systemctl("daemon-reload").run()?;
        self.systemctl("enable").args([NAME]).run()
    }

    pub fn remove(&self) -> Result<()> {
        self.systemctl("disable --now").args([NAME]).run()?;
        std::fs::remove_file(&self.file)?;
        let _ = std::fs::remove_file(self.home.join(VARIABLES_FILE));
        self.systemctl("daemon-reload").run()
    }

    /// Also for one that is stopped, or has failed too often.
    pub fn restart(&self) -> Result<()> {
        let _ = self.systemctl("reset-failed").args([NAME]).run();
        self.systemctl("restart").args([NAME]).run()
    }

    pub fn is_active(&self) -> bool {
        self.systemctl("is-active").args([NAME]).run().is_ok()
    }

    pub fn print_log(&self, follow: bool) -> Result<()> {
        self.journal().args(follow.then_some("--follow")).print()
    }

    pub fn last_words(&self) -> Result<String> {
        self.journal().args(["--lines=20"]).text()
    }

    fn journal(&self) -> Program {
        let unit = if self.is_users { "--user-unit" } else { "--unit" };
        Program::new("journalctl --no-pager --output=cat", "It comes with systemd.").args([unit, NAME])
    }

    fn systemctl(&self, words: &str) -> Program {
        Program::new(&format!("systemctl {words}"), "Use `toyon start`.").args(self.is_users.then_some("--user"))
    }

    fn home_line(&self) -> String {
        format!("Environment={}\n", quoted(&format!("TOYON_HOME={}", self.home.display())))
    }

    fn text(&self, program: &Path) -> String {
        let (program, home_line) = (quoted(&program.display().to_string()), self.home_line());
        let variables = self.home.join(VARIABLES_FILE).display().to_string().replace('%', "%%");
        let target = if self.is_users { "default.target" } else { "multi-user.target" };
        format!(
            "[Unit]
Description=Toyon
Wants=network-online.target
After=network-online.target docker.service

[Service]
Type=exec
ExecStart={program} serve
{home_line}EnvironmentFile={variables}
Restart=on-failure
RestartSec=2
# A stop saves the chats and removes the workers. A restart or a crash leaves them running, and turns carry on.
KillMode=process
KillSignal=SIGINT
RestartKillSignal=SIGTERM
TimeoutStopSec=60
# A worker that runs out of memory is no reason to stop the server.
OOMPolicy=continue
# All that it prints there is a sign-in link.
StandardOutput=null
StandardError=journal

[Install]
WantedBy={target}
"
        )
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%").replace('\n', "\\n"))
}
