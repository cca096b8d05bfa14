//! A worker's two ways out: to model providers, and to the internet.

pub mod fence;
mod host_network;
mod models;
mod outbound;
pub mod routes;
mod rules;

pub use fence::Fence;
pub use host_network::HostNetwork;
pub use models::{Models, PLACEHOLDER_KEY, serve as serve_models};
pub use outbound::serve as serve_outbound;
pub use rules::{Allowed, parse_network};
