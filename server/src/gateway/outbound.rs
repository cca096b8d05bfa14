//! The HTTP proxy behind a worker's `HTTPS_PROXY`.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::body::Body;
use axum::http::header::PROXY_AUTHORIZATION;
use axum::http::{Method, Request, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpStream, UnixStream};
use tokio_util::sync::CancellationToken;
use toyon_proto::api::Access;
use toyon_proto::event::Event;

use super::HostNetwork;
use super::rules::{self, Rules};
use crate::app::App;
use crate::http::relay;
use crate::workers::{Duty, Worker};

const CONNECT_LIMIT: Duration = Duration::from_secs(20);

/// A destination that the rules close, and the entries that would open it.
pub(super) struct Closed {
    host: String,
    port: u16,
    allow: Vec<String>,
}

pub async fn serve(app: App, worker: Arc<Worker>, stream: UnixStream) -> Result<()> {
    let rules_changed = worker.outbound();
    let answer = async |request| {
        let network = app.network().await?;
        let Closed { host, port, allow } =
            match forward(network, &rules_of(&app, network, &worker).await?, &rules_changed, request).await? {
                Ok(response) => return Ok(response),
                Err(closed) => closed,
            };
        let refusal =
            format!("Toyon does not let this container reach {host}:{port}. An admin can allow it in the chat.\n");
        if let Some(chat) = worker.chat().filter(|_| host.len() < 256 && worker.is_news(&refusal)) {
            let _ = app.log.append(chat, Event::OutboundRefused { host, port, allow }).await;
        }
        Ok((StatusCode::FORBIDDEN, refusal).into_response())
    };
    let service = hyper::service::service_fn(|request| async {
        Ok::<_, Infallible>(answer(request).await.unwrap_or_else(failure))
    });
    let connection =
        hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).with_upgrades();
    Ok(rules_changed.run_until_cancelled(connection).await.unwrap_or(Ok(()))?)
}

pub(super) fn failure(error: anyhow::Error) -> Response {
    (StatusCode::BAD_GATEWAY, format!("Toyon's proxy: {error:#}\n")).into_response()
}

async fn rules_of(app: &App, network: &HostNetwork, worker: &Worker) -> Result<Rules> {
    let Some(project) = &worker.project else { return Ok(network.rules.clone()) };
    let mut outbound = app.store.project(project).await?.context("no project")?.outbound;
    // A snapshot is built from the trunk alone, and is how a closed project gets its packages.
    if outbound.access == Access::None && matches!(worker.duty, Duty::Job { reads: None }) {
        outbound.access = Access::Allowlist;
    }
    Ok(network.rules.within(&outbound))
}

pub(super) async fn forward(
    network: &HostNetwork,
    rules: &Rules,
    rules_changed: &CancellationToken,
    mut request: Request<Incoming>,
) -> Result<Result<Response, Closed>> {
    let is_tunnel = request.method() == Method::CONNECT;
    // TRACE would echo the credentials of the host's proxy.
    let is_plain = request.uri().scheme_str() == Some("http") && request.method() != Method::TRACE;
    ensure!(is_tunnel || is_plain, "it takes CONNECT, and plain HTTP with a full URL");
    let host = request.uri().host().context("no host")?.to_owned();
    let port = request.uri().port_u16().unwrap_or(if is_tunnel { 443 } else { 80 });
    let proxy =
        network.proxy.intercept(&format!("{}://{host}:{port}", if is_tunnel { "https" } else { "http" }).parse()?);

    let addresses = match permitted(rules, &host, port, proxy.is_some()).await? {
        Ok(addresses) => addresses,
        Err(allow) => return Ok(Err(Closed { host, port, allow })),
    };
    let mut client = relay::take_upgrade(&mut request);
    let stream = match &proxy {
        Some(proxy) => {
            ensure!(proxy.uri().scheme_str() == Some("http"), "the host's proxy must be an http:// one");
            request.headers_mut().extend(proxy.basic_auth().map(|auth| (PROXY_AUTHORIZATION, auth.clone())));
            let host = proxy.uri().host().unwrap_or_default();
            connect(format!("{host}:{}", proxy.uri().port_u16().unwrap_or(80))).await.context("the host's proxy")?
        }
        // The very addresses that were checked: a second lookup could give others.
        None => connect(addresses.as_slice()).await.context(host)?,
    };
    if proxy.is_none() {
        if let Some(client) = client.take_if(|_| is_tunnel) {
            tokio::spawn(rules_changed.clone().run_until_cancelled_owned(relay::splice(client, async { Ok(stream) })));
            return Ok(Ok(StatusCode::OK.into_response()));
        }
        *request.uri_mut() = request.uri().path_and_query().cloned().map_or_else(Uri::default, Uri::from);
    }
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection.with_upgrades());
    let mut response = sender.send_request(request).await?;
    let upgraded =
        response.status() == StatusCode::SWITCHING_PROTOCOLS || (is_tunnel && response.status().is_success());
    if let Some(tunnel) = relay::finish(client.filter(|_| upgraded), &mut response) {
        tokio::spawn(rules_changed.clone().run_until_cancelled_owned(tunnel));
    }
    Ok(Ok(response.map(Body::new)))
}

/// The addresses that may be dialled. If the destination is closed, the inner error has the entries that would open it.
pub(super) async fn permitted(
    rules: &Rules,
    host: &str,
    port: u16,
    proxied: bool,
) -> Result<Result<Vec<SocketAddr>, Vec<String>>> {
    let by_name = || vec![format!("{host}:{port}")];
    if proxied && rules.names(host, port) {
        return Ok(Ok(Vec::new()));
    } else if !rules.may_look_up(host, port) {
        return Ok(Err(by_name()));
    }
    let found: Vec<_> = match tokio::net::lookup_host(format!("{host}:{port}")).await {
        Ok(found) => found.collect(),
        Err(_) if !rules.opens_if_public(host, port) && !rules.names(host, port) => return Ok(Err(by_name())),
        // Behind a proxy, this machine may know no outside names at all.
        Err(_) if proxied => return Ok(Ok(Vec::new())),
        Err(error) => return Err(error).with_context(|| host.to_owned()),
    };
    let own: Vec<IpAddr> = if_addrs::get_if_addrs()?.iter().map(|interface| interface.ip()).collect();
    let (open, closed): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|address| rules.permit(host, port, address.ip(), &own));
    // A proxy picks the address itself, so all of them must be open.
    if !open.is_empty() && (!proxied || closed.is_empty()) {
        return Ok(Ok(open));
    }
    let is_public = closed.iter().all(|address| rules::is_public(address.ip(), &own));
    Ok(Err(if is_public { by_name() } else { closed.iter().take(4).map(SocketAddr::to_string).collect() }))
}

async fn connect(addresses: impl tokio::net::ToSocketAddrs) -> Result<TcpStream> {
    let stream = tokio::time::timeout(CONNECT_LIMIT, TcpStream::connect(addresses)).await.context("no answer")??;
    stream.set_nodelay(true)?;
    Ok(stream)
}
