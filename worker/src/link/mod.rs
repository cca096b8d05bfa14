//! Every connection to the control plane. Each waits out a restart.

mod control;
mod journal;
mod models;
mod outbound;

use std::path::Path;
use std::time::Duration;

use tokio::net::{TcpListener, UnixStream};
use toyon_proto::layout;
use toyon_proto::link::open::Purpose;
use toyon_proto::link::{self, Open};

pub use control::stay_attached;
pub use journal::Journal;
pub use models::serve_models;
pub use outbound::serve_outbound;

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

/// Running out of descriptors must not end the worker.
pub async fn accept(listener: &TcpListener) -> tokio::net::TcpStream {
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
