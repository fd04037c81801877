//! A file that gives no text, as a finding.

use super::{Finding, Location, Rule};
use crate::source::ReadError;

impl Finding {
    /// `None` where the file itself is not at fault.
    pub(crate) fn of_unreadable(error: &ReadError) -> Option<Self> {
        let ReadError::Encoding { path, .. } = error else { return None };
        let place = Location::of_file(path);
        Some(Self::error(Rule::YamlSyntax, place, error.to_string()).help("save it as UTF-8"))
    }
}
