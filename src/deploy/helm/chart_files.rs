//! A chart's files in memory, from a folder or an archive, with its packed subcharts unpacked.
//!
//! Upstream: pkg/chart/v2/loader in Helm.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::source::{self, Entry, Files, MAX_FILE_BYTES, paths};

/// By their paths within the chart.
#[derive(Clone, Default)]
pub struct ChartFiles(pub BTreeMap<PathBuf, ChartFile>);

#[derive(Clone)]
pub struct ChartFile {
    pub bytes: Vec<u8>,
    /// Where it lies in the repository, unless it was in an archive.
    pub path: Option<PathBuf>,
}

/// The files that say what a chart is and which values it takes.
pub fn is_description(path: &Path) -> bool {
    let names = ["Chart.yaml", "Chart.lock", "requirements.yaml"];
    // Flux's `valuesFiles` may name any, but they go by such names.
    let is_values =
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"values"))
            && source::is_manifest_name(path);
    is_values || names.iter().any(|name| path.ends_with(name))
}

pub fn helmignore(files: &dyn Files, chart: &Path) -> Gitignore {
    let (mut rules, file) =
        (GitignoreBuilder::new(chart), paths::relative(&chart.join(".helmignore")));
    if let Some(source) =
        files.is_file(&file).then(|| files.text(&file).ok()).flatten().filter(|it| !it.is_outside)
    {
        for line in source.text.lines() {
            // Helm reports a bad pattern itself.
            let _ = rules.add_line(None, line);
        }
    }
    rules.build().unwrap_or_else(|_| Gitignore::empty())
}

impl ChartFiles {
    /// `chart` is the absolute path of a folder or an archive.
    pub fn read(files: &dyn Files, chart: &Path, is_wanted: fn(&Path) -> bool) -> io::Result<Self> {
        let read = |file: &Path| match files.read(&paths::relative(file))? {
            content if content.is_outside => {
                Err(io::Error::other("a link in it leads outside the repository"))
            }
            content => Ok(content.bytes),
        };
        if files.is_file(chart) {
            return Self::of_archive(&read(chart)?, is_wanted);
        }
        let (ignored, mut found) = (helmignore(files, chart), Self::default());
        let (mut pending, mut bytes) = (vec![chart.to_owned()], 0);
        while let Some(folder) = pending.pop() {
            for (name, entry) in files.list(&folder) {
                let path = folder.join(&name);
                let inside = path.strip_prefix(chart).map_err(io::Error::other)?.to_owned();
                let is_subchart = folder.ends_with("charts") && source::is_archive(&path);
                if name == ".git" || ignored.matched(&path, entry == Entry::Folder).is_ignore() {
                    continue;
                } else if entry == Entry::Folder {
                    pending.push(path);
                } else if is_subchart {
                    found.add_subchart(
                        &inside.with_extension(""),
                        Self::of_archive(&read(&path)?, is_wanted)?,
                    );
                } else if is_wanted(&path) && entry == Entry::File {
                    let file =
                        ChartFile { bytes: read(&path)?, path: Some(paths::relative(&path)) };
                    bytes += file.bytes.len() as u64;
                    found.0.insert(inside, file);
                }
                if bytes > MAX_FILE_BYTES {
                    return Err(io::Error::other(format!(
                        "it is larger than {} MiB",
                        MAX_FILE_BYTES >> 20
                    )));
                }
            }
        }
        Ok(found)
    }

    pub fn of_archive(archive: &[u8], is_wanted: fn(&Path) -> bool) -> io::Result<Self> {
        let mut found = Self::default();
        for (path, bytes) in source::unpack_where(Path::new(""), archive, is_wanted)? {
            // The first step is the chart's own name. Helm takes a backslash for a separator.
            let steps = path.components().skip(1).filter(|step| !source::is_archive(step.as_ref()));
            let inside: PathBuf = steps.collect();
            if inside.components().all(|it| matches!(it, Component::Normal(_)))
                && !inside.to_string_lossy().contains('\\')
                && inside != Path::new("")
            {
                found.0.insert(inside, ChartFile { bytes, path: None });
            }
        }
        Ok(found)
    }

    pub fn add_subchart(&mut self, folder: &Path, subchart: Self) {
        self.0.extend(subchart.0.into_iter().map(|(path, file)| (folder.join(path), file)));
    }

    /// The same files give the same bytes.
    pub fn to_archive(&self, is_wanted: impl Fn(&Path) -> bool) -> io::Result<Vec<u8>> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
        for (path, file) in self.0.iter().filter(|(path, _)| is_wanted(path)) {
            let mut header = tar::Header::new_gnu();
            header.set_size(file.bytes.len() as u64);
            header.set_mode(0o644);
            archive.append_data(
                &mut header,
                Path::new("chart").join(path),
                file.bytes.as_slice(),
            )?;
        }
        archive.into_inner()?.finish()
    }

    /// The templates that hold one of the `words`.
    pub fn templates_with<'a>(&'a self, words: &[&str]) -> impl Iterator<Item = &'a Path> {
        let has_word = |file: &ChartFile| {
            words.iter().any(|word| memchr::memmem::find(&file.bytes, word.as_bytes()).is_some())
        };
        let templates =
            self.0.iter().filter(|(path, _)| path.iter().any(|step| step == "templates"));
        templates.filter(move |(_, file)| has_word(file)).map(|(path, _)| path.as_path())
    }

    pub fn digest(&self) -> Vec<u8> {
        let mut hash = Sha256::new();
        for (path, file) in &self.0 {
            hash.update(path.as_os_str().as_encoded_bytes());
            hash.update(Sha256::digest(&file.bytes));
        }
        hash.finalize().to_vec()
    }

    /// Helm reads only real files.
    pub fn write_out(&self) -> io::Result<TempDir> {
        let folder = tempfile::tempdir()?;
        for (inside, file) in &self.0 {
            let path = folder.path().join(inside);
            std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
            std::fs::write(path, &file.bytes)?;
        }
        Ok(folder)
    }
}
