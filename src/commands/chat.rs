use anyhow::{Result, anyhow, bail};
use reqwest::Method;
use serde::Serialize;
use serde_json::json;
use toyon_proto::api::{self, Accepted, Chat, ChatDetail, ChatState, Diff, Payer, Slot, Started, word};
use toyon_proto::event::{Budget, Changes, CommandState, Event, Person, WorkerState};

use super::{events, land, sharing};
use crate::arguments::{AtTurn, ChatCommand};
use crate::client::{Client, Follower};
use crate::output::{Output, table};

pub async fn list(client: &Client, output: Output) -> Result<()> {
    output.report(&client.get(&["chats"]).await?, |chats: &Vec<Chat>| {
        let row = |chat: &Chat| {
            [
                chat.id.clone(),
                if chat.held && chat.state == ChatState::Idle { "held".into() } else { word(&chat.state) },
                size(chat.changes),
                chat.owner.clone(),
                chat.title.clone(),
            ]
        };
        table(["ID", "STATE", "CHANGES", "OWNER", "TITLE"], chats.iter().map(row))
    })
}

pub async fn run(client: &Client, output: Output, command: ChatCommand) -> Result<()> {
    let id = match command {
        ChatCommand::Show { id } => id,
        ChatCommand::Diff { id } => return output.report(&client.get(&["chats", &id, "diff"]).await?, describe_diff),
        ChatCommand::Fork(AtTurn { id, turn }) => {
            let forked: Started = client.post(&["chats", &id, "fork"], &api::AtTurn { turn }).await?;
            return output.report(&forked, |forked| forked.chat.clone());
        }
        ChatCommand::Rewind(AtTurn { id, turn }) => {
            client.post::<Accepted>(&["chats", &id, "rewind"], &api::AtTurn { turn }).await?;
            id
        }
        ChatCommand::Mode { id, mode } => {
            client.tell(Method::PUT, &["chats", &id, "mode"], &api::SetMode { mode }).await.and(Ok(id))?
        }
        ChatCommand::Budget { id, limits } => {
            client.tell(Method::PUT, &["chats", &id, "budget"], &Budget::from(limits)).await.and(Ok(id))?
        }
        ChatCommand::Resume { id } => client.tell(Method::POST, &["chats", &id, "resume"], &()).await.and(Ok(id))?,
        ChatCommand::Combine { id, other } => {
            let Accepted { seq } = client.post(&["chats", &id, "combine"], &api::Combine { from: other }).await?;
            let Event::Combined { conflicts, .. } = Follower::new(client, &id, seq - 1, false).next().await? else {
                bail!("The log has no such event.")
            };
            return report_merge(output, conflicts, "The chat has both sets of changes.");
        }
        ChatCommand::Restore { id } => {
            client.post::<Accepted>(&["chats", &id, "restore"], &()).await?;
            id
        }
        ChatCommand::Stop { id } => {
            stop(client, &id).await?;
            id
        }
        ChatCommand::Share { id, private, invite, uninvite } => {
            sharing::share(client, &id, private, invite, &uninvite).await.and(Ok(id))?
        }
        ChatCommand::Offer { id, user: Some(to) } => {
            client.tell(Method::PUT, &["chats", &id, "offer"], &api::Offer { to }).await.and(Ok(id))?
        }
        ChatCommand::Offer { id, user: None } => {
            client.tell(Method::DELETE, &["chats", &id, "offer"], &()).await?;
            return output.report(&json!({ "id": id }), |_| "It is no longer on offer.".into());
        }
        ChatCommand::TakeOver { id } => {
            client.tell(Method::POST, &["chats", &id, "take-over"], &()).await.and(Ok(id))?
        }
        ChatCommand::Approve { id, checkpoint } => {
            client.tell(Method::POST, &["chats", &id, "approvals"], &api::Approve { checkpoint }).await.and(Ok(id))?
        }
        ChatCommand::Link { id, expires } => return sharing::link(client, output, &id, expires).await,
        ChatCommand::Links { id } => return sharing::list_links(client, output, &id).await,
        ChatCommand::Unlink { id, link } => {
            client.tell(Method::DELETE, &["chats", &id, "preview-links", &link], &()).await?;
            return sharing::list_links(client, output, &id).await;
        }
        ChatCommand::Sync { id } => return sync(client, output, &id).await,
        ChatCommand::Check { id } => return check(client, output, &id).await,
        ChatCommand::Withdraw { id } => land::withdraw(client, &id).await.and(Ok(id))?,
        ChatCommand::Archive { id } => {
            let outcome = |event| match event {
                Event::Archived => Some(Ok(())),
                Event::ArchiveFailed { reason } => Some(Err(anyhow!(reason))),
                _ => None,
            };
            request_and_wait(client, &["chats", &id, "archive"], &(), outcome).await?;
            id
        }
    };
    output.report(&client.get(&["chats", &id]).await?, describe)
}

async fn check(client: &Client, output: Output, id: &str) -> Result<()> {
    let outcome = |event| match event {
        Event::Check { state: CommandState::Passed, command, .. } => Some(Ok(command)),
        Event::Check { state: CommandState::Failed, command, log, .. } => {
            Some(Err(anyhow!("`{command}` failed.\n{}", log.unwrap_or_default())))
        }
        Event::UserMessage(_)
        | Event::StopRequested { .. }
        | Event::LandingStarted { .. }
        | Event::SyncRequested { .. }
        | Event::Rewound { .. }
        | Event::ArchiveRequested { .. } => Some(Err(anyhow!("The chat moved on before the check ended."))),
        Event::Worker { state: WorkerState::Failed | WorkerState::Lost | WorkerState::Asleep, reason } => {
            Some(Err(anyhow!(reason.unwrap_or_else(|| "The chat's container stopped.".into()))))
        }
        _ => None,
    };
    let command = request_and_wait(client, &["chats", id, "check"], &(), outcome).await?;
    output.report(&json!({ "command": command, "state": CommandState::Passed }), |_| format!("`{command}` passed."))
}

