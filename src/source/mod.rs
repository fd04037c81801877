//! Files' bytes, from a folder, a git revision or standard input.

mod text;

pub use text::{Encoding, Source, Span};
