//! What a git remote's address says by itself.

use toyon_proto::api::{ForgeKind, Site};
use url::Url;

#[derive(Debug, PartialEq)]
pub struct Remote {
    /// Where its host's pages are. For SSH, that is a guess.
    pub origin: String,
    /// At least an owner and a name, without `.git`.
    pub path: Vec<String>,
    /// Only over HTTP does the path begin with the folder that a forge is served under.
    pub is_http: bool,
}

impl Remote {
    /// Nothing for a folder on this machine, or for a path that no forge would have.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let url = if text.contains("://") { Url::parse(text).ok()? } else { from_scp_form(text)? };
        let is_http = is_http(&url);
        let origin = match url.scheme() {
            _ if is_http => url.origin(),
            "ssh" | "git+ssh" | "ssh+git" | "git" => Url::parse(&format!("https://{}", url.host_str()?)).ok()?.origin(),
            _ => return None,
        };
        let path = url.path().trim_matches('/');
        let path: Vec<_> = path.strip_suffix(".git").unwrap_or(path).split('/').map(String::from).collect();
        let is_repository = path.len() >= 2 && path.iter().all(|part| is_name(part));
        is_repository.then(|| Self { origin: origin.ascii_serialization(), path, is_http })
    }

    /// Its site, if its host is one of the public services.
    pub fn well_known(&self) -> Option<Site> {
        let (kind, host) = match self.origin.split_once("://")?.1 {
            "github.com" | "www.github.com" | "ssh.github.com" => (ForgeKind::Github, "github.com"),
            "gitlab.com" | "www.gitlab.com" | "altssh.gitlab.com" => (ForgeKind::Gitlab, "gitlab.com"),
            host @ ("codeberg.org" | "gitea.com") => (ForgeKind::Gitea, host),
            host if host.ends_with(".ghe.com") => (ForgeKind::Github, host),
            _ => return None,
        };
        Some(Site { kind, url: format!("https://{host}"), repository: self.path.join("/") })
    }

    /// Each site that it could be on a forge of this kind, the likeliest first.
    pub fn sites(&self, kind: ForgeKind) -> impl Iterator<Item = Site> {
        let deepest = if self.is_http && kind != ForgeKind::Github { self.path.len() - 2 } else { 0 };
        (0..=deepest).filter_map(move |depth| {
            let (folder, repository) = self.path.split_at(depth);
            let url = folder.iter().fold(self.origin.clone(), |url, part| format!("{url}/{part}"));
            site(kind, url, repository)
        })
    }
}

/// Nothing if a forge of this kind has no such repositories: only GitLab nests its groups.
pub fn site(kind: ForgeKind, url: String, repository: &[String]) -> Option<Site> {
    let fits = repository.len() == 2 || (repository.len() > 2 && kind == ForgeKind::Gitlab);
    fits.then(|| Site { kind, url, repository: repository.join("/") })
}

pub fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// `user@host:path`. As for git, a slash before the colon makes it a folder.
fn from_scp_form(text: &str) -> Option<Url> {
    let colon = text.find("]:").map(|bracket| bracket + 1).or_else(|| text.find(':'))?;
    let (host, path) = (&text[..colon], &text[colon + 1..]);
    if host.contains('/') {
        return None;
    }
    Url::parse(&format!("ssh://{host}/{path}")).ok()
}

/// Names go into API addresses as they are, so none may mean anything there.
fn is_name(part: &str) -> bool {
    !matches!(part, "" | "." | ".." | "-") && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn sites(remote: &str, kind: ForgeKind) -> Vec<String> {
        Remote::parse(remote).unwrap().sites(kind).map(|site| format!("{} {}", site.url, site.repository)).collect()
    }

    #[test]
    fn a_long_path_is_a_folder_or_a_subgroup() {
        let remote = "http://git.test:3000/code/team/app.git";
        assert_eq!(sites(remote, ForgeKind::Gitea), ["http://git.test:3000/code team/app"]);
        assert_eq!(
            sites(remote, ForgeKind::Gitlab),
            ["http://git.test:3000 code/team/app", "http://git.test:3000/code team/app"]
        );
        assert!(sites(remote, ForgeKind::Github).is_empty());
        assert_eq!(sites("git@[::1]:code/team/app", ForgeKind::Gitlab), ["https://[::1] code/team/app"]);
    }

    #[test]
    fn folders_and_odd_paths_are_on_no_forge() {
        for text in
            ["", "/srv/team/app.git", "./a:b/c", "file:///team/app", "https://git.test/app", "h:a%2F/b", "h:~/b"]
        {
            assert_eq!(Remote::parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_form_names_the_same_repository(
            host in "[a-z]{1,8}\\.test",
            path in prop::collection::vec("[A-Za-z0-9][A-Za-z0-9_-]{0,8}", 2..5),
            end in "(\\.git)?/?",
        ) {
            let starts = ["https://HOST/", "https://me:secret@HOST:443/", "ssh://git@HOST:2222/", "git@HOST:", "HOST:/"];
            for start in starts {
                let remote = Remote::parse(&format!("{}{}{end}", start.replace("HOST", &host), path.join("/")));
                let is_http = start.starts_with("https");
                prop_assert_eq!(remote, Some(Remote { origin: format!("https://{host}"), path: path.clone(), is_http }));
            }
        }

        #[test]
        fn no_remote_changes_the_meaning_of_an_address(text in "(https://|ssh://|git@)?h[:/]([a-c/]{1,4}|[.@:?#%é\\[\\] \\\\]){0,8}") {
            for site in Remote::parse(&text).iter().flat_map(|remote| remote.sites(ForgeKind::Gitlab)) {
                let address = format!("{}/{}", site.url, site.repository);
                let url = Url::parse(&address).unwrap();
                prop_assert_eq!(format!("{}{}", url.origin().ascii_serialization(), url.path()), address);
            }
        }
    }
}
