//! A CRD of either API version, read for checking objects.

use std::sync::Arc;

use super::{KindSchema, Origin, Scale, Schema, Type};
use crate::finding::{Finding, Findings, Fix, Location, Rule};
use crate::source::Span;
use crate::text::{code, listed, nearest};
use crate::tree::Node;

#[derive(Debug)]
pub struct Definition {
    /// Never empty. The storage version comes first.
    pub versions: Vec<Arc<KindSchema>>,
    /// One for each of `versions`.
    standings: Vec<Standing>,
}

#[derive(Debug)]
struct Standing {
    is_served: bool,
    is_deprecated: bool,
    deprecation_warning: Option<String>,
    location: Location,
}

impl Definition {
    /// Fails with an `unusable-schema` finding.
    pub fn read(crd: Node) -> Result<Self, Box<Finding>> {
        let spec = crd.get("spec").ok_or_else(|| unusable(crd, "it has no `spec`"))?;
        let mut entries: Vec<_> = spec.get("versions").into_iter().flat_map(Node::items).collect();
        if entries.is_empty() {
            entries.extend(spec.get("version"));
        }
        if entries.is_empty() {
            return Err(unusable(spec, "it lists no versions"));
        }
        entries.sort_by_key(|entry| flag(*entry, "storage") != Some(true));
        let shared = spec.at(&["validation", "openAPIV3Schema"]).map(read_root).transpose()?;
        let versions = entries.iter().map(|entry| version(crd, spec, *entry, shared.as_ref()));
        Ok(Self {
            versions: versions.collect::<Result<_, _>>()?,
            standings: entries.into_iter().map(Standing::read).collect(),
        })
    }

    /// The schema for an object's `apiVersion`. Reports a version that is unknown, unserved or deprecated.
    pub fn schema_for(&self, object: Node, findings: &mut Findings) -> Option<Arc<KindSchema>> {
        let api_version = object.get("apiVersion")?;
        let wanted = api_version.as_str()?.rsplit('/').next()?;
        let Some((schema, standing)) = self.entries().find(|(schema, _)| schema.version == wanted)
        else {
            findings.push(self.unknown_version(api_version, wanted));
            return None;
        };
        let subject = || format!("version {} of {}", code(wanted), schema.kind);
        let mut finding = if !standing.is_served {
            Finding::error(Rule::UnknownApi, api_version, format!("{} is not served", subject()))
                .constraint(Some(standing.location.clone()), "the CRD turns it off")
        } else if standing.is_deprecated {
            let message = format!("{} is deprecated", subject());
            let mut finding = Finding::warning(Rule::DeprecatedApi, api_version, message);
            finding.notes.extend(standing.deprecation_warning.clone());
            finding.constraint(Some(standing.location.clone()), "the CRD deprecates it")
        } else {
            return Some(schema.clone());
        };
        finding.help = self.advice(wanted);
        findings.push(finding);
        standing.is_served.then(|| schema.clone())
    }

    fn entries(&self) -> impl Iterator<Item = (&Arc<KindSchema>, &Standing)> {
        self.versions.iter().zip(&self.standings)
    }

    fn served(&self) -> impl Iterator<Item = (&Arc<KindSchema>, &Standing)> {
        self.entries().filter(|(_, standing)| standing.is_served)
    }

    /// Names the versions to move to: those in good standing, or else any that are served.
    fn advice(&self, current: &str) -> Option<String> {
        let any_is_good = self.served().any(|(_, standing)| !standing.is_deprecated);
        let others = self
            .served()
            .filter(|(_, standing)| standing.is_deprecated != any_is_good)
            .filter(|(schema, _)| schema.version != current)
            .map(|(schema, _)| code(&format!("{}/{}", schema.group, schema.version)));
        Some(listed(others, "or")).filter(|list| !list.is_empty()).map(|list| format!("use {list}"))
    }

    fn unknown_version(&self, api_version: Node, wanted: &str) -> Finding {
        let (kind, location) = self
            .entries()
            .next()
            .map(|(schema, standing)| (schema.kind.as_str(), standing.location.clone()))
            .unzip();
        let message = format!("{} has no version {}", kind.unwrap_or_default(), code(wanted));
        let close = nearest(wanted, self.served().map(|(schema, _)| schema.version.as_str()));
        // Another version may have other fields, so the correction is only shown.
        let fix = close.zip(api_version.raw().rfind(wanted)).map(|(close, offset)| {
            let start = api_version.span().range().start + offset;
            let span = Span::new(start, start + wanted.len());
            Fix {
                source: api_version.source().clone(),
                span,
                replacement: close.word.into(),
                is_safe: false,
            }
        });
        let mut finding = Finding::error(Rule::UnknownApi, api_version, message)
            .constraint(location, "the CRD lists its versions")
            .fix(fix);
        finding.help = self.advice(wanted);
        finding
    }
}

impl Standing {
    fn read(entry: Node) -> Self {
        let is_served = !entry.is_map() || flag(entry, "served") == Some(true);
        let is_deprecated = flag(entry, "deprecated") == Some(true);
        let keyword = match (is_served, is_deprecated) {
            (false, _) => "served",
            (true, true) => "deprecated",
            (true, false) => "name",
        };
        Self {
            is_served,
            is_deprecated,
            deprecation_warning: entry.str_at(&["deprecationWarning"]).map(String::from),
            location: Location::of_key(entry.get(keyword).unwrap_or(entry)),
        }
    }
}

