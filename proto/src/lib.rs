//! What the control plane, the worker and the command line agree on.

pub mod agents;
pub mod api;
pub mod event;
pub mod jsonc;
pub mod layout;
pub mod link;
pub mod settings;
pub mod text;
