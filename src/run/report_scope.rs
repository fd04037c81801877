//! The part of a tree that a run reports on. A push is judged on what it changes.

use std::path::PathBuf;

use foldhash::HashSet;

use super::scan::inputs::Input;
use crate::finding::Finding;
use crate::object::TypeMeta;

pub enum ReportScope {
    Everything,
    /// Everything in a first push, which may hold no manifest.
    WholeCommit,
    Changes {
        /// Those that are added, changed or deleted.
        files: HashSet<PathBuf>,
        /// The groups and kinds whose CRD changed, so that their objects count wherever they are.
        kinds: HashSet<(String, String)>,
        /// Whether a changed file may hold a policy, which may be for objects anywhere.
        has_policies: bool,
    },
}

impl ReportScope {
    pub fn is_partial(&self) -> bool {
        matches!(self, Self::Changes { .. })
    }

    pub fn reads(&self, input: &Input) -> bool {
        match self {
            Self::Everything | Self::WholeCommit => true,
            Self::Changes { files, .. } => self.reaches_everything() || files.contains(&input.path),
        }
    }

    /// Whether everything in a file counts, its syntax included.
    pub fn covers(&self, file: &std::path::Path) -> bool {
        match self {
            Self::Everything | Self::WholeCommit => true,
            Self::Changes { files, .. } => files.contains(file),
        }
    }

    pub fn changed_files(&self) -> Option<&HashSet<PathBuf>> {
        match self {
            Self::Changes { files, .. } => Some(files),
            _ => None,
        }
    }

    /// Whether a change may bear on objects in any file.
    pub fn reaches_everything(&self) -> bool {
        matches!(self, Self::Changes { kinds, has_policies, .. } if *has_policies || !kinds.is_empty())
    }

    pub fn has_changed_crd_of(&self, meta: TypeMeta) -> bool {
        let Self::Changes { kinds, .. } = self else { return false };
        kinds.iter().any(|(group, kind)| group == meta.group && kind == meta.kind)
    }

    /// A file out of scope is read only for some of its objects.
    pub fn includes(&self, finding: &Finding) -> bool {
        finding.resource.is_some() || self.covers(&finding.location.source.path)
    }
}
