//! All that one cluster holds which has a say in admission, read from a list of objects.

use foldhash::HashMap;

use super::author::{Author, Standing};
use super::binding::{Binding, Policy};
use super::kyverno::Kyverno;
use super::mutating::{MutatingPolicy, Patches};
use super::pod_security::LABEL_PREFIX;
use super::validating::ValidatingPolicy;
use super::validations::Validations;
use super::webhooks::Mutator;
use crate::apiserver::kind::Kind;
use crate::apiserver::{Cluster, Request, admit, stored};
use crate::catalog::{Lookup, Resolution, embedded};
use crate::finding::Findings;
use crate::object::{DocumentKind, Field, Identity, Release, TypeMeta};
use crate::text::code;
use crate::tree::{Document, Node};

const GROUP: &str = "admissionregistration.k8s.io";

/// An object that a cluster holds.
#[derive(Clone)]
pub struct Held {
    pub document: Document,
    pub standing: Standing,
}

impl Held {
    pub(super) fn author(&self) -> Author {
        Author::of(self.document.root(), self.standing)
    }

    /// That of an object of a namespaced kind.
    pub(super) fn namespace(&self) -> &str {
        self.document.root().str_at(&["metadata", "namespace"]).unwrap_or("default")
    }

    fn metadata(&self, key: &str) -> String {
        self.document.root().str_at(&["metadata", key]).unwrap_or_default().into()
    }
}

#[derive(Default)]
pub struct Policies {
    pub(super) mutating: Vec<MutatingPolicy>,
    pub(super) kyverno: Kyverno,
    pub(super) mutators: Vec<Mutator>,
    pub(super) validating: Vec<ValidatingPolicy>,
    namespaces: HashMap<String, Held>,
    /// By namespace.
    limit_ranges: HashMap<String, Vec<Held>>,
    quotas: HashMap<String, Vec<Held>>,
    /// By group and kind: whether it is namespaced, if that is known, and its objects.
    parameters: HashMap<(String, String), (Option<bool>, Vec<Held>)>,
    has_default_storage_class: bool,
    /// Whether all of it comes from `--policies`.
    is_all_given: bool,
}

impl Policies {
    /// Objects that have no say are passed over. `cluster` is the one that holds them.
    pub fn new(held: Vec<Held>, cluster: Cluster, lookup: &Lookup) -> Self {
        let reader = Reader { cluster: cluster.without_policies(), lookup };
        let held = one_of_each(held);
        let is_all_given = held.iter().all(|held| held.standing == Standing::Given);
        let mut policies = Self { is_all_given, ..Self::default() };
        for held in &held {
            policies.add(held, &reader);
        }
        for held in &held {
            policies.add_dependent(held, &reader);
        }
        policies
    }

    fn add(&mut self, held: &Held, reader: &Reader) {
        let (object, standing) = (held.document.root(), held.standing);
        let (meta, spec) = (TypeMeta::of(object), Field::from(object).get("spec"));
        for written in parameter_kinds(object) {
            let is_namespaced = reader.resolve(written.root()).is_namespaced();
            let TypeMeta { group, kind, .. } = TypeMeta::of(written.root());
            self.parameters.insert((group.into(), kind.into()), (is_namespaced, Vec::new()));
        }
        self.kyverno.add(held);
        self.mutators.extend(Mutator::all_in(object, standing));
        match (meta.group, meta.kind) {
            ("", "Namespace") => {
                drop(self.namespaces.insert(held.metadata("name"), reader.stored(held)))
            }
            ("", kind @ ("LimitRange" | "ResourceQuota")) if reader.is_valid(object) => {
                let by_namespace =
                    if kind == "LimitRange" { &mut self.limit_ranges } else { &mut self.quotas };
                let held = reader.stored(held);
                by_namespace.entry(held.metadata("namespace")).or_default().push(held);
            }
            (GROUP, "MutatingAdmissionPolicy") => {
                self.mutating.push(Policy::read(
                    object,
                    standing,
                    reader.is_valid(object),
                    Patches::read(spec),
                ));
            }
            (GROUP, "ValidatingAdmissionPolicy") => {
                let body = Validations::read(spec, "validations");
                self.validating.push(Policy::read(object, standing, reader.is_valid(object), body));
            }
            ("storage.k8s.io", "StorageClass") => {
                let mark =
                    ["metadata", "annotations", "storageclass.kubernetes.io/is-default-class"];
                self.has_default_storage_class |= object.str_at(&mark) == Some("true");
            }
            _ => {}
        }
    }

