//! A Go type within itself, as a CRD's schema is within its `properties`.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::{Schema, Type};

type Build = Box<dyn FnOnce() -> Arc<Schema> + Send>;

/// It stands apart from a schema's children, so that a walk over those always ends. Only a walk
/// that a document leads may follow it.
pub struct Recursion {
    schema: LazyLock<Arc<Schema>, Build>,
    /// What the value may be in place of that type.
    pub alternative: Option<Type>,
}

impl Recursion {
    /// `build` is called on first use, since the type is not whole while its fields are built.
    pub fn new(
        build: impl FnOnce() -> Arc<Schema> + Send + 'static,
        alternative: Option<Type>,
    ) -> Self {
        Self { schema: LazyLock::new(Box::new(build)), alternative }
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

impl fmt::Debug for Recursion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Recursion").finish_non_exhaustive()
    }
}
