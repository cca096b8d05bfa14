use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::json;
use toyon_proto::api::{self, Started, Trigger, TriggerSettings};

use super::project;
use crate::arguments::{NewTrigger, TriggersCommand};
use crate::client::Client;
use crate::output::{Output, table, time};

pub async fn run(client: &Client, output: Output, command: Option<TriggersCommand>) -> Result<()> {
    match command {
        None => output.report(&client.get(&["triggers"]).await?, |triggers: &Vec<Trigger>| describe(triggers)),
        Some(TriggersCommand::Add(new)) => add(client, output, new).await,
        Some(TriggersCommand::Run { id }) => {
            output.report(&client.post(&["triggers", &id, "run"], &()).await?, |Started { chat }| chat.clone())
        }
        Some(TriggersCommand::Pause { id }) => set_paused(client, output, &id, true).await,
        Some(TriggersCommand::Resume { id }) => set_paused(client, output, &id, false).await,
        Some(TriggersCommand::Remove { id }) => {
            client.tell(Method::DELETE, &["triggers", &id], &()).await?;
            output.report(&json!({ "removed": id }), |_| "Removed.".into())
        }
    }
}

async fn add(client: &Client, output: Output, new: NewTrigger) -> Result<()> {
    let NewTrigger { name, text, project, schedule, time_zone, agent, mode, private, user } = new;
    let project = project::choose(client, project).await?;
    let settings =
        TriggerSettings { name, project, text, agent, mode, private: Some(private), schedule, time_zone, paused: None };
    output.report(&client.post(&["triggers"], &api::NewTrigger { settings, user }).await?, |trigger: &Trigger| {
        match (&trigger.url, &trigger.secret) {
            (Some(url), Some(secret)) => {
                format!("Its address is {url}\nIts secret, which is shown only now, is {secret}")
            }
            _ => describe(std::slice::from_ref(trigger)),
        }
    })
}

async fn set_paused(client: &Client, output: Output, id: &str, paused: bool) -> Result<()> {
    let found = client.get::<Vec<Trigger>>(&["triggers"]).await?.into_iter().find(|trigger| trigger.id == id);
    let settings = found.context("There is no such trigger. `toyon triggers` lists them.")?.settings;
    let request =
        client.request(Method::PUT, &["triggers", id]).json(&TriggerSettings { paused: Some(paused), ..settings });
    output.report(&client.ask(request).await?, |trigger| describe(std::slice::from_ref(trigger)))
}

fn describe(triggers: &[Trigger]) -> String {
    let row = |Trigger { id, settings, user, next_at, last, .. }: &Trigger| {
        let next = if settings.paused == Some(true) {
            "paused".into()
        } else {
            next_at.map_or_else(|| "by webhook".into(), time)
        };
        let last = last.as_ref().and_then(|run| run.chat.clone().or(run.error.clone()));
        [id.clone(), settings.name.clone(), user.name.clone(), next, last.unwrap_or_default()]
    };
    table(["ID", "NAME", "USER", "NEXT", "LAST"], triggers.iter().map(row))
}
