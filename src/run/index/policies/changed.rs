//! The policies that a push changes. They judge the objects that it leaves alone, too.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::{PolicyIndex, ScopeId};
use crate::apiserver::{Dependencies, Held, sets_rules};
use crate::finding::{Finding, Findings};
use crate::object::{Field, TypeMeta};
use crate::run::Run;
use crate::run::build::BuiltRoot;
use crate::run::given_policies::objects_in;
use crate::run::index::base::BaseState;
use crate::run::scan::rules;
use crate::source::{self, Source};
use crate::tree::{Document, Node};
use crate::yaml;

#[derive(Default)]
pub struct Changed {
    /// Those of the policies, or of the policies that changed bindings are for.
    names: HashSet<String>,
    /// The files that they are written in.
    files: HashSet<PathBuf>,
    /// Those whose labels or LimitRanges have changed, which may bear on any policy there.
    namespaces: HashSet<String>,
    /// So may a parameter, anywhere.
    bears_on_all: bool,
}

impl Changed {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    fn add(&mut self, object: Node) {
        let (name, spec) = (object.str_at(&["metadata", "name"]), Field::from(object).get("spec"));
        let excepted = spec
            .get("exceptions")
            .items()
            .filter_map(|it| it.get("policyName").str().rsplit('/').next());
        let referred = spec.get("policyRefs").items().map(|it| it.get("name").str());
        self.names.extend(
            excepted
                .chain(referred)
                .chain(name)
                .chain([spec.get("policyName").str()])
                .map(String::from),
        );
        self.files.extend(object.document().sources().map(|source| source.path.clone()));
        match TypeMeta::of(object).kind {
            "Namespace" => self.namespaces.extend(name.map(String::from)),
            "LimitRange" => drop(self.namespaces.insert(namespace_of(object).into())),
            _ => self.bears_on_all |= !sets_rules(object),
        }
    }

    /// Whether a finding in an unchanged object may be due to the change.
    pub fn may_cause(&self, finding: &Finding, object: Node) -> bool {
        let Some(policy) = &finding.policy else { return false };
        let mut cited = finding.related.iter().filter(|related| related.is_constraint);
        self.bears_on_all
            || self.namespaces.contains(namespace_of(object))
            || self.names.contains(&policy.name)
            || cited.any(|it| self.files.contains(&it.location.source.path))
    }
}

fn namespace_of(object: Node<'_>) -> &str {
    object.str_at(&["metadata", "namespace"]).unwrap_or("default")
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
    // An exception or a LimitRange that has gone may have been what let an object pass.
    for earlier in earlier_reliefs(run) {
        index.scopes.iter_mut().for_each(|scope| scope.changed.add(earlier.root()));
    }
    for built in roots {
        let scope = index.scope_of_root(built);
        for object in
            built.build.objects.iter().filter(|it| !it.is_uncertain).map(|it| it.document.root())
        {
            let has_say = sets_rules(object) || dependencies.includes(object);
            if has_say
                && base.in_build(built.id, object.document()).is_none_or(|old| old.root() != object)
            {
                index.scopes[scope.0].changed.add(object);
            }
        }
    }
}

/// The exceptions and LimitRanges that the changed files held, and no longer hold as they were.
fn earlier_reliefs(run: Run) -> Vec<Document> {
    let Some(comparison) = run.comparison else { return Vec::new() };
    let reliefs_in = |source: Option<Arc<Source>>| -> Vec<Document> {
        let sources =
            source.into_iter().filter(|it| !it.is_outside && rules::are_mentioned(&it.text));
        let objects = sources
            .flat_map(|it| yaml::documents(&it, &mut Findings::default()))
            .flat_map(objects_in);
        objects
            .filter(|it| matches!(TypeMeta::of(it.root()).kind, "LimitRange" | "PolicyException"))
            .collect()
    };
    let mut gone = Vec::new();
    for file in
        run.scope.changed_files().into_iter().flatten().filter(|it| source::is_manifest_name(it))
    {
        let (old, new) =
            (reliefs_in(comparison.files().text(file).ok()), reliefs_in(run.files.text(file).ok()));
        gone.extend(old.into_iter().filter(|old| new.iter().all(|new| new.root() != old.root())));
    }
    gone
}
