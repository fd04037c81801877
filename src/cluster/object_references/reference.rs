//! The fields in which one object names another.

use crate::object::TypeMeta;
use crate::text::code;
use crate::tree::Node;

const POD_SPECS: [&[&str]; 4] = [
    &["spec"],
    &["template", "spec"],
    &["spec", "template", "spec"],
    &["spec", "jobTemplate", "spec", "template", "spec"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    ConfigMap,
    Secret,
    Service,
    PersistentVolumeClaim,
    ServiceAccount,
}

pub struct Reference<'a> {
    pub kind: Kind,
    /// `None` is unknown.
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    /// Where the name is written.
    pub node: Node<'a>,
    pub part: Option<Part<'a>>,
}

/// A key, or a port by its name or number.
pub struct Part<'a> {
    pub name: String,
    pub node: Node<'a>,
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        let all = [
            Self::ConfigMap,
            Self::Secret,
            Self::Service,
            Self::PersistentVolumeClaim,
            Self::ServiceAccount,
        ];
        all.into_iter().find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ConfigMap => "ConfigMap",
            Self::Secret => "Secret",
            Self::Service => "Service",
            Self::PersistentVolumeClaim => "PersistentVolumeClaim",
            Self::ServiceAccount => "ServiceAccount",
        }
    }
}

impl<'a> Reference<'a> {
    pub fn part_name(&self) -> Option<&str> {
        self.part.as_ref().map(|part| part.name.as_str())
    }

    /// All that it asks for.
    pub fn aim(&self) -> (Kind, Option<&'a str>, &'a str, Option<&str>) {
        (self.kind, self.namespace, self.name, self.part_name())
    }

    /// Its path with items told by their names, so that it holds when a list is reordered.
    pub fn slot(&self) -> String {
        let step =
            |node: Node<'a>| match node.get("name").filter(|name| name.id() != self.node.id()) {
                Some(name) if node.position().is_some() => name.as_str().unwrap_or_default(),
                _ => node.key(),
            };
        self.node.ancestors().map(step).collect::<Vec<_>>().join("\0")
    }

    pub fn words(&self) -> String {
        let object = format!("the {} {}", self.kind.name(), code(self.name));
        self.part_name().map_or(object.clone(), |part| format!("{} of {object}", code(part)))
    }
}

/// A string that is set and known.
pub fn known(node: Option<Node<'_>>) -> Option<&str> {
    let node = node.filter(|node| !node.ancestors().any(Node::is_opaque))?;
    node.as_str().filter(|text| !text.is_empty() && !text.contains(['$', '{']))
}

pub fn namespace_of(object: Node<'_>) -> Option<&str> {
    known(object.at(&["metadata", "namespace"]))
}

pub fn items<'a>(map: Node<'a>, keys: &[&str]) -> impl Iterator<Item = Node<'a>> + use<'a> {
    map.at(keys).into_iter().flat_map(Node::items)
}

/// A key or a port as a [`Part`] names it.
pub fn part_name(node: Node) -> Option<String> {
    let number = node.as_int().filter(|_| !node.is_opaque()).map(|number| number.to_string());
    number.or(known(Some(node)).map(String::from))
}

pub fn references(object: Node<'_>) -> Vec<Reference<'_>> {
    let mut found = Found { namespace: namespace_of(object), references: Vec::new() };
    let TypeMeta { group, kind, .. } = TypeMeta::of(object);
    match (group, kind) {
        ("networking.k8s.io", "Ingress") => found.ingress(object),
        ("gateway.networking.k8s.io", _) => found.route(object),
        ("admissionregistration.k8s.io", _) => found.webhooks(object),
        ("rbac.authorization.k8s.io", _) => found.binding(object),
        ("helm.toolkit.fluxcd.io", "HelmRelease") => found.helm_release(object),
        ("kustomize.toolkit.fluxcd.io", "Kustomization") => found.flux_kustomization(object),
        // A custom resource may run its pods in another namespace or cluster.
        ("" | "apps" | "batch", _) | ("argoproj.io", "Rollout") => {
            let specs = POD_SPECS.iter().filter_map(|keys| object.at(keys));
            specs.filter(|spec| spec.get("containers").is_some()).for_each(|spec| found.pod(spec));
        }
        _ => {}
    }
    found.references
}

struct Found<'a> {
    namespace: Option<&'a str>,
    references: Vec<Reference<'a>>,
}

impl<'a> Found<'a> {
    /// `holder` has the name under `key`, and may have a `namespace` or be `optional`.
    fn add(&mut self, kind: Kind, holder: Node<'a>, key: &str, part: Option<Part<'a>>) {
        let is_optional =
            holder.get("optional").is_some_and(|it| !it.is_null() && it.as_bool() != Some(false));
        let namespace = holder.get("namespace").map_or(self.namespace, |it| known(Some(it)));
        if let (Some(node), Some(name), false) =
            (holder.get(key), known(holder.get(key)), is_optional)
        {
            self.references.push(Reference { kind, namespace, name, node, part });
        }
    }

