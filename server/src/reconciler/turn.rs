//! A running turn, as its worker is told of it.

use std::collections::BTreeMap;

use toyon_proto::event::{Event, Mode};
use toyon_proto::link;

use crate::agents::Agent;
use crate::app::App;
use crate::chats::{self, prompt};
use crate::error::Result;
use crate::landing;
use crate::projects::trunk;
use crate::store::{Chat, Project, Stored};

const CARRY_ON: &str = "The server stopped while you waited for my answer, which ended your commands. What you asked about \
    has not been done. Carry on from there with my request, which was:";

pub async fn orders(
    app: &App,
    chat: &Chat,
    project: &Project,
    agent: Option<&Agent>,
    services: &link::Services,
    stop: bool,
) -> Result<Option<link::Turn>> {
    let Some(turn) = chat.status.turn.as_ref().filter(|_| !chat.status.is_parked()) else { return Ok(None) };
    let mut message = chats::message(app, &chat.id, &turn.message).await?;
    let (mut answers, mut granted) = (BTreeMap::new(), None);
    for card in &turn.cards {
        let Some(answer) = card.answer.clone() else { continue };
        if turn.parked_at != Some(card.seq) {
            answers.insert(card.id.clone(), answer);
        } else if let Some(asked) = app.store.event_at(&chat.id, card.seq).await? {
            message.attachments.extend(prompt::late_answer(&asked, &answer));
            if let Event::PermissionRequested { title, .. } = asked {
                granted = Some(link::Granted { command: title, option: answer });
            }
        }
    }
    if turn.parked_at.is_some() {
        message.text = format!("{CARRY_ON}\n\n{}", message.text);
    }
    let news: Vec<_> =
        app.store.events_at(&chat.id, &turn.news).await?.iter().map(Stored::read).collect::<Result<_, _>>()?;
    let mut steers = Vec::new();
    // An order can take 4 MB. The rest follow as these are taken.
    for queued in chat.status.steers().take(3) {
        steers.push(prompt::write(&chats::message(app, &chat.id, &queued.id).await?, &[]));
    }
    let must_be_told_to_plan = turn.mode == Mode::Plan && agent.is_some_and(|agent| !agent.has_own_mode(Mode::Plan));
    let context = match message.is_command() {
        true => String::new(),
        false => context(app, chat, project, services, must_be_told_to_plan).await,
    };
    Ok(Some(link::Turn {
        number: chat.status.turns,
        prompt: Some(prompt::write(&message, &news)),
        options: message.options.into_iter().collect(),
        // A mode that the agent has lost since the message was sent must not be widened.
        stopping: turn.stopping
            || stop
            || agent.map_or(turn.mode != Mode::Auto, |agent| agent.require_mode(turn.mode).is_err()),
        answers,
        granted,
        cards_after: turn.parked_at.unwrap_or(0),
        context,
        steers,
    }))
}

async fn context(app: &App, chat: &Chat, project: &Project, services: &link::Services, must_plan: bool) -> String {
    let (checkpoint, trunk) = (chats::settled_checkpoint(chat), &project.trunk);
    let changes = checkpoint.changes;
    let mut facts = vec![format!(
        "You work in Toyon, on the branch {}. Files that differ from {trunk}: {} (+{} -{}).",
        chat.branch, changes.files, changes.added, changes.removed
    )];
    if trunk::known(app, project).await.is_ok_and(|known| known.commit != checkpoint.base) {
        facts.push(format!("{trunk} has moved on since this branch last took it in."));
    }
    if !chat.status.conflicts.is_empty() {
        facts.push(format!("These files have conflicts to resolve: {}.", chat.status.conflicts.join(", ")));
    }
    facts.push("The user lands your work; you need not commit, and cannot push.".into());
    facts.push(landing::draft::REQUEST.into());
    if let Some(shown) = services.servers.iter().find(|server| server.shown) {
        facts.push(format!("The user's preview shows the dev server \"{}\", which Toyon runs at http://localhost:{}. Do not start another.", shown.name, shown.port));
    }
    if must_plan {
        facts.push("You are planning: the files are read-only. End with a plan for the user to approve.".into());
    }
    format!("<system-reminder>\n{}\n</system-reminder>", facts.join(" "))
}
