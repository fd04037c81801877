//! Old and new objects: what may not change between them.

pub mod wording;
