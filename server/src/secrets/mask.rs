//! Only a whole secret is masked. To react to part of one would let it be guessed a character at a time.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::RwLock;

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::Value;
use toyon_proto::event::Event;

const MASK: &str = "[secret]";
/// With a digit, and without. Anything shorter may well be an ordinary name, which people need to be able to write.
const SHORTEST: [usize; 2] = [12, 24];
/// Fields that are looked up or parsed, and that nobody reads.
const STRUCTURAL: [&str; 18] = [
    "type",
    "id",
    "message",
    "parent",
    "tool_call",
    "kind",
    "status",
    "state",
    "mode",
    "outcome",
    "commit",
    "base",
    "extras",
    "tree",
    "head",
    "work",
    "onto",
    "from",
];

/// One for the process, since its log is written from everywhere.
static KNOWN: RwLock<(BTreeSet<String>, Option<AhoCorasick>)> = RwLock::new((BTreeSet::new(), None));

/// From now until the server stops, even if it is replaced.
pub fn remember(secret: &str) {
    let (secrets, finder) = &mut *KNOWN.write().expect("never poisoned");
    if secret.len() >= SHORTEST[usize::from(!secret.contains(|c: char| c.is_ascii_digit()))]
        && secrets.insert(secret.into())
    {
        *finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&*secrets).ok();
    }
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let Some(finder) = KNOWN.read().expect("never poisoned").1.clone().filter(|finder| finder.is_match(text)) else {
        return text.into();
    };
    let mut masked = String::new();
    finder.replace_all_with(text, &mut masked, |_, _, masked| {
        masked.push_str(MASK);
        true
    });
    masked.into()
}

pub fn mask_event(event: Event) -> Event {
    if let Event::AgentText(words) | Event::AgentThought(words) = &event
        && matches!(mask(&words.text), Cow::Borrowed(_))
    {
        return event;
    }
    let mut value = serde_json::to_value(&event).expect("events are plain data");
    if !mask_value(&mut value) {
        return event;
    }
    serde_json::from_value(value).unwrap_or(event)
}

/// Returns whether it changed.
fn mask_value(value: &mut Value) -> bool {
    let all =
        |values: &mut dyn Iterator<Item = &mut Value>| values.map(mask_value).filter(|changed| *changed).count() > 0;
    match value {
        Value::String(text) => match mask(text) {
            Cow::Borrowed(_) => false,
            Cow::Owned(masked) => std::mem::replace(text, masked) != *text,
        },
        Value::Array(items) => all(&mut items.iter_mut()),
        Value::Object(fields) => {
            all(&mut fields.iter_mut().filter(|(name, _)| !STRUCTURAL.contains(&name.as_str())).map(|(_, value)| value))
        }
        _ => false,
    }
}
