//! Which policies judge which objects, and what a run says of those that it cannot run.

use crate::gitops::{claim, findings, flux};
use crate::support::Project;

pub const ENFORCING: &str = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n  labels: {pod-security.kubernetes.io/enforce: baseline}\n";
pub const LAX: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n";
/// The field that `baseline` refuses is on line 5.
pub const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: debug, namespace: shop}\nspec:\n  hostPID: true\n  containers: [{name: shell, image: 'shell:1'}]\n";
const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: shop}\ndata: {mode: fast}\n";

/// A policy on ConfigMaps, with its binding. `spec` and `binding` add fields in flow style.
fn policy(name: &str, spec: &str, binding: &str) -> String {
    let rule = "{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [configmaps], resourceNames: [settings]}";
    let head = |kind| {
        format!(
            "apiVersion: admissionregistration.k8s.io/v1\nkind: {kind}\nmetadata: {{name: {name}}}\n"
        )
    };
    format!(
        "{}spec: {{matchConstraints: {{resourceRules: [{rule}]}}, {spec}}}\n---\n{}spec: {{policyName: {name}, validationActions: [Deny], {binding}}}\n",
        head("ValidatingAdmissionPolicy"),
        head("ValidatingAdmissionPolicyBinding"),
    )
}

fn refusing(name: &str) -> String {
    policy(name, "validations: [{expression: \"object.data.mode == 'safe'\"}]", "")
}

