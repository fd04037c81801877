//! A CRD's versions, with their subresources, printer columns and selectable fields.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go
//! (validateCustomResourceDefinitionVersion).

use super::schema::follow_path;
use super::{Crd, Version};
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};
use crate::text::quoted;

const COLUMN_TYPES: [&str; 5] = ["string", "integer", "number", "boolean", "date"];
const COLUMN_FORMATS: [&str; 8] =
    ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];
const MAX_SELECTABLE_FIELDS: usize = 8;
const MAX_WARNING_BYTES: usize = 256;
/// What v1beta1 takes in each version, or else once for all under the second name.
const SHAREABLE: [(&str, &str); 3] = [
    ("schema", "validation"),
    ("subresources", "subresources"),
    ("additionalPrinterColumns", "additionalPrinterColumns"),
];

pub fn check(crd: Crd, rules: &mut Rules) {
    let (entries, versions) = (crd.spec.get("versions"), crd.versions());
    if versions.is_empty() {
        rules.required(entries);
        return;
    }
    rules.unique_field(entries, "name");
    check_storage(entries, &versions, rules);
    for version in &versions {
        rules.required_name(version.name, Grammar::Dns1035Label);
        check_selectable_fields(*version, rules);
        let needs_schema = !crd.is_v1beta1 || version.is_served && !crd.keeps_unknown_fields();
        if needs_schema && !version.schema.is_set() {
            rules.push(Rules::missing(version.schema).help(
                "give the version a `schema.openAPIV3Schema`; `type: object` with \
                 `x-kubernetes-preserve-unknown-fields: true` takes anything",
            ));
        }
    }
    for holder in entries.items().chain([crd.spec]) {
        check_deprecation(holder, rules);
        check_scale(holder.at(&["subresources", "scale"]), rules);
        for column in holder.get("additionalPrinterColumns").items() {
            check_column(column, if crd.is_v1beta1 { "JSONPath" } else { "jsonPath" }, rules);
        }
    }
    if crd.is_v1beta1 {
        check_sharing(crd.spec, entries, rules);
    } else if rules.since(31) {
        check_selectable_sharing(&versions, rules);
    }
}

fn check_storage(entries: Field, versions: &[Version], rules: &mut Rules) {
    let mut stored = versions.iter().filter(|version| version.is_storage);
    let help = "set `storage: true` on exactly one version";
    if let Some(first) = stored.next() {
        for other in stored {
            let message = "two versions are marked as the storage version";
            let finding = Finding::error(Rule::InvalidCrd, other.storage, message);
            rules.push(finding.related(first.storage, "the other one").help(help));
        }
    } else if !versions.iter().any(|version| version.storage.is_unknown()) {
        let message = "no version is marked as the storage version";
        rules.push(Finding::error(Rule::InvalidCrd, entries, message).help(help));
    }
}

fn check_deprecation(version: Field, rules: &mut Rules) {
    let [deprecated, warning] = version.fields(["deprecated", "deprecationWarning"]);
    let is_unprintable = |c: char| c.is_control() || c.is_whitespace() && c != ' ';
    if !warning.is_set() || deprecated.is_unknown() {
        return;
    }
    if !deprecated.is_true() {
        let finding = Rules::refused(warning, "on a version that is not deprecated");
        rules.push(finding.help("add `deprecated: true`, or remove the warning"));
    } else if warning.str().contains(is_unprintable) {
        let message = "`deprecationWarning` must be one line of printable characters";
        let help = "remove line breaks and tabs; `>-` folds a long text into one line";
        rules.push(Finding::error(Rule::InvalidCrd, warning, message).help(help));
    } else if rules.required(warning) {
        rules.max_bytes(warning, MAX_WARNING_BYTES);
    }
}

fn check_scale(scale: Field, rules: &mut Rules) {
    if !scale.is_set() {
        return;
    }
    let [wanted, actual, selector] =
        scale.fields(["specReplicasPath", "statusReplicasPath", "labelSelectorPath"]);
    rules.required(wanted);
    rules.required(actual);
    check_path_start(wanted, &[".spec."], rules);
    check_path_start(actual, &[".status."], rules);
    check_path_start(selector, &[".spec.", ".status."], rules);
}

