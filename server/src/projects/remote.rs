//! Talking to a project's remote, with credentials that appear in no URL or argument.

use std::net::SocketAddr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use toyon_git::{Git, Repo};
use url::Url;

use super::checkout::Checkout;
use crate::app::App;
use crate::credentials::ssh::KeyFile;
use crate::credentials::{self, Acting, Secret};
use crate::error::{Error, Result};
use crate::gateway::{Fence, fence};
use crate::store::Project;

pub const CLONE_LIMIT: Duration = Duration::from_mins(30);
pub const LIMIT: Duration = Duration::from_mins(2);
/// How long a chat waits for the remote before it starts from what is known.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// Without HOME, curl reads no `.netrc`.
const FENCED_ENVIRONMENT: [(&str, &str); 9] = [
    ("GIT_ALLOW_PROTOCOL", "https:http:ssh"),
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_SSH_COMMAND", "false"),
    ("GIT_ASKPASS", "false"),
    ("HOME", "/dev/null"),
    ("NETRC", "/dev/null"),
    ("NO_PROXY", ""),
    ("no_proxy", ""),
];

/// Returns the address without its credential, and the credential.
pub fn parse(text: &str) -> Result<(String, Option<Secret>)> {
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
            let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            let secret = match url.password() {
                Some(password) => Secret::token(Some(decoded(url.username())), decoded(password)),
                None => Secret::token(None, decoded(url.username())),
            };

            let _ = (url.set_username(""), url.set_password(None));
            Ok((url.into(), Some(secret)))
        }
        "http" | "https" | "ssh" | "git" | "file" if url.password().is_none() => Ok((text.into(), None)),
        _ => Err(invalid()),
    }
}

pub struct Remote {
    /// Without a credential.
    pub url: String,
    pub secret: Option<Secret>,
    /// Its address may be a member's choice. It gets none of the logins, keys or settings of the server's account, and
    /// reaches only what a worker could.
    pub is_fenced: bool,
    /// A person's checkout and its name there. Git then runs in the checkout, whose settings may hold the way in.
    through: Option<(Checkout, String)>,
    app: App,
}

impl Remote {
    /// Where the project's trunk is pushed.
    pub async fn of(app: &App, project: &Project, acting: Acting<'_>) -> Result<Self> {
        if !project.local {
            return Self::at(app, project, acting, &project.location).await;
        }
        let checkout = Checkout::of(project);
        let (name, url) = checkout.remote().await?;
        let (url, in_url) = parse(&url).unwrap_or((url, None));
        in_url.iter().for_each(Secret::remember);
        let remote = Self::at(app, project, acting, &url).await?;
        Ok(Self { through: Some((checkout, name)), secret: remote.secret.clone().or(in_url), ..remote })
    }

    pub async fn at(app: &App, project: &Project, acting: Acting<'_>, url: &str) -> Result<Self> {
        let secret = credentials::find(app, project, acting, url).await?;
        Ok(Self { url: url.into(), secret, is_fenced: project.fenced, through: None, app: app.clone() })
    }

    /// Where to run git, if not in one of Toyon's repositories, and what to call the remote there.
    pub fn way(&self, own: &Repo) -> (Repo, &str) {
        match &self.through {
            Some((checkout, name)) => (checkout.repo.clone(), name),
            None => (own.clone(), &self.url),
        }
    }

    /// The ssh command for its stored key, good for as long as the file lives.
    pub async fn ssh(&self) -> Result<Option<(String, KeyFile)>> {
        let fence = match self.fenced_addresses().await?.first() {
            // The very address that was checked: a second lookup could give another.
            Some((name, address)) => {
                format!(" -F /dev/null -o HostName={} -o Port={} -o HostKeyAlias={name}", address.ip(), address.port())
            }
            None => String::new(),
        };
        let Some(Secret::Key(key)) = &self.secret else { return Ok(None) };
        let file = KeyFile::new(key)?;
        Ok(Some((file.command(&self.app.home.known_hosts()) + &fence, file)))
    }

    /// Where a fenced remote may be reached, each with a name for its host key that is safe in a shell.
    async fn fenced_addresses(&self) -> Result<Vec<(String, SocketAddr)>> {
        if !self.is_fenced {
            return Ok(Vec::new());
        }
        let url = credentials::address::of(&self.url).and_then(|address| Url::parse(&address).ok());
        let url = url
            .ok_or_else(|| Error::Invalid("Only an admin can use an address that is not https, http or ssh.".into()))?;
        let addresses =
            fence::addresses(&self.app, &url).await.map_err(|error| Error::Conflict(format!("{error:#}")))?;
        if url.scheme() == "ssh" && !matches!(self.secret, Some(Secret::Key(_))) {
            return Err(Error::Conflict(format!(
                "{} needs an SSH key. Add one with `toyon credentials add`.",
                self.url
            )));
        }
        let name = url.authority().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        Ok(addresses.into_iter().map(|address| (name.clone(), address)).collect())
    }

