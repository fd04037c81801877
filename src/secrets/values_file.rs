//! A chart's values, any of which a template may put in a Secret.

use std::ops::Range;

use super::{lines, merged, tree};
use crate::tree::Node;

/// All of a region but its keys, its punctuation and the one value that is known to be public.
/// Taking what remains also hides comments, and values that the tree lacks.
pub fn all_but(
    public: Range<usize>,
    root: Option<Node>,
    text: &str,
    region: Range<usize>,
) -> Vec<Range<usize>> {
    let (mut shown, mut pending) = (vec![public], Vec::from_iter(root));
    while let Some(node) = pending.pop() {
        if !tree::is_part_of_a_value(node) {
            shown.extend(node.key_span().map(|key| key.range()));
        }
        pending.extend(node.children());
    }
    let (mut hidden, mut start) = (Vec::new(), region.start);
    for part in merged(shown).into_iter().chain(std::iter::once(region.end..region.end)) {
        for line in
            text.get(start..part.start.min(region.end)).unwrap_or_default().split_inclusive('\n')
        {
            let value = lines::without_dashes(line.trim_start_matches(is_punctuation));
            let value_start = start + line.len() - value.len();
            hidden.push(value_start..value_start + value.trim_end_matches(is_punctuation).len());
            start += line.len();
        }
        start = start.max(part.end);
    }
    hidden
}

fn is_punctuation(character: char) -> bool {
    character.is_whitespace() || ":,{}[]".contains(character)
}
