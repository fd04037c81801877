//! The pods of a workload. The server stores the workload whatever becomes of them, so a refusal
//! shows only as a rollout that hangs.
//!
//! Upstream: pkg/controller/controller_utils.go (GetPodFromTemplate).

use std::cell::Cell;

use serde_json::json;

use super::mutation::Mutations;
use super::{Admission, is_error};
use crate::apiserver::builtin::Strategy;
use crate::apiserver::kind::Kind;
use crate::apiserver::rules::Rules;
use crate::apiserver::stored::{self, Changes};
use crate::catalog::Resolution;
use crate::finding::{Finding, Findings, Rule};
use crate::object::Field;
use crate::tree::{Document, Node};

pub fn judge_pods(workload: &Admission, is_valid: bool) -> Vec<Finding> {
    let (object, cluster) = (workload.object.root(), workload.cluster);
    let template = workload.kind.template_path().and_then(|path| object.at(path));
    let Some(template) = template.filter(|it| it.is_map() && !it.ancestors().any(Node::is_opaque))
    else {
        return Vec::new();
    };
    let kind = Kind::pod(cluster.release);
    if !workload.policies.has_say_on_pods(&workload.kind, object, &kind) {
        return Vec::new();
    }
    let mut pod = Admission {
        object: stored::of(pod_of(template, object).root(), &kind, cluster.release),
        old: None,
        kind,
        mutations: Mutations::default(),
        work: Cell::new(workload.work.get()),
        unmutated: None,
        only: workload.only.clone(),
        ..*workload
    };
    let mut as_written = pod.object.clone();
    let mut found = pod.mutate(is_valid);
    found.extend(made_invalid(&pod, &mut as_written));
    pod.mutations.doubt = pod.mutations.doubt.or(workload.mutations.doubt.clone());
    stored::prepare(&mut pod.object, &pod.kind, false);
    found.extend(pod.validate(is_valid, Some(&workload.kind)));
    for finding in &mut found {
        let path = finding.path.as_ref().map(|path| format!(".{path}")).unwrap_or_default();
        finding.path = Some(template.path() + &path);
        let is_built_in = match finding.rule {
            Rule::PodSecurityViolation | Rule::LimitRangeViolation | Rule::QuotaViolation => true,
            Rule::PolicyViolation | Rule::PolicyUnevaluated => false,
            _ => pod.mutations.policies.is_empty(),
        };
        let name = &workload.kind.name;
        if is_error(finding) && is_built_in {
            finding.notes.push(format!("the server takes the {name}, and then refuses its pods"));
        } else if is_error(finding) {
            finding.downgrade(format!(
                "the policy is for pods, so the server takes the {name} and may then refuse those"
            ));
        }
    }
    found
}

/// The errors that only mutation brings about. The template's own are reported already.
fn made_invalid(pod: &Admission, as_written: &mut Document) -> Vec<Finding> {
    let mutations = &pod.mutations;
    let Some(schema) = pod.kind.schema.clone() else { return Vec::new() };
    if mutations.limit_ranges.is_empty() && mutations.policies.is_empty() {
        return Vec::new();
    }
    let strategy = Strategy::of(&Resolution::BuiltIn(schema));
    let validate = |object: &mut Document| {
        let mut findings = Findings::default();
        strategy.validate(object.root(), None, &mut Rules::new(pod.cluster, &mut findings));
        findings
    };
    let mut findings = validate(as_written);
    pod.revalidate(&mut findings, validate);
    findings.into_iter().filter(|finding| finding.policy.is_some()).collect()
}

/// Its nodes keep their places in the template.
fn pod_of(template: Node, workload: Node) -> Document {
    let mut pod = template.to_document();
    let claims = Field::from(workload).at(&["spec", "volumeClaimTemplates"]).items();
    let claims: Vec<_> = claims.map(|claim| claim.at(&["metadata", "name"]).str()).collect();
    Changes::make(&mut pod, |root, changes| {
        changes.set(root, &["apiVersion"], "v1");
        changes.set(root, &["kind"], "Pod");
        if let Some(metadata) = root.get("metadata") {
            for key in ["name", "generateName", "ownerReferences"] {
                changes.assign(metadata, key);
            }
            let namespace = workload.at(&["metadata", "namespace"]);
            namespace.inspect(|namespace| changes.copy(metadata, &["namespace"], *namespace));
        }
        let Some(spec) = root.get("spec").filter(|_| !claims.is_empty()) else { return };
        let volumes = Field::from(spec).get("volumes").items();
        volumes
            .filter(|it| claims.contains(&it.get("name").str()))
            .for_each(|it| changes.remove(it.node()));
        let volume = |name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}});
        changes.append(spec, "volumes", claims.iter().map(volume).collect());
    });
    pod
}