fn check_path_start(path: Field, starts: &[&str], rules: &mut Rules) {
    if path.is_filled() && !starts.iter().any(|start| path.str().starts_with(start)) {
        let demand = format!("must start with `{}`", starts.join("` or `"));
        let mut finding = Rules::unmet(Rule::InvalidCrd, path, demand);
        let dotted = format!(".{}", path.str().trim_matches(['{', '}', '$', '.']));
        finding.help = (starts.iter().any(|start| dotted.starts_with(start)))
            .then(|| format!("write {}", quoted(&dotted)));
        rules.push(finding);
    }
}

fn check_column(column: Field, path_key: &'static str, rules: &mut Rules) {
    rules.all_required(column, &["name", path_key]);
    rules.required_one_of(column.get("type"), &COLUMN_TYPES);
    rules.one_of(column.get("format"), &COLUMN_FORMATS);
    check_path_start(column.get(path_key), &["."], rules);
}

fn check_selectable_fields(version: Version, rules: &mut Rules) {
    // Before 1.31 the server drops the list unread.
    let Some(schema) = version.schema.node().filter(|_| rules.since(31)) else { return };
    rules.unique_field(version.selectable_fields, "jsonPath");
    rules.max_items(version.selectable_fields, MAX_SELECTABLE_FIELDS);
    for path in version.selectable_fields.items().map(|field| field.get("jsonPath")) {
        if !rules.required(path) {
            continue;
        }
        let is_selectable =
            |ty: Field| ty.is_unknown() || ["string", "integer", "boolean"].contains(&ty.str());
        let problem = match follow_path(schema, path.str()) {
            _ if path.str().contains('[') => "it can use only dots, and no brackets".into(),
            _ if path.str().split('.').nth(1) == Some("metadata") => {
                "fields of `metadata` cannot be listed; name and namespace always work".into()
            }
            Err(problem) => problem,
            Ok(Some(field)) if !is_selectable(Field::from(field).get("type")) => {
                "only a string, an integer or a boolean can be selected".into()
            }
            Ok(_) => continue,
        };
        let message = format!("{} is no selectable field: {problem}", path.show());
        rules.push(Finding::error(Rule::InvalidCrd, path, message));
    }
}

/// The server hoists what all versions share, and then cannot pair hoisted selectable fields with
/// schemas that differ, nor the reverse.
fn check_selectable_sharing(versions: &[Version], rules: &mut Rules) {
    let Some(first) = versions.iter().find(|version| version.selectable_fields.is_filled()) else {
        return;
    };
    let same_fields = versions
        .iter()
        .all(|other| other.selectable_fields.node() == first.selectable_fields.node());
    let same_schemas = versions.iter().all(|other| other.schema.node() == first.schema.node());
    let (message, help) = match (same_fields, same_schemas) {
        (false, true) => (
            "versions with identical schemas must have identical `selectableFields`",
            "give every version the same list",
        ),
        (true, false) if versions.iter().all(|version| version.schema.is_set()) => (
            "versions with different schemas cannot all have identical `selectableFields`",
            "make the lists differ, if only in their order",
        ),
        _ => return,
    };
    rules.push(Finding::error(Rule::InvalidCrd, first.selectable_fields, message).help(help));
}

fn check_sharing(spec: Field, entries: Field, rules: &mut Rules) {
    let Some(first) = entries.items().next() else { return };
    let (version, name) = (spec.get("version"), first.get("name"));
    if version.is_filled() && version.str() != name.str() {
        let finding = Rules::unmet(Rule::InvalidCrd, version, "must name the first of `versions`");
        rules.push(finding.related(name, "the first version").help("remove `version`"));
    }
    for (own_key, shared_key) in SHAREABLE {
        let (shared, own) = (spec.get(shared_key), first.get(own_key));
        let mut written = entries.items().map(|entry| entry.get(own_key));
        if shared.is_filled() {
            if let Some(own) = written.find(|own| own.is_filled()) {
                let message = format!("a version sets `{own_key}`, and `spec` sets it for all");
                let finding = Finding::error(Rule::ConflictingFields, own, message);
                rules.push(finding.related(shared, "for all versions").help("keep one of the two"));
            }
        } else if own.is_filled() && written.all(|other| other.node() == own.node()) {
            let message = format!("every version has the same `{own_key}`, which v1beta1 refuses");
            let help = format!("write it once, as `spec.{shared_key}`");
            rules.push(Finding::error(Rule::InvalidCrd, own, message).help(help));
        }
    }
}
