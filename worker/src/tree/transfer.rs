//! Packs to and from the control plane.

use anyhow::{Result, bail};
use tokio::io::AsyncWriteExt;
use toyon_git::Repo;
use toyon_proto::link::open::Purpose;
use toyon_proto::link::{Checkpoint, Fetch, Outcome, Upload, read_frame};

use crate::link::{Link, RETRY};

/// A pack that is cut short looks like a bad one, so a fetch is tried a few times.
const FETCH_TRIES: u32 = 3;

/// Gets those of `commits` that are named and missing.
pub async fn fetch(link: &Link, own: &Repo, commits: &[&str], base: &str) -> Result<()> {
    let mut missing = Vec::new();
    for &commit in commits.iter().filter(|commit| !commit.is_empty() && **commit != base) {
        if !own.has_commit(commit).await? {
            missing.push(commit.to_owned());
        }
    }
    let mut tries = 0;
    while !missing.is_empty() {
        let pack = link.dial(Purpose::Fetch(Fetch { commits: missing.clone(), base: base.into() })).await;
        tries += 1;
        match own.git(["index-pack", "--stdin", "--fix-thin"]).stream(pack, tokio::io::sink()).await {
            Err(_) if tries < FETCH_TRIES => tokio::time::sleep(RETRY).await,
            result => return result,
        }
    }
    Ok(())
}

/// Returns once the control plane has stored or refused it, however many restarts that takes.
pub async fn upload(link: &Link, own: &Repo, checkpoint: &Checkpoint, stored: &Checkpoint, turn: u32) -> Result<()> {
    fn named<'a>(ids: &[&'a String]) -> Vec<&'a str> {
        ids.iter().map(|id| id.as_str()).filter(|id| !id.is_empty()).collect()
    }
    let wanted = named(&[&checkpoint.commit, &checkpoint.extras]);
    let known = named(&[&checkpoint.base, &stored.commit, &stored.extras]);
    loop {
        let mut stream = link.dial(Purpose::Upload(Upload { checkpoint: Some(checkpoint.clone()), turn })).await;
        if let Err(error) = own.pack(&wanted, &known, &mut stream).await {
            eprintln!("a pack was not sent whole: {error:#}");
        }
        let _ = stream.shutdown().await;
        match read_frame::<Outcome>(stream).await {
            Ok(Outcome { error }) if error.is_empty() => return Ok(()),
            Ok(Outcome { error }) => bail!(error),
            Err(_) => tokio::time::sleep(RETRY).await,
        }
    }
}