    fn pod(&mut self, spec: Node<'a>) {
        self.add(Kind::ServiceAccount, spec, "serviceAccountName", None);
        for secret in items(spec, &["imagePullSecrets"]) {
            self.add(Kind::Secret, secret, "name", None);
        }
        for container in items(spec, &["initContainers"]).chain(items(spec, &["containers"])) {
            let of_variables = items(container, &["env"]).filter_map(|it| it.get("valueFrom"));
            for source in of_variables.chain(items(container, &["envFrom"])).flat_map(Node::fields)
            {
                let kind = match source.key() {
                    "configMapKeyRef" | "configMapRef" => Kind::ConfigMap,
                    "secretKeyRef" | "secretRef" => Kind::Secret,
                    _ => continue,
                };
                self.add(kind, source, "name", part(source.get("key")));
            }
        }
        for volume in items(spec, &["volumes"]) {
            let projected = items(volume, &["projected", "sources"]).flat_map(Node::fields);
            volume.fields().chain(projected).for_each(|source| self.volume(source));
        }
    }

    fn volume(&mut self, source: Node<'a>) {
        let (kind, key) = match source.key() {
            "configMap" => (Kind::ConfigMap, "name"),
            "secret" if source.get("secretName").is_some() => (Kind::Secret, "secretName"),
            "secret" => (Kind::Secret, "name"),
            "persistentVolumeClaim" => (Kind::PersistentVolumeClaim, "claimName"),
            _ => return,
        };
        self.add(kind, source, key, None);
        for item in items(source, &["items"]) {
            self.add(kind, source, key, part(item.get("key")));
        }
    }

    fn ingress(&mut self, ingress: Node<'a>) {
        let paths =
            items(ingress, &["spec", "rules"]).flat_map(|rule| items(rule, &["http", "paths"]));
        let backends = paths
            .filter_map(|path| path.get("backend"))
            .chain(ingress.at(&["spec", "defaultBackend"]));
        for service in backends.filter_map(|backend| backend.get("service")) {
            let port = part(service.at(&["port", "number"]).or(service.at(&["port", "name"])));
            // To the AWS load balancer controller, the name is then that of an annotation.
            if port.as_ref().is_none_or(|port| port.name != "use-annotation") {
                self.add(Kind::Service, service, "name", port);
            }
        }
        for tls in items(ingress, &["spec", "tls"]) {
            self.add(Kind::Secret, tls, "secretName", None);
        }
    }

    fn route(&mut self, route: Node<'a>) {
        for backend in
            items(route, &["spec", "rules"]).flat_map(|rule| items(rule, &["backendRefs"]))
        {
            let is = |key, default| backend.get(key).is_none_or(|it| it.as_str() == Some(default));
            if is("group", "") && is("kind", "Service") {
                self.add(Kind::Service, backend, "name", part(backend.get("port")));
            }
        }
    }

    fn webhooks(&mut self, configuration: Node<'a>) {
        for webhook in items(configuration, &["webhooks"]) {
            if let Some(service) = webhook.at(&["clientConfig", "service"]) {
                self.add(Kind::Service, service, "name", part_or(service, "port", "443"));
            }
        }
    }

    fn binding(&mut self, binding: Node<'a>) {
        for subject in items(binding, &["subjects"]) {
            if subject.str_at(&["kind"]) == Some("ServiceAccount") {
                self.add(Kind::ServiceAccount, subject, "name", None);
            }
        }
    }

    fn flux_kustomization(&mut self, kustomization: Node<'a>) {
        for source in items(kustomization, &["spec", "postBuild", "substituteFrom"]) {
            if let Some(kind) = known(source.get("kind")).and_then(Kind::named) {
                self.add(kind, source, "name", None);
            }
        }
    }

    fn helm_release(&mut self, release: Node<'a>) {
        for source in items(release, &["spec", "valuesFrom"]) {
            if let Some(kind) = known(source.get("kind")).and_then(Kind::named) {
                self.add(kind, source, "name", part_or(source, "valuesKey", "values.yaml"));
            }
        }
    }
}

fn part(node: Option<Node<'_>>) -> Option<Part<'_>> {
    Some(Part { name: part_name(node?)?, node: node? })
}

fn part_or<'a>(holder: Node<'a>, key: &str, default: &str) -> Option<Part<'a>> {
    match holder.get(key) {
        Some(written) => part(Some(written)),
        None => Some(Part { name: default.into(), node: holder.get("name")? }),
    }
}
