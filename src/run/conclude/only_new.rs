//! `--only-new`: checks the base too, and leaves out the findings that it already has.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::catalog::lock;
use crate::config::baseline::without_indexes;
use crate::error::Result;
use crate::finding::{Finding, Location, Resource, Rule, Severity};
use crate::run::report_scope::ReportScope;
use crate::run::results::RunResults;
use crate::run::{Base, BaselineUse, Options, Outcome, Run, check_here, stages};
use crate::source::{STDIN, paths};

/// A finding, by what stays the same when its line moves or its file is renamed.
#[derive(Clone, PartialEq, Eq, Hash)]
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
    let (then, now) =
        (occurrences(earlier.report.findings.iter()), occurrences(results.findings()));
    let old = old_ones(&now, then);
    for group in &mut results.groups {
        let before = group.findings.len();
        group.findings.retain(|it| !old.contains(&(Fault::of(it), it.location.clone())));
        results.ignored += before - group.findings.len();
    }
}

/// A fault in one place.
struct Occurrence {
    fault: Fault,
    location: Location,
    path: Option<String>,
    units: BTreeSet<(String, Option<String>)>,
}

fn occurrences<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Occurrence> {
    let mut sorted: Vec<_> = findings.collect();
    sorted.sort_by(|one, other| one.order(other));
    let (mut all, mut positions) = (Vec::new(), HashMap::default());
    for finding in sorted {
        let (fault, location) = (Fault::of(finding), finding.location.clone());
        let position = *positions.entry((fault.clone(), location.clone())).or_insert(all.len());
        if position == all.len() {
            all.push(Occurrence {
                fault,
                location,
                path: finding.path.clone(),
                units: BTreeSet::new(),
            });
        }
        all[position]
            .units
            .extend(finding.units.iter().map(|it| (it.name.clone(), it.cluster.clone())));
    }
    all
}

/// Pairs each of the base's occurrences with the likest of today's. One that is left over is a copy,
/// and one that has reached more units is news for those.
fn old_ones(now: &[Occurrence], mut then: Vec<Occurrence>) -> HashSet<(Fault, Location)> {
    type Likeness = fn(&Occurrence) -> (Option<&OsStr>, Option<&String>);
    let likenesses: [Likeness; 3] = [
        |it| (Some(it.location.source.path.as_os_str()), it.path.as_ref()),
        |it| (it.location.source.path.file_name(), it.path.as_ref()),
        |_| (None, None),
    ];
    let (mut unpaired, mut old) = (Vec::from_iter(now), HashSet::default());
    for likeness in likenesses {
        let mut candidates: HashMap<_, Vec<_>> = HashMap::default();
        for (position, earlier) in then.iter().enumerate() {
            candidates
                .entry((earlier.fault.clone(), likeness(earlier)))
                .or_default()
                .push(position);
        }
        let mut paired = HashSet::default();
        unpaired.retain(|today| {
            let Some(position) =
                candidates.get_mut(&(today.fault.clone(), likeness(today))).and_then(Vec::pop)
            else {
                return true;
            };
            paired.insert(position);
            if today.units.len() <= then[position].units.len().max(1) {
                old.insert((today.fault.clone(), today.location.clone()));
            }
            false
        });
        then = then
            .into_iter()
            .enumerate()
            .filter(|(it, _)| !paired.contains(it))
            .map(|(_, left)| left)
            .collect();
    }
    old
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
