//! The part of a tree that a run reports on. A push is judged on what it changes.

use std::path::PathBuf;

use foldhash::HashSet;

use super::scan::inputs::Input;
use crate::deploy::kustomize;
use crate::finding::{Finding, Rule};
use crate::object::TypeMeta;

pub enum ReportScope {
    Everything,
    /// Everything in a first push, which may hold no manifest.
    WholeCommit,
    Changes {
        files: HashSet<PathBuf>,
        /// The groups and kinds whose CRD changed, so that their objects count wherever they are.
        kinds: HashSet<(String, String)>,
        /// Whether a file is gone that an unchanged kustomization may still name.
        has_deletions: bool,
    },
}

impl ReportScope {
    pub fn is_partial(&self) -> bool {
        matches!(self, Self::Changes { .. })
    }

    pub fn reads(&self, input: &Input) -> bool {
        match self {
            Self::Everything | Self::WholeCommit => true,
            Self::Changes { files, kinds, has_deletions } => {
                !kinds.is_empty()
                    || files.contains(&input.path)
                    || *has_deletions && kustomize::is_file_name(&input.path)
            }
        }
    }

    /// Whether everything in a file counts, its syntax included.
    pub fn covers(&self, file: &std::path::Path) -> bool {
        match self {
            Self::Everything | Self::WholeCommit => true,
            Self::Changes { files, .. } => files.contains(file),
        }
    }

    pub fn wants(&self, input: &Input, meta: TypeMeta) -> bool {
        match self {
            Self::Changes { kinds, .. } if !self.covers(&input.path) => {
                kinds.iter().any(|(group, kind)| group == meta.group && kind == meta.kind)
            }
            _ => true,
        }
    }

    /// A file out of scope is read only for some of its objects, or for the files that it names.
    pub fn includes(&self, finding: &Finding) -> bool {
        finding.resource.is_some()
            || finding.rule == Rule::MissingFile
            || self.covers(&finding.location.source.path)
    }
}