    /// Adds what belongs to a policy: a binding, or parameters.
    fn add_dependent(&mut self, held: &Held, reader: &Reader) {
        let object = held.document.root();
        let meta = TypeMeta::of(object);
        match (meta.group, meta.kind) {
            (GROUP, "MutatingAdmissionPolicyBinding") if reader.is_valid(object) => {
                bind(&mut self.mutating, held)
            }
            (GROUP, "ValidatingAdmissionPolicyBinding") if reader.is_valid(object) => {
                bind(&mut self.validating, held)
            }
            _ => {}
        }
        if let Some((is_namespaced, objects)) =
            self.parameters.get_mut(&(meta.group.into(), meta.kind.into()))
        {
            is_namespaced.get_or_insert(object.at(&["metadata", "namespace"]).is_some());
            objects.push(reader.stored(held));
        }
    }

    pub(super) fn may_concern(&self, kind: &Kind, namespace: &str, release: Release) -> bool {
        let has_policy = |kind: &Kind| {
            self.validating.iter().any(|policy| policy.may_concern(kind))
                || self.mutating.iter().any(|policy| policy.may_concern(kind))
                || self.kyverno.may_concern(kind)
        };
        let has_pods = kind.pod_path().is_some();
        let is_bounded = has_pods || kind.is("", "PersistentVolumeClaim");
        has_policy(kind)
            || kind.is_namespaced && self.quotas.contains_key(namespace)
            || is_bounded && self.limit_ranges.contains_key(namespace)
            || has_pods && (self.has_pod_security(namespace) || has_policy(&Kind::pod(release)))
    }

    fn has_pod_security(&self, namespace: &str) -> bool {
        let labels =
            self.namespace(namespace).and_then(|it| it.document.root().at(&["metadata", "labels"]));
        labels.into_iter().flat_map(Node::fields).any(|label| label.key().starts_with(LABEL_PREFIX))
    }

    pub(super) fn limit_ranges(&self, namespace: &str) -> &[Held] {
        self.limit_ranges.get(namespace).map_or(&[], Vec::as_slice)
    }

    pub(super) fn quotas(&self, namespace: &str) -> &[Held] {
        self.quotas.get(namespace).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_all_given(&self) -> bool {
        self.is_all_given
    }

    pub(super) fn may_have_default_storage_class(&self) -> bool {
        self.has_default_storage_class || !self.is_all_given
    }

    pub(super) fn config_map(&self, namespace: &str, name: &str) -> Option<Node<'_>> {
        let is_it = |held: &&Held| held.namespace() == namespace && held.metadata("name") == name;
        let held = self.parameters("", "ConfigMap").1.iter().find(is_it)?;
        (!matches!(held.standing, Standing::InDoubt(_))).then(|| held.document.root())
    }

    pub(super) fn namespace(&self, name: &str) -> Option<&Held> {
        self.namespaces.get(name)
    }

    /// Whether a kind is namespaced, if that is known, and its objects.
    pub(super) fn parameters(&self, group: &str, kind: &str) -> (Option<bool>, &[Held]) {
        let found = self.parameters.get(&(group.into(), kind.into()));
        found.map_or((None, &[]), |(is_namespaced, objects)| (*is_namespaced, objects))
    }

