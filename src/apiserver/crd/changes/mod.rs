//! A change to a CRD: what the server refuses, and what breaks existing objects and their clients.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go
//! (ValidateCustomResourceDefinitionUpdate), for what the server refuses.

mod design;
mod diff;
mod keywords;

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use self::diff::Change;
use super::{Crd, Version};
use crate::apiserver::Cluster;
use crate::finding::{Finding, Findings, Rule, Severity};
use crate::go::base64;
use crate::object::Field;
use crate::text::code;
use crate::tree::Node;

const BEFORE: &str = "before the change";

/// Judges the change between two decoded CRDs.
pub fn check_update(new: Node, old: Node, cluster: Cluster, findings: &mut Findings) {
    let (new, old) = (Crd::new(new), Crd::new(old));
    if new.spec.node() == old.spec.node() || !new.spec.is_set() {
        return;
    }
    check_identity(new, old, findings);
    check_pruning(new, old, findings);
    if cluster.release.since(31) {
        check_ca_bundle(new, old, findings);
    }
    let (new_versions, old_versions) = (new.versions(), old.versions());
    if new_versions.is_empty() || new_versions.iter().any(|version| version.name.is_unknown()) {
        return;
    }
    let current = by_name(&new_versions);
    let mut reported = HashSet::default();
    let mut compared = HashSet::default();
    for before in &old_versions {
        let Some(after) = current.get(before.name.str()) else {
            findings.push(removed_version(new, old, *before));
            continue;
        };
        check_version(*after, *before, findings);
        let schemas = after.schema.node().zip(before.schema.node());
        if let Some((after_schema, before_schema)) = schemas
            && (before.is_served || before.is_storage)
            && compared.insert((after_schema.id(), before_schema.id()))
        {
            for change in diff::changes(after_schema, before_schema) {
                reported.insert((after.name.str(), change.identity()));
                findings.push(change.into_finding(None));
            }
        }
    }
    design::check_status(&new_versions, &old_versions, findings);
    if !new.has_conversion_webhook() {
        let waived = if old.has_conversion_webhook() { &[][..] } else { &old_versions };
        check_between_versions(&new_versions, waived, &reported, findings);
    }
}

fn by_name<'a>(versions: &[Version<'a>]) -> HashMap<&'a str, Version<'a>> {
    versions.iter().map(|version| (version.name.str(), *version)).collect()
}

#[track_caller]
fn breaking(severity: Severity, new: Field, old: Field, message: String) -> Finding {
    Finding::new(severity, Rule::BreakingCrdChange, new, message).related(old, BEFORE)
}

fn check_identity(new: Crd, old: Crd, findings: &mut Findings) {
    for keys in [&["scope"][..], &["group"], &["names", "kind"], &["names", "plural"]] {
        let (after, before) = (new.spec.at(keys), old.spec.at(keys));
        let value = |crd: Crd, field: Field<'_>| match field.str() {
            "" if crd.is_v1beta1 && keys == ["scope"] => "Namespaced".to_owned(),
            text => text.to_owned(),
        };
        let (to, from) = (value(new, after), value(old, before));
        if to != from && !to.is_empty() && !from.is_empty() {
            let message =
                format!("{} cannot change from {} to {}", after.name(), code(&from), code(&to));
            findings.push(breaking(Severity::Error, after, before, message).help(
                "define a new CRD and move the objects to it; deleting this one deletes them all",
            ));
        }
    }
    for key in ["shortNames", "categories"] {
        let (after, before) = (new.spec.at(&["names", key]), old.spec.at(&["names", key]));
        let kept: HashSet<_> = after.items().map(Field::str).collect();
        for name in before.items().filter(|name| !kept.contains(name.str())) {
            let message = format!("`kubectl get {}` no longer finds these objects", name.str());
            findings.push(breaking(Severity::Info, after, name, message));
        }
    }
}

fn check_pruning(new: Crd, old: Crd, findings: &mut Findings) {
    if old.keeps_unknown_fields() && !new.keeps_unknown_fields() {
        let [after, before] = [new, old].map(|crd| crd.spec.get("preserveUnknownFields"));
        let message = "the CRD no longer keeps unknown fields".into();
        findings.push(breaking(Severity::Warning, after, before, message).help(
            "declare every field that stored objects use: the others are dropped when they are read",
        ));
    }
}

/// Once a CRD is served, a bundle that works or is empty cannot give way to one that is broken.
fn check_ca_bundle(new: Crd, old: Crd, findings: &mut Findings) {
    let [after, before] = [new, old].map(|crd| crd.webhook().1.get("caBundle"));
    let is_broken = |bundle: Field| {
        base64::decode(bundle.str()).is_some_and(|bytes| {
            !bytes.is_empty()
                && memchr::memmem::find(&bytes, b"-----BEGIN CERTIFICATE-----").is_none()
        })
    };
    if new.has_conversion_webhook() && is_broken(after) && !is_broken(before) {
        let message = "`caBundle` cannot change to a value that holds no certificate".into();
        let help = "set it to base64 of PEM certificates, or leave it out for an injector to fill";
        findings.push(breaking(Severity::Error, after, before, message).help(help));
    }
}

