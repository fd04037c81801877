//! Go's text templates with Sprig's commoner functions, over values of which some are unknown.
//!
//! Where it cannot be sure what Go would do, it stops with [`Stop::Unsupported`] and never guesses.
//!
//! Upstream: src/text/template in Go, and github.com/Masterminds/sprig.

mod execute;
mod functions;
mod lex;
mod parse;
#[cfg(test)]
mod tests;
mod value;

use std::sync::Arc;

pub use execute::{MissingKey, Output, UNKNOWN};
pub use functions::{is_function, normalize};
pub use parse::Template;
pub use value::{Absent, Map, Origin, Value};

/// Why a template gives no text.
#[derive(Clone, Debug)]
pub enum Stop {
    /// Go would not parse it, for this reason, at this offset.
    Syntax(String, usize),
    /// Go would fail for want of this key.
    Missing(Arc<Absent>),
    /// Go would fail for this reason.
    Failed(String),
    /// Which branch it takes depends on an unknown value.
    Unknown,
    /// It needs something that is not implemented, or more than its [`Budget`].
    Unsupported,
}

/// How much more work may be done, in about the bytes that it could write.
pub struct Budget(pub usize);

impl Budget {
    pub fn spend(&mut self, amount: usize) -> Result<(), Stop> {
        self.0 = self.0.saturating_sub(amount);
        if self.0 == 0 { Err(Stop::Unsupported) } else { Ok(()) }
    }
}
