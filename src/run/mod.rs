//! One run, from paths to a report.

mod base;
mod conclude;
mod file;
mod fixing;
mod inputs;
mod ledger;
mod object;
mod options;
mod passes;
mod profile;
mod push;
mod rendered;
mod report_scope;
mod tally;
mod trace;
mod workers;

use std::path::Path;
use std::sync::Arc;

pub use fixing::plan_fixes;
pub use options::{Base, BaselineUse, ConfigChoice, Options, Outcome, Progress};
pub(crate) use profile::Profiles;
pub use push::{Push, check_push};
pub(crate) use workers::on_workers;

use self::base::{BaseState, Comparison};
use self::inputs::Inputs;
use self::profile::Profile;
use self::report_scope::ReportScope;
use self::tally::Tally;
use crate::catalog::CrdSet;
use crate::cluster::{crd_names, duplicate_objects};
use crate::config::{Comments, CommentsByPlace};
use crate::deploy::discover::Layout;
use crate::error::Result;
use crate::finding::{Finding, Rule, Severity};
use crate::source::{Files, STDIN, git, paths};

/// What all files of a run share.
struct Run<'a> {
    options: &'a Options,
    files: &'a Arc<dyn Files>,
    layout: Layout,
    base: BaseState,
    focus: ReportScope,
    follows_references: bool,
}

/// Checks the working tree. It writes nothing, except a baseline that `options` asks for.
pub fn check(options: &Options) -> Result<Outcome> {
    on_workers(|| check_here(options))
}

/// [`check`] on the current thread and its pool.
pub(crate) fn check_here(options: &Options) -> Result<Outcome> {
    let disk = options.disk();
    let comparison = match &options.base {
        Some(Base::Revision(name)) => Some(Comparison::with_working_tree(
            name,
            options.exact_base,
            first_place(options),
            &disk,
        )?),
        _ => None,
    };
    check_tree(
        options,
        &(Arc::new(disk) as Arc<dyn Files>),
        comparison.as_ref(),
        ReportScope::Everything,
    )
}

/// The path that says which repository and project a run is about.
fn first_place(options: &Options) -> &Path {
    match options.paths.first() {
        Some(path) if path != Path::new(STDIN) => path,
        Some(_) => options.stdin_filename.as_deref().unwrap_or(Path::new(".")),
        None => Path::new("."),
    }
}

fn check_tree(
    options: &Options,
    files: &Arc<dyn Files>,
    comparison: Option<&Comparison>,
    focus: ReportScope,
) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut profiles = Profiles::new(options, files);
    let project = profiles.project_at(first_place(options))?;
    let mut inputs = inputs::collect(options, &**files, &mut profiles, &mut outcome)?;

    let layout = inputs.layout(&**files);
    if let Some(rendering) = &options.render {
        rendered::substitute(
            rendering,
            files.disk(),
            &mut inputs,
            &layout,
            &options.progress,
            &mut outcome,
        );
    }
    let base = BaseState::read(options, comparison, &inputs, &**files, &layout, &mut outcome)?;
    let follows_references = !matches!(focus, ReportScope::Changes { .. })
        && profiles.any_requests(Rule::DanglingReference);
    let mut run = Run { options, files, layout, base, focus, follows_references };
    let (mut tally, tree) = passes::check_all(&mut run, &inputs);
    run.add_late_findings(&tree, &mut profiles, &mut tally)?;

    outcome.failures.append(&mut tally.failures);
    outcome.trace.append(&mut tally.trace);
    outcome.trace.sort_by(|(one, _), (other, _)| one.cmp(other));
    outcome.notices.extend(run.unrendered_charts(&inputs));
    outcome.notices.extend(tally.filtered_notices());
    outcome.notices.extend(run.absent_submodules(&inputs));
    outcome
        .failures
        .extend(run.found_nothing(&inputs, &tally).filter(|_| outcome.failures.is_empty()));
    conclude::apply_baseline(
        options.baseline,
        &**files,
        profiles.project(project),
        &inputs,
        &mut tally,
        &mut outcome,
    )?;
    for (group, missing) in &tally.missing {
        outcome
            .missing_kinds
            .extend(missing.kinds.iter().map(|kind| (group.clone(), kind.clone())));
    }
    outcome.deny_warnings = profiles.denies_warnings();
    outcome.report = conclude::report(tally, options.keeps_all_findings);
    Ok(outcome)
}