fn removed_version(new: Crd, old: Crd, version: Version) -> Finding {
    let name = version.name.str();
    let was_stored = version.is_storage
        || old.root.at(&["status", "storedVersions"]).items().any(|stored| stored.str() == name);
    let (severity, problem, help) = if was_stored {
        (
            Severity::Error,
            "cannot be removed: objects are stored in it",
            "keep it until every object is rewritten in the new storage version and \
             `status.storedVersions` no longer lists it",
        )
    } else if version.is_served {
        (
            Severity::Warning,
            "is removed while it is still served",
            "first mark it `deprecated`, then set `served: false`, then remove it",
        )
    } else {
        (Severity::Info, "is removed", "check that `status.storedVersions` does not list it")
    };
    let message = format!("version {} {problem}", code(name));
    breaking(severity, new.spec.get("versions"), version.name, message).help(help)
}

fn check_version(new: Version, old: Version, findings: &mut Findings) {
    let mut warn = |after, before, what: &str, help| {
        let message = format!("version {} {what}", code(new.name.str()));
        findings.push(breaking(Severity::Warning, after, before, message).help(help));
    };
    if old.is_served && !new.is_served {
        let help = "make sure that no manifest and no client still uses it";
        warn(new.served, old.served, "is no longer served", help);
    }
    if new.is_storage && !old.is_storage {
        let help =
            "objects stay in the old version until they are rewritten, so keep that one listed";
        warn(new.storage, old.storage, "becomes the storage version", help);
    }
    for key in ["status", "scale"] {
        let (after, before) = (new.subresources.get(key), old.subresources.get(key));
        if before.is_set() && !after.is_set() {
            let help = "keep it while any controller or autoscaler writes to it";
            warn(after, before, &format!("loses its `{key}` subresource"), help);
        } else if key == "status" && after.is_set() && !before.is_set() {
            let help =
                "make sure that controllers write `status` through it: other writes are ignored";
            warn(after, before, "gains the `status` subresource", help);
        }
    }
    let path = |field: Field<'_>| field.get("jsonPath").str().to_owned();
    let kept: HashSet<_> = new.selectable_fields.items().map(path).collect();
    for field in old.selectable_fields.items().filter(|field| !kept.contains(&path(*field))) {
        let what = format!("can no longer be selected by {}", code(&path(field)));
        warn(new.selectable_fields, field, &what, "keep it while any client filters by it");
    }
}

/// Without a webhook, one object is served under every version unchanged, so each version must take
/// what the one before it does. Only differences that `old_versions` did not have are reported.
fn check_between_versions(
    new_versions: &[Version],
    old_versions: &[Version],
    reported: &HashSet<(&str, (String, &'static str))>,
    findings: &mut Findings,
) {
    let mut served: Vec<_> = new_versions.iter().filter(|version| version.is_served).collect();
    served.sort_by(|one, other| by_age(one.name.str(), other.name.str()));
    let earlier = by_name(old_versions);
    for (older, newer) in served.iter().zip(served.iter().skip(1)) {
        let before = earlier.get(newer.name.str()).zip(earlier.get(older.name.str()));
        let before = before.map(|(newer, older)| differences(newer, older)).unwrap_or_default();
        let known: HashSet<_> = before.iter().map(Change::identity).collect();
        for change in differences(newer, older) {
            let identity = change.identity();
            if change.severity > Severity::Info
                && !known.contains(&identity)
                && !reported.contains(&(newer.name.str(), identity))
            {
                findings.push(change.into_finding(Some((newer.name.str(), older.name.str()))));
            }
        }
    }
}

fn differences<'a>(newer: &Version<'a>, older: &Version<'a>) -> Vec<Change<'a>> {
    let schemas = newer.schema.node().zip(older.schema.node());
    schemas.map(|(newer, older)| diff::changes(newer, older)).unwrap_or_default()
}

/// `v1alpha1`, `v1beta1`, `v1`, `v2alpha1`; names of any other form come first.
fn by_age(one: &str, other: &str) -> Ordering {
    let age = |name: &str| {
        let rest = name.strip_prefix('v')?;
        let (major, stage) = rest.split_at(rest.find(['a', 'b']).unwrap_or(rest.len()));
        let (word, minor) = stage.split_at(stage.find(char::is_numeric).unwrap_or(stage.len()));
        let rank = ["alpha", "beta", ""].iter().position(|known| *known == word)?;
        Some((major.parse::<u64>().ok()?, rank, minor.parse::<u64>().ok()))
    };
    (age(one), one).cmp(&(age(other), other))
}
