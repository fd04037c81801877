//! Whether two specs are the same once the server has decoded them and filled in its defaults.
//!
//! Upstream: pkg/apis/core/v1/defaults.go.

use crate::apiserver::builtin::workloads::compute::{Totals, amount};
use crate::apiserver::builtin::workloads::gates::{is_dropped, list_or_map_name};
use crate::apiserver::diff::{Equality, difference};
use crate::go::quantity::Quantity;
use crate::object::{Field, Release};
use crate::schema::Schema;
use crate::tree::{Node, Value};

/// A changed field, as `(new, old)`.
pub type Change<'a> = (Field<'a>, Field<'a>);

#[derive(Clone, Copy)]
pub struct Comparison<'s> {
    pub equality: Equality<'s>,
    pub release: Release,
    /// A Pod has defaults that a template lacks.
    pub is_pod: bool,
    /// The old object was read from a cluster, so it has fields that no manifest ever set.
    pub old_is_stored: bool,
}

impl Comparison<'_> {
    pub fn change<'a>(self, new: Field<'a>, old: Field<'a>) -> Option<Change<'a>> {
        self.change_outside(new, old, |_| false)
    }

    /// The first change in a field for which `is_mutable` does not hold.
    pub fn change_outside<'a>(
        self,
        new: Field<'a>,
        old: Field<'a>,
        is_mutable: impl Fn(Node) -> bool,
    ) -> Option<Change<'a>> {
        difference(new, old, self.equality, &|new, old| {
            let written = new.node().or(old.node())?;
            let is_stored = |field: Field| field.is_set() && !is_dropped(field, self.release);
            if is_mutable(written) || !is_stored(new) && !is_stored(old) {
                return Some(true);
            }
            self.are_same(new, old, written, &is_mutable)
        })
    }

    /// `None` leaves the pair to the general rules.
    fn are_same(
        self,
        new: Field,
        old: Field,
        written: Node,
        is_mutable: &impl Fn(Node) -> bool,
    ) -> Option<bool> {
        let holder = written.parent().map(list_or_map_name).unwrap_or_default();
        if self.old_is_stored
            && (!new.is_set()
                || self.is_pod && is_added_to_by_admission(written) && new.len() < old.len())
        {
            return Some(true);
        }
        let holder_schema = written.parent().and_then(|holder| self.equality.schema_at(holder));
        let schema = holder_schema.and_then(|holder| holder.child(written));
        if holder_schema.is_some_and(Schema::is_quantity_map) {
            return Some(self.stored_amount(new, written) == self.stored_amount(old, written));
        }
        if holder_schema.is_some_and(Schema::is_free_form_map) || written.position().is_some() {
            return None;
        }
        if matches!(
            (holder, written.key()),
            ("volumeClaimTemplates", "apiVersion" | "kind")
                | ("spec", "serviceAccount" | "serviceAccountName")
        ) {
            return Some(true);
        }
        if written.is_map() {
            let is_struct = !schema.is_some_and(|schema| schema.is_free_form_map());
            let is_optional =
                is_struct && !is_always_there(holder, written) && new.is_set() != old.is_set();
            let holds_only_mutable = written.children().len() > 0
                && written
                    .children()
                    .all(|field| is_mutable(field) || is_dropped(field.into(), self.release));
            return (is_optional && !holds_only_mutable).then_some(false);
        }
        if written.is_list() || schema.is_some_and(|schema| schema.is_quantity) {
            return None;
        }
        let is_optional = is_optional_scalar(holder, written.key());
        let [new, old] = [new, old].map(|field| match field.node() {
            Some(node) if is_optional || !field.is_zero() => Some(node.value()),
            _ => self.default(field, holder, written.key()),
        });
        Some(new == old)
    }

    /// An entry of a list of resources. `written` is that entry on whichever side has it.
    fn stored_amount(self, entry: Field, written: Node) -> Option<Quantity> {
        let list = written.parent()?;
        if entry.is_set() || !self.is_pod || list.key() != "requests" {
            return amount(entry);
        }
        let resources = list.parent()?;
        let limits = Field::from(resources).get("limits");
        let spec = resources.parent().filter(|spec| spec.key() == "spec" && limits.len() > 0);
        let total = spec.and_then(|spec| {
            Totals::of(spec.into(), "requests", true, self.release).get(written.key())
        });
        total.or_else(|| amount(limits.get(written.key())))
    }

    /// What the server puts in a field that is left out.
    fn default<'a>(self, field: Field<'a>, holder: &str, key: &str) -> Option<Value<'a>> {
        let sibling = |key| field.parent().and_then(|map| map.get(key));
        let text = match (holder, key) {
            (_, "imagePullPolicy") => pull_policy(sibling("image")),
            ("image", "pullPolicy") => pull_policy(sibling("reference")),
            (_, "terminationMessagePath") => "/dev/termination-log",
            (_, "terminationMessagePolicy") => "File",
            ("ports", "protocol") => "TCP",
            ("ports", "hostPort") => {
                let spec = field.parent()?.ancestors().nth(4)?;
                let follows =
                    spec.get("hostNetwork")?.as_bool()? && (self.is_pod || !self.release.since(28));
                return sibling("containerPort").filter(|_| follows).map(Node::value);
            }
            ("httpGet", "path") => "/",
            ("httpGet", "scheme") => "HTTP",
            ("grpc", "service") | ("hostPath", "type") => "",
            (_, "timeoutSeconds" | "successThreshold") => return Some(Value::Int(1)),
            (_, "periodSeconds") => return Some(Value::Int(10)),
            (_, "failureThreshold") => return Some(Value::Int(3)),
            ("fieldRef", "apiVersion") => "v1",

            ("spec", "restartPolicy") => "Always",
            ("spec", "dnsPolicy") => "ClusterFirst",
            ("spec", "schedulerName") => "default-scheduler",
            ("spec", "terminationGracePeriodSeconds") => return Some(Value::Int(30)),
            ("spec", "enableServiceLinks") if self.is_pod => return Some(Value::Bool(true)),

            (_, "defaultMode") => return Some(Value::Int(0o644)),
            (_, "expirationSeconds") => return Some(Value::Int(3600)),
            (_, "iscsiInterface") => "default",
            ("rbd", "pool") => "rbd",
            ("rbd", "user") => "admin",
            ("rbd", "keyring") => "/etc/ceph/keyring",
            ("azureDisk", "cachingMode") => "ReadWrite",
            ("azureDisk", "kind") => "Shared",
            ("azureDisk", "fsType") => "ext4",
            ("azureDisk", "readOnly") => return Some(Value::Bool(false)),
            ("scaleIO", "storageMode") => "ThinProvisioned",
            ("scaleIO", "fsType") => "xfs",
            ("spec", "volumeMode") => "Filesystem",
            ("status", "phase") => "Pending",

            ("spec", "podManagementPolicy") => "OrderedReady",
            ("spec", "revisionHistoryLimit") => return Some(Value::Int(10)),
            ("spec", "completionMode") => "NonIndexed",
            ("onPodConditions", "status") => "True",
            _ => return None,
        };
        Some(Value::Str(text))
    }
}

