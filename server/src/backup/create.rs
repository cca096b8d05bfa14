use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::Path;

use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use futures::{StreamExt, TryStreamExt, stream};
use tar::{Builder, Header};
use tokio_util::io::{ReaderStream, SyncIoBridge};
use toyon_proto::api::{AuditKind, UNSAVED_HEADER};

use super::{FORMAT, KEPT, MANIFEST, Manifest};
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::home::Home;

const CHUNK: usize = 256 << 10;

/// Take a backup
///
/// It holds every key and every chat. It is cut short if it fails, and a restore then refuses it.
#[utoipa::path(post, path = "/server/backup", responses((status = OK, content_type = "application/gzip")))]
pub async fn take_backup(State(app): State<App>, actor: Actor) -> Result<Response> {
    actor.may(Action::Administer)?;
    // Its holder can sign anybody in.
    actor.may(Action::ManageSignIns)?;
    let busy = || Error::Conflict("A backup is being taken. Wait for it to end.".into());
    let only_one = app.locks.try_lock("backup", "").ok_or_else(busy)?;
    audit::record(&app, &actor, AuditKind::Secret, "Took a backup".into()).await?;

    let unsaved = super::save::all(&app).await?;
    let named = (!unsaved.is_empty()).then(|| [(UNSAVED_HEADER, unsaved[..unsaved.len().min(100)].join(", "))]);
    let manifest = Manifest { format: FORMAT, home: app.home.root().into(), unsaved };
    // First, since repositories only grow: all that it names is then in them.
    let database = app.home.backup_draft();
    let _ = std::fs::remove_file(&database);
    app.store.copy_to(&database).await?;

    let (reader, writer) = tokio::io::duplex(CHUNK);
    let (reader, writer) = (ReaderStream::with_capacity(reader, CHUNK), SyncIoBridge::new(writer));
    let own = app.clone();
    let reader = reader.inspect(move |_| own.visits.note());
    let written = tokio::task::spawn_blocking(move || {
        let written = write(&app, &manifest, writer);
        drop((std::fs::remove_file(database), only_one));
        written.inspect_err(|error| tracing::warn!("a backup was not finished: {error}"))
    });
    let verdict = stream::once(written).map(|written| written?.map(|()| bytes::Bytes::new()));
    let body = reader.chain(verdict).try_filter(|chunk| std::future::ready(!chunk.is_empty()));
    Ok(([(CONTENT_TYPE, "application/gzip"), (CACHE_CONTROL, "no-store")], named, Body::from_stream(body))
        .into_response())
}

fn write(app: &App, manifest: &Manifest, sink: impl Write) -> io::Result<()> {
    // Most of it is packs, which are compressed already. The checksum is what counts.
    let mut archive = Builder::new(GzEncoder::new(BufWriter::with_capacity(CHUNK, sink), Compression::fast()));
    archive.follow_symlinks(false);
    archive.append_path_with_name(app.home.backup_draft(), Home::DATABASE)?;
    add_text(&mut archive, Home::SECRET_KEY, app.vault.key().as_bytes())?;
    for name in KEPT {
        // A settings file is often a link.
        if let Ok(path) = app.home.root().join(name).canonicalize() {
            add(&mut archive, &path, name.as_ref())?;
        }
    }
    add_text(&mut archive, MANIFEST, &serde_json::to_vec(manifest)?)?;
    archive.into_inner()?.finish()?.flush()
}

fn add_text(archive: &mut Builder<impl Write>, name: &str, text: &[u8]) -> io::Result<()> {
    let mut header = Header::new_gnu();
    header.set_size(text.len() as u64);
    header.set_mode(0o600);
    archive.append_data(&mut header, name, text)
}

/// Git is at work meanwhile. It writes objects before the refs that name them, so they are read the other way round.
fn add(archive: &mut Builder<impl Write>, path: &Path, name: &Path) -> io::Result<()> {
    let added = path.symlink_metadata().and_then(|about| {
        if about.is_file() {
            let (file, mut header) = (File::open(path)?, Header::new_gnu());
            let about = file.metadata()?;
            header.set_metadata(&about);
            return archive.append_data(&mut header, name, file.chain(io::repeat(0)).take(about.len()));
        }
        if about.is_dir() || about.is_symlink() {
            archive.append_path_with_name(path, name)?;
        }
        let entries = about.is_dir().then(|| path.read_dir()).transpose()?.into_iter().flatten();
        let mut entries: Vec<_> = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
        let is_in_git = name.iter().any(|part| part.as_encoded_bytes().ends_with(b".git"));
        entries.retain(|entry| !(is_in_git && entry.as_encoded_bytes().ends_with(b".lock")));
        entries.sort_by_key(|entry| entry == "objects");
        entries.iter().try_for_each(|entry| add(archive, &path.join(entry), &name.join(entry)))
    });
    added.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
