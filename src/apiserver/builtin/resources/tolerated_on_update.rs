//! Fields that the server refuses in a new object, but lets pass in a change to an old one.

use super::service;
use crate::apiserver::rules::Pair;
use crate::finding::{Findings, Place, Rule, Severity};
use crate::object::Field;

/// Turns the errors for such fields into warnings.
pub fn excuse(kind: &str, object: Pair, findings: &mut Findings) {
    let fields = match kind {
        "Service" => service::dropped_by_change(object.get("spec")),
        "Ingress" => class_annotation(object).into_iter().collect(),
        _ => return,
    };
    if fields.is_empty() {
        return;
    }
    let places: foldhash::HashSet<_> =
        fields.into_iter().map(|field| Place::from(field).location.span.range()).collect();
    for finding in findings.iter_mut() {
        if matches!(finding.rule, Rule::ForbiddenField | Rule::ConflictingFields)
            && places.contains(&finding.location.span.range())
        {
            finding.severity = finding.severity.min(Severity::Warning);
            let note = format!("the server takes this in a change, but not in a new {kind}");
            finding.notes.push(note);
        }
    }
}

/// The annotation is compared with `ingressClassName` only when an Ingress is created.
fn class_annotation(ingress: Pair<'_>) -> Option<Field<'_>> {
    let annotation = ingress.get("metadata").get("annotations").get("kubernetes.io/ingress.class");
    let old_class = ingress.old.at(&["spec", "ingressClassName"]);
    let was_valid =
        !old_class.is_set() || !annotation.old.is_set() || old_class.str() == annotation.old.str();
    annotation.new.present().filter(|_| was_valid)
}
