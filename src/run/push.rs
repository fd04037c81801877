//! Judges a commit's content against an earlier commit, reporting only on what changed.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::index::base::Comparison;
use super::report_scope::ReportScope;
use super::scan::{controllers, rules};
use super::{Options, Outcome, Run, stages};
use crate::catalog;
use crate::deploy::kustomize;
use crate::error::Result;
use crate::finding::{Finding, Severity};
use crate::report::Report;
use crate::source::{self, Files, ReadOnce, Repository, Revision, Source, paths};
use crate::workers::on_workers;

/// A commit on its way to a remote.
#[derive(Clone, Debug)]
pub struct Push {
    /// The branch or tag that it goes to, where that is known.
    pub target: Option<String>,
    pub commit: String,
    /// What the remote has of it. `None` for a first push.
    pub base: Option<String>,
    /// Where it leaves the default branch, unless that is its target.
    pub branch_point: Option<String>,
}

pub fn check_push(options: &Options, repository: &Repository, push: &Push) -> Result<Outcome> {
    let mut outcome = check_against(options, repository, push, push.base.as_ref())?;
    let branch_point = push.branch_point.as_ref().filter(|it| Some(*it) != push.base.as_ref());
    let is_deployed = push.target.as_ref().is_some_and(|it| outcome.followed_branches.contains(it));
    if branch_point.is_some()
        && !is_deployed
        && push.base.is_some()
        && outcome.report.summary.errors > 0
    {
        let of_branch = check_against(options, repository, push, branch_point)?;
        if of_branch.failures.is_empty() {
            keep_errors_of_branch(&mut outcome.report, &of_branch.report);
        }
    }
    Ok(outcome)
}

/// A branch's earlier commits have likely reached no cluster, and what it takes from the default
/// branch is not its doing. So an error stops the push only if the branch as a whole has it.
fn keep_errors_of_branch(report: &mut Report, of_branch: &Report) {
    let key = |finding: &Finding| (finding.rule, finding.location.clone());
    let errors = of_branch.findings.iter().filter(|it| it.severity == Severity::Error);
    let standing: HashSet<_> = errors.map(key).collect();
    let summary = &mut report.summary;
    let mut invalid = HashSet::default();
    for finding in report.findings.iter_mut().filter(|it| it.severity == Severity::Error) {
        if standing.contains(&key(finding)) {
            invalid.extend(
                finding.resource.clone().map(|it| (it, finding.location.source.path.clone())),
            );
        } else {
            finding.downgrade("compared with the default branch, this branch does not bring this about; it matters only if a cluster follows the branch");
            (summary.errors, summary.warnings) = (summary.errors - 1, summary.warnings + 1);
        }
    }
    let mended = summary.invalid.saturating_sub(invalid.len());
    (summary.invalid, summary.valid) = (summary.invalid - mended, summary.valid + mended);
}

fn check_against(
    options: &Options,
    repository: &Repository,
    push: &Push,
    base: Option<&String>,
) -> Result<Outcome> {
    let mut options = Options { paths: vec![paths::relative(&repository.root)], ..options.clone() };
    let disk = options.disk();
    let open = || {
        let label = match &push.target {
            Some(target) => format!("pushed to {target}"),
            None => format!("commit {:.7}", push.commit),
        };
        Revision::open(repository, &push.commit, label, &disk).map(ReadOnce::new)
    };
    on_workers(|| {
        let Some(base) = base else {
            let (files, scope) = (&open()?, &ReportScope::WholeCommit);
            return stages(Run { options: &options, files, comparison: None, scope });
        };
        let (files, comparison) =
            rayon::join(open, || Comparison::new(repository, base, Some(&push.commit), &disk));
        let files = files?;
        let comparison = comparison?.sharing_blobs_with(files.inner());
        // A walk of a commit leaves its submodules out.
        let moved = comparison.changes.moved_submodules.iter();
        options.paths.extend(moved.map(|folder| paths::relative(&repository.root.join(folder))));
        let Some(scope) = &scope_of(&options, repository, &comparison, &files)? else {
            return Ok(Outcome { notices: comparison.notices(), ..Outcome::default() });
        };
        stages(Run { options: &options, files: &files, comparison: Some(&comparison), scope })
    })
}

/// `None` where the push touches no manifest.
fn scope_of(
    options: &Options,
    repository: &Repository,
    comparison: &Comparison,
    files: &dyn Files,
) -> Result<Option<ReportScope>> {
    let place = |key: &Path| paths::relative(&repository.root.join(key));
    let all =
        comparison.changes.files.iter().flat_map(|change| change.old.iter().chain(&change.new));
    let all: HashSet<_> = all.map(|key| place(key)).collect();
    let changed = comparison
        .changes
        .files
        .iter()
        .filter_map(|change| Some((change.old.as_deref(), place(change.new.as_deref()?))));
    let changed: Vec<_> = changed.filter(|(_, path)| source::is_of_interest(path)).collect();
    // A kustomization may name a file of any sort.
    let has_kustomization = || {
        files
            .walk(&place("".as_ref()), source::Ignored::Skip)
            .files
            .iter()
            .any(|path| kustomize::is_file_name(path))
    };
    // A deleted manifest may be the last of a folder that a unit applies.
    let bears_on_units =
        all.iter().any(|path| source::is_manifest_name(path) || path.ends_with(".sourceignore"));
    // So may a chart's template.
    let may_be_rendered = options.render.is_some() && !all.is_empty();
    if changed.is_empty()
        && !may_be_rendered
        && !bears_on_units
        && (all.is_empty() || !has_kustomization())
    {
        return Ok(None);
    }
    files.prefetch(&mut changed.iter().map(|(_, path)| path.as_path()));
    let mut kinds = HashSet::default();
    for (old, path) in &changed {
        // What cannot be read is reported by the file's own check.
        if let Ok(new) = files.text(path)
            && catalog::mentions_crd(&new.text)
        {
            let old = old.map(|key| comparison.read(key)).transpose()?.flatten();
            kinds.extend(catalog::changed_kinds(&new, old.as_ref()));
        }
    }
    let has_policies = bears_on_policies(&all, comparison, files, &place("".as_ref()));
    Ok(Some(ReportScope::Changes { files: all, kinds, has_policies }))
}

/// Whether the changed files hold or held a rule, or what the repository's rules may read.
fn bears_on_policies(
    changed: &HashSet<PathBuf>,
    comparison: &Comparison,
    files: &dyn Files,
    top: &Path,
) -> bool {
    let manifests =
        || changed.iter().map(PathBuf::as_path).filter(|path| source::is_manifest_name(path));
    comparison.files().prefetch(&mut manifests());
    let texts: Vec<_> = manifests()
        .flat_map(|path| [files.text(path), comparison.files().text(path)])
        .flatten()
        .collect();
    if texts.iter().any(|source| rules::are_mentioned(&source.text)) {
        return true;
    }
    // What a build holds is compared with the base's build in any case.
    let is_loose = |file: &Path| {
        !kustomize::FILE_NAMES.iter().any(|name| files.is_file(&file.with_file_name(name)))
    };
    let may_be_read = |source: &Source| {
        ["kind: Namespace", "kind: ConfigMap"].iter().any(|it| source.text.contains(it))
            && is_loose(&source.path)
    };
    texts.iter().any(|source| may_be_read(source)) && {
        let listed = files.walk(top, source::Ignored::Skip).files;
        controllers::marked_among(listed.iter(), files, |path| files.manifest(path))
            .iter()
            .any(|source| rules::are_mentioned(&source.text))
    }
}
