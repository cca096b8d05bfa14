//! Keeping secrets unreadable at rest, and out of what is stored or logged.

mod mask;
mod vault;

pub use mask::{mask, mask_event, remember, remember_credential};
pub use vault::Vault;
