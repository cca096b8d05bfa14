//! Whose name is on a landing's commits, and whose signature.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::anyhow;
use toyon_git::{Identity, Repo};

use super::Entry;
use crate::auth;
use crate::error::{Error, Result};
use crate::projects::checkout::Checkout;
use crate::projects::trunk::Trunk;

/// A key that waits for a passphrase or a touch would hold up the whole queue.
const SIGNING_LIMIT: Duration = Duration::from_secs(10);

pub struct Author {
    identity: Identity,
    /// Git's settings for the key, if commits are signed.
    signing: Option<Vec<(String, String)>>,
    /// Git's settings in the project's checkout. Empty if it has none.
    pub checkout: HashMap<String, String>,
}

impl Author {
    /// In their own checkout, the server's owner is whoever git takes them for there.
    pub async fn of(Entry { app, project, landing, .. }: &Entry, trunk: &Trunk) -> Result<Self> {
        let user = app.store.user(&landing.by.id).await?;
        let checkout = if project.local { Checkout::of(project).settings().await? } else { HashMap::new() };
        let own = |key: &str| checkout.get(key).filter(|_| user.id == app.owner_id).cloned();
        let Identity { name, email } = auth::git_identity(&user);
        let identity = Identity { name: own("user.name").unwrap_or(name), email: own("user.email").unwrap_or(email) };

        let is_on = |value: String| ["true", "yes", "on", "1"].contains(&value.to_lowercase().as_str());
        let signs = trunk.settings.land.sign && own("commit.gpgsign").is_some_and(is_on);
        let for_key = checkout.iter().filter(|(key, _)| key.starts_with("gpg.") || *key == "user.signingkey");
        let signing = signs.then(|| for_key.map(|(key, value)| (key.clone(), value.clone())).collect());
        Ok(Self { identity, signing, checkout })
    }

    pub async fn commit(&self, repo: &Repo, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let Some(settings) = &self.signing else {
            return Ok(repo.commit(tree, parents, message, &self.identity).await?);
        };
        let signed = repo.signed_commit(tree, parents, message, &self.identity, settings);
        let signed = tokio::time::timeout(SIGNING_LIMIT, signed).await;
        signed.unwrap_or_else(|_| Err(anyhow!("The key did not answer. It may be locked."))).map_err(|error| {
            Error::Conflict(format!(
                "The checkout has commit.gpgSign on, and the commit could not be signed. Give the server the key, or \
                 set land.sign to false.\n{error}"
            ))
        })
    }
}
