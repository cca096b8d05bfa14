//! One Fly app, through the `fly` command. Each step first looks at what is there, so any can be repeated.

mod plan;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::plan::{Plan, Wishes};
use crate::program::Program;

/// As `fly.toml` has it.
const VOLUME: &str = "data";

pub struct App {
    pub name: String,
}

/// What an app has.
#[derive(Default)]
pub struct Parts {
    pub volume: Option<Volume>,
    pub machine: Option<Machine>,
}

#[derive(Deserialize)]
pub struct Volume {
    id: String,
    name: String,
    state: String,
    pub region: String,
    pub size_gb: u32,
}

#[derive(Deserialize)]
pub struct Machine {
    id: String,
    pub state: String,
    config: Value,
}

impl Machine {
    pub fn is_started(&self) -> bool {
        self.state == "started"
    }

    fn memory_mb(&self) -> Option<u32> {
        self.config["guest"]["memory_mb"].as_u64()?.try_into().ok()
    }
}

fn fly(words: &str) -> Program {
    Program::new(&format!("fly {words}"), "Get it from https://fly.io/docs/flyctl/install/.")
}

impl App {
    pub fn named(name: &str) -> Result<Self> {
        let is_label = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        ensure!(
            is_label && (1..=63).contains(&name.len()) && name.trim_matches('-') == name,
            "An app's name is up to 63 small letters, digits and hyphens, such as my-toyon."
        );
        Ok(Self { name: name.into() })
    }

    fn fly(&self, words: &str) -> Program {
        fly(words).args(["-a", &self.name])
    }

    fn list<T: DeserializeOwned>(&self, what: &str) -> Result<Vec<T>> {
        Ok(self.fly(&format!("{what} list --json")).json::<Option<_>>()?.unwrap_or_default())
    }

    /// Nothing if there is no such app. It fails for an app that is not Toyon's, so that no command harms one.
    pub fn parts(&self) -> Result<Option<Parts>> {
        // Its own error says how to sign in.
        fly("auth whoami --json").run()?;
        let apps: Option<Vec<Value>> = fly("apps list --json").json()?;
        if !apps.iter().flatten().any(|app| app["Name"] == *self.name) {
            return Ok(None);
        }
        let (mut volumes, mut machines) = (self.list::<Volume>("volumes")?, self.list::<Machine>("machine")?);
        volumes.retain(|volume| !volume.state.contains("destroy"));
        let is_toyons = machines.iter().all(|machine| machine.config["env"]["TOYON_RUNTIME"].is_string());
        ensure!(
            is_toyons && volumes.iter().all(|volume| volume.name == VOLUME),
            "The app {} runs something other than Toyon, and was left as it is. Choose another name.",
            self.name
        );
        ensure!(
            volumes.len() <= 1 && machines.len() <= 1,
            "Toyon takes one machine and one volume, and {0} has more. See `fly status -a {0}`, and remove the others.",
            self.name
        );
        Ok(Some(Parts { volume: volumes.pop(), machine: machines.pop() }))
    }

    pub fn create(&self, organisation: &str) -> Result<()> {
        fly("apps create --json").args([&self.name, "--org", organisation]).run()
    }

    pub fn hostname(&self) -> Result<String> {
        let status: Value = self.fly("status --json").json()?;
        Ok(status["Hostname"]
            .as_str()
            .filter(|name| !name.is_empty())
            .map_or(format!("{}.fly.dev", self.name), String::from))
    }

    /// Fly would make a second of the same name if it were asked twice.
    pub fn ensure_volume(&self, present: Option<&Volume>, plan: &Plan) -> Result<()> {
        let Plan { region, memory_mb, disk_gb, .. } = plan;
        match present {
            Some(volume) if volume.size_gb >= *disk_gb => Ok(()),
            Some(volume) => self.fly(&format!("volumes extend -s {disk_gb} --yes")).args([&volume.id]).run(),
            // With the machine's size, so that it is put on a host that has room for that.
            None => {
                let size =
                    format!("-s {disk_gb} --vm-memory {memory_mb} --vm-cpus {} --vm-cpu-kind shared", plan.cpus());
                self.fly(&format!("volumes create {VOLUME} {size} --json --yes")).args(["-r", region]).run()
            }
        }
    }

    /// With ports other than 80 and 443, a deploy allocates none.
    pub fn ensure_addresses(&self) -> Result<()> {
        let addresses = self.list::<Value>("ips")?;
        for (kinds, words) in [(&["v6"][..], "ips allocate-v6"), (&["v4", "shared_v4"], "ips allocate-v4 --shared")] {
            if !addresses.iter().any(|address| kinds.iter().any(|kind| address["Type"] == *kind)) {
                self.fly(words).run()?;
            }
        }
        Ok(())
    }

    /// They count from the next deploy.
    pub fn set_secrets(&self, secrets: &Secrets) -> Result<()> {
        if secrets.lines.is_empty() {
            Ok(())
        } else {
            self.fly("secrets import --stage").input(secrets.lines.clone()).run()
        }
    }

    /// Apart from the deploy, so that turns can go on meanwhile.
    pub fn build(&self, source: &Path, config: &Path, tag: &str) -> Result<()> {
        self.deploy_from(source, config).args(["--remote-only", "--build-only", "--push", "--image-label", tag]).watch()
    }

    pub fn deploy(&self, source: &Path, config: &Path, tag: &str) -> Result<()> {
        let image = format!("registry.fly.io/{}:{tag}", self.name);
        self.deploy_from(source, config).args(["--image", &image, "--ha=false"]).watch()
    }

    fn deploy_from(&self, source: &Path, config: &Path) -> Program {
        self.fly("deploy --yes").args([source, "-c".as_ref(), config])
    }

    /// A deploy leaves a stopped machine stopped.
    pub fn start(&self) -> Result<Machine> {
        let none = || format!("It has no machine yet. Run `toyon deploy fly up {}`.", self.name);
        let machine = self.list::<Machine>("machine")?.pop().with_context(none)?;
        if machine.state == "stopped" {
            self.fly("machine start").args([&machine.id]).run()?;
        }
        Ok(machine)
    }

    /// Whoever may run commands on the machine is its owner, so no token has to be kept here.
    pub fn read_file(&self, machine: &Machine, path: &str) -> Result<String> {
        let result: Value = self.fly("machine exec --json").args([&machine.id, &format!("cat {path}")]).json()?;
        ensure!(
            result["exit_code"].as_i64().unwrap_or(0) == 0,
            "{}",
            result["stderr"].as_str().unwrap_or_default().trim()
        );
        Ok(result["stdout"].as_str().unwrap_or_default().into())
    }

    pub fn print_logs(&self, follow: bool) -> Result<()> {
        self.fly(if follow { "logs" } else { "logs --no-tail" }).print()
    }

    pub fn destroy(&self) -> Result<()> {
        fly("apps destroy --yes").args([&self.name]).run()
    }
}

pub struct Secrets {
    pub names: Vec<String>,
    lines: String,
}

impl Secrets {
    /// `fly secrets import` cuts a bare value at `#`, and has no escapes.
    pub fn new(variables: Vec<(String, String)>) -> Result<Self> {
        let line = |(name, value): &(String, String)| {
            ensure!(
                !value.trim().contains(['"', '\n']),
                "{name} must be one line, with no quotes. Fix it or unset it."
            );
            Ok(format!("{name}=\"{}\"\n", value.trim()))
        };
        let lines = variables.iter().map(line).collect::<Result<_>>()?;
        Ok(Self { names: variables.into_iter().map(|(name, _)| name).collect(), lines })
    }
}
