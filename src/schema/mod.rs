//! One model for CRDs, OpenAPI and JSON Schema.

mod definition;
mod model;
mod read;

pub use definition::Definition;
pub use model::{
    Additional, Constraints, KindSchema, ListType, Origin, Properties, Scale, Schema, Type,
};
