//! What each cluster has for its Flux Kustomizations to substitute.

use std::path::Path;
use std::sync::Arc;

use crate::deploy::flux::variables::{Store, Variables, references, supplied_name};
use crate::deploy::{Build, Standing, Unit, discover};
use crate::finding::Findings;
use crate::source::{self, Files, Ignored, paths};
use crate::tree::Node;
use crate::yaml;

/// So many units that cannot deploy as they are show that something completes them.
const SUSPICIOUS_UNITS: usize = 3;

#[derive(Default)]
pub struct ClusterVariables {
    /// What its units build.
    pub built: Store,
    /// What lies in its entry point, which is applied to start Flux off.
    bootstrapped: Store,
    has_read_entry_point: bool,
    /// Units with variables and no `postBuild`, and units with `substituteFrom`.
    unsupplied: usize,
    supplied: usize,
}

impl ClusterVariables {
    pub fn read_entry_point(&mut self, files: &dyn Files, folder: &Path) {
        if std::mem::replace(&mut self.has_read_entry_point, true) {
            return;
        }
        let listed = files.walk(&paths::relative(folder), Ignored::Skip).files;
        let mut wanted: Vec<_> = listed
            .iter()
            .map(|it| it.as_path())
            .filter(|it| source::is_manifest_name(it))
            .collect();
        const KINDS: [&str; 2] = ["kind: ConfigMap", "kind: Secret"];
        files.narrow(&mut wanted, &KINDS);
        files.prefetch(&mut wanted.iter().copied());
        for source in wanted.iter().filter_map(|path| files.text(path).ok()) {
            if !source.is_outside && KINDS.iter().any(|kind| source.text.contains(kind)) {
                for mut document in yaml::documents(&source, &mut Findings::default()) {
                    discover::mask_placeholders(&mut document);
                    self.bootstrapped.add(&Arc::new(document));
                }
            }
        }
    }

    /// Takes note of a unit that is built, and not yet substituted.
    pub fn count(&mut self, unit: &Unit) {
        let definition = unit.definition.root();
        if references(definition).next().is_some() {
            self.supplied += 1;
        } else {
            self.unsupplied += usize::from(lacks_variables(definition, &unit.build));
        }
    }

    /// A webhook, a policy or a step in CI can supply variables, and the repository does not show it.
    pub fn may_complete(&self, unit: &Unit) -> bool {
        self.unsupplied >= SUSPICIOUS_UNITS
            && self.unsupplied > self.supplied
            && references(unit.definition.root()).next().is_none()
    }

    pub fn of(&self, unit: &Unit) -> Variables {
        if unit.standing == Standing::Foreign {
            return Variables { is_open: true, ..Variables::default() };
        }
        let definition = unit.definition.root();
        let own = plain_objects(&unit.build, definition);
        let mut variables = Variables::of(definition, &[&self.built, &own, &self.bootstrapped]);
        let has_opaque_settings = definition
            .get("spec")
            .into_iter()
            .flat_map(Node::fields)
            .any(|field| field.key() != "postBuild" && field.holds_opaque());
        variables.is_open |= unit.doubt.is_some() || has_opaque_settings || self.may_complete(unit);
        variables
    }
}

/// Whether a unit has variables in its objects, and no `postBuild`.
pub fn lacks_variables(kustomization: Node, build: &Build) -> bool {
    // Any text is valid in a ConfigMap or a Secret, so a variable there may be meant for another program.
    let mut objects = build.objects.iter().map(|it| it.document.root());
    kustomization.at(&["spec", "postBuild"]).is_none()
        && objects.any(|it| supplied_name(it).is_none() && has_variable(it))
}

/// A unit may build the ConfigMap that it substitutes from, which was first applied by hand.
fn plain_objects(build: &Build, kustomization: Node) -> Store {
    let mut store = Store::default();
    let names: Vec<_> = references(kustomization).filter_map(|it| it.get("name")).collect();
    for object in build.objects.iter().filter(|object| !object.is_uncertain) {
        if object
            .document
            .root()
            .at(&["metadata", "name"])
            .is_some_and(|name| names.contains(&name))
        {
            let mut document = object.document.clone();
            discover::mask_shared(&mut document);
            store.add(&document);
        }
    }
    store
}

/// Scripts and dashboards have variables of their own.
fn has_variable(node: Node) -> bool {
    match node.as_str() {
        Some(text) => {
            text.contains("${") && !text.contains('\n') && !discover::is_script(node, text)
        }
        None => node.children().any(has_variable),
    }
}
