//! The generated worker link, and the framing of its non-gRPC messages.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub use generated::*;

#[allow(clippy::large_enum_variant)]
mod generated {
    tonic::include_proto!("toyon.link");
}

pub const VERSION: u32 = 1;
/// The control plane accepts workers from this version on.
pub const OLDEST_VERSION: u32 = 1;

pub const MAX_MODEL_REQUEST_BYTES: usize = 64 << 20;
const MAX_FRAME_BYTES: u32 = 128 << 10;

pub async fn write_frame(mut sink: impl AsyncWrite + Unpin, message: &impl prost::Message) -> io::Result<()> {
    let mut frame = (message.encoded_len() as u32).to_be_bytes().to_vec();
    message.encode(&mut frame)?;
    sink.write_all(&frame).await
}

/// Reads one frame and not a byte more.
pub async fn read_frame<M: prost::Message + Default>(mut source: impl AsyncRead + Unpin) -> io::Result<M> {
    let length = source.read_u32().await?;
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::new(io::ErrorKind::InvalidData, format!("a frame of {length} bytes is too large")));
    }
    let mut frame = vec![0; length as usize];
    source.read_exact(&mut frame).await?;
    Ok(M::decode(frame.as_slice())?)
}
