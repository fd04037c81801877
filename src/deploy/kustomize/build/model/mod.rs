//! What the steps work on and with: objects, ways to select them, and ways to name their fields.

pub mod configuration;
mod defaults;
pub mod field_path;
pub mod field_spec;
pub mod id;
mod label_selector;
pub mod object;
pub mod objects;
pub mod openapi;
pub mod pattern;
pub mod selector;
pub mod twins;
