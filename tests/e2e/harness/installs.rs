//! What a server installs for itself is the same in most tests, and takes longer than they do. So one server's is handed
//! on to the next, as hard links. Those of `Setup::installing_afresh` neither take nor give.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::clean_command;

const FOLDERS: [&str; 2] = ["shared/toolboxes", "shared/agents"];

/// Emptied by each run, since the binary or the pinned versions may have changed.
static KEPT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(concat!("installs-", env!("CARGO_CRATE_NAME")));
    let _ = fs::remove_dir_all(&folder);
    folder
});

fn entries(folder: PathBuf) -> impl Iterator<Item = fs::DirEntry> {
    let is_draft = |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    fs::read_dir(folder).into_iter().flatten().flatten().filter(move |entry| !is_draft(entry))
}

pub fn lend_to(home: &Path) {
    for folder in FOLDERS {
        for entry in entries(KEPT.join(folder)) {
            fs::create_dir_all(home.join(folder)).unwrap();
            assert!(
                clean_command("cp").arg("-al").arg(entry.path()).arg(home.join(folder)).status().unwrap().success()
            );
        }
    }
}

/// Once its server has stopped. Across file systems nothing is kept, and each server installs its own.
pub fn take_from(home: &Path) {
    for folder in FOLDERS {
        fs::create_dir_all(KEPT.join(folder)).unwrap();
        for entry in entries(home.join(folder)) {
            let _ = fs::rename(entry.path(), KEPT.join(folder).join(entry.file_name()));
        }
    }
}
