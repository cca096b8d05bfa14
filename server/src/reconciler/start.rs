//! Gives a chat a worker: first its snapshot, then a place in memory, then the container.

use toyon_proto::event::{Event, WorkerState};

use super::orders::claimant;
use crate::app::App;
use crate::chats::with_progress;
use crate::error::Result;
use crate::ids::new_id;
use crate::projects::{remote, trunk};
use crate::runtime::Progress;
use crate::store::Chat;
use crate::workers::{self, Duty, Launch};
use crate::{budget, copies};

/// `woken` says that somebody wants it even if it has no work.
pub async fn worker(app: &App, chat: &Chat, woken: bool) -> Result<()> {
    app.log.append(&chat.id, Event::Worker { state: WorkerState::Starting, reason: None }).await?;
    let event = match with_progress(app, &chat.id, async |progress| start(app, chat, woken, progress).await).await {
        Ok(true) => return Ok(()),
        Ok(false) if chat.status.unsaved => Event::Worker { state: WorkerState::Lost, reason: None },
        Ok(false) => Event::Worker { state: WorkerState::Asleep, reason: None },
        Err(error) => Event::Worker { state: WorkerState::Failed, reason: Some(format!("{error:#}")) },
    };
    app.log.append(&chat.id, event).await.map(drop)
}

/// Returns false if the wait was given up.
async fn start(app: &App, chat: &Chat, woken: bool, progress: &Progress) -> anyhow::Result<bool> {
    let project = app.store.project_of(chat).await?;
    if chat.status.worker != WorkerState::Asleep {
        // What stopped it last time may have been fixed on the trunk.
        let _ = trunk::refresh(app, &project, remote::PATIENCE).await;
    }
    let (trunk, copy) = (trunk::known(app, &project).await?, app.home.copy(&chat.id));
    let image = trunk.settings.image.clone();

    let get_ready = async {
        trunk::share(app, &project).await;
        let is_new = copies::layers(&copy).is_none();
        let (own_app, project, own_progress, builder) =
            (app.clone(), project.clone(), progress.clone(), claimant(chat));
        // On a task of its own, so that others still get the image and the snapshot if this chat gives up.
        let snapshot = tokio::spawn(async move {
            match is_new {
                true => copies::ensure(&own_app, &project, &trunk, builder, &own_progress).await,
                false => own_app.runtime.image_id(trunk.settings.image.as_deref(), &own_progress).await.map(|_| None),
            }
        });
        anyhow::Ok((snapshot.await??, budget::admit(app, claimant(chat), progress).await))
    };
    // A spare that is claimed meanwhile starts over, in its person's place in the queue.
    let no_longer_wanted = app.log.wait_until(&chat.id, |now| {
        now.role != chat.role || (!now.status.needs_worker() && (!woken || now.status.archive != chat.status.archive))
    });
    let (snapshot, place) = tokio::select! {
        ready = get_ready => ready?,
        _ = no_longer_wanted => return Ok(false),
        () = app.reconciler.winding_down.cancelled() => return Ok(false),
    };

    if let Some(remark) = snapshot.as_ref().and_then(|snapshot| snapshot.remark()) {
        app.log.append(&chat.id, Event::notice(remark)).await?;
    }
    let duty = Duty::Chat { id: chat.id.clone(), generation: chat.status.generation };
    let launch = Launch {
        id: new_id(),
        duty,
        copy: &copy,
        project: Some(&project.id),
        image,
        snapshot: snapshot.as_ref(),
        place,
    };
    workers::launch(app, launch, progress).await.map(|_| true)
}
