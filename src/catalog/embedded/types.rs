//! Builds schemas from the table. Kinds share the types that they have in common.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use super::api;
use super::table::{self, FieldLine};
use crate::object::Release;
use crate::schema::{
    Additional, Constraints, KindSchema, ListType, PatchStrategy, Properties, Recursion, Schema,
    Type, go_types,
};
use crate::tree::Node;

/// A schema in a CRD has 44 keywords. These come first, where both a lookup and a help line's list
/// of fields start.
const COMMON_KEYWORDS: [&str; 12] = [
    "type",
    "description",
    "properties",
    "required",
    "items",
    "format",
    "additionalProperties",
    "enum",
    "default",
    "pattern",
    "nullable",
    "minimum",
];

/// Schemas by their shape in the table.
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
        if let Some((type_name, alternative)) = within_itself(shape) {
            let release = self.release;
            let recursion = Recursion::new(move || schema(type_name, release), alternative);
            return Schema {
                recursion: Some(Box::new(recursion)),
                preserves_unknown_fields: true,
                ..Schema::default()
            };
        }
        go_types::scalar(shape)
            .unwrap_or_else(|| Schema { properties: self.properties(shape), ..of(Type::Object) })
    }

    fn properties(&mut self, type_name: &str) -> Properties {
        let mut fields: Vec<_> = table::fields(type_name)
            .filter(|field| field.releases.contains(&self.release))
            .collect();
        if type_name.ends_with(".JSONSchemaProps") {
            let rank = |name| COMMON_KEYWORDS.iter().position(|common| *common == name);
            fields.sort_by_key(|field| rank(field.name).unwrap_or(usize::MAX));
        }
        fields.iter().map(|field| (field.name.into(), self.field(field))).collect()
    }

    fn field(&mut self, field: &FieldLine) -> Arc<Schema> {
        if !field.has_details() {
            return self.shared(field.shape);
        }
        let [keys, allowed, default] = ["keys", "enum", "default"].map(|name| field.detail(name));
        let mut schema = self.build(field.shape);
        schema.default = default.and_then(|json| serde_json::from_str(json).ok());
        if let Some(key) = field.detail("merge-key") {
            schema.patch_strategy = PatchStrategy::MergeByKey(key);
        } else if field.detail("patch") == Some("merge") {
            schema.patch_strategy = PatchStrategy::Merge;
        }
        schema.has_atomic_maps = field.detail("map") == Some("atomic");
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

/// The two parts of `^type` or `^type|alternative`.
fn within_itself(shape: &str) -> Option<(&str, Option<Type>)> {
    let shape = shape.strip_prefix('^')?;
    let (type_name, alternative) = shape.split_once('|').unwrap_or((shape, ""));
    Some((type_name, Type::from_keyword(alternative)))
}

/// The schema of the field `key` of a Go type, where the release has that field.
pub fn field_schema(type_name: &str, key: &str, release: Release) -> Option<Arc<Schema>> {
    let line = table::fields(type_name)
        .find(|line| line.name == key && line.releases.contains(&release))?;
    Some(schema(line.shape, release))
}

/// The releases in which a Go type has the field `key`.
pub fn releases_with(type_name: &str, key: &str) -> Option<RangeInclusive<Release>> {
    let lines = table::fields(type_name).filter(|line| line.name == key);
    lines
        .map(|line| line.releases)
        .reduce(|one, other| *one.start().min(other.start())..=*one.end().max(other.end()))
}

/// The name of a node's Go type, in an object of a built-in kind.
pub fn type_name(node: Node, kind: &KindSchema) -> Option<&'static str> {
    let Some(parent) = node.parent() else {
        return Some(api::find(&kind.group, &kind.version, &kind.kind)?.type_name);
    };
    let outer = type_name(parent, kind)?;
    let shape = match outer.strip_prefix("[]").or(outer.strip_prefix("{}")) {
        Some(inner) => inner,
        None => table::fields(outer).filter(|line| line.name == node.key()).last()?.shape,
    };
    Some(within_itself(shape).map_or(shape, |(name, _)| name))
}
