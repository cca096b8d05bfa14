use std::io::{IsTerminal, stdin};

use anyhow::{Result, anyhow, ensure};
use reqwest::Method;
use serde::Serialize;
use serde_json::json;
use toyon_proto::api::{
    Accepted, CheckState, Feedback, Land, LandingPlan, MergePull, PullDetail, QueueEntry, Sent, word,
};
use toyon_proto::event::{Event, Obstacle, Warning, WarningKind};
use toyon_proto::text::one_line;

use super::chat::{request_and_wait, wait_from};
use super::project;
use crate::arguments::PullCommand;
use crate::client::Client;
use crate::output::{self, Output, table};

pub async fn run(client: &Client, output: Output, id: &str, message: Option<String>, yes: bool) -> Result<()> {
    let mut request = Land { message, recap: None, checkpoint: None, allow_secrets: Some(yes) };
    if !yes && stdin().is_terminal() {
        let plan: LandingPlan = client.get(&["chats", id, "land"]).await?;
        if !plan.warnings.is_empty() {
            plan.warnings.iter().for_each(|warning| output::remark(&describe(warning)));
            ensure!(output::confirm("Land it anyway?"), "Nothing was landed.");
            request.allow_secrets = Some(plan.warnings.iter().any(|warning| warning.kind == WarningKind::Secret));
            request.checkpoint = Some(plan.checkpoint);
        }
    }
    follow(client, output, &["chats", id, "land"], &request).await
}

pub fn describe(Warning { path, line, text, .. }: &Warning) -> String {
    format!("{path}{}: {text}", line.map(|line| format!(":{line}")).unwrap_or_default())
}

async fn follow(client: &Client, output: Output, path: &[&str], request: &impl Serialize) -> Result<()> {
    let outcome = |event| match event {
        Event::Landed { commit, trunk, pushed, pull, .. } => {
            let how = pull.map_or(if pushed { ", and pushed" } else { "" }.into(), |number| {
                format!(", by pull request #{number}")
            });
            let text = format!("Landed on {trunk} as {commit:.7}{how}.");
            Some(Ok((json!({ "commit": commit, "trunk": trunk, "pushed": pushed }), text)))
        }
        Event::PullUpdated { pull } => {
            let standing = if pull.auto_merge { "will be merged when it is ready" } else { "is open" };
            Some(Ok((json!({ "pull": pull }), format!("Pull request #{} {standing}: {}", pull.number, pull.url))))
        }
        Event::LandingFailed { reason, conflicts, .. } => {
            Some(Err(anyhow!([vec![reason], conflicts].concat().join("\n  "))))
        }
        _ => None,
    };
    let (value, text) = request_and_wait(client, path, request, outcome).await?;
    output.report(&value, |_| text)
}

pub async fn withdraw(client: &Client, id: &str) -> Result<()> {
    let Accepted { seq } = client.ask(client.request(Method::DELETE, &["chats", id, "land"])).await?;
    let outcome = |event| match event {
        Event::LandingFailed { obstacle: Obstacle::Withdrawn, .. } => Some(Ok(())),
        Event::LandingFailed { reason, .. } => Some(Err(anyhow!("It had already failed. {reason}"))),
        Event::Landed { .. } | Event::PullUpdated { .. } => Some(Err(anyhow!("It was too late: it has landed."))),
        _ => None,
    };
    wait_from(client, id, seq, outcome).await
}

pub async fn queue(client: &Client, output: Output, project: Option<String>) -> Result<()> {
    let entries = client.get(&["projects", &project::choose(client, project).await?, "queue"]).await?;
    output.report(&entries, |entries: &Vec<QueueEntry>| {
        let row =
            |entry: &QueueEntry| [entry.chat.clone(), word(&entry.step), entry.by.name.clone(), entry.title.clone()];
        table(["CHAT", "STEP", "BY", "TITLE"], entries.iter().map(row))
    })
}

pub async fn pull(client: &Client, output: Output, command: PullCommand) -> Result<()> {
    let id = match command {
        PullCommand::Show { id } => id,
        PullCommand::Merge { id, when_ready } => {
            return follow(
                client,
                output,
                &["chats", &id, "pull", "merge"],
                &MergePull { when_ready: Some(when_ready) },
            )
            .await;
        }
        PullCommand::CancelMerge { id } => {
            client.tell(Method::DELETE, &["chats", &id, "pull", "merge"], &()).await.and(Ok(id))?
        }
        PullCommand::Fix { id } => {
            let PullDetail { checks, threads, .. } = client.get(&["chats", &id, "pull"]).await?;
            let checks: Vec<_> =
                checks.into_iter().filter(|check| check.state == CheckState::Failed).map(|check| check.id).collect();
            let threads: Vec<_> =
                threads.into_iter().filter(|thread| thread.resolved != Some(true)).map(|thread| thread.id).collect();
            ensure!(checks.len() + threads.len() > 0, "It has no failed check and no open thread.");
            let feedback = Feedback { checks: Some(checks), threads: Some(threads), id: None };
            let sent: Sent = client.post(&["chats", &id, "pull", "feedback"], &feedback).await?;
            return output.report(&sent, |_| "Sent. Land again when the agent has finished.".into());
        }
    };
    output.report(&client.get(&["chats", &id, "pull"]).await?, describe_pull)
}

fn describe_pull(PullDetail { pull, checks, threads }: &PullDetail) -> String {
    let state = [
        Some(word(&pull.state)),
        pull.auto_merge.then(|| "It will be merged when it is ready".into()),
        pull.blocked.clone(),
    ];
    let mut rows = vec![
        ["State".into(), state.into_iter().flatten().collect::<Vec<_>>().join(". ")],
        ["Page".into(), pull.url.clone()],
    ];
    rows.extend(
        checks.iter().map(|check| ["Check".into(), format!("{}: {}", one_line(&check.name, 80), word(&check.state))]),
    );
    for thread in threads.iter().filter(|thread| thread.resolved != Some(true)) {
        let place = thread.path.as_ref().map(|path| format!(" on {path}")).unwrap_or_default();
        let first =
            thread.comments.first().map(|first| one_line(&format!("{}{place}: {}", first.author, first.text), 120));
        rows.extend(first.map(|first| ["Thread".into(), first]));
    }
    table([&format!("#{}", pull.number), &pull.title], rows.into_iter())
}
