//! A field that a transformer changes in the objects of some kind.
//!
//! Upstream: api/types/fieldspec.go, api/filters/fieldspec/fieldspec.go.

use std::sync::Arc;

use super::field_path::split;
use super::id::Gvk;
use super::object::Object;
use crate::deploy::kustomize::build::limits::{MAX_PATH_STEPS, exceeded};
use crate::deploy::kustomize::build::read::scalars::is_scalar;
use crate::deploy::kustomize::build::read::settings::{is_set, items, string_of};
use crate::deploy::kustomize::build::{Step, failure};
use crate::finding::{Finding, Location, Rule};
use crate::text::code;
use crate::tree::{New, Node, NodeId, Spot, Value};

pub struct FieldSpec {
    pub gvk: Gvk,
    pub path: String,
    pub creates: bool,
    steps: Vec<String>,
    /// Where a user wrote it.
    location: Option<Location>,
}

pub type FieldSpecs = Vec<Arc<FieldSpec>>;

/// What to make where a field is missing, and the setting that it is due to.
#[derive(Clone, Copy)]
pub struct Creation<'a> {
    pub leaf: Value<'static>,
    pub spot: Spot<'a>,
}

impl FieldSpec {
    pub fn new(gvk: Gvk, path: &str) -> Self {
        Self { gvk, path: path.into(), creates: false, steps: split(path, '/'), location: None }
    }

    pub fn creating(self) -> Self {
        Self { creates: true, ..self }
    }

    /// The list under a key.
    pub fn read_all(map: Node, key: &str) -> FieldSpecs {
        let read = |node: Node| Self {
            creates: is_set(node, "create"),
            location: Some(Location::of_key(node)),
            ..Self::new(Gvk::read(node), &string_of(node, "path"))
        };
        items(map, key).map(read).map(Arc::new).collect()
    }

    /// The nodes at the path, if the object is of the kind.
    pub fn find(&self, object: &mut Object, creation: Option<Creation>) -> Step<Vec<NodeId>> {
        if self.gvk.selects(&object.id.gvk) {
            self.find_in_any(object, creation)
        } else {
            Ok(Vec::new())
        }
    }

    /// As [`find`](Self::find), for scalars that `setting` is about to write.
    pub fn find_scalars(&self, object: &mut Object, setting: Node) -> Step<Vec<NodeId>> {
        let found =
            self.find(object, Some(Creation { leaf: Value::Str(""), spot: setting.spot() }))?;
        found.iter().try_for_each(|id| self.check_scalar(object.node(*id)))?;
        Ok(found)
    }

    pub fn find_in_any(
        &self,
        object: &mut Object,
        creation: Option<Creation>,
    ) -> Step<Vec<NodeId>> {
        if self.steps.len() > MAX_PATH_STEPS {
            let message = format!("the path has more than {MAX_PATH_STEPS} steps");
            return Err(exceeded(self.place(object), message).into());
        }
        let (mut found, root) = (Vec::new(), object.root().id());
        let creation = if self.creates { creation } else { None };
        self.descend(object, root, &self.steps, creation, &mut found)?;
        Ok(found)
    }

    fn place(&self, object: &Object) -> Location {
        self.location.clone().unwrap_or_else(|| object.place())
    }

    fn descend(
        &self,
        object: &mut Object,
        id: NodeId,
        steps: &[String],
        creation: Option<Creation>,
        found: &mut Vec<NodeId>,
    ) -> Step {
        let node = object.node(id);
        if node.is_opaque() {
            return Ok(());
        }
        let Some((step, rest)) = steps.split_first() else {
            found.push(id);
            return Ok(());
        };
        match node.value() {
            Value::Null => return Ok(()),
            Value::Map => {}
            Value::List => {
                let mut items = object.document().child_ids(id).into_iter();
                return items
                    .try_for_each(|item| self.descend(object, item, steps, creation, found));
            }
            _ => return Err(self.mismatch(node, "a map or a list").into()),
        }
        let (key, is_list) = step.strip_suffix("[]").map_or((&**step, false), |key| (key, true));
        if matches!(key, "" | "*" | "-") || key.starts_with('[') || key.parse::<i64>().is_ok() {
            let message =
                format!("the path {} has a step that is no field's name", code(&self.path));
            let help = "write only keys; the path goes through every item of a list";
            return Err(failure(self.place(object), message, help).into());
        }
        let field = node.get(key.trim()).map(|field| (field.id(), field.is_null()));
        let next = match (field, creation) {
            (Some((field, false)), _) => field,
            (Some((field, true)), _) if is_list => {
                object.edit().retype(field, Value::List);
                field
            }
            (_, Some(Creation { leaf, spot })) if !is_list => {
                let value = if rest.is_empty() { leaf } else { Value::Map };
                object.edit().set_field(id, key.trim(), New::Supplied(value, spot))
            }
            (Some((field, true)), _) => field,
            (None, _) => return Ok(()),
        };
        self.descend(object, next, rest, creation, found)
    }

    /// Kustomize meets a node that is not what it needs at this path.
    pub fn mismatch(&self, node: Node, wanted: &str) -> Finding {
        let message = format!("{} must be {wanted}, but is {}", node.name(), node.type_name());
        let finding = Finding::error(Rule::TypeMismatch, node, message).help(format!(
            "correct it; Kustomize follows the path {} through it",
            code(&self.path)
        ));
        match &self.location {
            Some(location) => finding.related(location.clone(), "the path is set here"),
            None => finding,
        }
    }

    pub fn check_scalar(&self, node: Node) -> Step {
        if is_scalar(node) { Ok(()) } else { Err(self.mismatch(node, "a single value").into()) }
    }
}

/// Adds the specs that are not there. One for any kind counts as there if one kind has its path.
pub fn join(specs: &mut FieldSpecs, more: &[Arc<FieldSpec>], entry: Node) -> Step {
    for spec in more {
        match specs.iter().find(|known| known.path == spec.path && spec.gvk.selects(&known.gvk)) {
            None => specs.push(spec.clone()),
            Some(known) if known.creates == spec.creates => {}
            Some(known) => {
                let place = spec.location.as_ref().or(known.location.as_ref()).cloned();
                let message = format!(
                    "the path {} is configured with and without `create`",
                    code(&spec.path)
                );
                let help = "give both the same `create`, or remove what Kustomize has built in";
                return Err(failure(
                    place.unwrap_or_else(|| Location::of_value(entry)),
                    message,
                    help,
                )
                .into());
            }
        }
    }
    Ok(())
}
