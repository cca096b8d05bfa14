//! A worker's two ways out: to model providers, and to the internet.

mod host_network;
mod models;
mod outbound;
pub mod routes;
mod rules;

pub use host_network::HostNetwork;
pub use models::{Models, PLACEHOLDER_KEY, serve as serve_models};
pub use outbound::{client_for, serve as serve_outbound};
pub use rules::Allowed;
