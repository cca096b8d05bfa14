//! The one gRPC stream: events up, orders down.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::Result;
use hyper_util::rt::TokioIo;
use tonic::transport::Endpoint;
use tonic::{Code, Status};
use toyon_proto::link::Empty;
use toyon_proto::link::link_client::LinkClient;
use toyon_proto::link::open::Purpose;
use toyon_proto::link::order::Kind;

use crate::{Worker, requests};

/// Returns if the control plane disowns this worker.
pub async fn stay_attached(worker: &Arc<Worker>) {
    loop {
        if let Err(error) = attach(worker).await
            && error.downcast_ref::<Status>().is_some_and(|status| status.code() == Code::Unauthenticated)
        {
            return;
        }
        tokio::time::sleep(super::RETRY).await;
    }
}

async fn attach(worker: &Arc<Worker>) -> Result<()> {
    let link = worker.link.clone();
    let connector = tower::service_fn(move |_| {
        let link = link.clone();
        async move { Ok::<_, Infallible>(TokioIo::new(link.dial(Purpose::Control(Empty {})).await)) }
    });
    let channel = Endpoint::from_static("http://control-plane").connect_with_connector(connector).await?;
    let mut orders = LinkClient::new(channel).attach(worker.journal.batches()).await?.into_inner();
    while let Some(order) = orders.message().await? {
        match order.kind {
            Some(Kind::Ack(index)) => worker.journal.acknowledge(index),
            Some(Kind::Desired(desired)) => drop(worker.desired.send_replace(desired)),
            Some(Kind::Request(request)) => drop(tokio::spawn(requests::answer(worker.clone(), request))),
            None => {}
        }
    }
    Ok(())
}
