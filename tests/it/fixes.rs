//! What `--fix` changes, and what it leaves.

use crate::support::Project;

/// The file after `--fix`, which must change it exactly when the summary calls something fixable.
fn fixed(name: &str, text: &str) -> String {
    let project = Project::new(&[(name, text)]);
    let is_promised = project.run("").stdout.contains("fixable with --fix");
    project.run("--fix");
    assert_eq!(project.run("--diff").stdout, "");
    assert_eq!(project.read(name) != text, is_promised, "{text}");
    project.read(name)
}

fn pod(spec: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nspec: {spec}\nmetadata:\n  name: a\n")
}

#[test]
fn json_stays_json() {
    let role = r#"{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "a"}}"#;
    for (right, wrong) in [("/v1", "/v1beta1"), ("Role", "role"), ("apiVersion", "apiversion")] {
        assert_eq!(fixed("a.json", &role.replace(right, wrong)), role);
    }
}

#[test]
fn quotes_keep_their_kind() {
    let right = pod("{containers: [{name: a, 'image': a}], restartPolicy: 'Always'}");
    let wrong = right.replace("image", "imgae").replace("Always", "Allways");
    assert_eq!(fixed("a.yaml", &wrong), right);
}

#[test]
fn an_anchor_is_fixed_where_every_use_is_wrong() {
    let right = pod("{containers: [&c {name: a, image: a, resources: {}, args: [\"1\"], \
         imagePullPolicy: Never}, {<<: *c, name: b}]}");
    let wrong = right.replace("resources", "resorses").replace("\"1\"", "1");
    let wrong = wrong.replace("Never", "never");
    assert_eq!(Project::new(&[("a.yaml", &wrong)]).findings("").len(), 3);
    assert_eq!(fixed("a.yaml", &wrong), right);
}

#[test]
fn an_anchor_is_left_where_one_use_is_right() {
    for spec in [
        "{containers: [{name: a, image: a}], restartPolicy: &p never, nodeSelector: {a: *p}}",
        "{containers: [{name: a, image: a, args: [&n 5]}], activeDeadlineSeconds: *n}",
        "{containers: [{name: a, image: a}], nodeSelector: &m {nmae: linux}, os: *m}",
    ] {
        assert_eq!(fixed("a.yaml", &pod(spec)), pod(spec));
    }
}

#[test]
fn a_tagged_value_is_left() {
    let text = pod("{containers: [{name: a, image: a, args: [!!int 1, !!int &n 2]}]}");
    assert_eq!(fixed("a.yaml", &text), text);
}

#[test]
fn a_number_in_a_secret_is_quoted_and_not_shown() {
    let text = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  pin: 90210\n";
    let project = Project::new(&[("a.yaml", text)]);
    for arguments in ["", "--diff", "--format sarif"] {
        assert!(!project.run(arguments).stdout.contains("90210"), "{arguments}");
    }
    assert_eq!(fixed("a.yaml", text), text.replace("90210", "\"90210\""));
}
