//! What a Kustomization's `sourceRef` leads to.

use std::path::{Path, PathBuf};

use super::list;
use crate::deploy::sources::{Claim, Sources};
use crate::deploy::written::WrittenObjects;
use crate::source::paths;
use crate::tree::Node;

/// The files that a source hands to its Kustomizations.
pub struct Artifact<'a> {
    /// Absolute.
    pub root: PathBuf,
    /// The source's own patterns of files to leave out.
    pub ignore: Option<&'a str>,
    /// Why it may hold a folder that this tree lacks.
    pub doubt: Option<&'static str>,
}

/// A source object, as far as the repository shows it.
struct Source<'a> {
    kind: &'a str,
    name: &'a str,
    spec: Option<Node<'a>>,
    /// The folder of it that a generated artifact consists of.
    part: &'a str,
}

impl<'a> Source<'a> {
    fn of(kustomization: Node<'a>, written: &'a WrittenObjects) -> Option<Self> {
        let reference = kustomization.at(&["spec", "sourceRef"])?;
        let file = &kustomization.source().path;
        let source = Self::named(reference, file, written)?;
        if source.kind == "ExternalArtifact" {
            Self::generated(source.name, file, written)
        } else {
            Some(source)
        }
    }

    fn named(reference: Node<'a>, near: &Path, written: &'a WrittenObjects) -> Option<Self> {
        let (kind, name) = (reference.str_at(&["kind"])?, reference.str_at(&["name"])?);
        let spec = written.nearest(kind, name, near).and_then(|object| object.get("spec"));
        Some(Self { kind, name, spec, part: "" })
    }

    /// An ArtifactGenerator's artifact counts where it is one folder, or keeps all paths as they are.
    fn generated(name: &str, near: &Path, written: &'a WrittenObjects) -> Option<Self> {
        let artifact = written.artifact(name)?;
        let mut copies = Vec::new();
        for copy in list(artifact, &["copy"]) {
            let (from, to) =
                (copy.str_at(&["from"])?, copy.str_at(&["to"])?.strip_prefix("@artifact/")?);
            let (alias, from) = from.strip_prefix('@')?.split_once('/')?;
            copies.push((alias, from.trim_end_matches("**"), to, copy));
        }
        let (alias, from, to, _) = *copies.first()?;
        let is_plain = |copy: Node| copy.get("exclude").is_none() && copy.get("strategy").is_none();
        let keeps_paths =
            copies.iter().all(|copy| copy.0 == alias && copy.1 == copy.2 && is_plain(copy.3));
        let is_one_folder =
            copies.len() == 1 && to.is_empty() && from.ends_with('/') && is_plain(copies[0].3);
        let mut sources = list(artifact.document().root(), &["spec", "sources"]);
        let reference = sources.find(|source| source.str_at(&["alias"]) == Some(alias))?;
        let source = Self::named(reference, near, written)?;
        if keeps_paths {
            return Some(source);
        }
        is_one_folder.then_some(Self { part: from, ..source })
    }

    fn claim(&self, kustomization: Node) -> Claim {
        let path = kustomization.str_at(&["spec", "path"]).unwrap_or_default();
        Claim {
            name: Some(self.name.into()),
            url: self.spec.and_then(|spec| spec.str_at(&["url"])).map(String::from),
            is_git: self.kind == "GitRepository",
            path: format!("{}{path}", self.part),
            file: paths::absolute(&kustomization.source().path),
        }
    }

    fn doubt(&self) -> Option<&'static str> {
        let spec = self.spec?;
        let is_pinned = spec.get("ref").into_iter().flat_map(Node::fields).any(|field| {
            let is_branch = field.as_str().is_some_and(|name| name.starts_with("refs/heads/"));
            field.key() != "branch" && !is_branch
        });
        if self.kind == "GitRepository" && is_pinned {
            return Some("its source is pinned to a revision, which may have the folder");
        }
        spec.get("include")
            .map(|_| "its source includes other repositories, which may supply the folder")
    }
}

pub fn claim(kustomization: Node, written: &WrittenObjects) -> Option<Claim> {
    Some(Source::of(kustomization, written)?.claim(kustomization))
}

/// `None` where the source is not known to be this repository.
pub fn artifact<'a>(
    kustomization: Node<'a>,
    written: &'a WrittenObjects,
    sources: &Sources,
) -> Option<Artifact<'a>> {
    let source = Source::of(kustomization, written)?;
    let located = sources.locate(&source.claim(kustomization))?;
    Some(Artifact {
        root: crate::deploy::sources::below(&located.root, source.part),
        ignore: source.spec.and_then(|spec| spec.str_at(&["ignore"])),
        doubt: source.doubt().or(located.doubt),
    })
}
