//! Checks one file: its documents, the objects in them, and the comments that make exceptions.

use std::sync::Arc;

use rayon::prelude::*;

use super::base::FileBase;
use super::inputs::Input;
use super::object::ObjectChecker;
use super::tally::Tally;
use super::twins::{self, Sighting};
use super::{Run, trace};
use crate::catalog::{CrdSet, Lookup, Resolution};
use crate::config::Comments;
use crate::context::Extent;
use crate::crd;
use crate::discover::{self, Role, Shape, TypeMeta};
use crate::finding::{Finding, Findings, Location, Resource, Rule, Severity};
use crate::source::{Source, Span};
use crate::yaml::{self, Document, Node};

/// A stream's documents go to other threads in runs of this many.
const DOCUMENTS_PER_TASK: usize = 32;

struct FileChecker<'a> {
    run: &'a Run<'a>,
    input: &'a Input,
    source: &'a Arc<Source>,
    role: Role,
    lookup: Lookup<'a>,
    base: FileBase<'a>,
    has_many_documents: bool,
}

/// What has been found in a run of documents.
#[derive(Default)]
struct Harvest {
    tally: Tally,
    sightings: Vec<Sighting>,
}

/// `None` where the file must wait for `tree`, the CRDs of all checked files.
pub fn check(
    run: &Run,
    input: &Input,
    source: &Arc<Source>,
    tree: Option<&CrdSet>,
) -> Option<Tally> {
    let documents = yaml::split(&source.text);
    let checker = FileChecker {
        run,
        input,
        source,
        role: run.layout.role(&input.path),
        lookup: input.profile.catalog.lookup(tree, &input.path),
        base: run.base.of(input),
        has_many_documents: documents.len() > 1,
    };
    let Harvest { mut tally, sightings } = if documents.len() <= DOCUMENTS_PER_TASK {
        checker.check_documents(&documents)
    } else {
        let runs = documents
            .par_chunks(DOCUMENTS_PER_TASK)
            .map(|documents| checker.check_documents(documents));
        runs.reduce(Harvest::default, Harvest::merge)
    };
    for twin in twins::in_file(source, sightings) {
        let mut comments = Comments::around(&twin);
        checker.admit(vec![twin], false, &mut comments, &mut tally);
    }
    tally.files = usize::from(run.focus.covers(&input.path) || tally.judged + tally.skipped > 0);
    (!checker.lookup.wanted_tree()).then_some(tally)
}

impl Harvest {
    fn merge(mut self, later: Self) -> Self {
        self.sightings.extend(later.sightings);
        Self { tally: self.tally.merge(later.tally), ..self }
    }
}

