//! The `ValueAddTransformer`, which writes a value or the folder's name into fields.
//!
//! Upstream: api/internal/builtins/ValueAddTransformer.go.

use super::namespace::Namespace;
use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::field_path::{Found, Search, check_length, split};
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::model::selector::Selector;
use crate::deploy::kustomize::build::read::scalars::{is_scalar, plain};
use crate::deploy::kustomize::build::read::settings::{
    field, integer, items, setting, string, string_of,
};
use crate::deploy::kustomize::build::{Step, failure, lacking};
use crate::tree::{New, Node, Value};

impl Layer<'_> {
    pub fn add_value(&mut self, plugin: Node) -> Step {
        let value = match string_of(plugin, "value").trim() {
            "" => self.folder().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            value => value.to_owned(),
        };
        let cause = setting(plugin, "value").or(field(plugin, "kind")).unwrap_or(plugin);
        let file = match setting(plugin, "targetFilePath").map(|path| self.load_settings(path)) {
            Some(None) => {
                self.objects.doubt_all();
                return Ok(());
            }
            file => file.flatten(),
        };
        let more =
            file.iter().filter_map(|file| file.root()).flat_map(|root| items(root, "targets"));
        let targets: Vec<_> = items(plugin, "targets").chain(more).collect();
        targets.first().ok_or_else(|| lacking(plugin, "targets", "the transformer"))?;
        let mut namespace = Namespace::new(cause, &[]);
        namespace.name = value.clone();
        for target in targets {
            let path = setting(target, "fieldPath")
                .ok_or_else(|| lacking(target, "fieldPath", "the target"))?;
            let selected = match field(target, "selector") {
                Some(selector) => Selector::read(selector)?.targets(&self.objects),
                None => self.objects.indexes(),
            };
            for index in selected {
                self.change(index, |object| match &*string(path) {
                    "metadata/namespace" => namespace.apply(object),
                    _ => add(object, &value, path, integer(target, "filePathPosition"), cause),
                });
            }
        }
        Ok(())
    }
}

fn add(object: &mut Object, value: &str, path: Node, position: i64, cause: Node) -> Step {
    let steps = split(&string(path), '/');
    check_length(&steps, path)?;
    let root = Found { id: object.root().id(), is_created: false };
    let mut search = Search {
        document: object.edit(),
        place: path,
        creates: Some(Value::Str("")),
        found: Vec::new(),
        is_lost: false,
    };
    let (is_found, Search { document, found, .. }) = (search.run(root, &steps).is_some(), search);
    let Some(Found { id, .. }) =
        found.first().filter(|it| is_found && position >= 0 && is_scalar(document.node(it.id)))
    else {
        return Err(failure(
            path,
            format!("no single value can be set at {}", path.show()),
            "correct the path or the position",
        )
        .into());
    };
    let old = string(document.node(*id)).into_owned();
    let mut parts: Vec<_> = old.split('/').filter(|part| !part.is_empty()).collect();
    let text = match usize::try_from(position - 1) {
        Ok(position) => {
            parts.insert(position.min(parts.len()), value);
            format!("{}{}", if old.starts_with('/') { "/" } else { "" }, parts.join("/"))
        }
        Err(_) => value.to_owned(),
    };
    document.set(*id, New::Supplied(plain(&text), cause.spot()));
    Ok(())
}
