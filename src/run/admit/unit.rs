//! Checks one unit, document by document.

use std::hint::black_box;
use std::sync::Arc;

use super::object::{MissingSchema, ObjectChecker, allow_for_unknown_changes};
use crate::apiserver::Policies;
use crate::cluster::duplicate_objects::ObjectRef;
use crate::deploy::argocd;
use crate::deploy::discover::{Layout, Role};
use crate::deploy::render::Origins;
use crate::finding::{Finding, Findings, Location, Rule};
use crate::object::{DocumentKind, TypeMeta};
use crate::report::coverage::Unchecked;
use crate::run::Run;
use crate::run::build::{Built, Documents};
use crate::run::finding_sink::FindingSink;
use crate::run::index::Index;
use crate::run::index::base::FileBase;
use crate::run::index::policies::Changed;
use crate::run::plan::Unit;
use crate::run::results::{Packed, RunResults};
use crate::source::{ReadError, Source, Span};
use crate::tree::{Document, Node};
use crate::yaml;

pub struct UnitChecker<'a> {
    run: Run<'a>,
    index: &'a Index<'a>,
    unit: &'a Unit<'a>,
    documents: Documents<'a>,
    policies: Option<Arc<Policies>>,
    base: FileBase<'a>,
    origins: Option<Origins<'a>>,
    changed_policies: Option<&'a Changed>,
    has_one_document: bool,
}

/// Gives a unit's checker and the spans of its documents. The error is all that there is to say of
/// a unit whose documents are not checked here.
pub fn open<'a>(
    run: Run<'a>,
    layout: &'a Layout,
    index: &'a Index,
    unit: &'a Unit,
) -> Result<(UnitChecker<'a>, Vec<Span>), Box<RunResults>> {
    let input = unit.input;
    let is_covered = || run.scope.covers(&input.path);
    let new_sink = || {
        let mut sink = FindingSink::new(run, &input.profile, &input.path);
        sink.results.files = usize::from(is_covered());
        sink
    };
    if let Role::Skipped(reason) = unit.role {
        let mut sink = new_sink();
        sink.skip(reason);
        return Err(sink.results.into());
    }
    let text = unit.text(run.files);
    if let Ok(source) = &text
        && !unit.is_part_of_builds()
        && !argocd::skips_file(&source.text)
    {
        let (lookup, scope) = (
            input.profile.catalog.lookup(index, &input.path),
            index.policies.scope_of_file(&input.path),
        );
        let spans = yaml::split(&source.text);
        let checker = UnitChecker {
            run,
            index,
            unit,
            documents: Documents::new(input, source.clone(), layout, lookup),
            policies: index.policies.policies(scope, &input.profile, &lookup),
            base: index.base.of_file(&input.path),
            origins: unit.rendered.as_ref().map(|_| Origins::new(&input.path, run.files)),
            changed_policies: index.policies.changed_in(scope),
            has_one_document: spans.len() == 1,
        };
        return Ok((checker, spans));
    }
    let mut sink = new_sink();
    match text {
        Ok(_) if unit.is_part_of_builds() => {
            sink.trace(|| "checked in the builds that use it".into())
        }
        Ok(_) => sink.skip("it tells Argo CD to pass it over"),
        Err(ReadError::Io { message, .. }) => {
            sink.results.files = 0;
            sink.results.failures.push(message);
        }
        Err(ReadError::Filtered { state, .. }) => {
            if is_covered() {
                sink.results.filtered.insert((state, input.path.clone()));
            }
            sink.skip(&format!("it is {state}"));
        }
        Err(_) if unit.is_part_of_builds() => {}
        Err(error) => sink.report(Finding::of_unreadable(&error)),
    }
    Err(sink.results.into())
}

fn empty_input(source: &Source) -> Finding {
    let place = Location::of_file(&source.path);
    Finding::warning(Rule::EmptyInput, place, "the input holds no Kubernetes object")
        .help("see whether the command that feeds it failed")
}