    /// The policies of `--policies` that judge nothing, each with the reason.
    pub fn idle(&self) -> Vec<String> {
        let given = self.validating.iter().filter(|it| it.author.standing == Standing::Given);
        let reason = |policy: &ValidatingPolicy| match (policy.is_valid, policy.bindings.is_empty())
        {
            (false, _) => Some(format!("{} is not valid", code(&policy.author.name))),
            (true, true) => Some(format!("{} has no valid binding", code(&policy.author.name))),
            (true, false) => None,
        };
        given.filter_map(reason).collect()
    }
}

/// The `apiVersion` and `kind` of each type of object that a policy reads beside the one it judges.
pub fn parameter_kinds(policy: Node) -> Vec<Document> {
    let spec = Field::from(policy).get("spec");
    let rules = spec.get("rules").items();
    let holders = rules.clone().map(|rule| rule.at(&["validate", "cel"])).chain([spec]);
    let mut kinds: Vec<_> =
        holders.filter_map(|it| it.get("paramKind").node()).map(Node::to_document).collect();
    let loops = rules.clone().flat_map(|rule| rule.at(&["validate", "foreach"]).items());
    if rules
        .chain(loops)
        .flat_map(|it| it.get("context").items())
        .any(|it| it.get("configMap").is_set())
    {
        kinds.push(Document::supplied(
            &serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap"}),
        ));
    }
    kinds
}

fn bind<Body>(policies: &mut [Policy<Body>], binding: &Held) {
    let name = binding.document.root().str_at(&["spec", "policyName"]);
    for policy in policies.iter_mut().filter(|policy| Some(policy.author.name.as_str()) == name) {
        policy.bindings.push(Binding::read(binding.document.root(), binding.standing));
    }
}

/// A cluster has one object of each name. What is applied replaces what it held before, and of two
/// different ones that are both applied, either may be there.
fn one_of_each(mut held: Vec<Held>) -> Vec<Held> {
    held.sort_by_key(|held| match held.standing {
        Standing::Deployed => 0,
        Standing::Given => 1,
        Standing::InDoubt(_) => 2,
    });
    let (mut kept, mut positions) = (Vec::<Held>::new(), HashMap::default());
    for held in held {
        let Some(identity) = Identity::of(held.document.root()) else { continue };
        let position = *positions.entry(identity).or_insert(kept.len());
        match kept.get_mut(position) {
            None => kept.push(held),
            Some(first)
                if first.standing == held.standing
                    && first.document.root() != held.document.root() =>
            {
                first.standing = Standing::InDoubt(
                    "the files hold more than one version of what sets this rule",
                );
            }
            Some(_) => {}
        }
    }
    kept
}

struct Reader<'a> {
    cluster: Cluster<'a>,
    lookup: &'a Lookup<'a>,
}

impl Reader<'_> {
    fn resolve(&self, object: Node) -> Resolution<'_> {
        self.lookup.resolve(object, self.cluster.target(), &mut Findings::default())
    }

    /// An object as the server holds it.
    fn stored(&self, held: &Held) -> Held {
        let mut document = held.document.clone();
        let (schema, release) = (&self.resolve(document.root()), self.cluster.release);
        admit(
            Request { object: &mut document, kind: DocumentKind::Object, schema, old: None },
            self.cluster,
        );
        let kind = Kind::of(document.root(), schema, release);
        let mut document = stored::of(document.root(), &kind, release);
        stored::prepare(&mut document, &kind, true);
        Held { document, standing: held.standing }
    }

    /// Whether a cluster takes an object of a built-in kind. It has taken one that has a uid.
    fn is_valid(&self, object: Node) -> bool {
        let schema = embedded::in_nearest_release(TypeMeta::of(object), self.cluster.release);
        let (Some(schema), None) = (schema, object.at(&["metadata", "uid"])) else { return true };
        let (object, schema) = (&mut object.to_document(), &Resolution::BuiltIn(schema));
        let verdict =
            admit(Request { object, kind: DocumentKind::Object, schema, old: None }, self.cluster);
        !verdict.of_object.has_errors()
    }
}
