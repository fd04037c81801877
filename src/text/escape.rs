//! Keeps users' text from acting on a terminal or a CI runner.

use std::borrow::Cow;
use std::fmt::Write;

/// What a runner obeys after `##`, anywhere in a line: GitHub's, then Azure's.
const AFTER_HASHES: [&str; 2] = ["[", "vso["];

/// Whether a character moves the cursor, reorders the text around it, or cannot be seen.
pub fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{ad}'
                | '\u{61c}'
                | '\u{200b}'
                | '\u{200e}'
                | '\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}'
                | '\u{feff}'
                | '\u{fff9}'..='\u{fffb}'
                | '\u{fffe}'
                | '\u{ffff}'
        )
}

/// Whether `offset` holds the bracket of a command such as `##[error]`.
pub fn opens_command(text: &str, offset: usize) -> bool {
    let through_bracket = text.get(..=offset).unwrap_or_default();
    AFTER_HASHES
        .iter()
        .any(|tail| through_bracket.strip_suffix(tail).is_some_and(|head| head.ends_with("##")))
}

/// One line of text that is safe in a terminal and in a CI log.
///
/// Control characters and bidi marks become `\u{1b}`, line breaks become `\n`, and a backslash
/// breaks up a workflow command.
pub fn for_terminal(text: &str) -> Cow<'_, str> {
    escape_except(text, &[])
}

/// As [`for_terminal`], but some control characters stay.
pub fn escape_except<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let indent = text.len() - text.trim_start().len();
    let needs_backslash = |offset: usize, character: char| match character {
        '[' => opens_command(text, offset),
        ':' => offset == indent && text[offset..].starts_with("::"),
        _ => false,
    };
    let needs_code = |character: char| is_unsafe(character) && !kept.contains(&character);
    let is_plain = |all, byte| all & matches!(byte, b' '..=b'~') & (byte != b'[');
    if text.bytes().fold(!text[indent..].starts_with("::"), is_plain)
        || !text.char_indices().any(|(offset, c)| needs_code(c) || needs_backslash(offset, c))
    {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for (offset, character) in text.char_indices() {
        let _ = match character {
            _ if needs_code(character) => write!(escaped, "{}", character.escape_default()),
            _ if needs_backslash(offset, character) => write!(escaped, "\\{character}"),
            _ => escaped.write_char(character),
        };
    }
    Cow::Owned(escaped)
}
