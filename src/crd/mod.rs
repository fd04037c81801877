//! CRDs as manifests: what the server refuses in one, and in a change to one.

mod names;

pub use names::{Names, name_conflicts};

use crate::context::Context;
use crate::finding::Findings;
use crate::yaml::{Document, Node};

/// Decodes and judges a CustomResourceDefinition, all but its generic metadata.
pub fn check(crd: &mut Document, context: Context, findings: &mut Findings) {}

/// Judges the change between two decoded CRDs.
pub fn check_update(new: Node, old: Node, context: Context, findings: &mut Findings) {}
