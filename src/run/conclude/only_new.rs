//! `--only-new`: checks the base too, and leaves out the findings that it already has.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::catalog::lock;
use crate::config::baseline::without_indexes;
use crate::error::Result;
use crate::finding::{Finding, Resource, Rule, Severity};
use crate::run::report_scope::ReportScope;
use crate::run::results::RunResults;
use crate::run::{Base, BaselineUse, Options, Outcome, Run, check_here, stages};
use crate::source::{STDIN, paths};

/// A finding, by what stays the same when its line moves or its file is renamed.
#[derive(PartialEq, Eq, Hash)]
struct Fault {
    rule: Rule,
    severity: Severity,
    resource: Option<Resource>,
    path: String,
    text: String,
}

impl Fault {
    fn of(finding: &Finding) -> Self {
        let Finding { rule, severity, resource, path, location, .. } = finding.clone().concealed();
        match resource {
            // An API group shares one such warning, at whichever of its objects comes first.
            Some(Resource { api_version, .. })
                if rule == Rule::MissingSchema && severity < Severity::Error =>
            {
                let text = api_version.split('/').next().unwrap_or_default().into();
                Self { rule, severity, resource: None, path: String::new(), text }
            }
            resource => Self {
                rule,
                severity,
                resource,
                path: without_indexes(&path.unwrap_or_default()),
                text: location.text().into(),
            },
        }
    }
}

pub fn apply(run: Run, project: &Path, results: &mut RunResults, outcome: &mut Outcome) {
    let Ok(earlier) = check_base(run, project) else {
        return outcome
            .notices
            .push("the base cannot be checked, so every finding counts as new".into());
    };
    let mut files_then: HashMap<_, HashSet<_>> = HashMap::default();
    for finding in &earlier.report.findings {
        files_then.entry(Fault::of(finding)).or_default().insert(&finding.location.source.path);
    }
    let mut files_now: HashMap<_, Vec<PathBuf>> = HashMap::default();
    for finding in results.findings() {
        files_now.entry(Fault::of(finding)).or_default().push(finding.location.source.path.clone());
    }
    // A fault in more files than before has been copied. The files that it was in are likely the old ones.
    let mut old = HashSet::default();
    for (fault, files) in &mut files_now {
        let Some(then) = files_then.get(fault) else { continue };
        let likeness = |file: &PathBuf| then.iter().map(|it| shared_tail(it, file)).max();
        files.sort_by_cached_key(|file| (std::cmp::Reverse(likeness(file)), file.clone()));
        files.dedup();
        old.extend(files.iter().take(then.len()).map(|file| (fault, file)));
    }
    for group in &mut results.groups {
        let before = group.findings.len();
        group.findings.retain(|it| !old.contains(&(&Fault::of(it), &it.location.source.path)));
        results.ignored += before - group.findings.len();
    }
}

fn shared_tail(one: &Path, other: &Path) -> usize {
    one.iter().rev().zip(other.iter().rev()).take_while(|(one, other)| one == other).count()
}

fn check_base(run: Run, project: &Path) -> Result<Outcome> {
    let today = run.options;
    let place = |path: &PathBuf| {
        if path == Path::new(STDIN) { today.stdin_filename.clone() } else { Some(path.clone()) }
    };
    let mut options = Options {
        paths: today.paths.iter().filter_map(place).collect(),
        stdin: None,
        stdin_filename: None,
        base: None,
        only_new: false,
        lists_units: false,
        baseline: BaselineUse::Ignore,
        unsaved: Default::default(),
        keeps_all_findings: true,
        ..today.clone()
    };
    // A folder of manifests is no project of its own, and a fresh import is in no commit.
    let imported = lock::copies_folder(project);
    let with_imports = |mut options: Options| {
        options.crds.extend(run.files.is_folder(&imported).then(|| imported.clone()));
        check_here(&options)
    };
    match (run.comparison, &today.base) {
        // Kustomize and Helm read only real files.
        (Some(comparison), _) if today.render.is_some() => {
            let export = comparison.export()?;
            if options.paths.is_empty() {
                options.paths.push(".".into());
            }
            options
                .paths
                .iter_mut()
                .for_each(|path| *path = export.path_of(&paths::resolved(path)));
            with_imports(options)
        }
        (Some(comparison), _) => stages(Run {
            options: &options,
            files: comparison.files(),
            comparison: None,
            scope: &ReportScope::WholeCommit,
        }),
        (None, Some(Base::Folder(folder))) => {
            with_imports(Options { paths: vec![folder.clone()], ..options })
        }
        (None, _) => Ok(Outcome::default()),
    }
}
