//! The one place that decides who may do what.

use toyon_proto::api::{Role, Scope};

use super::Actor;
use crate::error::{Error, Result};
use crate::store::{Chat, Project};

#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// Users, the network, shared keys and the server itself.
    Administer,
    /// Read the server's metrics.
    Monitor,
    /// Their own drafts, marks and notifications.
    Personalise,
    /// Their own keys, credentials, configuration and triggers.
    Equip,
    /// Sign another device or a new person in, or make a token or a passkey.
    ManageSignIns,
    AddProject,
    /// Its people, its landing rules and its settings.
    ManageProject(&'a Project),
    /// In a project that they can see.
    StartChat,
    /// Steer, run commands in or archive.
    Drive(&'a Chat),
    /// Say who else reads and drives it.
    Share(&'a Chat),
    TakeOver(&'a Chat),
    /// Approve the landing of a chat that they can see.
    Approve,
    /// Move the trunk.
    Land(&'a Chat, &'a Project),
}

/// What somebody cannot see does not exist for them, so these two come before any `Action`.
impl Actor {
    pub fn sees_project(&self, id: &str) -> bool {
        self.projects.iter().any(|own| own == id)
    }

    pub fn sees(&self, chat: &Chat) -> bool {
        let is_let_in = self.is_admin() || self.has_part_in(chat) || self.is_offered(chat);
        self.sees_project(&chat.project_id) && (!chat.private || is_let_in)
    }
}

impl Actor {
    pub fn may(&self, action: Action) -> Result<()> {
        self.require_scope(action)?;
        let is_own = |user: &str| user == self.user.id;
        let refusal = match action {
            Action::Personalise | Action::ManageSignIns => return Ok(()),
            _ if self.is_admin() => return Ok(()),
            Action::Administer | Action::Monitor => "Only an admin can do that. Ask one.",
            _ if self.user.role == Role::Viewer => "Viewers can only read. Ask an admin to make you a member.",
            Action::Equip | Action::StartChat | Action::Approve => return Ok(()),
            Action::AddProject if self.user.all_projects => return Ok(()),
            Action::AddProject => "You work only in the projects that list you. Ask an admin to add this one.",
            Action::ManageProject(project) if project.fenced && is_own(&project.added_by) => return Ok(()),
            Action::ManageProject(_) => "Only an admin, or the member who added this project, can do that.",
            Action::Land(_, Project { landers: Some(landers), .. }) => match landers.contains(&self.user.id) {
                true => return Ok(()),
                false => {
                    "Only some people may land in this project, and you are not one. Ask one of them, or an admin."
                }
            },
            Action::Drive(chat) | Action::Land(chat, _) if self.has_part_in(chat) => return Ok(()),
            Action::Drive(_) | Action::Land(..) => {
                "Only this chat's owner, those they invite and admins can do that. Fork it to carry on yourself."
            }
            Action::Share(chat) if is_own(&chat.owner_id) => return Ok(()),
            Action::Share(_) => "Only this chat's owner or an admin can do that.",
            Action::TakeOver(chat) if self.is_offered(chat) => return Ok(()),
            Action::TakeOver(_) => "This chat has not been offered to you. Ask its owner, or fork it.",
        };
        Err(Error::Forbidden(refusal))
    }

    pub fn can(&self, action: Action) -> bool {
        self.may(action).is_ok()
    }

    fn require_scope(&self, action: Action) -> Result<()> {
        let Some(scope) = self.scope else { return Ok(()) };
        let (least, refusal) = match action {
            Action::Monitor => return Ok(()),
            // It would outlive the token.
            Action::ManageSignIns => {
                return Err(Error::Forbidden("An API token cannot do that. Use a signed-in device."));
            }
            Action::Administer
            | Action::Personalise
            | Action::Equip
            | Action::AddProject
            | Action::ManageProject(_) => {
                (Scope::Full, "That takes a token with the scope full, or a signed-in device.")
            }
            _ => (Scope::Work, "This token can only read. Make one with the scope work."),
        };
        if scope >= least { Ok(()) } else { Err(Error::Forbidden(refusal)) }
    }

    fn is_admin(&self) -> bool {
        self.user.role == Role::Admin
    }

    /// They own it, or were invited.
    pub fn has_part_in(&self, chat: &Chat) -> bool {
        chat.owner_id == self.user.id || chat.invited.iter().any(|person| person.id == self.user.id)
    }

    fn is_offered(&self, chat: &Chat) -> bool {
        chat.offered_to.as_ref().is_some_and(|person| person.id == self.user.id)
    }
}
