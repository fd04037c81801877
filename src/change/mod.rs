//! Old and new objects: which belong together, and what may not change between them.

mod doubt;
mod identity;
mod pairing;
mod recreate;
pub mod stored;
mod unsent;
pub mod wording;

pub use doubt::allow_for_doubt;
pub use identity::Identity;
pub use pairing::{Objects, pair};
pub use recreate::{recreator, soften};
pub use unsent::is_never_updated;
