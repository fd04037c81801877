//! The last guard for messages. A check cannot know that a label is also a Secret's value
//! through an anchor, or that the alias in a syntax error was meant as a password.

use super::{MASK, Secrets};
use crate::finding::Finding;

/// Messages clip what they quote, so only the start of a value can be in one.
const QUOTABLE_BYTES: usize = 1024;

impl Secrets {
    /// The finding without the hidden values that it quotes; none where it points at no such value.
    pub fn redacted(&mut self, finding: &Finding) -> Option<Finding> {
        let shown = finding.related.iter().filter(|related| !related.is_constraint);
        let mut values = Vec::new();
        for location in shown.map(|related| &related.location).chain([&finding.location]) {
            let text = location.source.text.as_str();
            values.extend(self.at(location).into_iter().map(|hidden| {
                // In a broken document, a hidden range may be a whole long line.
                let start = hidden.start.max((location.span.start as usize).saturating_sub(80));
                let end = hidden.end.min(start + QUOTABLE_BYTES);
                let range = text.floor_char_boundary(start)..text.floor_char_boundary(end);
                letters(text.get(range).unwrap_or_default())
            }));
        }
        if values.is_empty() {
            return None;
        }
        let mut finding = finding.clone();
        let related = finding.related.iter_mut().map(|related| &mut related.message);
        let texts = related.chain([&mut finding.message]).chain(&mut finding.help);
        for text in texts.chain(&mut finding.notes) {
            *text = without_quotations(text, &values);
        }
        Some(finding)
    }
}

/// What survives any quoting and folding.
fn letters(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).collect()
}

fn without_quotations(message: &str, values: &[String]) -> String {
    let is_hidden = |quotation: &str| {
        let quotation = letters(quotation);
        !quotation.is_empty() && values.iter().any(|value| value.contains(&quotation))
    };
    let mut redacted = String::new();
    let mut rest = message;
    while let Some(open) = rest.find(['"', '`']) {
        let (before, after) = rest.split_at(open + 1);
        let quote = &before[open..];
        redacted.push_str(before);
        // The value may hold the quote character itself, so the longest match counts.
        let mut closings = after.match_indices(quote).map(|(close, _)| close);
        let Some(first) = closings.next() else {
            rest = after;
            break;
        };
        let candidates = std::iter::once(first).chain(closings);
        let possible =
            candidates.take_while(|&c| letters(&after[..c]).is_empty() || is_hidden(&after[..c]));
        let hidden = possible.filter(|&close| is_hidden(&after[..close])).last();
        redacted.push_str(if hidden.is_some() { MASK } else { &after[..first] });
        redacted.push_str(quote);
        rest = &after[hidden.unwrap_or(first) + 1..];
    }
    redacted + rest
}
