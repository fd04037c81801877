//! Builds schemas from the pack. Kinds share the types that they have in common.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use super::table::{self, FieldLine};
use crate::object::Release;
use crate::schema::{Additional, Constraints, ListType, Schema, Type, go_types};
use crate::tree::Node;

/// Schemas by their shape in the pack.
type Built = HashMap<(&'static str, Release), Arc<Schema>>;

pub fn schema(type_name: &'static str, release: Release) -> Arc<Schema> {
    static BUILT: LazyLock<Mutex<Built>> = LazyLock::new(Mutex::default);
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    Builder { built: &mut built, release }.shared(type_name)
}

struct Builder<'a> {
    built: &'a mut Built,
    release: Release,
}

impl Builder<'_> {
    fn shared(&mut self, shape: &'static str) -> Arc<Schema> {
        if let Some(schema) = self.built.get(&(shape, self.release)) {
            return schema.clone();
        }
        let schema = Arc::new(self.build(shape));
        self.built.insert((shape, self.release), schema.clone());
        schema
    }

    fn build(&mut self, shape: &'static str) -> Schema {
        let of = |ty| Schema { ty: Some(ty), ..Schema::default() };
        if let Some(item) = shape.strip_prefix("[]") {
            return Schema { items: Some(self.shared(item)), ..of(Type::Array) };
        }
        if let Some(value) = shape.strip_prefix("{}") {
            return Schema {
                additional: Additional::Schema(self.shared(value)),
                ..of(Type::Object)
            };
        }
        go_types::scalar(shape).unwrap_or_else(|| {
            let release = self.release;
            let fields = table::fields(shape).filter(|field| field.releases.contains(&release));
            let properties = fields.map(|field| (field.name.into(), self.field(&field))).collect();
            Schema { properties, ..of(Type::Object) }
        })
    }

    fn field(&mut self, field: &FieldLine) -> Arc<Schema> {
        let [keys, allowed, default] = ["keys", "enum", "default"].map(|name| field.detail(name));
        if keys.or(allowed).or(default).is_none() {
            return self.shared(field.shape);
        }
        let mut schema = self.build(field.shape);
        schema.default = default.and_then(|json| serde_json::from_str(json).ok());
        if let Some(keys) = keys {
            schema.list_type = ListType::Map(keys.split(',').map(Box::from).collect());
        }
        if let Some(allowed) = allowed {
            let allowed = allowed.split(',').map(Into::into).collect();
            let constraints = Some(Box::new(Constraints { allowed, ..Constraints::default() }));
            match field.shape.strip_prefix("[]") {
                Some(item) => {
                    schema.items = Some(Arc::new(Schema { constraints, ..self.build(item) }))
                }
                None => schema.constraints = constraints,
            }
        }
        Arc::new(schema)
    }
}

/// The releases in which `field` is declared, where the node `root` is of the type `root_type`.
pub fn releases_with(
    field: Node,
    root: Node,
    root_type: &'static str,
) -> Option<RangeInclusive<Release>> {
    let holder = shape_of(field.parent()?, root, root_type)?;
    let lines = table::fields(holder).filter(|line| line.name == field.key());
    lines
        .map(|line| line.releases)
        .reduce(|one, other| *one.start().min(other.start())..=*one.end().max(other.end()))
}

fn shape_of(node: Node, root: Node, root_type: &'static str) -> Option<&'static str> {
    if node.id() == root.id() {
        return Some(root_type);
    }
    let outer = shape_of(node.parent()?, root, root_type)?;
    let declared = || table::fields(outer).filter(|line| line.name == node.key()).last();
    outer.strip_prefix("[]").or(outer.strip_prefix("{}")).or_else(|| Some(declared()?.shape))
}
