//! Names for folders and branches, made from what a person wrote.

const MAX_CHARS: usize = 40;
/// Words that say nothing about the task.
const FILLER: &str =
    "a an the my our me i want need build make create write for to of with that which and in on app please can you";

/// Up to `count` words, in lower case with hyphens. It may be empty.
pub fn telling_words(text: &str, count: usize) -> String {
    slug(text, |word| !FILLER.split(' ').any(|filler| filler == word), count)
}

pub fn slug(text: &str, is_kept: impl Fn(&str) -> bool, count: usize) -> String {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let words: Vec<_> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && is_kept(word))
        .take(count)
        .collect();
    words.join("-").chars().take(MAX_CHARS).collect::<String>().trim_end_matches('-').into()
}
