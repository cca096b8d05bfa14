//! Copies what this machine's agents know about their person to the server.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};
use toyon_proto::agents::{self, LoginFile};
use toyon_proto::api::{Login, NewAccount, OwnFiles};
use toyon_proto::jsonc;

use super::own_files;
use crate::client::Client;
use crate::output::{self, Output};

pub async fn run(client: &Client, output: Output, with_logins: bool, dry_run: bool) -> Result<()> {
    let home = std::env::home_dir().context("HOME is not set.")?;
    let descriptors: Vec<_> = agents::built_in().map(|(_, about)| about).collect();
    let own = OwnFiles { files: own_files::gather(&home, descriptors.iter().flat_map(|about| &about.own))? };
    let mut logins: Vec<_> = descriptors
        .iter()
        .flat_map(|about| &about.logins)
        .filter_map(|file| Some((file, read_login(&home, file)?)))
        .collect();
    ensure!(!own.files.is_empty() || !logins.is_empty(), "No agent has any configuration in {}.", home.display());
    let found = logins.len();
    logins.retain(|(file, account)| with_logins || (!dry_run && is_agreed(file, account)));
    if !dry_run {
        client.tell(Method::PUT, &["own-files"], &own).await?;
        for (file, account) in &logins {
            client.tell(Method::POST, &["providers", &file.provider, "accounts"], account).await?;
        }
    }
    let paths: Vec<_> = own.files.iter().map(|file| file.path.as_str()).collect();
    let providers: Vec<_> = logins.iter().map(|(file, _)| file.provider.as_str()).collect();
    output.report(&json!({ "files": paths, "logins": providers }), |_| {
        let files = if dry_run {
            paths.join("\n")
        } else {
            format!("Copied {} files, which your chats have from their next turn.", paths.len())
        };
        let signed_in = providers.iter().map(|provider| format!("\nA login for {provider}.")).collect::<String>();
        let left = if logins.len() < found { "\nLogins were left here. Add --logins to copy them." } else { "" };
        format!("{files}{signed_in}{left}")
    })
}

fn read_login(home: &Path, file: &LoginFile) -> Option<NewAccount> {
    let (json, _) = jsonc::parse::<Value>(&file.path, &std::fs::read(home.join(&file.path)).ok()?).ok()?;
    let at = |pointer: &Option<String>| json.pointer(pointer.as_ref()?);
    let text = |pointer| at(pointer)?.as_str().map(String::from);
    let login = text(&file.access).map(|access| Login {
        access,
        refresh: text(&file.refresh),
        expires_at: at(&file.expires_at).and_then(Value::as_i64),
        account_id: text(&file.account_id),
    });
    let account = NewAccount { key: text(&file.key), login, ..NewAccount::default() };
    (account.key.is_some() || account.login.is_some()).then_some(account)
}

fn is_agreed(file: &LoginFile, account: &NewAccount) -> bool {
    let cost =
        if account.login.is_some() { " Once the server renews it, this machine has to sign in again." } else { "" };
    output::confirm(&format!("Copy your {} login from ~/{} too?{cost}", file.provider, file.path))
}
