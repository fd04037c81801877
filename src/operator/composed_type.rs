//! The kind that a Crossplane Composition is for, which the server takes for any text.

use crate::catalog::Lookup;
use crate::finding::{Finding, Severity};
use crate::object::{TypeMeta, is_of_type};
use crate::text::code;
use crate::tree::Node;

/// The XRD may be in another repository, so only a near miss of one that is at hand counts.
pub fn misspelled_composite(object: Node, lookup: &Lookup) -> Option<Finding> {
    if !is_of_type(object, "apiextensions.crossplane.io", "Composition") {
        return None;
    }
    let reference = object.at(&["spec", "compositeTypeRef"]).filter(|it| !it.holds_opaque())?;
    let meta = TypeMeta::of(reference);
    if lookup.crd(meta).is_some() {
        return None;
    }
    let mut finding = lookup.suggest_nested_type(reference)?;
    finding.severity = Severity::Warning;
    finding.message = format!("no XRD at hand defines {} in {}", code(meta.kind), code(meta.group));
    // The field is immutable.
    finding.fix.iter_mut().for_each(|fix| fix.is_safe = false);
    Some(finding.note("Crossplane stores such a Composition, and never uses it"))
}
