//! Kubernetes' CEL: syntax, types, the library, and the evaluation of rules.

mod engine;
mod library;
pub mod names;
mod rules;
pub mod syntax;
pub mod typing;
mod validation;

pub use rules::{check_rules, check_validations, check_value};
pub use validation::Validation;
