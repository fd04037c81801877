//! The server's passes over a custom resource, in its order.
//!
//! [`decode`] makes the object what the server would store: it prunes, drops nulls, checks types
//! and defaults. [`validate`] then judges it: required fields, formats, value constraints and
//! combinators, set and map lists, embedded resources, the scale subresource, and what the CRD
//! says only in prose. Each of the two walks the object once.

mod cel_rules;
mod combinators;
mod embedded;
mod formats;
mod limits;
mod lists;
mod prose;
mod references;
mod required;
mod scale;
mod validate;

pub use cel_rules::{check_rules, check_validations, check_value};
pub use references::references;
pub use validate::{check_default, validate, with_generated_name};
