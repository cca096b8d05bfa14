//! Where things are inside a worker. It is the same on every runtime, so a checkpoint opens anywhere.

/// The working tree.
pub const TREE: &str = "/workspace";
pub const HOME: &str = "/home/toyon";
/// Under HOME: the id of the agent's session.
pub const SESSION_FILE: &str = ".toyon-session";
/// Files that came with messages.
pub const ATTACHMENTS: &str = "/home/toyon/attachments";
/// The worker's own files, which last as long as the tree.
pub const STATE: &str = "/var/toyon";

/// The folder of [`LINK_SOCKET`]. A restart replaces the socket, so the folder is what gets mounted.
pub const LINK: &str = "/run/toyon";
pub const LINK_SOCKET: &str = "link.sock";

/// `bin/toyon` and `bin/git`, with their own libc.
pub const TOOLS: &str = "/opt/toyon/tools";
pub const NODE: &str = "/opt/toyon/node";
pub const AGENTS: &str = "/opt/toyon/agents";
/// Folders that `agents.json` names.
pub const PLUGINS: &str = "/opt/toyon/plugins";
/// The host's certificate authorities and registry addresses.
pub const NETWORK: &str = "/opt/toyon/network";
/// The objects of the project's mirror.
pub const OBJECTS: &str = "/opt/toyon/objects";
/// The commits that the trunk's submodules are pinned to, in `submodules.git`, and its LFS files, in `lfs`.
pub const PARTS: &str = "/opt/toyon/parts";
/// The trunk's files.
pub const ROOT: &str = "/opt/toyon/root";
/// What the last passing check kept.
pub const CACHE: &str = "/opt/toyon/cache";

// Below the kernel's range for outgoing connections, and far from dev servers' usual ports.
pub const MODELS_PORT: u16 = 20998;
/// On that port too.
pub const MCP_PATH: &str = "/mcp";
pub const OUTBOUND_PORT: u16 = 20999;
pub const FIRST_SERVER_PORT: u16 = 21000;

pub const TOKEN_VARIABLE: &str = "TOYON_WORKER_TOKEN";
/// Servers on the host's loopback, as `host:port` with spaces between, that a worker offers on its own.
pub const FORWARDS_VARIABLE: &str = "TOYON_FORWARDS";
