//! Checks one file: its documents, and the objects in them.

mod patches;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::base::FileBase;
use super::inputs::Input;
use super::ledger::Ledger;
use super::object::{Earlier, ObjectChecker};
use super::tally::Tally;
use super::twins::{self, Sighting};
use super::{Run, trace};
use crate::catalog::{CrdSet, Lookup, Resolution};
use crate::config::Comments;
use crate::context::Extent;
use crate::discover::kustomize::Kustomization;
use crate::discover::{self, Role, Shape, TypeMeta};
use crate::finding::{Findings, Rule, Severity};
use crate::render::Origins;
use crate::source::{Source, Span, paths};
use crate::yaml::{self, Document};
use crate::{change, crd};

/// A stream's documents go to other threads in runs of this many.
const DOCUMENTS_PER_TASK: usize = 32;

struct FileChecker<'a> {
    run: &'a Run<'a>,
    input: &'a Input,
    source: &'a Arc<Source>,
    role: Role,
    lookup: Lookup<'a>,
    base: FileBase<'a>,
    origins: Option<Arc<Origins<'a>>>,
    /// Whether the same object could be in it twice, or also in another file of its kustomization.
    may_hold_twins: AtomicBool,
    /// Takes a look at the whole file, so it is kept for the next broken document.
    excuse: OnceLock<Option<&'static str>>,
}

/// `None` where the file must wait for `tree`, the CRDs of all checked files.
pub fn check(
    run: &Run,
    input: &Input,
    role: Role,
    source: &Arc<Source>,
    tree: Option<&CrdSet>,
) -> Option<Tally> {
    let documents = yaml::split(&source.text);
    let checker = FileChecker {
        run,
        input,
        source,
        role,
        lookup: input.profile.catalog.lookup(tree, &input.path),
        base: run.base.of(input),
        origins: input.is_rendered.then(|| {
            Arc::new(Origins::new(&input.path, &run.layout.kustomizations, run.files.disk()))
        }),
        may_hold_twins: AtomicBool::new(documents.len() > 1 || role == Role::Resource),
        excuse: OnceLock::new(),
    };
    let mut ledger = Ledger::new(run, input);
    let kustomization =
        || Kustomization::of(&**run.files, &paths::absolute(&input.path), source.clone());
    match (role == Role::Kustomization).then(kustomization).flatten() {
        Some(kustomization) => checker.check_kustomization(kustomization, &mut ledger),
        None if role == Role::JsonPatch => checker.check_json_patch_file(&mut ledger),
        None if documents.len() <= DOCUMENTS_PER_TASK => {
            ledger.tally = checker.check_documents(&documents)
        }
        None => {
            let runs = documents
                .par_chunks(DOCUMENTS_PER_TASK)
                .map(|documents| checker.check_documents(documents));
            ledger.tally = runs.reduce(Tally::default, Tally::merge);
        }
    }
    let sightings = std::mem::take(&mut ledger.tally.sightings);
    ledger.tally.late.extend(twins::in_file(source, &sightings));
    let mut tally = ledger.tally;
    if role == Role::Resource && !input.is_rendered {
        tally.listed.push((input.path.clone(), sightings));
    } else if documents.len() > DOCUMENTS_PER_TASK {
        // The report need not wait while a long stream's are freed.
        rayon::spawn(|| drop(sightings));
    }
    tally.files = usize::from(run.focus.covers(&input.path) || tally.judged + tally.skipped > 0);
    (!checker.lookup.wanted_tree()).then_some(tally)
}

