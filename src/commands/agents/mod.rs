mod import;
mod own_files;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::Method;
use serde_json::json;
use toyon_proto::api::{Agent, DeviceCode, NewAccount, Provider, word};

use crate::arguments::AgentsCommand;
use crate::client::Client;
use crate::output::{self, Output, table};

pub async fn run(client: &Client, output: Output, command: Option<AgentsCommand>) -> Result<()> {
    match command {
        None => list(client, output).await,
        Some(AgentsCommand::Providers) => {
            output.report(&client.get(&["providers"]).await?, |providers: &Vec<Provider>| {
                let slots = |provider: &Provider| {
                    provider.accounts.iter().map(|account| word(&account.slot)).collect::<Vec<_>>().join(", ")
                };
                table(
                    ["ID", "NAME", "ACCOUNTS"],
                    providers.iter().map(|provider| [provider.id.clone(), provider.name.clone(), slots(provider)]),
                )
            })
        }
        Some(AgentsCommand::Login { provider, device_code, shared, base_url }) => {
            if device_code {
                sign_in_by_code(client, &provider).await?;
            } else {
                let key = output::ask_secret("Key or token: ")?;
                let account = NewAccount { key: Some(key), login: None, shared: Some(shared), base_url };
                client.tell(Method::POST, &["providers", &provider, "accounts"], &account).await?;
            }
            output.report(&json!({ "provider": provider }), |_| format!("Signed in to {provider}."))
        }
        Some(AgentsCommand::Logout { provider, shared }) => {
            for slot in if shared { &["shared"][..] } else { &["plan", "key"] } {
                client.tell(Method::DELETE, &["providers", &provider, "accounts", slot], &()).await?;
            }
            output.report(&json!({ "provider": provider }), |_| format!("Signed out of {provider}."))
        }
        Some(AgentsCommand::Import { logins, dry_run }) => import::run(client, output, logins, dry_run).await,
    }
}

async fn list(client: &Client, output: Output) -> Result<()> {
    output.report(&client.get(&["agents"]).await?, |agents: &Vec<Agent>| {
        let note = |agent: &Agent| match agent.unavailable {
            Some(_) => format!("Needs `toyon agents login {}`.", agent.providers.join("|")),
            None if agent.scripted => "Scripted: it uses no model.".into(),
            None if agent.default => "The default.".into(),
            None => String::new(),
        };
        let modes = |agent: &Agent| agent.modes.iter().map(word).collect::<Vec<_>>().join(" ");
        table(
            ["ID", "NAME", "MODES", "NOTE"],
            agents.iter().map(|agent| [agent.id.clone(), agent.name.clone(), modes(agent), note(agent)]),
        )
    })
}

async fn sign_in_by_code(client: &Client, id: &str) -> Result<()> {
    let DeviceCode { url, code, .. } = client.post(&["providers", id, "device-code"], &()).await?;
    output::remark(&format!("Open {url} and enter {code} within 15 minutes."));
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let providers: Vec<Provider> = client.get(&["providers"]).await?;
        let provider = providers.into_iter().find(|provider| provider.id == id).context("The provider has gone.")?;
        match provider.device_code {
            Some(DeviceCode { error: Some(error), .. }) => bail!(error),
            Some(_) => {}
            None if provider.accounts.iter().any(|account| account.slot == toyon_proto::api::Slot::Plan) => {
                return Ok(());
            }
            None => bail!("The server restarted meanwhile. Start again."),
        }
    }
}
