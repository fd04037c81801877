//! The objects that references can name, with their keys and ports.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::reference::{Kind, Reference, items, known, namespace_of, part_name};
use crate::object::TypeMeta;
use crate::text::nearest;
use crate::tree::Node;

/// Every cluster makes these by itself.
const ALWAYS: [(Kind, &str); 3] = [
    (Kind::ServiceAccount, "default"),
    (Kind::ConfigMap, "kube-root-ca.crt"),
    (Kind::Service, "kubernetes"),
];
/// Two real names can be three edits apart, though two fields of one schema seldom are.
const MAX_TYPO_EDITS: usize = 2;

/// A kind in a namespace, which is `None` where it is unknown.
type Scope<'a> = (Kind, Option<&'a str>);

#[derive(Default)]
pub struct Inventory<'a> {
    scopes: HashMap<Scope<'a>, HashMap<&'a str, Target<'a>>>,
    /// In any namespace.
    names: HashSet<(Kind, &'a str)>,
    /// Where an object's name is a placeholder.
    open_scopes: HashSet<Scope<'a>>,
    near_misses: RefCell<HashMap<(Scope<'a>, &'a str), Option<&'a str>>>,
}

struct Target<'a> {
    object: Node<'a>,
    /// `None` where it may have any.
    parts: Option<HashSet<String>>,
}

pub enum Lookup<'a> {
    Found,
    /// Something that is unknown may be it.
    Unknown,
    NoObject,
    /// The object lacks the key or the port.
    NoPart(Node<'a>),
}

impl<'a> Inventory<'a> {
    pub fn of(objects: &[Node<'a>]) -> Self {
        let mut inventory = Self::default();
        for object in objects.iter().copied() {
            let TypeMeta { group, kind, .. } = TypeMeta::of(object);
            match Kind::named(kind).filter(|_| group.is_empty()) {
                Some(kind) => inventory.add(
                    kind,
                    object,
                    object.at(&["metadata", "name"]),
                    parts(kind, object),
                ),
                None => {
                    for name in ordered_secrets(object).unwrap_or_default() {
                        inventory.add(Kind::Secret, object, Some(name), None);
                    }
                }
            }
        }
        inventory
    }

    fn add(
        &mut self,
        kind: Kind,
        object: Node<'a>,
        name: Option<Node<'a>>,
        parts: Option<HashSet<String>>,
    ) {
        let scope = (kind, namespace_of(object));
        let Some(name) = known(name) else {
            self.open_scopes.extend(name.map(|_| scope));
            return;
        };
        self.names.insert((kind, name));
        let targets = self.scopes.entry(scope).or_default();
        // Where two manifests write one object, either may add to the other.
        let parts = if targets.contains_key(name) { None } else { parts };
        targets.insert(name, Target { object, parts });
    }

    fn target(&self, kind: Kind, namespace: Option<&'a str>, name: &str) -> Option<&Target<'a>> {
        self.scopes.get(&(kind, namespace))?.get(name)
    }

    pub fn look_up(&self, reference: &Reference<'a>) -> Lookup<'a> {
        let Reference { kind, namespace, name, .. } = *reference;
        if let Some(target) = self.target(kind, namespace, name) {
            return match target.parts.as_ref().zip(reference.part_name()) {
                Some((parts, part)) if !parts.contains(part) => Lookup::NoPart(target.object),
                _ => Lookup::Found,
            };
        }
        if ALWAYS.contains(&(kind, name)) {
            return Lookup::Found;
        }
        let may_be_elsewhere = match namespace {
            Some(_) => self.target(kind, None, name).is_some(),
            None => self.names.contains(&(kind, name)),
        };
        let is_open = |namespace| self.open_scopes.contains(&(kind, namespace));
        if may_be_elsewhere || is_open(namespace) || is_open(None) {
            Lookup::Unknown
        } else {
            Lookup::NoObject
        }
    }

    /// The name, key or port of which an unresolved reference has a misspelling.
    pub fn near_miss(&self, reference: &Reference<'a>) -> Option<&str> {
        let scope = (reference.kind, reference.namespace);
        let targets = self.scopes.get(&scope)?;
        if let Some(target) = targets.get(reference.name) {
            return misspelled(
                reference.part_name()?,
                target.parts.as_ref()?.iter().map(String::as_str),
            );
        }
        let mut known = self.near_misses.borrow_mut();
        *known
            .entry((scope, reference.name))
            .or_insert_with(|| misspelled(reference.name, targets.keys().copied()))
    }
}

fn misspelled<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // A dot parts words here as a dash does, and the word after it may be a format: `a.yml`, `a.xml`.
    let ending = |name: &str| name.rsplit_once('.').and_then(|(_, ending)| ending.chars().next());
    let meant = nearest(written, candidates).filter(|it| it.is_only)?.word;
    let edits = strsim::osa_distance(&written.to_lowercase(), &meant.to_lowercase());
    (edits <= MAX_TYPO_EDITS && ending(written) == ending(meant)).then_some(meant)
}

fn parts(kind: Kind, object: Node) -> Option<HashSet<String>> {
    let mut parts = HashSet::default();
    if kind == Kind::Service {
        for port in items(object, &["spec", "ports"]) {
            parts.insert(part_name(port.get("port")?)?);
            if let Some(name) = port.get("name") {
                parts.insert(part_name(name)?);
            }
        }
        if object.str_at(&["spec", "type"]) == Some("ExternalName") {
            return None;
        }
    }
    for data in ["data", "stringData", "binaryData"].into_iter().filter_map(|key| object.get(key)) {
        if data.is_opaque() {
            return None;
        }
        parts.extend(data.fields().map(|field| field.key().to_owned()));
    }
    // A controller fills in an empty one, and a service account's token.
    let is_token = object.str_at(&["type"]) == Some("kubernetes.io/service-account-token");
    if parts.is_empty() || is_token { None } else { Some(parts) }
}

/// The names of the Secrets that an operator makes for this object, if it is of such a kind.
pub fn ordered_secrets(object: Node<'_>) -> Option<Vec<Node<'_>>> {
    let TypeMeta { group, kind, .. } = TypeMeta::of(object);
    let own = object.at(&["metadata", "name"]);
    let name = match (group, kind) {
        ("external-secrets.io", "ExternalSecret") => object.at(&["spec", "target", "name"]).or(own),
        ("cert-manager.io", "Certificate") => object.at(&["spec", "secretName"]),
        ("bitnami.com", "SealedSecret") => own,
        ("networking.k8s.io", "Ingress") => {
            let mut annotations = object.at(&["metadata", "annotations"])?.fields();
            annotations.find(|it| {
                it.key().starts_with("cert-manager.io/") || it.key() == "kubernetes.io/tls-acme"
            })?;
            return Some(
                items(object, &["spec", "tls"]).filter_map(|tls| tls.get("secretName")).collect(),
            );
        }
        _ => return None,
    };
    Some(name.into_iter().collect())
}
