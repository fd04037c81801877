//! Built-in kinds: the rules that the server keeps in code.

mod fixed_fields;
mod resources;
mod strategies;
mod workloads;

pub use workloads::{Totals, is_dropped, pull_policy};

use std::sync::LazyLock;

use foldhash::HashMap;

use super::rules::{Pair, Rules};
use crate::catalog::Resolution;
use crate::object::{CRD_GROUP, CRD_KIND, Field, home_group};
use crate::text::same_bytes;
use crate::tree::Node;

/// How the server judges one kind, beyond its schema and its metadata.
///
/// Upstream: the `strategy.go` of each kind under pkg/registry.
#[derive(Clone, Copy)]
pub struct Strategy {
    validate: fn(Field, &mut Rules),
    validate_update: fn(Pair, &mut Rules),
    /// The fields that `validate` refuses in a new object, and that pass in this change.
    tolerated_on_update: for<'a> fn(Pair<'a>) -> Vec<Field<'a>>,
}

impl Strategy {
    /// That of a kind with no rules of its own, such as a custom one.
    const NONE: Self = Self::new(|_, _| {});

    const fn new(validate: fn(Field, &mut Rules)) -> Self {
        Self { validate, validate_update: |_, _| {}, tolerated_on_update: |_| Vec::new() }
    }

    const fn on_update(self, validate_update: fn(Pair, &mut Rules)) -> Self {
        Self { validate_update, ..self }
    }

    const fn tolerating(self, tolerated_on_update: for<'a> fn(Pair<'a>) -> Vec<Field<'a>>) -> Self {
        Self { tolerated_on_update, ..self }
    }

    pub fn of(schema: &Resolution) -> Self {
        static BY_KIND: LazyLock<HashMap<&str, Vec<(&str, Strategy)>>> = LazyLock::new(|| {
            let mut by_kind = HashMap::<_, Vec<_>>::default();
            for &(group, kind, strategy) in strategies::TABLE {
                by_kind.entry(kind).or_default().push((group, strategy));
            }
            by_kind
        });
        let (group, kind) = match schema {
            Resolution::BuiltIn(schema) => {
                (home_group(&schema.group, &schema.kind), schema.kind.as_str())
            }
            Resolution::Definition => (CRD_GROUP, CRD_KIND),
            _ => return Self::NONE,
        };
        let mut of_kind = BY_KIND.get(kind).into_iter().flatten();
        let found = of_kind.find(|(own, _)| same_bytes(own.as_bytes(), group.as_bytes()));
        found.map_or(Self::NONE, |(_, strategy)| *strategy)
    }

    pub fn validate(self, object: Node, update: Option<Pair>, rules: &mut Rules) {
        let new = Field::from(object);
        let tolerated = update.map(self.tolerated_on_update).unwrap_or_default();
        if tolerated.is_empty() {
            return (self.validate)(new, rules);
        }
        let reason = format!(
            "the server takes this in a change, but not in a new {}",
            new.get("kind").str()
        );
        rules.tolerating(&tolerated, &reason, |rules| (self.validate)(new, rules));
    }

    pub fn validate_update(self, update: Pair, rules: &mut Rules) {
        (self.validate_update)(update, rules);
    }
}
