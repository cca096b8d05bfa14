use std::io::{Write, stderr, stdout};
use std::process::ExitCode;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use toyon_proto::api::{Exec, ExecOutput};

use crate::client::{self, Client};

/// Output passes byte for byte, as with ssh.
pub async fn run(client: &Client, chat: &str, command: Vec<String>) -> Result<ExitCode> {
    let request = client.request(Method::POST, &["chats", chat, "exec"]).json(&Exec { command });
    let mut lines = client::lines(client.send(request).await?);
    while let Ok(Some(line)) = lines.next_line().await {
        match serde_json::from_str(&line)? {
            ExecOutput::Stdout(data) => {
                stdout().write_all(&BASE64_STANDARD.decode(data)?)?;
                stdout().flush()?;
            }
            ExecOutput::Stderr(data) => stderr().write_all(&BASE64_STANDARD.decode(data)?)?,
            ExecOutput::Exit(code) => return Ok(ExitCode::from(code as u8)),
        }
    }
    bail!("The server or the chat's container stopped before the command ended. Run it again.")
}
