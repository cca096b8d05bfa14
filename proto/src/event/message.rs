//! What a person sends.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Mode, Person};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub id: String,
    pub by: Person,
    pub text: String,
    pub mode: Mode,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// The chosen value of each of the agent's options, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, String>,
    /// The queued message that this is an edit of, and whose place it takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
    /// It goes to a running turn if the agent takes it, and can no longer be edited.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steer: bool,
}

impl Message {
    /// How the id starts of the message with which Toyon takes up a paused turn.
    pub const RESUMPTION: &str = "resume-";
    /// How the id starts of one that hands the agent a failure. That event's number follows.
    pub const HANDOVER: &str = "toyon-";

    /// Whatever follows a slash command is its argument, so it gets only what the person chose to attach.
    pub fn is_command(&self) -> bool {
        let first_word = self.text.split_whitespace().next().unwrap_or_default();
        first_word.strip_prefix('/').is_some_and(|name| !name.contains('/'))
    }
}

/// Goes to the agent with a message's text. Paths are from the top of the working tree, and lines count from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Attachment {
    Upload(Upload),
    /// A file of the working tree.
    File {
        path: String,
    },
    /// Something picked on the page.
    Element {
        component: Option<String>,
        path: Option<String>,
        line: Option<u32>,
        text: String,
        markup: String,
    },
    /// A remark on lines of a file.
    Comment {
        path: String,
        line: u32,
        end_line: Option<u32>,
        /// The lines are of the file before the change.
        removed: bool,
        quote: String,
        text: String,
    },
    /// What the preview showed as the message was sent.
    Page {
        route: String,
        title: String,
        errors: Vec<String>,
    },
    /// Any other text.
    Note {
        title: String,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Upload {
    pub id: String,
    pub name: String,
    /// `image/png`, `image/jpeg`, `image/gif` or `image/webp`, by its content. Otherwise `application/octet-stream`.
    pub media_type: String,
    pub size: u64,
}
