use clap::{Args, Subcommand};
use toyon_proto::event::{Budget, Mode};

use super::{pair, seconds, word};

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
    /// Let only those you invite, and admins, read the new chat
    #[arg(long, conflicts_with = "chat")]
    pub private: bool,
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
        limits: Allowance,
    },
    /// Merge another chat's changes into its files
    Combine { id: String, other: String },
    /// Say who else reads and drives it. Its owner's key pays for what they send
    Share {
        id: String,
        /// Whether only those invited, and admins, can read it
        #[arg(long, value_name = "true|false", num_args = 0..=1, default_missing_value = "true")]
        private: Option<bool>,
        #[arg(long, value_name = "USER")]
        invite: Vec<String>,
        #[arg(long, value_name = "USER")]
        uninvite: Vec<String>,
    },
    /// Ask somebody to take it over. With no user, withdraw or decline that
    Offer { id: String, user: Option<String> },
    /// Become its owner, so that your key pays
    TakeOver { id: String },
    /// Approve its files for landing
    Approve {
        id: String,
        /// The one that you read, as the end of `toyon chat diff` names it
        checkpoint: String,
    },
    /// Make a link to its preview, for somebody with no account
    Link {
        id: String,
        /// Such as 2h or 7d [default: 1d]
        #[arg(long, value_name = "TIME", value_parser = seconds)]
        expires: Option<u64>,
    },
    /// List the links to its preview
    Links { id: String },
    /// Revoke one
    Unlink { id: String, link: String },
}

/// With neither, there is no limit.
#[derive(Args)]
pub struct Allowance {
    #[arg(long, value_name = "N")]
    tokens: Option<u64>,
    #[arg(long, value_name = "DOLLARS")]
    usd: Option<f64>,
}

impl From<Allowance> for Budget {
    fn from(Allowance { tokens, usd }: Allowance) -> Self {
        Self { tokens, usd }
    }
}

#[derive(Args)]
pub struct AtTurn {
    pub id: String,
    /// Turns count from 1
    #[arg(long, value_name = "N")]
    pub turn: u32,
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
