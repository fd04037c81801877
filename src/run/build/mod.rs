//! The build stage: from a unit to its objects.
//!
//! A render runs here for all units at once, since the index needs the CRDs that it prints. A text
//! becomes objects only as `admit` asks for them, so that one document's tree is held at a time.

mod documents;
mod render;

pub use documents::{Built, Documents};
pub use render::{render, render_base};
