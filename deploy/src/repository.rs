//! Whether a token can read and push a repository, asked as git would begin each.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::StatusCode;
use reqwest::header::CONTENT_TYPE;
use url::Url;

/// Without a credential, which would be among the arguments. An SSH address stands for the same repository over HTTPS.
pub fn parse(text: &str) -> Result<Url> {
    let over_ssh = text.strip_prefix("git@").and_then(|rest| rest.split_once(':'));
    let url = over_ssh.map_or(text.into(), |(host, path)| format!("https://{host}/{path}"));
    let url = Url::parse(&url).ok().filter(|url| ["https", "http"].contains(&url.scheme()));
    let url = url.context("--repo takes an address such as https://github.com/you/app.")?;
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "Leave the token out of --repo, where other users can read it. Put it in TOYON_GIT_TOKEN, or type it when asked."
    );
    Ok(url)
}

pub async fn check(repository: &Url, token: &str) -> Result<()> {
    let http = reqwest::Client::builder().timeout(Duration::from_secs(30)).user_agent("git/toyon").build()?;
    for (service, verb) in [("git-upload-pack", "read"), ("git-receive-pack", "push to")] {
        let url = format!("{}/info/refs?service={service}", repository.as_str().trim_end_matches('/'));
        let response = http.get(url).basic_auth(toyon_proto::api::USUAL_GIT_USERNAME, Some(token)).send().await;
        let response =
            response.map_err(|error| anyhow!("{repository} does not answer: {}", anyhow!(error).root_cause()))?;
        let is_git =
            response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/x-git"));
        match response.status() {
            StatusCode::OK if is_git => {}
            StatusCode::OK => bail!("{repository} is not a git repository. Give the address that you would clone."),
            status => bail!(
                "That token cannot {verb} {repository} ({status}). Check the address, and give a token that may write \
                 the repository's contents and pull requests."
            ),
        }
    }
    Ok(())
}
