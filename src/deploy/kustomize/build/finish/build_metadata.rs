//! `buildMetadata`: a label, and annotations that say where an object came from.
//!
//! Upstream: api/resource/origin.go.

use std::path::{Component, Path};

use crate::deploy::kustomize::build::Step;
use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::field_spec::{Creation, FieldSpec};
use crate::deploy::kustomize::build::model::id::Gvk;
use crate::deploy::kustomize::build::model::object::{Object, Origin};
use crate::deploy::kustomize::build::read::settings::{items, string};
use crate::source::paths;
use crate::tree::{New, Node, Value};

const VERSION: &str = "kustomize-v5.8.1";

impl Layer<'_> {
    pub fn add_build_metadata(&mut self, settings: Node) {
        let folder = self.folder().to_owned();
        for option in items(settings, "buildMetadata") {
            self.change_all(|object| match &*string(option) {
                "managedByLabel" => {
                    set(object, "labels", "app.kubernetes.io/managed-by", VERSION, option)
                }
                "originAnnotations" => {
                    let text = lines(&object.origin, &folder).join("\n") + "\n";
                    set(object, "annotations", "config.kubernetes.io/origin", &text, option)
                }
                "transformerAnnotations" if !object.transformers.is_empty() => {
                    let items = object
                        .transformers
                        .iter()
                        .map(|it| ["- ", &lines(it, &folder).join("\n  "), "\n"].concat());
                    let text: String = items.collect();
                    set(
                        object,
                        "annotations",
                        "alpha.config.kubernetes.io/transformations",
                        &text,
                        option,
                    )
                }
                _ => Ok(()),
            });
        }
    }
}

fn set(object: &mut Object, map: &str, key: &str, value: &str, option: Node) -> Step {
    let spec = FieldSpec::new(Gvk::default(), &format!("metadata/{map}")).creating();
    for map in spec.find(object, Some(Creation { leaf: Value::Map, spot: option.spot() }))? {
        if !object.node(map).is_map() {
            return Err(spec.mismatch(object.node(map), "a map").into());
        }
        object.edit().set_field(map, key, New::Supplied(Value::Str(value), option.spot()));
    }
    Ok(())
}

fn lines(origin: &Origin, folder: &Path) -> Vec<String> {
    let shared = paths::shared_depth(&origin.file, folder);
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let steps: Vec<_> = up
        .chain(origin.file.components().skip(shared))
        .map(|it| it.as_os_str().to_string_lossy())
        .collect();
    let path = steps.join("/");
    let Some(id) = &origin.plugin else { return vec![format!("path: {path}")] };
    let fields = [
        ("apiVersion", &id.gvk.api_version()),
        ("kind", &id.gvk.kind),
        ("name", &id.name),
        ("namespace", &id.namespace),
    ];
    let fields = fields
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(key, value)| format!("  {key}: {value}"));
    [format!("configuredIn: {path}"), "configuredBy:".into()].into_iter().chain(fields).collect()
}
