//! Keeping secrets unreadable at rest, and out of what is stored or logged.

mod mask;
mod vault;

pub use mask::{mask, mask_event, remember};
pub use vault::Vault;
