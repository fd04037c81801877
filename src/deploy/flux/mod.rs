//! Flux's Kustomizations, as kustomize-controller builds them.

mod artifact_copy;
mod build;
mod envsubst;
mod quoting;
mod settings;
pub mod source;
mod sourceignore;
mod substitute;
pub mod variables;

pub use build::Controller;
pub use settings::changes_objects;
pub use sourceignore::IgnoreFiles;
pub use substitute::{Filled, Substituted, Substitutions};

use std::sync::Arc;

use self::source::Artifact;
use self::variables::Variables;
use super::Build;
use crate::finding::{Finding, Place, Resource, Rule};
use crate::object::TypeMeta;
use crate::tree::Node;

pub const GROUP: &str = "kustomize.toolkit.fluxcd.io";
const MAX_LABEL_BYTES: usize = 63;

/// What a Kustomization takes from other objects.
#[derive(Clone, Default)]
pub struct Recipe {
    /// `None` where its source is not this repository.
    pub artifact: Option<Artifact>,
    pub variables: Variables,
}

pub fn is_kustomization(object: Node) -> bool {
    let meta = TypeMeta::of(object);
    meta.kind == "Kustomization" && meta.group == GROUP
}

/// What the controller does between Kustomize's build and the apply.
pub fn post_build(build: &mut Build, kustomization: Node, variables: &Variables) {
    build.substitutions = Arc::new(substitute::substitute(build, variables));
    settings::add_common_metadata(build, kustomization);
    if let Some(name) =
        kustomization.at(&["metadata", "name"]).filter(|_| !build.objects.is_empty())
        && name.as_str().is_some_and(|name| name.len() > MAX_LABEL_BYTES)
        && !name.is_opaque()
    {
        let message = "Flux puts this name in a label of each object, and it is too long for one";
        let finding = Finding::error(Rule::InvalidName, name, message);
        build.findings.push(finding.help(format!("use at most {MAX_LABEL_BYTES} characters")));
    }
}

/// Flux refuses to apply a Secret that is still encrypted.
pub fn undecrypted_secrets(build: &Build, kustomization: Node) -> Vec<Finding> {
    if kustomization.at(&["spec", "decryption"]).is_some() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for object in &build.objects {
        let root = object.document.root();
        let is_wanted_so =
            root.at(&["metadata", "annotations", "kustomize.toolkit.fluxcd.io/decrypt"]).is_some();
        if root.str_at(&["kind"]) == Some("Secret")
            && root.at(&["sops", "mac"]).is_some()
            && !is_wanted_so
        {
            let secret = Resource::of(object.written.root());
            let spec = kustomization.get("spec").unwrap_or(kustomization);
            let message =
                format!("{secret} is encrypted with SOPS, and this Kustomization does not decrypt");
            let finding =
                Finding::error(Rule::FailedBuild, Place::missing(spec, "decryption"), message)
                    .related(root.get("kind").unwrap_or(root), "it is written here");
            findings.push(finding.help("add `decryption` with `provider: sops`"));
        }
    }
    findings
}

fn list<'a>(node: Node<'a>, keys: &[&str]) -> impl Iterator<Item = Node<'a>> + use<'a> {
    node.at(keys).into_iter().flat_map(Node::items)
}
