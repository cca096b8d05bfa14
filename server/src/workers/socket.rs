//! A connection to a dev server, which its worker opened and passed over.
//!
//! The worker may have kept a copy, through which it can make the socket block. So no call here relies on the
//! socket's own flags.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use anyhow::{Context as _, Result, ensure};
use hyper_util::client::legacy::connect::{Connected, Connection};
use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendFlags, sockopt};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use toyon_proto::link::request::Kind;

use super::Worker;

/// Empty only while it is dropped.
pub struct Socket(Option<AsyncFd<OwnedFd>>);

impl Worker {
    pub async fn connect(&self, port: u32) -> Result<Socket> {
        let stream = self.request(Kind::Connect(port)).await?;
        let receive = || {
            let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
            let mut control = RecvAncillaryBuffer::new(&mut space);
            net::recvmsg(&stream, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC)?;
            Ok(control.drain().find_map(|message| match message {
                RecvAncillaryMessage::ScmRights(mut sockets) => sockets.next(),
                _ => None,
            }))
        };
        let socket = stream.async_io(Interest::READABLE, receive).await?.context("The worker passed no socket.")?;
        ensure!(
            sockopt::socket_protocol(&socket)? == Some(net::ipproto::TCP),
            "The worker passed something else than a TCP socket."
        );
        #[allow(unsafe_code)]
        // SAFETY: an `OwnedFd` stays open, and the same, for as long as it is owned.
        let registered = unsafe { AsyncFd::register(socket) };
        Ok(Socket(Some(registered.map_err(io::Error::from)?)))
    }
}

impl Socket {
    fn fd(&self) -> &AsyncFd<OwnedFd> {
        self.0.as_ref().expect("not dropped")
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // With `SO_LINGER`, closing waits.
        let socket = self.0.take().map(AsyncFd::into_inner);
        tokio::runtime::Handle::try_current().ok().map(|runtime| runtime.spawn_blocking(|| drop(socket)));
    }
}

impl AsyncRead for Socket {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        loop {
            let mut readiness = ready!(self.fd().poll_read_ready(context))?;
            let room = buffer.initialize_unfilled();
            if let Ok(received) = readiness.try_io(|socket| Ok(net::recv(socket, &mut *room, RecvFlags::DONTWAIT)?.0)) {
                let received = received?;
                if received > 0 && received < room.len() {
                    // It has been emptied, which spares a call to find that out.
                    readiness.clear_ready();
                }
                buffer.advance(received);
                return Poll::Ready(Ok(()));
            }
        }
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        loop {
            let mut readiness = ready!(self.fd().poll_write_ready(context))?;
            if let Ok(sent) =
                readiness.try_io(|socket| Ok(net::send(socket, bytes, SendFlags::DONTWAIT | SendFlags::NOSIGNAL)?))
            {
                return Poll::Ready(sent);
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(net::shutdown(self.fd(), net::Shutdown::Write)?))
    }
}

impl Connection for Socket {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}