/// An image with no tag, or the tag `latest`, is pulled each time.
pub fn pull_policy(image: Option<Node>) -> &'static str {
    let image = image.and_then(Node::as_str).unwrap_or_default();
    let (name, has_digest) = image.split_once('@').map_or((image, false), |(name, _)| (name, true));
    let last_step = name.rsplit('/').next().unwrap_or(name);
    let is_latest = match last_step.split_once(':') {
        Some((_, tag)) => tag == "latest",
        None => !has_digest,
    };
    let repository = last_step.split(':').next().unwrap_or(last_step);
    let is_reference = repository.starts_with(|c: char| c.is_ascii_alphanumeric())
        && repository.len() <= 255
        && repository
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-'));
    if is_latest && is_reference { "Always" } else { "IfNotPresent" }
}

fn is_added_to_by_admission(list: Node) -> bool {
    matches!(
        list.key(),
        "volumes" | "volumeMounts" | "imagePullSecrets" | "containers" | "initContainers" | "env"
    )
}

/// Structs for which `{}` and nothing are the same to the server.
fn is_always_there(holder: &str, map: Node) -> bool {
    match map.key() {
        "resources" => map.parent().is_none_or(|spec| spec.get("containers").is_none()),
        "securityContext" => holder == "spec",
        "metadata" | "spec" | "status" | "preference" | "emptyDir" => true,
        _ => false,
    }
}

/// Scalars for which `0`, `false` or `""` differs from nothing.
fn is_optional_scalar(holder: &str, key: &str) -> bool {
    match holder {
        "securityContext" | "windowsOptions" | "csi" => true,
        "azureDisk" => !matches!(key, "diskName" | "diskURI"),
        "options" => key == "value",
        _ => matches!(
            key,
            "activeDeadlineSeconds"
                | "automountServiceAccountToken"
                | "backoffLimitPerIndex"
                | "defaultMode"
                | "enableServiceLinks"
                | "hostUsers"
                | "localhostProfile"
                | "mode"
                | "optional"
                | "priority"
                | "revisionHistoryLimit"
                | "setHostnameAsFQDN"
                | "shareProcessNamespace"
                | "storageClassName"
                | "succeededCount"
                | "succeededIndexes"
                | "terminationGracePeriodSeconds"
                | "tolerationSeconds"
                | "volumeAttributesClassName"
        ),
    }
}
