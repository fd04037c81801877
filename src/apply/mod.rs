//! What an apply does with a manifest: which earlier object it meets, and what is sent.

mod changed_patch;
mod check;
mod delivery;
mod nested;
mod pairing;
mod recreate;
pub mod stored;
mod unapplied_base;
mod unsent;

pub use check::{Apply, Operation};
pub use delivery::Delivery;
pub use pairing::{Objects, pair};
pub use recreate::allow_for_recreation;
pub use unsent::is_never_updated;
