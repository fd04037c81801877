//! One model for CRDs, OpenAPI and JSON Schema.

mod definition;
mod facts;
mod format;
pub mod go_types;
pub mod json_schema;
mod model;
pub mod openapi;
mod properties;
mod prose;
mod read;
mod recursion;
mod validation;
mod validator;

pub use definition::Definition;
pub use facts::Facts;
pub use format::{Format, parse_duration};
pub use model::{
    Additional, Constraints, KindSchema, ListType, Origin, PatchStrategy, Scale, Schema, Type,
};
pub use properties::Properties;
pub use prose::{Group, Marker};
pub use recursion::Recursion;
pub use validation::Validation;
pub use validator::{Compiled, ConstraintEvaluator, Evaluation, Unjudged, Violation, truncated};
