use anyhow::{Context, Result};
use reqwest::Method;
use toyon_proto::api::{GitCredential, NewGitCredential};

use crate::arguments::CredentialsCommand;
use crate::client::Client;
use crate::output::{self, Output, table};

pub async fn run(client: &Client, output: Output, command: Option<CredentialsCommand>) -> Result<()> {
    match command {
        Some(CredentialsCommand::Add { address, username, new_key, key, shared }) => {
            let read = |file: std::path::PathBuf| {
                std::fs::read_to_string(&file).with_context(|| format!("Cannot read {}", file.display()))
            };
            let private_key = key.map(read).transpose()?;
            let token = (!new_key && private_key.is_none()).then(|| output::ask_secret("Token: ")).transpose()?;
            let new = NewGitCredential { address, token, username, private_key, shared: Some(shared) };
            return output.report(
                &client.post(&["git-credentials"], &new).await?,
                |added: &GitCredential| match &added.public_key {
                    Some(key) => format!("Add this as a deploy key that may write to {}:\n\n{key}", added.address),
                    None => format!("The token is stored for {}.", added.address),
                },
            );
        }
        Some(CredentialsCommand::Remove { id }) => client.tell(Method::DELETE, &["git-credentials", &id], &()).await?,
        None => {}
    }
    output.report(&client.get(&["git-credentials"]).await?, |credentials: &Vec<GitCredential>| {
        let row = |GitCredential { id, address, shared, public_key }| {
            let kind = if public_key.is_some() { "SSH key" } else { "token" };
            [id, kind.into(), if shared { "everyone" } else { "you" }.into(), address]
        };
        table(["ID", "KIND", "FOR", "ADDRESS"], credentials.iter().cloned().map(row))
    })
}
