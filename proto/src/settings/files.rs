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
        let mut names = Vec::new();
        for file in files {
            overlay(&mut merged, jsonc::parse::<Self>(&file.name, &file.bytes)?.1);
            names.push(file.name.as_str());
        }
        let names = names.join(" with ");
        let settings: Self = serde_json::from_value(merged).map_err(|error| Invalid(format!("{names}: {error}")))?;
        settings.check_references(&names)?;
        Ok(settings)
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
