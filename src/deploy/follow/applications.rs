//! Builds Argo CD's units. A set's many Applications often differ only in their cluster, and then share a build.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::Repository;
use crate::cache::Cache;
use crate::deploy::kustomize::{self, Builder};
use crate::deploy::sources::{Claim, Located, Sources};
use crate::deploy::{Build, BuiltObject, Inputs, Reason, Unit, argocd};
use crate::finding::Location;
use crate::source::paths;
use crate::tree::{Document, Edit, New, Node, Value};

pub type Built = (Arc<Build>, Arc<Inputs>);

/// An Application's sources and namespace, and where their values are written.
type Settings = (String, Vec<Location>);
/// An object, and the same in its namespace.
type Moved = (Arc<Document>, Arc<Document>);

#[derive(Default)]
pub struct Applications {
    /// With whether the Application may be passed over.
    builds: HashMap<(Settings, bool), Built>,
    /// By the object's address, which the value keeps in use, and by the namespace.
    in_namespace: Cache<(usize, String, Location), Moved>,
}

fn locate(url: &str, path: &str, definition: &Document, sources: &Sources) -> Option<Located> {
    let file = paths::absolute(&definition.source().path);
    sources.locate(&Claim {
        name: None,
        url: Some(url.into()),
        is_git: true,
        is_guessable: true,
        path: path.into(),
        file,
    })
}

fn root_of(
    definition: &Document,
    sources: &Sources,
) -> impl Fn(&str, Option<&str>) -> Option<PathBuf> + Sync {
    |url, path| Some(locate(url, path.unwrap_or_default(), definition, sources)?.root)
}

/// An Application that may not exist is an uncertain object.
pub fn generate(
    set: &Arc<Document>,
    written: &Arc<Document>,
    builder: &Builder,
    sources: &Sources,
) -> Built {
    let expansion = argocd::expand(set, builder.files(), &root_of(set, sources));
    let object = |generated: argocd::Generated| BuiltObject {
        document: generated.application,
        written: written.clone(),
        is_uncertain: generated.is_uncertain,
    };
    let build = Build {
        objects: expansion.applications.into_iter().map(object).collect(),
        findings: expansion.findings,
        left_out: expansion.left_out,
        ..Build::default()
    };
    (Arc::new(build), Arc::new(expansion.inputs))
}

impl Applications {
    pub fn build_all(
        &mut self,
        units: &[&Unit],
        repository: &Repository,
        sources: &Sources,
    ) -> Vec<Built> {
        let key = |unit: &&Unit| (settings(unit.definition.root()), !unit.is_in_a_cluster());
        let keys: Vec<_> = units.par_iter().map(key).collect();
        let unbuilt: HashMap<_, _> = keys
            .iter()
            .zip(units)
            .rev()
            .filter(|(key, _)| !self.builds.contains_key(*key))
            .collect();
        let build = |(key, unit): (&(Settings, bool), &&Unit)| {
            let is_needed = |file: &Path| unit.is_in_a_cluster() || repository.needs(file);
            (key.clone(), self.build(&unit.definition, repository.builder, sources, &is_needed))
        };
        let built: Vec<_> = Vec::from_iter(unbuilt).into_par_iter().map(build).collect();
        self.builds.extend(built);
        keys.iter().map(|key| self.builds[key].clone()).collect()
    }

    pub fn build(
        &self,
        application: &Document,
        builder: &Builder,
        sources: &Sources,
        is_needed: &dyn Fn(&Path) -> bool,
    ) -> Built {
        let (mut build, inputs) =
            argocd::build(application, builder, &root_of(application, sources), is_needed);
        if build.left_out.iter().any(|it| it.reason == Reason::Absent) {
            let mut claims = argocd::claims(application.root()).into_iter();
            if let Some(doubt) =
                claims.find_map(|(url, path)| locate(&url, &path, application, sources)?.doubt)
            {
                let is_absent =
                    |place: &Location| build.left_out.iter().any(|it| it.location == *place);
                build
                    .findings
                    .iter_mut()
                    .filter(|it| is_absent(&it.location))
                    .for_each(|it| it.downgrade(doubt));
            }
        }
        if let Some(namespace) = application.root().at(&["spec", "destination", "namespace"]) {
            build.objects.iter_mut().for_each(|object| self.supply_namespace(object, namespace));
        }
        (Arc::new(build), Arc::new(inputs))
    }

    /// An object that names no namespace gets the destination's.
    fn supply_namespace(&self, object: &mut BuiltObject, namespace: Node) {
        let root = object.document.root();
        let (Some(name), Some(metadata)) =
            (namespace.as_str(), root.get("metadata").filter(|it| it.is_map()))
        else {
            return;
        };
        if name.is_empty()
            || metadata.str_at(&["namespace"]).is_some_and(|own| !own.is_empty())
            || kustomize::is_cluster_scoped(root)
        {
            return;
        }
        let key =
            (Arc::as_ptr(&object.document).addr(), name.into(), Location::of_value(namespace));
        let (_, placed) = self.in_namespace.get(key, || {
            let mut placed = Document::clone(&object.document);
            let field = placed.set_field(
                metadata.id(),
                "namespace",
                New::Supplied(Value::Str(name), namespace.spot()),
            );
            if namespace.is_opaque() {
                placed.apply(vec![Edit::MarkOpaque(field)]);
            }
            (object.document.clone(), Arc::new(placed))
        });
        object.document = placed;
    }
}

fn settings(application: Node) -> Settings {
    let (mut text, mut places) = (String::new(), Vec::new());
    // A file beside the manifests may override the settings of one Application, by its name.
    let name = application.at(&["metadata", "name"]).filter(|name| !name.is_opaque());
    let paths: [&[&str]; 3] =
        [&["spec", "source"], &["spec", "sources"], &["spec", "destination", "namespace"]];
    for setting in paths.into_iter().filter_map(|path| application.at(path)).chain(name) {
        text.push_str(&setting.to_json().to_string());
        add_places(setting, &mut places);
    }
    (text, places)
}

fn add_places(node: Node, places: &mut Vec<Location>) {
    places.push(Location::of_value(node));
    node.children().for_each(|child| add_places(child, places));
}
