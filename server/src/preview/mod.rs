//! A chat's dev server, at an origin of its own. Its content is hostile until proven otherwise.

mod access;
mod headers;
mod tunnels;

use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use toyon_proto::link::Desired;

pub use access::entry_url;
pub use tunnels::Tunnels;

use crate::app::App;
use crate::error::{Error, Result};
use crate::http::relay;
use crate::store::Chat;
use crate::{projects, reconciler};

/// The name of the dev server that the chat's preview shows.
pub async fn server_of(app: &App, chat: &Chat) -> Result<Option<String>> {
    let project = app.store.project_of(chat).await?;
    match projects::settings::of_chat(app, &project, chat, &mut Vec::new()).await {
        // The servers carry on while a settings file is broken.
        Err(Error::Invalid(_)) => {
            Ok(app.workers.of_chat(&chat.id).and_then(|worker| worker.read_orders(shown).flatten()))
        }
        settings => Ok(settings?.preview_server().map(String::from)),
    }
}

fn shown(orders: &Desired) -> Option<String> {
    orders.services.as_ref()?.servers.iter().find(|server| server.must_listen).map(|server| server.name.clone())
}

pub async fn serve(app: &App, chat: &str, port: u16, request: Request) -> Response {
    let result = match request.uri().path() {
        access::ENTRY_PATH => access::enter(app, chat, request.uri()).await,
        _ => forward(app, chat, port, request).await,
    };
    result.unwrap_or_else(|error| match error {
        Error::Unauthenticated => {
            plain(error.status(), "Open this preview from its chat in Toyon: its link has expired.")
        }
        _ => plain(error.status(), &error.to_string()),
    })
}

async fn forward(app: &App, chat: &str, port: u16, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let actor = access::admit(app, chat, port, &head).await?;
    let mut request = Request::from_parts(head, body);
    let awake = app.workers.of_chat(chat).filter(|worker| worker.read_orders(|_| ()).is_some());
    let worker = match awake {
        Some(worker) => worker,
        None => reconciler::wake(app, chat).await?,
    };
    worker.touch();
    worker.ordered().await;
    let no_page = || Error::NotFound("This chat has no page. Add a `run` command to the project's toyon.json.".into());
    let server = worker.read_orders(shown).flatten().ok_or_else(no_page)?;

    let client = relay::take_upgrade(&mut request);
    headers::for_dev_server(request.headers_mut(), port);
    let mut response = match app.tunnels.send(chat, &server, request).await {
        Ok(response) => response,
        Err(error) => {
            return Ok(plain(
                StatusCode::BAD_GATEWAY,
                &format!("The dev server \"{server}\" is not answering. {}", error.root_cause()),
            ));
        }
    };
    let upgraded = response.status() == StatusCode::SWITCHING_PROTOCOLS;
    if let Some(tunnel) = relay::finish(client.filter(|_| upgraded), &mut response) {
        let revoked = actor.revoked(app);
        tokio::spawn(async move {
            tokio::select! {
                () = tunnel => {}
                () = revoked => {}
            }
        });
    }
    headers::for_browser(response.headers_mut(), &app.config, port);
    Ok(response.map(Body::new))
}

fn plain(status: StatusCode, text: &str) -> Response {
    let headers =
        [(CONTENT_TYPE, "text/plain; charset=utf-8"), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (CACHE_CONTROL, "no-store")];
    (status, headers, format!("{text}\n")).into_response()
}
