use std::io;
use std::os::fd::OwnedFd;

use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::process::Command;

use crate::process::Process;

/// The near end of a pseudo-terminal.
pub struct Pty(AsyncFd<OwnedFd>);

impl Pty {
    pub fn spawn(mut command: Command) -> io::Result<(Self, Process)> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let near = openpt(flags)?;
        unlockpt(&near)?;
        let far = ioctl_tiocgptpeer(&near, flags)?;
        rustix::io::ioctl_fionbio(&near, true)?;
        // SAFETY: it is given the descriptor to own, so that stays open for as long as it does.
        #[allow(unsafe_code)]
        let pty = Self(unsafe { AsyncFd::register(near) }?);
        pty.resize(80, 24)?;
        command.stdin(far.try_clone()?).stdout(far.try_clone()?).stderr(far);
        // SAFETY: between fork and exec it makes two system calls, and neither allocates nor locks.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(|| {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            });
        }
        Ok((pty, Process::spawn_leader(command)?))
    }

    pub async fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.async_io(Interest::READABLE, |near| Ok(rustix::io::read(near, &mut *buffer)?)).await
    }

    pub async fn write(&self, mut keys: &[u8]) -> io::Result<()> {
        while !keys.is_empty() {
            keys = &keys[self.0.async_io(Interest::WRITABLE, |near| Ok(rustix::io::write(near, keys)?)).await?..];
        }
        Ok(())
    }

    pub fn resize(&self, cols: u16, rows: u16) -> io::Result<()> {
        Ok(tcsetwinsize(&self.0, Winsize { ws_col: cols, ws_row: rows, ws_xpixel: 0, ws_ypixel: 0 })?)
    }
}
