use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Stdio;

use super::components::program;
use super::process::{clean_command, in_tests};
use super::{Server, skip};

pub struct Chromium(PathBuf);

impl Chromium {
    pub fn find() -> Option<Self> {
        program("chromium-headless-shell").map(Self).or_else(Self::whole)
    }

    /// It takes twice the work, and has notifications and installing.
    pub fn whole() -> Option<Self> {
        program("chromium").or_else(|| program("google-chrome")).map(Self).or_else(|| skip("Chromium"))
    }

    /// Runs a script of `tests/browser`, which starts at `url`. When it calls `ask(request)`, `answer` does what
    /// only the server's side can. Words after the script's name are its last arguments.
    pub fn run(&self, server: &Server, script: &str, url: &str, mut answer: impl FnMut(&str) -> String) {
        let mut command = clean_command("node");
        let mut words = script.split(' ');
        command.arg(in_tests("browser").join(words.next().unwrap())).arg(&self.0).arg(url).args(words);
        command.env("HOME", server.dir.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut answers = child.stdin.take().unwrap();
        for request in BufReader::new(child.stdout.take().unwrap()).lines() {
            writeln!(answers, "{}", answer(&request.unwrap())).unwrap();
        }
        super::Ran::from(child.wait_with_output().unwrap()).ok();
    }
}
