use std::num::{NonZeroU32, NonZeroU64};

use clap::{Args, Subcommand};
use toyon_proto::api::{AuditKind, Role, Scope};
use toyon_proto::event::Mode;

use super::{Allowance, seconds, word};

#[derive(Args)]
pub struct Standing {
    /// admin, member or viewer
    #[arg(long, value_parser = word::<Role>)]
    pub role: Role,
    /// Give it once for each [default: every open project]
    #[arg(long = "project", short, value_name = "PROJECT")]
    pub projects: Option<Vec<String>>,
}

#[derive(Subcommand)]
pub enum UserCommand {
    /// Print a link with which one person can join
    Invite {
        name: Option<String>,
        #[command(flatten)]
        standing: Standing,
        /// Such as 2h or 7d [default: 7d]
        #[arg(long, value_name = "TIME", value_parser = seconds)]
        expires: Option<u64>,
    },
    /// List the invitations that can still be used
    Invitations,
    /// Withdraw one
    Uninvite { id: String },
    /// Add a user, and print their token
    Add {
        name: String,
        #[command(flatten)]
        standing: Standing,
        /// For the commits they land
        #[arg(long)]
        email: Option<String>,
    },
    /// List users
    List,
    /// Change a user's role or projects
    Set {
        name: String,
        /// admin, member or viewer
        #[arg(long, value_parser = word::<Role>)]
        role: Option<Role>,
        /// Keep them to these projects. Give it once for each
        #[arg(long = "project", short, value_name = "PROJECT")]
        projects: Option<Vec<String>>,
        /// Let them into every open project
        #[arg(long)]
        all_projects: bool,
    },
    /// Set what a user may spend in a month
    Budget {
        name: String,
        #[command(flatten)]
        limits: Allowance,
    },
    /// Set what a user's chats may take together. What is left out has no limit
    Limits {
        name: String,
        #[arg(long, value_name = "N")]
        running_chats: Option<NonZeroU32>,
        #[arg(long, value_name = "MB")]
        memory_mb: Option<NonZeroU64>,
        #[arg(long, value_name = "MB")]
        disk_mb: Option<NonZeroU64>,
    },
    /// Print a sign-in link for a user who is locked out
    Link { name: String },
    /// List a user's devices and API tokens
    Tokens { name: String },
    /// Revoke all of a user's tokens and passkeys
    Revoke { name: String },
    /// Remove a user, with their keys and triggers. Their chats are kept
    Remove { name: String },
    /// Give a removed user their role and projects back
    Restore { name: String },
}

#[derive(Subcommand)]
pub enum TokensCommand {
    /// Make an API token, and print it
    Add {
        name: String,
        /// read, work or full
        #[arg(long, value_parser = word::<Scope>)]
        scope: Scope,
        /// The only project that it opens
        #[arg(long, short)]
        project: Option<String>,
        /// Such as 12h or 90d [default: 30d]
        #[arg(long, value_name = "TIME", value_parser = seconds)]
        expires: Option<u64>,
    },
    /// Sign a device out, or revoke an API token
    Revoke { id: String },
}

#[derive(Args)]
pub struct Audit {
    /// Each must be in an entry's text, name, address or chat
    pub words: Vec<String>,
    /// sign_in, sign_in_failed, access, secret, approval, terminal, landing or setting
    #[arg(long, value_parser = word::<AuditKind>)]
    pub kind: Option<AuditKind>,
    #[arg(long)]
    pub user: Option<String>,
    /// How far back, such as 7d
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    pub since: Option<u64>,
    /// Start before this entry
    #[arg(long, value_name = "ID")]
    pub before: Option<u64>,
    /// Print all that match for a spreadsheet, and not only the latest 100
    #[arg(long)]
    pub csv: bool,
}

#[derive(Subcommand)]
pub enum TriggersCommand {
    /// Add a schedule, or else a webhook, whose address and secret it prints
    Add(NewTrigger),
    /// Start its chat now
    Run { id: String },
    /// Start no chats until it is resumed
    Pause { id: String },
    /// End its pause
    Resume { id: String },
    /// Remove it. Its chats stay
    Remove { id: String },
}

#[derive(Args)]
pub struct NewTrigger {
    pub name: String,
    /// Each chat's first message
    pub text: String,
    /// A name or id [default: the one you are in, or the only one]
    #[arg(long, short)]
    pub project: Option<String>,
    /// Five fields of cron, such as "0 9 * * 1-5"
    #[arg(long, value_name = "CRON")]
    pub schedule: Option<String>,
    /// Such as Europe/Paris [default: UTC]
    #[arg(long, value_name = "ZONE", requires = "schedule")]
    pub time_zone: Option<String>,
    #[arg(long, short)]
    pub agent: Option<String>,
    #[arg(long, short, value_parser = word::<Mode>)]
    pub mode: Option<Mode>,
    #[arg(long)]
    pub private: bool,
    /// Whose chats they are [default: yours]
    #[arg(long)]
    pub user: Option<String>,
}
