use anyhow::Result;
use reqwest::Method;
use serde_json::json;
use toyon_proto::api::{NewToken, Token, word};

use crate::arguments::TokensCommand;
use crate::client::Client;
use crate::output::{Output, remark, table, time};

pub async fn run(client: &Client, output: Output, command: Option<TokensCommand>) -> Result<()> {
    match command {
        None => list(client, output, &["tokens"]).await,
        Some(TokensCommand::Add { name, scope, project, expires }) => {
            let made: Token = client.post(&["tokens"], &NewToken { name, scope, project, seconds: expires }).await?;
            remark(&format!("It is shown only now, and lasts until {}.", time(made.expires_at)));
            output.report(&made, |made| made.token.clone().unwrap_or_default())
        }
        Some(TokensCommand::Revoke { id }) => {
            client.tell(Method::DELETE, &["tokens", &id], &()).await?;
            output.report(&json!({ "revoked": id }), |_| "Revoked.".into())
        }
    }
}

pub async fn list(client: &Client, output: Output, path: &[&str]) -> Result<()> {
    let row = |token: &Token| {
        [
            token.id.clone(),
            token.scope.as_ref().map_or_else(|| "device".into(), word),
            token.used_at.map_or_else(|| "never".into(), time),
            time(token.expires_at),
            format!("{}{}", token.name, if token.current { " (this one)" } else { "" }),
        ]
    };
    output.report(&client.get(path).await?, |tokens: &Vec<Token>| {
        table(["ID", "SCOPE", "USED", "EXPIRES", "NAME"], tokens.iter().map(row))
    })
}
