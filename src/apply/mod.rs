//! Old and new objects: which belong together, and what may not change between them.

mod pairing;
mod recreate;
pub mod stored;
mod unapplied_base;
mod unsent;

pub use pairing::{Objects, pair};
pub use recreate::{recreator, soften};
pub use unapplied_base::downgrade_if_base_unapplied;
pub use unsent::is_never_updated;
