use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use serde::de::DeserializeOwned;
use toyon_proto::api::{Access, ForgeKind, Overrides, Role};
use toyon_proto::event::{Budget, Mode};

/// Coding agents in containers on your own server, with live previews.
///
/// With no command, this starts the server if needed, adds the project and opens the browser signed in.
#[derive(Parser)]
#[command(name = "toyon", version, after_help = ENVIRONMENT)]
pub struct Arguments {
    /// A repository on this machine, a git URL, or the address of an issue or a pull request [default: the repository you are in]
    #[arg(value_name = "PATH|GIT_URL")]
    pub location: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

const ENVIRONMENT: &str = "Environment:
  TOYON_HOME              Where state is kept [default: ~/.toyon]
  TOYON_URL, TOYON_TOKEN  Another server, and your token for it";

#[derive(Subcommand)]
pub enum Command {
    /// Try the whole loop on a sample app, with a scripted agent and no account
    Demo,
    /// Send a message, to a new chat unless --chat names one
    Send(Send),
    /// List chats
    Chats,
    /// Show or change one chat
    #[command(subcommand)]
    Chat(ChatCommand),
    /// Print a chat's log
    Events {
        id: String,
        /// Start after this event
        #[arg(long, value_name = "N", default_value_t = 0)]
        after: u64,
        /// Keep printing as events happen
        #[arg(long, short)]
        follow: bool,
    },
    /// Run a command in a chat's working tree
    Exec {
        id: String,
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// Put a chat's changes on the trunk, or in a pull request
    Land {
        id: String,
        /// The commit message [default: the drafted one]
        #[arg(long, short)]
        message: Option<String>,
        /// Do not ask, and land even what looks like a secret
        #[arg(long, short)]
        yes: bool,
    },
    /// List a project's landing queue
    Queue {
        /// A name or id [default: the one you are in, or the only one]
        project: Option<String>,
    },
    /// Show, merge or pass on a chat's pull request
    #[command(subcommand)]
    Pr(PullCommand),
    /// List, add and remove tokens and SSH keys for git remotes and forges
    Credentials {
        #[command(subcommand)]
        command: Option<CredentialsCommand>,
    },
    /// Add, list and set up projects
    #[command(subcommand)]
    Project(ProjectCommand),
    /// Send one message to several agents, a new chat each, to compare them side by side
    Compare {
        /// A project's name or id [default: the one you are in, or the only one]
        #[arg(long, short)]
        project: Option<String>,
        /// Give it once for each
        #[arg(long = "agent", short, value_name = "AGENT", required = true)]
        agents: Vec<String>,
        text: String,
    },
    /// List agents, sign in to their providers, and bring your own configuration
    Agents {
        #[command(subcommand)]
        command: Option<AgentsCommand>,
    },
    /// Show tokens and cost: a chat's by turn, or this month's by user
    Usage { chat: Option<String> },
    /// Add, list and sign out users
    #[command(subcommand)]
    User(UserCommand),
    /// Run the server in the foreground
    Serve(ServerFlags),
    /// Start the server in the background
    Start(ServerFlags),
    /// Save every chat, and stop the server and its containers
    Stop,
    /// Restart the server; turns carry on
    Restart(ServerFlags),
    /// Print the background server's log
    Logs {
        /// Keep printing as it grows
        #[arg(long, short)]
        follow: bool,
    },

    #[command(hide = true)]
    DemoAgent,
    #[command(hide = true)]
    LfsFilter,
}

#[derive(Subcommand)]
pub enum PullCommand {
    /// Show it, with its checks and review threads
    Show { id: String },
    /// Check it against the trunk, and merge it
    Merge {
        id: String,
        /// If the forge would refuse now, have it merge once it can
        #[arg(long)]
        when_ready: bool,
    },
    /// Stop the forge from merging it by itself
    CancelMerge { id: String },
    /// Send its failed checks and open threads to the agent
    Fix { id: String },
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
pub struct Send {
    /// A project's name or id [default: the one you are in, or the only one]
    #[arg(long, short, conflicts_with = "chat")]
    pub project: Option<String>,
    #[arg(long, short, value_name = "ID")]
    pub chat: Option<String>,
    /// For a new chat [default: one that you are signed in to]
    #[arg(long, short, conflicts_with = "chat")]
    pub agent: Option<String>,
    /// For a new chat: one of the project's profiles
    #[arg(long, conflicts_with = "chat")]
    pub profile: Option<String>,
    /// Start the new chat from a branch, or from the address of a pull request or an issue
    #[arg(long, value_name = "BRANCH|URL", conflicts_with_all = ["chat", "carry"])]
    pub from: Option<String>,
    /// Start the new chat with a copy of your checkout's uncommitted changes
    #[arg(long, conflicts_with = "chat")]
    pub carry: bool,
    /// auto; ask, to approve the agent's actions in the app; or plan, to change nothing yet
    #[arg(long, short, value_parser = word::<Mode>)]
    pub mode: Option<Mode>,
    /// Give it to the running turn, if the agent can take it there
    #[arg(long, requires = "chat")]
    pub steer: bool,
    /// One of the agent's options, such as model=opus
    #[arg(long = "option", short, value_name = "ID=VALUE", value_parser = pair)]
    pub options: Vec<(String, String)>,
    /// Print the reply, and return when the turn and its checkpoint are done
    #[arg(long, short)]
    pub wait: bool,
    #[arg(required_unless_present = "from")]
    pub text: Option<String>,
}

#[derive(Subcommand)]
pub enum ChatCommand {
    /// Show its state, branch and a link to its preview
    Show { id: String },
    /// List the files that it has changed, with their patches
    Diff { id: String },
    /// Stop its turn, and drop waiting messages
    Stop { id: String },
    /// Merge the trunk into its files
    Sync { id: String },
    /// Run the project's check on its files
    Check { id: String },
    /// Take it out of the landing queue
    Withdraw { id: String },
    /// Save it, and remove its container
    Archive { id: String },
    /// Bring an archived chat back
    Restore { id: String },
    /// Put files and conversation back to the end of a turn
    Rewind(AtTurn),
    /// Start a new chat from the end of a turn
    Fork(AtTurn),
    /// Change its mode, for the running turn too
    Mode {
        id: String,
        #[arg(value_parser = word::<Mode>)]
        mode: Mode,
    },
    /// End its pause
    Resume { id: String },
    /// Set what it may spend in all
    Budget {
        id: String,
        #[command(flatten)]
        limits: Limits,
    },
    /// Merge another chat's changes into its files
    Combine { id: String, other: String },
}

/// With neither, there is no limit.
#[derive(Args)]
pub struct Limits {
    #[arg(long, value_name = "N")]
    tokens: Option<u64>,
    #[arg(long, value_name = "DOLLARS")]
    usd: Option<f64>,
}

impl From<Limits> for Budget {
    fn from(Limits { tokens, usd }: Limits) -> Self {
        Self { tokens, usd }
    }
}

#[derive(Subcommand)]
pub enum AgentsCommand {
    /// List providers, and the accounts that you can use
    Providers,
    /// Sign in to a provider with a key or a Claude plan's token, read from standard input
    Login {
        provider: String,
        /// Sign in to ChatGPT with a code
        #[arg(long, conflicts_with_all = ["shared", "base_url"])]
        device_code: bool,
        /// Let everyone use this key
        #[arg(long)]
        shared: bool,
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
    },
    /// Forget your key or login for a provider
    Logout {
        provider: String,
        /// Forget the key that everyone uses
        #[arg(long)]
        shared: bool,
    },
    /// Copy your instructions, commands, hooks, plugins and MCP servers from this machine to your chats
    Import {
        /// Copy your logins and keys too [default: ask, in a terminal]
        #[arg(long)]
        logins: bool,
        /// Only list what would be copied
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Args)]
pub struct AtTurn {
    pub id: String,
    /// Turns count from 1
    #[arg(long, value_name = "N")]
    pub turn: u32,
}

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
pub enum UserCommand {
    /// Add a user, and print their token
    Add {
        name: String,
        /// admin, member or viewer
        #[arg(long, value_parser = word::<Role>)]
        role: Role,
        /// For the commits they land
        #[arg(long)]
        email: Option<String>,
    },
    /// List users
    List,
    /// Set what a user may spend in a month
    Budget {
        name: String,
        #[command(flatten)]
        limits: Limits,
    },
    /// Revoke all of a user's tokens
    Revoke { name: String },
}

#[derive(Args)]
pub struct ServerFlags {
    /// [default: 4141]
    #[arg(long, env = "TOYON_PORT", value_name = "N")]
    port: Option<u16>,
    /// docker or bubblewrap [default: the first that works]
    #[arg(long, env = "TOYON_RUNTIME", value_name = "NAME")]
    runtime: Option<String>,
}

impl From<ServerFlags> for Overrides {
    fn from(ServerFlags { port, runtime }: ServerFlags) -> Self {
        Self { port, runtime }
    }
}

/// Spelt as the API spells it.
fn word<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.into()).map_err(|error| error.to_string().replace("unknown variant", "unknown:"))
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(id, value)| (id.into(), value.into())).ok_or("write it as ID=VALUE")
}
