//! `openapi`, `configurations` and `crds`, which tell the other steps about custom kinds.
//!
//! Upstream: api/internal/accumulator/loadconfigfromcrds.go.

use std::sync::Arc;

use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::limits::{MAX_PATH_STEPS, exceeded};
use crate::deploy::kustomize::build::model::configuration::{Configuration, Table};
use crate::deploy::kustomize::build::model::field_spec::FieldSpec;
use crate::deploy::kustomize::build::model::id::Gvk;
use crate::deploy::kustomize::build::read::settings::{field, setting, string};
use crate::deploy::kustomize::build::read::shape::{CONFIGURATION, Decoding};
use crate::deploy::kustomize::build::{Step, failure};
use crate::finding::Location;
use crate::tree::Node;

/// Types that share types multiply their paths.
const MAX_CRD_FIELDS: usize = 100_000;

impl Layer<'_> {
    pub fn set_openapi(&mut self, settings: Node) {
        let Some(openapi) = field(settings, "openapi") else { return };
        let (path, version) = (setting(openapi, "path"), setting(openapi, "version"));
        let parsed = path.and_then(|path| self.load_settings(path));
        if self.context.openapi.is_some() {
            return;
        }
        self.context.openapi = parsed.and_then(|parsed| parsed.openapi());
        if let Some(version) = version
            && (path.is_some() || string(version) != "v1.21.2")
        {
            let message = "Kustomize takes only the version v1.21.2, and none beside a `path`";
            self.notes.findings.push(failure(version, message, "remove `version`"));
        }
    }

    pub fn configure(&mut self, settings: Node) {
        for key in ["configurations", "crds"] {
            let Some(list) = field(settings, key).filter(|list| list.items().len() > 0) else {
                continue;
            };
            let result = self.add_configurations(list);
            self.report_skipped(result);
        }
    }

    fn add_configurations(&mut self, list: Node) -> Step {
        let mut added = Configuration::default();
        for entry in list.items() {
            let Some(parsed) = self.load_settings(entry) else {
                self.objects.doubt_all();
                continue;
            };
            let Some(root) = parsed.root() else { continue };
            if list.key().eq_ignore_ascii_case("crds") {
                added = added.with(&of_definitions(root, entry)?, entry)?;
            } else if CONFIGURATION.fits(root, Decoding::Strict, &mut self.notes.findings) {
                added = added.with(&Configuration::read(root), entry)?;
            } else {
                self.objects.doubt_all();
            }
        }
        let own = Arc::new(Configuration::built_in().with(&added, list)?);
        self.join_configuration(&own, list)
    }
}

fn properties(definition: Node<'_>) -> Option<Node<'_>> {
    field(field(definition, "schema")?, "properties")
}

/// A file under `crds` maps the names of Go types to their OpenAPI definitions.
fn of_definitions(root: Node, entry: Node) -> Step<Configuration> {
    if !root.is_map() || root.fields().any(|it| !it.is_map() && !it.is_null()) {
        let help = "a CustomResourceDefinition belongs under `resources`";
        let message = format!("{} is not a map of OpenAPI definitions", entry.show());
        return Err(failure(entry, message, help)
            .related(Location::of_key(root), "it starts here")
            .into());
    }
    let (mut configuration, mut count) = (Configuration::default(), 0);
    for definition in root.fields() {
        let Some(top) = properties(definition) else { continue };
        if ["apiVersion", "kind", "metadata"].iter().any(|key| top.get(key).is_none()) {
            continue;
        }
        let gvk = Gvk::new("", definition.key().rsplit('.').next().unwrap_or_default());
        let mut pending: Vec<_> = top.fields().map(|it| (it, vec![it.key()])).collect();
        while let Some((property, path)) = pending.pop() {
            count += 1;
            if count > MAX_CRD_FIELDS || path.len() > MAX_PATH_STEPS {
                return Err(exceeded(
                    entry,
                    "its types contain themselves, or have too many fields",
                )
                .into());
            }
            add_property(&mut configuration, &gvk, property, &path.join("/"));
            let inner = property.str_at(&["$ref"]).and_then(|name| properties(root.get(name)?));
            let inner = inner.into_iter().flat_map(Node::fields);
            pending.extend(inner.map(|it| (it, [&path[..], &[it.key()]].concat())));
        }
    }
    Ok(configuration)
}

fn add_property(configuration: &mut Configuration, gvk: &Gvk, property: Node, path: &str) {
    let extension = |name: &str| property.get(&format!("x-kubernetes-{name}"))?.as_str();
    let tables = [
        ("annotation", Table::CommonAnnotations),
        ("label-selector", Table::CommonLabels),
        ("identity", Table::NamePrefix),
    ];
    for (_, table) in tables.into_iter().filter(|(name, _)| extension(name).is_some()) {
        configuration.add(table, FieldSpec::new(gvk.clone(), path));
    }
    if let (Some(version), Some(kind)) =
        (extension("object-ref-api-version"), extension("object-ref-kind"))
    {
        let path = format!("{path}/{}", extension("object-ref-name-key").unwrap_or("name"));
        let named = Gvk { group: String::new(), version: version.into(), kind: kind.into() };
        configuration.references.push((named, vec![Arc::new(FieldSpec::new(gvk.clone(), &path))]));
    }
}
