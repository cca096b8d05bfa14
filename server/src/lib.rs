//! Toyon's control plane.

mod accounts;
mod agents;
mod app;
mod auth;
mod budget;
mod chats;
mod code;
pub mod config;
mod copies;
mod error;
mod events;
mod gateway;
mod home;
mod http;
mod ids;
mod landing;
mod locks;
mod mcp;
mod memo;
mod naming;
mod notifications;
mod preview;
mod projects;
mod reconciler;
pub mod runtime;
mod search;
mod secrets;
mod serve;
mod spend;
mod standby;
mod store;
mod uploads;
mod workers;

pub use http::openapi;
pub use secrets::mask;
pub use serve::serve;
