//! Finds the bytes of a file that no output may show: the values of Secrets.

mod lines;
mod messages;
mod operations;
#[cfg(test)]
mod tests;
mod tree;
mod values_file;
mod words;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::finding::{Findings, Location};
use crate::source::{Source, Span};
use crate::tree::Node;
use crate::workers::on_workers;
use crate::yaml;

pub use messages::hide_values;
pub use words::{FILE_EXTENSIONS, looks_like_a_secret};

/// What stands for a hidden value. It does not give the length away.
pub const MASK: &str = "<hidden>";

/// Whether a field is, holds or lies in a hidden value.
pub fn touches(node: Node) -> bool {
    let (start, end) = (node.key_span().unwrap_or(node.span()).start, node.span().end);
    let hidden = tree::values(node.document().root());
    hidden.iter().any(|hidden| hidden.start <= end as usize && (start as usize) < hidden.end)
}

/// Answers what is hidden, reading only the documents that are asked about, once each.
#[derive(Default)]
pub struct Secrets {
    /// By the address of the source.
    streams: HashMap<usize, Stream>,
}

struct Stream {
    source: Arc<Source>,
    documents: Vec<Span>,
    hidden: HashMap<usize, Vec<Range<usize>>>,
    /// For each document, whether it is what a stray `---` cut off a Secret.
    is_cut_off: OnceLock<Vec<bool>>,
}

impl Secrets {
    /// Reads the documents at these places ahead, in parallel.
    pub fn around<'a>(places: impl Iterator<Item = &'a Location>) -> Self {
        let mut by_source: HashMap<_, Vec<_>> = HashMap::new();
        places.for_each(|place| {
            by_source.entry(Arc::as_ptr(&place.source).addr()).or_default().push(place)
        });
        if by_source.is_empty() {
            return Self::default();
        }
        let read = |(address, places): (usize, Vec<&Location>)| {
            let mut stream = Stream::new(&places[0].source);
            let documents: BTreeSet<_> = places
                .iter()
                .filter(|it| !stream.is_in_plain_head(it.span.range()))
                .map(|it| stream.index_at(it.span.start as usize))
                .collect();
            stream.hidden = documents
                .into_par_iter()
                .map(|index| (index, merged(stream.search(index))))
                .collect();
            (address, stream)
        };
        // Without threads, each is read when it is asked about.
        Self {
            streams: on_workers(|| Ok(by_source.into_par_iter().map(read).collect()))
                .unwrap_or_default(),
        }
    }

    /// The hidden ranges that overlap `range`, whole, apart and in order.
    pub fn within(&mut self, source: &Arc<Source>, range: Range<usize>) -> Vec<Range<usize>> {
        let stream =
            self.streams.entry(Arc::as_ptr(source).addr()).or_insert_with(|| Stream::new(source));
        if stream.is_in_plain_head(range.clone()) {
            return Vec::new();
        }
        let mut found = Vec::new();
        for index in stream.index_at(range.start)..=stream.index_at(range.end.saturating_sub(1)) {
            let hidden = stream.hidden_in(index);
            let first = hidden.partition_point(|hidden| hidden.end <= range.start);
            found.extend(hidden[first..].iter().take_while(|h| h.start < range.end).cloned());
        }
        found
    }

    /// The hidden ranges that a location covers or touches.
    pub fn at(&mut self, location: &Location) -> Vec<Range<usize>> {
        let Range { start, end } = location.span.range();
        self.within(&location.source, start..end.max(start + 1))
    }

    /// A part of one line, with a mask for each hidden value.
    pub fn masked(&mut self, source: &Arc<Source>, range: Range<usize>) -> String {
        let text = |range: Range<usize>| source.text.get(range).unwrap_or_default();
        let mut masked = String::new();
        let mut done = range.start;
        for hidden in self.within(source, range.clone()) {
            masked.push_str(text(done..hidden.start));
            if hidden.start < done {
                // The value began on an earlier line, so this line's indentation is harmless.
                let rest = text(done..range.end);
                masked.push_str(&rest[..rest.len() - rest.trim_start_matches(' ').len()]);
            }
            masked.push_str(MASK);
            done = hidden.end;
        }
        masked + text(done..range.end)
    }
}

