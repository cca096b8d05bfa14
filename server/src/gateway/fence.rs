//! For the server's own requests to addresses that users gave. They reach no more than a worker could.
//!
//! They go through a proxy of the server's own, which sees each address that is really dialled. So neither a redirect
//! nor a name that resolves differently the second time gets past the rules.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use axum::http::StatusCode;
use axum::http::header::PROXY_AUTHORIZATION;
use axum::response::IntoResponse;
use axum::serve::Listener;
use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use toyon_forge::Forges;

use super::outbound::{failure, forward, permitted};
use crate::app::App;
use crate::ids::new_secret;

pub struct Fence {
    /// With a password, since the machine's other users can reach it too.
    pub url: String,
    pub proxy: reqwest::Proxy,
    pub forges: Forges,
}

impl Fence {
    pub async fn of(app: &App) -> Result<&Self> {
        let start = async || {
            let (listener, login) =
                (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, format!("toyon:{}", new_secret()));
            let url = format!("http://{login}@{}", listener.local_addr()?);
            tokio::spawn(serve(app.clone(), listener, format!("Basic {}", BASE64_STANDARD.encode(login))));
            let proxy = reqwest::Proxy::all(&url)?;
            anyhow::Ok(Self { forges: Forges::through(proxy.clone()), proxy, url })
        };
        app.fence.get_or_try_init(start).await
    }
}

async fn serve(app: App, mut listener: TcpListener, login: String) {
    loop {
        let ((stream, _), app, login) = (Listener::accept(&mut listener).await, app.clone(), login.clone());
        let service = hyper::service::service_fn(move |mut request: hyper::Request<Incoming>| {
            let (app, is_own) =
                (app.clone(), request.headers_mut().remove(PROXY_AUTHORIZATION).is_some_and(|given| given == login));
            let answer = async move {
                anyhow::ensure!(is_own, "it is for the server alone");
                let network = app.network().await?;
                let forwarded = forward(network, &network.rules, &Default::default(), request).await?;
                Ok(forwarded
                    .unwrap_or_else(|_| (StatusCode::FORBIDDEN, "Toyon may not reach that address.\n").into_response()))
            };
            async { Ok::<_, Infallible>(answer.await.unwrap_or_else(failure)) }
        });
        tokio::spawn(
            hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).with_upgrades(),
        );
    }
}

/// The addresses that `url` may be reached at, or a clear refusal. None, if only the host's proxy knows them.
pub async fn addresses(app: &App, url: &url::Url) -> Result<Vec<SocketAddr>> {
    let (network, is_ssh) = (app.network().await?, url.scheme() == "ssh");
    let (host, port) = url.host_str().zip(url.port_or_known_default().or(is_ssh.then_some(22))).context("no host")?;
    let is_proxied =
        !is_ssh && network.proxy.intercept(&format!("{}://{host}:{port}", url.scheme()).parse()?).is_some();
    let closed = || format!("This server may not reach {host}:{port}. An admin can add it to outbound.allow.");
    permitted(&network.rules, host, port, is_proxied).await?.ok().with_context(closed)
}
