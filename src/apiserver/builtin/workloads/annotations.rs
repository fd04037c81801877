//! The annotations of a pod that the server reads.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidatePodSpecificAnnotations).

use serde_json::Value as Json;

use super::gates::kept;
use super::paths::has_backstep;
use super::pod::Pod;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::Field;

pub const APP_ARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";
pub const MIRROR: &str = "kubernetes.io/config.mirror";
const SECCOMP_PREFIX: &str = "container.seccomp.security.alpha.kubernetes.io/";

pub fn check(pod: &Pod, rules: &mut Rules) {
    let pod_context = pod.spec.get("securityContext");
    for (key, annotation) in pod.metadata.get("annotations").entries() {
        match key {
            MIRROR if !pod.spec.get("nodeName").is_filled() => {
                let finding = Rules::missing(pod.spec.get("nodeName"));
                rules.push(finding.related(annotation, "a mirror pod belongs to a node"));
            }
            "controller.kubernetes.io/pod-deletion-cost" if rules.since(22) => {
                check_deletion_cost(annotation, rules)
            }
            "scheduler.alpha.kubernetes.io/tolerations" if annotation.is_filled() => {
                if serde_json::from_str::<Option<Vec<Option<serde_json::Map<String, Json>>>>>(
                    annotation.str(),
                )
                .is_err()
                {
                    rules.invalid(annotation, "must be a JSON list of tolerations");
                }
            }
            "seccomp.security.alpha.kubernetes.io/pod" => {
                check_seccomp(annotation, Some(pod_context), pod, rules)
            }
            _ => {
                if let Some(name) = key.strip_prefix(SECCOMP_PREFIX) {
                    let context =
                        pod.containers.find(name).map(|container| container.get("securityContext"));
                    check_seccomp(annotation, context, pod, rules);
                } else if let Some(name) = key.strip_prefix(APP_ARMOR_PREFIX) {
                    check_app_armor(annotation, name, pod, rules);
                }
            }
        }
    }
}

fn check_deletion_cost(cost: Field, rules: &mut Rules) {
    let text = cost.str();
    if text.parse::<i32>().is_err() || text != "0" && text.starts_with(['0', '+']) {
        rules.invalid(cost, "must be a 32-bit integer with no plus sign or leading zero");
    }
}

fn check_seccomp(annotation: Field, context: Option<Field>, pod: &Pod, rules: &mut Rules) {
    let is_local = |path: &str| !path.starts_with('/') && !has_backstep(path);
    let text =
        if annotation.str() == "docker/default" { "runtime/default" } else { annotation.str() };
    if !matches!(text, "runtime/default" | "unconfined")
        && !text.strip_prefix("localhost/").is_some_and(is_local)
    {
        rules.invalid(
            annotation,
            "must be \"runtime/default\", \"unconfined\", or \"localhost/\" and a relative path",
        );
    } else if let Some(context) = context.filter(|_| pod.spec_is_judged) {
        check_agreement(annotation, text, context.get("seccompProfile"), rules);
    }
}

fn check_app_armor(annotation: Field, container_name: &str, pod: &Pod, rules: &mut Rules) {
    let text = annotation.str();
    if !matches!(text, "" | "runtime/default" | "unconfined") && !text.starts_with("localhost/") {
        return rules.invalid(
            annotation,
            "must be \"runtime/default\", \"unconfined\", or \"localhost/\" and a name",
        );
    }
    let Some(container) = pod.containers.find(container_name) else {
        if !container_name.contains("${") {
            pod.containers.report_undefined(annotation, container_name, "container", rules);
        }
        return;
    };
    let [own, shared] = [container, pod.spec]
        .map(|holder| kept(holder.get("securityContext"), "appArmorProfile", rules.release));
    // A Pod's container that has no profile of its own is given the annotation's.
    let is_copied = !pod.is_template && !own.is_set() && !text.is_empty();
    if !is_copied && pod.spec_is_judged && pod.spec.at(&["os", "name"]).str() != "windows" {
        check_agreement(annotation, text, own.present().unwrap_or(shared), rules);
    }
}

fn check_agreement(annotation: Field, text: &str, profile: Field, rules: &mut Rules) {
    let file = profile.get("localhostProfile");
    let agrees = match profile.get("type").str() {
        "RuntimeDefault" => text == "runtime/default",
        "Unconfined" => text == "unconfined",
        "Localhost" if file.is_set() => text.strip_prefix("localhost/") == Some(file.str()),
        _ => true,
    };
    if !agrees && !profile.is_unknown() {
        let message = format!(
            "the annotation says {}, but {} names another profile",
            annotation.show(),
            profile.name()
        );
        rules.push(
            Finding::error(Rule::ConflictingFields, annotation, message)
                .related(profile, "the other profile")
                .help("remove the annotation, which the field has replaced"),
        );
    }
}
