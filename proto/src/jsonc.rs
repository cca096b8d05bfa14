//! JSON as people write it: comments, trailing commas and a byte-order mark are fine.

use std::io::{self, Read};

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

pub const MAX_BYTES: usize = 256 << 10;

/// Names the file and, where there is one, the line and the key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

pub fn too_large(file: &str) -> Invalid {
    Invalid(format!("{file} is larger than {} KB", MAX_BYTES >> 10))
}

/// No more of `file` than it takes to see that it is too large.
pub fn read(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// Reads a `T`, and returns the plain JSON too. A file with no value in it reads as `{}`.
pub fn parse<T: DeserializeOwned>(file: &str, bytes: &[u8]) -> Result<(T, Value), Invalid> {
    if bytes.len() > MAX_BYTES {
        return Err(too_large(file));
    }
    let text = str::from_utf8(bytes).map_err(|_| Invalid(format!("{file} is not UTF-8 text; save it as UTF-8")))?;
    let text = text.trim_start_matches('\u{feff}');
    // `["a" "b"]` is more likely a broken quote than two commands.
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let root = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)
        .map_err(|error| Invalid(format!("{file}, line {}: {}", error.line_display(), error.kind())))?
        .value;
    let json = root.clone().map_or_else(|| Value::Object(Default::default()), Value::from);
    if !json.is_object() {
        return Err(Invalid(format!("{file} must hold one object, in braces")));
    }
    let parsed = serde_path_to_error::deserialize(&json).map_err(|error| {
        let offset = root.as_ref().map_or(0, |root| offset_of(root, error.path()));
        let line = text[..offset].matches('\n').count() + 1;
        Invalid(format!("{file}, line {line}, key {}: {}", error.path(), error.inner()))
    })?;
    Ok((parsed, json))
}

/// The line of a nested key, if the file has that key.
pub fn line_of(bytes: &[u8], key: &[&str]) -> Option<usize> {
    let text = str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}');
    let root = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let node = key.iter().try_fold(&root, |node, name| Some(&node.as_object()?.get(name)?.value))?;
    Some(text[..node.start()].matches('\n').count() + 1)
}

fn offset_of(root: &Node, path: &Path) -> usize {
    let mut node = root;
    for segment in path {
        let child = match (segment, node) {
            (Segment::Map { key }, Node::Object(object)) => object.get(key).map(|property| &property.value),
            (Segment::Seq { index }, Node::Array(array)) => array.elements.get(*index),
            _ => None,
        };
        node = child.unwrap_or(node);
    }
    node.start()
}
