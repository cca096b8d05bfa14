//! A small app with no dependencies, for trying Toyon with no account and no network.

use include_dir::{Dir, include_dir};
use toyon_proto::api::NewProject;

use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::Result;
use crate::store::Project;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/projects/sample/app");

pub async fn add(app: &App, actor: &Actor) -> Result<Project> {
    actor.may(Action::Administer)?;
    let _only_one = app.locks.lock("add", "sample").await;
    if !app.home.sample().exists() {
        super::found::create(app, actor, &app.home.sample(), "Start the plant shop", |draft| FILES.extract(draft))
            .await?;
    }
    super::add::add(
        app,
        actor,
        NewProject { location: app.home.sample().to_string_lossy().into(), ..Default::default() },
    )
    .await
}
