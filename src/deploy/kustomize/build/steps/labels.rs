//! `labels`, `commonLabels` and `commonAnnotations`.
//!
//! Upstream: api/filters/labels/labels.go, api/filters/annotations/annotations.go.

use std::sync::Arc;

use foldhash::HashMap;

use crate::deploy::kustomize::build::Step;
use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::configuration::Table;
use crate::deploy::kustomize::build::model::field_spec::{Creation, FieldSpec, join};
use crate::deploy::kustomize::build::model::id::Gvk;
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::model::twins::Twins;
use crate::deploy::kustomize::build::read::scalars::{has_quotes, string_at};
use crate::deploy::kustomize::build::read::settings::{field, is_set, string};
use crate::finding::Location;
use crate::tree::{Document, New, Node, NodeId, Value};
use crate::yaml;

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
            self.change_all(|object| add_to_object(object, specs, pairs));
        }
    }
}

fn add_to_object(object: &mut Object, specs: &[Arc<FieldSpec>], pairs: Node) -> Step {
    let creation = Creation { leaf: Value::Map, spot: pairs.key_spot().unwrap_or(pairs.spot()) };
    let mut times_added = vec![0; pairs.fields().len()];
    for spec in specs {
        for map in spec.find(object, Some(creation))? {
            match object.node(map).value() {
                Value::Map => {
                    let added = copy_pairs(object.edit(), map, pairs);
                    added.into_iter().for_each(|position| times_added[position] += 1);
                }
                Value::Null => {}
                _ => return Err(spec.mismatch(object.node(map), "a map").into()),
            }
        }
    }
    for (pair, times) in pairs.fields().zip(times_added) {
        if times > 1 && pair.key_span().is_some() {
            object.twins.push(Twins { key: Location::of_key(pair), value: string(pair).into() });
        }
    }
    Ok(())
}

/// Sets the fields of `pairs` in a map, as strings, and gives the positions of those that are new.
pub fn copy_pairs(document: &mut Document, map: NodeId, pairs: Node) -> Vec<usize> {
    let own: HashMap<_, _> = document.node(map).fields().map(|it| (it.key(), it.id())).collect();
    let existing: Vec<_> = pairs.fields().map(|pair| own.get(pair.key()).copied()).collect();
    drop(own);
    let (mut fields, mut added) = (document.child_ids(map), Vec::new());
    for (position, (pair, existing)) in pairs.fields().zip(existing).enumerate() {
        let text = string(pair);
        let value = if pair.is_opaque() { New::Copy(pair) } else { string_at(&text, pair) };
        if let Some(id) = existing {
            let had_quotes = has_quotes(document.node(id));
            document.set(id, value);
            document.set_quotes(id, had_quotes);
        } else {
            let id = document.add(value);
            document.set_key(id, pair.key(), pair.key_spot());
            document.set_quotes(id, yaml::plain_value(&text) != Value::Str(&text));
            fields.push(id);
            added.push(position);
        }
    }
    if !added.is_empty() {
        document.set_children(map, &fields);
    }
    added
}
