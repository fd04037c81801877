//! Indexes CRDs that are loaded and not checked: those of `--crds`, and imported copies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Crd, CrdSet};
use crate::error::Result;
use crate::finding::{Finding, Findings, Location, Rule};
use crate::source::{self, Entry, Files, Ignored, ReadError, Source};

/// The CRDs at one path, and what is wrong with those that could not be indexed.
#[derive(Default)]
pub struct Loaded {
    pub crds: CrdSet,
    pub findings: Vec<Finding>,
}

/// Indexes a file, a folder or a chart archive.
pub fn load(files: &Arc<dyn Files>, path: &Path) -> Result<Loaded> {
    let entry = files.entry(path).map_err(|error| source::unreadable(path, &error))?;
    let paths = if entry == Entry::Folder {
        // CRDs are often downloaded into a folder that git ignores.
        let listing = files.walk(path, Ignored::Keep);
        if let Some(failure) = listing.failures.into_iter().next() {
            return Err(failure.into());
        }
        listing
            .files
            .into_iter()
            .filter(|path| source::is_manifest_name(path) || source::is_archive(path))
            .collect()
    } else {
        vec![path.to_owned()]
    };
    files.prefetch(&mut paths.iter().map(PathBuf::as_path));
    let indexed: Vec<_> =
        paths.par_iter().map(|path| index(files, path, entry != Entry::Stream)).collect();
    assemble(path, indexed)
}

/// Indexes a text that is in no file.
pub fn load_bytes(name: &Path, bytes: Vec<u8>) -> Result<Loaded> {
    let source = source::decode(name.to_owned(), bytes);
    assemble(name, vec![Ok(index_sources([source], None))])
}

fn assemble(path: &Path, indexed: Vec<Result<(Vec<Crd>, Findings)>>) -> Result<Loaded> {
    let (mut crds, mut findings) = (Vec::new(), Vec::new());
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

fn index(files: &Arc<dyn Files>, path: &Path, can_reread: bool) -> Result<(Vec<Crd>, Findings)> {
    let unreadable = |error| source::unreadable(path, &error);
    let content = files.read(path).map_err(unreadable)?;
    let (contents, home) = if source::is_archive(path) && !source::is_stand_in(&content.bytes) {
        (source::unpack(path, &content.bytes).map_err(unreadable)?, None)
    } else {
        (vec![(path.to_owned(), content.bytes)], can_reread.then_some(files))
    };
    let sources = contents.into_iter().map(|(path, bytes)| {
        let source = source::decode(path, bytes)?;
        Ok(Source { variant: files.variant(), is_outside: content.is_outside, ..source })
    });
    Ok(index_sources(sources, home))
}

fn index_sources(
    sources: impl IntoIterator<Item = std::result::Result<Source, ReadError>>,
    home: Option<&Arc<dyn Files>>,
) -> (Vec<Crd>, Findings) {
    let (mut crds, mut findings) = (Vec::new(), Findings::default());
    for source in sources {
        match source {
            Ok(source) => {
                let source = Arc::new(source);
                let mut problems = Findings::default();
                let found = Crd::all_in(&source, home, &mut problems);
                // A template's first lines read as a CRD's do, and it must not hide a real one.
                let is_templated = !found.is_empty() && is_template(&source);
                for crd in found {
                    match is_templated && crd.definition().is_none() {
                        true => problems.extend(crd.problem().cloned()),
                        false => crds.push(crd),
                    }
                }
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
