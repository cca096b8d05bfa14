//! A commit message and a recap, from what the agent said as it finished its turns. No model is asked again.

use toyon_proto::event::{Event, Words};
use toyon_proto::text::clip;

use crate::app::App;
use crate::chats;
use crate::error::{Error, Result};
use crate::secrets::mask;
use crate::store::{Chat, Stored};

const MAX_BYTES: usize = 16 << 10;
const LABEL: &str = "commit message:";

/// For the agent, with each message.
pub const REQUEST: &str = "If you change files, end your reply with a line that starts \"Commit message:\", and gives a \
    subject for all that has not landed yet.";

pub struct Draft {
    pub message: String,
    pub recap: String,
    pub is_edited: bool,
}

/// Nothing for blank text.
pub fn checked(text: Option<String>) -> Result<Option<String>> {
    match text.filter(|text| !text.trim().is_empty()) {
        Some(text) if text.len() > MAX_BYTES || text.contains('\0') => {
            Err(Error::Invalid("A commit message or a recap is text of up to 16 KB. Shorten it.".into()))
        }
        text => Ok(text.map(|text| mask(&text).replace("\r\n", "\n"))),
    }
}

pub async fn of(app: &App, chat: &Chat) -> Result<Draft> {
    let (mut subject, mut parts) = (None, Vec::new());
    for end in &chat.status.worked {
        let (reply, named) = split(&last_words(app, &chat.id, *end).await?);
        subject = named.or(subject);
        parts.extend(Some(reply).filter(|reply| !reply.is_empty()));
    }
    if let Some(end) = chat.status.last_reply.filter(|end| chat.status.worked.last() != Some(end)) {
        subject = split(&last_words(app, &chat.id, end).await?).1.or(subject);
    }
    let is_first_work = chat.status.landings == 0 && chat.status.pull.is_none();
    let subject = match (subject, &chat.status.topic) {
        (Some(subject), _) => subject,
        (None, Some(topic)) if !is_first_work => chats::title_of(&chats::message(app, &chat.id, topic).await?),
        (None, _) => chat.title.clone(),
    };
    let edit = match chat.status.draft {
        Some(seq) => app.store.event_at(&chat.id, seq).await?,
        None => None,
    };
    let Some(Event::LandingDrafted { message, recap, .. }) = edit else {
        return Ok(Draft { message: subject, recap: recap_of(&parts), is_edited: false });
    };
    Ok(Draft { message: message.unwrap_or(subject), recap: recap.unwrap_or_else(|| recap_of(&parts)), is_edited: true })
}

fn recap_of(replies: &[String]) -> String {
    clip(&replies.join("\n\n"), MAX_BYTES - 100)
}

/// What the agent said after its last tool call in the turn that ends at `end`.
async fn last_words(app: &App, chat: &str, end: u64) -> Result<String> {
    let is_boundary = |stored: &Stored| {
        stored.read().is_ok_and(|read| matches!(read.event, Event::ToolCall(_) | Event::TurnStarted { .. }))
    };
    let mut pieces: Vec<Words> = Vec::new();
    for stored in app.store.events_before(chat, end, |_, earliest| is_boundary(earliest)).await? {
        match stored.read()?.event {
            Event::AgentText(words) if words.parent.is_none() => pieces.push(words),
            Event::Superseded { message } => pieces.retain(|words| words.message.as_ref() != Some(&message)),
            _ => {}
        }
    }
    // A secret may have come in two pieces.
    Ok(mask(&pieces.into_iter().map(|words| words.text).collect::<String>()).replace('\0', ""))
}

/// The reply without its last line, if that names a commit's subject, and the subject.
fn split(reply: &str) -> (String, Option<String>) {
    let reply = reply.trim();
    let (before, last) = reply.rsplit_once('\n').unwrap_or(("", reply));
    let is_ornament = |c: char| "*_`\"".contains(c) || c.is_whitespace();
    let last = last.trim_start_matches(is_ornament);
    match last.split_at_checked(LABEL.len()).filter(|(label, _)| label.eq_ignore_ascii_case(LABEL)) {
        Some((_, subject)) => {
            let subject = subject.trim_start_matches(['*', '_']).trim();
            let quoted = |mark| subject.strip_prefix(mark)?.strip_suffix(mark).filter(|inner| !inner.contains(mark));
            let subject = chats::headline(quoted('`').or(quoted('"')).unwrap_or(subject).trim_end_matches('*'));
            (before.trim().into(), Some(subject).filter(|subject| !subject.is_empty()))
        }
        None => (reply.into(), None),
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn the_subject_is_taken_off_the_reply() {
        for line in ["Commit message: Add a cart", "**Commit message:** `Add a cart`", "**commit message: Add a cart**"]
        {
            assert_eq!(split(&format!("Done.\n\n{line}\n")), ("Done.".into(), Some("Add a cart".into())));
        }
        assert_eq!(split("Commit message: Rename `total`").1.unwrap(), "Rename `total`");
        assert_eq!(split("Commit message: no\nÉtait-ce bien ?"), ("Commit message: no\nÉtait-ce bien ?".into(), None));
    }
}
