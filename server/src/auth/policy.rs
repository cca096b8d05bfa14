//! The one place that decides who may do what.

use toyon_proto::api::Role;

use super::Actor;
use crate::error::{Error, Result};
use crate::store::Chat;

#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// Users, projects and the server itself.
    Administer,
    /// Lists, logs, diffs and previews.
    Read,
    StartChat,
    /// Steer, run commands in, land or archive.
    Drive(&'a Chat),
}

impl Actor {
    pub fn may(&self, action: Action) -> Result<()> {
        let refusal = match (self.user.role, action) {
            (Role::Admin, _) | (_, Action::Read) | (Role::Member, Action::StartChat) => return Ok(()),
            (Role::Member, Action::Drive(chat)) if chat.owner_id == self.user.id => return Ok(()),
            (Role::Member, Action::Drive(_)) => {
                "Only this chat's owner or an admin can do that. Fork it to carry on yourself."
            }
            (Role::Viewer, Action::StartChat | Action::Drive(_)) => {
                "Viewers can only read. Ask an admin for a member's account."
            }
            (_, Action::Administer) => "Only an admin can do that. Ask one.",
        };
        Err(Error::Forbidden(refusal))
    }
}
