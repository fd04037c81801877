//! `configMapGenerator` and `secretGenerator`.
//!
//! Upstream: api/internal/generators/, api/resmap/reswrangler.go.

use std::sync::Arc;

use super::generator_data::{Data, base64};
use super::labels::copy_pairs;
use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::object::{Object, Origin};
use crate::deploy::kustomize::build::model::objects::Objects;
use crate::deploy::kustomize::build::read::kustomization::Kustomization;
use crate::deploy::kustomize::build::read::parsed::Parsed;
use crate::deploy::kustomize::build::read::scalars::string_at;
use crate::deploy::kustomize::build::read::settings::{
    field, is_set, items, setting, string, string_of,
};
use crate::deploy::kustomize::build::{Reason, Step, failure, lacking};
use crate::finding::{Finding, Location};
use crate::text::{code, nearest};
use crate::tree::{Document, Edit, New, Node, NodeId, Value};

impl Layer<'_> {
    pub fn generate(&mut self, kustomization: &Kustomization, settings: Node) {
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            for entry in items(settings, key) {
                let origin = self.built_in_origin(&format!("{kind}Generator"));
                let result =
                    self.generate_one(kind, entry, field(settings, "generatorOptions"), origin);
                self.is_open |= result.is_err();
                self.report(result);
            }
        }
        for chart in
            items(settings, "helmCharts").chain(items(settings, "helmChartInflationGenerator"))
        {
            self.inflate(chart);
        }
        self.run_generators(kustomization, settings);
    }

    fn inflate(&mut self, chart: Node) {
        let Some(inflated) = self.builder.inflater.and_then(|inflate| inflate(chart, &self.file))
        else {
            return self.leave_out(chart, Reason::Chart);
        };
        self.notes.findings.extend(inflated.finding);
        if let Some(text) = &inflated.text {
            self.include_objects(chart, &Parsed::of(text, self.file.clone()));
        }
        if inflated.is_uncertain {
            self.skip_step();
        }
    }

    pub fn generate_one(
        &mut self,
        kind: &str,
        entry: Node,
        shared: Option<Node>,
        origin: Arc<Origin>,
    ) -> Step {
        let options: Vec<_> = shared.into_iter().chain(field(entry, "options")).collect();
        let data = self.generator_data(entry);
        let document = generated(kind, entry, &options, &data)?;
        let mut object = Object::new(Arc::new(document), self.file.clone());
        (object.origin, object.is_annotated, object.is_uncertain) = (origin, true, data.is_partial);
        object.needs_hash = !options.iter().any(|it| is_set(*it, "disableNameSuffixHash"));
        let behavior = string_of(entry, "behavior");
        let place = setting(entry, "behavior").map_or_else(|| object.place(), Location::of_value);
        match (&self.objects.with_any_id(&object.id)[..], &*behavior) {
            ([], "merge" | "replace") => {
                self.report_absent(|objects| nothing_to_merge(&object, place, objects));
                object.is_uncertain |= behavior == "merge";
                self.objects.push(Arc::new(object));
            }
            ([], _) => self.objects.push(Arc::new(object)),
            ([index], "merge" | "replace") => self.change(*index, |old| {
                absorb(old, &object, &behavior);
                Ok(())
            }),
            ([index], _) => {
                let message = format!("there is a {} already", object.id);
                let help = "write `behavior: merge` or `behavior: replace`, or choose another name";
                self.notes.findings.push(
                    failure(place, message, help)
                        .related(self.objects[*index].place(), "it is here"),
                );
            }
            _ => {
                let message = format!("several objects have been {}", object.id);
                return Err(failure(
                    object.place(),
                    message,
                    "use the present name of the one that is meant",
                )
                .into());
            }
        }
        Ok(())
    }
}

