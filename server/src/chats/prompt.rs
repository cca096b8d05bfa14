//! What the agent reads: a message's text, then its attachments and what people did since its last turn.

use toyon_proto::event::{Attachment, Event, Message, Numbered, Obstacle};
use toyon_proto::text::{clip, fenced};
use toyon_proto::{layout, link};

pub fn write(message: &Message, news: &[Numbered]) -> link::Prompt {
    let is_command = message.is_command();
    let (mut parts, mut files) = (vec![message.text.clone()], Vec::new());
    for attachment in &message.attachments {
        parts.push(match attachment {
            Attachment::Upload(upload) => {
                let path = format!("{}/{}/{}", layout::ATTACHMENTS, &upload.id[..12], upload.name);
                let (id, media_type) = (upload.id.clone(), upload.media_type.clone());
                files.push(link::Attachment { id, path: path.clone(), media_type, size: upload.size });
                format!("I attached a file. It is at {path}")
            }
            Attachment::File { path } => format!("I mean this file: {}/{path}", layout::TREE),
            Attachment::Element { component, path, line, text, markup } => {
                let component = component.as_ref().map(|name| format!(" The component {name} draws it."));
                let source = path.as_ref().map(|path| format!(" Its source is at {}.", place(path, *line, None)));
                let facts = [component, source].into_iter().flatten().collect::<String>();
                format!(
                    "I pointed at an element of the page.{facts} Its text and markup:\n{}\n{}",
                    fenced(text),
                    fenced(markup)
                )
            }
            Attachment::Comment { path, line, end_line, removed, quote, text } => {
                let side = if *removed { ", as it was before the change" } else { "" };
                format!("My comment on {}{side}:\n{}\n{text}", place(path, Some(*line), *end_line), fenced(quote))
            }
            Attachment::Page { .. } if is_command => continue,
            Attachment::Page { route, title, errors } => {
                let errors =
                    (!errors.is_empty()).then(|| format!(" It reported these errors:\n{}", fenced(&errors.join("\n"))));
                format!("For context, the preview shows {route:?}, titled {title:?}.{}", errors.unwrap_or_default())
            }
            Attachment::Note { title, text } => format!("{title}:\n{text}"),
        });
    }
    parts.extend(news.iter().filter_map(|news| tell(&news.event)));
    parts.retain(|part| !part.trim().is_empty());
    link::Prompt { message: message.id.clone(), text: parts.join("\n\n"), attachments: files }
}

/// For an agent that did not live to hear it.
pub fn late_answer(card: &Event, answer: &str) -> Option<Attachment> {
    let (asked, answer) = match card {
        Event::PermissionRequested { title, options, .. } => {
            let allows = options.iter().any(|option| option.id == answer && option.allows);
            (title, if allows { "I allow it." } else { "I do not allow it." })
        }
        Event::QuestionAsked { text, .. } => (text, if answer == "null" { "I would rather not say." } else { answer }),
        _ => return None,
    };
    Some(Attachment::Note { title: "You asked".into(), text: format!("{}\nMy answer: {answer}", fenced(asked)) })
}

/// What the agent is to do about it, and the details.
pub fn failure(event: &Event) -> Option<(String, String)> {
    let resolve = |whose: &str, conflicts: &[String]| {
        let text = format!(
            "Taking in {whose} left conflicts. Resolve them, keeping what both sides meant. Our side comes first between \
             the markers. A file that cannot have markers is as we had it."
        );
        (text, fenced(&clip(&conflicts.join("\n"), 16 << 10)))
    };
    let output = |log: &Option<String>| fenced(log.as_deref().unwrap_or_default());
    Some(match event {
        Event::Check { command, log, .. } => {
            (format!("The project's check, `{command}`, failed. Fix the cause."), output(log))
        }
        Event::LandingFailed { obstacle: Obstacle::Hook, reason, log, .. } => (
            "The commit hooks stopped the landing. Fix the cause, or give a commit message that they accept.".into(),
            format!("{reason}\n{}", output(log)),
        ),
        Event::LandingFailed { reason, log, .. } => {
            let text = "The check failed in a fresh container, on this work combined with the trunk, so nothing landed. You \
                now have the trunk's latest changes. Fix the cause.";
            (text.into(), format!("{reason}\n{}", output(log)))
        }
        Event::Synced { conflicts, .. } => resolve("the trunk's changes", conflicts),
        Event::BranchTakenIn { conflicts, .. } => resolve("what others pushed to this branch", conflicts),
        _ => return None,
    })
}

fn tell(event: &Event) -> Option<String> {
    match event {
        Event::ShellEnded { command, exit, output } => {
            let ending = exit.map_or_else(|| "was stopped".into(), |code| format!("exited with status {code}"));
            Some(format!("I ran this command myself, and it {ending}:\n{}", fenced(&format!("$ {command}\n{output}"))))
        }
        Event::FilesEdited { paths, reverted, .. } => {
            let verb = if *reverted { "reverted" } else { "edited" };
            Some(format!(
                "I {verb} these files myself, so read them again before you change them:\n{}",
                fenced(&paths.join("\n"))
            ))
        }
        Event::Combined { title, .. } => Some(format!("I merged in the changes of another chat, {title:?}.")),
        Event::OutboundAllowed { allow, .. } => Some(format!("You can now connect to {}.", allow.join(", "))),
        Event::ProposalAnswered { started, .. } => Some(format!(
            "I started {} of the {} chats that you proposed.",
            started.iter().flatten().count(),
            started.len()
        )),
        Event::BranchTakenIn { branch, conflicts, .. } if conflicts.is_empty() => {
            Some(format!("The files now have the commits that others made on the branch {:?}.", branch.name))
        }
        other => failure(other).map(|(text, details)| format!("{text}\n{details}")),
    }
}

fn place(path: &str, line: Option<u32>, end: Option<u32>) -> String {
    match (line, end) {
        (Some(line), Some(end)) if end > line => format!("{path}:{line}-{end}"),
        (Some(line), _) => format!("{path}:{line}"),
        (None, _) => path.into(),
    }
}
