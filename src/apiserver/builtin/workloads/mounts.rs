//! How a container uses the pod's volumes.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidateVolumeMounts).

use super::gates::{is_dropped, kept_entries};
use super::paths;
use super::pod::{Pod, demand_because};
use crate::apiserver::rules::{Rules, for_each_repeat};
use crate::finding::{Finding, Rule};
use crate::object::Field;

pub fn check_mounts(mounts: Field, container: Field, pod: &Pod, rules: &mut Rules) {
    for mount in mounts.items() {
        if resolve(mount, pod, rules)
            .is_some_and(|volume| is_dropped(volume.get("image"), rules.release))
        {
            continue;
        }
        rules.required(mount.get("mountPath"));
        for (key, field) in kept_entries(mount, rules.release) {
            match key {
                "subPath" => paths::check_relative(field, rules),
                "subPathExpr" => {
                    paths::check_relative(field, rules);
                    rules.at_most_one(mount, &["subPath", "subPathExpr"]);
                }
                "mountPropagation" => check_propagation(field, container, rules),
                "recursiveReadOnly" => check_recursive_read_only(field, mount, rules),
                _ => {}
            }
        }
    }
    rules.unique_field(mounts, "mountPath");
}

fn resolve<'a>(user: Field, pod: &Pod<'a>, rules: &mut Rules) -> Option<Field<'a>> {
    let name = user.get("name");
    if rules.required(name) { pod.volumes.resolve(name, "volume", rules) } else { None }
}

fn check_propagation(propagation: Field, container: Field, rules: &mut Rules) {
    rules.one_of_if_set(propagation, &["None", "HostToContainer", "Bidirectional"]);
    let privileged = container.at(&["securityContext", "privileged"]);
    if propagation.str() == "Bidirectional" && !privileged.is_true() && !privileged.is_unknown() {
        let message = "only a privileged container can have a \"Bidirectional\" mount";
        let help = "use \"HostToContainer\", or set `securityContext.privileged` to true";
        rules.push(Finding::error(Rule::InvalidValue, propagation, message).help(help));
    }
}

fn check_recursive_read_only(recursive: Field, mount: Field, rules: &mut Rules) {
    rules.one_of_if_set(recursive, &["Disabled", "IfPossible", "Enabled"]);
    if matches!(recursive.str(), "IfPossible" | "Enabled") {
        let [read_only, propagation] = mount.fields(["readOnly", "mountPropagation"]);
        if !read_only.is_true() {
            demand_because(read_only, "must be true", recursive, rules);
        }
        if matches!(propagation.str(), "HostToContainer" | "Bidirectional") {
            demand_because(propagation, "must be \"None\"", recursive, rules);
        }
    }
}

pub fn check_devices(devices: Field, container: Field, pod: &Pod, rules: &mut Rules) {
    for device in devices.items() {
        let is_claim = |volume: Field| {
            volume
                .fields(["persistentVolumeClaim", "ephemeral", "metadata"])
                .iter()
                .any(|source| source.is_set())
        };
        if let Some(volume) =
            resolve(device, pod, rules).filter(|volume| !is_claim(*volume) && !volume.is_unknown())
        {
            let demand = "must name a `persistentVolumeClaim` or `ephemeral` volume";
            let finding = Rules::unmet(Rule::InvalidValue, device.get("name"), demand);
            rules.push(finding.related(volume, "this cannot be a block device"));
        }
        rules.required(device.get("devicePath"));
        paths::check_no_backsteps(device.get("devicePath"), rules);
    }
    let mounts = container.get("volumeMounts");
    for (mount_key, device_key) in [("name", "name"), ("mountPath", "devicePath")] {
        let of_mounts = mounts.items().map(|mount| mount.get(mount_key));
        let fields = devices.items().map(|device| device.get(device_key)).chain(of_mounts);
        let keyed = fields.filter(|field| field.is_filled()).map(|field| (field.str(), field));
        for_each_repeat(keyed, |again, first| {
            // Mounts may share a volume, and have their own check for paths.
            if first.parent().is_some_and(|item| item.get("devicePath").is_some()) {
                let message =
                    format!("{} is already used by a device of this container", again.show());
                rules.push(
                    Finding::error(Rule::DuplicateItem, again, message)
                        .related(first, "first used here"),
                );
            }
        });
    }
}
