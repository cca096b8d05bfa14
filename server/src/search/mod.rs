//! Full-text search of chats. The index follows the logs from behind, so storing an event never waits for it.

mod passages;

use axum::Json;
use axum::extract::{Query, State};
use futures::StreamExt;
use serde::Deserialize;
use toyon_proto::api::{HitKind, SearchHit};
use toyon_proto::text::{excerpt, one_line};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::passages::Passages;
use crate::app::App;
use crate::auth::Actor;
use crate::error::{Error, Result};
use crate::store::Passage;

const MAX_HITS: u32 = 60;
const MAX_QUERY_BYTES: usize = 200;
const EXCERPT_BYTES: usize = 180;
/// Passages in one transaction, which holds up other writers.
const BATCH: usize = 50;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(search))
}

/// Indexes each chat when it comes to rest. A search does what is left.
pub async fn keep_index(app: App) {
    let mut chats = std::pin::pin!(app.log.watch_chats());
    while let Some(chat) = chats.next().await {
        if chat.indexed_seq < chat.last_seq
            && !chat.status.needs_worker()
            && let Err(error) = index(&app, &chat.id).await
        {
            tracing::warn!(chat = chat.id, "not indexed: {error}");
        }
    }
}

async fn index(app: &App, chat: &str) -> sqlx::Result<()> {
    let _only_one = app.locks.lock("index", chat).await;
    let known = app.store.known_chat(chat).await?;
    let (mut passages, mut done, mut read) = (Passages::new(chat), known.indexed_seq, known.indexed_seq);
    while read < known.last_seq {
        for stored in app.store.events_after(chat, read).await?.iter().take_while(|event| event.seq <= known.last_seq) {
            read = stored.seq;
            passages.add(stored.read()?);
            if passages.found.len() >= BATCH || read == known.last_seq {
                // A reply that may go on is indexed as it is, and again from its start next time.
                let open = passages.open_since();
                let through = open.map_or(read, |seq| seq - 1);
                app.store.index_passages(chat, done, &passages.found, through).await?;
                passages.found.retain(|passage| Some(passage.seq) == open);
                done = through;
            }
        }
    }
    Ok(())
}

#[derive(Deserialize, IntoParams)]
struct Terms {
    /// Words or "quoted phrases". A passage must have them all, anywhere in a word and in any case.
    q: String,
}

/// Search every chat that the caller can read, archived ones too
///
/// Titles come first, then up to three passages of each chat, the latest first.
#[utoipa::path(get, path = "/search", params(Terms), responses((status = OK, body = Vec<SearchHit>)))]
async fn search(
    State(app): State<App>,
    actor: Actor,
    Query(Terms { q }): Query<Terms>,
) -> Result<Json<Vec<SearchHit>>> {
    let q = q.replace(['“', '”'], "\"").replace(char::is_control, " ");
    let terms = terms(&q);
    if terms.is_empty() || q.len() > MAX_QUERY_BYTES {
        return Err(Error::Invalid(format!("Search for some words, of up to {MAX_QUERY_BYTES} bytes in all.")));
    }
    let mut chats = app.store.chats().await?;
    chats.retain(|chat| actor.sees(chat));
    let ids: Vec<_> = chats.iter().map(|chat| chat.id.clone()).collect();
    for chat in chats.iter().filter(|chat| chat.indexed_seq < chat.last_seq) {
        index(&app, &chat.id).await?;
    }
    let has_all = |title: &str| terms.iter().all(|term| title.to_lowercase().contains(&term.to_lowercase()));
    let titled = chats.into_iter().filter(|chat| has_all(&chat.title)).take(MAX_HITS as usize);
    let titles = titled.map(|chat| SearchHit { chat: chat.id, seq: 0, kind: HitKind::Title, excerpt: chat.title });
    let hit = |Passage { chat_id, seq, kind, text }| {
        let folded = text.to_lowercase();
        let at = terms.iter().filter_map(|term| folded.find(&term.to_lowercase())).min().unwrap_or(0);
        SearchHit { chat: chat_id, seq, kind, excerpt: one_line(&excerpt(&text, at, EXCERPT_BYTES), usize::MAX) }
    };
    Ok(Json(titles.chain(app.store.find_passages(&ids, &terms, MAX_HITS).await?.into_iter().map(hit)).collect()))
}

fn terms(query: &str) -> Vec<&str> {
    let parts = query.split('"').enumerate();
    let terms = parts
        .flat_map(|(index, part)| if index % 2 == 1 { vec![part.trim()] } else { part.split_whitespace().collect() });
    terms.filter(|term| !term.is_empty()).collect()
}