impl UnitChecker<'_> {
    pub fn source(&self) -> &Arc<Source> {
        &self.documents.source
    }

    /// Brings a document, and what its check reads first, into the processor's cache. It bears only on speed.
    pub fn warm(&self, span: Span) {
        const CACHE_LINE: usize = 64;
        const WARMED_LINES: usize = 32;
        let text = &self.source().text.as_bytes()[span.range()];
        let bytes = text.iter().step_by(CACHE_LINE).take(WARMED_LINES).fold(0, |all, it| all ^ it);
        let Self { run, unit, documents, origins, has_one_document, .. } = self;
        black_box((bytes, *run, documents.lookup, origins.is_some(), *has_one_document));
        black_box((Arc::strong_count(self.source()), &*unit.input.profile, &*unit.input.path));
    }

    fn sink(&self) -> FindingSink<'_> {
        FindingSink::new(self.run, &self.unit.input.profile, &self.unit.input.path)
    }

    fn checker(&self) -> ObjectChecker<'_> {
        ObjectChecker {
            index: self.index,
            profile: &self.unit.input.profile,
            lookup: &self.documents.lookup,
            unit: None,
            is_installed_by_helm: false,
            stamps: None,
            policies: self.policies.as_deref(),
        }
    }

    /// Completes the results of all its documents.
    pub fn close(&self, results: &mut RunResults) {
        let input = self.unit.input;
        if input.is_placeless && results.is_empty() {
            let mut sink = self.sink();
            sink.report([empty_input(self.source())]);
            results.append(sink.results);
        }
        results.files =
            usize::from(self.run.scope.covers(&input.path) || results.judged + results.skipped > 0);
    }

    pub fn check_document(&self, span: Span) -> Packed {
        let (mut sink, role, mut syntax) = (self.sink(), self.unit.role, Findings::default());
        let document = yaml::parse(self.source(), span, &mut syntax);
        sink.open_document(self.source(), span, document.as_ref().map(Document::root));
        match document {
            Some(document) => {
                sink.rendered = self.origins.as_ref().map(|origins| (origins, document.clone()));
                // A file's only object can repeat no other.
                let may_repeat = !self.has_one_document || document.root().get("items").is_some();
                self.documents.build(document, role, syntax, &mut |built| {
                    self.check_built(built, may_repeat, &mut sink)
                });
            }
            None => self.check_built(self.documents.unparsed(role, syntax), false, &mut sink),
        }
        let was_fully_checked = sink.results.judged > 0 && sink.results.skipped == 0;
        sink.close_document(was_fully_checked && self.origins.is_none());
        sink.results.packed()
    }

    fn check_built(&self, built: Built, may_repeat: bool, sink: &mut FindingSink) {
        let (scope, input) = (self.run.scope, self.unit.input);
        match built {
            Built::Object { object, kind, findings } => {
                if scope.covers(&input.path)
                    || scope.has_changed_crd_of(TypeMeta::of(object.root()))
                {
                    self.check_object(object, kind, may_repeat, findings, None, sink);
                } else if self.changed_policies.is_some()
                    && self.checker().meets_policies(object.root())
                {
                    self.check_object(
                        object,
                        kind,
                        may_repeat,
                        Findings::default(),
                        self.changed_policies,
                        sink,
                    );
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

    fn check_object(
        &self,
        mut object: Document,
        kind: DocumentKind,
        may_repeat: bool,
        mut findings: Findings,
        due_to: Option<&Changed>,
        sink: &mut FindingSink,
    ) {
        let (role, operation) = (self.unit.role, self.base.operation(object.root()));
        let is_blank_form = object.root().at(&["metadata", "name"]).is_some_and(Node::is_null)
            && self.unit.input.path.iter().any(|step| step == "templates");
        let written = if may_repeat && kind == DocumentKind::Object {
            ObjectRef::of(object.root())
        } else {
            None
        };
        let mut checked =
            match self.checker().check(&mut object, kind, role, operation, &mut sink.results.facts)
            {
                Ok(checked) => checked,
                Err(reason) => return sink.skip(reason),
            };
        match due_to {
            Some(changed) => checked.keep_what_is_due_to(changed, object.root()),
            None => sink.results.facts.objects.extend(written),
        }
        if role == Role::SwitchedOff {
            allow_for_unknown_changes(
                &mut checked.findings,
                "its entry is commented out, and its kustomization may change this",
            );
        }
        if is_blank_form {
            let reason = "it lies under templates/ with an empty name, so a script may fill it in";
            allow_for_unknown_changes(&mut checked.findings, reason);
        }
        findings.extend(checked.findings);
        sink.results.of_loose_files.objects += 1;
        sink.results.of_loose_files.gaps.extend(checked.unchecked);
        if self.index.policies.passes_over(&self.unit.input.path) {
            sink.results.of_loose_files.gaps.add(Unchecked::TestFile, 1);
        }
        sink.trace(|| checked.trace.unwrap_or_default());
        if let Some(missing) = checked.missing_schema {
            let MissingSchema { group, kind, shared_warning } = *missing;
            let warning = shared_warning.and_then(|warning| sink.unless_suppressed(warning));
            sink.results.missing_schemas.add(&group, &kind, warning);
        }
        if checked.is_judged {
            sink.report_judged(object.root(), findings);
        } else {
            sink.report_skipped(object.root(), findings);
        }
    }
}
