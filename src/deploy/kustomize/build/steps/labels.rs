//! `labels`, `commonLabels` and `commonAnnotations`.
//!
//! Upstream: api/filters/labels/labels.go, api/filters/annotations/annotations.go.

use std::sync::Arc;

use crate::deploy::kustomize::build::Step;
use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::configuration::Table;
use crate::deploy::kustomize::build::model::field_spec::{Creation, FieldSpec, join};
use crate::deploy::kustomize::build::model::id::Gvk;
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::read::scalars::string_at;
use crate::deploy::kustomize::build::read::settings::{field, is_set, string};
use crate::tree::{Document, New, Node, NodeId, Value};

impl Layer<'_> {
    pub fn add_labels(&mut self, entry: Node) -> Step {
        let mut specs = FieldSpec::read_all(entry, "fields");
        join(&mut specs, self.configuration.table(Table::Labels), entry)?;
        if is_set(entry, "includeSelectors") {
            join(&mut specs, self.configuration.table(Table::CommonLabels), entry)?;
        } else {
            if is_set(entry, "includeTemplates") {
                join(&mut specs, self.configuration.table(Table::TemplateLabels), entry)?;
            }
            join(
                &mut specs,
                &[Arc::new(FieldSpec::new(Gvk::default(), "metadata/labels").creating())],
                entry,
            )?;
        }
        self.add_pairs(field(entry, "pairs"), &specs);
        Ok(())
    }

    pub fn add_pairs(&mut self, pairs: Option<Node>, specs: &[Arc<FieldSpec>]) {
        if let Some(pairs) = pairs.filter(|pairs| pairs.fields().len() > 0) {
            self.change_all(|object| specs.iter().try_for_each(|spec| add_at(object, spec, pairs)));
        }
    }
}

pub fn add_at(object: &mut Object, spec: &FieldSpec, pairs: Node) -> Step {
    let spot = pairs.key_spot().unwrap_or(pairs.spot());
    for map in spec.find(object, Some(Creation { leaf: Value::Map, spot }))? {
        match object.node(map).value() {
            Value::Map => copy_pairs(object.edit(), map, pairs),
            Value::Null => {}
            _ => return Err(spec.mismatch(object.node(map), "a map").into()),
        }
    }
    Ok(())
}

/// Sets the fields of `pairs` in a map, as strings.
pub fn copy_pairs(document: &mut Document, map: NodeId, pairs: Node) {
    let copy = |pair: Node| {
        let text = string(pair);
        let id =
            document.add(if pair.is_opaque() { New::Copy(pair) } else { string_at(&text, pair) });
        document.set_key(id, pair.key(), pair.key_spot());
        id
    };
    let fields: Vec<_> = pairs.fields().map(copy).collect();
    document.set_fields(map, &fields);
}
