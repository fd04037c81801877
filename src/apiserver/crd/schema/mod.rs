//! A version's `openAPIV3Schema`. One walk judges its keywords; a second judges its defaults and
//! rules, wherever the first has left a schema that can be trusted.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go
//! (validateCustomResourceDefinitionValidation).

mod budget;
mod combinators;
pub(super) mod keywords;
mod lists;
mod resources;
mod structure;
mod validations;
mod values;

use foldhash::HashSet;

use self::structure::Structure;
use super::Crd;
use crate::apiserver::Cluster;
use crate::cel::names::field_path;
use crate::finding::{Finding, Findings, Place, Rule};
use crate::text::{code, nearest};
use crate::tree::Node;

use keywords::is_set;

pub(super) fn check_all(crd: Crd, cluster: Cluster, findings: &mut Findings) {
    let versions = crd.versions();
    let mut seen = HashSet::default();
    let roots: Vec<_> = (versions.iter())
        .filter_map(|version| Some((version.schema.node()?, version)))
        .filter(|(root, _)| !root.is_opaque())
        .collect();
    let is_structural = !crd.is_v1beta1
        || !crd.keeps_unknown_fields()
        || roots.iter().any(|(root, _)| keywords::uses_extensions(*root));
    for (root, version) in roots {
        if !seen.insert(root.id()) {
            continue;
        }
        let is_shared = root.parent().is_some_and(|parent| parent.key() == "validation");
        let has_status =
            version.has_status() || is_shared && versions.iter().any(|other| other.has_status());
        let mut structure = Structure::new(crd.is_v1beta1, is_structural, cluster, findings);
        structure.check_root(root, has_status);
        let survey = structure.finish();
        if !survey.above_values.is_empty() && !crd.is_v1beta1 {
            values::check(root, &survey, cluster, findings);
        }
    }
}

#[track_caller]
fn invalid(place: impl Into<Place>, message: impl Into<String>, help: &str) -> Finding {
    Finding::error(Rule::InvalidCrd, place, message).help(help)
}

/// The schema of the field that a path such as `.a['b']` names, or why there is none. It is
/// `Ok(None)` where the path leaves what the schema describes.
pub(super) fn follow_path<'a>(
    mut schema: Node<'a>,
    path: &str,
) -> Result<Option<Node<'a>>, String> {
    for key in field_path(path)? {
        let [properties, others] =
            ["properties", "additionalProperties"].map(|key| schema.get(key));
        if schema.is_opaque() || schema.fields().any(keywords::is_unjudgeable) {
            return Ok(None);
        }
        schema = match (properties.filter(|properties| is_set(*properties)), others) {
            (Some(properties), _) => properties.get(&key).ok_or_else(|| {
                let close = nearest(&key, properties.fields().map(Node::key));
                let hint = close.map(|close| format!(" (did you mean {}?)", code(close.word)));
                format!("the schema has no field {}{}", code(&key), hint.unwrap_or_default())
            })?,
            (None, Some(others)) if others.is_map() => others,
            (None, Some(_)) => return Ok(None),
            (None, None) => return Err(format!("the schema has no field {}", code(&key))),
        };
    }
    Ok(Some(schema))
}
