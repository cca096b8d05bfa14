use std::fs::File;
use std::io::{IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::json;
use toyon_proto::api::Restored;

use crate::arguments::{Backup, BackupCommand};
use crate::client::{Client, local};
use crate::output::{Output, remark};

pub async fn run(output: Output, Backup { file, command }: Backup) -> Result<()> {
    match command {
        Some(BackupCommand::Restore { file }) => restore(output, &file).await,
        None => take(&Client::find()?, output, file).await,
    }
}

async fn take(client: &Client, output: Output, file: Option<PathBuf>) -> Result<()> {
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
    let file = file.unwrap_or_else(|| ".".into());
    if file == Path::new("-") {
        ensure!(!std::io::stdout().is_terminal(), "A backup is not text. Send it to a file or a pipe.");
        return download(client, &mut std::io::stdout().lock()).await.map(drop);
    }
    let file =
        std::path::absolute(if file.is_dir() { file.join(format!("toyon-backup-{time}.tar.gz")) } else { file })?;
    // Only its owner can read it, and it takes an earlier one's place only once it is whole.
    let draft = tempfile::NamedTempFile::new_in(file.with_file_name(""));
    let mut draft = draft.with_context(|| format!("Cannot write {}", file.display()))?;
    let bytes = download(client, &mut draft).await?;
    draft.as_file().sync_all()?;
    draft.persist(&file)?;
    output.report(&json!({ "file": file, "bytes": bytes }), |_| {
        format!(
            "Wrote {} ({} KB). It holds every key and chat, so keep it private.",
            file.display(),
            bytes.div_ceil(1000)
        )
    })
}

async fn download(client: &Client, sink: &mut impl Write) -> Result<usize> {
    let (mut response, mut bytes) = (client.send(client.request(Method::POST, &["server", "backup"])).await?, 0);
    if let Some(chats) = response.headers().get(toyon_proto::api::UNSAVED_HEADER) {
        remark(&format!("These chats are in it only as of their last checkpoint: {}", chats.to_str()?));
    }
    while let Some(chunk) = response.chunk().await.context("The backup was cut short. See `toyon logs`")? {
        sink.write_all(&chunk)?;
        bytes += chunk.len();
    }
    sink.flush()?;
    Ok(bytes)
}

async fn restore(output: Output, file: &Path) -> Result<()> {
    super::require_local()?;
    let backup = match file == Path::new("-") {
        true => std::io::stdin().as_fd().try_clone_to_owned()?.into(),
        false => File::open(file).with_context(|| format!("Cannot read {}", file.display()))?,
    };
    let restored = match local::container()? {
        #[cfg(target_os = "linux")]
        None => toyon_server::restore(&local::home()?, std::io::BufReader::new(backup)).await?,
        container => container.context("The server runs on Linux.")?.restore(backup.into()).await?,
    };
    output.report(&restored, |Restored { projects, chats, notes, .. }| {
        let notes: String = notes.iter().map(|note| format!("{note}\n")).collect();
        format!("{notes}Restored projects: {projects}. Chats: {chats}. Stop the first server, then run `toyon start`.")
    })
}
