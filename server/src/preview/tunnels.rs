//! Pooled HTTP connections to dev servers, each carried by a connection that the worker opens.

use std::task::{Context, Poll};

use anyhow::{Context as _, Result};
use axum::body::Body;
use axum::extract::Request;
use axum::http::{Response, Uri};
use futures::future::BoxFuture;
use hyper::body::Incoming;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::UnixStream;
use toyon_proto::link::request::Kind;

use crate::workers::Workers;

pub struct Tunnels(Client<Connector, Body>);

impl Tunnels {
    pub fn new(workers: Workers) -> Self {
        // Node closes idle connections after five seconds, and a request must not race that.
        let idle_limit = std::time::Duration::from_secs(4);
        let mut client = Client::builder(TokioExecutor::new());
        Self(client.pool_timer(TokioTimer::new()).pool_idle_timeout(idle_limit).build(Connector(workers)))
    }

    pub async fn send(&self, chat: &str, server: &str, mut request: Request) -> Result<Response<Incoming>> {
        // The pool goes by host, so the host names the destination. The `Host` header is left as it came.
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        *request.uri_mut() = Uri::builder()
            .scheme("http")
            .authority(format!("{}.{chat}", hex::encode(server)))
            .path_and_query(path)
            .build()?;
        Ok(self.0.request(request).await?)
    }
}

#[derive(Clone)]
struct Connector(Workers);

impl tower::Service<Uri> for Connector {
    type Response = TokioIo<UnixStream>;
    type Error = anyhow::Error;
    type Future = BoxFuture<'static, Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let workers = self.0.clone();
        Box::pin(async move {
            let (server, chat) = uri.host().and_then(|host| host.split_once('.')).context("not a tunnel's address")?;
            let worker = workers.of_chat(chat).context("The chat's container has stopped.")?;
            Ok(TokioIo::new(worker.request(Kind::Connect(String::from_utf8(hex::decode(server)?)?)).await?))
        })
    }
}
