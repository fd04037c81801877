//! A file's text, and ranges in it.

use std::path::{Path, PathBuf};

/// How a file was encoded before it became UTF-8 text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    /// Some bytes were replaced with U+FFFD, so the text cannot be written back.
    Lossy,
}

/// The decoded text of one file, without its byte order mark.
// Threads share one. The first two fields keep `text` off the cache line of its reference counts.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Source {
    /// The path as reached from the command line.
    pub path: PathBuf,
    /// Set where the text is not what `path` holds on disk: a git revision, or `rendered`.
    pub variant: Option<String>,
    pub text: String,
    /// Whether a render puts its values in a Secret, which the text itself may not show.
    pub(crate) feeds_secret: bool,
    /// In a chart's values, the one value that is known not to go into a Secret.
    pub(crate) only_public: Option<Span>,
    pub encoding: Encoding,
    /// Whether a program printed it, so that its lines are in no file.
    pub(crate) is_rendered: bool,
    /// Whether the file lies outside the checked repository, so that nothing of it may be shown.
    pub(crate) is_outside: bool,
}

impl Source {
    pub fn new(path: impl AsRef<Path>, text: impl Into<String>) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            text: text.into(),
            feeds_secret: false,
            only_public: None,
            encoding: Encoding::Utf8,
            variant: None,
            is_rendered: false,
            is_outside: false,
        }
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }
}

/// A range of bytes in a [`Source`]. The file size limit keeps offsets within 31 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}
