//! Finds the schema for a group, version and kind.

mod crds;
pub mod defined;
pub mod embedded;
mod header;
mod load;
pub mod lock;
mod misspelled;
pub mod projects;
mod schema_files;

use std::path::Path;
use std::sync::Arc;

pub use crds::{Crd, CrdSet};
pub use header::{DEFINING_KINDS, changed_kinds, mentions_crd};
pub use load::{Loaded, load, load_bytes};
pub use schema_files::SchemaFiles;

use crate::finding::{Finding, Findings, Rule, Severity};
use crate::object::TargetRelease;
use crate::object::TypeMeta;
use crate::schema::{KindSchema, Origin};
use crate::tree::Node;

/// The schemas that a run is given, beside the built-in ones and those of the checked tree.
#[derive(Default)]
pub struct Catalog {
    /// From `--crds` and then the config. The first that has a kind wins.
    pub given: Vec<Arc<Loaded>>,
    pub imported: Option<Arc<Loaded>>,
    /// Where the imported CRDs came from.
    pub lock: Arc<lock::Lock>,
    pub schema_files: Arc<SchemaFiles>,
}

/// The CRDs among a repository's own files. Finding them may take a search, so it waits until they are needed.
pub trait TreeCrds: Sync {
    fn crds(&self) -> &CrdSet;

    /// Those of the one pinned chart that installs a kind.
    fn installed_by_chart(&self, _: TypeMeta) -> Option<&CrdSet> {
        None
    }

    /// Those of a pinned chart that has a kind, though the cluster may get it from elsewhere.
    fn offered_by_chart(&self, _: TypeMeta) -> Option<&CrdSet> {
        None
    }
}

/// The catalog as one manifest sees it.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    catalog: &'a Catalog,
    tree: &'a dyn TreeCrds,
    manifest: &'a Path,
    /// The CRDs that the manifest's own build has changed.
    built: Option<&'a CrdSet>,
}

/// How an object is to be checked.
pub enum Resolution<'a> {
    BuiltIn(Arc<KindSchema>),
    /// With the file that the schema came from, where one did.
    Custom(Arc<KindSchema>, Option<&'a Path>),
    /// The object is itself a CRD.
    Definition,
    /// The API is not served, and a finding says so.
    NotServed,
    /// Its schema cannot be used, which is reported once for all objects. A CRD keeps its own problem.
    Unusable(Option<Box<Finding>>),
    Missing,
}

impl Resolution<'_> {
    pub fn kind(&self) -> Option<&Arc<KindSchema>> {
        match self {
            Self::BuiltIn(kind) | Self::Custom(kind, _) => Some(kind),
            _ => None,
        }
    }

    /// `None` where the kind's scope is unknown.
    pub fn is_namespaced(&self) -> Option<bool> {
        match self {
            Self::Definition => Some(false),
            _ => self.kind()?.namespaced,
        }
    }
}

impl Catalog {
    pub fn lookup<'a>(&'a self, tree: &'a dyn TreeCrds, manifest: &'a Path) -> Lookup<'a> {
        Lookup { catalog: self, tree, manifest, built: None }
    }
}

impl<'a> Lookup<'a> {
    pub fn in_build(self, changed_crds: &'a CrdSet) -> Self {
        Self { built: Some(changed_crds), ..self }
    }

