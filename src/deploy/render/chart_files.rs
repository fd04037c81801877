//! What Helm would load from a chart's folder. It follows every link, and a template can quote
//! every file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashSet;
use ignore::gitignore::Gitignore;
use tempfile::TempDir;

use super::{chart_message, values_schema};
use crate::deploy::helm::helmignore;
use crate::source::{Disk, MAX_FILE_BYTES, paths};

/// What each entry counts for in a copy, so that a loop of links ends too.
const ENTRY_BYTES: u64 = 4096;

#[derive(Default)]
pub struct ChartFiles {
    folder: PathBuf,
    /// The links that lead out of the repository, and `.git`, where CI keeps its token.
    pub outside: Vec<PathBuf>,
    /// A schema of the chart or of a subchart that makes Helm load another document.
    pub open_schema: Option<PathBuf>,
    /// The files that may hold the text of the chart's own errors.
    pub templates: Vec<PathBuf>,
}

impl ChartFiles {
    pub fn survey(folder: &Path, is_outside: impl Fn(&Path) -> bool) -> Self {
        let mut chart = Self { folder: folder.to_owned(), ..Self::default() };
        let (mut pending, mut seen) = (vec![folder.to_owned()], HashSet::default());
        while let Some(path) = pending.pop() {
            let may_leave = path == folder || path.is_symlink() || is_git_folder(&path);
            if may_leave && is_outside(&path) {
                chart.outside.push(path);
            } else if path.is_dir() {
                if seen.insert(paths::resolved(&path)) {
                    // Helm cannot load what cannot be listed.
                    pending.extend(entries(&path).unwrap_or_default());
                }
            } else {
                chart.add_file(path);
            }
        }
        chart
    }

    fn add_file(&mut self, file: PathBuf) {
        if self.open_schema.is_none() && values_schema::refers_elsewhere(&file) {
            self.open_schema = Some(file.clone());
        }
        if chart_message::may_hold_one(&file) {
            self.templates.push(file);
        }
    }

    /// A copy for Helm to render, if the folder has something outside that the chart can do
    /// without: `.git`, or a link that `.helmignore` names.
    pub fn safe_copy(&self, disk: &Disk) -> Result<Option<TempDir>, String> {
        if self.outside.is_empty() {
            return Ok(None);
        }
        let ignored = helmignore(disk, &self.folder);
        let is_needed = |path: &&PathBuf| {
            !is_git_folder(path)
                && !ignored.matched_path_or_any_parents(path, path.is_dir()).is_ignore()
        };
        if let Some(link) = self.outside.iter().find(is_needed) {
            return Err(format!(
                "{}; if the chart does not need it, list it in .helmignore",
                leads_outside(link)
            ));
        }
        self.copy(&ignored, disk).map(Some).map_err(|error| format!("cannot copy it: {error}"))
    }

    fn copy(&self, ignored: &Gitignore, disk: &Disk) -> io::Result<TempDir> {
        let copy = tempfile::tempdir()?;
        let (mut pending, mut bytes) = (entries(&self.folder)?, 0);
        while let Some(path) = pending.pop() {
            if disk.is_outside(&path) || ignored.matched(&path, path.is_dir()).is_ignore() {
                continue;
            }
            let metadata = fs::metadata(&path)?;
            bytes += metadata.len().max(ENTRY_BYTES);
            if bytes > MAX_FILE_BYTES {
                let limit = MAX_FILE_BYTES >> 20;
                return Err(io::Error::other(format!("it is larger than {limit} MiB")));
            }
            let target =
                copy.path().join(path.strip_prefix(&self.folder).map_err(io::Error::other)?);
            if metadata.is_dir() {
                fs::create_dir(target)?;
                pending.extend(entries(&path)?);
            } else if metadata.is_file() {
                fs::copy(&path, target)?;
            }
        }
        Ok(copy)
    }
}

pub fn leads_outside(path: &Path) -> String {
    let path = paths::relative(path);
    format!("{} leads outside the repository's files, and Helm would read it", path.display())
}

fn is_git_folder(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git")) && path.is_dir()
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries: Vec<_> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    entries.sort();
    Ok(entries)
}
