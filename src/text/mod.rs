//! Words for messages: quoting, lists, "did you mean", and escaping for a terminal; and searching and comparing.

mod compare;
mod escape;
mod marks;
mod suggest;
mod words;

pub use compare::same_bytes;
pub use escape::{escape_except, for_terminal, is_unsafe, opens_command};
pub use marks::Marks;
pub use suggest::{Suggestion, nearest};
pub use words::{code, counted, is_clipped, listed, quoted};
