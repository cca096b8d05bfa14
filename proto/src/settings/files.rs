use serde_json::Value;

use super::Settings;
use crate::jsonc::{self, Invalid};

/// Where settings may be. The first that exists is used.
pub const FILES: [&str; 2] = [".toyon/settings.json", "toyon.json"];

/// The file beside `name` that overrides it.
pub fn local_name(name: &str) -> String {
    name.replace(".json", ".local.json")
}

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Settings {
    /// Later files override earlier ones: objects key by key, anything else whole.
    pub fn from_files<'a>(files: impl IntoIterator<Item = &'a File>) -> Result<Self, Invalid> {
        let mut merged = Value::Object(Default::default());
        let files: Vec<_> = files.into_iter().collect();
        for file in &files {
            overlay(&mut merged, jsonc::parse::<Self>(&file.name, &file.bytes)?.1);
        }
        let settings: Self = serde_json::from_value(merged).map_err(|error| Invalid(format!("settings: {error}")))?;
        let Some((key, problem)) = settings.mistake() else { return Ok(settings) };
        let place = files
            .iter()
            .rev()
            .find_map(|file| Some(format!("{}, line {}", file.name, jsonc::line_of(&file.bytes, &key)?)));
        Err(Invalid(format!("{}, key {}: {problem}", place.unwrap_or_default(), key.join("."))))
    }
}

fn overlay(below: &mut Value, above: Value) {
    match (below, above) {
        (Value::Object(below), Value::Object(above)) => {
            for (key, value) in above {
                overlay(below.entry(key).or_insert(Value::Null), value);
            }
        }
        (below, above) => *below = above,
    }
}
