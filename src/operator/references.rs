//! What operators make of references, which the API server takes for plain maps.

use crate::apiserver::Cluster;
use crate::apiserver::custom::references::{conflict, target};
use crate::finding::{Finding, Place, Rule};
use crate::schema::{Constraints, KindSchema, Schema};
use crate::tree::Node;

/// A reference by `name`, and the kind of object that it must find.
#[derive(Debug)]
pub struct NamedReference<'a> {
    pub name: Node<'a>,
    /// It comes from prose, so it may be no kind at all.
    pub kind: String,
    pub takes_external: bool,
}

/// Each reference by `name` in a decoded object whose target kind is known.
pub fn references<'a>(
    object: Node<'a>,
    kind: &KindSchema,
    cluster: Cluster,
) -> Vec<NamedReference<'a>> {
    let (mut found, mut pending) = (Vec::new(), vec![(object, &*kind.root)]);
    let rules = cluster.packs.rules_for(kind);
    while let Some((node, schema)) = pending.pop() {
        let takes_external = schema.facts().reference.is_some();
        // Without `external`, only a pack can tell a reference from any map with a name.
        if !takes_external && (node.get("name").is_none() || rules.reference_target(node).is_none())
        {
            pending
                .extend(node.children().filter_map(|child| Some((child, &**schema.child(child)?))));
        } else if let Some(name) = node.get("name").filter(|name| !name.is_opaque())
            && let Some(kind) = target(node, schema, kind, cluster)
        {
            found.push(NamedReference { name, kind, takes_external });
        }
    }
    found.sort_by_key(|reference| reference.name.span());
    found
}

/// A full resource name in `external` that lacks a collection of its format, and so names something
/// else. Controllers also take short names and URLs, and formats are loose about locations.
pub(super) fn misfit_external(map: Node, schema: &Schema) -> Option<Finding> {
    const LOCATIONS: [&str; 4] = ["global", "locations", "regions", "zones"];
    let format = schema.facts().reference.as_ref()?.format.as_deref()?;
    let external = map.get("external")?;
    let name = external.as_str().filter(|name| name.starts_with("projects/"))?;
    let absent = format.split('/').find(|step| {
        step.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !LOCATIONS.contains(step)
            && !name.split('/').any(|own| own.eq_ignore_ascii_case(step))
    })?;
    let message =
        format!("`external` lacks the `{absent}/` of its format: it is {}", external.show());
    let described = schema.field("external").and_then(|field| field.location.clone());
    let finding = Finding::warning(Rule::UndocumentedValue, external, message);
    Some(
        finding
            .help(format!("write it as {format}"))
            .constraint(described, "the description gives the format"),
    )
}

/// Both ways are set where the schema does not forbid it. One of them is then ignored.
pub(super) fn unguarded_conflict(
    map: Node,
    schema: &Schema,
    target: impl FnOnce() -> Option<String>,
) -> Option<Finding> {
    let has_combinator = |limits: &Constraints| {
        limits.not.is_some()
            || [&limits.one_of, &limits.any_of, &limits.all_of].iter().any(|own| !own.is_empty())
    };
    let is_guard = |rule: &str| rule.contains("external") || rule.contains("valueFrom");
    let set = |key| map.get(key).filter(|node| !node.is_opaque() && node.as_str() != Some(""));
    if map.children().len() < 2
        || set("external").is_none() && set("valueFrom").is_none()
        || schema.constraints.as_deref().is_some_and(has_combinator)
        || schema.rules.iter().any(|validation| is_guard(&validation.rule))
    {
        return None;
    }
    let mut finding = if schema.facts().reference.is_some() {
        conflict(map, set("external")?, set("name")?, target())
    } else {
        let (source, _) = (set("valueFrom")?, set("value")?);
        let message = format!("{} sets both `value` and `valueFrom`", map.name());
        Finding::error(Rule::ConflictingFields, Place::key(source), message)
            .help("keep one of the two")
    };
    finding.downgrade("the schema allows this, but the operator ignores one or refuses both");
    Some(finding)
}
