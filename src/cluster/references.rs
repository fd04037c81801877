//! `name` references whose target is in none of the checked files: those that a change has broken,
//! and on request all.

use foldhash::HashSet;

use crate::apiserver::Cluster;
use crate::finding::{Finding, Resource, Rule};
use crate::object::TypeMeta;
use crate::operator;
use crate::schema::KindSchema;
use crate::text;
use crate::tree::Node;

/// Each target is a kind and a name. Namespaces are not compared, since overlays set them.
#[derive(Clone, Default)]
pub struct References {
    defined: Vec<(String, String)>,
    /// Those in files that may not be quoted, and so not suggested.
    defined_outside: Vec<(String, String)>,
    wanted: Vec<((String, String), Finding)>,
}

/// Which references are followed.
#[derive(Clone, Copy)]
pub struct Sought<'a> {
    pub wants_all: bool,
    /// Those to these targets always are, since the base had them.
    pub removed: &'a HashSet<(String, String)>,
}

impl References {
    pub fn add_target(&mut self, object: Node) {
        let name = object.str_at(&["metadata", "name"]);
        let defined =
            if object.source().is_outside { &mut self.defined_outside } else { &mut self.defined };
        defined.extend(name.map(|name| (TypeMeta::of(object).kind.to_owned(), name.to_owned())));
    }

    pub fn add_references(
        &mut self,
        object: Node,
        kind: &KindSchema,
        cluster: Cluster,
        sought: Sought,
    ) {
        for reference in operator::references(object, kind, cluster) {
            let Some(name) = reference.name.as_str().filter(|_| !reference.name.is_opaque()) else {
                continue;
            };
            let target = (reference.kind.clone(), name.to_owned());
            let was_removed = sought.removed.contains(&target);
            if !was_removed && !sought.wants_all {
                continue;
            }
            let message = format!(
                "no {} named {} is in the checked files",
                reference.kind,
                reference.name.show()
            );
            let mut finding = if was_removed {
                Finding::warning(Rule::BrokenReference, reference.name, message)
                    .note("it was there before this change")
            } else {
                Finding::warning(Rule::DanglingReference, reference.name, message)
            };
            finding = finding.help(if reference.takes_external {
                "add the object, or use `external` for one that is managed elsewhere"
            } else {
                "add the object, or name another"
            });
            finding.resource = Some(Resource::of(object));
            self.wanted.push((target, finding));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.defined.is_empty() && self.defined_outside.is_empty() && self.wanted.is_empty()
    }

    pub fn merge(&mut self, other: Self) {
        self.defined.extend(other.defined);
        self.defined_outside.extend(other.defined_outside);
        self.wanted.extend(other.wanted);
    }

    pub fn dangling(self) -> Vec<Finding> {
        /// Each suggestion searches every name.
        const SUGGESTIONS: usize = 100;
        let defined: HashSet<_> = self.defined.iter().chain(&self.defined_outside).collect();
        let mut dangling: Vec<_> =
            self.wanted.into_iter().filter(|(target, _)| !defined.contains(target)).collect();
        dangling.sort_by(|(_, one), (_, other)| one.order(other));
        let advised =
            dangling.into_iter().enumerate().map(|(position, ((kind, name), finding))| {
                let names = self
                    .defined
                    .iter()
                    .filter(|(known, _)| *known == kind)
                    .map(|(_, name)| name.as_str());
                match (position < SUGGESTIONS).then(|| text::nearest(&name, names)).flatten() {
                    Some(nearest) => finding.help(format!("did you mean \"{}\"?", nearest.word)),
                    None => finding,
                }
            });
        advised.collect()
    }
}
