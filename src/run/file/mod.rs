//! Checks one file: its documents, and the objects in them.

mod patches;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::base::FileBase;
use super::inputs::Input;
use super::ledger::Ledger;
use super::object::ObjectChecker;
use super::tally::Tally;
use super::{Run, trace};
use crate::apply;
use crate::apply::Operation;
use crate::catalog::{CrdSet, Lookup, Resolution};
use crate::cluster::crd_names::Names;
use crate::cluster::duplicate_objects::{self, ObjectRef};
use crate::config::Comments;
use crate::deploy::discover::{self, Role, Shape};
use crate::deploy::kustomize::Kustomization;
use crate::deploy::render::Origins;
use crate::finding::{Finding, Findings, Location, Rule, Severity};
use crate::object::{DocumentKind, TypeMeta};
use crate::source::{Source, Span, paths};
use crate::tree::Document;
use crate::tree::Node;
use crate::yaml::{self, TemplateMarks};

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
    /// These take a look at the whole file, so they are kept for the next broken document.
    template_marks: OnceLock<TemplateMarks>,
    looks_like_manifest: OnceLock<bool>,
    first_object: OnceLock<Option<Span>>,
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
        template_marks: OnceLock::new(),
        looks_like_manifest: OnceLock::new(),
        first_object: OnceLock::new(),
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
    let Tally { judged, skipped, ignored, groups, .. } = &ledger.tally;
    if input.is_placeless && judged + skipped + ignored + groups.len() == 0 {
        ledger.enter([empty_input(source)]);
    }
    let sightings = std::mem::take(&mut ledger.tally.sightings);
    ledger.tally.late.extend(duplicate_objects::in_file(source, &sightings));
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

