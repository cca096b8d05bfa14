//! One conformance suite for every runtime, then what is particular to each.

use std::path::Path;

use serde_json::json;
use toyon_server::config;
use toyon_server::runtime::{self, Account, Mount, Progress, Spec};

use crate::harness::{Repo, Runtime, Setup, assert_contains, eventually, skip};

on_each_runtime!(
    a_container_outlives_its_server_and_is_removed_whole,
    an_ended_container_says_why,
    a_container_has_no_privilege_network_or_host_files,
    a_container_is_held_to_its_limits,
);

struct Rig {
    kind: Runtime,
    dir: tempfile::TempDir,
    tokio: tokio::runtime::Runtime,
    runtime: Box<dyn runtime::Runtime>,
}

fn settings() -> config::Worker {
    config::Worker { memory_mb: 128, processes: 40, base_image: Some("toyon-test/node".into()), ..Default::default() }
}

async fn connect(kind: &Runtime, dir: &Path) -> Box<dyn runtime::Runtime> {
    let (folder, server) = (dir.join("runtime"), dir.file_name().unwrap().to_str().unwrap());
    match kind {
        Runtime::Docker(engine) => {
            Box::new(runtime::Docker::connect(Some(engine), &settings(), &folder, server).await.unwrap())
        }
        Runtime::Bubblewrap => Box::new(runtime::Bubblewrap::probe(&settings(), &folder).await.unwrap()),
    }
}

impl Rig {
    fn new(kind: Runtime) -> Self {
        let (dir, tokio) =
            (tempfile::Builder::new().prefix("rig").tempdir().unwrap(), tokio::runtime::Runtime::new().unwrap());
        for folder in ["out", "shared"] {
            Account::for_workers(&settings()).create_folder(&dir.path().join(folder)).unwrap();
        }
        Self { runtime: tokio.block_on(connect(&kind, dir.path())), kind, dir, tokio }
    }

    /// Returns the container's id.
    fn start(&self, script: &str) -> String {
        let path = self.dir.path();
        let spec = Spec {
            id: path.file_name().unwrap().to_str().unwrap().into(),
            command: vec!["/bin/sh".into(), "-c".into(), script.into()],
            env: [("GIVEN".into(), "yes".into())].into(),
            mounts: vec![Mount::writable(path.join("out"), "/out"), Mount::read_only(path.join("shared"), "/shared")],
            ..Default::default()
        };
        self.tokio.block_on(self.runtime.start(&spec, &Progress::default())).unwrap();
        spec.id
    }

    fn ending(&self, id: &str) -> Option<String> {
        self.tokio.block_on(self.runtime.ending(id)).unwrap()
    }

    fn list(&self) -> Vec<String> {
        self.tokio.block_on(self.runtime.list()).unwrap()
    }

    fn output_of(&self, script: &str) -> String {
        let id = self.start(&format!("({script}) >/out/text 2>&1"));
        eventually("the end", || self.ending(&id));
        std::fs::read_to_string(self.dir.path().join("out/text")).unwrap()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.list().iter().for_each(|id| self.tokio.block_on(self.runtime.remove(id)).unwrap());
    }
}

fn a_container_outlives_its_server_and_is_removed_whole(kind: Runtime) {
    let mut rig = Rig::new(kind);
    let mark = format!("{}", 100_000 + std::process::id() * 10 + rig.kind.name().len() as u32 % 10);
    let id = rig.start(&format!("trap '' TERM; (setsid sleep {mark} &); sleep {mark}"));
    let is_ours = |process: &procfs::process::Process| process.cmdline().is_ok_and(|words| words == ["sleep", &mark]);
    let sleepers = || procfs::process::all_processes().unwrap().flatten().filter(is_ours).count();
    eventually("its processes", || (sleepers() == 2).then_some(()));

    rig.runtime = rig.tokio.block_on(connect(&rig.kind, rig.dir.path()));
    assert_eq!((rig.list(), rig.ending(&id)), (vec![id.clone()], None));
    assert!(Rig::new(rig.kind.clone()).list().is_empty(), "another server does not see it");

    for _ in 0..2 {
        rig.tokio.block_on(rig.runtime.remove(&id)).unwrap();
        assert_eq!((sleepers(), rig.list().len()), (0, 0));
    }
    assert!(rig.ending(&id).is_some());
}

fn an_ended_container_says_why(kind: Runtime) {
    let rig = Rig::new(kind);
    let id = rig.start("echo last words >&2; exit 3");
    assert_contains(eventually("the end", || rig.ending(&id)), "last words");
    assert_eq!(rig.list(), [id]);
}

