//! The short ways to write a setting.

use std::time::Duration;

use indexmap::IndexMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Cache, Run};

pub fn commands<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a command or a list of commands")]
    enum Commands {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Option::deserialize(input)? {
        None => Vec::new(),
        Some(Commands::One(command)) => vec![command],
        Some(Commands::Many(commands)) => commands,
    })
}

/// A `null` command is left out, which lets a local file switch one off.
pub fn run<'de, D: Deserializer<'de>>(input: D) -> Result<IndexMap<String, Run>, D::Error> {
    let entries = IndexMap::<String, Option<RunEntry>>::deserialize(input)?;
    Ok(entries.into_iter().filter_map(|(name, entry)| Some((name, entry?.0))).collect())
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct RunEntry(Run);

impl TryFrom<Value> for RunEntry {
    type Error = serde_json::Error;

    fn try_from(entry: Value) -> Result<Self, Self::Error> {
        match entry {
            Value::String(cmd) => Ok(Self(Run { cmd, ..Run::default() })),
            Value::Object(_) => serde_json::from_value(entry).map(Self),
            _ => Err(Error::custom("expected a command, or an object with \"cmd\"")),
        }
    }
}

pub fn cache<'de, D: Deserializer<'de>>(input: D) -> Result<Cache, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of paths, or an object with \"paths\", \"key\" and \"tools\"")]
    enum Either {
        Paths(Vec<String>),
        Whole(Cache),
    }
    Ok(match Either::deserialize(input)? {
        Either::Paths(paths) => Cache { paths, ..Cache::default() },
        Either::Whole(cache) => cache,
    })
}

pub fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    let value = Value::deserialize(input)?;
    let duration = value.as_str().and_then(|text| humantime::parse_duration(text).ok());
    duration
        .filter(|duration| !duration.is_zero() && *duration <= Duration::from_hours(24))
        .ok_or_else(|| Error::custom("expected a time with its unit, such as \"90s\" or \"10m\", of at most 24h"))
}
