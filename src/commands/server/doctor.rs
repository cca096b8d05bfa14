//! The server's health and its settings: from the server if it is running, since its environment may not be this one.

use std::process::ExitCode;

use anyhow::Result;
use reqwest::Method;
use toyon_proto::api::{Finding, Setting, Verdict, word};

use crate::client::{self, Client, local};
use crate::output::{Output, table};

fn has_server() -> Result<bool> {
    Ok(client::is_remote() || local::running()?.is_some() || local::container()?.is_some())
}

pub async fn doctor(output: Output, chat: Option<String>) -> Result<ExitCode> {
    let findings: Vec<Finding> = match has_server()? || chat.is_some() {
        #[cfg(target_os = "linux")]
        false => toyon_server::examine_machine(&local::home()?).await,
        _ => {
            let client = Client::find()?;
            client.ask(client.request(Method::GET, &["server", "doctor"]).query(&[("chat", chat)])).await?
        }
    };
    output.report(&findings, |findings| findings.iter().map(describe).collect::<Vec<_>>().join("\n"))?;
    Ok(ExitCode::from(u8::from(findings.iter().any(|finding| finding.verdict == Verdict::Failure))))
}

fn describe(Finding { subject, verdict, text, fix }: &Finding) -> String {
    let text = fix.iter().fold(text.clone(), |text, fix| format!("{text}\nFix: {fix}"));
    format!("{:8} {subject:9} {}", word(verdict), text.replace('\n', &format!("\n{:19}", "")))
}

pub async fn config(output: Output) -> Result<()> {
    let settings: Vec<Setting> = match has_server()? {
        #[cfg(target_os = "linux")]
        false => {
            toyon_server::config::Config::load(&local::home()?.join("config.toml"), &Default::default())?.describe()
        }
        _ => Client::find()?.get(&["server", "settings"]).await?,
    };
    output.report(&settings, |settings| {
        let row = |Setting { key, value, source }: &Setting| {
            [key.clone(), source.clone(), if value.is_null() { "not set".into() } else { value.to_string() }]
        };
        table(["SETTING", "FROM", "VALUE"], settings.iter().map(row))
    })
}
