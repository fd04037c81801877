//! The `baseline` level, which keeps a pod from the known ways to its node.
//!
//! Upstream: the `check_*.go` of k8s.io/pod-security-admission/policy.

use super::Pod;
use crate::object::Field;

const CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];
/// Each with the version that first allows it.
const SYSCTLS: [(&str, u8); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.tcp_wmem", 32),
];
const SELINUX_TYPES: [(&str, u8); 5] = [
    ("", 0),
    ("container_engine_t", 31),
    ("container_init_t", 0),
    ("container_kvm_t", 0),
    ("container_t", 0),
];
const REMOVE: &str = "remove it, or run the pod in a namespace with a laxer level";
const USE_A_PROFILE: &str = "use the runtime's default profile, or one on the node";

pub fn check(pod: &mut Pod) {
    host_access(pod);
    privileges(pod);
    selinux(pod);
    profiles(pod);
    if pod.has_control_of(34) {
        probe_hosts(pod);
    }
}

fn host_access(pod: &mut Pod) {
    for shared in pod.spec.fields(["hostNetwork", "hostPID", "hostIPC"]) {
        if shared.is_true() {
            pod.forbid("Host Namespaces", shared, REMOVE);
        }
    }
    for path in
        pod.spec.get("volumes").items().filter_map(|volume| volume.get("hostPath").present())
    {
        let help = "use a PersistentVolumeClaim or an `emptyDir`";
        pod.refuse("HostPath Volumes", path, "does not allow `hostPath` volumes".into(), help);
    }
    for port in pod.containers.clone().into_iter().flat_map(|it| it.get("ports").items()) {
        // One that follows from `hostNetwork` is no mistake of its own.
        let is_written = |field: &Field| field.node().is_some_and(|node| !node.span().is_empty());
        if let Some(host_port) = Some(port.get("hostPort")).filter(is_written) {
            pod.forbid("Host Ports", host_port, "remove it, and reach the pod through a Service");
        }
    }
}

fn privileges(pod: &mut Pod) {
    for privileged in pod.of_containers(&["privileged"]).into_iter().filter(|it| it.is_true()) {
        pod.forbid("Privileged Containers", privileged, REMOVE);
    }
    for process in
        pod.settings(&["windowsOptions", "hostProcess"]).into_iter().filter(|it| it.is_true())
    {
        pod.forbid("HostProcess", process, REMOVE);
    }
    for added in pod.of_containers(&["capabilities", "add"]).into_iter().flat_map(Field::items) {
        if !CAPABILITIES.contains(&added.str()) {
            let demand = format!("does not allow adding the capability {}", added.show());
            pod.refuse("Capabilities", added, demand, REMOVE);
        }
    }
    for sysctl in pod.spec.at(&["securityContext", "sysctls"]).items().map(|it| it.get("name")) {
        if !is_allowed(&SYSCTLS, sysctl, pod) {
            pod.refuse(
                "Sysctls",
                sysctl,
                format!("does not allow the sysctl {}", sysctl.show()),
                REMOVE,
            );
        }
    }
    if !pod.has_user_namespace() {
        proc_mount(pod);
    }
}

pub fn proc_mount(pod: &mut Pod) {
    for mount in pod.settings(&["procMount"]).into_iter().filter(|it| it.str() != "Default") {
        pod.forbid("/proc Mount Type", mount, REMOVE);
    }
}

fn is_allowed(table: &[(&str, u8)], field: Field, pod: &Pod) -> bool {
    table.iter().any(|(name, since)| *name == field.str() && pod.version.since(*since))
}

fn selinux(pod: &mut Pod) {
    for options in pod.settings(&["seLinuxOptions"]) {
        if !is_allowed(&SELINUX_TYPES, options.get("type"), pod) {
            pod.forbid("SELinux", options.get("type"), "use `container_t`, or remove it");
        }
        for field in options.fields(["user", "role"]).into_iter().filter(|it| it.is_filled()) {
            pod.refuse(
                "SELinux",
                field,
                format!("does not allow an SELinux {}", field.name()),
                REMOVE,
            );
        }
    }
}

fn profiles(pod: &mut Pod) {
    unconfined(pod, "AppArmor", "appArmorProfile");
    let has_seccomp_fields = pod.version.since(19);
    if has_seccomp_fields {
        unconfined(pod, "Seccomp", "seccompProfile");
    }
    for (key, profile) in pod.object.at(&["metadata", "annotations"]).entries() {
        let is_confined =
            profile.str() == "runtime/default" || profile.str().starts_with("localhost/");
        if key.starts_with("container.apparmor.security.beta.kubernetes.io/") {
            if !is_confined && profile.is_filled() {
                pod.forbid("AppArmor", profile, USE_A_PROFILE);
            }
        } else if !has_seccomp_fields
            && is_seccomp_annotation(key, pod)
            && !is_confined
            && profile.str() != "docker/default"
        {
            pod.forbid("Seccomp", profile, USE_A_PROFILE);
        }
    }
}

fn unconfined(pod: &mut Pod, control: &'static str, key: &'static str) {
    for profile in pod.settings(&[key, "type"]) {
        if !matches!(profile.str(), "RuntimeDefault" | "Localhost") {
            let demand = format!("does not allow the `{key}` {}", profile.show());
            pod.refuse(control, profile, demand, USE_A_PROFILE);
        }
    }
}

fn is_seccomp_annotation(key: &str, pod: &Pod) -> bool {
    match key.strip_prefix("container.seccomp.security.alpha.kubernetes.io/") {
        Some(name) => pod.containers.iter().any(|container| container.get("name").str() == name),
        None => key == "seccomp.security.alpha.kubernetes.io/pod",
    }
}

fn probe_hosts(pod: &mut Pod) {
    for container in pod.containers.clone() {
        let probes = container.fields(["livenessProbe", "readinessProbe", "startupProbe"]);
        let hooks = container.get("lifecycle").fields(["postStart", "preStop"]);
        let actions =
            probes.into_iter().chain(hooks).flat_map(|it| it.fields(["httpGet", "tcpSocket"]));
        for host in actions.map(|action| action.get("host")).filter(|host| host.is_filled()) {
            let demand = "does not allow a `host` in a probe or a hook".into();
            pod.refuse(
                "Host Probes / Lifecycle Hooks",
                host,
                demand,
                "remove it, so that the pod's own address is used",
            );
        }
    }
}
