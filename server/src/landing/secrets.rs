//! Text that looks like a secret. It goes by the shapes that issuers give their keys, so that it is seldom wrong.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

/// How each starts, the fewest characters that follow, and what it is.
const SHAPES: [(&str, usize, &str); 17] = [
    ("AKIA", 16, "an AWS access key"),
    ("ASIA", 16, "an AWS access key"),
    ("ghp_", 36, "a GitHub token"),
    ("gho_", 36, "a GitHub token"),
    ("ghs_", 36, "a GitHub token"),
    ("github_pat_", 40, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("sk-", 32, "a model provider's key"),
    ("sk_live_", 20, "a Stripe key"),
    ("rk_live_", 20, "a Stripe key"),
    ("xoxb-", 20, "a Slack token"),
    ("xoxp-", 20, "a Slack token"),
    ("AIza", 35, "a Google API key"),
    ("npm_", 36, "an npm token"),
    ("hf_", 34, "a Hugging Face token"),
    ("-----BEGIN ", 0, "a private key"),
    ("://", 0, "a password in a URL"),
];

static STARTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let starts = SHAPES.map(|(start, ..)| start);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(starts).expect("a few short words")
});

/// Nothing past this is needed to tell a shape, and a long line must not be read again for each match.
const WINDOW: usize = 256;

pub fn in_line(line: &str) -> Option<&'static str> {
    if crate::secrets::mask(line) != line {
        return Some("a key that this server holds");
    }
    STARTS.find_iter(line).find_map(|found| {
        let (start, shortest, name) = SHAPES[found.pattern()];
        let rest = &line[found.end()..line.floor_char_boundary(found.end() + WINDOW)];
        let fits = match start {
            "-----BEGIN " => rest.split("-----").next().is_some_and(|kind| kind.contains("PRIVATE KEY")),
            "://" => has_password(rest),
            _ => {
                !line[..found.start()].ends_with(is_in_key)
                    && is_random(rest.split(|c| !is_in_key(c)).next()?, shortest)
            }
        };
        fits.then_some(name)
    })
}

fn is_in_key(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_".contains(c)
}

/// As opposed to a name or a placeholder.
fn is_random(word: &str, shortest: usize) -> bool {
    let is_made_up = ["example", "xxxx", "1234"].iter().any(|mark| word.to_lowercase().contains(mark));
    word.len() >= shortest && word.contains(|c: char| c.is_ascii_digit()) && !is_made_up
}

fn has_password(after_scheme: &str) -> bool {
    let authority = after_scheme.split(['/', ' ', '"', '\'', '`']).next().unwrap_or_default();
    let Some((Some((_, password)), host)) = authority.rsplit_once('@').map(|(user, host)| (user.split_once(':'), host))
    else {
        return false;
    };
    let is_public = host.contains('.') && !host.starts_with("127.") && !host.contains("example");
    is_public && is_random(password, 8) && !password.contains(['$', '{', '<'])
}

/// Whether a file by this name is usually kept out of a repository for what it holds.
pub fn is_kept_in(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_sample = ["example", "sample", "template", "dist", "test", "defaults"].iter().any(|end| name.ends_with(end));
    (name == ".env" || name.starts_with(".env.")) && !is_sample
        || ["id_rsa", "id_ecdsa", "id_ed25519", ".netrc", ".git-credentials"].contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_told_from_names_and_placeholders() {
        let random = "q7Zp0Lw9Xc3Vb8Nm2Ks5Jd6Hf1Gt4Ry0Ue7Io";
        for line in [
            format!("token = \"ghp_{random}\""),
            format!("OPENAI_API_KEY=sk-proj-{random}"),
            format!("postgres://app:{random}@db.internal.test/app"),
            ["-----BEGIN OPENSSH", "PRIVATE KEY-----"].join(" "),
        ] {
            assert!(in_line(&line).is_some(), "{line}");
        }
        for line in [
            format!("class=\"task-{random}\""),
            "process.env.npm_config_user_agent_with_a_very_long_name_indeed".into(),
            "aws_access_key_id = AKIAIOSFODNN7EXAMPLE".into(),
            "postgres://postgres:postgres16@localhost:5432/app".into(),
            "https://user:${PASSWORD_2}@git.test/é".into(),
            "-----BEGIN CERTIFICATE-----".into(),
        ] {
            assert_eq!(in_line(&line), None, "{line}");
        }
        assert!(is_kept_in("api/.env.production") && !is_kept_in(".env.example"));
    }
}