fn generated(kind: &str, entry: Node, options: &[Node], data: &Data) -> Step<Document> {
    let named = |key| setting(entry, key).or_else(|| setting(field(entry, "metadata")?, key));
    let name = named("name").ok_or_else(|| lacking(entry, "name", "the generator"))?;
    let mut document = Document::map_at(entry.spot());
    let (root, supplied) = (document.root().id(), |value| New::Supplied(value, name.spot()));
    document.set_field(root, "apiVersion", supplied(Value::Str("v1")));
    document.set_field(root, "kind", supplied(Value::Str(kind)));
    let metadata = document.set_field(root, "metadata", supplied(Value::Map));
    for (key, value) in [("name", Some(name)), ("namespace", named("namespace"))] {
        if let Some(value) = value {
            document.set_field(metadata, key, string_at(&string(value), value));
        }
    }
    for key in ["labels", "annotations"] {
        options
            .iter()
            .filter_map(|it| field(*it, key))
            .for_each(|pairs| add_to(&mut document, metadata, key, pairs));
    }
    let (mut texts, mut binaries) = (Vec::new(), Vec::new());
    for pair in &data.pairs {
        let bytes = pair.value.as_deref().unwrap_or_default();
        let (fields, value) = match str::from_utf8(bytes) {
            _ if kind == "Secret" => (&mut texts, base64(bytes)),
            Ok(text) => (&mut texts, text.to_owned()),
            Err(_) => (&mut binaries, base64(bytes)),
        };
        let id =
            document.add_field(&pair.key, New::Supplied(Value::Str(&value), pair.entry.spot()));
        if pair.value.is_none() {
            document.apply(vec![Edit::MarkOpaque(id)]);
        }
        fields.push(id);
    }
    for (key, fields) in [("data", texts), ("binaryData", binaries)] {
        if !fields.is_empty() || (kind, key) == ("Secret", "data") {
            let map = document.set_field(root, key, supplied(Value::Map));
            document.set_children(map, &fields);
        }
    }
    if kind == "Secret" {
        match setting(entry, "type") {
            Some(written) => document.set_field(root, "type", string_at(&string(written), written)),
            None => document.set_field(root, "type", supplied(Value::Str("Opaque"))),
        };
    }
    if let Some(immutable) =
        options.iter().filter(|it| is_set(**it, "immutable")).find_map(|it| field(*it, "immutable"))
    {
        document.set_field(root, "immutable", New::Copy(immutable));
    }
    Ok(document)
}

/// Copies pairs into the map under a key, which is made if there are any.
fn add_to(document: &mut Document, holder: NodeId, key: &str, pairs: Node) {
    if pairs.fields().len() == 0 {
        return;
    }
    let map = match document.node(holder).get(key).filter(|map| map.is_map()) {
        Some(map) => map.id(),
        None => document.set_field(holder, key, New::Supplied(Value::Map, pairs.spot())),
    };
    copy_pairs(document, map, pairs);
}

/// The new object takes the old one's place and name, and its own pairs win.
fn absorb(object: &mut Object, new: &Object, behavior: &str) {
    let before = object.document().clone();
    let (old, mut document) = (before.root(), Document::clone(new.document()));
    let root = document.root().id();
    let metadata =
        document.set_field(root, "metadata", New::Supplied(Value::Map, new.root().spot()));
    for key in ["name", "namespace"] {
        if let Some(value) = old.at(&["metadata", key]).filter(|value| !string(*value).is_empty()) {
            document.set_field(metadata, key, New::Copy(value));
        }
    }
    for key in ["labels", "annotations"] {
        let both = [old, new.root()].into_iter().filter_map(|it| it.at(&["metadata", key]));
        both.for_each(|pairs| add_to(&mut document, metadata, key, pairs));
    }
    if behavior == "merge" {
        for key in ["data", "binaryData"] {
            document.root().get(key).map(Node::id).into_iter().for_each(|id| document.remove(id));
            [old, new.root()]
                .into_iter()
                .filter_map(|it| it.get(key))
                .for_each(|pairs| add_to(&mut document, root, key, pairs));
        }
    } else {
        object.origin = new.origin.clone();
    }
    *object.edit() = document;
    object.needs_hash &= new.needs_hash;
    object.is_uncertain |= new.is_uncertain;
    object.is_reformatted = false;
}

fn nothing_to_merge(new: &Object, place: Location, objects: &Objects) -> Finding {
    let of_kind = objects.find("", &new.id.gvk.kind, |_| true);
    let of_kind = || of_kind.iter().map(|index| &objects[*index]);
    let namesake = of_kind().find(|object| object.ids().any(|id| id.name == new.id.name));
    let help = match (namesake, nearest(&new.id.name, of_kind().map(|it| it.id.name.as_str()))) {
        (Some(object), _) => format!(
            "give the generator its object's namespace, {}",
            code(object.id.effective_namespace())
        ),
        (_, Some(near)) => format!("did you mean {}?", code(near.word)),
        _ => "remove `behavior` to make a new one".into(),
    };
    failure(place, format!("there is no {} to merge into or to replace", new.id), help)
}
