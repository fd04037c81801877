//! Byte offsets to lines and columns.

use std::collections::HashMap;
use std::sync::Arc;

use crate::finding::Location;
use crate::source::{Source, Span};

/// The most bytes that one look-up reads, however long the file and its lines are.
const STRIDE: usize = 1024;

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Finds positions, reading each source at most once.
#[derive(Default)]
pub struct Positions {
    /// For each source, the position at every `STRIDE` bytes, as far as it has been read.
    milestones: HashMap<*const Source, Vec<Position>>,
}

impl Position {
    const FIRST: Self = Self { line: 1, column: 1 };

    fn after(self, bytes: &[u8]) -> Self {
        let characters = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count(),
                column: 1 + characters(&bytes[last + 1..]),
            },
            None => Self { column: self.column + characters(bytes), ..self },
        }
    }
}

impl Positions {
    pub fn start(&mut self, location: &Location) -> Position {
        self.at(&location.source, extent(location).start)
    }

    /// The position just after the location's last character.
    pub fn end(&mut self, location: &Location) -> Position {
        self.at(&location.source, extent(location).end)
    }

    fn at(&mut self, source: &Arc<Source>, offset: usize) -> Position {
        let bytes = source.text.as_bytes();
        let milestones =
            self.milestones.entry(Arc::as_ptr(source)).or_insert_with(|| vec![Position::FIRST]);
        let nearest = offset / STRIDE;
        for known in milestones.len() - 1..nearest {
            milestones.push(milestones[known].after(&bytes[known * STRIDE..][..STRIDE]));
        }
        milestones[nearest].after(&bytes[nearest * STRIDE..offset])
    }
}

/// A location's bytes: whole characters within the text, without the blank lines that end a block.
pub fn extent(location: &Location) -> std::ops::Range<usize> {
    let text = location.source.text.as_str();
    let start = text.floor_char_boundary(location.span.start as usize);
    let end = text.ceil_char_boundary(location.span.end as usize).max(start);
    let kept = start + text[start..end].trim_end().len();
    start..if text[kept..end].contains('\n') { kept } else { end }
}

/// A finding with no range of its own is about its file.
pub fn is_whole_file(location: &Location) -> bool {
    location.span == Span::default()
}
