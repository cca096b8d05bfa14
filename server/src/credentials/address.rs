//! One spelling for each repository, so that a credential can be matched with it.

use url::Url;

/// `https://host/owner/name` or `ssh://host/owner/name`, in lower case. Nothing for a path or another protocol.
pub fn of(remote: &str) -> Option<String> {
    let url = match remote.split_once(':')? {
        (host, path) if !path.starts_with("//") => {
            Url::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/')))
        }
        _ => Url::parse(remote),
    };
    let url = url.ok().filter(|url| ["http", "https", "ssh"].contains(&url.scheme()))?;
    let port = url.port().filter(|port| (url.scheme(), *port) != ("ssh", 22)).map(|port| format!(":{port}"));
    let path = url.path().trim_end_matches('/').trim_end_matches(".git");
    Some(format!("{}://{}{}{path}", url.scheme(), url.host_str()?, port.unwrap_or_default()).to_lowercase())
}

/// What a person means by `text`, which may be only a host, for an SSH key or else for a token.
pub fn meant(text: &str, is_key: bool) -> Option<String> {
    let wanted = if is_key { "ssh" } else { "https" };
    let is_whole = text.contains("://") || text.contains('@');
    let address = of(&if is_whole { text.into() } else { format!("{wanted}://{text}") })?;
    if address.starts_with("ssh:") == is_key {
        return Some(address);
    }
    let url = Url::parse(&address).ok()?;
    Some(format!("{wanted}://{}{}", url.host_str()?, url.path().trim_end_matches('/')))
}

pub fn covers(prefix: &str, address: &str) -> bool {
    address.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_repository_agree() {
        for remote in ["git@Git.example:a/b.git", "ssh://git@git.example:22/a/b/", "git.example:/a/b"] {
            assert_eq!(of(remote).unwrap(), "ssh://git.example/a/b");
        }
        assert_eq!(meant("git@git.example:a/b.git", false).unwrap(), "https://git.example/a/b");
        assert_eq!(meant("git.example:8443", false).unwrap(), "https://git.example:8443");
        assert_eq!(of("/srv/a.git"), None);
    }

    #[test]
    fn a_credential_covers_only_what_is_below_it() {
        let covered = |remote| covers("https://git.example/team", &of(remote).unwrap());
        assert!(covered("https://git.example/team/app.git"));
        for other in [
            "https://git.example/team-b/app",
            "https://git.example/team/../other/app",
            "http://git.example/team/app",
            "https://git.example.evil.example/team/app",
            "https://git.example:8443/team/app",
        ] {
            assert!(!covered(other), "{other}");
        }
    }
}
