use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use toyon_git::Repo;
use toyon_proto::api::Restored;

use super::{FORMAT, KEPT, MANIFEST, Manifest};
use crate::config::Config;
use crate::home::Home;
use crate::http::Certificate;
use crate::ids::new_id;
use crate::projects::checkout::Checkout;
use crate::projects::trunk::REFERENCE;
use crate::store::{Project, Store};

const RESTORED: &str = "toyon/restored-trunk";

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

    let mut notes = move_in(draft.path(), root)?;
    let settings = Config::load(&home.config(), &Default::default());
    if let Err(error) = settings.and_then(|config| config.tls.as_ref().map(Certificate::open).transpose()) {
        notes.push(format!("The server will not start until this is fixed, or you run `toyon remote off`: {error:#}"));
    }
    let (projects, mut checkouts) = (store.projects().await?, Vec::new());
    for project in projects.iter().filter(|project| project.local) {
        let moved = Path::new(&project.location).strip_prefix(&manifest.home).map(|inside| root.join(inside));
        let mut folder = moved.ok().filter(|folder| folder.exists()).unwrap_or(project.location.clone().into());
        let Project { name, location, trunk, .. } = project;
        match compare(&home, project, &folder).await {
            Ok(true) => {}
            Ok(false) => notes.push(format!(
                "{trunk} in {location} lacks commits that {name} had. They are on its branch {RESTORED}: merge that first."
            )),
            Err(_) => {
                folder = home.founded().join(&project.id);
                check_out(&home, project, &folder).await?;
                notes.push(format!(
                    "{location} is not on this machine, so {name} now lands in {}, which has its trunk and no remote.",
                    folder.display()
                ));
            }
        }
        store.move_project(&project.id, &folder.to_string_lossy()).await?;
        checkouts.extend(Some(folder).filter(|folder| !folder.starts_with(root)));
    }
    notes.extend(manifest.unsaved.iter().map(|chat| format!("Chat {chat} is as of its last checkpoint.")));
    let chats = store.chats().await?.len();
    store.close().await;
    rustix::fs::syncfs(fs::File::open(root)?)?;
    fs::rename(draft.path().join(Home::DATABASE), home.database())?;
    Ok(Restored { projects: projects.len(), chats, checkouts, notes })
}

fn unpack(backup: impl Read, folder: &Path) -> Result<Manifest> {
    let mut archive = tar::Archive::new(GzDecoder::new(backup));
    archive.unpack(folder)?;
    // The checksum is at the very end.
    std::io::copy(&mut archive.into_inner(), &mut std::io::sink())?;
    let is_link = |name: &&str| folder.join(name).is_symlink();
    let own = [Home::DATABASE, "toyon.db-wal", "toyon.db-shm", Home::SECRET_KEY, MANIFEST, "shared"];
    ensure!(!KEPT.iter().chain(&own).any(is_link), "it has a link in place of a file");
    ensure!(folder.join(Home::DATABASE).is_file(), "it has no database");
    Ok(serde_json::from_slice(&fs::read(folder.join(MANIFEST))?)?)
}

/// Returns what a person should know of it.
fn move_in(draft: &Path, root: &Path) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    if root.join("config.toml").exists()
        && fs::rename(draft.join("config.toml"), root.join("config.restored.toml")).is_ok()
    {
        let _ = fs::remove_file(draft.join("remote.json"));
        notes.push("This home's config.toml stays. The backup's is config.restored.toml.".into());
    }
    for name in KEPT.into_iter().chain([Home::SECRET_KEY]).filter(|name| draft.join(name).exists()) {
        let target = root.join(name);
        if target.exists() && fs::remove_dir(&target).is_err() {
            let aside = root.join(format!("{}.before-{}", name.replace('/', "-"), new_id()));
            fs::rename(&target, &aside)?;
            notes.push(format!("What was in {} is now in {}.", target.display(), aside.display()));
        }
        fs::rename(draft.join(name), target)?;
    }
    Ok(notes)
}

/// Whether the checkout's trunk has all that the mirror's has. If not it gets the rest as a branch, since the mirror is
/// about to follow it. This fails if it is no checkout of the project.
async fn compare(home: &Home, project: &Project, folder: &Path) -> Result<bool> {
    let (mirror, checkout) =
        (Repo::bare(home.mirror(&project.id)), Checkout::at(&folder.to_string_lossy(), &project.trunk));
    let (theirs, own) = (checkout.tip().await?, mirror.resolve(REFERENCE).await?.context("the mirror has no trunk")?);
    let first = mirror.git(["rev-list", "--max-parents=0", "--max-count=1", &own]).text().await?;
    ensure!(checkout.repo.has_commit(&first).await?, "it has another history");
    if checkout.repo.has_commit(&own).await? && checkout.repo.is_ancestor(&own, &theirs).await? {
        return Ok(true);
    }
    checkout.repo.fetch(mirror.dir(), &format!("+{REFERENCE}:refs/heads/{RESTORED}")).run().await.map(|()| false)
}

async fn check_out(home: &Home, project: &Project, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let repo = Repo::at(folder);
    repo.git(["init", "--quiet", "--template=", &format!("--initial-branch={}", project.trunk)]).run().await?;
    repo.fetch(home.mirror(&project.id), &format!("{REFERENCE}:refs/restored")).run().await?;
    // No filter of this account's runs on the project's files.
    let reset = repo.git(["reset", "--quiet", "--hard", "refs/restored"]);
    reset.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").run().await
}
