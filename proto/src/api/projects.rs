use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ForgeKind, Site};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: String,
    pub name: String,
    /// A path on the server, or a URL without credentials.
    pub location: String,
    pub local: bool,
    /// The name of the trunk branch.
    pub trunk: String,
    /// The sample app that the `demo` agent knows.
    pub sample: bool,
    pub forge: Option<Site>,
    pub outbound: Outbound,
    /// Whether the caller may confirm its settings and choose its people.
    pub can_manage: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProjectSettings {
    pub source: SettingsSource,
    /// The settings as a file would hold them. Null if `source` is `none`, or is `guessed` and the caller cannot confirm it.
    pub text: Option<String>,
    /// For `guessed`: what the guess is based on.
    pub reason: Option<String>,
    /// A first message that has an agent work the settings out.
    pub agent_prompt: String,
    /// The names of the profiles in force.
    pub profiles: Vec<String>,
    /// What the trunk names that nobody has vouched for yet.
    pub unvouched: Unvouched,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Unvouched {
    /// It is not used until an admin vouches for it.
    pub image: Option<String>,
    /// Of submodules and LFS. Until then they get no credentials but the asker's, and must be public addresses.
    pub addresses: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SettingsSource {
    /// In the repository, and in force.
    Committed,
    /// Kept by the server, and in force until the repository has its own.
    Confirmed,
    /// Not in force until an admin confirms them.
    Guessed,
    /// There is nothing to go by: its chats have no page.
    None,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ConfirmSettings {
    pub text: String,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct NewProject {
    /// An absolute path on the server, or a git URL.
    pub location: String,
    /// The trunk, if not the repository's default branch.
    pub trunk: Option<String>,
    /// For a forge that Toyon does not recognise by itself.
    pub forge: Option<ForgeKind>,
    /// That forge's page, if it is not at the remote's host.
    pub forge_url: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct BlankProject {
    /// What is to be built, in a sentence or so.
    pub description: String,
    /// Made from the description, if absent.
    pub name: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Founded {
    pub project: Project,
    /// For a `note` on the first message: how to make a new app show in the preview.
    pub brief: String,
}

/// Where a project's containers may connect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Outbound {
    pub access: Access,
    /// `host`, `*.host` or `host:port` opens a name's public addresses. An address or a network opens itself.
    pub allow: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// The public internet, and all that `allowlist` opens.
    #[default]
    Public,
    /// `allow`, the server's registries and the server's own `outbound.allow`.
    Allowlist,
    None,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Allow {
    /// As in `outbound_refused`.
    pub allow: Vec<String>,
}
