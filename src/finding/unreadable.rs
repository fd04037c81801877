//! A file that gives no text, as a finding.

use std::path::Path;

use super::{Finding, Location, Rule};
use crate::source::ReadError;

impl Finding {
    /// `None` where the file itself is not at fault.
    pub(crate) fn of_unreadable(error: &ReadError) -> Option<Self> {
        let ReadError::Encoding { path, .. } = error else { return None };
        let place = Location::of_file(path);
        Some(Self::error(Rule::YamlSyntax, place, error.to_string()).help("save it as UTF-8"))
    }

    /// For a file that should have given a schema.
    pub(crate) fn of_unreadable_schema(path: &Path, error: &ReadError) -> Self {
        Self::of_unreadable(error).unwrap_or_else(|| {
            Self::error(Rule::UnusableSchema, Location::of_file(path), error.to_string())
        })
    }
}