impl FileChecker<'_> {
    fn check_documents(&self, documents: &[Span]) -> Tally {
        let mut ledger = Ledger::new(self.run, self.input);
        for span in documents.iter().take_while(|_| !self.lookup.wanted_tree()) {
            let mut syntax = Findings::default();
            let document = yaml::parse(self.source, *span, &mut syntax);
            ledger.comments =
                Comments::read(self.source, *span, document.as_ref().map(Document::root));
            let (judged, skipped) = (ledger.tally.judged, ledger.tally.skipped);
            match document {
                Some(mut document) => {
                    ledger.rendered =
                        self.origins.clone().map(|origins| (origins, document.clone()));
                    discover::mask_placeholders(&mut document);
                    self.check_root(document, self.role, syntax, &mut ledger);
                }
                None if syntax.is_empty() => {}
                None => match *self.excuse.get_or_init(|| self.excuse_for_not_parsing()) {
                    Some(reason) => ledger.skip(reason),
                    None => ledger.enter(syntax),
                },
            }
            let was_fully_checked = ledger.tally.judged > judged && ledger.tally.skipped == skipped;
            ledger.close_document(was_fully_checked && self.origins.is_none());
        }
        ledger.tally
    }

    /// Editor settings and templated configs do not parse either, and are nobody's mistake.
    fn excuse_for_not_parsing(&self) -> Option<&'static str> {
        let (text, path) = (&self.source.text, &self.input.path);
        let is_json =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let in_chart = || self.run.layout.chart_of(&paths::absolute(path)).is_some();
        if self.role != Role::Unlisted {
            None
        } else if discover::is_template(text) || text.contains("{{") && in_chart() {
            Some("it is a template")
        } else if discover::looks_like_manifest(text)
            || self.input.is_named && !is_json && !text.contains("{{")
        {
            None
        } else {
            Some("it neither parses nor looks like a manifest")
        }
    }

    fn check_root(
        &self,
        document: Document,
        role: Role,
        mut findings: Findings,
        ledger: &mut Ledger,
    ) {
        let root = document.root();
        let extent = match discover::classify(root, role) {
            Shape::Object(extent) => extent,
            Shape::List if self.lookup.crd(TypeMeta::of(root)).is_some() => Extent::Whole,
            Shape::List => {
                ledger.enter(findings);
                self.may_hold_twins.store(true, Ordering::Relaxed);
                return discover::list_items(root)
                    .for_each(|item| self.check_root(item, role, Findings::default(), ledger));
            }
            Shape::Untyped(_) if !self.run.focus.covers(&self.input.path) => return,
            Shape::Untyped(finding) => {
                findings.push(*finding);
                return ledger.enter_object(root, true, findings);
            }
            Shape::Foreign(reason) => return ledger.skip(reason),
        };
        if self.run.focus.wants(self.input, TypeMeta::of(root)) {
            self.check_object(document, role, extent, findings, ledger);
        }
    }

    fn check_object(
        &self,
        mut object: Document,
        role: Role,
        extent: Extent,
        mut findings: Findings,
        ledger: &mut Ledger,
    ) {
        let (root, context) = (object.root(), self.input.profile.context());
        let checker = ObjectChecker { lookup: &self.lookup, context };
        let mut of_api = Findings::default();
        let schema = self.lookup.resolve(root, context, &mut of_api);
        if self.lookup.wanted_tree() {
            return;
        }
        if let Some(reason) = schema.reason_to_skip(root, role) {
            return ledger.skip(reason);
        }
        // Kustomize ignores the type of a patch that has a target.
        if role != Role::TargetedPatch {
            checker.vet_version_fixes(&object, extent, &mut of_api);
            findings.extend(of_api);
        }
        let earlier = self.base.earlier(root);
        ledger.trace(|| trace::object(root, &schema, extent, earlier, context));
        if extent == Extent::Whole && self.may_hold_twins.load(Ordering::Relaxed) {
            ledger.tally.sightings.extend(Sighting::of(root));
        }

        let layers =
            if self.run.layout.kustomizations.is_empty() { None } else { Some(object.clone()) };
        let mut found = Findings::default();
        checker.check(&mut object, &schema, extent, earlier, &mut found);
        if let Some(written) = layers.filter(|_| extent == Extent::Whole && !found.is_empty()) {
            let changes = self.run.layout.kustomizations.changes_to(&self.input.path);
            found = checker.not_cleared_by(&changes, &written, &schema, earlier, found);
        }
        if extent == Extent::Patch {
            found.extend(self.check_against_targets(&object, &schema));
        }
        let root = object.root();
        if matches!(earlier, Earlier::Was(_)) {
            self.allow_for_recreation(root, &mut found);
        }
        findings.extend(found);
        match &schema {
            Resolution::Missing => {
                ledger.enter_missing_schema(root, self.lookup.slip(root), &mut findings)
            }
            Resolution::Unusable(Some(problem)) => ledger.tally.add_schema_problem(problem),
            Resolution::Definition if extent == Extent::Whole => {
                ledger.tally.crd_names.extend(crd::Names::of(root))
            }
            _ => {}
        }
        if self.run.follows_references && extent == Extent::Whole {
            let kind = schema
                .kind()
                .filter(|_| self.input.profile.policy.requests(Rule::DanglingReference));
            ledger.tally.references.record(root, kind.map(AsRef::as_ref), context);
        }
        ledger.enter_object(
            root,
            !matches!(schema, Resolution::Missing | Resolution::Unusable(_)),
            findings,
        );
    }

    fn allow_for_recreation(&self, object: yaml::Node, findings: &mut Findings) {
        if !findings.iter().any(|finding| {
            finding.rule == Rule::ImmutableField && finding.severity > Severity::Info
        }) {
            return;
        }
        let appliers = self.run.layout.kustomizations.flux_over(&self.input.path);
        let forcing = appliers.first().filter(|_| appliers.iter().all(|applier| applier.forces));
        if let Some(recreator) =
            change::recreator(object, forcing.map(|applier| applier.name.as_str()))
        {
            findings.iter_mut().for_each(|finding| change::soften(finding, &recreator));
        }
    }
}
