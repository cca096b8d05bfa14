//! A backup and a restore beside `tar`, and the commands that look after a server.

use crate::harness::{Repo, Server};
use crate::landing::time;
use crate::{median, report};

pub fn measure() {
    for megabytes in [1, 300] {
        let server = Server::plain().unwrap();
        let repo = Repo::create(server.dir.path().join("app"), &[]);
        // Like a real history, it does not compress further.
        repo.sh(&format!(
            "head -c {megabytes}M /dev/urandom | split -b 1M -d -a 3 && git add -A && git commit -qm Files"
        ));
        server.toyon(&["project", "add", repo.path()]).ok();
        server.chat(&format!("TOOLS: {}", megabytes * 200));
        let (scratch, run) = (Repo(server.dir.path().into()), |words: &[&str]| drop(server.toyon(words).ok()));
        let restore = || {
            let mut restore = server.command(&["backup", "restore", "own.tar.gz"]);
            assert!(restore.env("TOYON_HOME", "new").output().unwrap().status.success());
        };
        let runs = [(); 3].map(|()| {
            scratch.sh("rm -rf new plain && mkdir plain");
            [
                time(|| run(&["backup", "own.tar.gz"])),
                time(|| drop(scratch.sh("tar czf plain.tar.gz -C .toyon toyon.db mirrors chats && sync plain.tar.gz"))),
                time(restore),
                time(|| drop(scratch.sh("tar xzf plain.tar.gz -C plain && sync -f plain"))),
            ]
        });
        for (what, column) in [("A backup", 0), ("A restore", 2)] {
            let [own, tar] = [column, column + 1].map(|column| median(runs.iter().map(|run| run[column]).collect()));
            let figure = format!("{own:.0} ms; tar {tar:.0} ms, {:.1}x", tar / own);
            report(&format!("{what}, {megabytes} MB"), figure, Some((tar / own >= 2.0, "2x")));
        }
        for command in ["doctor", "config", "restart"] {
            let figure = median((0..3).map(|_| time(|| run(&[command]))).collect());
            report(&format!("toyon {command}, {megabytes} MB"), format!("{figure:.0} ms"), None);
        }
    }
}
