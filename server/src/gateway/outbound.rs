//! The HTTP proxy behind a worker's `HTTPS_PROXY`.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::body::Body;
use axum::http::header::PROXY_AUTHORIZATION;
use axum::http::{Method, Request, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpStream, UnixStream};

use super::HostNetwork;
use crate::app::App;
use crate::http::relay;

const CONNECT_LIMIT: Duration = Duration::from_secs(20);

pub async fn serve(app: App, stream: UnixStream) -> Result<()> {
    let network = app.network().await?;
    let service = hyper::service::service_fn(|request| async {
        let failed = |error| (StatusCode::BAD_GATEWAY, format!("Toyon's proxy: {error:#}\n")).into_response();
        Ok::<_, Infallible>(forward(network, request).await.unwrap_or_else(failed))
    });
    Ok(hyper::server::conn::http1::Builder::new()
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades()
        .await?)
}

async fn forward(network: &HostNetwork, mut request: Request<Incoming>) -> Result<Response> {
    let is_tunnel = request.method() == Method::CONNECT;
    // TRACE would echo the credentials of the host's proxy.
    let is_plain = request.uri().scheme_str() == Some("http") && request.method() != Method::TRACE;
    ensure!(is_tunnel || is_plain, "it takes CONNECT, and plain HTTP with a full URL");
    let host = request.uri().host().context("no host")?.to_owned();
    let port = request.uri().port_u16().unwrap_or(if is_tunnel { 443 } else { 80 });
    let proxy =
        network.proxy.intercept(&format!("{}://{host}:{port}", if is_tunnel { "https" } else { "http" }).parse()?);

    let Some(addresses) = permitted(network, &host, port, proxy.is_some()).await? else {
        let refusal =
            format!("Toyon does not let workers reach {host}:{port}. An admin can add it to outbound.allow.\n");
        return Ok((StatusCode::FORBIDDEN, refusal).into_response());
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
            tokio::spawn(relay::splice(client, async { Ok(stream) }));
            return Ok(StatusCode::OK.into_response());
        }
        *request.uri_mut() = request.uri().path_and_query().cloned().map_or_else(Uri::default, Uri::from);
    }
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection.with_upgrades());
    let mut response = sender.send_request(request).await?;
    let upgraded =
        response.status() == StatusCode::SWITCHING_PROTOCOLS || (is_tunnel && response.status().is_success());
    if let Some(tunnel) = relay::finish(client.filter(|_| upgraded), &mut response) {
        tokio::spawn(tunnel);
    }
    Ok(response.map(Body::new))
}

/// For the server's own request to an address that a user gave. It reaches no more than their worker could.
pub async fn client_for(app: &App, url: &url::Url) -> Result<reqwest::Client> {
    let network = app.network().await?;
    let (host, port) = url.host_str().zip(url.port_or_known_default()).context("no host")?;
    let proxy = network.proxy.intercept(&format!("{}://{host}:{port}", url.scheme()).parse()?);
    let closed = || format!("This server may not reach {host}:{port}. An admin can add it to outbound.allow.");
    let addresses = permitted(network, host, port, proxy.is_some()).await?.with_context(closed)?;
    let client =
        reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(CONNECT_LIMIT).no_proxy();
    let client = match proxy {
        None => client.resolve_to_addrs(host, &addresses),
        Some(proxy) => {
            let through = reqwest::Proxy::all(proxy.uri().to_string())?;
            client.proxy(proxy.basic_auth().cloned().into_iter().fold(through, reqwest::Proxy::custom_http_auth))
        }
    };
    Ok(client.build()?)
}

/// The addresses that may be dialled, or nothing if the destination is closed.
async fn permitted(network: &HostNetwork, host: &str, port: u16, proxied: bool) -> Result<Option<Vec<SocketAddr>>> {
    let rules = &network.rules;
    if proxied && rules.names(host, port) {
        return Ok(Some(Vec::new()));
    }
    let found: Vec<_> = match tokio::net::lookup_host(format!("{host}:{port}")).await {
        Ok(found) => found.collect(),
        // Behind a proxy, this machine may know no outside names at all.
        Err(_) if proxied => return Ok(rules.public.then(Vec::new)),
        Err(error) => return Err(error).with_context(|| host.to_owned()),
    };
    let own: Vec<IpAddr> = if_addrs::get_if_addrs()?.iter().map(|interface| interface.ip()).collect();
    let open: Vec<_> = found.iter().copied().filter(|address| rules.permit(host, port, address.ip(), &own)).collect();
    // A proxy picks the address itself, so all of them must be open.
    let needed = if proxied { found.len() } else { 1 };
    Ok((open.len() >= needed).then_some(open))
}

async fn connect(addresses: impl tokio::net::ToSocketAddrs) -> Result<TcpStream> {
    let stream = tokio::time::timeout(CONNECT_LIMIT, TcpStream::connect(addresses)).await.context("no answer")??;
    stream.set_nodelay(true)?;
    Ok(stream)
}
