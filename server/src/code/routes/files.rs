use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use toyon_proto::api::{Checkpointed, Design, FileContent, FileList, Matches, SaveFile};
use utoipa::IntoParams;

use crate::app::App;
use crate::auth::Actor;
use crate::chats::to_read;
use crate::code::{Files, design, edit, grep};
use crate::error::{Error, Result};
use crate::http;

const MAX_DOWNLOAD_BYTES: usize = 20 << 20;

async fn open(app: &App, actor: &Actor, chat: &str, commit: Option<String>) -> Result<Files> {
    Files::of(app, &to_read(app, actor, chat).await?, commit).await
}

/// List the files of the latest checkpoint
#[utoipa::path(get, path = "/chats/{id}/files", responses((status = OK, body = FileList)))]
pub async fn list_files(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<FileList>> {
    let Files { repo, commit } = open(&app, &actor, &id, None).await?;
    let listing = repo.git(["ls-tree", "-r", "-z", "--name-only", &commit]).bytes().await?;
    let paths = toyon_git::records(&listing).map(|path| String::from_utf8_lossy(path).into_owned()).collect();
    Ok(Json(FileList { checkpoint: commit, paths }))
}

#[derive(Deserialize, IntoParams)]
pub struct Which {
    path: String,
    /// The latest checkpoint, if absent.
    commit: Option<String>,
}

/// Read a file
#[utoipa::path(get, path = "/chats/{id}/file", params(("id", Path), Which), responses((status = OK, body = FileContent)))]
pub async fn show_file(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Query(which): Query<Which>,
) -> Result<Json<FileContent>> {
    let files = open(&app, &actor, &id, which.commit).await?;
    let blob = files.find(&which.path).await?;
    let content = if blob.size <= edit::MAX_TEXT_BYTES { Some(files.repo.read(&blob).await?) } else { None };
    let content = content.and_then(|bytes| String::from_utf8(bytes).ok()).filter(|text| !text.contains('\0'));
    let (text, link) = if blob.mode == edit::LINK_MODE { (None, content) } else { (content, None) };
    Ok(Json(FileContent { checkpoint: files.commit, size: blob.size as u64, blob: blob.id, text, link }))
}

/// Replace a file's text, unless it has changed since it was read
#[utoipa::path(put, path = "/chats/{id}/file", responses((status = OK, body = Checkpointed)))]
pub async fn save_file(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(file): Json<SaveFile>,
) -> Result<Json<Checkpointed>> {
    Ok(Json(Checkpointed { checkpoint: edit::save(&app, &actor, &id, file).await? }))
}

/// Download a file of up to 20 MB
#[utoipa::path(get, path = "/chats/{id}/raw", params(("id", Path), Which), responses((status = OK, body = String, content_type = "application/octet-stream")))]
pub async fn download_file(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Query(which): Query<Which>,
) -> Result<Response> {
    let files = open(&app, &actor, &id, which.commit).await?;
    let blob = files.find(&which.path).await?;
    if blob.size > MAX_DOWNLOAD_BYTES {
        return Err(Error::Invalid("That file is over 20 MB. Read it with `toyon exec`.".into()));
    }
    Ok(http::download(files.repo.read(&blob).await?))
}

#[derive(Deserialize, IntoParams)]
pub struct Pattern {
    q: String,
    /// Whether `q` is a Perl-compatible regular expression.
    regex: Option<bool>,
    /// Whether case matters.
    case: Option<bool>,
}

/// Search the files of the latest checkpoint, for up to 500 lines
#[utoipa::path(get, path = "/chats/{id}/grep", params(("id", Path), Pattern), responses((status = OK, body = Matches)))]
pub async fn search_files(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Query(pattern): Query<Pattern>,
) -> Result<Json<Matches>> {
    let files = open(&app, &actor, &id, None).await?;
    Ok(Json(grep::search(&files, &pattern.q, pattern.regex.unwrap_or(false), pattern.case.unwrap_or(false)).await?))
}

/// List the design tokens and components of the latest checkpoint, up to 2,000 of each
#[utoipa::path(get, path = "/chats/{id}/design", responses((status = OK, body = Design)))]
pub async fn show_design(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Design>> {
    Ok(Json(design::read(&open(&app, &actor, &id, None).await?).await?))
}
