//! Pooled HTTP connections to dev servers.

use std::task::{Context, Poll};

use anyhow::{Context as _, Result};
use axum::body::Body;
use axum::extract::Request;
use axum::http::{Response, Uri};
use futures::future::BoxFuture;
use hyper::body::Incoming;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};

use super::address::Target;
use crate::workers::{Socket, Workers};
use axum::http::uri::Scheme;

pub struct Tunnels(Client<Connector, Body>);

impl Tunnels {
    pub fn new(workers: Workers) -> Self {
        // Node closes idle connections after five seconds, and a request must not race that.
        let idle_limit = std::time::Duration::from_secs(4);
        let mut client = Client::builder(TokioExecutor::new());
        Self(client.pool_timer(TokioTimer::new()).pool_idle_timeout(idle_limit).build(Connector(workers)))
    }

    pub async fn send(&self, chat: &str, target: &Target, mut request: Request) -> Result<Response<Incoming>> {
        // The pool goes by the URI's host and port. The dev server sees only the `Host` header.
        let uri = Uri::builder().scheme(Scheme::HTTP).authority(format!("{chat}:{}", target.port));
        *request.uri_mut() = uri.path_and_query(target.path.clone()).build()?;
        Ok(self.0.request(request).await?)
    }
}

#[derive(Clone)]
struct Connector(Workers);

impl tower::Service<Uri> for Connector {
    type Response = TokioIo<Socket>;
    type Error = anyhow::Error;
    type Future = BoxFuture<'static, Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let workers = self.0.clone();
        Box::pin(async move {
            let (chat, port) = uri.host().zip(uri.port_u16()).context("not a tunnel's address")?;
            let worker = workers.of_chat(chat).context("The chat's container has stopped.")?;
            Ok(TokioIo::new(worker.connect(port.into()).await?))
        })
    }
}
