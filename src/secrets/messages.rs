//! The last guard for messages. A check cannot know that a label is also a Secret's value
//! through an anchor, or that the alias in a syntax error was meant as a password.

use super::{MASK, Secrets};
use crate::finding::{Finding, Location, Rule};

/// Messages clip what they quote to this many characters.
const QUOTED_CHARS: usize = 80;
/// How far into a hidden value a quotation is looked for. It may start after a key and `=`.
const SEARCHED_CHARS: usize = 400;

/// The hidden text that one finding points at.
struct Quotable<'a> {
    values: Vec<String>,
    rule: Rule,
    path: Option<&'a str>,
}

impl Secrets {
    /// The finding without the hidden values that it quotes; none where it points at no such value.
    pub fn redacted(&mut self, finding: &Finding) -> Option<Finding> {
        let shown = finding.related.iter().filter(|related| !related.is_constraint);
        let locations = shown.map(|related| &related.location).chain([&finding.location]);
        let values: Vec<_> = locations.flat_map(|location| self.values_at(location)).collect();
        if values.is_empty() {
            return None;
        }
        let mut redacted = finding.clone();
        redacted.path = self.path_without_hidden_key(finding).or(redacted.path);
        mask_quotations(&mut redacted, values);
        Some(redacted)
    }

    /// In `{password: a,b c}`, the key that is refused was meant as a part of the value.
    fn path_without_hidden_key(&mut self, finding: &Finding) -> Option<String> {
        let Location { source, span } = &finding.location;
        let is_of_key = matches!(finding.rule, Rule::InvalidName | Rule::UnknownField);
        if !is_of_key || self.at(&finding.location).is_empty() {
            return None;
        }
        let (key, path) = (source.text.get(span.range())?, finding.path.as_ref()?);
        let mut steps = path.match_indices(['[', '.']).map(|(start, _)| path.split_at(start));
        match steps.find(|(_, rest)| letters(rest).eq(letters(key))) {
            Some((map, _)) => Some(format!("{map}[{MASK}]")),
            // Escapes make a key's text differ from the key.
            None if key.contains('\\') => Some(MASK.into()),
            None => None,
        }
    }

    /// The letters of each hidden range at a location, and of the part that the location covers.
    fn values_at(&mut self, location: &Location) -> Vec<String> {
        let span = location.span.range();
        let ranges = self
            .at(location)
            .into_iter()
            .flat_map(|hidden| [hidden.start.max(span.start)..hidden.end.min(span.end), hidden]);
        let texts = ranges.filter_map(|range| location.source.text.get(range));
        texts.map(|text| letters(text).take(SEARCHED_CHARS).collect()).collect()
    }
}

/// Masks values that no file holds as they are, such as those that a generator has encoded.
pub fn hide_values<'a>(finding: &mut Finding, values: impl Iterator<Item = &'a str>) {
    mask_quotations(
        finding,
        values.map(|value| letters(value).take(SEARCHED_CHARS).collect()).collect(),
    );
}

fn mask_quotations(finding: &mut Finding, values: Vec<String>) {
    // A policy's own message marks no quotation, and may give just a part of a value.
    if let Some(plain) = finding.policy.as_ref().and_then(|policy| policy.plain_message.clone())
        && values.iter().any(|value| {
            shares_letters(finding.message.strip_prefix(&plain).unwrap_or(&finding.message), value)
        })
    {
        finding.message = plain;
        finding.policy.iter_mut().for_each(|policy| policy.plain_message = None);
    }
    let quotable = Quotable { values, rule: finding.rule, path: finding.path.as_deref() };
    let related = finding.related.iter_mut().map(|related| &mut related.message);
    let texts = related.chain([&mut finding.message]).chain(&mut finding.help);
    for text in texts.chain(&mut finding.notes) {
        *text = quotable.masked(text);
    }
}

impl Quotable<'_> {
    fn masked(&self, message: &str) -> String {
        let mut masked = String::new();
        let mut rest = message;
        while let Some(open) = rest.find(['"', '`']) {
            let (before, after) = rest.split_at(open + 1);
            let quote = &before[open..];
            let closings = || after.match_indices(quote).map(|(close, _)| close).take(QUOTED_CHARS);
            let Some(nearest) = closings().next() else { break };
            // The value may hold the quote character itself, so the longest match counts.
            let hidden = closings().filter(|&close| self.is_hidden(&after[..close], quote)).last();
            masked.extend([before, if hidden.is_some() { MASK } else { &after[..nearest] }, quote]);
            rest = &after[hidden.unwrap_or(nearest) + 1..];
        }
        masked + rest
    }

    fn is_hidden(&self, quotation: &str, quote: &str) -> bool {
        let path = self.path.unwrap_or_default().trim_end_matches(']');
        let is_key = path.strip_suffix(quotation).is_some_and(|rest| rest.ends_with(['.', '[']));
        let part: String = letters(quotation).collect();
        // A short word may lie in a value by chance, but these rules quote any fragment.
        let is_enough = |value: &String| {
            matches!(self.rule, Rule::YamlSyntax | Rule::MissingFile)
                || quotation.ends_with('…')
                || part.len() * 2 >= value.len()
        };
        !(part.is_empty() || is_key && quote == "`")
            && self.values.iter().any(|value| value.contains(&part) && is_enough(value))
    }
}

fn shares_letters(message: &str, value: &str) -> bool {
    const IN_A_ROW: usize = 5;
    let (message, value): (Vec<_>, Vec<_>) = (letters(message).collect(), value.chars().collect());
    let len = value.len().clamp(1, IN_A_ROW);
    value.windows(len).any(|part| message.windows(len).any(|other| part == other))
}

/// What survives any quoting, folding and change of case.
fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| character.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}
