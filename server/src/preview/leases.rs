//! Lends public ports to previews, or the names that go with them, for where each chat cannot have a name of its own.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, RwLock};

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::Address;
use crate::app::App;
use crate::config::{Config, PreviewsBy};
use crate::error::{Error, Result};
use crate::http::{self, Host};
use crate::ids::new_id;
use crate::store::{Chat, LeaseRow, now};

pub struct Lease {
    pub id: String,
    pub port: u16,
    pub chat: String,
    project: String,
    last_used: AtomicI64,
    pub ended: CancellationToken,
}

/// By port.
#[derive(Default)]
pub struct Leases(RwLock<HashMap<u16, Arc<Lease>>>);

impl Leases {
    fn all(&self) -> Vec<Arc<Lease>> {
        self.0.read().expect("never poisoned").values().cloned().collect()
    }

    pub fn of(&self, port: u16) -> Option<Arc<Lease>> {
        self.0.read().expect("never poisoned").get(&port).cloned()
    }

    fn grant(&self, LeaseRow { port, id, chat_id, project_id }: LeaseRow) -> Arc<Lease> {
        let lease = Arc::new(Lease {
            id,
            port,
            chat: chat_id,
            project: project_id,
            last_used: now().into(),
            ended: Default::default(),
        });
        if let Some(previous) = self.0.write().expect("never poisoned").insert(port, lease.clone()) {
            previous.ended.cancel();
        }
        lease
    }
}

impl Lease {
    pub fn touch(&self) {
        self.last_used.store(now(), Ordering::Relaxed);
    }
}

/// So that open previews carry on after a restart.
pub async fn resume(app: &App) -> sqlx::Result<()> {
    for row in app.store.leases().await? {
        if app.config.preview_ports().contains(&row.port) && listen(app, row.port).await {
            app.previews.leases.grant(row);
        }
    }
    Ok(())
}

/// The chat's own port, else a free one, else the one that has been idle longest. A port keeps what pages stored
/// in the browser, so one of the same project is preferred.
pub async fn take(app: &App, chat: &Chat) -> Result<Arc<Lease>> {
    let _only_one = app.locks.lock("leases", "").await;
    let leases = app.previews.leases.all();
    if let Some(own) = leases.iter().find(|lease| lease.chat == chat.id) {
        return Ok(own.clone());
    }
    let mut free = None;
    for port in app.config.preview_ports().filter(|port| leases.iter().all(|lease| lease.port != *port)) {
        if listen(app, port).await {
            free = Some(port);
            break;
        }
    }
    let yielding =
        leases.iter().min_by_key(|lease| (lease.project != chat.project_id, lease.last_used.load(Ordering::Relaxed)));
    let none = || {
        Error::Conflict(
            "Every port for previews is in use by other programs. Change previews.first_port in config.toml.".into(),
        )
    };
    let port = free.or(yielding.map(|lease| lease.port)).ok_or_else(none)?;
    let row = LeaseRow { port, id: new_id(), chat_id: chat.id.clone(), project_id: chat.project_id.clone() };
    app.store.set_lease(&row).await?;
    Ok(app.previews.leases.grant(row))
}

/// It then sends them all to the server's own port, and may listen on them at this very address.
pub fn front_has_ports(config: &Config) -> bool {
    config.front.url.is_some() && config.previews.by == PreviewsBy::Port
}

pub fn pool_name(config: &Config, port: u16) -> String {
    format!("p{}", port - config.preview_ports().start + 1)
}

/// The port whose lease goes with that name.
pub fn pool_slot(config: &Config, name: &str) -> Option<u16> {
    config.preview_ports().find(|port| config.previews.by == PreviewsBy::Pool && pool_name(config, *port) == name)
}

/// Returns whether a preview can be reached under that lease.
async fn listen(app: &App, port: u16) -> bool {
    if front_has_ports(&app.config) {
        return true;
    }
    let Ok(listener) = TcpListener::bind(SocketAddr::new(app.config.listen, port)).await else { return false };
    let own = app.clone();
    tokio::spawn(http::serve_with(app.clone(), listener, move |request, _| answer(own.clone(), port, request)));
    true
}

async fn answer(app: App, port: u16, request: Request) -> Response {
    match Host::read(&app.config, request.headers()) {
        Ok(host) => {
            let lease = app.previews.leases.of(port).filter(|_| host.preview.is_none());
            super::serve(&app, lease.map(|lease| Address::by_port(&app.config, &host, lease)), request).await
        }
        Err(refusal) => refusal.into_response(),
    }
}
