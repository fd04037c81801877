//! Edits to source text: choosing them and saving them.

mod anchors;
mod plan;
mod save;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use plan::{Fixable, plan};

use crate::finding::Fix;
use crate::source::Source;

/// The fixes for one file.
#[derive(Debug)]
pub struct FileFix {
    original: Arc<Source>,
    text: String,
    count: usize,
}

impl FileFix {
    pub fn path(&self) -> &Path {
        &self.original.path
    }

    pub fn original(&self) -> &Arc<Source> {
        &self.original
    }

    /// How many places change.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The file as it would be read after [`write`](Self::write).
    pub fn fixed_source(&self) -> Source {
        Source { encoding: self.original.encoding, ..Source::new(self.path(), self.text.as_str()) }
    }

    /// Adds a later round of fixes, planned on [`fixed_source`](Self::fixed_source), so that one
    /// diff and one write cover both.
    pub fn then(self, later: FileFix) -> Self {
        Self { original: self.original, text: later.text, count: self.count + later.count }
    }
}

/// A part of `text` after fixes that lie in it, apart and in order.
fn edited(text: &str, part: Range<usize>, fixes: &[&Fix]) -> String {
    let has_crlf =
        text[part.clone()].split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let mut edited = String::with_capacity(part.len());
    let mut done = part.start;
    for fix in fixes {
        edited.push_str(&text[done..fix.span.start as usize]);
        if has_crlf {
            edited.push_str(&fix.replacement.replace("\r\n", "\n").replace('\n', "\r\n"));
        } else {
            edited.push_str(&fix.replacement);
        }
        done = fix.span.end as usize;
    }
    edited + &text[done..part.end]
}
