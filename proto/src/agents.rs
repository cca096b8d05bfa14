//! All that is particular to an agent. The built-in descriptors are in `proto/agents`, and `agents.json` has more.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::event::Mode;

const BUILT_IN: [(&str, &str); 6] = [
    ("claude", include_str!("../agents/claude.jsonc")),
    ("codex", include_str!("../agents/codex.jsonc")),
    ("opencode", include_str!("../agents/opencode.jsonc")),
    ("gemini", include_str!("../agents/gemini.jsonc")),
    ("cursor", include_str!("../agents/cursor.jsonc")),
    ("demo", include_str!("../agents/demo.jsonc")),
];

/// In the order that a default is looked for.
pub fn built_in() -> impl Iterator<Item = (&'static str, Descriptor)> {
    BUILT_IN.into_iter().map(|(id, text)| (id, crate::jsonc::parse(id, text.as_bytes()).expect("a valid descriptor").0))
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Descriptor {
    pub name: Option<String>,
    /// It follows a script, and uses no model.
    pub scripted: bool,
    pub command: Option<String>,
    /// In place of `command`.
    pub package: Option<Package>,
    pub args: Vec<String>,
    /// A value that is no string is passed as JSON. `$GATEWAY` is the model gateway's address.
    pub env: Map<String, Value>,
    /// `_meta` when a session opens.
    pub meta: Value,
    /// `_meta` in the client's capabilities.
    pub client_meta: Value,
    /// `auto` and `plan` need no entry. `ask` is offered only if it has one.
    pub modes: BTreeMap<Mode, ModeEntry>,
    pub steering: Option<Steering>,
    /// It needs an account with one of these, unless there are none.
    pub providers: BTreeMap<String, Accounts>,
    /// Paths under HOME that hold its conversation, and no login.
    pub conversation: Vec<String>,
    /// What `toyon agents import` copies.
    pub own: Vec<OwnPath>,
    pub logins: Vec<LoginFile>,
}

/// From npm.
#[derive(Clone, Deserialize)]
pub struct Package {
    /// By processor, as Rust names them, or `any`.
    pub names: BTreeMap<String, String>,
    pub version: String,
    /// Dependencies to hold at a version, as `name@version`.
    #[serde(default)]
    pub pins: Vec<String>,
    pub program: String,
    /// The oldest that can run `program`. 0 if that is no script.
    #[serde(default)]
    pub node: u32,
}

/// What is added to a descriptor in some case. Objects merge, lists join, and null takes a value away.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Layer {
    pub env: Map<String, Value>,
    pub meta: Value,
    /// The agent's own name for its mode.
    pub mode: Option<String>,
    /// Values for its own options, set before each turn.
    pub options: BTreeMap<String, String>,
    /// Paths in the container. If one exists, the agent could not keep to the mode, which is then refused.
    pub defeated_by: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub enum ModeEntry {
    Name(String),
    Layer(Layer),
}

#[derive(Clone, Deserialize)]
pub struct Accounts {
    pub key: Layer,
    /// Absent unless the provider's plans are meant for this agent.
    pub plan: Option<Layer>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Steering {
    /// `_session/steering`.
    Extension,
    /// A second `session/prompt` joins the running one.
    Prompt,
}

/// A file or folder under HOME. `keep` and `drop` are for JSON and TOML; `/` goes down, and `*` ends a pattern.
#[derive(Clone, Deserialize)]
pub struct OwnPath {
    pub path: String,
    /// Only these top-level keys, if any.
    #[serde(default)]
    pub keep: Vec<String>,
    #[serde(default)]
    pub drop: Vec<String>,
}

/// A JSON file under HOME, and pointers into it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LoginFile {
    pub path: String,
    pub provider: String,
    pub key: Option<String>,
    pub access: Option<String>,
    pub refresh: Option<String>,
    pub expires_at: Option<String>,
    pub account_id: Option<String>,
}
