//! What the `restricted` level asks for beyond `baseline`.
//!
//! Upstream: the `check_*.go` of k8s.io/pod-security-admission/policy.

use super::{Pod, baseline};
use crate::object::Field;
use crate::text::code;

const VOLUME_TYPES: [&str; 9] = [
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

pub fn check(pod: &mut Pod) {
    volumes(pod);
    baseline::proc_mount(pod);
    if !pod.has_user_namespace() {
        user(pod);
    }
    let os = pod.spec.at(&["os", "name"]);
    if pod.version.since(25) && (os.str() == "windows" || os.is_unknown()) {
        return;
    }
    if pod.has_control_of(8) {
        escalation(pod);
    }
    if pod.has_control_of(19) {
        let setting = "`seccompProfile: {type: RuntimeDefault}`";
        inherited(pod, "Seccomp", "seccompProfile", setting);
    }
    if pod.has_control_of(22) {
        capabilities(pod);
    }
}

fn volumes(pod: &mut Pod) {
    for (key, source) in pod.spec.get("volumes").items().flat_map(Field::entries) {
        if key != "name" && !VOLUME_TYPES.contains(&key) {
            let demand = format!("does not allow {} volumes", code(key));
            pod.refuse("Volume Types", source, demand, "mount it through a PersistentVolumeClaim");
        }
    }
}

fn user(pod: &mut Pod) {
    const CONTROL: &str = "Running as Non-root";
    for setting in pod.settings(&["runAsNonRoot"]).into_iter().filter(|it| !it.is_true()) {
        pod.forbid(CONTROL, setting, "set it to true");
    }
    inherited(pod, CONTROL, "runAsNonRoot", "`runAsNonRoot: true`");
    for user in pod.settings(&["runAsUser"]) {
        if user.int() == Some(0) && pod.has_control_of(23) {
            pod.forbid("Running as Non-root user", user, "run as another user than root");
        }
    }
}

/// A setting that each container needs, unless the pod has it. Its value is judged elsewhere.
fn inherited(pod: &mut Pod, control: &'static str, key: &'static str, setting: &str) {
    let own = pod.spec.at(&["securityContext", key]);
    let lacking: Vec<_> =
        pod.containers.iter().filter(|it| !it.at(&["securityContext", key]).is_set()).collect();
    let field = match lacking[..] {
        _ if own.is_set() => return,
        [] => return,
        [only] if pod.containers.len() > 1 => only.at(&["securityContext", key]),
        _ => own,
    };
    let help = "add it to the `securityContext` of the pod, or of each container";
    pod.refuse(control, field, format!("requires {setting}"), help);
}

fn escalation(pod: &mut Pod) {
    for setting in pod.of_containers(&["allowPrivilegeEscalation"]) {
        if setting.bool() != Some(false) {
            let demand = "requires `allowPrivilegeEscalation: false`".into();
            pod.refuse(
                "Privilege Escalation",
                setting,
                demand,
                "set it in the container's `securityContext`",
            );
        }
    }
}

fn capabilities(pod: &mut Pod) {
    for dropped in pod.of_containers(&["capabilities", "drop"]) {
        if !dropped.is_unknown() && !dropped.items().any(|name| name.str() == "ALL") {
            let help = "set `capabilities: {drop: [ALL]}` in the container's `securityContext`";
            pod.refuse(
                "Capabilities",
                dropped,
                "requires dropping the capability \"ALL\"".into(),
                help,
            );
        }
    }
    for added in pod.of_containers(&["capabilities", "add"]).into_iter().flat_map(Field::items) {
        if added.str() != "NET_BIND_SERVICE" {
            let demand = format!("does not allow adding the capability {}", added.show());
            pod.refuse("Capabilities", added, demand, "add none but NET_BIND_SERVICE");
        }
    }
}