fn gaps(project: &Project, arguments: &str) -> Vec<String> {
    let report = project.run(&format!("{arguments} --format json")).json();
    let gaps = report["coverage"]["unchecked"].as_array().unwrap().iter();
    gaps.map(|gap| gap["reason"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn loose_files_meet_unless_they_hold_two_versions_of_an_object() {
    let project = Project::new(&[("prod/namespace.yaml", ENFORCING), ("tools/pod.yaml", POD)]);
    assert_eq!(project.findings("."), ["tools/pod.yaml:5: error pod-security-violation"]);
    project.write("dev/namespace.yaml", LAX);
    project.write("dev/pod.yaml", POD);
    project.write("prod/pod.yaml", POD);
    assert_eq!(
        project.findings("."),
        [
            "prod/pod.yaml:5: error pod-security-violation",
            "tools/pod.yaml:5: warning pod-security-violation"
        ]
    );
}

#[test]
fn a_policy_outside_the_checked_files_or_the_build_gives_a_warning() {
    let project = Project::repository(&[
        ("policies/safe.yaml", &refusing("safe")),
        ("app/kustomization.yaml", "resources: [settings.yaml]\n"),
        ("app/settings.yaml", SETTINGS),
    ]);
    for arguments in [".", "app"] {
        assert_eq!(project.findings(arguments), ["app/settings.yaml:4: warning policy-violation"]);
    }
    assert_eq!(
        project.findings("app --policies policies"),
        ["app/settings.yaml:4: error policy-violation"]
    );
    assert!(project.findings(". --exclude policies").is_empty());
}

#[test]
fn a_unit_meets_the_policies_of_its_own_cluster_only() {
    let project = Project::repository(&[
        (
            "clusters/prod/units.yaml",
            &[flux("rules", "rules", ""), flux("app", "app", "")].join("---\n"),
        ),
        ("clusters/dev/units.yaml", &flux("app", "app", "")),
        ("rules/safe.yaml", &refusing("safe")),
        ("app/settings.yaml", SETTINGS),
    ]);
    let report = project.run("app/settings.yaml --format json").json();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&finding["severity"], &finding["policy"]], ["error", "safe"]);
    assert_eq!(finding["units"].as_array().unwrap().len(), 1);
    assert!(finding["units"][0]["cluster"].as_str().unwrap().ends_with("prod"));
}

#[test]
fn the_test_files_of_a_policy_are_no_noise() {
    let project = Project::new(&[
        ("safe/policy.yaml", &refusing("safe")),
        ("safe/tests/bad.yaml", SETTINGS),
        ("safe/examples/bad.yaml", SETTINGS),
        ("safe/examples/kyverno-test.yaml", "policies: [../policy.yaml]\n"),
    ]);
    assert!(project.findings(".").is_empty());
}

#[test]
fn the_config_gives_policies_and_ignores_them_by_name() {
    let config =
        "policies = ['cluster']\nexclude = ['cluster']\n[[ignore]]\npolicies = ['old-*']\n";
    let project = Project::new(&[
        ("crdlint.toml", config),
        ("cluster/all.yaml", &[refusing("old-rule"), refusing("safe")].join("---\n")),
        ("settings.yaml", SETTINGS),
    ]);
    let run = project.run(".");
    assert!(
        run.stdout.contains("policy `safe` denies") && !run.stdout.contains("old-rule"),
        "{}",
        run.stdout
    );
}

#[test]
fn policies_that_cannot_be_read_stop_the_run() {
    let project =
        Project::new(&[("a.yaml", SETTINGS), ("broken.txt", "a: [\n"), ("empty.txt", "a: b\n")]);
    for name in ["broken.txt", "empty.txt", "absent.txt"] {
        let run = project.run(&format!("a.yaml --policies {name}"));
        assert!(run.code == 2 && run.stderr.contains(name), "{}", run.stderr);
    }
}

#[test]
fn a_policy_that_is_not_in_force_is_mentioned() {
    let unbound = refusing("unbound").split("---").next().unwrap().to_owned();
    let invalid =
        policy("invalid", "validations: [{expression: 'false'}, {expression: 'a +'}]", "");
    let project =
        Project::new(&[("a.yaml", SETTINGS), ("unbound.txt", &unbound), ("invalid.txt", &invalid)]);
    let run = project.run("a.yaml --policies unbound.txt");
    assert!(run.code == 0 && run.stderr.contains("judges nothing: `unbound`"), "{}", run.stderr);
    assert_eq!(gaps(&project, "a.yaml --policies invalid.txt"), ["policy-invalid"]);
}

#[test]
fn what_the_files_lack_is_unknown_unless_the_cluster_is_described() {
    let spec = "paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: 'object.data.mode == params.data.mode'}]";
    let with_parameters =
        policy("modes", spec, "paramRef: {name: modes, parameterNotFoundAction: Deny}");
    let project = Project::new(&[("a.yaml", SETTINGS), ("policy.yaml", &with_parameters)]);
    assert!(project.findings(".").is_empty());
    assert_eq!(gaps(&project, "."), ["policy-parameters"]);
    assert_eq!(
        project.findings("a.yaml --policies policy.yaml"),
        ["a.yaml:1: error policy-violation"]
    );
    project.write("modes.yaml", SETTINGS.replace("settings", "modes").replace("fast", "safe"));
    assert_eq!(project.findings("."), ["a.yaml:4: error policy-violation"]);

    let selector = "matchResources: {namespaceSelector: {matchLabels: {tier: prod}}}";
    project.write("policy.yaml", policy("prod", "validations: [{expression: 'false'}]", selector));
    assert_eq!(project.findings("."), ["a.yaml:1: warning policy-violation"]);
    assert_eq!(gaps(&project, "."), ["policy-namespace"]);
    project.write("namespace.yaml", LAX);
    assert!(project.findings(".").is_empty());
}

#[test]
fn a_hostile_policy_is_stopped() {
    let list = format!("[{}]", ["1"; 90].join(", "));
    let costly = format!("{{expression: '{list}.all(a, {list}.all(b, {list}.all(c, true)))'}}");
    let chain = (0..5000).map(|n| format!("{{name: v{n}, expression: variables.v{}}}", n + 1));
    let chain = format!(
        "variables: [{}], validations: [{{expression: variables.v0}}]",
        chain.collect::<Vec<_>>().join(", ")
    );
    let loops =
        "{list: \"split(request.object.data.mode, '')\", foreach: [".repeat(30) + &"]}".repeat(30);
    let kyverno = format!(
        "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: loops}}\nspec: {{rules: [{{name: a, match: {{resources: {{kinds: [ConfigMap]}}}}, validate: {{foreach: [{loops}]}}}}]}}\n"
    );
    let project = Project::new(&[("a.yaml", SETTINGS)]);
    for text in [
        policy(
            "costly",
            &format!("failurePolicy: Ignore, validations: [{}]", vec![costly; 200].join(", ")),
            "",
        ),
        policy("chain", &chain, ""),
        kyverno,
    ] {
        project.write("policy.txt", text);
        let gaps = gaps(&project, "a.yaml --policies policy.txt");
        assert!(gaps.len() == 1 && gaps[0].starts_with("policy-"), "{gaps:?}");
    }
}

#[test]
fn a_computed_message_gives_no_secret_away() {
    let echo = policy(
        "echo",
        "validations: [{expression: 'false', messageExpression: \"'it is ' + object.data.mode\"}]",
        "",
    );
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: values, namespace: flux-system}\nstringData: {MODE: hunter2-swordfish}\n";
    let unit = flux("app", "app", "postBuild: {substituteFrom: [{kind: Secret, name: values}]}\n");
    let project = Project::repository(&[
        ("clusters/prod/units.yaml", &[&unit, secret].join("---\n")),
        ("app/echo.yaml", &echo),
        ("app/settings.yaml", &SETTINGS.replace("{mode: fast}", "\n  mode: ${MODE}")),
    ]);
    for format in ["pretty", "json"] {
        let output = project.run(&format!(". --format {format}")).stdout;
        assert!(
            output.contains("policy `echo` denies") && !output.contains("swordfish"),
            "{output}"
        );
    }
}

#[test]
fn a_packs_cel_rule_sees_defaults() {
    let pack = "version = 1\nname = 'team'\n[kinds.Pod]\ncel = [{ rule = \"self.spec.containers[0].imagePullPolicy == 'IfNotPresent'\" }]\n";
    let project =
        Project::new(&[("team.toml", pack), ("a.yaml", POD), ("b.yaml", &POD.replace(":1", ""))]);
    assert_eq!(project.findings("a.yaml b.yaml --pack team.toml"), ["b.yaml:1: error cel-rule"]);
}

