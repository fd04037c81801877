//! Pod Security admission: the level that a Namespace's labels ask of its pods.
//!
//! Upstream: k8s.io/pod-security-admission/admission/admission.go.

mod baseline;
mod restricted;

use foldhash::HashSet;

use super::author::Author;
use super::review::Review;
use crate::apiserver::stored;
use crate::finding::{Finding, Location, Place, Rule, Severity};
use crate::object::{Field, Release};
use crate::text::code;
use crate::tree::Node;

/// The plugin is on by default from this release.
const FIRST_RELEASE: u8 = 23;
pub const LABEL_PREFIX: &str = "pod-security.kubernetes.io/";
const MODES: [(&str, Severity, &str); 3] = [
    ("enforce", Severity::Error, "enforces"),
    ("warn", Severity::Warning, "warns by"),
    ("audit", Severity::Info, "audits by"),
];

/// One thing that a level does not allow.
pub struct Violation<'a> {
    /// As the Pod Security Standards name it.
    pub control: &'static str,
    pub field: Field<'a>,
    /// Completes "the level …".
    pub demand: String,
    pub help: String,
}

/// Which controls a pinned version of the standards has.
#[derive(Clone, Copy, PartialEq)]
pub enum Controls {
    OfVersion,
    /// Kyverno also runs the later ones, as they first were.
    All,
}

/// A pod under one version of the standards.
struct Pod<'a> {
    object: Field<'a>,
    spec: Field<'a>,
    containers: Vec<Field<'a>>,
    version: Release,
    controls: Controls,
    violations: Vec<Violation<'a>>,
}

pub fn validate(review: &Review, findings: &mut Vec<Finding>) {
    let is_judged = review.kind.is("", "Pod") && review.release.since(FIRST_RELEASE);
    let Some(namespace) = review.held_namespace().filter(|_| is_judged) else { return };
    if review.old.is_some_and(|old| images(old) == images(review.object)) {
        return;
    }
    let labels = Field::from(namespace.document.root()).at(&["metadata", "labels"]);
    // The gravest mode comes first, and the others do not repeat what it has said.
    let mut said = HashSet::default();
    for (mode, severity, verb) in MODES {
        let label = |suffix| labels.node()?.get(&format!("{LABEL_PREFIX}{mode}{suffix}"));
        let (Some(level), version) = (label(""), label("-version")) else { continue };
        if version.is_some_and(Node::is_opaque) {
            continue;
        }
        let (name, version) = (level.as_str().unwrap_or_default(), version.and_then(Node::as_str));
        let author = Author { name: name.into(), ..namespace.author() };
        let source = format!("Namespace {} {verb} this level", code(&namespace.author().name));
        let version = pinned(version.unwrap_or_default(), review.release);
        for violation in check(review.object, name, version, Controls::OfVersion) {
            let place = Place::from(violation.field);
            if !said.insert((place.path.clone(), violation.control)) {
                continue;
            }
            let message = format!("the Pod Security level `{name}` {}", violation.demand);
            let finding = Finding::new(severity, Rule::PodSecurityViolation, place, message)
                .help(violation.help)
                .constraint(Some(Location::of_key(level)), &source);
            findings.push(author.sign(finding, None));
        }
    }
}

fn images(pod: Node<'_>) -> Vec<Option<&str>> {
    pod.get("spec")
        .into_iter()
        .flat_map(stored::containers)
        .map(|it| it.str_at(&["image"]))
        .collect()
}

/// `version` is `latest` or a release such as `v1.30`. A judge knows none after its own `newest`.
pub fn pinned(version: &str, newest: Release) -> Release {
    let minor = version.strip_prefix("v1.").and_then(|minor| minor.parse().ok());
    minor.map_or(newest, Release).min(newest)
}

pub fn check<'a>(
    pod: Node<'a>,
    level: &str,
    version: Release,
    controls: Controls,
) -> Vec<Violation<'a>> {
    let (object, spec) = (Field::from(pod), Field::from(pod).get("spec"));
    let lists = spec.fields(["initContainers", "containers", "ephemeralContainers"]);
    let mut pod = Pod {
        object,
        spec,
        containers: lists.into_iter().flat_map(Field::items).collect(),
        version,
        controls,
        violations: Vec::new(),
    };
    if matches!(level, "baseline" | "restricted") {
        baseline::check(&mut pod);
    }
    if level == "restricted" {
        restricted::check(&mut pod);
    }
    pod.violations
}

impl<'a> Pod<'a> {
    fn has_control_of(&self, minor: u8) -> bool {
        self.controls == Controls::All || self.version.since(minor)
    }

    /// Where both levels have a word on one field, the stricter has the last.
    fn refuse(
        &mut self,
        control: &'static str,
        field: Field<'a>,
        demand: String,
        help: impl Into<String>,
    ) {
        let id = |field: Field| field.node().map(Node::id);
        if field.is_set() {
            self.violations.retain(|earlier| id(earlier.field) != id(field));
        }
        self.violations.push(Violation { control, field, demand, help: help.into() });
    }

    /// Refuses the value that a field has.
    fn forbid(&mut self, control: &'static str, field: Field<'a>, help: &str) {
        let demand = format!("does not allow {} to be {}", field.name(), field.show());
        self.refuse(control, field, demand, help);
    }

    /// A field in the security context of each container.
    fn of_containers(&self, path: &[&'a str]) -> Vec<Field<'a>> {
        self.containers.iter().map(|it| it.get("securityContext").at(path)).collect()
    }

    /// As [`Self::of_containers`], with the pod's own, wherever the field is set.
    fn settings(&self, path: &[&'a str]) -> Vec<Field<'a>> {
        let own = self.spec.get("securityContext").at(path);
        std::iter::once(own)
            .chain(self.of_containers(path))
            .filter(|field| field.is_set())
            .collect()
    }

    /// Root in a user namespace is not root on the node.
    fn has_user_namespace(&self) -> bool {
        let host_users = self.spec.get("hostUsers");
        self.version.since(35) && (host_users.bool() == Some(false) || host_users.is_unknown())
    }
}
