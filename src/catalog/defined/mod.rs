//! Kinds that an object defines: the CRDs that an operator makes of it. Their nodes keep the places
//! of the object's own, so that a finding about one lies where the user wrote it.

mod crossplane;
mod gatekeeper;
mod kro;
mod part;
mod simple_schema;

pub use crossplane::advise_on_version;

use crate::finding::Findings;
use crate::object::TypeMeta;
use crate::tree::{Document, Node};

pub const XRD_KIND: &str = "CompositeResourceDefinition";
pub const TEMPLATE_KIND: &str = "ConstraintTemplate";
pub const GRAPH_KIND: &str = "ResourceGraphDefinition";

/// A kind whose objects define kinds.
pub struct Definer {
    group: &'static str,
    kind: &'static str,
    pub operator: &'static str,
    /// What the object calls a version's `storage`.
    pub storage_key: &'static str,
    make: fn(Node, &mut Findings) -> Vec<Document>,
}

static DEFINERS: [Definer; 3] = [
    Definer {
        group: "apiextensions.crossplane.io",
        kind: XRD_KIND,
        operator: "Crossplane",
        storage_key: "referenceable",
        make: crossplane::crds,
    },
    Definer {
        group: "templates.gatekeeper.sh",
        kind: TEMPLATE_KIND,
        operator: "Gatekeeper",
        storage_key: "storage",
        make: gatekeeper::crds,
    },
    Definer {
        group: "kro.run",
        kind: GRAPH_KIND,
        operator: "kro",
        storage_key: "storage",
        make: kro::crds,
    },
];

impl Definer {
    pub fn of(object: Node) -> Option<&'static Self> {
        let kind = crate::object::kind_of(object);
        DEFINERS.iter().find(|it| it.kind == kind && it.group == TypeMeta::of(object).group)
    }

    /// The CRDs in a fixed order. What the operator could not read goes to `findings`.
    pub fn crds(&self, object: Node, findings: &mut Findings) -> Vec<Document> {
        (self.make)(object, findings)
    }
}

/// The CRDs that an operator makes of an object, which for most objects are none.
pub fn crds_made_of(object: Node) -> Vec<Document> {
    match Definer::of(object) {
        Some(definer) => definer.crds(object, &mut Findings::default()),
        None => Vec::new(),
    }
}
