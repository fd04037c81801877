//! The server's passes over a custom resource, in its order.
//!
//! [`decode`] makes the object what the server would store: it prunes, drops nulls, checks types
//! and defaults. [`validate`] then judges it: required fields, formats, value constraints and
//! combinators, set and map lists, embedded resources, the scale subresource, and what the CRD
//! says only in prose. Each of the two walks the object once.

mod combinators;
mod decode;
mod embedded;
mod formats;
mod immutable;
mod limits;
mod lists;
mod misplaced;
mod nested;
mod prose;
mod references;
mod required;
mod scale;
mod surplus;
mod validate;
pub mod wording;

pub use decode::decode;
pub use immutable::validate_update;
pub use nested::nested_objects;
pub use references::references;
pub use surplus::surplus_field;
pub use validate::{check_default, validate, with_generated_name};
