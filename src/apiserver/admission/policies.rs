//! All that one cluster holds which has a say in admission, read from a list of objects.

use std::sync::Arc;

use foldhash::HashMap;

use super::author::Standing;
use super::binding::{Binding, Policy};
use super::held::{Dependencies, GROUP, Held, has_pod_security, one_of_each};
use super::kyverno::Kyverno;
use super::mutating::{MutatingPolicy, Patches};
use super::namespaces::{Namespace, Namespaces};
use super::readings::Reader;
use super::validating::ValidatingPolicy;
use super::validations::Validations;
use super::webhooks::Mutator;
use crate::apiserver::kind::Kind;
use crate::catalog::Resolution;
use crate::object::{Field, Release, TypeMeta};
use crate::text::code;
use crate::tree::Node;

pub struct Policies {
    /// Many overlays differ only in their namespaces, and share the rest.
    pub(super) shared: Arc<Shared>,
    own_namespaces: Namespaces,
}

#[derive(Default)]
pub(super) struct Shared {
    pub mutating: Vec<MutatingPolicy>,
    pub validating: Vec<ValidatingPolicy>,
    pub kyverno: Kyverno,
    pub mutators: Vec<Mutator>,
    namespaces: Namespaces,
    /// By group and kind: whether it is namespaced, if that is known, and its objects.
    parameters: HashMap<(String, String), (Option<bool>, Vec<Held>)>,
    has_default_storage_class: bool,
    /// Whether `--policies` says what the cluster holds.
    pub is_described: bool,
}

impl Policies {
    /// Objects that have no say are passed over.
    pub fn new(held: Vec<Held>, reader: &Reader) -> Self {
        let is_described = held.iter().any(|held| held.standing == Standing::Given);
        let held = one_of_each(held);
        let mut shared = Shared {
            is_described,
            namespaces: Namespaces::read(&held, reader),
            ..Shared::default()
        };
        held.iter().for_each(|held| shared.add_policy(held, reader));
        bind(&mut shared.mutating, "MutatingAdmissionPolicyBinding", &held, reader);
        bind(&mut shared.validating, "ValidatingAdmissionPolicyBinding", &held, reader);
        shared.add_parameters(&held, reader);
        Self { shared: shared.into(), own_namespaces: Namespaces::default() }
    }

    /// The same, once these Namespaces, LimitRanges and quotas are applied.
    pub fn with_namespaces(&self, held: Vec<Held>, reader: &Reader) -> Self {
        let own_namespaces =
            Namespaces::read(&one_of_each(held), reader).over(&self.shared.namespaces);
        Self { shared: self.shared.clone(), own_namespaces }
    }

    /// Whether anything here may have a say on an object, or on the pods that it makes.
    pub fn may_concern(&self, object: Node, schema: &Resolution, release: Release) -> bool {
        self.has_say_on(&Kind::of(object, schema, release), object, release)
    }

    pub(super) fn has_say_on(&self, kind: &Kind, object: Node, release: Release) -> bool {
        let has_pods = kind.pod_path().is_some();
        self.is_bounded(kind, object)
            || self.shared.has_policy_for(kind, None)
            || has_pods && self.shared.has_policy_for(&Kind::pod(release), None)
    }

    /// Whether anything may have a say on a workload's pods that has had none on the workload.
    pub(super) fn has_say_on_pods(&self, workload: &Kind, object: Node, pod: &Kind) -> bool {
        self.is_bounded(workload, object) || self.shared.has_policy_for(pod, Some(workload))
    }

    /// Whether an object's namespace sets rules for it.
    fn is_bounded(&self, kind: &Kind, object: Node) -> bool {
        let has_pods = kind.pod_path().is_some();
        let namespace =
            self.of_namespace(object.str_at(&["metadata", "namespace"]).unwrap_or("default"));
        namespace.filter(|_| kind.is_namespaced).is_some_and(|it| {
            !it.quotas.is_empty()
                || !it.limit_ranges.is_empty() && (has_pods || kind.is("", "PersistentVolumeClaim"))
                || has_pods
                    && it.object.as_ref().is_some_and(|it| has_pod_security(it.document.root()))
        })
    }

    fn of_namespace(&self, name: &str) -> Option<&Namespace> {
        self.own_namespaces.get(name).or_else(|| self.shared.namespaces.get(name))
    }

    pub(super) fn namespace(&self, name: &str) -> Option<&Held> {
        self.of_namespace(name)?.object.as_ref()
    }

    pub(super) fn limit_ranges(&self, namespace: &str) -> &[Held] {
        self.of_namespace(namespace).map_or(&[], |it| &it.limit_ranges)
    }

