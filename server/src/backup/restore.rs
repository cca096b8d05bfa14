use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use toyon_git::Repo;
use toyon_proto::api::Restored;

use super::{FORMAT, KEPT, MANIFEST, Manifest};
use crate::home::Home;
use crate::ids::new_id;
use crate::store::{Project, Store};

/// Into a home that has no database. That goes in last, so a restore that fails can be run again.
pub async fn restore(home: &Path, backup: impl Read) -> Result<Restored> {
    let home = Home::claim(home)?;
    let root = home.root();
    ensure!(
        !home.database().exists(),
        "{} already has a server's data, which was left as it is. Set TOYON_HOME to an empty folder.",
        root.display()
    );
    let draft = tempfile::tempdir_in(home.jobs())?;
    let manifest = unpack(backup, draft.path()).context("That is not a whole Toyon backup, so nothing was restored")?;
    ensure!(manifest.format <= FORMAT, "A newer Toyon took that backup. Update this one, then restore it.");
    let store = Store::open(&draft.path().join(Home::DATABASE)).await?;
    // The first server may still be running, even on the same engine.
    store.forget_machine(&new_id()).await?;

    let mut notes = Vec::new();
    for name in KEPT.into_iter().chain([Home::SECRET_KEY]).filter(|name| draft.path().join(name).exists()) {
        let target = root.join(name);
        if name == "config.toml" && target.exists() {
            fs::rename(draft.path().join(name), root.join("config.restored.toml"))?;
            notes.push("This home's config.toml stays. The backup's is config.restored.toml.".into());
            continue;
        }
        // Only an empty one, or one that an earlier try left.
        if target.is_dir() && fs::remove_dir(&target).is_err() {
            fs::rename(&target, root.join(format!("{}.before-{}", name.replace('/', "-"), new_id())))?;
        }
        fs::rename(draft.path().join(name), target)?;
    }
    let projects = store.projects().await?;
    for project in projects.iter().filter(|project| project.local) {
        let location = match Path::new(&project.location).strip_prefix(&manifest.home) {
            Ok(inside) if root.join(inside).exists() => root.join(inside),
            _ if Path::new(&project.location).exists() => continue,
            _ => {
                let folder = home.founded().join(&project.id);
                check_out(&home, project, &folder).await?;
                let Project { name, location, .. } = project;
                notes.push(format!(
                    "{location} is not on this machine, so {name} now lands in {}, which has its trunk and no remote.",
                    folder.display()
                ));
                folder
            }
        };
        store.move_project(&project.id, &location.to_string_lossy()).await?;
    }
    notes.extend(manifest.unsaved.iter().map(|chat| format!("Chat {chat} is as of its last checkpoint.")));
    let chats = store.chats().await?.len();
    store.close().await;
    rustix::fs::syncfs(fs::File::open(root)?)?;
    fs::rename(draft.path().join(Home::DATABASE), home.database())?;
    Ok(Restored { projects: projects.len(), chats, notes })
}

fn unpack(backup: impl Read, folder: &Path) -> Result<Manifest> {
    let mut archive = tar::Archive::new(GzDecoder::new(backup));
    archive.unpack(folder)?;
    // The checksum is at the very end.
    std::io::copy(&mut archive.into_inner(), &mut std::io::sink())?;
    ensure!(folder.join(Home::DATABASE).is_file(), "it has no database");
    Ok(serde_json::from_slice(&fs::read(folder.join(MANIFEST))?)?)
}

async fn check_out(home: &Home, project: &Project, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let repo = Repo::at(folder);
    repo.git(["init", "--quiet", "--template=", &format!("--initial-branch={}", project.trunk)]).run().await?;
    repo.fetch(home.mirror(&project.id), &format!("{0}:refs/restored", crate::projects::trunk::REFERENCE))
        .run()
        .await?;
    // No filter of this account's runs on the project's files.
    let reset = repo.git(["reset", "--quiet", "--hard", "refs/restored"]);
    reset.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").run().await
}
