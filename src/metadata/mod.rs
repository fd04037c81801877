//! ObjectMeta, and the grammars of names and labels.

use crate::context::Context;
use crate::finding::Findings;
use crate::yaml::Node;

/// Judges the decoded `metadata` of an object of any kind, by that kind's rule for names.
/// `namespaced` is `None` where the kind's scope is unknown.
pub fn check(object: Node, namespaced: Option<bool>, context: Context, findings: &mut Findings) {}
