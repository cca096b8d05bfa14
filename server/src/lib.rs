//! Toyon's control plane.

mod agents;
mod app;
mod auth;
mod chats;
pub mod config;
mod error;
mod events;
mod gateway;
mod home;
mod http;
mod ids;
mod landing;
mod locks;
mod preview;
mod projects;
mod reconciler;
pub mod runtime;
mod serve;
mod store;
mod workers;

pub use http::openapi;
pub use serve::serve;
