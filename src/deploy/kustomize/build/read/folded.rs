//! What becomes of a `>` string. Kustomize prints it and reads it back, and its printer decides
//! where a line break must be doubled by the string's first line, and not by the next one.
//!
//! Upstream: yaml_emitter_write_folded_scalar, in go.yaml.in/yaml/v3.

use crate::tree::{Node, Style};

pub fn is_folded(node: Node) -> bool {
    if node.style() != Style::Block {
        return false;
    }
    // The span starts at the header or at the first line below it.
    let before = node.source().text.get(..node.span().range().start).unwrap_or_default();
    let header = before.trim_end().rsplit('\n').next().unwrap_or_default();
    let last_word = header.split(" #").next().unwrap_or_default().split_whitespace().last();
    match last_word.and_then(|word| word.chars().next()) {
        Some(mark @ ('>' | '|')) => mark == '>',
        _ => node.raw().starts_with('>'),
    }
}

/// The text after that trip, if it is another.
pub fn refolded(text: &str) -> Option<String> {
    let is_special = |c: char| c.is_control() && !matches!(c, '\n' | '\t') || c > '\u{fffd}';
    // Such a string is printed in quotes.
    if text.ends_with(' ') || text.contains(" \n") || text.contains(is_special) {
        return None;
    }
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    let doubles = !is_indented(text.trim_start_matches('\n'));
    let (mut new, mut rest) = (String::new(), text);
    while let Some((line, after)) = rest.split_once('\n') {
        rest = after.trim_start_matches('\n');
        let mut breaks = 1 + after.len() - rest.len();
        if !line.is_empty() && !is_indented(line) {
            let is_last = rest.is_empty();
            // One last line break is clipped anyway, and reading takes one from between two lines.
            breaks += usize::from(doubles && (!is_last || breaks > 1));
            breaks -= usize::from(!is_last && !is_indented(rest));
        }
        new += line;
        new += &if breaks == 0 { " ".into() } else { "\n".repeat(breaks) };
    }
    new += rest;
    (new != text).then_some(new)
}
