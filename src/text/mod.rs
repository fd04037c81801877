//! Words for messages: quoting, lists, "did you mean", and escaping for a terminal.

mod escape;
mod suggest;
mod words;

pub use escape::{escape_except, for_terminal, is_unsafe, opens_command};
pub use suggest::{Suggestion, nearest};
pub use words::{code, counted, is_clipped, listed, quoted};
