//! What a pod's operating system rules out, and Windows' own options.
//!
//! Upstream: pkg/apis/core/validation/validation.go.

use super::gates::{is_dropped, kept_entries};
use super::pod::{Pod, demand_because};
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

const HOST_PROCESS: [&str; 3] = ["securityContext", "windowsOptions", "hostProcess"];

pub fn check(os: Field, pod: &Pod, rules: &mut Rules) {
    let name = os.get("name");
    rules.required_one_of(name, &["linux", "windows"]);
    let contexts =
        pod.containers.items().chain([pod.spec]).map(|holder| holder.get("securityContext"));
    let release = rules.release;
    for (key, field) in contexts.chain([pod.spec]).flat_map(|map| kept_entries(map, release)) {
        let is_ruled_out = match (name.str(), key) {
            ("linux", "windowsOptions") => true,
            ("windows", "hostPID" | "hostIPC" | "sysctls") => !field.is_zero(),
            ("windows", key) => is_only_for_linux(key),
            _ => false,
        };
        if is_ruled_out {
            let finding = Rules::refused(field, format_args!("in a {} pod", name.show()));
            rules.push(finding.related(name, "the pod's operating system"));
        }
    }
}

fn is_only_for_linux(key: &str) -> bool {
    matches!(
        key,
        "allowPrivilegeEscalation"
            | "appArmorProfile"
            | "capabilities"
            | "fsGroup"
            | "fsGroupChangePolicy"
            | "hostUsers"
            | "privileged"
            | "procMount"
            | "readOnlyRootFilesystem"
            | "runAsGroup"
            | "runAsUser"
            | "seLinuxChangePolicy"
            | "seLinuxOptions"
            | "seccompProfile"
            | "shareProcessNamespace"
            | "supplementalGroups"
            | "supplementalGroupsPolicy"
    )
}

/// Either all containers are host processes, on the host's network, or none is.
pub fn check_host_processes(pod: &Pod, rules: &mut Rules) {
    let shared = pod.spec.at(&HOST_PROCESS);
    let own = pod.containers.items().map(|container| container.at(&HOST_PROCESS));
    let leader =
        if shared.is_set() { Some(shared) } else { own.clone().find(|flag| flag.is_true()) };
    let Some(leader) =
        leader.filter(|flag| flag.bool().is_some() && !is_dropped(*flag, rules.release))
    else {
        return;
    };
    for flag in
        own.filter(|flag| flag.bool().or(shared.bool()) != leader.bool() && !flag.is_unknown())
    {
        let message = "`hostProcess` must be the same for a pod and all its containers";
        rules.push(
            Finding::error(Rule::InvalidValue, flag, message)
                .related(leader, "it differs from this"),
        );
    }
    let host_network = pod.spec.get("hostNetwork");
    if leader.is_true() && !host_network.is_true() {
        demand_because(host_network, "must be true", leader, rules);
    }
}

pub fn check_windows_options(options: Field, rules: &mut Rules) {
    rules.name_if_set(options.get("gmsaCredentialSpecName"), Grammar::Subdomain);
    if let Some(credentials) = options.get("gmsaCredentialSpec").present() {
        rules.required(credentials);
        rules.max_bytes(credentials, 64 * 1024);
    }
    if let Some(user) = options.get("runAsUserName").present()
        && !is_windows_account(user.str())
    {
        rules.push(Rules::unmet(
            Rule::InvalidName,
            user,
            "must be a Windows account, as USER or DOMAIN\\USER",
        ));
    }
}

fn is_windows_account(account: &str) -> bool {
    let (domain, user) =
        account.split_once('\\').map_or((None, account), |(domain, user)| (Some(domain), user));
    !account.contains(|c: char| c.is_ascii_control())
        && domain.is_none_or(is_windows_domain)
        && user.len() <= 104
        && user.contains(|c| !matches!(c, '.' | ' '))
        && !user.contains(|c| "\"/\\:;|=,+*?<>@[]".contains(c))
}

fn is_windows_domain(domain: &str) -> bool {
    let is_netbios = (1..=15).contains(&domain.chars().count())
        && !domain.starts_with('.')
        && !domain.contains(|c| "/:*?\"<>|".contains(c));
    is_netbios
        || domain.len() < 256
            && domain.split('.').all(|label| Grammar::DnsLabel.accepts(&label.to_ascii_lowercase()))
}
