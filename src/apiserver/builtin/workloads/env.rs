//! Environment variables, and the downward API that they share with volumes.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidateEnv).

use super::gates::only_choice;
use super::paths;
use super::pod::{Pod, warn_of_repeats};
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::go::quantity::Quantity;
use crate::object::{Field, Grammar};

const SOURCES: [&str; 5] =
    ["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"];
const POD_FIELDS: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.podIP",
    "status.podIPs",
    "status.hostIPs",
];
const RESOURCES: [&str; 6] = [
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
    "requests.cpu",
    "requests.memory",
    "requests.ephemeral-storage",
];
const CPU_UNITS: [&str; 2] = ["1m", "1"];
const BYTE_UNITS: [&str; 13] =
    ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

fn name_grammar(rules: &Rules) -> Grammar {
    if rules.since(32) { Grammar::RelaxedEnvName } else { Grammar::EnvName }
}

pub fn check_variables(variables: Field, pod: &Pod, rules: &mut Rules) {
    for variable in variables.items() {
        rules.required_name(variable.get("name"), name_grammar(rules));
        if let Some(value_from) = variable.get("valueFrom").present() {
            rules.at_most_one(variable, &["value", "valueFrom"]);
            check_value_from(value_from, pod, rules);
        }
    }
    warn_of_repeats(variables, "name", rules);
}

fn check_value_from(value_from: Field, pod: &Pod, rules: &mut Rules) {
    let has_files = rules.since(35) || value_from.get("fileKeyRef").is_set();
    let Some(source) = only_choice(value_from, &SOURCES[..4 + usize::from(has_files)], rules)
    else {
        return;
    };
    match source.key() {
        "fieldRef" => {
            check_field_ref(source, &POD_FIELDS[..8 + usize::from(rules.since(29))], rules)
        }
        "resourceFieldRef" => check_resource_ref(source, rules),
        "fileKeyRef" => check_file_ref(source, pod, rules),
        _ => {
            rules.required_name(source.get("name"), Grammar::Subdomain);
            rules.required_name(source.get("key"), Grammar::ConfigKey);
        }
    }
}

fn check_file_ref(reference: Field, pod: &Pod, rules: &mut Rules) {
    let [key, volume_name, path] = reference.fields(["key", "volumeName", "path"]);
    rules.required_name(key, Grammar::RelaxedEnvName);
    rules.required(path);
    paths::check_no_backsteps(path, rules);
    if rules.required(volume_name)
        && let Some(volume) = pod.volumes.resolve(volume_name, "volume", rules)
        && volume
            .entries()
            .any(|(key, source)| source.is_set() && !matches!(key, "name" | "emptyDir"))
        && !volume.is_unknown()
    {
        let finding =
            Rules::unmet(Rule::InvalidValue, volume_name, "must name an `emptyDir` volume");
        rules.push(finding.related(volume, "this is of another kind"));
    }
}

pub fn check_sources(sources: Field, rules: &mut Rules) {
    for source in sources.items() {
        rules.name(source.get("prefix"), name_grammar(rules));
        let Some(reference) = rules.exactly_one(source, &["configMapRef", "secretRef"]) else {
            continue;
        };
        // The server judges this name as it does a `generateName`, which may end with a hyphen.
        let name = reference.get("name");
        let stem =
            name.str().strip_suffix('-').and_then(|start| start.get(..start.len().checked_sub(1)?));
        let is_prefix = stem.is_some_and(|stem| Grammar::Subdomain.accepts(&format!("{stem}a")));
        if !is_prefix {
            rules.required_name(name, Grammar::Subdomain);
        }
    }
}

/// Judges a `fieldRef`, which may name one of `allowed`, one label or one annotation.
pub fn check_field_ref(reference: Field, allowed: &[&str], rules: &mut Rules) {
    rules.one_of(reference.get("apiVersion"), &["v1"]);
    let path = reference.get("fieldPath");
    let subscripted = path.str().strip_suffix("']").and_then(|start| start.split_once("['"));
    let (key, grammar) = match subscripted {
        Some(("metadata.labels", key)) => (key, Grammar::QualifiedName),
        Some(("metadata.annotations", key)) => (key, Grammar::AnnotationKey),
        _ if allowed.contains(&path.str()) => return,
        // The name that `spec.nodeName` had in the first releases still works.
        _ if path.str() == "spec.host" && allowed.contains(&"spec.nodeName") => return,
        _ => {
            let map = ["metadata.labels", "metadata.annotations"]
                .into_iter()
                .find(|map| path.str().starts_with(map));
            let Some(map) = map else { return rules.required_one_of(path, allowed) };
            let key = path.str()[map.len()..].trim_matches(['.', '[', ']', '"', '\'']);
            let key = if Grammar::AnnotationKey.accepts(key) { key } else { "key" };
            let finding = Rules::unmet(
                Rule::InvalidValue,
                path,
                "must name one key in brackets and single quotes",
            );
            return rules.push(finding.help(format!("write {map}['{key}']")));
        }
    };
    if let Err(flaw) = grammar.judge(key) {
        let message = format!("the key in {} is not valid: it {flaw}", path.show());
        rules.push(
            Finding::error(Rule::InvalidLabel, path, message)
                .help(format!("use {}", grammar.description())),
        );
    }
}

pub fn check_resource_ref(reference: Field, rules: &mut Rules) {
    let [resource, divisor] = reference.fields(["resource", "divisor"]);
    let is_huge_pages = ["limits.hugepages-", "requests.hugepages-"]
        .iter()
        .any(|prefix| resource.str().starts_with(prefix));
    if !(is_huge_pages && rules.since(22)) {
        rules.required_one_of(resource, &RESOURCES);
    }
    let Some(amount) = divisor.quantity().filter(|amount| amount.sign() != 0) else {
        return;
    };
    let (units, demand): (&[&str], _) = match resource.str() {
        "limits.cpu" | "requests.cpu" => (&CPU_UNITS, "must be 1 or 1m for CPU"),
        name if is_huge_pages || RESOURCES.contains(&name) => {
            (&BYTE_UNITS, "must be one whole unit, such as 1, 1k or 1Mi")
        }
        _ => return,
    };
    // The server compares canonical spellings, and 1024 and 1e3 keep their own.
    let is_binary = divisor.str().ends_with('i');
    let has_exponent = divisor.str().trim_end_matches('E').contains(['e', 'E']);
    let is_unit = |unit: &&str| {
        Quantity::parse(unit) == Some(amount)
            && (is_binary || !unit.ends_with('i'))
            && (!has_exponent || *unit == "1")
    };
    if !units.iter().any(is_unit) {
        rules.invalid(divisor, demand);
    }
}
