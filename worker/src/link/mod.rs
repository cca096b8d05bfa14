//! Every connection to the control plane. Each waits out a restart.

mod control;
mod journal;
mod models;

use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tokio::net::{TcpListener, UnixStream};
use toyon_proto::layout;
use toyon_proto::link::open::Purpose;
use toyon_proto::link::{self, Empty, Open};

pub use control::stay_attached;
pub use journal::Journal;
pub use models::serve_models;

/// The pause before trying the control plane again.
pub const RETRY: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Link {
    token: String,
}

impl Link {
    pub fn new(token: String) -> Self {
        Self { token }
    }

    pub async fn dial(&self, purpose: Purpose) -> UnixStream {
        let open = Open { version: link::VERSION, token: self.token.clone(), purpose: Some(purpose) };
        loop {
            if let Ok(mut stream) = UnixStream::connect(Path::new(layout::LINK).join(layout::LINK_SOCKET)).await
                && link::write_frame(&mut stream, &open).await.is_ok()
            {
                return stream;
            }
            tokio::time::sleep(RETRY).await;
        }
    }
}

/// The address in `HTTPS_PROXY`: bytes in, bytes out.
pub async fn serve_outbound(link: &Link) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, layout::OUTBOUND_PORT)).await?;
    loop {
        let mut client = accept(&listener).await;
        let link = link.clone();
        tokio::spawn(async move {
            let mut proxy = link.dial(Purpose::Outbound(Empty {})).await;
            tokio::io::copy_bidirectional(&mut client, &mut proxy).await
        });
    }
}

/// Running out of descriptors must not end the worker.
async fn accept(listener: &TcpListener) -> tokio::net::TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let _ = stream.set_nodelay(true);
                return stream;
            }
            Err(_) => tokio::time::sleep(RETRY).await,
        }
    }
}
