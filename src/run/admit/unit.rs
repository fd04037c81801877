//! Checks one unit, document by document.

use std::sync::Arc;

use rayon::prelude::*;

use crate::apiserver::Cluster;
use crate::catalog::Lookup;
use crate::deploy::discover::{Layout, Role};
use crate::deploy::render::Origins;
use crate::finding::{Finding, Findings, Location, Rule};
use crate::object::TypeMeta;
use crate::run::Run;
use crate::run::build::{Built, Documents};
use crate::run::finding_sink::FindingSink;
use crate::run::index::Index;
use crate::run::index::base::FileBase;
use crate::run::plan::Unit;
use crate::run::results::RunResults;
use crate::source::{ReadError, Source, Span};
use crate::tree::Document;
use crate::yaml;

/// A stream's documents go to other threads in runs of this many.
const DOCUMENTS_PER_TASK: usize = 32;

pub(super) struct UnitChecker<'a> {
    pub run: Run<'a>,
    pub layout: &'a Layout,
    pub index: &'a Index<'a>,
    pub unit: &'a Unit<'a>,
    pub source: &'a Arc<Source>,
    pub cluster: Cluster<'a>,
    pub lookup: &'a Lookup<'a>,
    pub base: FileBase<'a>,
    pub documents: Documents<'a>,
    origins: Option<&'a Origins<'a>>,
}

pub fn check(run: Run, layout: &Layout, index: &Index, unit: &Unit) -> RunResults {
    let input = unit.input;
    let mut sink = FindingSink::new(run, &input.profile, &input.path);
    let is_covered = run.scope.covers(&input.path);
    if let Role::Skipped(reason) = unit.role {
        sink.skip(reason);
    } else {
        match unit.text(run.files) {
            Ok(source) => {
                let lookup = &input.profile.catalog.lookup(index, &input.path);
                let origins = unit
                    .rendered
                    .as_ref()
                    .map(|_| Origins::new(&input.path, &layout.kustomizations, run.files));
                let checker = UnitChecker {
                    run,
                    layout,
                    index,
                    unit,
                    source: &source,
                    cluster: input.profile.cluster(),
                    lookup,
                    base: index.base.of(input),
                    documents: Documents::new(input, &source, layout, lookup),
                    origins: origins.as_ref(),
                };
                sink.results = checker.check_text();
                if input.is_placeless && sink.results.is_empty() {
                    sink.report([empty_input(&source)]);
                }
            }
            Err(ReadError::Io { message, .. }) => {
                sink.results.failures.push(message);
                return sink.results;
            }
            Err(ReadError::Filtered { state, .. }) => {
                if is_covered {
                    sink.results.filtered.insert((state, input.path.clone()));
                }
                sink.skip(&format!("it is {state}"));
            }
            Err(error) => sink.report(Finding::of_unreadable(&error)),
        }
    }
    let mut results = sink.results;
    results.files = usize::from(is_covered || results.judged + results.skipped > 0);
    results
}

fn empty_input(source: &Source) -> Finding {
    let place = Location::of_file(&source.path);
    Finding::warning(Rule::EmptyInput, place, "the input holds no Kubernetes object")
        .help("see whether the command that feeds it failed")
}

impl<'a> UnitChecker<'a> {
    pub(super) fn sink(&self) -> FindingSink<'a> {
        FindingSink::new(self.run, &self.unit.input.profile, &self.unit.input.path)
    }

    fn check_text(&self) -> RunResults {
        if self.unit.role == Role::JsonPatch {
            return self.check_json_patch_file();
        }
        if let Some(results) = self.check_as_kustomization() {
            return results;
        }
        let spans = yaml::split(&self.source.text);
        let mut results = if spans.len() <= DOCUMENTS_PER_TASK {
            self.check_documents(&spans)
        } else {
            let parts =
                spans.par_chunks(DOCUMENTS_PER_TASK).map(|spans| self.check_documents(spans));
            parts.reduce(RunResults::default, RunResults::followed_by)
        };
        results.facts.forget_lone_object();
        results
    }

    fn check_documents(&self, spans: &[Span]) -> RunResults {
        let (mut sink, role) = (self.sink(), self.unit.role);
        for span in spans {
            let mut syntax = Findings::default();
            let document = yaml::parse(self.source, *span, &mut syntax);
            sink.open_document(self.source, *span, document.as_ref().map(Document::root));
            let (judged, skipped) = (sink.results.judged, sink.results.skipped);
            match document {
                Some(document) => {
                    sink.rendered = self.origins.map(|origins| (origins, document.clone()));
                    self.documents.build(document, role, syntax, &mut |built| {
                        self.check_built(built, role, &mut sink)
                    });
                }
                None => self.check_built(self.documents.unparsed(role, syntax), role, &mut sink),
            }
            let was_fully_checked = sink.results.judged > judged && sink.results.skipped == skipped;
            sink.close_document(was_fully_checked && self.origins.is_none());
        }
        sink.results
    }

    pub(super) fn check_built(&self, built: Built, role: Role, sink: &mut FindingSink) {
        let (scope, input) = (self.run.scope, self.unit.input);
        match built {
            Built::Object { object, kind, findings } => {
                if scope.wants(input, TypeMeta::of(object.root())) {
                    self.check_object(object, kind, role, findings, sink);
                }
            }
            Built::Untyped { object, findings } => {
                if scope.covers(&input.path) {
                    sink.report_judged(object.root(), findings);
                }
            }
            Built::Broken(findings) => sink.report(findings),
            Built::Skipped(reason) => sink.skip(reason),
        }
    }
}
