//! A feed of releases, and replacing the program with one of them.

use std::collections::HashMap;
use std::fs::{File, Permissions};
use std::io::{Read, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use semver::Version;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempPath};
use url::{Host, Url};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAX_FEED_BYTES: u64 = 1 << 20;
const MAX_PROGRAM_BYTES: u64 = 1 << 30;
/// Where the `.deb` puts it.
pub const PACKAGED: &str = "/usr/bin/toyon";

/// What a feed holds: the latest release.
#[derive(Deserialize)]
pub struct Release {
    pub version: Version,
    /// By platform, such as `x86_64-linux`.
    files: HashMap<String, Tarball>,
    #[serde(skip)]
    feed: Option<Url>,
}

#[derive(Deserialize)]
struct Tarball {
    /// It may be relative to the feed's.
    url: String,
    sha256: String,
}

pub fn own_platform() -> String {
    format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS)
}

impl Release {
    pub async fn latest(feed: &Url) -> Result<Self> {
        let mut json = Vec::new();
        download(feed.clone(), MAX_FEED_BYTES, &mut json).await.context("The release feed cannot be read")?;
        let release = serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json));
        let release: Self = release.context("That is not a release feed. Check release_feed in config.toml")?;
        Ok(Self { feed: Some(feed.clone()), ..release })
    }

    pub fn is_newer(&self) -> bool {
        self.version > Version::parse(VERSION).expect("cargo has checked it")
    }

    /// The program for `platform`, in `folder`, once its checksum has matched.
    pub async fn fetch(&self, platform: &str, folder: &Path) -> Result<TempPath> {
        let Self { version, files, feed } = self;
        let tarball = files.get(platform).with_context(|| format!("Toyon {version} has no build for {platform}."))?;
        let cannot_write = || format!("Cannot write in {}. Run this as its owner", folder.display());
        let mut program = NamedTempFile::with_prefix_in(".toyon-", folder).with_context(cannot_write)?;
        let mut packed = tempfile::tempfile_in(folder)?;
        let url = Url::options().base_url(feed.as_ref()).parse(&tarball.url)?;
        let checksum = download(url, MAX_PROGRAM_BYTES, &mut packed).await.context("The download failed")?;
        ensure!(
            checksum.eq_ignore_ascii_case(&tarball.sha256),
            "The download does not match the feed's checksum, so nothing was changed. Try again later."
        );
        packed.rewind()?;
        tokio::task::spawn_blocking(|| unpack(packed, program.as_file_mut()).map(|()| program.into_temp_path())).await?
    }

    /// In one step, so that `program` is always one version or the other.
    pub async fn install(&self, program: &Path) -> Result<()> {
        crate::policy::require(|policy| policy.updates, "Updating")?;
        ensure!(program != Path::new(PACKAGED), "Toyon {} is out. Install its .deb, as this one was.", self.version);
        let new = self.fetch(&own_platform(), program.parent().context("the program is in no folder")?).await?;
        let answer = tokio::process::Command::new(&new).arg("--version").output().await;
        let said = answer.map_or_else(
            |error| error.to_string(),
            |output| String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().into(),
        );
        ensure!(
            said == format!("toyon {}", self.version),
            "Toyon {} does not run on this machine, so nothing was changed: {said}",
            self.version
        );
        Ok(new.persist(program)?)
    }
}

fn unpack(tarball: File, program: &mut File) -> Result<()> {
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(tarball)).entries()? {
        let entry = entry?;
        if entry.path()?.ends_with("bin/toyon") {
            std::io::copy(&mut entry.take(MAX_PROGRAM_BYTES), program)?;
            program.set_permissions(Permissions::from_mode(0o755))?;
            return Ok(program.sync_all()?);
        }
    }
    bail!("The release has no bin/toyon.")
}

/// Whoever could change a feed on its way could change its checksums too.
fn is_safe(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        _ => false,
    };
    url.scheme() == "https" || is_loopback
}

/// Returns its SHA-256.
async fn download(url: Url, limit: u64, sink: &mut impl Write) -> Result<String> {
    ensure!(is_safe(&url), "its address must start with https://");
    let client = reqwest::Client::builder().https_only(url.scheme() == "https");
    let client = client.connect_timeout(Duration::from_secs(15)).read_timeout(Duration::from_mins(1)).build()?;
    // The address may hold a token.
    let hide = reqwest::Error::without_url;
    let mut response = client.get(url).send().await.and_then(|response| response.error_for_status()).map_err(hide)?;
    let (mut hash, mut size) = (Sha256::new(), 0);
    while let Some(chunk) = response.chunk().await.map_err(hide)? {
        size += chunk.len() as u64;
        ensure!(size <= limit, "it is larger than {} MB", limit >> 20);
        hash.update(&chunk);
        sink.write_all(&chunk)?;
    }
    Ok(hex::encode(hash.finalize()))
}
