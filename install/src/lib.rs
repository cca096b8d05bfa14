//! What the command and the server both know of their installation.

pub mod policy;
pub mod release;
