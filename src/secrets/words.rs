//! Recognises Secrets by their words, misspelled ones too: a typo must not reveal a value.

/// The endings that tell the name of a file from a password, as alternatives of a pattern.
pub const FILE_EXTENSIONS: &str =
    "yaml|yml|json|tpl|txt|env|pem|crt|key|pub|p12|jks|conf|cfg|ini|toml|xml|properties";

/// Whether `word` is the lower-case `wanted`, but for its case and one slip.
pub fn is_like(word: &str, wanted: &str) -> bool {
    word.len().abs_diff(wanted.len()) <= 1
        && word.bytes().take(2).any(|byte| wanted.as_bytes()[..2].contains(&(byte | 0x20)))
        && strsim::osa_distance(&word.to_ascii_lowercase(), wanted) <= 1
}

pub fn is_secret(word: &str) -> bool {
    is_like(word, "secret")
}

pub fn is_secret_list(word: &str) -> bool {
    is_like(word, "secretlist")
}

pub fn is_generator(word: &str) -> bool {
    is_like(word, "secretgenerator")
}

pub fn is_string_data(word: &str) -> bool {
    is_like(word, "stringdata")
}

pub fn is_data(word: &str) -> bool {
    is_like(word, "data") || is_string_data(word)
}

pub fn is_kind(word: &str) -> bool {
    is_like(word, "kind")
}

pub fn is_file_name(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    is_plain && FILE_EXTENSIONS.split('|').any(|known| known == extension)
}

/// Whether text starts as a generator's literal does, with `KEY=`.
pub fn is_assignment(text: &str) -> bool {
    let Some((key, _)) = text.trim_start_matches(['"', '\'']).split_once('=') else { return false };
    !key.starts_with('-') && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

pub fn has_kind(text: &str) -> bool {
    ["kind:", "kind :", "kind\"", "kind'"].iter().any(|key| text.contains(key))
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a document is worth parsing to look for Secrets.
pub fn mentions_secrets(text: &str) -> bool {
    words(text).any(|word| {
        is_secret(word)
            || is_secret_list(word)
            || is_generator(word)
            || is_data(word)
            || matches!(word, "op" | "literals")
    })
}

/// Whether the text has `kind: Secret`, in any punctuation.
pub fn names_the_kind(text: &str) -> bool {
    let mut before = "";
    words(text).any(|word| {
        let key = std::mem::replace(&mut before, word);
        (is_secret(word) || is_secret_list(word)) && is_kind(key)
    })
}

/// Whether text that cannot be parsed may hold a Secret, and not just a reference to one.
pub fn looks_like_a_secret(text: &str) -> bool {
    let is_top_level_kind = |line: &str| line.starts_with(['k', 'K']) && names_the_kind(line);
    words(text).any(|word| is_string_data(word) || is_generator(word))
        || text.lines().any(is_top_level_kind)
        || names_the_kind(text) && words(text).any(is_data)
}