    pub(super) fn quotas(&self, namespace: &str) -> &[Held] {
        self.of_namespace(namespace).map_or(&[], |it| &it.quotas)
    }

    pub(super) fn may_have_default_storage_class(&self) -> bool {
        self.shared.has_default_storage_class || !self.shared.is_described
    }

    /// Whether a kind is namespaced, if that is known, and its objects.
    pub(super) fn parameters(&self, group: &str, kind: &str) -> (Option<bool>, &[Held]) {
        let found = self.shared.parameters.get(&(group.into(), kind.into()));
        found.map_or((None, &[]), |(is_namespaced, objects)| (*is_namespaced, objects))
    }

    pub(super) fn config_map(&self, namespace: &str, name: &str) -> Option<Node<'_>> {
        let is_it = |held: &&Held| {
            (held.namespace(), held.name()) == (namespace, name) && !held.is_in_doubt()
        };
        Some(self.parameters("", "ConfigMap").1.iter().find(is_it)?.document.root())
    }

    /// The policies of `--policies` that no binding puts in force.
    pub fn unbound(&self) -> Vec<String> {
        let validating =
            self.shared.validating.iter().filter(|it| it.bindings.is_empty()).map(|it| &it.author);
        let mutating =
            self.shared.mutating.iter().filter(|it| it.bindings.is_empty()).map(|it| &it.author);
        validating
            .chain(mutating)
            .filter(|it| it.standing == Standing::Given)
            .map(|it| code(&it.name))
            .collect()
    }
}

impl Shared {
    fn add_policy(&mut self, held: &Held, reader: &Reader) {
        let (object, standing) = (held.document.root(), held.standing);
        let (meta, spec) = (TypeMeta::of(object), Field::from(object).get("spec"));
        self.kyverno.add(held, reader);
        self.mutators.extend(Mutator::all_in(object, standing));
        match (meta.group, meta.kind) {
            (GROUP, "MutatingAdmissionPolicy") => {
                self.mutating.push(Policy::read(
                    object,
                    standing,
                    reader.is_valid(held),
                    Patches::read(spec),
                ));
            }
            (GROUP, "ValidatingAdmissionPolicy") => {
                let body = Validations::read(spec, "validations");
                self.validating.push(Policy::read(object, standing, reader.is_valid(held), body));
            }
            ("storage.k8s.io", "StorageClass") => {
                let mark =
                    ["metadata", "annotations", "storageclass.kubernetes.io/is-default-class"];
                self.has_default_storage_class |= object.str_at(&mark) == Some("true");
            }
            _ => {}
        }
    }

    fn add_parameters(&mut self, held: &[Held], reader: &Reader) {
        let wanted = Dependencies::of(held.iter().map(|held| held.document.root()));
        for (key, written) in &wanted.kinds {
            self.parameters
                .insert(key.clone(), (reader.resolve(written.root()).is_namespaced(), Vec::new()));
        }
        for held in held.iter().filter(|held| wanted.is_parameter(held.document.root())) {
            let (object, meta) = (held.document.root(), TypeMeta::of(held.document.root()));
            let (is_namespaced, objects) =
                self.parameters.entry((meta.group.into(), meta.kind.into())).or_default();
            is_namespaced.get_or_insert(object.at(&["metadata", "namespace"]).is_some());
            objects.push(reader.stored(held));
        }
    }

    /// A policy that validates `workload` too does not count.
    fn has_policy_for(&self, kind: &Kind, workload: Option<&Kind>) -> bool {
        self.validating
            .iter()
            .any(|it| it.may_concern(kind) && !workload.is_some_and(|kind| it.may_concern(kind)))
            || self.mutating.iter().any(|policy| policy.may_concern(kind))
            || self.kyverno.may_concern(kind, workload)
    }
}

/// Gives each policy its valid bindings, which are of this kind.
fn bind<Body>(policies: &mut [Policy<Body>], kind: &str, held: &[Held], reader: &Reader) {
    if policies.is_empty() {
        return;
    }
    let mut by_policy: HashMap<_, Vec<_>> = HashMap::default();
    for binding in held {
        let (object, meta) = (binding.document.root(), TypeMeta::of(binding.document.root()));
        if (meta.group, meta.kind) == (GROUP, kind) && reader.is_valid(binding) {
            by_policy.entry(object.str_at(&["spec", "policyName"])).or_default().push(binding);
        }
    }
    for policy in policies {
        let own = by_policy.get(&Some(policy.author.name.as_str())).into_iter().flatten();
        policy.bindings = own.map(|it| Binding::read(it.document.root(), it.standing)).collect();
    }
}
