//! Removes Toyon from this machine, but nobody's work.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use toyon_deploy::container;
use toyon_install::release::PACKAGED;
use toyon_proto::api::Overrides;

use super::keeper::{Keeper, LOG_FILES};
use super::remote::Record;
use crate::client::{Client, Login, local};
use crate::output::{Output, confirm, remark};

pub async fn run(output: Output, yes: bool) -> Result<()> {
    super::require_local()?;
    let (home, keeper, program) = (local::home()?, Keeper::find()?, local::program());
    let (state, work) = contents(&home);
    let is_packaged = program == Path::new(PACKAGED);
    let shown = |path: &PathBuf| path.display().to_string();

    let mut removed = Vec::from_iter(Record::load()?.map(|record| record.front.describe()));
    let mut kept = vec!["Your own checkouts, and their toyon/ branches".to_owned()];
    match &keeper {
        Keeper::Systemd(unit) => removed.push(shown(&unit.file)),
        Keeper::Docker(container) => {
            removed.push(format!("The container {}, its network and its image", container.name));
            kept.push(format!("The volume with its chats and keys. `docker volume rm {}` deletes it", container.name));
        }
        Keeper::Nobody => {}
    }
    removed.extend(state.iter().map(shown));
    kept.extend(work.iter().map(|(folder, what)| format!("{}: {what}", folder.display())));
    match is_packaged {
        true => kept.push(format!("{PACKAGED}. `sudo apt remove toyon` removes it")),
        false => removed.push(program.display().to_string()),
    }
    remark(&format!("This removes:\n  {}\nIt keeps:\n  {}", removed.join("\n  "), kept.join("\n  ")));
    ensure!(
        yes || confirm("Chats' conversations, users and stored keys go too, unless you have a backup. Uninstall?"),
        "Nothing was removed. To go on with no terminal, add --yes."
    );

    let has_chats = home.join("chats").read_dir().is_ok_and(|mut chats| chats.next().is_some());
    if (home.join("toyon.db").exists() && has_chats) || local::running()?.is_some() {
        let no_loss = "Nothing was removed, since chats may hold files that are saved nowhere else";
        let server = super::ensure_running(Overrides::default()).await.context(no_loss)?;
        let unsaved: Vec<String> = Client::of(&server)?.post(&["server", "checkpoints"], &()).await.context(no_loss)?;
        ensure!(unsaved.is_empty(), "{no_loss}: {}. See `toyon doctor`.", unsaved.join(", "));
    }
    Record::withdraw()?;
    super::shut_down(false).await?;
    match keeper {
        Keeper::Systemd(unit) => unit.remove()?,
        Keeper::Docker(container) => container.remove()?,
        Keeper::Nobody => {}
    }
    let paths = contents(&home).0.into_iter().chain((!is_packaged).then(|| program.into()));
    let left: Vec<_> = paths.filter(|path| !remove(path)).map(|path| shown(&path)).collect();
    let _ = std::fs::remove_dir(&home);
    ensure!(left.is_empty(), "Some of it belongs to root. Remove it with sudo:\n  {}", left.join("\n  "));
    output.report(&json!({ "removed": removed, "kept": kept }), |_| "Toyon is uninstalled.".into())
}

/// What is Toyon's in its home, which may have other files too, and what holds people's work.
fn contents(home: &Path) -> (Vec<PathBuf>, Vec<(PathBuf, &'static str)>) {
    let commands = ["config.toml", "agents.json", "Caddyfile", Login::FILE, Record::FILE, container::FOLDERS_FILE];
    #[cfg(target_os = "linux")]
    let (servers, work) = (toyon_server::own_entries(home), toyon_server::WORK);
    #[cfg(not(target_os = "linux"))]
    let (servers, work): (Vec<PathBuf>, [(&str, &str); 0]) = Default::default();
    let state = commands.into_iter().chain(LOG_FILES).map(|name| home.join(name)).chain(servers);
    let work = work.into_iter().map(|(name, what)| (home.join(name), what));
    (state.filter(|path| path.symlink_metadata().is_ok()).collect(), work.filter(|(path, _)| path.exists()).collect())
}

/// Returns whether it has gone.
fn remove(path: &Path) -> bool {
    if std::fs::remove_file(path).is_err() && std::fs::remove_dir_all(path).is_err() {
        // Some tools, such as Go, make their folders read-only.
        let _ = std::process::Command::new("chmod").args(["-R", "u+rwX"]).arg(path).output();
        let _ = std::fs::remove_dir_all(path);
    }
    !path.exists()
}
