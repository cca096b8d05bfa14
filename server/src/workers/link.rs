//! The socket that workers dial. Every connection is authenticated here, once, and then handed on.

use std::fs::{self, File, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio::net::{UnixListener, UnixStream};
use toyon_proto::layout::LINK_SOCKET;
use toyon_proto::link::open::Purpose;
use toyon_proto::link::{self, Open, Outcome};
use tracing::Instrument;

use super::{Duty, Worker, control};
use crate::app::App;
use crate::chats::repo;
use crate::{agents, gateway, standby, uploads};

const OPEN_DEADLINE: Duration = Duration::from_secs(10);

pub fn listen(folder: &Path) -> Result<UnixListener> {
    // A socket's path holds only about a hundred bytes, and `TOYON_HOME` may be longer.
    let folder = File::open(folder)?;
    let path = format!("/proc/self/fd/{}/{LINK_SOCKET}", folder.as_raw_fd());
    let _ = fs::remove_file(&path);
    let listener = UnixListener::bind(&path).context("opening the workers' socket")?;
    // On the host, `TOYON_HOME` keeps other users out.
    fs::set_permissions(path, Permissions::from_mode(0o666))?;
    Ok(listener)
}

pub async fn serve(app: App, mut listener: UnixListener) {
    loop {
        let (stream, _) = axum::serve::Listener::accept(&mut listener).await;
        let app = app.clone();
        tokio::spawn(async move {
            if let Err(error) = admit(app, stream).await {
                tracing::debug!("a worker's connection ended: {error:#}");
            }
        });
    }
}

async fn admit(app: App, mut stream: UnixStream) -> Result<()> {
    let open: Open = tokio::time::timeout(OPEN_DEADLINE, link::read_frame(&mut stream)).await??;
    let purpose = open.purpose.context("no purpose")?;
    let is_understood = (link::OLDEST_VERSION..=link::VERSION).contains(&open.version);
    let Some(worker) = app.workers.with_token(&open.token).filter(|_| is_understood) else {
        ensure!(matches!(purpose, Purpose::Control(_)), "unknown token");
        return tokio::time::timeout(OPEN_DEADLINE, control::serve(app, None, stream)).await?;
    };
    let _connection = worker.connections.try_acquire().context("too many connections")?;
    // These hold a request in memory, or run git.
    let is_heavy = matches!(purpose, Purpose::Models(_) | Purpose::Fetch(_) | Purpose::OwnFiles(_));
    let _heavy = if is_heavy { Some(worker.heavy_connections.acquire().await?) } else { None };
    let span = tracing::info_span!("worker", id = worker.id, chat = worker.chat());
    let serve = dispatch(app, worker.clone(), purpose, stream).instrument(span);
    worker.dismissed.run_until_cancelled(serve).await.unwrap_or(Ok(()))
}

async fn dispatch(app: App, worker: Arc<Worker>, purpose: Purpose, mut stream: UnixStream) -> Result<()> {
    match (purpose, &worker.duty) {
        (Purpose::Control(_), _) => control::serve(app, Some(worker), stream).await,
        (Purpose::Outbound(_), _) => gateway::serve_outbound(app, worker, stream).await,
        (Purpose::Answer(answer), _) => {
            worker.answered(answer, stream);
            Ok(())
        }
        (Purpose::Fetch(fetch), Duty::Chat { id: chat, .. } | Duty::Job { reads: Some(chat) }) => {
            repo::send_pack(&app, chat, &fetch, stream).await
        }
        (Purpose::Models(_), Duty::Chat { id: chat, .. }) => {
            gateway::serve_models(app, worker.clone(), chat, stream).await
        }
        (Purpose::OwnFiles(_), Duty::Chat { id: chat, .. }) => agents::own_files::send(&app, chat, stream).await,
        (Purpose::Shared(port), Duty::Chat { id: chat, .. }) => {
            let server = standby::connect_shared(&app, chat, port).await;
            let error = server.as_ref().err().map(ToString::to_string).unwrap_or_default();
            link::write_frame(&mut stream, &Outcome { error }).await?;
            Ok(tokio::io::copy_bidirectional(&mut stream, &mut server?).await.map(drop)?)
        }
        (Purpose::Upload(upload), Duty::Chat { id: chat, .. }) => {
            let stored = repo::receive_checkpoint(&app, chat, &worker.id, upload, &mut stream).await;
            let error = stored.err().map(|error| format!("The server refused it: {error}")).unwrap_or_default();
            Ok(link::write_frame(stream, &Outcome { error }).await?)
        }
        (Purpose::Attachment(id), _) => uploads::send_to_worker(&app, &worker, &id, stream).await,
        (
            Purpose::Fetch(_) | Purpose::Models(_) | Purpose::OwnFiles(_) | Purpose::Shared(_) | Purpose::Upload(_),
            Duty::Job { .. },
        ) => {
            bail!("not for a job")
        }
    }
}
