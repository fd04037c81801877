//! The policies that a push changes. They judge the objects that it leaves alone, too.

use std::path::PathBuf;

use foldhash::HashSet;

use super::{PolicyIndex, ScopeId};
use crate::apiserver::{Dependencies, Held, sets_rules};
use crate::finding::Finding;
use crate::run::Run;
use crate::run::build::BuiltRoot;
use crate::run::index::base::BaseState;
use crate::tree::Node;

#[derive(Default)]
pub struct Changed {
    /// Those of the policies, or of the policies that changed bindings are for.
    names: HashSet<String>,
    /// The files that they are written in.
    files: HashSet<PathBuf>,
    /// A parameter or a Namespace's label may bear on any policy.
    bears_on_all: bool,
}

impl Changed {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    fn add(&mut self, object: Node) {
        let name = object.str_at(&["spec", "policyName"]).or(object.str_at(&["metadata", "name"]));
        self.names.extend(name.map(String::from));
        self.files.extend(object.document().sources().map(|source| source.path.clone()));
        self.bears_on_all |= !sets_rules(object);
    }

    /// Whether a finding in an unchanged object may be due to the change.
    pub fn may_cause(&self, finding: &Finding) -> bool {
        let Some(policy) = &finding.policy else { return false };
        let mut cited = finding.related.iter().filter(|related| related.is_constraint);
        self.bears_on_all
            || self.names.contains(&policy.name)
            || cited.any(|it| self.files.contains(&it.location.source.path))
    }
}

/// `given` are the objects of `--policies`, which may lie in the repository too.
pub fn mark(
    index: &mut PolicyIndex,
    run: Run,
    roots: &[BuiltRoot],
    base: &BaseState,
    given: &[&Held],
    dependencies: &Dependencies,
) {
    let Some(files) = run.scope.changed_files() else { return };
    let is_in_changed_file = |held: &&Held| files.contains(&held.document.source().path);
    let of_files: HashSet<ScopeId> = index.of_files.values().copied().collect();
    for (position, scope) in index.scopes.iter_mut().enumerate() {
        let own = scope
            .namespaces
            .iter()
            .chain(&scope.others)
            .filter(|_| of_files.contains(&ScopeId(position)));
        for held in own.chain(given.iter().copied()).filter(is_in_changed_file) {
            scope.changed.add(held.document.root());
        }
    }
    for built in roots {
        let scope = index.scope_of_root(built);
        for object in
            built.build.objects.iter().filter(|it| !it.is_uncertain).map(|it| it.document.root())
        {
            let has_say = sets_rules(object) || dependencies.includes(object);
            if has_say && base.in_build(built.id, object).is_none_or(|old| old.root() != object) {
                index.scopes[scope.0].changed.add(object);
            }
        }
    }
}
