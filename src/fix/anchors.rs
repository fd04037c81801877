//! Text that aliases repeat. A fix there changes every place that uses it.

use std::sync::Arc;

use foldhash::HashMap;

use crate::finding::Findings;
use crate::source::{Source, Span};
use crate::tree::Style;
use crate::yaml;

/// How often the keys and values of one file are used.
#[derive(Default)]
pub struct Uses {
    counts: HashMap<Span, usize>,
    /// Inline patches with anchors of their own, which the file's tree does not show.
    uncounted: Vec<Span>,
}

impl Uses {
    pub fn in_file(source: &Arc<Source>) -> Self {
        let mut uses = Self::default();
        let may_alias = |text: &str| text.contains('&') && text.contains('*');
        let documents = yaml::split(&source.text)
            .into_iter()
            .filter(|span| may_alias(&source.text[span.range()]))
            .filter_map(|span| yaml::parse(source, span, &mut Findings::default()));
        for document in documents {
            let mut pending = vec![document.root()];
            while let Some(node) = pending.pop() {
                let scalar = (!node.is_map() && !node.is_list()).then(|| node.span());
                for span in node.key_span().into_iter().chain(scalar) {
                    *uses.counts.entry(span).or_default() += 1;
                }
                if node.style() == Style::Block && may_alias(node.raw()) {
                    uses.uncounted.push(node.span());
                }
                pending.extend(node.children());
            }
        }
        uses.uncounted.sort_unstable();
        uses
    }

    /// Whether `places` are all that use the text at `span`.
    pub fn are_only(&self, places: usize, span: Span) -> bool {
        let next = self.uncounted.partition_point(|patch| patch.end <= span.start);
        self.uncounted.get(next).is_none_or(|patch| span.start < patch.start)
            && self.counts.get(&span).is_none_or(|&count| count == 1 || count == places)
    }
}