fn a_container_has_no_privilege_network_or_host_files(kind: Runtime) {
    let rig = Rig::new(kind);
    let (dir, home) = (rig.dir.path().display(), std::env::var("HOME").unwrap());
    let facts = rig.output_of(&format!(
        "id -un; [ $(id -u) != 0 ] && echo not root; echo $GIVEN ${{CARGO_MANIFEST_DIR:-nothing inherited}}
         grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status | tr -d '\t'
         grep -o '^ *[a-z0-9]*:' /proc/net/dev | tr -d ' ' | grep -E '^(lo|eth|en|wl|docker)'
         getent hosts localhost >/dev/null || echo no localhost
         for file in /shared/new /usr/new /etc/new; do touch $file 2>/dev/null && echo wrote $file; done
         for path in '{dir}' '{home}/.cargo' /etc/shadow; do [ -r \"$path\" ] && echo read $path; done
         unshare --user true 2>/dev/null && echo made a user namespace"
    ));
    let expected =
        "toyon\nnot root\nyes nothing inherited\nCapEff:0000000000000000\nCapBnd:0000000000000000\nNoNewPrivs:1\nlo:\n";
    assert_eq!(facts, expected);
    assert_ne!(std::os::unix::fs::MetadataExt::uid(&rig.dir.path().join("out/text").metadata().unwrap()), 0);
}

fn a_container_is_held_to_its_limits(kind: Runtime) {
    if matches!(kind, Runtime::Bubblewrap) && !rustix::process::geteuid().is_root() {
        need!(skip::<()>("root, to make cgroups"));
    }
    let output = Rig::new(kind).output_of(
        "for size in 10 400; do dd if=/dev/zero of=/dev/null bs=${size}M count=1 2>/dev/null && echo held $size MB; done
         for n in $(seq 100); do sleep 60 & done; echo started all",
    );
    assert!(output.contains("held 10 MB") && !output.contains("held 400 MB"), "{output}");
    assert!(output.contains("fork") && !output.contains("started all"), "{output}");
}

#[test]
#[ignore = "slow"]
fn the_default_image_has_the_usual_tools() {
    let server = Setup::new(need!(Runtime::docker())).start();
    server.project(&[]);
    let script = "echo 'int main(){return 0;}' | cc -x c -o /tmp/c - && /tmp/c && python3 -m venv /tmp/v && command -v node && command -v git";
    assert_eq!(server.chat("SAY: hi").sh(script), "/usr/local/bin/node\n/usr/bin/git");
}

#[test]
fn an_image_with_an_old_libc_and_no_git_or_node_works() {
    let server = Setup::new(need!(Runtime::docker())).start();
    let repo = server.project(&[("toyon.json", r#"{ "image": "toyon-test/old" }"#)]);
    let chat = server.chat("RUN: getconf GNU_LIBC_VERSION > libc && git add libc && git commit -m libc");
    assert_eq!(
        chat.sh("command -v git; command -v node; git log -1 --format=%s"),
        "/opt/toyon/tools/bin/git\n/opt/toyon/node/bin/node\nlibc"
    );
    chat.land().ok();
    assert_eq!(repo.read("libc"), "glibc 2.31\n");
}

#[test]
fn a_bad_image_name_fails_the_chat_with_the_reason() {
    let server = Setup::new(need!(Runtime::docker())).start();
    let repo = server.project(&[("toyon.json", r#"{ "image": "no such image" }"#)]);
    let chat = server.send("scripted", "SAY: hi");
    assert_contains(chat.wait_for(json!({ "state": "failed" }))["reason"].as_str().unwrap(), "Fix `image`");
    assert_eq!(chat.state(), "failed");
    chat.exec("true").refused(&["Fix `image`"]);

    repo.commit(&[("toyon.json", "{}")]);
    assert_eq!(chat.send("SAY: now it works").ok(), "now it works");
}

#[test]
fn bubblewrap_works_for_an_ordinary_user() {
    let server = Setup::new(need!(Runtime::bubblewrap())).unprivileged().start();
    server.toyon(&["demo"]).ok();
    let chat = server.send("demo", "Make it nicer");
    chat.wait_for(json!({ "type": "turn_ended", "outcome": "done" }));
    assert_contains(chat.visit("/").text().unwrap(), "hard to kill");
    assert_contains(chat.exec(&format!("ls '{}'", server.home().display())).stderr, "No such file");
    chat.land().ok();
    assert_contains(Repo(server.home().join("sample")).read("public/index.html"), "hard to kill");

    chat.sh("mkdir -p ~/cache/deep && touch ~/cache/deep/file && chmod -R a-w ~/cache");
    chat.command("archive").ok();
    let is_empty = |folder| std::fs::read_dir(server.home().join(folder)).unwrap().next().is_none();
    eventually("the copy's removal", || (is_empty("copies") && is_empty("jobs")).then_some(()));
}
