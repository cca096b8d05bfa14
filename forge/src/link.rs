use toyon_proto::api::ForgeKind;
use url::Url;

use crate::remote::{Remote, is_http};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Issue(u64),
    Pull(u64),
}

/// Reads the address of an issue's or a pull request's page. Returns its repository's HTTP git URL, and the item.
pub fn parse_link(text: &str) -> Option<(String, Item)> {
    let text = Some(text.trim()).filter(|text| !text.contains(char::is_whitespace))?;
    let url = Url::parse(text).ok().filter(is_http)?;
    let parts: Vec<_> = url.path_segments()?.collect();
    let (path, item) = match parts.iter().position(|part| *part == "-") {
        // GitLab marks where the repository's path ends.
        Some(mark) => (&parts[..mark], item(&parts[mark + 1..])?),
        None => (2..parts.len()).find_map(|end| Some((&parts[..end], item(&parts[end..])?)))?,
    };
    let remote = Remote::parse(&format!("{}/{}", url.origin().ascii_serialization(), path.join("/")))?;
    let origin = match remote.well_known() {
        // A file's page, such as `owner/name/blob/main/issues/1`.
        Some(site) if site.kind != ForgeKind::Gitlab && path.len() > 2 => return None,
        Some(site) => site.url,
        None => remote.origin,
    };
    Some((format!("{origin}/{}.git", remote.path.join("/")), item))
}

fn item(parts: &[&str]) -> Option<Item> {
    let [kind, number, ..] = parts else { return None };
    let number = number.parse().ok().filter(|number| *number > 0)?;
    match *kind {
        "issues" | "work_items" => Some(Item::Issue(number)),
        "pull" | "pulls" | "merge_requests" => Some(Item::Pull(number)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_public_service_gets_its_usual_address() {
        let link = parse_link(" http://me:secret@www.github.com/issues/pull/pull/7\n");
        assert_eq!(link, Some(("https://github.com/issues/pull.git".into(), Item::Pull(7))));
    }

    #[test]
    fn other_pages_are_not_items() {
        for text in [
            "https://github.com/team/app",
            "https://github.com/team/app/issues/new",
            "https://github.com/team/app/issues/0",
            "https://github.com/team/app/issues/99999999999999999999",
            "https://github.com/team/app/blob/main/issues/1",
            "https://github.com/team/app/pull/1/files and more",
            "https://gitlab.com/team/app/-/blob/main/issues/1",
            "https://git.test/app/issues/1",
            "ssh://git.test/team/app/issues/1",
        ] {
            assert_eq!(parse_link(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_follows_the_number_does_not_matter(
            repository in "https?://[a-z]{1,8}\\.test(:3000)?(/[A-Za-z][A-Za-z0-9_-]{0,8}){2,4}",
            kind in "issues|pull|pulls|-/issues|-/merge_requests",
            number in 1..u64::MAX,
            rest in "(/|/files|/diffs|/commits/1f)?(\\?[a-z=/&]{0,9})?(#[a-z0-9/-]{0,9})?",
        ) {
            let item = if kind.ends_with("issues") { Item::Issue(number) } else { Item::Pull(number) };
            let link = parse_link(&format!("{repository}/{kind}/{number}{rest}"));
            prop_assert_eq!(link, Some((format!("{repository}.git"), item)));
        }

        #[test]
        fn any_link_gives_a_remote_with_no_password(text in "https://(u:p@)?h(/(a|b|-|issues|pull|1|\\.\\.|%2F|é|)){0,4}/pull/1") {
            if let Some((remote, _)) = parse_link(&text) {
                prop_assert_eq!(Remote::parse(&remote).map(|remote| remote.origin), Some("https://h".into()));
                prop_assert!(!remote.contains('@'));
            }
        }
    }
}
