//! One model for CRDs, OpenAPI and JSON Schema.

mod definition;
mod explain;
mod facts;
mod format;
pub mod go_types;
pub mod json_schema;
mod model;
pub mod openapi;
mod properties;
mod prose;
mod read;
mod validator;

pub use definition::Definition;
pub use explain::explain;
pub use facts::Facts;
pub use format::{Format, parse_duration};
pub use model::{Additional, Constraints, KindSchema, ListType, Origin, Scale, Schema, Type};
pub use properties::Properties;
pub use prose::{Group, Marker};
pub use validator::{Breach, Compiled, Judge, Judgement, Unjudged, truncated};