/// Reads an entry of `spec.versions`, or the `spec.version` of a v1beta1 CRD.
fn version(
    crd: Node,
    spec: Node,
    entry: Node,
    shared: Option<&Arc<Schema>>,
) -> Result<Arc<KindSchema>, Box<Finding>> {
    let is_legacy = crd.str_at(&["apiVersion"]).is_some_and(|api| api.ends_with("/v1beta1"));
    let text = |node: Node, keys: &[&str]| {
        let text = node.str_at(keys).filter(|text| !text.is_empty()).map(String::from);
        text.ok_or_else(|| unusable(node, &format!("`{}` is missing", keys.join("."))))
    };
    let own = entry.at(&["schema", "openAPIV3Schema"]).filter(|schema| !schema.is_null());
    let root = match (own, shared) {
        (Some(own), _) => read_root(own)?,
        (None, Some(shared)) => shared.clone(),
        (None, None) if is_legacy => {
            Arc::new(Schema { preserves_unknown_fields: true, ..Schema::default() })
        }
        (None, None) => return Err(unusable(entry, "a version has no `schema.openAPIV3Schema`")),
    };
    let subresource = |name| {
        let found = [entry, spec].into_iter().find_map(|node| node.at(&["subresources", name]));
        found.filter(|subresource| subresource.is_map())
    };
    let versions = spec.get("versions").into_iter().flat_map(Node::items);
    let served = versions.filter(|entry| flag(*entry, "served") == Some(true));
    let labels = crd.at(&["metadata", "labels"]).into_iter().flat_map(Node::fields);
    Ok(Arc::new(KindSchema {
        whole: None,
        embedded_rules: Default::default(),
        group: text(spec, &["group"])?,
        version: entry.as_str().map_or_else(|| text(entry, &["name"]), |name| Ok(name.into()))?,
        kind: text(spec, &["names", "kind"])?,
        plural: spec.str_at(&["names", "plural"]).map(String::from),
        namespaced: Some(spec.str_at(&["scope"]) != Some("Cluster")),
        root,
        origin: Origin::Crd,
        keeps_unknown_fields: flag(spec, "preserveUnknownFields").unwrap_or(is_legacy),
        has_status_subresource: subresource("status").is_some(),
        served_versions: served.filter_map(|entry| Some(entry.str_at(&["name"])?.into())).collect(),
        has_conversion_webhook: spec.str_at(&["conversion", "strategy"]) == Some("Webhook"),
        scale: subresource("scale").map(read_scale),
        crd_labels: labels
            .filter_map(|label| Some((label.key().into(), label.as_str()?.into())))
            .collect(),
    }))
}

fn read_root(root: Node) -> Result<Arc<Schema>, Box<Finding>> {
    if !root.is_map() && !root.is_null() {
        return Err(unusable(root, "its `openAPIV3Schema` is not a map"));
    }
    let mut flaw = None;
    let schema = read_noting_flaw(root, &mut flaw);
    flaw.map_or(Ok(schema), Err)
}

fn read_noting_flaw(node: Node, flaw: &mut Option<Box<Finding>>) -> Arc<Schema> {
    if flaw.is_none() {
        *flaw = node.fields().find_map(unreadable);
    }
    Arc::new(Schema::read_with(node, &mut |child| read_noting_flaw(child, flaw)))
}

/// A keyword that no server takes as written, and that reading the schema would leave out.
fn unreadable(keyword: Node) -> Option<Box<Finding>> {
    let text = keyword.as_str();
    let wanted = match keyword.key() {
        "type" if text.is_none_or(|ty| !ty.is_empty() && Type::from_keyword(ty).is_none()) => {
            "the name of a type"
        }
        "properties" if !keyword.is_map() => "a map",
        "required" | "enum" | "allOf" | "anyOf" | "oneOf" | "x-kubernetes-validations"
            if !keyword.is_list() =>
        {
            "a list"
        }
        "minimum" | "maximum" | "multipleOf" | "minLength" | "maxLength" | "minItems"
        | "maxItems" | "minProperties" | "maxProperties"
            if keyword.as_number().is_none() =>
        {
            "a number"
        }
        "$ref" if text.is_some() => return Some(unusable(keyword, "a CRD cannot use `$ref`")),
        _ => return None,
    };
    let is_unset = keyword.is_null() || text.is_some_and(|text| text.contains("${"));
    (!is_unset).then(|| unusable(keyword, &format!("{} must be {wanted}", keyword.name())))
}

fn read_scale(scale: Node) -> Scale {
    let path = |key| {
        let path = scale.str_at(&[key])?.strip_prefix('.')?;
        Some(path.split('.').map(String::from).collect())
    };
    Scale {
        replicas: ["specReplicasPath", "statusReplicasPath"].into_iter().filter_map(path).collect(),
        label_selector: path("labelSelectorPath"),
    }
}

fn flag(map: Node, key: &str) -> Option<bool> {
    map.get(key)?.as_bool()
}

fn unusable(node: Node, reason: &str) -> Box<Finding> {
    // A bare location, so that a placeholder in the CRD cannot silence the finding.
    let message = format!("this CRD cannot be used: {reason}");
    let mut finding = Finding::error(Rule::UnusableSchema, Location::of_key(node), message)
        .help("repair the CRD; until then, objects of its kind are not checked against it");
    finding.path = Some(node.path());
    Box::new(finding)
}
