//! Accepts connections. Plain HTTP is only for this machine and the front.

use std::convert::Infallible;
use std::net::IpAddr;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use futures::FutureExt;
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};

use super::front::{self, Peer};
use crate::app::App;
use crate::error::Error;

/// For a request's head, and so for an idle connection. A front keeps its own for up to two minutes, and must close first.
const HEAD_LIMIT: Duration = Duration::from_secs(150);
const TLS_HANDSHAKE: u8 = 0x16;
const PLAIN_IS_REFUSED: &str = "This server takes plain HTTP only from its own machine and its front. Use its https:// \
    address, or set one up with `toyon remote`.";

pub async fn serve_with<F>(
    app: App,
    mut listener: TcpListener,
    answer: impl Fn(Request, Peer) -> F + Clone + Send + 'static,
) where
    F: Future<Output = Response> + Send + 'static,
{
    loop {
        let (stream, sender) = Listener::accept(&mut listener).await;
        tokio::spawn(connection(app.clone(), stream, sender.ip().to_canonical(), answer.clone()));
    }
}

async fn connection<F>(
    app: App,
    stream: TcpStream,
    sender: IpAddr,
    answer: impl Fn(Request, Peer) -> F + Send + 'static,
) -> anyhow::Result<()>
where
    F: Future<Output = Response> + Send + 'static,
{
    stream.set_nodelay(true)?;
    let mut first = [0];
    if app.certificate.is_some() {
        tokio::time::timeout(HEAD_LIMIT, stream.peek(&mut first)).await??;
    }
    let acceptor = app.certificate.as_ref().filter(|_| first == [TLS_HANDSHAKE]).map(|own| own.acceptor());
    let is_near = sender.is_loopback() || sender == stream.local_addr()?.ip().to_canonical();
    if acceptor.is_none() && !is_near && !app.config.front.has(sender) {
        return speak_http(stream, |_| async { Error::Forbidden(PLAIN_IS_REFUSED).into_response() }).await;
    }
    let is_secure = acceptor.is_some();
    let answer = move |mut request: Request| {
        let peer = front::peer(&app.config.front, sender, request.headers_mut());
        if is_secure {
            request.headers_mut().insert(front::FORWARDED_PROTO, HeaderValue::from_static("https"));
        }
        answer(request, peer)
    };
    match acceptor {
        // Boxed, so that a plain connection need not have room for it.
        Some(acceptor) => {
            Box::pin(async {
                speak_http(tokio::time::timeout(HEAD_LIMIT, acceptor.accept(stream)).await??, answer).await
            })
            .await
        }
        None => speak_http(stream, answer).await,
    }
}

async fn speak_http<F>(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    answer: impl Fn(Request) -> F + Send + 'static,
) -> anyhow::Result<()>
where
    F: Future<Output = Response> + Send + 'static,
{
    let service = hyper::service::service_fn(move |request: Request<Incoming>| {
        answer(request.map(Body::new)).map(Ok::<_, Infallible>)
    });
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_LIMIT);
    Ok(http.serve_connection(TokioIo::new(stream), service).with_upgrades().await?)
}
