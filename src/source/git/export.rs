//! A commit as files, for programs that read only those.

use std::path::Path;
use std::{fs, io};

use super::Revision;
use crate::source::{Entry, Files, Ignored, is_archive, paths};

impl Revision {
    /// Copies the commit into an empty folder. A link becomes what it leads to, and a chart gets
    /// the dependencies that Helm has downloaded beside it on disk.
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        // The marker makes the copy a repository of its own, wherever it lies.
        fs::create_dir(folder.join(".git"))?;
        let copy = |files: &dyn Files, path: &Path| {
            let Ok(inside) = path.strip_prefix(self.root()) else { return Ok(()) };
            let content = files.read(path)?;
            if content.is_outside {
                return Ok(());
            }
            let path = folder.join(inside);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, content.bytes)
        };
        for path in self.all_paths().iter().map(|path| paths::normalized(path)) {
            if path.ends_with("Chart.yaml") {
                for file in self.disk().walk(&path.with_file_name("charts"), Ignored::Keep).files {
                    if is_archive(&file) && !self.is_file(&file) {
                        copy(self.disk(), &file)?;
                    }
                }
            }
            match self.entry(&path) {
                Ok(Entry::File) => copy(self, &path)?,
                Ok(Entry::Folder) => {
                    let files = self.walk(&path, Ignored::Keep).files;
                    files.iter().try_for_each(|file| copy(self, file))?;
                }
                Ok(Entry::Stream) | Err(_) => {}
            }
        }
        Ok(())
    }
}
