//! What follows from a schema node, worked out once, when a value first meets it.

use serde_json::Value as Json;

use super::{Group, Marker, Schema, Type, prose};

/// Defaults within defaults can multiply, so a default stops growing after this many values.
const FILLED_VALUES: usize = 10_000;

#[derive(Debug, Default, PartialEq)]
pub struct Facts {
    /// The properties that have a default, each with the defaults that lie within it.
    pub defaults: Vec<(Box<str>, Json)>,
    pub reference: Option<Reference>,
    /// The values that the description lists, where there is no `enum`.
    pub documented_values: Vec<Box<str>>,
    /// Fields of this map of which the descriptions allow only one.
    pub exclusive_groups: Vec<Group>,
    pub marker: Option<Marker>,
}

/// A map that names an object in the cluster by `name`, or something outside it by `external`.
#[derive(Debug, PartialEq)]
pub struct Reference {
    /// The kind that the descriptions name.
    pub target: Option<Box<str>>,
    /// The form that the description gives for `external`.
    pub format: Option<Box<str>>,
}

static NO_FACTS: Facts = Facts {
    defaults: Vec::new(),
    reference: None,
    documented_values: Vec::new(),
    exclusive_groups: Vec::new(),
    marker: None,
};

impl Schema {
    pub fn facts(&self) -> &Facts {
        let facts = self.facts.get_or_init(|| {
            let facts = Facts {
                defaults: self.property_defaults(),
                reference: self.reference(),
                documented_values: prose::documented_values(self),
                exclusive_groups: prose::exclusive_groups(self),
                marker: prose::marker(self),
            };
            (facts != NO_FACTS).then(|| Box::new(facts))
        });
        facts.as_deref().unwrap_or(&NO_FACTS)
    }

    /// The default as the server stores it: a default of `{}` receives its fields' defaults.
    pub fn full_default(&self) -> Option<Json> {
        let mut value = self.default.clone().filter(|value| !value.is_null())?;
        self.fill(&mut value, &mut FILLED_VALUES.clone());
        Some(value)
    }

    /// Whether a CEL rule refuses any change to this map's field `key`, where both sides have it.
    pub fn has_rule_that_fixes(&self, key: &str) -> bool {
        let compares = |schema: &Self, field: &str| {
            let tests =
                [format!("self{field}==oldSelf{field}"), format!("oldSelf{field}==self{field}")];
            schema.rules.iter().any(|validation| {
                let rule: String = validation.rule.split_whitespace().collect();
                // On a map, the comparison usually follows a test that the field is there.
                let test = rule.rsplit("||").next().filter(|_| !field.is_empty()).unwrap_or(&rule);
                tests.iter().any(|own| own == test)
            })
        };
        self.holds_rules
            && (self.field(key).is_some_and(|field| compares(field, ""))
                || compares(self, &format!(".{key}")))
    }

    fn fill(&self, value: &mut Json, budget: &mut usize) {
        let mut afford = |default: &Json| {
            let is_affordable = *budget > 0;
            *budget = budget.saturating_sub(if is_affordable { size(default) } else { 0 });
            is_affordable
        };
        match value {
            Json::Null if !self.nullable && afford(value) => {
                *value = self.full_default().filter(afford).unwrap_or_default();
            }
            Json::Array(items) => {
                for (schema, item) in self.items.iter().cycle().zip(items) {
                    schema.fill(item, budget);
                }
            }
            Json::Object(fields) => {
                let absent =
                    self.facts().defaults.iter().filter(|(key, _)| !fields.contains_key(&**key));
                let added: Vec<_> = absent.filter(|(_, default)| afford(default)).collect();
                for (key, field) in fields.iter_mut() {
                    self.field(key).inspect(|schema| schema.fill(field, budget));
                }
                fields.extend(
                    added.into_iter().map(|(key, default)| (key.to_string(), default.clone())),
                );
            }
            _ => {}
        }
    }

    fn property_defaults(&self) -> Vec<(Box<str>, Json)> {
        let properties = self.properties.iter();
        properties
            .filter_map(|(key, schema)| Some((schema.full_default()?, key)))
            .map(|(value, key)| (key.into(), value))
            .collect()
    }

    /// A reference is known by its shape, since not every one is named `…Ref`.
    fn reference(&self) -> Option<Reference> {
        let text = |key| self.properties.get(key).filter(|schema| schema.ty == Some(Type::String));
        let external = text("external")?;
        let is_reference_key =
            |key| matches!(key, "external" | "name" | "namespace" | "kind" | "apiVersion");
        if !self.properties.names().all(is_reference_key) {
            return None;
        }
        let target = prose::target_kind(external, text("name").map(|name| &**name));
        Some(Reference { target, format: prose::external_format(external) })
    }
}

fn size(value: &Json) -> usize {
    1 + match value {
        Json::Array(items) => items.iter().map(size).sum(),
        Json::Object(fields) => fields.values().map(size).sum(),
        _ => 0,
    }
}
