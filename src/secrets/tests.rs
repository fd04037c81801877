use super::*;
use crate::finding::{Finding, Rule};

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n";

/// The text as a snippet or a diff would show it, line by line.
fn shown(text: &str) -> String {
    let source = Arc::new(Source::new("test.yaml", text));
    let mut secrets = Secrets::default();
    let mut start = 0;
    let lines = text.split('\n').map(|line| {
        let masked = secrets.masked(&source, start..start + line.len());
        start += line.len() + 1;
        masked
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn assert_hidden(text: &str) {
    assert!(text.contains("hunter2"));
    let shown = shown(text);
    assert!(!shown.contains("hunter2"), "{shown}");
}

#[test]
fn keys_and_metadata_stay() {
    let text =
        format!("{SECRET}type: Opaque\nstringData:\n  a: hunter2\n  b: 'x'\ndata: {{c: eA==}}\n");
    let expected = "type: Opaque\nstringData:\n  a: <hidden>\n  b: <hidden>\ndata: {c: <hidden>}\n";
    assert_eq!(shown(&text), format!("{SECRET}{expected}"));
}

#[test]
fn values_are_hidden_however_they_are_written() {
    for body in [
        "data:\n  a: hunter2",
        "data:\r\n  a: hunter2\r\n",
        "stringData:\n  a: |\n    x\n    hunter2: hunter2\n",
        "stringData:\n  a: \"x\n    hunter2\"\n",
        "stringData:\n  a: x #hunter2\n",
        "stringData:\n  a: x\n  # b: hunter2\n  c: y\n",
        "stringData:\n  a: x\n\n  # b: hunter2\n",
        "stringData:\n  a: |\n    x\n# b: hunter2\ntype: Opaque\n",
        "stringData:\n  # b: hunter2\n",
        "  password: hunter2\nstringData:\n",
        "stringData:\n  a: #hunter2\n",
        "stringData:\n  a: !hunter2 x\n",
        "stringData:\n  a: !hunter2\n",
        "stringData:\n  a: &hunter2\n",
        "stringData:\n  a: {hunter2}\n",
        "stringData:\n  a:\n    hunter2: x\n",
        "stringData: {a: x,hunter2}\n",
        "stringData:\n  a:hunter2\n",
        "stringData:\n- a: hunter2\n",
        "stringData:\n  <<: {a: hunter2}\n  a: x\n",
        "stringdata:\n  a: hunter2\n",
        "values:\n  a: hunter2\n",
        "stringData:\na: hunter2\n",
        "  stringData:\n    a: hunter2\n",
        "  labels: {a: &pw hunter2}\nstringData:\n  a: *pw\n",
        "  labels: &all\n    a: hunter2\nstringData:\n  <<: *all\n",
        "  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: 'hunter2'\n",
    ] {
        assert_hidden(&format!("{SECRET}{body}"));
    }
}

#[test]
fn values_are_hidden_in_a_broken_secret() {
    for body in [
        "data:\n  a: hunter2\n  a: x\n",
        "data:\n  a: hunter2\ndata:\n  b: x\n",
        "data:\n  a: hunter2\napiVersion: v1\nkind: ConfigMap\ndata:\n  a: hunter2\n",
        "data:\n  a: \"hunter2\n",
        "data:\n  a: *hunter2\n",
        "data:\n  a: @hunter2\n",
        "data:\n  a: hunter2: x\n",
        "data:\n\ta: hunter2\n",
        "data:\n  a: |\n    hunter2: x\n b: [\n",
        "data:\n  a: |\n-----BEGIN KEY-----\nhunter2\n-----END KEY-----\n",
        "---\ndata:\n  a: hunter2\n",
        "...\ndata:\n  a: hunter2\n",
    ] {
        assert_hidden(&format!("{SECRET}{body}"));
    }
    let block = "-----BEGIN KEY-----\nhunter2/kind+x\n-----END KEY-----\n";
    assert_hidden(&format!("{SECRET}data:\n  a: |\n{}", block.repeat(9)));
    assert_hidden(&format!("data:\n  a: |\n{block}{SECRET}"));
    assert_hidden(r#"{"kind": "Secret", "data": {"a": "hunter2""#);
    assert_hidden("--- {kind: Secret, data: {a: hunter2}}\n");
}

#[test]
fn a_broken_secret_keeps_its_keys_and_its_name() {
    let expected = format!("{SECRET}data:\n  name: <hidden>\n b: <hidden>\n");
    assert_eq!(shown(&format!("{SECRET}data:\n  name: x\n b: [y\n")), expected);
}

#[test]
fn secrets_are_found_wherever_they_lie() {
    for text in [
        r#"{"data": {"a": "hunter2"}, "kind": "Secret"}"#,
        "{kind: secret, data: {a: hunter2}}",
        "{Kind: Secert, data: {a: hunter2}}",
        "{apiVersion: v1, data: {a: hunter2}}",
        "kind: ConfigMap\n---\nkind: Secret\ndata: {a: hunter2}\n---\nkind: Pod\n",
        "kind: List\nitems:\n- kind: Secret\n  data: {a: hunter2}\n",
        "kind: SecretList\nitems:\n- data: {a: hunter2}\n",
        "kind: Bundle\nspec:\n  objects:\n  - {kind: Secret, data: {a: hunter2}}\n",
        "kind: Bundle\ntemplate:\n  stringData: {a: hunter2}\n",
        "kind: ConfigMap\ndata:\n  s.yaml: |\n    kind: Secret\n    data:\n      a: hunter2\n",
        "kind: Kustomization\nsecretGenerator:\n- name: db\n  literals:\n  - a=hunter2\n",
        "secretGenerator:\n- name: db\n  literals: [a=hunter2\n",
        "patches:\n- target: {kind: Secret}\n  patch: '[{op: add, value: hunter2}]'\n",
        "patches:\n- target: {name: db}\n  patch: '[{op: add, path: /data/a, value: hunter2}]'\n",
        "kind: PatchJson6902Transformer\ntarget: {kind: Secret}\njsonOp: '[{value: hunter2}]'\n",
        "kind: not-important\ndata: {a: hunter2}\n",
        "secretGenerator:\n- name: db\n  literals:\n  - a=b\n  # - a=hunter2\n",
        "secretGenerator:\n- name: db\n  literals:\n- a=hunter2\n",
        "secretGenerator:\n- name: db\n  options:\n    literals: [a=hunter2]\n",
        "secretGenerator:\n- name: db\n  envs:\n  - a: hunter2\n",
        "- {op: add, path: /password, value: hunter2}\n",
        "- {op: add, path: /data, value: {a: hunter2}}\n",
        "- {op: add, path: /data/a, vaule: hunter2}\n",
        "- {op: add, path: /spec/stringData/a, value: hunter2}\n",
        "- op: add\n  path: /data/a\n value: hunter2\n",
    ] {
        assert_hidden(text);
    }
}

#[test]
fn other_objects_are_shown_whole() {
    for text in [
        "kind: ConfigMap\ndata:\n  secret: x\n",
        "kind: Gateway\nspec:\n  certificateRefs:\n  - {kind: Secret, name: tls}\n",
        "kind: ExternalSecret\nspec:\n  data:\n  - secretKey: a\n",
        "- {op: add, path: /spec/replicas, value: 2}\n",
        "- op: add\n  path: /metadata/labels/a\n value: b\n",
        "secretGenerator:\n- name: db\n  files: [a=certs/tls.key, b]\n  envs: [.env]\n",
        "configMapGenerator:\n- name: db\n  literals: [a=b]\n",
        "secretGenerator: []\nresources: ['example.com/a?ref=v1']\nconfigMapGenerator:\n- literals: [a=b]\n  files: [a=b.txt]\n",
        "kind: Pod\nvolumes:\n- secret: {secretName: a\n",
    ] {
        assert_eq!(shown(text), text);
    }
    let neighbour = "---\nkind: ConfigMap\ndata:\n  a: b\n";
    assert!(shown(&format!("{SECRET}data: [\n{neighbour}")).ends_with(neighbour));
}

#[test]
fn a_message_loses_the_value_that_it_quotes() {
    let text = format!("{SECRET}  labels: {{app: &pw 'hun\"ter2!'}}\nstringData:\n  a: *pw\n");
    let document = yaml::document(&text);
    let label = document.root().at(&["metadata", "labels", "app"]).unwrap();
    let finding = Finding::error(Rule::InvalidLabel, label, "`app` is \"hun\"ter2!\", with `!`");
    let redacted = Secrets::default().redacted(&finding).unwrap();
    assert_eq!(redacted.message, "`app` is \"<hidden>\", with `!`");
}

#[test]
fn a_message_keeps_words_that_only_resemble_the_value() {
    for value in ["password", "my-data-is-long"] {
        let document = yaml::document(&format!("{SECRET}data:\n  password: {value}\n"));
        let node = document.root().at(&["data", "password"]).unwrap();
        let finding =
            Finding::error(Rule::InvalidFormat, node, "`password` in `data` is not base64");
        assert_eq!(Secrets::default().redacted(&finding).unwrap().message, finding.message);
    }
}
