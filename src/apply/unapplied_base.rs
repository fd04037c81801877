//! Where the old manifest may not be what the cluster holds, a change is not sure to be refused.

use std::collections::BTreeSet;

use super::stored::is_stored;
use super::unsent::is_never_updated;
use crate::finding::{Findings, Rule, Severity};
use crate::tree::Node;

/// Turns doubtful `changes` into warnings. `faults` are those of `old`, read with the new one's schema.
pub fn downgrade_if_base_unapplied(
    changes: &mut Findings,
    new: Node,
    old: Node,
    faults: &Findings,
    is_built_in: bool,
) {
    if changes.is_empty() {
        return;
    }
    let has_moved = old.get("apiVersion") != new.get("apiVersion");
    let may_be_refused = faults.has_errors() && !has_moved && !is_stored(old);
    let errors = faults.iter().filter(|fault| fault.severity == Severity::Error);
    let faulty: BTreeSet<_> = errors.filter_map(|fault| fault.path.as_deref()).collect();
    // A CRD may have been looser once, so there only a fault in the changed field itself counts.
    let holds_fault = |path: &str| {
        let mut below = faulty.range(path..).map_while(|fault| fault.strip_prefix(path));
        below.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let has_variable_name =
        new.str_at(&["metadata", "name"]).is_some_and(|name| name.contains("${"));
    for change in changes.iter_mut().filter(|finding| finding.rule == Rule::ImmutableField) {
        let doubt = if has_variable_name {
            "the name holds a variable, so this may be another object"
        } else if is_never_updated(old) {
            "the earlier manifest was marked to get no updates, so the cluster may hold other values"
        } else if faults.has_errors() && has_moved && !is_built_in {
            "the earlier manifest does not fit this `apiVersion`, so a conversion may give it other values"
        } else if may_be_refused && (is_built_in || change.path.as_deref().is_some_and(holds_fault))
        {
            "the earlier manifest has errors of its own, so it may never have been applied"
        } else {
            continue;
        };
        change.downgrade(doubt);
    }
}
