//! Loosens a page's content security policy by just what Toyon needs.

/// Without its say on framing: the app may frame a preview whatever the page wants.
pub fn without_ancestors(policy: &str) -> String {
    directives(policy)
        .filter(|(name, _)| name != "frame-ancestors")
        .map(|(name, sources)| join(&name, sources))
        .collect::<Vec<_>>()
        .join("; ")
}

/// Admits the script at `url`, whose tag has `nonce`, and connections to what was `localhost`.
pub fn admitting(policy: &str, url: &str, nonce: &str) -> String {
    let nonce = format!("'nonce-{nonce}'");
    let loosen = |(name, mut sources): (String, Vec<&str>)| {
        if sources.iter().any(|source| source.contains("localhost") || source.contains("127.0.0.1")) {
            sources.push("'self'");
        }
        if name == "default-src" || name == "script-src" || name == "script-src-elem" {
            sources.retain(|source| *source != "'none'");
            // `strict-dynamic` ignores addresses. Anywhere else, a nonce would switch `unsafe-inline` off.
            sources.push(if sources.contains(&"'strict-dynamic'") { &nonce } else { url });
        }
        join(&name, sources)
    };
    directives(policy).map(loosen).collect::<Vec<_>>().join("; ")
}

fn directives(policy: &str) -> impl Iterator<Item = (String, Vec<&str>)> {
    policy.split(';').filter_map(|directive| {
        let mut words = directive.split_ascii_whitespace();
        Some((words.next()?.to_ascii_lowercase(), words.collect()))
    })
}

fn join(name: &str, sources: Vec<&str>) -> String {
    [vec![name], sources].concat().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_needed_is_loosened() {
        assert_eq!(admitting("default-src 'none'; img-src data:", "U", "N"), "default-src U; img-src data:");
        assert_eq!(admitting("Script-Src 'unsafe-inline';", "U", "N"), "script-src 'unsafe-inline' U");
        assert_eq!(
            admitting("script-src 'nonce-a' 'strict-dynamic'", "U", "N"),
            "script-src 'nonce-a' 'strict-dynamic' 'nonce-N'"
        );
        assert_eq!(admitting("connect-src localhost:8000", "U", "N"), "connect-src localhost:8000 'self'");
    }
}
