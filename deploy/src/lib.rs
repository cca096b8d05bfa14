//! Drives the programs that put a server somewhere. It knows nothing of chats.

pub mod caddy;
pub mod container;
pub mod fly;
pub mod image;
mod program;
pub mod repository;
pub mod settings;
pub mod systemd;
pub mod tailscale;
