use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::*;
use crate::finding::Rule;
use crate::schema::{Schema, Type, go_types};

fn folder(files: &[(&str, Json)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content.as_str().map_or_else(|| content.to_string(), String::from))
            .unwrap();
    }
    folder
}

fn open(folder: &TempDir, location: &str) -> Result<SchemaFiles, String> {
    let disk = Disk::new(&[], &[folder.path()]);
    SchemaFiles::open(&[format!("{}/{location}", folder.path().display())], Release(34), &disk)
}

fn widget(schema: Json) -> Result<Arc<Schema>, Box<Finding>> {
    let folder = folder(&[("example.com/widget_v1.json", schema)]);
    Ok(open(&folder, "").unwrap().find("example.com", "v1", "Widget").unwrap()?.root.clone())
}

fn widget_id() -> Json {
    json!({"group": "example.com", "version": "v1", "kind": "Widget"})
}

#[test]
fn a_url_is_refused() {
    let refusal = SchemaFiles::open(
        &["https://example.com/{{.Group}}.json".into()],
        Release(34),
        &Disk::default(),
    );
    assert!(refusal.err().unwrap().contains("stays offline"));
}

#[test]
fn a_location_that_can_hold_no_schema_is_refused() {
    let folder = folder(&[
        ("crd.json", json!({"apiVersion": "apiextensions.k8s.io/v1"})),
        ("index.json", json!({"paths": {}})),
        ("petshop.json", json!({"openapi": "3.0.0"})),
        ("cut/short.json", json!("{\"swagger\": \"2.0\", \"definitions\": {")),
    ]);
    for (location, reason) in [
        ("crd.json", "--crds"),
        ("index.json", "only the index"),
        ("petshop.json", "no Kubernetes kind"),
        ("cut", "cannot be used"),
        ("absent", "absent"),
        ("absent/{{.Group}}.json", "absent"),
        ("{{.Kind}}.json", "not a variable"),
        ("{{.Group", "never closed"),
    ] {
        let refusal = open(&folder, location).err().unwrap();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn every_layout_is_found() {
    for name in [
        "example.com/widget_v1.json",
        "widget_v1.json",
        "widget-example-v1.json",
        "v1.34.2-standalone-strict/widget-example-v1.json",
        "master-standalone/widget-example-v1.json",
    ] {
        let folder = folder(&[(name, json!({"type": "object"}))]);
        let dumps = open(&folder, "").unwrap();
        assert!(dumps.find("example.com", "v1", "Widget").is_some(), "{name}");
        assert!(dumps.find("example.com", "v2", "Widget").is_none(), "{name}");
    }
}

#[test]
fn a_json_schema_serves_only_for_a_built_in_kind_that_is_not_embedded() {
    let schema = || json!({"type": "object"});
    let folder = folder(&[("apps/deployment_v1.json", schema()), ("apps/fleet_v1.json", schema())]);
    let dumps = open(&folder, "").unwrap();
    assert!(dumps.find("apps", "v1", "Deployment").is_none());
    assert!(dumps.find("apps", "v1", "Fleet").is_some());
}

#[test]
fn a_schema_is_not_used_for_another_kind_than_its_own() {
    let declared = json!({"type": "object", "x-kubernetes-group-version-kind": [widget_id()]});
    let folder =
        folder(&[("widget_v1.json", declared), ("gadget_v1.json", json!({"type": "object"}))]);
    assert!(open(&folder, "").unwrap().find("other.org", "v1", "Widget").is_none());
    let single = open(&folder, "gadget_v1.json").unwrap();
    assert!(single.find("example.com", "v1", "Gadget").is_some());
    assert!(single.find("example.com", "v1", "Widget").is_none());
}

#[test]
fn a_dump_gives_scope_and_status_and_version_3_wins() {
    let operation = json!({"get": {"x-kubernetes-group-version-kind": widget_id()}});
    let definition = |description| json!({"com.example.v1.Widget": {"description": description, "x-kubernetes-group-version-kind": [widget_id()]}});
    let paths =
        json!({"/apis/example.com/v1/namespaces/{namespace}/widgets/{name}/status": operation});
    let folder = folder(&[
        ("a.json", json!({"swagger": "2.0", "definitions": definition("two")})),
        (
            "apis/example.com/v1.json",
            json!({"openapi": "3.0.0", "paths": paths, "components": {"schemas": definition("three")}}),
        ),
    ]);
    let kind = open(&folder, "").unwrap().find("example.com", "v1", "Widget").unwrap().unwrap();
    assert_eq!(kind.root.description.as_deref(), Some("three"));
    assert_eq!(
        (kind.origin, kind.namespaced, kind.has_status_subresource),
        (Origin::OpenApi, Some(true), true)
    );
}

#[test]
fn a_built_in_kind_is_read_as_go_types() {
    let quantity = "io.k8s.apimachinery.pkg.api.resource.Quantity";
    let dump = json!({"swagger": "2.0", "definitions": {
        quantity: {"type": "string"},
        "io.k8s.api.apps.v2.Fleet": {
            "type": "object",
            "required": ["size"],
            "properties": {"size": {"allOf": [{"$ref": format!("#/definitions/{quantity}")}], "default": {}}},
            "x-kubernetes-group-version-kind": [{"group": "apps", "version": "v2", "kind": "Fleet"}],
        },
    }});
    let folder = folder(&[("dump.json", dump)]);
    let kind = open(&folder, "dump.json").unwrap().find("apps", "v2", "Fleet").unwrap().unwrap();
    assert_eq!(kind.origin, Origin::BuiltIn);
    assert!(kind.root.required.is_empty());
    assert_eq!(kind.root.field("size").unwrap().format.as_deref(), Some(go_types::QUANTITY));
}

#[test]
fn references_cross_files_and_cycles_are_cut() {
    let folder = folder(&[
        (
            "widget_v1.json",
            json!({"properties": {"spec": {"$ref": "parts/tree.json#/$defs/a~1b"}}}),
        ),
        (
            "parts/tree.json",
            json!({"$defs": {"a/b": {"type": "object", "properties": {"child": {"$ref": "../parts/tree.json#/$defs/a~1b"}}}}}),
        ),
    ]);
    let kind = open(&folder, "").unwrap().find("example.com", "v1", "Widget").unwrap().unwrap();
    let spec = kind.root.field("spec").unwrap();
    assert_eq!(spec.ty, Some(Type::Object));
    let child = spec.field("child").unwrap();
    assert!(child.ty.is_none() && child.preserves_unknown_fields);
}

#[test]
fn a_broken_schema_is_reported() {
    for (schema, reason) in [
        (json!("{\"type\": "), "cannot be used"),
        (json!([]), "no JSON object"),
        (json!({"type": "strnig"}), "`type` must be"),
        (json!({"properties": {"a": "string"}}), "`a` must be a map"),
        (json!({"required": "a"}), "a list of names"),
        (json!({"pattern": "("}), "regular expression"),
        (json!({"$ref": "#/definitions/absent"}), "does not exist"),
        (json!({"$ref": "absent.json"}), "does not exist"),
        (json!({"$ref": "https://example.com/a.json"}), "stays offline"),
    ] {
        let finding = widget(schema).unwrap_err();
        assert_eq!(finding.rule, Rule::UnusableSchema);
        assert!(finding.message.contains(reason), "{}", finding.message);
    }
}

#[test]
fn references_cannot_multiply_without_bound() {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/d{}", n + 1)});
        (
            format!("d{n}"),
            if n < 40 { json!({"properties": {"a": next, "b": next}}) } else { json!({}) },
        )
    };
    let levels: serde_json::Map<_, _> = (0..=40).map(level).collect();
    assert!(
        widget(json!({"$ref": "#/$defs/d0", "$defs": levels}))
            .unwrap_err()
            .message
            .contains("too large")
    );
}

#[test]
fn a_keyword_that_is_left_out_causes_no_false_error() {
    let loose = json!({"pattern": "^(?!kube-)"});
    let schema = widget(
        json!({"oneOf": [loose, {"const": "kube-system"}], "not": {"properties": {"a": loose}}}),
    )
    .unwrap();
    let limits = schema.constraints.as_ref().unwrap();
    assert_eq!((limits.one_of.len(), limits.any_of.len(), limits.not.is_none()), (0, 2, true));
}
