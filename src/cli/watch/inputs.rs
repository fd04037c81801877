//! The paths that a check's result rests on.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashSet;
use notify::RecursiveMode;

use crate::deploy::discover::CHART_FILE;
use crate::run::Options;
use crate::source::{self, SeenPaths, paths};

/// Each path is there as the run spelled it, and with its links followed.
pub struct Inputs<'a> {
    seen: SeenPaths,
    /// The folders on the way to any of those, which may be replaced whole.
    above: HashSet<PathBuf>,
    /// The files that a link leads to or from.
    linked: HashSet<PathBuf>,
    /// The files that crdlint itself writes.
    reports: &'a [PathBuf],
    /// Helm reads any file among a chart's templates.
    renders_charts: bool,
}

impl<'a> Inputs<'a> {
    pub fn new(mut seen: SeenPaths, options: &Options, reports: &'a [PathBuf]) -> Self {
        // Schemas are looked for by their names, and a run that stops early has read nothing yet.
        let named = options.schemas.iter().map(|it| Path::new(it.split("{{").next().unwrap_or(it)));
        seen.walked
            .extend(named.chain(options.paths.iter().map(PathBuf::as_path)).map(paths::absolute));
        let mut linked = HashSet::default();
        for all in [&mut seen.files, &mut seen.listed, &mut seen.walked] {
            let names = all.iter().map(|path| [path.clone(), paths::resolved(path)]);
            let names: Vec<_> = names.filter(|[spelled, real]| spelled != real).flatten().collect();
            linked.extend(names.iter().cloned());
            all.extend(names);
        }
        let all = seen.files.iter().chain(&seen.listed).chain(&seen.walked);
        let above: HashSet<_> = all.flat_map(|path| path.ancestors().skip(1)).collect();
        let above = above.into_iter().map(Path::to_owned).collect();
        Self { seen, above, linked, reports, renders_charts: options.render.is_some() }
    }

    /// Adds what a later check has asked about. The result is all paths, if any is new.
    pub fn add(&mut self, later: SeenPaths) -> Option<SeenPaths> {
        let SeenPaths { files, settings, listed, walked } = &mut self.seen;
        settings.extend(later.settings);
        let mut has_grown = false;
        for (known, more) in [(files, later.files), (listed, later.listed), (walked, later.walked)]
        {
            more.into_iter().for_each(|path| has_grown |= known.insert(path));
        }
        has_grown.then(|| self.seen.clone())
    }

    /// Whether a changed path is still a file of one name, which was read only for its objects.
    pub fn is_plain_manifest(&self, path: &Path) -> bool {
        self.seen.files.contains(path)
            && !self.seen.settings.contains(path)
            && !self.linked.contains(path)
            && path.symlink_metadata().is_ok_and(|it| it.is_file() && !is_hard_linked(&it))
    }

    /// Folders, not files, since an editor replaces the file that it saves.
    pub fn folders(&self) -> Vec<(PathBuf, RecursiveMode)> {
        let is_covered = |folder: &Path| {
            folder.ancestors().any(|it| self.seen.walked.contains(it) && it.is_dir())
        };
        let flat = self.above.iter().chain(&self.seen.listed).filter(|it| !is_covered(it));
        let deep = self
            .seen
            .walked
            .iter()
            .filter(|it| it.is_dir() && !it.parent().is_some_and(is_covered));
        let flat = flat.map(|folder| (folder.clone(), RecursiveMode::NonRecursive));
        flat.chain(deep.map(|folder| (folder.clone(), RecursiveMode::Recursive))).collect()
    }

    pub fn include(&self, path: &Path) -> bool {
        let SeenPaths { files, listed, walked, .. } = &self.seen;
        if self.reports.iter().any(|report| report == path)
            || path.iter().any(|step| step == ".git")
        {
            return false;
        }
        let is_in =
            |folders: &HashSet<PathBuf>| path.parent().is_some_and(|it| folders.contains(it));
        let is_walked = || path.ancestors().any(|folder| walked.contains(folder));
        let is_templates = |folder: &Path| {
            folder.ends_with("templates") && folder.with_file_name(CHART_FILE).is_file()
        };
        [files, listed, walked, &self.above].iter().any(|all| all.contains(path))
            || path.ends_with(".gitignore")
            || self.renders_charts && is_walked() && path.ancestors().any(is_templates)
            || (is_in(listed) || is_walked()) && (source::is_of_interest(path) || path.is_dir())
    }

    /// For a change that came while the check ran, in a folder that was not watched yet.
    pub fn have_changed_since(&self, start: SystemTime) -> bool {
        let now = SystemTime::now();
        let is_later = |file: &Path| {
            file.metadata().and_then(|it| it.modified()).is_ok_and(|it| start < it && it <= now)
        };
        self.seen.files.iter().any(|file| file.is_file() && self.include(file) && is_later(file))
    }
}

#[cfg(unix)]
fn is_hard_linked(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn is_hard_linked(_: &Metadata) -> bool {
    false
}
