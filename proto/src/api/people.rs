//! Users, and what they share. Times are milliseconds since 1970.

use std::num::{NonZeroU32, NonZeroU64};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Slot;
use crate::event::Person;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Admin,
    Member,
    Viewer,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct User {
    pub id: String,
    pub name: String,
    pub email: Option<String>,
    pub role: Role,
    /// They belong to every open project, and a member can add their own. Otherwise only to those that list them.
    pub all_projects: bool,
}

/// As an admin sees them.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct UserDetail {
    #[serde(flatten)]
    pub user: User,
    /// The ids of the projects that list them.
    pub projects: Vec<String>,
    /// The server's owner stays an admin.
    pub is_owner: bool,
    pub removed: bool,
    pub limits: Limits,
    /// When one of their tokens was last used, to within a minute.
    pub seen_at: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct NewUser {
    pub name: String,
    /// For the commits they land.
    pub email: Option<String>,
    pub role: Role,
    /// Ids or names. If absent, they belong to every open project.
    pub projects: Option<Vec<String>>,
}

/// What is absent stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UserChange {
    pub role: Option<Role>,
    pub all_projects: Option<bool>,
    /// Ids or names, in place of the projects that list them.
    pub projects: Option<Vec<String>>,
}

/// For all of one person's chats together. Null is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// Chats that have a container.
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub running_chats: Option<NonZeroU32>,
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub memory_mb: Option<NonZeroU64>,
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub disk_mb: Option<NonZeroU64>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct NewInvitation {
    pub role: Role,
    /// Ids or names. If absent, they belong to every open project.
    pub projects: Option<Vec<String>>,
    /// Whom it is for. They can change it as they join.
    pub name: Option<String>,
    /// 7 days by default, and at most 30.
    pub seconds: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Invitation {
    pub id: String,
    pub role: Role,
    /// Ids. Null for every open project.
    pub projects: Option<Vec<String>>,
    pub name: Option<String>,
    pub by: Person,
    pub expires_at: i64,
    /// Given only as it is made.
    pub url: Option<String>,
}

/// Who works in a project, and who lands. People are given by id or name, and returned by id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Team {
    /// Everyone who has `all_projects` belongs.
    pub open: bool,
    /// These belong in any case, as admins do.
    pub listed: Vec<String>,
    /// Only these and admins move the trunk, with any chat that they can read. If null, whoever drives a chat does.
    pub landers: Option<Vec<String>>,
    /// Somebody other than the lander must first approve the very files that land.
    pub needs_approval: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Colleague {
    pub id: String,
    pub name: String,
    pub role: Role,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct TeamDetail {
    pub team: Team,
    /// Everyone who belongs.
    pub people: Vec<Colleague>,
}

/// What is absent stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Sharing {
    /// Only its owner, those invited and admins can read it.
    pub private: Option<bool>,
    /// Ids or names of people in its project. They can read it, and drive it unless they are viewers.
    pub invited: Option<Vec<String>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Offer {
    /// An id or a name.
    pub to: String,
}

/// Whose account a chat's model requests go to. They count against its owner's budget in any case.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Payer {
    pub provider: String,
    /// `shared` is everyone's. The others are the owner's.
    pub slot: Slot,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct NewPreviewLink {
    /// A day by default, and at most 30.
    pub seconds: Option<u64>,
}

/// Opens one preview, for somebody with no account.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PreviewLink {
    pub id: String,
    pub by: Person,
    pub expires_at: i64,
    /// Given only as it is made.
    pub url: Option<String>,
    /// To show to whoever makes one.
    pub warning: String,
}