impl FileChecker<'_> {
    fn check_documents(&self, documents: &[Span]) -> Harvest {
        let mut harvest = Harvest::default();
        for span in documents.iter().take_while(|_| !self.lookup.wanted_tree()) {
            self.check_document(*span, &mut harvest);
        }
        harvest
    }

    fn check_document(&self, span: Span, harvest: &mut Harvest) {
        let mut syntax = Findings::default();
        let document = yaml::parse(self.source, span, &mut syntax);
        let mut comments = Comments::read(self.source, span, document.as_ref().map(Document::root));
        let before = (harvest.tally.judged, harvest.tally.skipped);
        match document {
            Some(document) => self.check_root(document, syntax, false, &mut comments, harvest),
            None if syntax.is_empty() => {}
            None if self.is_meant_for_a_cluster() => {
                self.admit(syntax, false, &mut comments, &mut harvest.tally)
            }
            None => self.trace(&mut harvest.tally, || {
                "skipped: it neither parses nor looks like a manifest".into()
            }),
        }
        let was_fully_checked =
            harvest.tally.judged > before.0 && harvest.tally.skipped == before.1;
        let unused = comments.unused(|rule| was_fully_checked && rule.always_runs());
        self.admit(unused, false, &mut Comments::default(), &mut harvest.tally);
    }

    /// Editor settings and templated configs do not parse either, and are nobody's mistake.
    fn is_meant_for_a_cluster(&self) -> bool {
        let text = &self.source.text;
        let is_json = self
            .input
            .path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        discover::looks_like_manifest(text)
            || self.input.is_named && !is_json && !text.contains("{{")
    }

    fn check_root(
        &self,
        document: Document,
        mut findings: Findings,
        is_item: bool,
        comments: &mut Comments,
        harvest: &mut Harvest,
    ) {
        let root = document.root();
        let extent = match discover::classify(root) {
            Shape::Object(extent) => extent,
            Shape::List if self.lookup.crd(TypeMeta::of(root)).is_some() => Extent::Whole,
            Shape::List => {
                self.admit(findings, false, comments, &mut harvest.tally);
                for item in discover::list_items(root) {
                    self.check_root(item, Findings::default(), true, comments, harvest);
                }
                return;
            }
            Shape::Untyped(_) if !self.run.focus.covers(&self.input.path) => return,
            Shape::Untyped(finding) => {
                findings.push(*finding);
                harvest.tally.judged += 1;
                return self.admit(findings, true, comments, &mut harvest.tally);
            }
            Shape::Foreign(reason) => {
                return self.trace(&mut harvest.tally, || format!("skipped: {reason}"));
            }
        };
        if !self.run.focus.wants(self.input, TypeMeta::of(root)) {
            return;
        }
        if (self.has_many_documents || is_item) && extent == Extent::Whole {
            harvest.sightings.extend(Sighting::of(root));
        }
        self.check_object(document, extent, findings, comments, &mut harvest.tally);
    }

    fn check_object(
        &self,
        mut object: Document,
        extent: Extent,
        mut findings: Findings,
        comments: &mut Comments,
        tally: &mut Tally,
    ) {
        let context = self.input.profile.context();
        let schema = self.lookup.resolve(object.root(), context, &mut findings);
        if self.lookup.wanted_tree() {
            return;
        }
        let earlier = self.base.earlier(object.root());
        self.trace(tally, || trace::object(object.root(), &schema, extent, earlier, context));
        let checker = ObjectChecker { lookup: &self.lookup, context };
        checker.vet_version_fixes(&object, extent, &mut findings);
        checker.check(&mut object, &schema, extent, earlier, &mut findings);

        let root = object.root();
        match schema {
            Resolution::Missing => self.note_missing_schema(root, &mut findings, comments, tally),
            Resolution::Definition if extent == Extent::Whole => {
                tally.crd_names.extend(crd::Names::of(root))
            }
            _ => {}
        }
        let is_judged = !matches!(schema, Resolution::Missing | Resolution::Unusable);
        *if is_judged { &mut tally.judged } else { &mut tally.skipped } += 1;
        if !findings.is_empty() {
            let resource = Resource::of(root);
            findings.iter_mut().for_each(|finding| finding.resource = Some(resource.clone()));
            self.admit(findings, is_judged, comments, tally);
        }
    }

    fn note_missing_schema(
        &self,
        object: Node,
        findings: &mut Findings,
        comments: &mut Comments,
        tally: &mut Tally,
    ) {
        let TypeMeta { group, kind, .. } = TypeMeta::of(object);
        let severity =
            if self.input.profile.require_schemas { Severity::Error } else { Severity::Warning };
        let place = Location::of_value(object.get("kind").unwrap_or(object));
        let message = format!(
            "no CRD for {} in {}, so only its metadata is checked",
            yaml::code(kind),
            yaml::code(group)
        );
        let mut finding = Finding::new(severity, Rule::MissingSchema, place, message)
            .help("run `crdlint import --missing`, or pass the CRD with --crds");
        (finding.path, finding.resource) = (Some("kind".into()), Some(Resource::of(object)));
        let shared = if severity == Severity::Error {
            findings.push(finding);
            None
        } else {
            self.admitted(finding, comments, tally)
        };
        tally.add_missing(group, kind, shared);
    }

    fn admit(
        &self,
        findings: impl IntoIterator<Item = Finding>,
        is_judged: bool,
        comments: &mut Comments,
        tally: &mut Tally,
    ) {
        let findings = findings
            .into_iter()
            .filter_map(|finding| self.admitted(finding, comments, tally))
            .collect();
        tally.add(is_judged, findings);
    }

    fn admitted(
        &self,
        finding: Finding,
        comments: &mut Comments,
        tally: &mut Tally,
    ) -> Option<Finding> {
        // A file out of focus is read only for some of its objects.
        if finding.resource.is_none() && !self.run.focus.covers(&self.input.path) {
            return None;
        }
        self.run.admitted(finding, &self.input.profile, comments, tally)
    }

    fn trace(&self, tally: &mut Tally, what: impl FnOnce() -> String) {
        if self.run.options.verbose {
            tally.trace.push(format!("{}: {}", self.input.path.display(), what()));
        }
    }
}