async fn sync(client: &Client, output: Output, id: &str) -> Result<()> {
    let outcome = |event| match event {
        Event::Synced { conflicts, error: None } | Event::BranchTakenIn { conflicts, .. } => Some(Ok(conflicts)),
        Event::Synced { error: reason, .. } | Event::Worker { state: WorkerState::Failed, reason } => {
            Some(Err(anyhow!(reason.unwrap_or_default())))
        }
        _ => None,
    };
    report_merge(
        output,
        request_and_wait(client, &["chats", id, "sync"], &(), outcome).await?,
        "The chat has the trunk's changes.",
    )
}

fn report_merge(output: Output, conflicts: Vec<String>, if_clean: &str) -> Result<()> {
    output.report(&json!({ "conflicts": conflicts }), |_| match conflicts.is_empty() {
        true => if_clean.into(),
        false => format!("The agent is to resolve the conflicts in:\n  {}", conflicts.join("\n  ")),
    })
}

async fn stop(client: &Client, id: &str) -> Result<()> {
    let Accepted { seq } = client.post(&["chats", id, "stop"], &()).await?;
    let mut log = Follower::new(client, id, seq, true);
    while client.get::<Chat>(&["chats", id]).await?.state == ChatState::Working {
        loop {
            match log.next().await? {
                // Somebody has sent another message since.
                Event::TurnStarted { .. } => return Ok(()),
                Event::TurnEnded { .. } | Event::ShellEnded { .. } | Event::Worker { .. } => break,
                _ => {}
            }
        }
    }
    Ok(())
}

/// Asks for something that takes a while, and follows the log until `outcome` recognises its end.
pub async fn request_and_wait<T>(
    client: &Client,
    path: &[&str],
    body: &impl Serialize,
    outcome: impl Fn(Event) -> Option<Result<T>>,
) -> Result<T> {
    let Accepted { seq } = client.post(path, body).await?;
    wait_from(client, path[1], seq, outcome).await
}

/// The event `seq` may itself be the end.
pub async fn wait_from<T>(
    client: &Client,
    id: &str,
    seq: u64,
    outcome: impl Fn(Event) -> Option<Result<T>>,
) -> Result<T> {
    let mut log = Follower::new(client, id, seq - 1, true);
    loop {
        let event = log.next().await?;
        events::narrate(&event);
        if let Some(result) = outcome(event) {
            return result;
        }
    }
}

fn size(Changes { files, added, removed }: Changes) -> String {
    match files {
        0 => "none".into(),
        1 => format!("1 file +{added} -{removed}"),
        _ => format!("{files} files +{added} -{removed}"),
    }
}

fn describe(ChatDetail { chat, preview_url, git_url, payers, .. }: &ChatDetail) -> String {
    let names = |people: &[Person]| people.iter().map(|person| person.name.as_str()).collect::<Vec<_>>().join(", ");
    let payer = |Payer { provider, slot }: &Payer| match slot {
        Slot::Shared => format!("the shared {provider} key"),
        Slot::Plan => format!("{}'s {provider} plan", chat.owner),
        Slot::Key | Slot::Environment => format!("{}'s {provider} key", chat.owner),
    };
    let facts = [
        ("State", chat.pause.as_ref().map_or_else(|| word(&chat.state), |pause| format!("paused. {}", pause.text))),
        ("Owner", format!("{}{}", chat.owner, if chat.private { ", in private" } else { "" })),
        ("Paid by", payers.iter().map(payer).collect::<Vec<_>>().join(", ")),
        ("Invited", names(&chat.invited)),
        ("Offered to", names(chat.offered_to.as_slice())),
        ("Watching", names(&chat.watchers)),
        ("Approved by", names(&chat.approved_by)),
        ("Mode", word(&chat.mode)),
        ("Agent", chat.agent.clone()),
        ("Turns", chat.turns.to_string()),
        ("Branch", chat.branch.clone()),
        ("Changes", size(chat.changes)),
        ("Check", chat.check.as_ref().map_or_else(|| "not run".into(), word)),
        (
            "Pull request",
            chat.pull.as_ref().map_or_else(|| "none".into(), |pull| format!("{} ({})", pull.url, word(&pull.state))),
        ),
        ("Git", git_url.clone()),
        ("Preview", preview_url.clone().unwrap_or_else(|| "none".into())),
    ];
    table(
        [&chat.id, &chat.title],
        facts.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| [name.into(), value]),
    )
}

fn describe_diff(diff: &Diff) -> String {
    let describe = |file: &api::FileDiff| {
        let patch = if file.binary { "(binary)" } else { file.patch.as_deref().unwrap_or("(too large to show)") };
        format!("{} {}\n{patch}", word(&file.change), file.path)
    };
    let checkpoint = (!diff.files.is_empty()).then(|| format!("As of the checkpoint {}", diff.checkpoint));
    diff.files.iter().map(describe).chain(checkpoint).collect::<Vec<_>>().join("\n\n")
}
