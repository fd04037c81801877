use super::*;
use crate::catalog::embedded::{by_name, kinds, schema_for};
use crate::finding::{Finding, Rule, Severity};
use crate::object::TargetRelease;
use crate::yaml::document;

/// The findings of the lookup and of decoding. With no minor, the release is left at its default.
fn findings_in(text: &str, minor: Option<u8>, document_kind: DocumentKind) -> Vec<Finding> {
    let release = minor.map_or(Release::NEWEST, Release);
    let target = TargetRelease { release, is_explicit: minor.is_some() };
    let (mut object, mut findings) = (document(text), Findings::default());
    if let Some(kind) = schema_for(object.root(), target, &mut findings) {
        decode(&mut object, &Resolution::BuiltIn(kind), document_kind, release, &mut findings);
    }
    findings.into_iter().collect()
}

fn api_finding(api_version: &str, kind: &str, minor: Option<u8>) -> Option<Finding> {
    findings_in(&format!("apiVersion: {api_version}\nkind: {kind}\n"), minor, DocumentKind::Object)
        .pop()
}

fn only_finding(text: &str, minor: u8) -> Finding {
    let [finding] = findings_in(text, Some(minor), DocumentKind::Object).try_into().unwrap();
    finding
}

#[test]
fn every_kind_of_every_release_has_a_schema() {
    for release in (Release::OLDEST.0..=Release::NEWEST.0).map(Release) {
        assert!(kinds(release).count() > 55, "{release}");
        for (api_version, kind) in kinds(release) {
            let schema = by_name(kind, Some(api_version), release).unwrap();
            assert!(schema.root.field("metadata").unwrap().field("labels").is_some(), "{kind}");
        }
    }
}

#[test]
fn kinds_of_1_19_are_served_then_and_removed_by_1_34() {
    for (api_version, kind) in kinds(Release(19)) {
        let then = api_finding(api_version, kind, Some(19));
        assert!(then.is_none_or(|finding| finding.severity != Severity::Error), "{kind}");
        let later = api_finding(api_version, kind, Some(34)).map(|finding| finding.rule);
        let is_prerelease = api_version.contains("alpha") || api_version.contains("beta");
        assert_eq!(later == Some(Rule::RemovedApi), is_prerelease, "{api_version} {kind}");
    }
}

#[test]
fn a_removed_api_names_the_release_and_the_way_out() {
    for (api_version, kind, release, help) in [
        ("batch/v1beta1", "CronJob", "1.25", "`batch/v1`"),
        ("extensions/v1beta1", "Deployment", "1.16", "`apps/v1`"),
        ("extensions/v1beta1", "Ingress", "1.22", "`networking.k8s.io/v1`"),
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "1.26", "`autoscaling/v2`"),
        ("policy/v1beta1", "PodSecurityPolicy", "1.25", "Pod Security Admission"),
        ("settings.k8s.io/v1alpha1", "PodPreset", "1.20", "webhook"),
        ("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "1.22", "--crds"),
    ] {
        let finding = api_finding(api_version, kind, None).unwrap();
        assert!(finding.message.ends_with(&format!("removed in Kubernetes {release}")), "{kind}");
        assert!(finding.help.unwrap().contains(help), "{kind}");
    }
}

#[test]
fn a_move_is_safe_only_where_the_meaning_stays() {
    let is_safe = |text: &str| only_finding(text, 34).fix.unwrap().is_safe;
    assert!(is_safe("{apiVersion: batch/v1beta1, kind: CronJob}"));
    assert!(is_safe("{apiVersion: apps/v1beta2, kind: DaemonSet}"));
    assert!(!is_safe("{apiVersion: extensions/v1beta1, kind: DaemonSet}"));
    let budget = |selector| {
        format!(
            "{{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, spec: {{selector: {selector}}}}}"
        )
    };
    assert!(is_safe(&budget("{matchLabels: {app: shop}}")));
    assert!(!is_safe(&budget("{}")));
    assert!(!is_safe(&budget("{matchLabels: {}}")));
}

#[test]
fn a_misspelled_api_gets_a_suggestion() {
    for (api_version, kind, meant) in [
        ("app/v1", "Deployment", "apps/v1"),
        ("apps/V1", "Deployment", "apps/v1"),
        ("apps", "Deployment", "apps/v1"),
        ("v1", "Deployment", "apps/v1"),
        ("apps/v1", "Service", "v1"),
        ("core/v1", "Event", "v1"),
        ("/v1/", "Pod", "v1"),
        ("networking.k8.io/v1", "Ingress", "networking.k8s.io/v1"),
        ("rbac.k8s.io/v1", "Role", "rbac.authorization.k8s.io/v1"),
        ("apps/v1", "Deploymnet", "Deployment"),
        ("v1", "configmap", "ConfigMap"),
        ("v1", "PVC", "PersistentVolumeClaim"),
        ("app/v1", "Deploymnet", "Deployment"),
    ] {
        let finding = api_finding(api_version, kind, None).unwrap();
        assert_eq!((finding.rule, finding.severity), (Rule::UnknownApi, Severity::Error));
        assert_eq!(finding.fix.unwrap().replacement, meant, "{api_version} {kind}");
    }
}

