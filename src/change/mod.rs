//! Old and new objects: which belong together, and what may not change between them.

mod identity;
mod pairing;
mod recreate;
pub mod stored;
pub mod wording;

pub use identity::Identity;
pub use pairing::{Objects, pair};
pub use recreate::{recreator, soften};
