//! Required fields. Defaults are in place already, as they are on the server.
//!
//! Upstream: k8s.io/kube-openapi/pkg/validation/validate/object_validator.go.

use super::validate::Validator;
use crate::apiserver::decode::misplaced::HINTED_KEYS;
use crate::finding::{Finding, Place, Rule};
use crate::pack::Filling;
use crate::schema::Schema;
use crate::text::code;
use crate::tree::{Node, Style};

impl Validator<'_> {
    pub(super) fn required(&mut self, map: Node, schema: &Schema) {
        for key in schema.required.iter().filter(|key| map.get(key).is_none()) {
            let message = format!("{} lacks the required field {}", map.name(), code(key));
            let rule = match schema.facts().reference {
                Some(_) if &**key == "external" => Rule::RefIncomplete,
                _ => Rule::MissingField,
            };
            let finding = Finding::error(rule, Place::missing(map, key), message)
                .help(self.how_to_add(map, key, schema))
                .constraint(schema.location_of("required"), "the schema requires it");
            self.push_unless_filled(finding, map, &[key]);
        }
    }

    /// Reports missing keys, unless the operator's webhook supplies one before the schema is asked.
    pub(super) fn push_unless_filled(&mut self, mut finding: Finding, map: Node, keys: &[&str]) {
        let pack_rules = self.cluster.packs.rules_for(self.kind);
        match keys.iter().filter_map(|key| pack_rules.filling(map, key)).max() {
            Some(Filling::Always) => return,
            Some(Filling::Sometimes) => {
                finding.downgrade("the operator fills it in for some kinds only");
            }
            None => {}
        }
        self.findings.push(finding);
    }

    fn how_to_add(&self, map: Node, key: &str, schema: &Schema) -> String {
        if key == "status" && map.parent().is_none() && self.kind.has_status_subresource {
            return "correct the CRD: it requires `status`, which a create cannot set".into();
        }
        if continues_item_above(map, key) {
            return format!(
                "if this continues the item above, remove its `- `; if not, add {}",
                code(key)
            );
        }
        let what = schema.properties.get(key).and_then(|field| super::combinators::demand(field));
        match what {
            Some(what) => format!("add {}, which takes {what}", code(key)),
            None => format!("add {}", code(key)),
        }
    }
}

/// Whether a list's item shares no key with the one before it, which has the `missing` key.
fn continues_item_above(item: Node, missing: &str) -> bool {
    let above = || item.parent()?.items().nth(item.position()?.checked_sub(1)?);
    let is_written = |field: &Node| field.style() != Style::Supplied;
    item.style() == Style::Plain
        && above().is_some_and(|above| {
            above.children().len() <= HINTED_KEYS
                && above.get(missing).is_some()
                && item
                    .fields()
                    .filter(is_written)
                    .all(|field| !above.get(field.key()).is_some_and(|own| is_written(&own)))
        })
}
