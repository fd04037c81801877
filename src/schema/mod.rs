//! One model for CRDs, OpenAPI and JSON Schema.

mod definition;
pub mod go_types;
pub mod json_schema;
mod model;
pub mod openapi;
mod read;

pub use definition::Definition;
pub use model::{
    Additional, Constraints, KindSchema, ListType, Origin, Properties, Scale, Schema, Type,
};
