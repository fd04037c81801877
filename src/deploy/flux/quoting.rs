//! Flux substitutes in YAML text that it has printed itself, so the quotes around a variable are
//! the printer's choice and not the author's.
//!
//! Upstream: go.yaml.in/yaml/v2 (encode.go and emitterc.go).

use std::fmt::Write;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::finding::Findings;
use crate::source::Source;
use crate::yaml;

/// How a string with a dollar sign is printed. `None` for a `|` block, which holds it as it is.
pub fn printed(text: &str) -> Option<String> {
    let is_multiline = text.contains('\n');
    let needs_escapes = !text.chars().all(is_printable)
        || is_multiline && (text.contains(" \n") || text.ends_with(' '));
    if needs_escapes {
        Some(in_double_quotes(text))
    } else if is_multiline {
        None
    } else if may_be_bare(text) {
        Some(text.into())
    } else {
        Some(format!("'{}'", text.replace('\'', "''")))
    }
}

/// What a printed value reads as. `None` where it is no longer YAML.
pub fn read_back(printed: &str, is_item: bool) -> Option<Json> {
    let lead = if is_item { "-" } else { "key:" };
    let source = Arc::new(Source::new("", format!("{lead} {printed}\n")));
    let document = yaml::parse(&source, source.whole(), &mut Findings::default())?;
    Some(document.root().children().next()?.to_json())
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

fn may_be_bare(text: &str) -> bool {
    !text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        && !["---", "...", "- ", "? "].iter().any(|start| text.starts_with(start))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
}

fn in_double_quotes(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        let _ = match character {
            '"' | '\\' => write!(quoted, "\\{character}"),
            '\n' => write!(quoted, "\\n"),
            '\t' => write!(quoted, "\\t"),
            _ if is_printable(character) => write!(quoted, "{character}"),
            _ => write!(quoted, "\\U{:08X}", u32::from(character)),
        };
    }
    quoted + "\""
}
