//! The server's health and its settings: from the server if it is running, since its environment may not be this one.

use std::process::ExitCode;

use anyhow::Result;
use reqwest::Method;
use toyon_deploy::container::Container;
use toyon_proto::api::{Finding, Setting, Verdict, word};

use crate::client::{self, Client, local};
use crate::output::{Output, table};

fn has_server() -> Result<bool> {
    Ok(client::is_remote() || local::running()?.is_some())
}

pub async fn doctor(output: Output, chat: Option<String>) -> Result<ExitCode> {
    let findings: Vec<Finding> = match (has_server()? || chat.is_some(), local::container()?) {
        (false, Some(container)) => vec![examine(&container)],
        #[cfg(target_os = "linux")]
        (false, None) => toyon_server::examine_machine(&local::home()?).await,
        _ => {
            let client = Client::find()?;
            client.ask(client.request(Method::GET, &["server", "doctor"]).query(&[("chat", chat)])).await?
        }
    };
    output.report(&findings, |findings| findings.iter().map(describe).collect::<Vec<_>>().join("\n"))?;
    Ok(ExitCode::from(u8::from(findings.iter().any(|finding| finding.verdict == Verdict::Failure))))
}

/// Why a server that runs in a container is not running.
fn examine(container: &Container) -> Finding {
    let (subject, verdict, text, fix) = match container.engine_version() {
        Err(error) => ("engine", Verdict::Failure, format!("{error:#}"), "Start Docker Desktop, OrbStack or Colima."),
        Ok(version) => {
            let log = container.last_words().map(|log| format!(" Its log ends:\n{log}")).unwrap_or_default();
            (
                "server",
                Verdict::Warning,
                format!("Docker {version} answers, but it is not running.{log}"),
                "Run `toyon start`.",
            )
        }
    };
    Finding { subject: subject.into(), verdict, text, fix: Some(fix.into()) }
}

fn describe(Finding { subject, verdict, text, fix }: &Finding) -> String {
    let text = fix.iter().fold(text.clone(), |text, fix| format!("{text}\nFix: {fix}"));
    format!("{:8} {subject:9} {}", word(verdict), text.replace('\n', &format!("\n{:19}", "")))
}

pub async fn config(output: Output) -> Result<()> {
    let settings: Vec<Setting> = match has_server()? || local::container()?.is_some() {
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
