//! A tree as block-style text.

use std::fmt::Write;

use super::{Node, Value};

impl Node<'_> {
    /// A document that reads back as this map.
    pub fn to_yaml(self) -> String {
        let mut text = String::new();
        write_children(self, 0, false, &mut text);
        text
    }
}

/// `continues` says that the first child shares its line with a dash.
fn write_children(collection: Node, depth: usize, mut continues: bool, text: &mut String) {
    for child in collection.children() {
        text.extend(std::iter::repeat_n(
            "  ",
            if std::mem::take(&mut continues) { 0 } else { depth },
        ));
        if collection.is_map() {
            write_string(child.key(), text);
        }
        text.push(if collection.is_map() { ':' } else { '-' });
        if child.children().len() > 0 {
            text.push(if collection.is_map() { '\n' } else { ' ' });
            write_children(child, depth + 1, collection.is_list(), text);
            continue;
        }
        text.push(' ');
        match child.value() {
            Value::Str(string) => write_string(string, text),
            _ => text.push_str(&child.to_json().to_string()),
        }
        text.push('\n');
    }
}

fn write_string(string: &str, text: &mut String) {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_word = string.starts_with(|c: char| c.is_ascii_alphabetic())
        && string.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    if is_word && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(string)) {
        return text.push_str(string);
    }
    text.push('"');
    for c in string.chars() {
        let _ = match c {
            '"' | '\\' => write!(text, "\\{c}"),
            '\n' => write!(text, "\\n"),
            _ if c.is_control()
                || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') =>
            {
                write!(text, "\\u{:04x}", c as u32)
            }
            _ => write!(text, "{c}"),
        };
    }
    text.push('"');
}

#[cfg(test)]
mod tests {
    use crate::yaml::document;

    #[test]
    fn text_reads_back_the_same() {
        let original = document(
            r#"{a: [[1, 2.5], {"no": "no", b: []}, {}], "1": "x: \"y\"\n\t\\\u2028", c: null, d: "1e3"}"#,
        );
        assert_eq!(document(&original.root().to_yaml()).root(), original.root());
    }
}
