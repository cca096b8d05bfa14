//! The design tokens and components that a tree declares, found by how they are usually written.

use std::sync::LazyLock;

use regex_lite::Regex;
use toyon_proto::api::{Component, Design, DesignToken};

use super::Files;
use super::grep::{self, Line};
use crate::error::Result;

const MAX_ENTRIES: usize = 2000;
/// Longer lines are a build's output.
const MAX_LINE_BYTES: usize = 2000;

const TOKEN: &str = r"(?:^|[\s{;])(--[\w-]+)\s*:\s*([^;{}]+)";
const COMPONENT: &str = r"^(?:export\s+(?:default\s+)?)?(?:(?:async\s+)?function\s+|class\s+|const\s+)([A-Z]\w*[a-z]\w*)(?:\s*[(<]|\s+extends\s+[\w.]*Component|(?:\s*:[^=]+)?\s*=\s*(?:\(|function|\w+\s*=>|(?:React\.)?(?:memo|forwardRef)|styled))";
const STYLES: [&str; 8] =
    ["**/*.css", "**/*.scss", "**/*.sass", "**/*.less", "**/*.html", "**/*.vue", "**/*.svelte", "**/*.astro"];
const SCRIPTS: [&str; 5] =
    ["**/*.jsx", "**/*.tsx", "**/components/**/*.js", ":(exclude)**/*.test.*", ":(exclude)**/*.stories.*"];
const ONE_A_FILE: [&str; 3] = ["**/*.vue", "**/*.svelte", "**/*.astro"];

pub async fn read(files: &Files) -> Result<Design> {
    let ((styles, _), (scripts, _), (single, _)) = tokio::try_join!(
        grep::lines(files, &["--perl-regexp"], TOKEN, &STYLES),
        grep::lines(files, &["--perl-regexp"], COMPONENT, &SCRIPTS),
        grep::lines(files, &["--max-count=1"], "", &ONE_A_FILE),
    )?;
    let is_written = |line: &&Line| line.text.len() <= MAX_LINE_BYTES;
    let declared = scripts.iter().filter(is_written).filter_map(|line| Some((component_name(&line.text)?, line)));
    let named_by_file =
        single.iter().filter_map(|line| Some((line.path.rsplit('/').next()?.rsplit_once('.')?.0, line)));
    let component =
        |(name, line): (&str, &Line)| Component { name: name.into(), path: line.path.clone(), line: line.number };
    Ok(Design {
        tokens: styles.iter().filter(is_written).flat_map(tokens).take(MAX_ENTRIES).collect(),
        components: declared.chain(named_by_file).take(MAX_ENTRIES).map(component).collect(),
    })
}

fn tokens(line: &Line) -> impl Iterator<Item = DesignToken> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(TOKEN).expect("valid"));
    PATTERN.captures_iter(&line.text).map(|found| DesignToken {
        name: found[1].into(),
        value: found[2].trim().into(),
        path: line.path.clone(),
        line: line.number,
    })
}

fn component_name(line: &str) -> Option<&str> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(COMPONENT).expect("valid"));
    Some(PATTERN.captures(line)?.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use super::component_name;

    #[test]
    fn components_are_told_from_constants() {
        for line in [
            "export default function Card({ title }) {",
            "export const Card: FC<Props> = ({ title }) => (",
            "const Card = forwardRef(function Card(props, ref) {",
            "export const Card = styled.div`",
            "class Card extends React.Component {",
            "function Card<T>(props: Props<T>) {",
        ] {
            assert_eq!(component_name(line), Some("Card"), "{line}");
        }
        for line in [
            "const SIZES = (1, 2);",
            "const Theme = createContext(null);",
            "function useCard() {",
            "class Oops extends Error {",
        ] {
            assert_eq!(component_name(line), None, "{line}");
        }
    }
}
