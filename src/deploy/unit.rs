//! What a controller applies together: a Flux Kustomization, or an Argo CD Application or ApplicationSet.

use std::sync::Arc;

use super::flux::{self, Recipe};
use super::{Build, Inputs, argocd};
use crate::finding::Location;
use crate::source::Source;
use crate::tree::{Document, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Flux,
    Application,
    /// Its objects are the Applications that it generates.
    ApplicationSet,
}

/// How sure it is that a cluster gets a unit. A child is no surer than its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standing {
    Applied,
    /// A generator makes it for a cluster that may not exist.
    Possible,
    /// It is switched off, or no unit lists it where its neighbours are listed.
    Dormant,
    /// Its source seems to be another repository, but its folder is here too. Its settings may
    /// clear a finding, and never add one.
    Foreign,
}

impl Standing {
    /// The note on a finding that needs a [`Possible`](Self::Possible) unit to exist.
    pub const IF_GENERATED: &str =
        "this holds if Argo CD has a cluster for which the Application is generated";
}

/// Units and clusters refer to each other by their positions in a `Deployment`.
#[derive(Clone)]
pub struct Unit {
    pub tool: Tool,
    pub name: String,
    /// As its parent builds it.
    pub definition: Arc<Document>,
    /// Where its definition was first written.
    pub written: Location,
    pub parent: Option<usize>,
    /// The cluster that holds its definition.
    pub home: Option<usize>,
    /// The cluster that gets its objects.
    pub cluster: Option<usize>,
    pub standing: Standing,
    /// Whether it only lends a parent's patches to a file that the parent does not list.
    pub is_stand_in: bool,
    /// Why its settings may differ from `definition`.
    pub doubt: Option<&'static str>,
    /// Whether something that the repository does not show seems to supply its variables.
    pub may_get_variables: bool,
    pub build: Arc<Build>,
    pub inputs: Arc<Inputs>,
    /// What a Flux unit was built with, beside its files.
    pub recipe: Recipe,
    /// The files that set its variables.
    pub variable_files: Vec<Arc<Source>>,
}

impl Tool {
    pub fn of(object: Node) -> Option<Self> {
        match argocd::kind_of(object) {
            Some(argocd::Kind::Application) => Some(Self::Application),
            Some(argocd::Kind::ApplicationSet) => Some(Self::ApplicationSet),
            _ => flux::is_kustomization(object).then_some(Self::Flux),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Flux => "Flux Kustomization",
            Self::Application => "Argo CD Application",
            Self::ApplicationSet => "Argo CD ApplicationSet",
        }
    }
}

impl Unit {
    pub fn namespace(&self) -> Option<&str> {
        self.definition.root().str_at(&["metadata", "namespace"])
    }

    /// Whether it is known to be among its cluster's units.
    pub fn is_applied(&self) -> bool {
        self.standing == Standing::Applied
    }

    /// Whether its objects are known to meet those of other units.
    pub fn is_in_a_cluster(&self) -> bool {
        self.is_applied() && self.cluster.is_some()
    }

    pub fn may_be_applied(&self) -> bool {
        self.standing <= Standing::Possible
    }

    /// Whether its objects may differ from those of its files, built alone.
    pub fn changes_objects(&self) -> bool {
        let definition = self.definition.root();
        let spec = definition.get("spec").unwrap_or(definition);
        let mut sources =
            spec.get("sources").into_iter().flat_map(Node::items).chain(spec.get("source"));
        flux::changes_objects(definition) || sources.any(|source| source.get("kustomize").is_some())
    }
}
