//! Indexes CRDs that are loaded and not checked: those of `--crds`, and imported copies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Crd, CrdSet};
use crate::error::Result;
use crate::finding::{Finding, Findings, Location, Rule};
use crate::source::{self, Disk, Entry, Files, Ignored, ReadError, Source};

/// CRDs differ much in size, so a thread must be able to take over most of what another has left.
const CRD_FILES_PER_TASK: usize = 8;

/// The CRDs at one path, and what is wrong with those that could not be indexed.
#[derive(Default)]
pub struct Loaded {
    pub crds: CrdSet,
    pub findings: Vec<Finding>,
}

/// Indexes a file, a folder or a chart archive.
pub fn load(files: &dyn Files, path: &Path) -> Result<Loaded> {
    let entry = files.entry(path).map_err(|error| source::unreadable(path, &error))?;
    let (paths, links) = if entry == Entry::Folder {
        // CRDs are often downloaded into a folder that git ignores.
        let listing = files.walk(path, Ignored::Keep);
        if let Some(failure) = listing.failures.into_iter().next() {
            return Err(failure.into());
        }
        let is_wanted = |path: &PathBuf| source::is_manifest_name(path) || source::is_archive(path);
        (listing.files.into_iter().filter(is_wanted).collect(), HashSet::from_iter(listing.links))
    } else {
        (vec![path.to_owned()], HashSet::default())
    };
    files.prefetch(&mut paths.iter().map(PathBuf::as_path));
    let index = |path: &PathBuf| match files.disk() {
        _ if source::is_archive(path) => index_archive(files, path),
        disk if entry == Entry::Folder && files.is_on_disk(path) && !links.contains(path) => {
            disk.lend(path, |text| index_file(text, Some(disk)))
        }
        _ => index_file(files.text(path), None),
    };
    let indexed: Vec<_> = paths.par_iter().with_max_len(CRD_FILES_PER_TASK).map(index).collect();
    assemble(path, indexed)
}

/// Indexes a text that is in no file.
pub fn load_bytes(name: &Path, bytes: Vec<u8>) -> Result<Loaded> {
    let source = source::decode(name.to_owned(), bytes).map(Arc::new);
    assemble(name, vec![Ok(index_sources([source], None))])
}

fn assemble(path: &Path, indexed: Vec<Result<(Vec<Crd>, Findings)>>) -> Result<Loaded> {
    let (mut crds, mut findings) = (Vec::with_capacity(indexed.len()), Vec::new());
    for file in indexed {
        let (found, problems) = file?;
        crds.extend(found);
        findings.extend(problems);
    }
    if crds.is_empty() && findings.is_empty() {
        let finding = Finding::warning(
            Rule::UnusableSchema,
            Location::of_file(path),
            format!("{} holds no CRD", path.display()),
        );
        findings.push(finding.help("JSON Schemas and OpenAPI dumps go to --schemas"));
    }
    Ok(Loaded { crds: crds.into_iter().collect(), findings })
}

/// With `disk`, the text is not kept.
fn index_file(
    text: std::result::Result<Arc<Source>, ReadError>,
    disk: Option<&Disk>,
) -> Result<(Vec<Crd>, Findings)> {
    match text {
        Err(ReadError::Io { message, .. }) => Err(message.into()),
        text => Ok(index_sources([text], disk)),
    }
}

fn index_archive(files: &dyn Files, path: &Path) -> Result<(Vec<Crd>, Findings)> {
    let unreadable = |error| source::unreadable(path, &error);
    let content = files.read(path).map_err(unreadable)?;
    let members = if source::is_stand_in(&content.bytes) {
        vec![(path.to_owned(), content.bytes)]
    } else {
        source::unpack(path, &content.bytes).map_err(unreadable)?
    };
    Ok(index_sources(
        members.into_iter().map(|(path, bytes)| {
            let source = source::decode(path, bytes)?;
            Ok(Arc::new(Source {
                variant: files.variant(),
                is_outside: content.is_outside,
                ..source
            }))
        }),
        None,
    ))
}

fn index_sources(
    sources: impl IntoIterator<Item = std::result::Result<Arc<Source>, ReadError>>,
    disk: Option<&Disk>,
) -> (Vec<Crd>, Findings) {
    let (mut crds, mut findings) = (Vec::new(), Findings::default());
    for source in sources {
        match source {
            Ok(source) => {
                let mut problems = Findings::default();
                let mut found = match disk {
                    Some(disk) => Crd::all_on_disk(&source, disk, &mut problems),
                    None => Crd::all_in(&source, &mut problems),
                };
                // A template's first lines read as a CRD's do, and it must not hide a real one.
                if !found.is_empty() && is_template(&source) {
                    found.retain(|crd| {
                        let is_usable = crd.definition().is_some();
                        problems.extend(crd.problem().cloned());
                        is_usable
                    });
                }
                crds.reserve_exact(found.len());
                crds.extend(found);
                findings.extend(problems.into_iter().map(excuse_template));
            }
            Err(ReadError::Filtered { path, state }) => {
                let message = format!("the file is {state}, so no CRD in it is used");
                findings.push(Finding::warning(
                    Rule::UnusableSchema,
                    Location::of_file(&path),
                    message,
                ));
            }
            Err(error) => findings.extend(Finding::of_unreadable(&error)),
        }
    }
    (crds, findings)
}

fn is_template(source: &Source) -> bool {
    let in_templates = || source.path.iter().any(|part| part == "templates");
    memchr::memmem::find(source.text.as_bytes(), b"{{").is_some()
        && (in_templates() || crate::yaml::is_template(&source.text))
}

/// A chart's template is not broken, but it is no CRD until Helm has rendered it.
fn excuse_template(finding: Finding) -> Finding {
    let source = &finding.location.source;
    if !is_template(source) {
        return finding;
    }
    Finding::warning(
        Rule::UnusableSchema,
        finding.location,
        "this CRD is a Helm template, so it cannot be used as it is",
    )
    .help("render it: helm template CHART --include-crds | crdlint import -")
}