fn empty_input(source: &Source) -> Finding {
    let place = Location::of_file(&source.path);
    Finding::warning(Rule::EmptyInput, place, "the input holds no Kubernetes object")
        .help("see whether the command that feeds it failed")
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
                None => match self.excuse_for_not_parsing(syntax[0].location.span) {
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
    fn excuse_for_not_parsing(&self, error: Span) -> Option<&'static str> {
        let (text, path) = (&self.source.text, &self.input.path);
        let is_json =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let in_chart = || self.run.layout.chart_of(&paths::absolute(path)).is_some();
        if self.role != Role::Unlisted {
            return None;
        }
        let marks = *self.template_marks.get_or_init(|| TemplateMarks::of(text));
        let may_be_action = marks.may_explain(text, error);
        if marks.is_template() || may_be_action && in_chart() {
            Some("it is a template")
        } else if *self.looks_like_manifest.get_or_init(|| discover::looks_like_manifest(text))
            || self.input.is_named && !is_json && !may_be_action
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
            Shape::List if self.lookup.crd(TypeMeta::of(root)).is_some() => DocumentKind::Object,
            Shape::List => {
                ledger.enter(findings);
                self.may_hold_twins.store(true, Ordering::Relaxed);
                let written = root.get("items").into_iter().flat_map(Node::items);
                for (item, written) in crate::object::list_items(root).zip(written) {
                    match discover::untyped_item(root, written, role) {
                        Some(finding) => ledger.enter([finding]),
                        None => self.check_root(item, role, Findings::default(), ledger),
                    }
                }
                return;
            }
            Shape::Untyped(_) if !self.run.focus.covers(&self.input.path) => return,
            Shape::Untyped(finding) => {
                findings.push(*finding);
                return ledger.enter_object(root, true, findings);
            }
            Shape::Fragment => {
                let first = self.first_object.get_or_init(|| discover::first_object(self.source));
                return match first.and_then(|first| discover::untyped_document(root, first)) {
                    Some(finding) => ledger.enter([finding]),
                    None => ledger.skip(discover::NO_OBJECT),
                };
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
        extent: DocumentKind,
        mut findings: Findings,
        ledger: &mut Ledger,
    ) {
        let (root, cluster) = (object.root(), self.input.profile.cluster());
        let checker = ObjectChecker { lookup: &self.lookup, cluster };
        let mut of_api = Findings::default();
        let schema = self.lookup.resolve(root, cluster.target(), &mut of_api);
        if self.lookup.wanted_tree() {
            return;
        }
        if let Some(reason) = reason_to_skip(&schema, root, role) {
            return ledger.skip(reason);
        }
        // Kustomize ignores the type of a patch that has a target.
        if role != Role::TargetedPatch {
            checker.vet_version_fixes(&object, extent, &mut of_api);
            self.withhold_fixes_under_patches(root, &mut of_api);
            findings.extend(of_api);
        }
        let earlier = self.base.earlier(root);
        ledger.trace(|| trace::object(root, &schema, extent, earlier, cluster));
        if extent == DocumentKind::Object && self.may_hold_twins.load(Ordering::Relaxed) {
            ledger.tally.sightings.extend(ObjectRef::of(root));
        }

        let layers =
            if self.run.layout.kustomizations.is_empty() { None } else { Some(object.clone()) };
        let mut found = Findings::default();
        checker.check(&mut object, &schema, extent, earlier, &mut found);
        if let Some(written) =
            layers.filter(|_| extent == DocumentKind::Object && !found.is_empty())
        {
            let changes = self.run.layout.kustomizations.changes_to(&self.input.path);
            found = checker.not_cleared_by(&changes, &written, &schema, earlier, found);
        }
        if extent == DocumentKind::Patch {
            found.extend(self.check_against_targets(&object, &schema));
        }
        let root = object.root();
        if matches!(earlier, Operation::Update(_)) {
            self.allow_for_recreation(root, &mut found);
        }
        findings.extend(found);
        match &schema {
            Resolution::Missing => {
                ledger.enter_missing_schema(root, self.lookup.slip(root), &mut findings)
            }
            Resolution::Unusable(Some(problem)) => ledger.tally.add_schema_problem(problem),
            Resolution::Definition if extent == DocumentKind::Object => {
                ledger.tally.crd_names.extend(Names::of(root))
            }
            _ => {}
        }
        if self.run.follows_references && extent == DocumentKind::Object {
            let kind = schema
                .kind()
                .filter(|_| self.input.profile.policy.requests(Rule::DanglingReference));
            ledger.tally.references.record(root, kind.map(AsRef::as_ref), cluster);
        }
        ledger.enter_object(
            root,
            !matches!(schema, Resolution::Missing | Resolution::Unusable(_)),
            findings,
        );
    }

    /// A patch that selects an object by its version would stop applying, and Kustomize says nothing.
    fn withhold_fixes_under_patches(&self, object: Node, of_api: &mut Findings) {
        if of_api.iter().all(|finding| finding.fix.is_none()) {
            return;
        }
        let layers = self.run.layout.kustomizations.changes_to(&self.input.path);
        if !layers.iter().any(|layer| layer.may_select_by_version(TypeMeta::of(object).kind)) {
            return;
        }
        for finding in of_api.iter_mut() {
            if let Some(fix) = &mut finding.fix {
                fix.is_safe = false;
                finding.notes.push(
                    "a kustomization may select it by this version; change both together".into(),
                );
            }
        }
    }

    fn allow_for_recreation(&self, object: Node, findings: &mut Findings) {
        if !findings.iter().any(|finding| {
            finding.rule == Rule::ImmutableField && finding.severity > Severity::Info
        }) {
            return;
        }
        let appliers = self.run.layout.kustomizations.flux_over(&self.input.path);
        let forcing = appliers.first().filter(|_| appliers.iter().all(|applier| applier.forces));
        if let Some(recreator) =
            apply::recreator(object, forcing.map(|applier| applier.name.as_str()))
        {
            findings.iter_mut().for_each(|finding| apply::soften(finding, &recreator));
        }
    }
}

/// Why a document that met no schema is no object at all, if it is not.
fn reason_to_skip(schema: &Resolution, document: Node, role: Role) -> Option<&'static str> {
    match schema {
        Resolution::Missing | Resolution::NotServed if role == Role::TargetedPatch => {
            Some("it is a patch for a kind with no schema")
        }
        Resolution::Missing if !TypeMeta::of(document).group.contains('.') => {
            Some("no cluster can serve its API group")
        }
        Resolution::Missing if role != Role::Resource && document.get("metadata").is_none() => {
            Some("it has neither a schema nor metadata, so it configures some tool")
        }
        _ => None,
    }
}