impl Stream {
    fn new(source: &Arc<Source>) -> Self {
        let mut documents = yaml::split(&source.text);
        if documents.is_empty() {
            documents.push(source.whole());
        }
        Self {
            source: source.clone(),
            documents,
            hidden: HashMap::new(),
            is_cut_off: OnceLock::new(),
        }
    }

    fn index_at(&self, offset: usize) -> usize {
        let ended = self.documents.partition_point(|document| document.end as usize <= offset);
        ended.min(self.documents.len() - 1)
    }

    /// A document with the separator before it, so that the regions cover the file.
    fn region(&self, index: usize) -> Range<usize> {
        let end_of = |index: usize| self.documents[index].end as usize;
        let is_last = index + 1 == self.documents.len();
        let end = if is_last { self.source.text.len() } else { end_of(index) };
        index.checked_sub(1).map_or(0, end_of)..end
    }

    fn text(&self, index: usize) -> &str {
        self.source.text.get(self.region(index)).unwrap_or_default()
    }

    /// Whether a range lies above a CRD's `spec`, and nothing there speaks of Secrets. That spares parsing its long schemas.
    fn is_in_plain_head(&self, range: Range<usize>) -> bool {
        const LONGEST_HEAD: usize = 2000;
        let (index, source) = (self.index_at(range.start), &self.source);
        let text = self.text(index);
        let start = &text[..text.floor_char_boundary(LONGEST_HEAD)];
        start.split_once("\nspec:\n").is_some_and(|(head, _)| {
            range.end <= self.region(index).start + head.len()
                && head.lines().any(|line| line == "kind: CustomResourceDefinition")
                && !source.feeds_secret
                && source.only_public.is_none()
                && !words::mentions_secrets(head)
        })
    }

    fn hidden_in(&mut self, index: usize) -> &[Range<usize>] {
        if !self.hidden.contains_key(&index) {
            self.hidden.insert(index, merged(self.search(index)));
        }
        &self.hidden[&index]
    }

    fn search(&self, index: usize) -> Vec<Range<usize>> {
        let text = self.text(index);
        let by_lines = || lines::values(&self.source.text, self.region(index));
        if self.source.feeds_secret || self.continues_a_secret(index) {
            return by_lines();
        }
        if let Some(public) = self.source.only_public {
            let document =
                yaml::parse(&self.source, self.documents[index], &mut Findings::default());
            let root = document.as_ref().map(|document| document.root());
            let mut hidden =
                values_file::all_but(public.range(), root, &self.source.text, self.region(index));
            hidden.extend(root.map(tree::values).unwrap_or_default());
            return hidden;
        }
        if !words::mentions_secrets(text) {
            return Vec::new();
        }
        let mut findings = Findings::default();
        let document = yaml::parse(&self.source, self.documents[index], &mut findings);
        // A tree lacks the first of two equal keys, and whatever follows `...`.
        let is_whole = document.is_some() && !findings.has_errors() && !text.contains("\n...");
        let mut hidden = document.map(|document| tree::values(document.root())).unwrap_or_default();
        if !is_whole && (words::looks_like_a_secret(text) || operations::may_set_secret(text)) {
            hidden.extend(by_lines());
        }
        hidden
    }

    /// Whether this document has no kind, and follows a Secret or begins with a line of a PEM block.
    fn continues_a_secret(&self, index: usize) -> bool {
        !words::has_kind(self.text(index)) && self.is_cut_off.get_or_init(|| self.cut_off())[index]
    }

    fn cut_off(&self) -> Vec<bool> {
        let mut follows_secret = false;
        let is_cut_off = |index| {
            let text = self.text(index);
            if words::has_kind(text) {
                follows_secret = words::looks_like_a_secret(text);
                return false;
            }
            // `kind` may come after the values, as kubectl prints it.
            follows_secret || text.trim_start().starts_with("-----")
        };
        (0..self.documents.len()).map(is_cut_off).collect()
    }
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}
