use std::path::{Path, PathBuf};

use super::Ran;
use super::process::{clean_command, in_tests};

/// A person's repository.
pub struct Repo(pub PathBuf);

impl Repo {
    /// On `main`, with one commit that holds `files`.
    pub fn create(folder: PathBuf, files: &[(&str, &str)]) -> Self {
        std::fs::create_dir_all(&folder).unwrap();
        let repo = Self(folder);
        repo.git("init -q -b main && git config user.name Dev && git config user.email dev@example.test");
        repo.commit(files);
        repo
    }

    pub fn from_fixture(folder: PathBuf, name: &str) -> Self {
        Ran::from(clean_command("cp").arg("-R").arg(in_tests("fixtures").join(name)).arg(&folder).output().unwrap())
            .ok();
        Self::create(folder, &[])
    }

    /// A bare copy beside it, as its `origin`.
    pub fn add_remote(&self) -> Self {
        let remote = Self(self.0.with_extension("git"));
        self.git(&format!("clone -q --bare . '{0}' && git remote add origin '{0}' && git fetch -q", remote.path()));
        remote
    }

    pub fn path(&self) -> &str {
        self.0.to_str().unwrap()
    }

    /// `arguments` go through a shell.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.sh(&format!("git {arguments}"))
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Ran::from(clean_command("sh").args(["-ec", script]).current_dir(&self.0).output().unwrap()).ok()
    }

    pub fn write(&self, name: impl AsRef<Path>, text: &str) {
        let file = self.0.join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.join(name)).unwrap()
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(name, text)| self.write(name, text));
        self.git("add -A && git commit -q --allow-empty -m 'By hand'");
    }

    pub fn tip(&self) -> String {
        self.git("rev-parse main")
    }
}
