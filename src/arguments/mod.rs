mod chats;
mod projects;
mod server;
mod team;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use serde::de::DeserializeOwned;

pub use self::chats::*;
pub use self::projects::*;
pub use self::server::*;
pub use self::team::*;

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
    /// Start chats on a schedule or by a webhook
    Triggers {
        #[command(subcommand)]
        command: Option<TriggersCommand>,
    },
    /// Sign this terminal in to another server, which commands then use
    Login {
        /// Its address, or a sign-in link
        url: String,
    },
    /// Sign it out again
    Logout,
    /// Sign a phone in, by a QR code
    Pair,
    /// List and revoke your devices and API tokens, or make a token
    Tokens {
        #[command(subcommand)]
        command: Option<TokensCommand>,
    },
    /// Add, invite, change and remove users
    #[command(subcommand)]
    User(UserCommand),
    /// Search the audit log
    Audit(Audit),
    /// Show the machine's load, and each chat's share
    Load,
    /// Show everyone's spend by day
    Spend {
        #[arg(long, value_name = "N", default_value_t = 30)]
        days: u16,
        /// Print it for a spreadsheet
        #[arg(long)]
        csv: bool,
    },
    /// Show the machine's managed policy
    Policy,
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
    /// Have systemd keep the server running
    #[command(subcommand)]
    Service(ServiceCommand),
    /// Let other machines reach this server, through Caddy, Tailscale or a certificate
    Remote(Remote),
    /// Run a server somewhere else
    #[command(subcommand)]
    Deploy(DeployCommand),
    /// Find what is wrong, and say how to fix it
    Doctor {
        /// Also find out why this chat's preview does not connect
        chat: Option<String>,
    },
    /// Print the server's settings and their sources, without secrets
    Config,
    /// Write a backup of the running server, or restore one
    Backup(Backup),
    /// Install the release feed's latest version, and restart once turns have ended
    Update {
        /// Only say whether there is one
        #[arg(long)]
        check: bool,
    },
    /// Remove Toyon from this machine, keeping projects and branches
    Uninstall {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },

    #[command(hide = true)]
    Manual { folder: PathBuf },
    #[command(hide = true)]
    DemoAgent,
    #[command(hide = true)]
    LfsFilter,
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

/// Spelt as the API spells it.
fn word<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.into()).map_err(|error| error.to_string().replace("unknown variant", "unknown:"))
}

fn seconds(text: &str) -> Result<u64, humantime::DurationError> {
    humantime::parse_duration(text).map(|duration| duration.as_secs())
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(id, value)| (id.into(), value.into())).ok_or("write it as ID=VALUE")
}
