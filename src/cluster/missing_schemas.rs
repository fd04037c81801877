//! Objects that met no schema. Those of one API group share one warning, at the first.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::projects;
use crate::finding::{Finding, Resource, Rule};
use crate::object::TypeMeta;
use crate::text::{code, counted, listed};
use crate::tree::Node;

#[derive(Clone, Default)]
pub struct MissingSchemas(BTreeMap<String, MissingGroup>);

#[derive(Clone, Default)]
struct MissingGroup {
    kinds: BTreeSet<String>,
    first_warning: Option<Finding>,
    /// The objects that the warning stands for, and their kinds.
    warned_objects: usize,
    warned_kinds: BTreeSet<String>,
}

/// The warning for one object alone.
pub fn warning(object: Node) -> Finding {
    let TypeMeta { group, kind, .. } = TypeMeta::of(object);
    let message =
        format!("no CRD for {} in {}, so only its metadata is checked", code(kind), code(group));
    let help = match projects::defining(group).first() {
        // `--missing` renders nothing.
        Some(project) if object.source().is_rendered => format!("run `crdlint import {}`, or pass the CRD with --crds", project.name),
        Some(_) => "run `crdlint import --missing`, or pass the CRD with --crds".into(),
        None => "run `kubectl get crds -o yaml | crdlint import --missing -`, or pass the CRD with --crds".into(),
    };
    let mut finding =
        Finding::warning(Rule::MissingSchema, object.get("kind").unwrap_or(object), message)
            .help(help);
    finding.resource = Some(Resource::of(object));
    finding
}

impl MissingSchemas {
    /// `warning` is `None` where the object is reported on its own, or not at all.
    pub fn add(&mut self, group: &str, kind: &str, warning: Option<Finding>) {
        let group = self.0.entry(group.into()).or_default();
        group.kinds.insert(kind.into());
        if warning.is_some() {
            group.warned_objects += 1;
            group.warned_kinds.insert(kind.into());
        }
        group.keep_first(warning);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn append(&mut self, later: Self) {
        for (name, more) in later.0 {
            let group = self.0.entry(name).or_default();
            group.kinds.extend(more.kinds);
            group.warned_objects += more.warned_objects;
            group.warned_kinds.extend(more.warned_kinds);
            group.keep_first(more.first_warning);
        }
    }

    /// Each API group and kind.
    pub fn kinds(&self) -> Vec<(String, String)> {
        let of_groups = self
            .0
            .iter()
            .flat_map(|(name, group)| group.kinds.iter().map(move |kind| (name, kind)));
        of_groups.map(|(group, kind)| (group.clone(), kind.clone())).collect()
    }

    pub fn into_warnings(self) -> Vec<Finding> {
        let mut warnings = Vec::new();
        for (name, group) in self.0 {
            let Some(mut warning) = group.first_warning else { continue };
            if group.warned_objects > 1 {
                let objects = counted(group.warned_objects, "object");
                let kinds = listed(group.warned_kinds, "and");
                warning.message = format!(
                    "no CRD for {kinds} in `{name}`, so only the metadata of {objects} is checked"
                );
            }
            warnings.push(warning);
        }
        warnings
    }
}

impl MissingGroup {
    fn keep_first(&mut self, warning: Option<Finding>) {
        self.first_warning =
            self.first_warning.take().into_iter().chain(warning).min_by(Finding::order);
    }
}
