//! A kustomization's fields as a schema, for `crdlint explain`.

use serde_json::{Map, Value as Json, json};

use super::shape::{KUSTOMIZATION, Shape};

const DESCRIPTIONS: &[(&str, &str)] = &[
    ("", "The file that tells Kustomize which objects to gather and how to change them."),
    (
        "apiVersion",
        "kustomize.config.k8s.io/v1beta1, or v1alpha1 for a Component. It may be left out.",
    ),
    ("bases", "Deprecated: list them under resources."),
    ("buildMetadata", "Annotations and labels that record how each object was built."),
    ("commonAnnotations", "Annotations for every object and pod template."),
    (
        "commonLabels",
        "Deprecated: use labels. These also reach selectors, which cannot change once a workload exists.",
    ),
    ("components", "Folders whose Component adds to, and changes, the objects gathered so far."),
    (
        "configMapGenerator",
        "ConfigMaps made from literals and files. Each name gets a hash of the content, and references follow it.",
    ),
    (
        "configMapGenerator.behavior",
        "create, or merge or replace for an object that a base has made.",
    ),
    ("configMapGenerator.envs", "Files with one KEY=value on each line."),
    ("configMapGenerator.files", "Files that each become one key, written as path or key=path."),
    ("configMapGenerator.literals", "Entries written as key=value."),
    (
        "configurations",
        "Files that tell the transformers where custom kinds keep names, labels and images.",
    ),
    (
        "crds",
        "OpenAPI definitions from which Kustomize learns the references of custom kinds. These are not CRD manifests.",
    ),
    (
        "generatorOptions",
        "Labels, annotations and the name hash for all of this file's generators.",
    ),
    ("generators", "Configs of generator plugins: files, folders or inline text."),
    ("helmChartInflationGenerator", "Deprecated: use helmCharts."),
    (
        "helmCharts",
        "Charts that Helm renders into the build. A check leaves them out without --render.",
    ),
    ("helmGlobals", "Where the charts of helmCharts lie."),
    ("imageTags", "Deprecated: use images."),
    ("images", "Another name, tag or digest for the container images of a given name."),
    ("images.name", "The image as the manifests write it, without its tag."),
    ("images.newTag", "The new tag. Quote one that looks like a number."),
    ("kind", "Kustomization or Component. It may be left out for the first."),
    ("labels", "Labels for every object, and on request for pod templates and selectors."),
    (
        "labels.includeSelectors",
        "Whether selectors and templates get them too. A workload's selector cannot change once it exists.",
    ),
    ("labels.includeTemplates", "Whether pod templates get them too."),
    ("metadata", "Describes this file. It reaches no object."),
    ("namePrefix", "Text before every object's name. References to the name follow it."),
    ("nameSuffix", "Text after every object's name. References to the name follow it."),
    ("namespace", "The namespace of every namespaced object, in place of its own."),
    ("openapi", "A schema, by path, that gives the merge keys of custom kinds' lists."),
    ("patches", "Strategic merge patches and JSON patches, applied in order."),
    ("patches.options", "Whether the patch may change its target's name or kind."),
    ("patches.patch", "The patch itself, in place of path."),
    ("patches.path", "The file that holds the patch."),
    (
        "patches.target",
        "Selects the objects to patch. Its names are regular expressions. A JSON patch needs it.",
    ),
    ("patchesJson6902", "Deprecated: use patches."),
    ("patchesStrategicMerge", "Deprecated: use patches."),
    ("replacements", "Copies a field of one object into fields of others."),
    ("replacements.source", "The one object, and its field, to copy from."),
    ("replacements.targets", "The objects, and their fields, to copy into."),
    ("replicas", "The number of replicas for the workloads of a given name."),
    ("resources", "Manifest files, and folders that hold a kustomization."),
    (
        "secretGenerator",
        "Secrets made from literals and files, as configMapGenerator makes ConfigMaps.",
    ),
    ("sortOptions", "The order in which the objects are printed."),
    ("transformers", "Configs of transformer plugins: files, folders or inline text."),
    ("validators", "Configs of plugins that may refuse the objects but not change them."),
    ("vars", "Deprecated: use replacements."),
];

/// In the form of a CRD's `openAPIV3Schema`.
pub fn kustomization_schema() -> Json {
    schema(KUSTOMIZATION, "")
}

fn schema(shape: Shape, path: &str) -> Json {
    let mut schema = match shape {
        Shape::Any => json!({"x-kubernetes-preserve-unknown-fields": true}),
        Shape::Text => json!({"type": "string"}),
        Shape::Boolean => json!({"type": "boolean"}),
        Shape::Integer => json!({"type": "integer"}),
        Shape::Pairs => json!({"type": "object", "additionalProperties": {"type": "string"}}),
        Shape::List(item) => json!({"type": "array", "items": self::schema(*item, path)}),
        Shape::Fields(_) => {
            let mut properties = Map::new();
            for (key, shape) in shape.fields() {
                let path = if path.is_empty() { key.to_string() } else { format!("{path}.{key}") };
                properties.insert(key.to_string(), self::schema(*shape, &path));
            }
            json!({"type": "object", "properties": properties})
        }
    };
    if let Some((_, description)) = DESCRIPTIONS.iter().find(|(described, _)| *described == path) {
        schema["description"] = json!(description);
    }
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_top_level_field_is_described_and_each_description_has_a_field() {
        for (key, _) in KUSTOMIZATION.fields() {
            assert!(DESCRIPTIONS.iter().any(|(path, _)| path == key), "{key}");
        }
        let text = kustomization_schema().to_string();
        for (path, description) in DESCRIPTIONS {
            assert!(text.contains(description), "{path}");
        }
    }
}
