//! The server's checks of a decoded custom resource.
//!
//! [`validate()`] walks the object once, for required fields, formats, value constraints and
//! combinators, set and map lists, embedded resources and the scale subresource. [`check_rules`]
//! then runs its CEL rules.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/registry/customresource/strategy.go (Validate).

mod cel_rules;
mod combinators;
mod embedded;
mod formats;
mod limits;
mod lists;
pub mod references;
mod required;
mod scale;
mod validate;

pub use cel_rules::{check_rules, check_validations, check_value, evaluate};
pub use limits::suggest_value;
pub use validate::{check_default, validate};
