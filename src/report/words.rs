//! Wording that several formats share.

use std::fmt::Display;
use std::path::Path;

use super::Summary;
use crate::finding::Related;
use crate::source::Source;
use crate::text::{counted, for_terminal};

/// The most characters in one line of a message.
const MAX_LINE: usize = 1000;

pub fn clipped(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Any text as one harmless line of bounded length.
pub fn line(text: &str) -> String {
    for_terminal(&clipped(text, MAX_LINE)).into_owned()
}

/// A path, with the revision or rendering where the text is not the file's own.
pub fn file_name(path: &Path, source: &Source) -> String {
    match &source.variant {
        Some(variant) => format!("{} ({variant})", path.display()),
        None => path.display().to_string(),
    }
}

/// `file:position`, with a revision after it so that a terminal still links to the file. The lines
/// of rendered text are not the file's, so there the link is broken on purpose.
pub fn place(path: &Path, source: &Source, position: impl Display) -> String {
    match &source.variant {
        Some(revision) if !source.is_rendered => {
            format!("{}:{position} ({revision})", path.display())
        }
        _ => format!("{}:{position}", file_name(path, source)),
    }
}

/// A related place in a sentence, where `place` is its `file:line`.
pub fn citation(related: &Related, place: &str) -> String {
    match related.message.as_str() {
        "" if related.is_constraint => format!("required by {place}"),
        "" => format!("see {place}"),
        message => format!("{message} ({place})"),
    }
}

impl Summary {
    /// "2 errors and 1 warning"
    pub(super) fn verdict(&self, failures: &[String]) -> String {
        if !failures.is_empty() {
            let (errors, warnings) =
                (counted(self.errors, "error"), counted(self.warnings, "warning"));
            return format!("The run is incomplete, with {errors} and {warnings} so far");
        }
        match (self.errors, self.warnings) {
            (0, 0) => "No problems".into(),
            (errors, 0) => counted(errors, "error"),
            (0, warnings) => counted(warnings, "warning"),
            (errors, warnings) => {
                format!("{} and {}", counted(errors, "error"), counted(warnings, "warning"))
            }
        }
    }

    /// "in 3 resources from 2 files (1 ignored)"
    pub(super) fn scope(&self, fixable: usize) -> String {
        let remarks = [
            (fixable, "fixable with --fix"),
            (self.skipped, "skipped with no schema"),
            (self.ignored, "ignored"),
            (self.omitted, "not shown"),
        ];
        let remarks = remarks.iter().filter(|(count, _)| *count > 0);
        let remarks: Vec<_> = remarks.map(|(count, what)| format!("{count} {what}")).collect();
        let (resources, files) = (counted(self.resources, "resource"), counted(self.files, "file"));
        if remarks.is_empty() {
            format!("in {resources} from {files}")
        } else {
            format!("in {resources} from {files} ({})", remarks.join(", "))
        }
    }

    pub(super) fn sentence(&self, failures: &[String]) -> String {
        format!("{} {}", self.verdict(failures), self.scope(0))
    }
}
