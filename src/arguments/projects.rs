use std::path::PathBuf;

use clap::{Args, Subcommand};
use toyon_proto::api::{Access, ForgeKind};

use super::word;

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// Add a repository on the server's machine, or clone one
    Add {
        #[arg(value_name = "PATH|GIT_URL")]
        location: String,
        /// The branch that chats start from and land on [default: the repository's own]
        #[arg(long, value_name = "BRANCH")]
        trunk: Option<String>,
        /// github, gitea or gitlab, for a forge that Toyon does not recognise by itself
        #[arg(long, value_parser = word::<ForgeKind>)]
        forge: Option<ForgeKind>,
        /// That forge's page, if it is not at the remote's host
        #[arg(long, value_name = "URL", requires = "forge")]
        forge_url: Option<String>,
    },
    /// List projects
    List,
    /// Set where a project's containers may connect
    Outbound {
        project: String,
        /// public, allowlist or none
        #[arg(value_parser = word::<Access>)]
        access: Access,
        /// Hosts, such as api.example.com or *.example.com:443, and addresses
        allow: Vec<String>,
    },
    /// Show or change who works in a project, and who lands
    Team(TeamChange),
    /// Trust the image, submodules and LFS server that its trunk has come to name
    Vouch {
        project: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Show a project's settings, or a guess at them
    Settings {
        /// A name or id [default: the one you are in, or the only one]
        project: Option<String>,
        /// Put the guess in force
        #[arg(long)]
        confirm: bool,
        /// Start a chat that holds the confirmed settings as toyon.json, ready to land
        #[arg(long)]
        commit: bool,
    },
}

#[derive(Subcommand)]
pub enum CredentialsCommand {
    /// Store a token, read from standard input
    Add {
        /// A host such as github.com, or a repository's address
        address: String,
        /// For a host that wants one with its token
        #[arg(long, conflicts_with_all = ["new_key", "key"])]
        username: Option<String>,
        /// Make an SSH key, and print its public half to add as a deploy key
        #[arg(long)]
        new_key: bool,
        /// Store this private SSH key
        #[arg(long, value_name = "FILE", conflicts_with = "new_key")]
        key: Option<PathBuf>,
        /// Let everyone use it
        #[arg(long)]
        shared: bool,
    },
    /// Forget one
    Remove { id: String },
}

#[derive(Args)]
pub struct TeamChange {
    pub project: String,
    /// Whether everyone belongs, but for those who were given only certain projects
    #[arg(long, value_name = "true|false")]
    pub open: Option<bool>,
    #[arg(long, value_name = "USER")]
    pub add: Vec<String>,
    #[arg(long, value_name = "USER")]
    pub remove: Vec<String>,
    /// Let only these and admins land. With none, only admins
    #[arg(long, value_name = "USER", num_args = 0.., value_delimiter = ',')]
    pub landers: Option<Vec<String>>,
    /// Let whoever drives a chat land it
    #[arg(long, conflicts_with = "landers")]
    pub anyone_lands: bool,
    /// Whether landing needs a second person's approval
    #[arg(long, value_name = "true|false")]
    pub approval: Option<bool>,
}