    /// Runs `git`, which reaches this remote.
    pub async fn run(&self, mut git: Git, limit: Duration) -> Result<String> {
        // If a token is refused, the server's own login must not stand in for the person.
        if self.secret.is_some() {
            git = git.config("credential.helper", "");
        }
        if self.is_fenced {
            git = git.config("http.proxy", &Fence::of(&self.app).await?.url).config("http.proxyAuthMethod", "basic");
            git = FENCED_ENVIRONMENT.iter().fold(git, |git, (name, value)| git.env(name, value));
        }
        if let Some(Secret::Token { username, token }) = &self.secret
            && let Ok(url) = Url::parse(&self.url)
        {
            // Unlike a header, this does not follow a redirect to another host.
            let helper = r#"!f() { printf 'username=%s\npassword=%s\n' "$TOYON_GIT_USER" "$TOYON_GIT_TOKEN"; }; f"#;
            git = git.config(&format!("credential.{}.helper", url.origin().ascii_serialization()), helper);
            git = git.env("TOYON_GIT_USER", username).env("TOYON_GIT_TOKEN", token);
        }
        let ssh = self.ssh().await?;
        if let Some((command, _)) = &ssh {
            git = git.env("GIT_SSH_COMMAND", command);
        }
        let answer = tokio::time::timeout(limit, git.text()).await;
        answer.unwrap_or_else(|_| Err(anyhow::anyhow!("no answer in {limit:?}"))).map_err(|error| {
            let error = format!("{error:#}");
            let signs = ["could not read Username", "Authentication failed", "Permission denied (", "error: 403"];
            let advice = match signs.iter().any(|sign| error.contains(sign)) {
                true => "Check its address, and add a token or an SSH key that allows this, in the app's settings or with `toyon credentials add`.",
                false => "Check its address and the server's access to it.",
            };
            let said: Vec<_> = error.lines().filter(|line| !line.contains("askpass")).collect();
            Error::Conflict(format!("{} said no. {advice}\n{}", self.url, said.join("\n")))
        })
    }

    async fn list(&self, options: &[&str], patterns: &[&str]) -> Result<String> {
        let (repo, name) = self.way(&Repo::at("/"));
        self.run(repo.git(["ls-remote"]).args(options).args(["--", name]).args(patterns), LIMIT).await
    }

    pub async fn branches(&self) -> Result<Vec<String>> {
        Ok(branches_in(&self.list(&["--heads"], &[]).await?).map(String::from).collect())
    }

    pub async fn default_branch(&self) -> Result<String> {
        let refs = self.list(&["--symref"], &["HEAD", "refs/heads/*"]).await?;
        let branches: Vec<_> = branches_in(&refs).collect();
        let head = refs.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
        // A bare repository's HEAD often names a branch that was never pushed.
        let usual = [head, Some("main"), Some("master")].into_iter().flatten().find(|name| branches.contains(name));
        let branch = usual.or(branches.first().copied()).map(String::from);
        branch.ok_or_else(|| Error::Invalid(format!("{} has no commits yet. Push one, then add it again.", self.url)))
    }

    /// The commit that `reference` is at, if it exists.
    pub async fn tip(&self, reference: &str) -> Result<Option<String>> {
        let refs = self.list(&[], &[reference]).await?;
        Ok(refs.lines().find_map(|line| line.strip_suffix(reference)?.strip_suffix('\t')).map(String::from))
    }

    /// The same, and `into` then has that commit. Both have `trunk`.
    pub async fn fetch(&self, into: &Repo, reference: &str, trunk: &str) -> Result<Option<String>> {
        let Some(tip) = self.tip(reference).await? else { return Ok(None) };
        if !into.has_commit(&tip).await? {
            let (repo, name) = self.way(into);
            self.run(repo.fetch(name, reference), CLONE_LIMIT).await?;
            if self.through.is_some() {
                repo.copy_to(into, &tip, trunk).await?;
            }
        }
        Ok(Some(tip))
    }

    /// Moves `branch` to `commit`, only from `expected`, an ancestor. With none, the branch must be new.
    pub async fn push(&self, from: &Repo, commit: &str, branch: &str, expected: Option<&str>) -> Result<()> {
        if let Some((checkout, _)) = &self.through {
            checkout.receive(from, commit).await?;
        }
        let ((repo, name), branch) = (self.way(from), format!("refs/heads/{branch}"));
        // The lease only ever narrows what a plain push would allow.
        let lease = format!("--force-with-lease={branch}:{}", expected.unwrap_or_default());
        let push = repo.git(["push", "--quiet", "--no-follow-tags", "--no-signed", &lease, "--", name]);
        self.run(push.args([format!("{commit}:{branch}")]), LIMIT).await.map(drop)
    }
}

fn branches_in(listing: &str) -> impl Iterator<Item = &str> {
    listing.lines().filter_map(|line| line.split_once("\trefs/heads/")).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_credential_is_split_from_its_url() {
        let (url, secret) = parse("https://me:p%40ss@git.example/a/b.git").unwrap();
        assert_eq!(
            (url.as_str(), secret.unwrap().basic().unwrap().as_str()),
            ("https://git.example/a/b.git", "Basic bWU6cEBzcw==")
        );
        assert!(matches!(parse("git@git.example:a/b"), Ok((url, None)) if url == "git@git.example:a/b"));
    }

    #[test]
    fn only_addresses_are_accepted() {
        for text in ["", "relative/path", "--upload-pack=x:y", "ext::sh -c id", "ftp://x/y", "ssh://me:secret@host/x"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
