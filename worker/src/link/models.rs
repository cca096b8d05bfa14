//! The agent's base URL. It holds requests while the control plane is away, and notices replies that are cut.

use std::error::Error;
use std::net::Ipv4Addr;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Incoming};
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use toyon_proto::layout;
use toyon_proto::link::Empty;
use toyon_proto::link::open::Purpose;

use crate::Worker;

pub async fn serve_models(worker: &Arc<Worker>) -> anyhow::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, layout::MODELS_PORT)).await?;
    loop {
        let agent = TokioIo::new(super::accept(&listener).await);
        let worker = worker.clone();
        let service = service_fn(move |request| forward(worker.clone(), request));
        tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(agent, service));
    }
}

async fn forward(
    worker: Arc<Worker>,
    request: Request<Incoming>,
) -> Result<Response<impl Body<Data = Bytes, Error = hyper::Error>>, Box<dyn Error + Send + Sync>> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, toyon_proto::link::MAX_MODEL_REQUEST_BYTES).collect().await?.to_bytes();
    let response = loop {
        let gateway = TokioIo::new(worker.link.dial(Purpose::Models(Empty {})).await);
        let (mut sender, connection) = hyper::client::conn::http1::handshake(gateway).await?;
        tokio::spawn(connection);
        match sender.send_request(Request::from_parts(head.clone(), Full::new(body.clone()))).await {
            Ok(response) => break response,
            Err(_) => tokio::time::sleep(super::RETRY).await,
        }
    };
    Ok(response.map(|body| {
        body.map_err(move |error| {
            worker.transcript.reply_was_cut();
            error
        })
    }))
}