const SAFE_MODE: &str = "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: safe}\nspec:\n  validationFailureAction: Enforce\n  rules:\n  \
    - {name: mode, match: {any: [{resources: {kinds: [ConfigMap]}}]}, validate: {allowExistingViolations: false, pattern: {data: {mode: safe}}}}\n";
const EXCEPTION: &str = "apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {name: settings, namespace: shop}\nspec:\n  \
    exceptions: [{policyName: safe, ruleNames: [mode]}]\n  match: {any: [{resources: {kinds: [ConfigMap]}}]}\n";

#[test]
fn an_exception_that_may_be_elsewhere_leaves_a_warning() {
    let project = Project::repository(&[
        ("app/kustomization.yaml", "resources: [policy.yaml, settings.yaml]\n"),
        ("app/policy.yaml", SAFE_MODE),
        ("app/settings.yaml", SETTINGS),
        ("other/exception.yaml", EXCEPTION),
    ]);
    assert_eq!(findings(&project, "."), ["app/settings.yaml:4: warning policy-violation"]);
}

#[test]
fn a_push_that_takes_an_exception_away_has_its_objects_judged() {
    for text in [None, Some(EXCEPTION.replace("[ConfigMap]", "[Job]"))] {
        let project = Project::repository(&[
            ("policy.yaml", SAFE_MODE),
            ("settings.yaml", SETTINGS),
            ("exception.yaml", EXCEPTION),
        ]);
        project.commit();
        assert_eq!(
            project.push_of("exception.yaml", text.as_deref()),
            ["settings.yaml:4: error policy-violation"]
        );
    }
}

#[test]
fn a_push_that_changes_a_loose_parameter_has_its_objects_judged() {
    let rule = "paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: 'object.data.mode == params.data.mode'}]";
    let parameter = SETTINGS.replace("name: settings", "name: allowed");
    let project = Project::repository(&[
        (
            "policy.yaml",
            &policy(
                "mode",
                rule,
                "paramRef: {name: allowed, namespace: shop, parameterNotFoundAction: Deny}",
            ),
        ),
        ("settings.yaml", SETTINGS),
        ("allowed.yaml", &parameter),
    ]);
    project.commit();
    assert_eq!(
        project.push_of("allowed.yaml", Some(&parameter.replace("fast", "safe"))),
        ["settings.yaml:4: error policy-violation"]
    );
}

#[test]
fn a_quota_stops_an_update_only_where_it_grows() {
    let quota = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: disks, namespace: shop}\nspec: {hard: {requests.storage: 10Gi}}\n";
    let project =
        Project::repository(&[("quota.yaml", quota), ("claim.yaml", &claim("fast", "5Gi"))]);
    project.commit();
    assert_eq!(
        project.push_of("claim.yaml", Some(&claim("fast", "20Gi"))),
        ["claim.yaml:7: error quota-violation"]
    );
    let labelled = claim("fast", "20Gi").replace("name: data", "name: data, labels: {a: b}");
    assert_eq!(project.push_of("claim.yaml", Some(&labelled)), [""; 0]);
}

#[test]
fn a_policy_sees_the_labels_that_flux_adds() {
    let rule = "validations: [{expression: \"'kustomize.toolkit.fluxcd.io/name' in object.metadata.?labels.orValue({})\"}]";
    let project = Project::repository(&[
        ("app/policy.yaml", &policy("owned", rule, "")),
        ("app/settings.yaml", SETTINGS),
    ]);
    assert_eq!(project.run(".").code, 1);
    project.write("cluster/app.yaml", flux("app", "./app", ""));
    assert_eq!(findings(&project, "."), [""; 0]);
}

#[test]
fn a_policy_among_examples_is_in_doubt() {
    let project =
        Project::new(&[("examples/safe.yaml", &refusing("safe")), ("settings.yaml", SETTINGS)]);
    assert_eq!(project.findings("."), ["settings.yaml:4: warning policy-violation"]);
}

#[test]
fn a_baseline_covers_only_the_policy_that_it_was_written_for() {
    let project = Project::new(&[("policy.yaml", &refusing("first")), ("settings.yaml", SETTINGS)]);
    project.run("--write-baseline .");
    assert_eq!(project.findings("."), [""; 0]);
    project.write("policy.yaml", refusing("second"));
    assert_eq!(project.findings("."), ["settings.yaml:4: error policy-violation"]);
}

#[test]
fn kyverno_passes_over_its_own_namespace() {
    let project = Project::new(&[
        ("policy.yaml", SAFE_MODE),
        ("settings.yaml", &SETTINGS.replace("shop", "kyverno")),
    ]);
    assert_eq!(findings(&project, "."), ["settings.yaml:4: warning policy-violation"]);
}
