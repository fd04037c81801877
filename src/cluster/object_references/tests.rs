use super::broken;
use crate::tree::Document;
use crate::yaml::document;

fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> String {
    format!(
        "{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {name}, namespace: shop}}, {rest}}}"
    )
}

fn secret(name: &str) -> String {
    object("v1", "Secret", name, "stringData: {password: a}")
}

fn pod(container: &str) -> String {
    object("v1", "Pod", "web", &format!("spec: {{containers: [{{name: web, {container}}}]}}"))
}

fn reading(names: &[&str]) -> String {
    let sources: Vec<_> =
        names.iter().map(|name| format!("{{secretRef: {{name: {name}}}}}")).collect();
    pod(&format!("envFrom: [{}]", sources.join(", ")))
}

/// The text that each finding points at. With no `earlier` objects, there is no base.
fn found(objects: &[String], earlier: &[String]) -> Vec<String> {
    let [objects, earlier] =
        [objects, earlier].map(|texts| texts.iter().map(|it| document(it)).collect::<Vec<_>>());
    let [objects, earlier] =
        [&objects, &earlier].map(|it| it.iter().map(Document::root).collect::<Vec<_>>());
    let findings = broken(&objects, if earlier.is_empty() { None } else { Some(&earlier) });
    findings.iter().map(|(_, finding)| finding.location.text().to_owned()).collect()
}

#[test]
fn only_a_true_typo_is_reported_without_a_base() {
    for (written, defined, is_typo) in [
        ("mail-credentails", "mail-credentials", true),
        ("databse", "database", true),
        ("db-1", "db-2", false),
        ("app", "app-tls", false),
        ("cache-ro", "cache-rw", false),
        ("queue-east", "queue-west", false),
    ] {
        assert_eq!(
            found(&[reading(&[written]), secret(defined)], &[]).len(),
            usize::from(is_typo),
            "{written}"
        );
    }
    let elsewhere = secret("database").replace("shop", "bank");
    assert!(found(&[reading(&["databse"]), elsewhere], &[]).is_empty());
}

#[test]
fn a_target_that_a_change_removes_or_renames_is_reported_once() {
    let earlier = [reading(&["mail"]), secret("mail")];
    assert_eq!(found(&[reading(&["mail", "mail"]), secret("post")], &earlier), ["mail"]);
    assert!(found(&[reading(&["post"]), secret("post")], &earlier).is_empty());
    assert!(found(&[reading(&["mail"])], &[reading(&["mail"])]).is_empty());
}

#[test]
fn a_changed_reference_is_reported_but_an_added_one_is_not() {
    let earlier = [reading(&["mail"]), secret("mail")];
    assert_eq!(found(&[reading(&["post"]), secret("mail")], &earlier), ["post"]);
    assert!(found(&[reading(&["post", "mail"]), secret("mail")], &earlier).is_empty());
}

#[test]
fn what_an_operator_may_make_is_excused() {
    let earlier = [reading(&["mail"]), secret("mail")];
    for (name, maker) in [
        ("db-app", object("postgresql.cnpg.io/v1", "Cluster", "db", "spec: {}")),
        (
            "mail",
            object("external-secrets.io/v1", "ExternalSecret", "a", "spec: {target: {name: mail}}"),
        ),
        ("mail", object("example.com/v1", "Vault", "a", "spec: {into: mail}")),
        ("mail", object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "mail", "spec: {}")),
        ("mail", secret("'${NAME}'")),
        ("mail", secret("mail").replace(", namespace: shop", "")),
        (
            "mail",
            secret("mail").replace(
                "shop",
                "bank, annotations: {replicator.v1.mittwald.de/replicate-to: shop}",
            ),
        ),
    ] {
        assert!(found(&[reading(&[name]), maker.clone()], &earlier).is_empty(), "{maker}");
    }
}

#[test]
fn a_maker_that_has_not_changed_does_not_excuse_a_removal() {
    let release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "mail", "spec: {}");
    let ordered = |name| {
        object(
            "external-secrets.io/v1",
            "ExternalSecret",
            "mail",
            &format!("spec: {{target: {{name: {name}}}}}"),
        )
    };
    let with = |name| [reading(&["mail-login"]), release.clone(), ordered(name)];
    assert_eq!(found(&with("mail-account"), &with("mail-login")), ["mail-login"]);
}

#[test]
fn a_key_is_looked_up_unless_it_is_optional() {
    let with = |selector| {
        [
            pod(&format!(
                "env: [{{name: A, valueFrom: {{secretKeyRef: {{name: mail, {selector}}}}}}}]"
            )),
            secret("mail"),
        ]
    };
    assert_eq!(found(&with("key: pasword"), &[]), ["pasword"]);
    assert_eq!(found(&with("key: token"), &with("key: password")), ["token"]);
    assert!(found(&with("key: token"), &[]).is_empty());
    assert!(found(&with("key: pasword, optional: true"), &[]).is_empty());
}

#[test]
fn each_kind_of_referrer_is_read() {
    let service =
        |port| object("v1", "Service", "api", &format!("spec: {{ports: [{{port: {port}}}]}}"));
    let targets = [
        object("v1", "ConfigMap", "api", "data: {values.yaml: a}"),
        object("v1", "ServiceAccount", "api", ""),
        object("v1", "PersistentVolumeClaim", "api", ""),
        service(443),
    ];
    let job = |spec| {
        format!(
            "spec: {{jobTemplate: {{spec: {{template: {{spec: {{containers: [], {spec}}}}}}}}}}}"
        )
    };
    for (api_version, kind, rest) in [
        ("batch/v1", "CronJob", &*job("serviceAccountName: api")),
        ("batch/v1", "CronJob", &job("volumes: [{persistentVolumeClaim: {claimName: api}}]")),
        (
            "batch/v1",
            "CronJob",
            &job("volumes: [{projected: {sources: [{configMap: {name: api}}]}}]"),
        ),
        (
            "networking.k8s.io/v1",
            "Ingress",
            "spec: {defaultBackend: {service: {name: api, port: {number: 443}}}}",
        ),
        (
            "gateway.networking.k8s.io/v1",
            "HTTPRoute",
            "spec: {rules: [{backendRefs: [{name: api, port: 443}]}]}",
        ),
        (
            "admissionregistration.k8s.io/v1",
            "ValidatingWebhookConfiguration",
            "webhooks: [{clientConfig: {service: {name: api}}}]",
        ),
        (
            "rbac.authorization.k8s.io/v1",
            "RoleBinding",
            "subjects: [{kind: ServiceAccount, name: api}]",
        ),
        (
            "helm.toolkit.fluxcd.io/v2",
            "HelmRelease",
            "spec: {valuesFrom: [{kind: ConfigMap, name: api}]}",
        ),
    ] {
        let referrer = [object(api_version, kind, "api", rest)];
        let earlier = [&referrer[..], &targets].concat();
        assert!(found(&earlier, &earlier).is_empty(), "{rest}");
        assert_eq!(found(&referrer, &earlier), ["api"], "{rest}");
    }
    let route = object(
        "gateway.networking.k8s.io/v1",
        "HTTPRoute",
        "a",
        "spec: {rules: [{backendRefs: [{name: api, port: 80}]}]}",
    );
    assert_eq!(found(&[route.clone(), service(8080)], &[route, service(80)]), ["80"]);
}
