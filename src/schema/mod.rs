//! One model for CRDs, OpenAPI and JSON Schema.

mod model;

use std::sync::Arc;

pub use model::{Additional, Constraints, KindSchema, ListType, Origin, Properties, Schema, Type};

use crate::finding::{Finding, Findings};
use crate::yaml::Node;

/// A CRD of either API version, read for checking objects.
#[derive(Debug)]
pub struct Definition {
    pub versions: Vec<Arc<KindSchema>>,
}

impl Definition {
    /// Fails with an `unusable-schema` finding.
    pub fn read(crd: Node) -> Result<Self, Box<Finding>> {
        Ok(Self { versions: Vec::new() })
    }

    /// The schema for an object's `apiVersion`. Reports a version that is unknown, unserved or deprecated.
    pub fn schema_for(&self, object: Node, findings: &mut Findings) -> Option<Arc<KindSchema>> {
        None
    }
}
