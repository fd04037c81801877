//! Input that kubectl refuses never passes for a file that is none of ours.

use crate::samples::config_map;
use crate::support::Project;

const BROKEN: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n namespace: shop\n";

fn findings(text: &str) -> Vec<String> {
    Project::new(&[("a.yaml", text), ("ok.yaml", &config_map("ok"))]).findings("")
}

#[test]
fn template_text_in_a_string_excuses_nothing() {
    for value in ["|\n    {{ range .Alerts }}\n    {{ end }}", "|\n    {% if a %}", "a\n#%PAM-1.0"]
    {
        let text = format!("{}data:\n  a: {value}\n---\n{BROKEN}", config_map("a"));
        let project = Project::new(&[("a.yaml", &text)]);
        for arguments in ["", "a.yaml", "-"] {
            let run = project.run_with_input(arguments, &text);
            assert!(run.stdout.contains("error[yaml-syntax]"), "{value}: {}", run.text());
        }
    }
}

#[test]
fn a_template_is_still_skipped() {
    let template = format!("{{{{- if .Values.on }}}}\n{}{{{{- end }}}}\n", config_map("a"));
    assert_eq!(findings(&template), [""; 0]);
}

#[test]
fn a_template_on_standard_input_has_not_been_rendered() {
    let template = format!("{{{{- if .Values.on }}}}\n{}{{{{- end }}}}\n", config_map("a"));
    assert_eq!(Project::new(&[]).run_with_input("-", &template).code, 1);
}

#[test]
fn in_a_chart_only_an_action_is_an_excuse() {
    let quoted = format!("{}data: {{a: '{{{{ b }}}}'}}\n---\n{BROKEN}", config_map("a"));
    let project = Project::new(&[
        ("Chart.yaml", "name: a\n"),
        ("files/filled-in.yaml", &config_map("\"{{ include \"name\" . }}\"")),
        ("files/broken.yaml", &quoted),
    ]);
    let found = project.findings("");
    assert!(found.len() == 1 && found[0].starts_with("files/broken.yaml"), "{found:?}");
}

#[test]
fn a_document_with_no_type_beside_an_object_is_reported() {
    let object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n";
    for piece in ["data:\n  a: b\n", "  a: b\n", "- name: a\n"] {
        assert_eq!(
            findings(&format!("---\n{object}---\n{piece}")),
            ["a.yaml:4: error missing-field"]
        );
    }
    assert_eq!(
        findings(&format!("Pulled: chart\n---\n{object}")),
        ["a.yaml:1: warning missing-field"]
    );
    let generated =
        format!("#@ a note\n---\n{}---\ndata: {{}}\n", object.replace("name:", "generateName:"));
    assert_eq!(findings(&generated), ["a.yaml:5: error missing-field"]);
    for harmless in
        ["a: b\n---\nc: d\n".into(), format!("---\n{object}#@overlay/match\n---\na: b\n")]
    {
        assert_eq!(findings(&harmless), [""; 0]);
    }
}

#[test]
fn capitalised_keys_and_broken_flow_style_are_reported() {
    let capitalised = "ApiVersion: v1\nKind: ConfigMap\nMetadata: {name: a}\n";
    assert_eq!(findings(capitalised), ["a.yaml:2: error unknown-field"]);
    for flow in [
        "---\n{\n  apiVersion: \"v1\",\n  kind: \"ConfigMap\",\n  metadata: {\n    name: \"a,\n  },\n}\n",
        "{ apiVersion: v1, kind: ConfigMap, metadata: {name: \"a} }\n",
    ] {
        assert!(findings(flow)[0].ends_with("error yaml-syntax"), "{flow}");
    }
}

#[test]
fn a_broken_list_is_reported() {
    let item = "{apiVersion: v1, kind: ConfigMap, metadata: {name: Bad}}";
    for (text, expected) in [
        (
            format!("apiVersion: v1\nkind: List\nitems:\n  {item}\n"),
            "a.yaml:3: error type-mismatch",
        ),
        (
            format!("apiVersion: v1\nkind: List\nItems:\n- {item}\n"),
            "a.yaml:3: error unknown-field",
        ),
        (format!("kind: List\nitems:\n- {item}\n"), "a.yaml:3: error invalid-name"),
        (
            "apiVersion: v1\nkind: List\nitems:\n- data: {}\n".into(),
            "a.yaml:4: error missing-field",
        ),
    ] {
        assert_eq!(findings(&text), [expected]);
    }
}

#[test]
fn empty_input_warns_unless_it_is_an_editors_buffer() {
    let project = Project::new(&[]);
    for input in ["", "# Source: chart\n---\n", "Error: no such chart\n"] {
        let run = project.run_with_input("- --format json", input);
        assert_eq!(run.findings(), ["<stdin>:1: warning empty-input"]);
    }
    assert_eq!(project.findings("- --stdin-filename a.yaml"), [""; 0]);
}
