//! Security contexts and user namespaces.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidateSecurityContext).

use super::gates::kept_entries;
use super::pod::{Pod, demand_because, forbid_if_true};
use super::{os, paths};
use crate::apiserver::rules::Rules;
use crate::finding::Rule;
use crate::object::Field;

const IPC_SYSCTLS: [&str; 10] = [
    "kernel.sem",
    "kernel.shm",
    "kernel.shmall",
    "kernel.shmmax",
    "kernel.shmmni",
    "kernel.shm_rmid_forced",
    "kernel.msg",
    "kernel.msgmax",
    "kernel.msgmnb",
    "kernel.msgmni",
];

pub fn check_pod_context(context: Field, pod: &Pod, rules: &mut Rules) {
    for (key, field) in kept_entries(context, rules.release) {
        match key {
            "supplementalGroups" => field.items().for_each(|group| check_id(group, rules)),
            "supplementalGroupsPolicy" => rules.one_of_if_set(field, &["Merge", "Strict"]),
            "fsGroupChangePolicy" => rules.one_of_if_set(field, &["OnRootMismatch", "Always"]),
            "seLinuxChangePolicy" if rules.since(37) => {
                rules.one_of_if_set(field, &["Recursive", "MountOption"])
            }
            "seLinuxChangePolicy" => rules.one_of_if_set(field, &["Recursive"]),
            "sysctls" => check_sysctls(field, pod, rules),
            _ => check_shared_field(key, field, rules),
        }
    }
}

pub fn check_container_context(context: Field, pod: &Pod, rules: &mut Rules) {
    for (key, field) in kept_entries(context, rules.release) {
        match key {
            "allowPrivilegeEscalation" if field.bool() == Some(false) => {
                let privileged = context.get("privileged");
                if privileged.is_true() {
                    demand_because(field, "must be true", privileged, rules);
                }
                let added = context.at(&["capabilities", "add"]);
                if let Some(admin) =
                    added.items().find(|capability| capability.str() == "CAP_SYS_ADMIN")
                {
                    demand_because(field, "must be true", admin, rules);
                }
            }
            "procMount" => {
                rules.one_of_if_set(field, &["Default", "Unmasked"]);
                let host_users = pod.spec.get("hostUsers");
                if field.str() == "Unmasked" && host_users.bool() != Some(false) {
                    demand_because(field, "must be \"Default\"", host_users, rules);
                }
            }
            _ => check_shared_field(key, field, rules),
        }
    }
}

fn check_shared_field(key: &str, field: Field, rules: &mut Rules) {
    match key {
        "runAsUser" | "runAsGroup" | "fsGroup" => check_id(field, rules),
        "seccompProfile" | "appArmorProfile" => check_profile(field, rules),
        "windowsOptions" => os::check_windows_options(field, rules),
        _ => {}
    }
}

fn check_id(id: Field, rules: &mut Rules) {
    rules.range(id, 0..=i32::MAX.into());
}

fn check_profile(profile: Field, rules: &mut Rules) {
    let [kind, file] = profile.fields(["type", "localhostProfile"]);
    rules.required_one_of(kind, &["RuntimeDefault", "Localhost", "Unconfined"]);
    match kind.str() {
        "Localhost" if !file.is_set() => rules.required_by(file, kind),
        "Localhost" if profile.key() == "seccompProfile" => paths::check_relative(file, rules),
        "Localhost" => {
            rules.required(file);
            rules.max_bytes(file, 4095);
            if file.str().trim() != file.str() {
                rules.invalid(file, "must not start or end with white space");
            }
        }
        "RuntimeDefault" | "Unconfined" if file.is_set() => {
            let finding = Rules::refused(file, "unless `type` is \"Localhost\"");
            rules.push(finding.related(kind, "this rules it out"));
        }
        _ => {}
    }
}

fn check_sysctls(sysctls: Field, pod: &Pod, rules: &mut Rules) {
    rules.unique_field(sysctls, "name");
    let separators: &[char] = if rules.since(23) { &['.', '/'] } else { &['.'] };
    for name in sysctls.items().map(|sysctl| sysctl.get("name")) {
        if !rules.required(name) {
            continue;
        }
        if name.str().len() > 253 || !name.str().split(separators).all(is_sysctl_word) {
            rules.push(Rules::unmet(
                Rule::InvalidName,
                name,
                "must be a kernel parameter in lower case, such as net.core.somaxconn",
            ));
        } else if let Some(host_flag) =
            sharing_flag(name.str()).filter(|_| rules.since(29)).map(|key| pod.spec.get(key))
            && host_flag.is_true()
        {
            demand_because(
                name,
                "must not be a parameter of the host's namespace",
                host_flag,
                rules,
            );
        }
    }
}

fn is_sysctl_word(word: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    word.starts_with(is_plain)
        && word.ends_with(is_plain)
        && word.chars().all(|c| is_plain(c) || matches!(c, '-' | '_'))
}

/// The pod's flag that shares a parameter's namespace with the host.
fn sharing_flag(sysctl: &str) -> Option<&'static str> {
    let dotted = sysctl.replace('/', ".");
    if dotted.starts_with("net.") {
        Some("hostNetwork")
    } else {
        (dotted.starts_with("fs.mqueue.") || IPC_SYSCTLS.contains(&dotted.as_str()))
            .then_some("hostIPC")
    }
}

/// Judges a pod whose `hostUsers` is false.
pub fn check_user_namespace(host_users: Field, pod: &Pod, rules: &mut Rules) {
    for shared in pod.spec.fields(["hostNetwork", "hostPID", "hostIPC"]) {
        forbid_if_true(host_users, shared, rules);
    }
    if rules.since(34) {
        for container in pod.containers.items() {
            rules.forbidden_by(container.get("volumeDevices"), host_users);
        }
    }
}