    pub fn resolve(
        &self,
        object: Node,
        target: TargetRelease,
        findings: &mut Findings,
    ) -> Resolution<'a> {
        let meta = TypeMeta::of(object);
        if crate::object::is_crd(object) {
            embedded::schema_for(object, target, findings);
            return Resolution::Definition;
        }
        let dumped = || self.catalog.schema_files.find(meta.group, meta.version, meta.kind);
        // A CRD may add a kind to a built-in group, so what the embedded schemas say against an API waits.
        let mut objections = Findings::default();
        let embedded = embedded::schema_for(object, target, &mut objections);
        // What the user gives outranks what is embedded, which is how a later release is checked.
        match embedded::is_builtin_group(meta.group).then(dumped).flatten() {
            Some(Ok(schema)) if schema.origin == Origin::BuiltIn => {
                findings.extend(
                    objections.into_iter().filter(|finding| finding.rule == Rule::DeprecatedApi),
                );
                return Resolution::BuiltIn(schema);
            }
            Some(Err(problem)) => return Resolution::Unusable(Some(problem)),
            _ => {}
        }
        if let Some(schema) = embedded {
            findings.extend(objections);
            return Resolution::BuiltIn(schema);
        }
        if let Some(crd) = self.crd(meta) {
            let schema = crd.definition().map(|definition| definition.schema_for(object, findings));
            defined::advise_on_version(object, findings);
            return match schema {
                Some(Some(schema)) => Resolution::Custom(schema, Some(crd.path())),
                Some(None) => Resolution::NotServed,
                None => Resolution::Unusable(None),
            };
        }
        let is_removed = objections.iter().any(|finding| finding.rule == Rule::RemovedApi);
        match dumped().filter(|_| !is_removed) {
            Some(Ok(schema)) => Resolution::Custom(schema, None),
            Some(Err(problem)) => Resolution::Unusable(Some(problem)),
            None if objections.is_empty() => {
                match self.suggest_type(object).filter(|near| near.severity == Severity::Error) {
                    Some(near_miss) => {
                        findings.push(near_miss);
                        Resolution::NotServed
                    }
                    None => Resolution::Missing,
                }
            }
            None => {
                let kind = object.get("kind").map(Node::span);
                for objection in objections
                    .iter_mut()
                    .filter(|own| Some(own.location.span) == kind && own.rule == Rule::UnknownApi)
                {
                    misspelled::redirect(objection, object, &self.sets());
                }
                findings.extend(objections);
                Resolution::NotServed
            }
        }
    }

    /// What to say of an error that another release of an imported CRD might not give.
    pub fn note_on_pin(&self, meta: TypeMeta) -> Option<String> {
        let imported =
            self.catalog.imported.as_ref()?.crds.find(meta.group, meta.kind, self.manifest)?;
        let pin = self.catalog.lock.pin_of(meta.group, meta.kind)?;
        let is_in_use = self.crd(meta).is_some_and(|crd| std::ptr::eq(crd, imported));
        let (name, reference) = (&pin.name, pin.reference.as_ref()?);
        (is_in_use && !projects::named(name).is_empty()).then(|| {
            format!(
                "the CRD is that of {name} {reference}, which may be older or newer than the cluster's; \
                 to pin another release, run `crdlint import {name}@VERSION`"
            )
        })
    }

    pub fn crd(&self, meta: TypeMeta) -> Option<&'a Crd> {
        // The server takes no CRD whose group lacks a dot.
        if !meta.group.contains('.') {
            return None;
        }
        let find = |crds: &'a CrdSet| crds.find(meta.group, meta.kind, self.manifest);
        let given = self.catalog.given.iter().find_map(|loaded| find(&loaded.crds));
        given
            .or_else(|| find(self.built?))
            .or_else(|| find(self.tree.crds()))
            .or_else(|| find(self.tree.installed_by_chart(meta)?))
            .or_else(|| find(&self.catalog.imported.as_ref()?.crds))
            .or_else(|| find(self.tree.offered_by_chart(meta)?))
    }

    /// Whether a schema is an imported copy, which may not be the cluster's own.
    pub fn is_imported(&self, schema: &Resolution) -> bool {
        let Resolution::Custom(_, Some(file)) = schema else { return false };
        self.catalog.imported.is_some() && file.parent().is_some_and(lock::is_copies_folder)
    }

    /// The finding for an object with no CRD whose type is nearly that of one.
    pub fn suggest_type(&self, object: Node) -> Option<Finding> {
        // The files of tools have a `kind` too, but no name.
        object.at(&["metadata", "name"])?;
        self.suggest_nested_type(object)
    }

    /// The same for an object within another, which often gets its name only when it is applied.
    pub fn suggest_nested_type(&self, object: Node) -> Option<Finding> {
        let sets = self.sets();
        misspelled::in_kind(object, &sets, &self.catalog.lock)
            .or_else(|| misspelled::in_api_version(object, &sets))
    }

    fn sets(&self) -> Vec<&'a CrdSet> {
        let Catalog { given, imported, .. } = self.catalog;
        let given = given.iter().map(|loaded| &loaded.crds);
        given.chain([self.tree.crds()]).chain(imported.iter().map(|loaded| &loaded.crds)).collect()
    }
}
