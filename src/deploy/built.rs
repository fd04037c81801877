//! What a build gives: its objects, its mistakes, and what it left out.

use std::path::PathBuf;
use std::sync::Arc;

use super::flux::Substitutions;
use crate::finding::{Finding, Location, Severity};
use crate::tree::Document;

#[derive(Clone, Default)]
pub struct Build {
    /// Typed as kubectl reads them.
    pub objects: Vec<BuiltObject>,
    /// With an error, the build fails.
    pub findings: Vec<Finding>,
    /// With any, the build is partial.
    pub left_out: Vec<LeftOut>,
    /// The strategic merge patches that met no object.
    pub unapplied_patches: Vec<Document>,
    /// What Flux has filled in afterwards.
    pub substitutions: Arc<Substitutions>,
}

impl Build {
    /// Whether the real Kustomize could supply what is left out. A file outside is among the
    /// reasons so that a render's refusal of it is reported.
    pub fn needs_kustomize(&self) -> bool {
        let mut reasons = self.left_out.iter().map(|left_out| left_out.reason);
        !self.findings.iter().any(|finding| finding.severity == Severity::Error)
            && reasons.any(|it| {
                matches!(it, Reason::Remote | Reason::Chart | Reason::Plugin | Reason::Outside)
            })
    }

    /// A build that has nothing, because what a location names is left out.
    pub fn without(location: Location, reason: Reason) -> Self {
        Self { left_out: vec![LeftOut { location, reason }], ..Self::default() }
    }
}

#[derive(Clone)]
pub struct BuiltObject {
    /// The same `Arc` in every build in which no layer changes the object.
    pub document: Arc<Document>,
    /// As it stands in its file, or as it was first generated. Its root's place identifies it.
    pub written: Arc<Document>,
    /// Whether a step that was left out, or that failed, might have changed it.
    pub is_uncertain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LeftOut {
    pub location: Location,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    Remote,
    Chart,
    Plugin,
    NotCheckedOut,
    /// By git-crypt or Git LFS.
    Filtered,
    Outside,
    /// `${VAR}` or `{{` in a path, or a kustomization that is a template.
    Placeholder,
    /// Absent, but git ignores it or Helm prints it.
    Generated,
    /// A Flux source or an Argo CD repository that is not known to be this one.
    OtherSource,
    /// An ApplicationSet's generator that asks a cluster or a service.
    Generator,
    /// A template function or a Jsonnet file.
    Program,
    /// A unit's folder that is not there.
    Absent,
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Self::Remote => "a remote base or file",
            Self::Chart => "a Helm chart",
            Self::Plugin => "a plugin",
            Self::NotCheckedOut => "a path that is not checked out",
            Self::Filtered => "a file that git-crypt or Git LFS holds",
            Self::Outside => "a file outside the repository",
            Self::Placeholder => "a template or a path with a placeholder",
            Self::Generated => "a file that is made before the build",
            Self::OtherSource => "a source that is not this repository",
            Self::Generator => "a generator that asks a cluster or a service",
            Self::Absent => "a folder that does not exist",
            Self::Program => "Jsonnet, or a template that cannot be evaluated",
        }
    }
}

/// The files that a controller hands to a build. All paths are absolute.
#[derive(Default)]
pub struct Inputs {
    /// The kustomization files at its top.
    pub kustomizations: Vec<PathBuf>,
    /// The manifests that it takes with no kustomization.
    pub manifests: Vec<PathBuf>,
    /// The manifests in its folder that it is told to pass over.
    pub ignored: Vec<PathBuf>,
    /// The folders whose listings it depends on.
    pub folders: Vec<PathBuf>,
    pub charts: Vec<ChartSource>,
    /// Whether its settings bring in components or patch files that are not named here.
    pub has_further_files: bool,
    /// Whether it was left unbuilt, because the run has no use for its objects.
    pub is_passed_over: bool,
}

/// An Application's source that is a Helm chart.
pub struct ChartSource {
    pub source: Document,
    /// Where the chart lies, if that is in this repository.
    pub folder: Option<PathBuf>,
    /// `None` for one that is not known.
    pub value_files: Vec<Option<PathBuf>>,
}
