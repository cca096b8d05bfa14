//! What the server's image is built from, with no need of a checkout.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use toyon_install::release::{self, Release, VERSION};
use url::Url;

/// `TOYON_HOME` in the image.
pub const HOME: &str = "/data";
const DOCKERFILE: &str = include_str!("../../Dockerfile");
const BUILT_FROM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A folder with a `Dockerfile`.
pub enum Source {
    Program(TempDir),
    Checkout(PathBuf),
}

impl Source {
    /// This very program if it is for `platform`, or else the feed's, or else the source that it was built from.
    pub async fn find(platform: &str, feed: Option<Url>) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let program = folder.path().join("toyon");
        match feed {
            _ if platform == release::own_platform() => drop(std::fs::copy(std::env::current_exe()?, program)?),
            Some(feed) => Release::latest(&feed).await?.fetch(platform, folder.path()).await?.persist(program)?,
            None => {
                ensure!(
                    Path::new(BUILT_FROM).join("Dockerfile").exists(),
                    "That takes Toyon's build for {platform}. Set release_feed in config.toml, or install Toyon from source."
                );
                return Ok(Self::Checkout(Path::new(BUILT_FROM).canonicalize()?));
            }
        }
        std::fs::write(folder.path().join("Dockerfile"), last_stage())?;
        Ok(Self::Program(folder))
    }

    pub fn folder(&self) -> &Path {
        match self {
            Self::Program(folder) => folder.path(),
            Self::Checkout(folder) => folder,
        }
    }
}

/// A tag that changes whenever this program does.
pub fn tag() -> Result<String> {
    let changed = std::env::current_exe()?.metadata()?.modified()?.duration_since(UNIX_EPOCH)?;
    Ok(format!("{VERSION}-{:x}", changed.as_secs()))
}

fn last_stage() -> String {
    let (first, last) = DOCKERFILE.find("\nFROM ").zip(DOCKERFILE.rfind("\nFROM ")).expect("it has stages");
    DOCKERFILE[..first].to_owned() + &DOCKERFILE[last..].replace("COPY --from=build /toyon ", "COPY toyon ")
}
