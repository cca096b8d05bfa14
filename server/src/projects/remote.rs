//! Talking to a project's remote, with credentials that appear in no URL or argument.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use toyon_git::{Git, Repo};
use url::Url;

use crate::error::{Error, Result};
use crate::store::Project;

pub const CLONE_LIMIT: Duration = Duration::from_mins(30);
pub const LIMIT: Duration = Duration::from_mins(2);
/// How long a chat waits for the remote before it starts from what is known.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// Returns the address without its credential, and the credential.
pub fn parse(text: &str) -> Result<(String, Option<String>)> {
    let invalid =
        || Error::Invalid("That is neither an absolute path on the server nor a git URL. Give one of those.".into());
    if !text.contains("://") {
        // `git@host:owner/repo`, but not `helper::address` or an option.
        let (host, path) = text.split_once(':').ok_or_else(invalid)?;
        let is_host = !host.starts_with('-') && host.chars().all(|c| c.is_ascii_alphanumeric() || "@.-_".contains(c));
        return (is_host && !host.is_empty() && !path.starts_with(':'))
            .then(|| (text.into(), None))
            .ok_or_else(invalid);
    }
    let mut url = Url::parse(text).map_err(|_| invalid())?;
    match url.scheme() {
        "http" | "https" if !url.username().is_empty() || url.password().is_some() => {
            let credential = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            let _ = (url.set_username(""), url.set_password(None));
            Ok((url.into(), Some(percent_decode_str(&credential).decode_utf8_lossy().into_owned())))
        }
        "http" | "https" | "ssh" | "git" | "file" if url.password().is_none() => Ok((text.into(), None)),
        _ => Err(invalid()),
    }
}

/// Runs `git`, which reaches the project's remote.
pub async fn run(project: &Project, mut git: Git, limit: Duration) -> Result<String> {
    if let Some(credential) = &project.credential {
        git = git
            .env("GIT_CONFIG_COUNT", "2")
            .env("GIT_CONFIG_KEY_0", "http.extraHeader")
            .env("GIT_CONFIG_VALUE_0", format!("Authorization: Basic {}", BASE64_STANDARD.encode(credential)))
            // The header would follow a redirect to any host.
            .env("GIT_CONFIG_KEY_1", "http.followRedirects")
            .env("GIT_CONFIG_VALUE_1", "false");
    }
    let answer = tokio::time::timeout(limit, git.text()).await;
    answer.unwrap_or_else(|_| Err(anyhow::anyhow!("no answer in {limit:?}"))).map_err(|error| {
        Error::Conflict(format!(
            "The remote of {} said no. Check its address and the server's access to it.\n{error:#}",
            project.name
        ))
    })
}

pub async fn default_branch(project: &Project) -> Result<String> {
    let refs = run(project, Repo::at("/").git(["ls-remote", "--symref", "--", &project.location]), LIMIT).await?;
    let branches: Vec<_> =
        refs.lines().filter_map(|line| line.split_once("\trefs/heads/")).map(|(_, name)| name).collect();
    let head = refs.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
    // A bare repository's HEAD often names a branch that was never pushed.
    let usual = [head, Some("main"), Some("master")].into_iter().flatten().find(|name| branches.contains(name));
    let branch = usual.or(branches.first().copied()).map(String::from);
    branch
        .ok_or_else(|| Error::Invalid(format!("{} has no commits yet. Push one, then add it again.", project.location)))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_credential_is_split_from_its_url() {
        let parsed = parse("https://me:p%40ss@git.example/a/b.git").unwrap();
        assert_eq!(parsed, ("https://git.example/a/b.git".into(), Some("me:p@ss".into())));
        assert_eq!(parse("git@git.example:a/b").unwrap(), ("git@git.example:a/b".into(), None));
    }

    #[test]
    fn only_addresses_are_accepted() {
        for text in ["", "relative/path", "--upload-pack=x:y", "ext::sh -c id", "ftp://x/y", "ssh://me:secret@host/x"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
