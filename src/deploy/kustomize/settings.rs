//! The types of a kustomization's own settings, which Kustomize refuses to convert.

use crate::finding::{Finding, Findings, Rule};
use crate::tree::Node;

const LISTS: [&str; 12] = [
    "bases",
    "components",
    "configMapGenerator",
    "helmCharts",
    "images",
    "labels",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replicas",
    "resources",
    "secretGenerator",
];

pub fn check_types(root: Node, findings: &mut Findings) {
    let lists = LISTS.into_iter().filter_map(|key| root.get(key));
    for value in lists.filter(|value| !value.is_list() && !value.is_null()) {
        findings.push(mismatch(value, "a list").help("begin each entry with `- `"));
    }
    let items = |key| root.get(key).into_iter().flat_map(Node::items);
    let maps = ["commonLabels", "commonAnnotations"].into_iter().filter_map(|key| root.get(key));
    let texts = ["namespace", "namePrefix", "nameSuffix"]
        .into_iter()
        .filter_map(|key| root.get(key))
        .chain(items("images").filter_map(|image| image.get("newTag")))
        .chain(
            maps.chain(items("labels").filter_map(|one| one.get("pairs"))).flat_map(Node::fields),
        );
    // Kustomize's reader takes `yes` and `off` for booleans in some releases only.
    let is_wrong =
        |value: &Node| value.as_number().is_some() || matches!(value.raw(), "true" | "false");
    for value in texts.filter(is_wrong) {
        findings.push(mismatch(value, "a string").help(format!("quote it: \"{}\"", value.raw())));
    }
}

fn mismatch(value: Node, expected: &str) -> Finding {
    let message = format!("{} must be {expected}, but is {}", value.name(), value.type_name());
    Finding::error(Rule::TypeMismatch, value, message)
}
