//! What an apply does with a manifest: which earlier object it meets, and what is sent.

mod changed_patch;
mod check;
mod nested;
mod pairing;
mod recreate;
pub mod stored;
mod unapplied_base;
mod unsent;

pub use check::{Apply, Operation};
pub use pairing::{Objects, pair};
pub use recreate::{recreator, soften};
