//! The Secret values in text that does not parse: everything that is not plainly a key.

use std::ops::Range;

const PUBLIC_AT_TOP: [&str; 2] = ["apiVersion:", "kind:"];
const PUBLIC_IN_METADATA: [&str; 2] = ["name:", "namespace:"];

pub fn values(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    let mut start = range.start;
    // Lines indented deeper than this continue a value, whatever they look like.
    let mut value_indent = None;
    let mut in_metadata = false;
    for line in text.get(range).unwrap_or_default().split_inclusive(['\n', '\r']) {
        let content = line.trim_end();
        let indent = content.len() - content.trim_start().len();
        if value_indent.is_some_and(|outer| indent > outer) {
            hidden.push(start + indent..start + content.len());
        } else if !content.is_empty() {
            let entry = without_dashes(&content[indent..]);
            let after_key = without_key(entry);
            let value = after_key.unwrap_or(entry);
            if indent == 0 || value.is_empty() {
                in_metadata = content == "metadata:";
            }
            let is_public = if in_metadata {
                is_named(entry, value, PUBLIC_IN_METADATA)
            } else {
                is_named(content, value, PUBLIC_AT_TOP)
            };
            let is_value = value.contains(|c| !"{}[],-".contains(c)) && !is_public;
            if is_value {
                hidden.push(start + content.len() - value.len()..start + content.len());
            }
            let key_column = if after_key.is_some() { content.len() - entry.len() } else { indent };
            value_indent = (is_value && !value.starts_with('#')).then_some(key_column);
        }
        start += line.len();
    }
    hidden
}

pub fn without_dashes(mut entry: &str) -> &str {
    while let Some(rest) = entry.strip_prefix("- ") {
        entry = rest.trim_start();
    }
    entry
}

fn without_key(entry: &str) -> Option<&str> {
    let (key, rest) = entry.split_once(':')?;
    let is_key = key.trim_matches(['"', '\'']).chars().all(is_in_name);
    (is_key && (rest.is_empty() || rest.starts_with([' ', '\t']))).then(|| rest.trim_start())
}

fn is_named(line: &str, value: &str, keys: [&str; 2]) -> bool {
    keys.iter().any(|key| line.starts_with(key)) && value.chars().all(is_in_name)
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_./".contains(character)
}
