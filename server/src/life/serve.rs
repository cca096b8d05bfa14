//! Starting and stopping.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use toyon_proto::api::{LocalServer, Overrides};

use super::{Next, Stop, activity, updates};
use crate::accounts::Accounts;
use crate::app::{App, Parts};
use crate::auth::Tokens;
use crate::budget::{self, Budget};
use crate::chats::pause;
use crate::config::Config;
use crate::events::Log;
use crate::home::Home;
use crate::http::Certificate;
use crate::preview::{self, Previews};
use crate::secrets::Vault;
use crate::sign_in::SignIns;
use crate::store::Store;
use crate::telemetry::Telemetry;
use crate::workers::Workers;
use crate::{
    auth, chats, credentials, http, landing, managed, notifications, projects, pulls, reconciler, runtime, search,
    sign_in, triggers, workers,
};

/// Runs until it is told to stop, or has been idle for long enough. `program` is what an update replaces.
pub async fn serve(home: &Path, program: PathBuf, overrides: Overrides, show_link: fn(&str)) -> Result<Next> {
    if rustix::process::geteuid().is_root() {
        // Workers run as another user, and must be able to read what they are given.
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    }
    // Every tunnel takes two descriptors, and the usual soft limit is 1024.
    let hard = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: hard.map(|hard| hard.min(1 << 20)), maximum: hard })?;
    let home = Home::claim(home)?;
    let mut config = Config::load(&home.config(), &overrides)?;
    managed::confine(&mut config);
    projects::require_git().await?;
    let certificate = config.tls.as_ref().map(Certificate::open).transpose()?;
    let listener = listen(SocketAddr::new(config.listen, config.port)).await?;
    config.port = listener.local_addr()?.port();

    let store = Store::open(&home.database()).await?;
    let identity = auth::server_identity(&store).await?;
    let vault = Vault::open(&home.secret_key())?;
    let accounts = Accounts::load(&store, &vault, &identity.owner_id).await?;
    let (stop, mut stop_requests) = mpsc::unbounded_channel();
    let workers = Workers::default();
    let telemetry = Arc::new(Telemetry::start(workers.clone())?);
    let app: App = Arc::new(Parts {
        runtime: runtime::connect(&config, &home.runtime(), &identity.id).await?,
        log: Log::start(store.clone(), telemetry.clone()),
        tokens: Tokens::new(&identity.token_key)?,
        owner_id: identity.owner_id,
        previews: Previews::new(workers.clone()),
        budget: Budget::new(&config, store.users().await?),
        sign_ins: SignIns::new(&config.sign_in),
        streams: Default::default(),
        presence: Default::default(),
        fence: Default::default(),
        snapshots: Default::default(),
        known: Default::default(),
        forges: Default::default(),
        findings: Default::default(),
        models: Default::default(),
        ledger: Default::default(),
        accounts,
        vault,
        reconciler: Default::default(),
        locks: Default::default(),
        marks: Default::default(),
        pusher: Default::default(),
        toolbox: Default::default(),
        network: Default::default(),
        visits: Default::default(),
        telemetry,
        certificate,
        workers,
        config,
        home,
        store,
        stop,
    });
    credentials::remember_all(&app).await?;
    workers::adopt(&app).await?;
    preview::resume_leases(&app).await?;
    let link = workers::listen(&app.home.link())?;
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    announce(&app, overrides, show_link).await?;
    tokio::spawn(updates::follow(app.clone(), program));

    let mut next = Next::Exit;
    let until_stopped = async {
        let stop = tokio::select! {
            _ = interrupt.recv() => Stop::WithWorkers,
            _ = terminate.recv() => Stop::KeepWorkers,
            () = activity::until_idle(&app) => Stop::Idle,
            Some(stop) = stop_requests.recv() => stop,
        };
        match stop {
            Stop::KeepWorkers => return,
            Stop::Restart => return next = Next::RunAgain,
            Stop::WithWorkers => tracing::info!("saving chats and stopping their workers"),
            Stop::Idle => tracing::info!("there is nothing to do: saving chats and stopping"),
        }
        let began = Instant::now();
        tokio::select! {
            () = reconciler::wind_down(&app) => {}
            _ = interrupt.recv() => return,
        }
        if matches!(stop, Stop::Idle) && (app.visits.none_for() < began.elapsed() || !activity::is_quiet(&app).await) {
            next = Next::RunAgain;
        }
    };
    tokio::select! {
        () = http::serve(app.clone(), listener) => {}
        () = workers::serve(app.clone(), link) => {}
        () = reconciler::run(app.clone()) => {}
        () = landing::run(app.clone()) => {}
        () = pulls::follow(app.clone()) => {}
        () = chats::branch::keep_in_checkouts(app.clone()) => {}
        () = notifications::run(app.clone()) => {}
        () = search::keep_index(app.clone()) => {}
        () = pause::resume_when_due(app.clone()) => {}
        () = budget::disk::watch(app.clone()) => {}
        () = budget::memory::watch(app.clone()) => {}
        () = triggers::schedule::run(app.clone()) => {}
        () = until_stopped => {}
    }
    tokio::task::spawn_blocking(move || app.telemetry.finish()).await?;
    tracing::info!("stopped");
    Ok(next)
}

async fn listen(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!(
                "Port {} is in use. Stop what uses it, or choose another with --port or TOYON_PORT.",
                address.port()
            )
        }
        _ => anyhow!("Cannot listen on {address}: {error}. Change `listen` or `port` in config.toml."),
    })
}

async fn announce(app: &App, overrides: Overrides, show_link: fn(&str)) -> Result<()> {
    let token = sign_in::local_token(app).await?;
    let url = format!("http://{}", SocketAddr::new(app.config.local_address(), app.config.port));
    app.home.publish(&LocalServer { url, pid: std::process::id(), token, overrides }).context("writing server.json")?;
    let url = app.config.app_url(app.config.port);
    tracing::info!(runtime = app.runtime.name(), "Toyon {} is at {url}", env!("CARGO_PKG_VERSION"));
    if app.store.tokens_of(&app.owner_id).await?.iter().all(|token| token.id == auth::LOCAL_TOKEN) {
        show_link(&sign_in::link(app, &app.owner_id, auth::LOCAL_TOKEN, &url).await?);
    }
    Ok(())
}
