//! Objects within an object. The server stores a free-form field unread, and a controller applies
//! it later, so what is wrong in it can only be a warning.

use foldhash::HashSet;

use super::{Apply, Operation};
use crate::catalog::{Lookup, Resolution};
use crate::finding::{Finding, Findings, Resource, Rule};
use crate::object::DocumentKind;
use crate::operator;
use crate::tree::Node;

/// Objects inside objects inside objects stop being checked here.
const MAX_DEPTH: usize = 8;

impl Apply<'_> {
    /// Adds the findings of the objects in a decoded one to its own.
    pub fn check_nested(self, object: Node, lookup: &Lookup, findings: &mut Findings) {
        if self.kind == DocumentKind::Object {
            self.check_below(object, lookup, 0, findings);
            findings.extend(operator::misspelled_composite(object, lookup));
        }
    }

    fn check_below(self, object: Node, lookup: &Lookup, depth: usize, findings: &mut Findings) {
        if depth == MAX_DEPTH {
            return;
        }
        let mut of_nested = Vec::new();
        let (objects, rules) = match self.schema {
            Resolution::Custom(schema, _) => (
                operator::nested_objects(object, schema),
                Some(self.cluster.packs.rules_for(schema)),
            ),
            Resolution::Missing => (operator::known_nested_objects(object), None),
            _ => return,
        };
        for nested in objects {
            let (mut inner, mut found) = (nested.to_document(), Findings::default());
            let schema = &lookup.resolve(inner.root(), self.cluster.target(), &mut found);
            if matches!(schema, Resolution::Missing) {
                found.extend(lookup.suggest_nested_type(inner.root()));
            }
            let apply = Apply { schema, cluster: self.cluster.without_policies(), ..self };
            found.extend(apply.check(&mut inner, Operation::Create));
            apply.check_below(inner.root(), lookup, depth + 1, &mut found);
            if rules.is_some_and(|rules| rules.is_partial_object(nested)) {
                found.retain(holds_for_a_part);
            }
            of_nested.extend(found.into_iter().filter_map(|finding| as_nested(finding, nested)));
        }
        if !of_nested.is_empty() {
            // The server does judge the metadata of what the schema calls an embedded resource.
            let reported: HashSet<_> = findings.iter().map(|finding| &finding.location).collect();
            of_nested.retain(|finding| !reported.contains(&finding.location));
            findings.extend(of_nested);
        }
    }
}

/// Patches may yet add any field, and replace any value.
fn holds_for_a_part(finding: &Finding) -> bool {
    use Rule::*;
    matches!(finding.rule, UnknownField | TypeMismatch | UnknownApi | RemovedApi | DeprecatedApi)
}

fn as_nested(mut finding: Finding, nested: Node) -> Option<Finding> {
    let inner_path = finding.path.take().unwrap_or_default();
    // Whatever applies a template usually names it.
    if finding.rule == Rule::MissingField
        && matches!(inner_path.as_str(), "metadata" | "metadata.name")
    {
        return None;
    }
    let separator = if inner_path.is_empty() || inner_path.starts_with('[') { "" } else { "." };
    finding.path = Some(format!("{}{separator}{inner_path}", nested.path()));
    if let Some(fix) = &mut finding.fix {
        fix.is_safe = false;
    }
    let resource = Resource::of(nested);
    finding.downgrade(format!(
        "in the embedded {resource}, which is judged only when it is applied itself"
    ));
    Some(finding)
}