#[test]
fn custom_resources_and_the_files_of_tools_are_left_alone() {
    for (api_version, kind) in [
        ("gateway.networking.k8s.io/v1", "Gateway"),
        ("snapshot.storage.k8s.io/v1", "VolumeSnapshot"),
        ("autoscaling.k8s.io/v1", "VerticalPodAutoscaler"),
        ("kustomize.config.k8s.io/v1beta1", "Kustomization"),
        ("kubeadm.k8s.io/v1beta4", "ClusterConfiguration"),
        ("audit.k8s.io/v1", "Event"),
        ("serving.knative.dev/v1", "Service"),
        ("networking.x-k8s.io/v1alpha1", "Ingress"),
        ("crd.projectcalico.org/v1", "NetworkPolicy"),
        ("skaffold/v4beta1", "Config"),
        ("builtin", "PatchTransformer"),
        ("v1", "Config"),
        ("v1", "List"),
    ] {
        assert!(api_finding(api_version, kind, Some(34)).is_none(), "{api_version} {kind}");
    }
}

#[test]
fn what_a_newer_cluster_may_serve_is_an_error_only_for_a_named_release() {
    for (api_version, kind) in
        [("scheduling.k8s.io/v1", "Workload"), ("storage.k8s.io/v1", "Fleet")]
    {
        let severity = |minor| api_finding(api_version, kind, minor).unwrap().severity;
        assert_eq!((severity(None), severity(Some(37))), (Severity::Warning, Severity::Error));
    }
}

#[test]
fn an_api_of_a_later_release_says_from_which() {
    let finding = api_finding("batch/v1", "CronJob", Some(20)).unwrap();
    assert!(finding.message.ends_with("exists from 1.21"));
    assert!(finding.help.unwrap().contains("`batch/v1beta1`"));
}

#[test]
fn an_api_that_is_off_by_default_is_a_warning() {
    let finding =
        api_finding("admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicy", Some(34));
    assert_eq!(finding.unwrap().severity, Severity::Warning);
    assert!(api_finding("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", Some(26)).is_none());
}

#[test]
fn a_field_of_another_release_says_which() {
    let pod = "{apiVersion: v1, kind: Pod, spec: {initContainers: [{restartPolicy: Always}]}}";
    assert!(only_finding(pod, 27).message.ends_with("exists from 1.28"));
    assert!(findings_in(pod, Some(28), DocumentKind::Object).is_empty());
    let service = "{apiVersion: v1, kind: Service, spec: {topologyKeys: [a]}}";
    assert!(only_finding(service, 34).message.ends_with("existed until 1.21"));
}

#[test]
fn only_a_patch_takes_directives() {
    let patch = "{apiVersion: v1, kind: Pod, spec: {$retainKeys: [a], $setElementOrder/containers: [], \
        nodeSelector: {$patch: replace}, containers: [{name: a, $patch: delete}]}, \
        metadata: {$deleteFromPrimitiveList/finalizers: [a], finalizers: [{$patch: replace}]}}";
    assert!(findings_in(patch, None, DocumentKind::Patch).is_empty());
    assert_eq!(findings_in(patch, None, DocumentKind::Object).len(), 5);
}

#[test]
fn a_secrets_value_is_in_no_finding() {
    for value in ["hunter2!", "271828", "[hunter2]"] {
        let finding =
            only_finding(&format!("{{apiVersion: v1, kind: Secret, data: {{key: {value}}}}}"), 34);
        let said = format!("{} {:?} {:?}", finding.message, finding.help, finding.fix);
        assert!(
            said.contains("stringData") && !said.contains("hunter2") && !said.contains("271828"),
            "{said}"
        );
    }
}

#[test]
fn a_misspelled_quantity_gets_a_suggestion() {
    for (written, meant) in
        [("512 MiB", "512Mi"), ("1gi", "1Gi"), ("2GB", "2G"), ("1K", "1k"), ("100 m", "100m")]
    {
        let text =
            format!("{{apiVersion: v1, kind: Pod, spec: {{overhead: {{memory: {written}}}}}}}");
        assert_eq!(only_finding(&text, 34).fix.unwrap().replacement, meant);
    }
}

#[test]
fn schemas_keep_enums_and_defaults_for_explain() {
    for release in [Release(19), Release(27), Release(34), Release::NEWEST] {
        let service = by_name("service", None, release).unwrap();
        let ports = service.root.field("spec").unwrap().field("ports").unwrap();
        let protocol = ports.items.as_ref().unwrap().field("protocol").unwrap();
        assert_eq!(protocol.default, Some("TCP".into()));
        assert_eq!(protocol.constraints.as_ref().unwrap().allowed, ["SCTP", "TCP", "UDP"]);
    }
}

#[test]
fn a_removed_api_is_never_suggested() {
    let finding = api_finding("policy/v1", "PodSecurityPolicy", None).unwrap();
    assert!(finding.fix.is_none());
    assert!(finding.help.unwrap().contains("which 1.25 removed"));
}

#[test]
fn a_type_within_itself_is_decoded_at_any_depth() {
    let text = "{apiVersion: scheduling.k8s.io/v1beta1, kind: Workload, spec: \
        {compositePodGroupTemplates: [{compositePodGroupTemplates: [{nmae: a}]}]}}";
    let finding = findings_in(text, Some(37), DocumentKind::Object).pop().unwrap();
    assert_eq!(finding.help.unwrap(), "did you mean `name`?");
}
