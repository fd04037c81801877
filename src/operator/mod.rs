//! What operators enforce beyond the API server: packs, `Immutable.` markers and nested objects.

mod immutable;
mod nested;
mod pack_rules;

pub use immutable::check_immutable;
pub use nested::nested_objects;
pub use pack_rules::check_pack_rules;
