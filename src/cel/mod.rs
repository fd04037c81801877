//! Kubernetes' CEL: syntax, types, the library, and evaluation.

pub mod engine;
mod environment;
mod library;
pub mod names;
pub mod syntax;
pub mod typing;

pub use environment::Environment;
