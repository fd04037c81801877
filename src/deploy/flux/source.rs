//! What a Kustomization's `sourceRef` leads to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::artifact_copy::CopyOperation;
use super::list;
use crate::deploy::sources::{self, BOOTSTRAP, Claim, Sources};
use crate::deploy::written::WrittenObjects;
use crate::object::TypeMeta;
use crate::source::paths;
use crate::tree::{Document, Node};

/// The files that a source hands to its Kustomizations.
#[derive(Clone)]
pub struct Artifact {
    /// Absolute.
    pub root: PathBuf,
    /// The source's own patterns of files to leave out.
    pub ignore: Option<String>,
    /// Why it may hold a folder that this tree lacks.
    pub doubt: Option<&'static str>,
}

/// A source object, as far as the repository shows it.
struct Source<'a> {
    kind: &'a str,
    name: &'a str,
    spec: Option<Node<'a>>,
    /// The folder of it that a generated artifact consists of.
    part: &'a Path,
    /// Whether it is a generated artifact whose layout is no folder's.
    is_rearranged: bool,
}

/// The source objects that a cluster's units build, by kind, namespace and name.
#[derive(Default)]
pub struct BuiltSources(HashMap<[String; 3], Arc<Document>>);

/// Where a source object is looked for. A build may have patched what is written.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub built: Option<&'a BuiltSources>,
    pub written: &'a WrittenObjects,
}

pub fn is_source(object: Node) -> bool {
    TypeMeta::of(object).group == "source.toolkit.fluxcd.io"
}

impl BuiltSources {
    pub fn add(&mut self, object: &Arc<Document>) {
        let text = |keys: &[&str]| object.root().str_at(keys).unwrap_or_default().to_owned();
        self.0.insert(
            [text(&["kind"]), text(&["metadata", "namespace"]), text(&["metadata", "name"])],
            object.clone(),
        );
    }
}

impl<'a> Source<'a> {
    fn of(kustomization: Node<'a>, known: Known<'a>) -> Option<Self> {
        let source = Self::named(kustomization.at(&["spec", "sourceRef"])?, kustomization, known)?;
        match known.written.artifact(source.name).filter(|_| source.kind == "ExternalArtifact") {
            Some(artifact) => {
                let path = kustomization.str_at(&["spec", "path"]).unwrap_or_default();
                Self::generated(artifact, path, known)
                    .or(Some(Self { is_rearranged: true, ..source }))
            }
            None => Some(source),
        }
    }

    fn named(reference: Node<'a>, holder: Node<'a>, known: Known<'a>) -> Option<Self> {
        let (kind, name) = (reference.str_at(&["kind"])?, reference.str_at(&["name"])?);
        let namespace =
            reference.str_at(&["namespace"]).or(holder.str_at(&["metadata", "namespace"]));
        let key = [kind, namespace.unwrap_or_default(), name].map(String::from);
        let built = known.built.and_then(|built| Some(built.0.get(&key)?.root()));
        let object =
            built.or_else(|| known.written.nearest(kind, namespace, name, &holder.source().path));
        Some(Self {
            kind,
            name,
            spec: object.and_then(|it| it.get("spec")),
            part: Path::new(""),
            is_rearranged: false,
        })
    }

    /// An ArtifactGenerator's artifact is followed where all that it copies keeps its place below one
    /// folder, and a copy supplies the Kustomization's `path`.
    fn generated(artifact: Node<'a>, path: &str, known: Known<'a>) -> Option<Self> {
        let copies: Vec<_> =
            list(artifact, &["copy"]).map(CopyOperation::read).collect::<Option<_>>()?;
        copies.iter().find(|copy| copy.supplies(path))?;
        let mut origins: Vec<_> = copies.iter().map(|copy| (copy.alias, copy.top)).collect();
        origins.dedup();
        let ([(alias, part)], generator) = (&origins[..], artifact.document().root()) else {
            return None;
        };
        let reference = list(generator, &["spec", "sources"])
            .find(|it| it.str_at(&["alias"]) == Some(alias))?;
        Some(Self { part, ..Self::named(reference, generator, known)? })
    }

    fn claim(&self, kustomization: Node) -> Claim {
        let path = kustomization.str_at(&["spec", "path"]).unwrap_or_default();
        Claim {
            name: Some(self.name.into()),
            url: self.spec.and_then(|spec| spec.str_at(&["url"])).map(String::from),
            is_git: self.kind == "GitRepository",
            is_guessable: !self.is_rearranged,
            path: self.way_to(path),
            file: paths::absolute(&kustomization.source().path),
        }
    }

    /// From the source's top, for a path within the artifact.
    fn way_to(&self, path: &str) -> String {
        let steps = self.part.iter().map(|step| format!("{}/", step.display()));
        steps.chain([path.into()]).collect()
    }

    fn doubt(&self) -> Option<&'static str> {
        let spec = self.spec?;
        let is_usual = |field: Node| {
            let name = field.as_str().unwrap_or_default();
            let branch =
                if field.key() == "branch" { Some(name) } else { name.strip_prefix("refs/heads/") };
            branch
                .is_some_and(|branch| self.name == BOOTSTRAP || sources::is_default_branch(branch))
        };
        if self.kind == "GitRepository"
            && !spec.get("ref").into_iter().flat_map(Node::fields).all(is_usual)
        {
            return Some(
                "its source follows another branch, a tag or a commit, which may have the folder",
            );
        }
        spec.get("include")
            .map(|_| "its source includes other repositories, which may supply the folder")
    }
}

pub fn claim(kustomization: Node, known: Known) -> Option<Claim> {
    Some(Source::of(kustomization, known)?.claim(kustomization))
}

/// `None` where the source is not known to be this repository.
pub fn artifact<'a>(
    kustomization: Node<'a>,
    known: Known<'a>,
    sources: &Sources,
) -> Option<Artifact> {
    let source = Source::of(kustomization, known)?;
    let located = sources.locate(&source.claim(kustomization))?;
    Some(Artifact {
        root: sources::below(&located.root, &source.way_to("")),
        ignore: source.spec.and_then(|spec| spec.str_at(&["ignore"])).map(String::from),
        doubt: source.doubt().or(located.doubt),
    })
}
