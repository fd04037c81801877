//! A set of CRDs, indexed by kind. Each is parsed when an object first needs it.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::defined::crds_made_of;
use super::header::{self, Body, Header};
use crate::finding::{Finding, Findings, Location, Rule};
use crate::schema::Definition;
use crate::source::{Disk, Files, Source, Span, paths};
use crate::tree::Document;

#[derive(Default)]
pub struct CrdSet {
    by_kind: HashMap<String, Vec<Crd>>,
    kinds_by_group: HashMap<String, Vec<String>>,
}

pub struct Crd {
    pub group: String,
    pub kind: String,
    file: Arc<CrdFile>,
    body: Body,
    definition: OnceLock<Result<Box<Definition>, Box<Finding>>>,
}

struct CrdFile {
    path: PathBuf,
    absolute: PathBuf,
    text: Text,
}

enum Text {
    Kept(Arc<Source>),
    /// A run needs few of the CRDs in a folder, and holding the others' texts costs more than
    /// reading those few again.
    OnDisk {
        disk: Disk,
        length: usize,
        read: OnceLock<Option<Arc<Source>>>,
    },
}

impl CrdFile {
    fn new(source: &Source, text: Text) -> Arc<Self> {
        Arc::new(Self { path: source.path.clone(), absolute: paths::absolute(&source.path), text })
    }

    /// Its text, in which a CRD was found at `span`.
    fn source(&self, span: Span) -> Result<&Arc<Source>, Box<Finding>> {
        let source = match &self.text {
            Text::Kept(source) => Some(source),
            Text::OnDisk { disk, length, read } => read
                .get_or_init(|| disk.text(&self.path).ok().filter(|it| it.text.len() == *length))
                .as_ref(),
        };
        source.filter(|it| it.text.get(span.range()).is_some()).ok_or_else(|| {
            let message = "the file changed while crdlint was running";
            Finding::error(Rule::UnusableSchema, Location::of_file(&self.path), message)
                .help("run it again")
                .into()
        })
    }
}

impl Crd {
    pub fn all_in(source: &Arc<Source>, findings: &mut Findings) -> Vec<Self> {
        Self::all_with(source, || Text::Kept(source.clone()), findings)
    }

    /// As [`Self::all_in`], for a file that `disk` can give again when one of them is needed.
    pub fn all_on_disk(source: &Arc<Source>, disk: &Disk, findings: &mut Findings) -> Vec<Self> {
        let text = || Text::OnDisk {
            disk: disk.clone(),
            length: source.text.len(),
            read: OnceLock::new(),
        };
        Self::all_with(source, text, findings)
    }

    fn all_with(
        source: &Arc<Source>,
        text: impl FnOnce() -> Text,
        findings: &mut Findings,
    ) -> Vec<Self> {
        let headers = header::scan(source, findings);
        if headers.is_empty() {
            return Vec::new();
        }
        let file = CrdFile::new(source, text());
        let crd = |Header { group, kind, body }| Self {
            group,
            kind,
            file: file.clone(),
            body,
            definition: OnceLock::new(),
        };
        headers.into_iter().map(crd).collect()
    }

    /// The CRD that a built object is, or those that are made of it.
    pub fn of_built(object: &Document) -> Vec<Self> {
        let is_crd = crate::object::is_crd(object.root());
        let crds = if is_crd { vec![object.clone()] } else { crds_made_of(object.root()) };
        crds.into_iter().filter_map(Self::of_document).collect()
    }

    /// `None` where it names no kind.
    fn of_document(crd: Document) -> Option<Self> {
        let source = crd.source().clone();
        Some(Self {
            group: crd.root().str_at(&["spec", "group"])?.into(),
            kind: crd.root().str_at(&["spec", "names", "kind"])?.into(),
            file: CrdFile::new(&source, Text::Kept(source.clone())),
            body: Body::Parsed(crd.into()),
            definition: OnceLock::new(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// The CRD, or `None` where it cannot be used. [`CrdSet::problems`] then says why.
    pub fn definition(&self) -> Option<&Definition> {
        self.definition.get_or_init(|| self.read().map(Box::new)).as_deref().ok()
    }

    /// Why the CRD could not be used, once that has been tried.
    pub fn problem(&self) -> Option<&Finding> {
        self.definition.get()?.as_ref().err().map(Box::as_ref)
    }

    /// The CRD as a document of its own: as it is written, or without what a cluster has added to it.
    pub fn text(&self) -> Result<String, Box<Finding>> {
        if let Some(problem) = self.definition().is_none().then(|| self.problem()).flatten() {
            return Err(Box::new(problem.clone()));
        }
        match &self.body {
            Body::Unread(span) => {
                Ok(self.file.source(*span)?.text[span.range()].replace("\r\n", "\n"))
            }
            Body::Parsed(document) => Ok(header::as_authored(document).root().to_yaml()),
        }
    }

    fn read(&self) -> Result<Definition, Box<Finding>> {
        match &self.body {
            Body::Parsed(document) => Definition::read(document.root()),
            Body::Unread(span) => {
                let empty = || {
                    Finding::error(
                        Rule::UnusableSchema,
                        Location::of_file(self.path()),
                        "the CRD is empty",
                    )
                    .into()
                };
                let document = header::parse(self.file.source(*span)?, *span)
                    .map_err(|finding| finding.unwrap_or_else(empty))?;
                Definition::read(document.root())
            }
        }
    }
}

impl CrdSet {
    /// The CRD of a kind. Of several, the one nearest `manifest` wins, and then the first by path.
    pub fn find(&self, group: &str, kind: &str, manifest: &Path) -> Option<&Crd> {
        let mut candidates =
            self.by_kind.get(kind)?.iter().filter(|crd| crd.group == group).peekable();
        let first = candidates.next()?;
        if candidates.peek().is_none() {
            return Some(first);
        }
        let manifest = paths::absolute(manifest);
        std::iter::once(first).chain(candidates).min_by_key(|crd| {
            let path = &crd.file.absolute;
            (Reverse(paths::shared_depth(path, &manifest)), path.components().count(), path)
        })
    }

    /// The CRDs that call their kind this, in any group.
    pub fn named(&self, kind: &str) -> impl Iterator<Item = &Crd> {
        self.by_kind.get(kind).into_iter().flatten()
    }

    pub fn kinds_in(&self, group: &str) -> impl Iterator<Item = &str> {
        self.kinds_by_group.get(group).into_iter().flatten().map(String::as_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Crd> {
        self.by_kind.values().flatten()
    }

    pub fn into_crds(self) -> impl Iterator<Item = Crd> {
        self.by_kind.into_values().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.by_kind.is_empty()
    }

    /// What kept CRDs that objects needed from being used, in no order.
    pub fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.iter().filter_map(Crd::problem)
    }
}

impl FromIterator<Crd> for CrdSet {
    fn from_iter<I: IntoIterator<Item = Crd>>(crds: I) -> Self {
        let mut set = Self::default();
        for crd in crds {
            set.kinds_by_group.entry(crd.group.clone()).or_default().push(crd.kind.clone());
            // Few kinds have a second CRD, and a list would make room for four.
            set.by_kind.entry(crd.kind.clone()).or_insert_with(|| Vec::with_capacity(1)).push(crd);
        }
        set
    }
}
