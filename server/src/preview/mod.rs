//! A chat's dev servers, at an origin of their own. Their content is hostile until proven otherwise.
//!
//! A dev server is made to believe that it is visited at `localhost`, which every framework accepts, and the
//! `localhost` addresses that it hands out are turned back into the preview's.

mod access;
mod address;
mod cookies;
mod document;
mod headers;
mod ignored;
mod leases;
pub mod links;
mod policy;
mod tunnels;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use toyon_proto::link::{Desired, Server};

pub use self::access::entry_url;
use self::address::{Address, Target};
pub use self::leases::{pool_slot, resume as resume_leases};
use crate::app::App;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::http::{Host, relay, web};
use crate::store::Chat;
use crate::workers::{Worker, Workers};
use crate::{projects, reconciler};

/// The script that goes into every page.
pub const SCRIPT_PATH: &str = "/__toyon/page.js";

pub struct Previews {
    tunnels: tunnels::Tunnels,
    leases: leases::Leases,
    visitors: access::Visitors,
}

impl Previews {
    pub fn new(workers: Workers) -> Self {
        Self { tunnels: tunnels::Tunnels::new(workers), leases: Default::default(), visitors: Default::default() }
    }
}

/// The name of the dev server that the chat's preview shows.
pub async fn server_of(app: &App, chat: &Chat) -> Result<Option<String>> {
    let project = app.store.project_of(chat).await?;
    match projects::settings::of_chat(app, &project, chat, &mut Vec::new()).await {
        // The servers carry on while a settings file is broken.
        Err(Error::Invalid(_)) => Ok(app
            .workers
            .of_chat(&chat.id)
            .and_then(|worker| worker.read_orders(|orders| Some(shown(orders)?.name.clone()))?)),
        settings => Ok(settings?.preview_server().map(String::from)),
    }
}

pub fn shown_port(worker: &Worker) -> Option<u32> {
    worker.read_orders(|orders| Some(shown(orders)?.port))?
}

fn shown(orders: &Desired) -> Option<&Server> {
    orders.services.as_ref()?.servers.iter().find(|server| server.shown)
}

/// Whether a request to the server's own port is for a preview.
pub fn is_at(config: &Config, host: &Host) -> bool {
    let is_lent = || host.name == config.host && config.preview_ports().contains(&host.port);
    host.preview.is_some() || (leases::front_has_ports(config) && is_lent())
}

pub async fn serve_at(app: &App, mut host: Host, request: Request) -> Response {
    let (config, leases) = (&app.config, &app.previews.leases);
    let address = match host.preview.take() {
        Some(label) => match pool_slot(config, &label) {
            Some(port) => leases.of(port).map(|lease| Address::in_pool(config, &host, lease)),
            None => Some(Address::by_name(config, label, host.scheme, host.port)),
        },
        None => leases.of(host.port).map(|lease| Address::by_port(config, &host, lease)),
    };
    serve(app, address, request).await
}

/// Rare steps are boxed, since every request pays to move the whole future.
async fn serve(app: &App, address: Option<Address>, request: Request) -> Response {
    let Some(address) = address else { return plain(StatusCode::NOT_FOUND, "There is no preview here.") };
    let result = match request.uri().path() {
        access::ENTRY_PATH => Box::pin(access::enter(app, &address, &request.into_parts().0)).await,
        SCRIPT_PATH => Ok(web::page_script()),
        _ => forward(app, address, request).await,
    };
    result.unwrap_or_else(|error| match error {
        Error::Unauthenticated => plain(
            error.status(),
            "Open this preview again, from its chat in Toyon or from your link: this visit has expired.",
        ),
        _ => plain(error.status(), &error.to_string()),
    })
}

async fn forward(app: &App, address: Address, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let visitor = access::admit(app, &address, &head).await?;
    // Not what a page asks for by itself, which a hidden tab goes on doing.
    if head.headers.get("sec-fetch-dest").is_some_and(|kind| kind == "document") {
        app.visits.note();
    }
    let mut request = Request::from_parts(head, body);
    let worker = match app.workers.of_chat(&address.chat) {
        Some(worker) => worker,
        None => Box::pin(reconciler::wake(app, &address.chat)).await?,
    };
    reconciler::use_servers(app, &worker).await;
    let no_page = || Error::NotFound("This chat has no page. Add a `run` command to the project's toyon.json.".into());
    let shown_port = shown_port(&worker).ok_or_else(no_page)?;
    let target = Target::of(request.uri(), shown_port as u16);

    if !visitor.can_drive {
        Box::pin(ignored::refuse(&worker, target.path.path())).await?;
    }

    let client = relay::take_upgrade(&mut request);
    let is_document = document::is_wanted(&request);
    headers::for_dev_server(request.headers_mut(), &address, &target, is_document);
    let mut response = match app.previews.tunnels.send(&address.chat, &target, request).await {
        Ok(response) => response,
        Err(error) => {
            return Ok(plain(
                StatusCode::BAD_GATEWAY,
                &format!("The dev server is not answering. {}", error.root_cause()),
            ));
        }
    };
    let upgraded = response.status() == StatusCode::SWITCHING_PROTOCOLS;
    if let Some(tunnel) = relay::finish(client.filter(|_| upgraded), &mut response) {
        let over = access::end_of_visit(app, &visitor, &address);
        tokio::spawn(async move {
            tokio::select! {
                () = tunnel => {}
                () = over => {}
            }
        });
    }
    headers::for_browser(response.headers_mut(), &address, &target);
    // One of no stated length may go on for ever.
    let response = match response.body().size_hint().exact() {
        Some(_) => response.map(Body::new),
        None => {
            let over = access::end_of_visit(app, &visitor, &address);
            response
                .map(|body| Body::from_stream(futures::StreamExt::take_until(Body::new(body).into_data_stream(), over)))
        }
    };
    Ok(if is_document { document::rewrite(response, address, target) } else { response })
}

pub fn plain(status: StatusCode, text: &str) -> Response {
    let headers =
        [(CONTENT_TYPE, "text/plain; charset=utf-8"), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (CACHE_CONTROL, "no-store")];
    (status, headers, format!("{text}\n")).into_response()
}