impl Run<'_> {
    /// A finding as the policy grades it, unless the policy or a comment silences it.
    fn admitted(
        &self,
        mut finding: Finding,
        profile: &Profile,
        comments: &mut Comments,
        tally: &mut Tally,
    ) -> Option<Finding> {
        let is_admitted = !comments.covers(&finding) && profile.policy.admit(&mut finding);
        let is_shown = finding.severity > Severity::Info || self.options.verbose;
        tally.ignored += usize::from(is_shown && !is_admitted);
        (is_shown && is_admitted).then_some(finding)
    }

    /// Adds the findings that only the whole run can give.
    fn add_late_findings(
        &self,

        tree: &CrdSet,
        profiles: &mut Profiles,
        tally: &mut Tally,
    ) -> Result<()> {
        let mut late = std::mem::take(&mut tally.late);
        late.append(&mut tally.schema_problems);
        late.append(&mut profiles.of_imports);
        late.extend(std::mem::take(&mut tally.references).dangling());
        late.extend(duplicate_objects::in_kustomizations(
            &self.layout.kustomizations,
            &tally.listed,
            &**self.files,
        ));
        late.extend(crd_names::name_conflicts(&tally.crd_names));
        let sets = profiles.loaded().map(|loaded| &loaded.crds).chain([tree]);
        let of_schemas = sets
            .flat_map(CrdSet::problems)
            .chain(profiles.loaded().flat_map(|loaded| &loaded.findings));
        // A CRD that is checked too has its mistake reported already.
        late.extend(
            of_schemas
                .filter(|finding| !tally.has_errors_in(&finding.location.source.path))
                .cloned()
                .map(|finding| finding.fix(None)),
        );
        late.sort_by(Finding::order);
        let mut comments = CommentsByPlace::default();
        let mut late = late.into_iter().peekable();
        while let Some(path) = late.peek().map(|finding| finding.location.source.path.clone()) {
            let profile = profiles.at(&path)?;
            while let Some(finding) = late.next_if(|finding| finding.location.source.path == path) {
                let comments = comments.around(&finding);
                let admitted = profile
                    .as_ref()
                    .and_then(|profile| self.admitted(finding, profile, comments, tally));
                tally.add(false, admitted.into_iter().collect());
            }
        }
        let warnings = tally.missing_warnings();
        tally.add(false, warnings);
        Ok(())
    }

    fn unrendered_charts(&self, inputs: &Inputs) -> Option<String> {
        let is_chart =
            |input: &&inputs::Input| !input.is_named && input.path.ends_with("Chart.yaml");
        let charts = inputs.files.iter().filter(is_chart).count();
        (charts > 0 && self.options.render.is_none() && matches!(self.focus, ReportScope::Everything)).then(|| {
            let charts = crate::text::counted(charts, "Helm chart");
            format!("the templates of {charts} are not checked; use --render, or `helm template CHART | crdlint -`")
        })
    }

    fn absent_submodules(&self, inputs: &Inputs) -> Option<String> {
        if !matches!(self.focus, ReportScope::Everything) {
            return None;
        }
        let folders = inputs.arguments.iter().filter(|argument| argument.is_folder);
        let absent = folders.flat_map(|folder| git::absent_submodules(&folder.path));
        let absent: Vec<_> = absent.map(|it| paths::relative(&it).display().to_string()).collect();
        (!absent.is_empty()).then(|| {
            format!(
                "a submodule that is not checked out is not checked: {}; run `git submodule update --init`",
                crate::text::listed(absent, "and")
            )
        })
    }

    /// A run that checks nothing must not pass for a clean one.
    fn found_nothing(&self, inputs: &Inputs, tally: &Tally) -> Option<String> {
        let folders = inputs.arguments.iter().filter(|argument| argument.is_folder);
        let folders: Vec<_> = folders.map(|argument| argument.path.display().to_string()).collect();
        let has_errors = tally
            .groups
            .iter()
            .flat_map(|group| &group.findings)
            .any(|finding| finding.severity == Severity::Error);
        let is_empty =
            tally.judged + tally.skipped + tally.ignored == 0 && !has_errors && !folders.is_empty();
        (is_empty && matches!(self.focus, ReportScope::Everything)).then(|| {
            let folders = crate::text::listed(folders, "or");
            format!(
                "found no Kubernetes object in {folders}; --verbose says why each file is skipped"
            )
        })
    }
}
