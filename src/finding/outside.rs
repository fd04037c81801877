//! Keeps files outside the checked repository from being quoted.

use std::sync::Arc;

use super::{Finding, Location, Related};
use crate::source::{Source, Span};

impl Finding {
    /// The finding with only its rule and line, if its words may come from a file outside the
    /// repository. A CRD or a pack there may still set a rule, so citing one is no reason.
    pub(crate) fn concealed(self) -> Self {
        let shows_outside = |it: &Related| !it.is_constraint && it.location.source.is_outside;
        let (message, location) = if self.location.source.is_outside {
            ("the mistake is in a file outside the repository", line_only(&self.location))
        } else if self.related.iter().any(shows_outside) {
            ("the mistake involves a file outside the repository", self.location.clone())
        } else {
            return self;
        };
        Self::new(self.severity, self.rule, location, message)
            .help("such a file is not quoted unless the command line names its real path")
    }
}

/// The same line of a text that has nothing but line breaks.
fn line_only(location: &Location) -> Location {
    let Location { source, span } = location;
    let before = source.text.get(..span.start as usize).unwrap_or_default();
    let text = "\n".repeat(before.matches('\n').count());
    let span = Span::new(text.len(), text.len());
    let blank = Source::new(&source.path, text);
    let blank = Source { variant: source.variant.clone(), is_outside: true, ..blank };
    Location::new(&Arc::new(blank), span)
}
