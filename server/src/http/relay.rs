//! What Toyon's proxies have in common.

use axum::http::header::{CONNECTION, UPGRADE};
use axum::http::{HeaderMap, HeaderValue, Method, Request, Response};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};

const HOP_HEADERS: [&str; 7] =
    ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "transfer-encoding", "upgrade"];

/// Removes the headers that describe one connection, not the message.
pub fn remove_hop_headers(headers: &mut HeaderMap) {
    for name in HOP_HEADERS {
        headers.remove(name);
    }
}

/// Readies a request for the next hop. Returns the client's side of the tunnel, if it asks for one.
pub fn take_upgrade<B>(request: &mut Request<B>) -> Option<OnUpgrade> {
    let protocol = request.headers_mut().remove(UPGRADE);
    remove_hop_headers(request.headers_mut());
    let wants_tunnel = protocol.is_some() || request.method() == Method::CONNECT;
    if let Some(protocol) = protocol {
        request.headers_mut().extend([(UPGRADE, protocol), (CONNECTION, HeaderValue::from_static("upgrade"))]);
    }
    wants_tunnel.then(|| hyper::upgrade::on(request))
}

/// Readies a response for the client. If it grants `client` a tunnel, returns the task that carries it.
pub fn finish<B>(client: Option<OnUpgrade>, response: &mut Response<B>) -> Option<impl Future<Output = ()> + use<B>> {
    if client.is_none() {
        remove_hop_headers(response.headers_mut());
    }
    let (client, server) = (client?, hyper::upgrade::on(response));
    Some(splice(client, async { server.await.map(TokioIo::new) }))
}

pub async fn splice(
    client: OnUpgrade,
    server: impl Future<Output = hyper::Result<impl AsyncRead + AsyncWrite + Unpin>>,
) {
    if let Ok((client, mut server)) = tokio::try_join!(client, server) {
        let _ =
            tokio::io::copy_bidirectional_with_sizes(&mut TokioIo::new(client), &mut server, 32 << 10, 32 << 10).await;
    }
}
