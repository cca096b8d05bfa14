use std::fmt::Debug;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use toyon_forge::{Error, Forge, Forges, NewPull, Pull, Result};
use toyon_proto::api::Site;

use crate::hosted::{Hosted, HostedRepo, git};

/// A private repository on a forge, a clone of it, and a connection with the owner's token.
pub struct Project {
    pub repo: HostedRepo,
    pub forges: Forges,
    pub site: Site,
    pub forge: Box<dyn Forge>,
    pub clone: TempDir,
}

impl Project {
    pub fn new(hosted: &Hosted, name: &str) -> Self {
        Self::create(hosted, name, false)
    }

    pub fn public_twin(&self) -> Self {
        Self::create(&self.repo.host, &format!("{}.public", self.repo.path.rsplit('/').next().unwrap()), true)
    }

    fn create(hosted: &Hosted, name: &str, public: bool) -> Self {
        let clone = tempfile::tempdir().unwrap();
        git(clone.path(), &["init", "--initial-branch=main"]);
        git(clone.path(), &["commit", "--allow-empty", "--message", "Start"]);
        let repo = hosted.create(name, public, clone.path());
        git(clone.path(), &["remote", "add", "origin", &repo.url_with_token()]);
        let forges = Forges::default();
        let site = ok(forges.detect(&repo.url_with_token(), None)).unwrap();
        let forge = forges.connect(&site, Some(&hosted.token));
        Self { repo, forges, site, forge, clone }
    }

    pub fn git(&self, args: &[&str]) -> String {
        git(self.clone.path(), args)
    }

    /// Adds a commit for each file to a branch, which starts at the local `main` if it is new. Returns its head.
    pub fn push(&self, branch: &str, files: &[&str]) -> String {
        let is_new = self.git(&["branch", "--list", branch]).is_empty();
        self.git(&["checkout", "-B", branch, if is_new { "main" } else { branch }]);
        for file in files {
            std::fs::write(self.clone.path().join(file), format!("one\ntwo\n{branch}\n")).unwrap();
            self.git(&["add", file]);
            self.git(&["commit", "--message", file]);
        }
        self.git(&["push", "origin", branch]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn open(&self, branch: &str, files: &[&str]) -> Pull {
        self.push(branch, files);
        ok(self.forge.open_pull(&new_pull(branch)))
    }

    pub fn fetch(&self, name: &str) -> String {
        self.git(&["fetch", "origin", name]);
        self.git(&["rev-parse", "FETCH_HEAD"])
    }

    pub fn pull_when(&self, number: u64, is_so: impl Fn(&Pull) -> bool) -> Pull {
        let started = Instant::now();
        loop {
            let pull = ok(self.forge.pull(number));
            if is_so(&pull) {
                return pull;
            }
            assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting: {pull:?}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Sets switches of a stand-in's repository.
    pub fn switch(&self, switches: Value) {
        self.repo.control("switch", switches);
    }

    /// The statuses of a stand-in's answers since the last call.
    pub fn statuses(&self) -> Vec<u64> {
        let requests = self.repo.control("takeRequests", serde_json::json!({}));
        requests.as_array().unwrap().iter().map(|request| request["status"].as_u64().unwrap()).collect()
    }
}

pub fn new_pull(branch: &str) -> NewPull<'_> {
    NewPull { branch, base: "main", title: branch, body: "Why: né “this”" }
}

/// The fixture blocks, so the tests do too.
fn wait<T>(call: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    RUNTIME.block_on(call)
}

#[track_caller]
pub fn ok<T>(call: impl Future<Output = Result<T>>) -> T {
    wait(call).unwrap()
}

#[track_caller]
pub fn error<T: Debug>(call: impl Future<Output = Result<T>>) -> Error {
    wait(call).unwrap_err()
}

#[track_caller]
pub fn refused<T: Debug>(call: impl Future<Output = Result<T>>, part: &str) {
    let error = error(call);
    assert!(matches!(&error, Error::Refused(message) if message.contains(part)), "{error:?}");
}

#[track_caller]
pub fn denied<T: Debug>(call: impl Future<Output = Result<T>>) -> String {
    match error(call) {
        Error::Access(message) => message,
        other => panic!("{other:?}"),
    }
}
