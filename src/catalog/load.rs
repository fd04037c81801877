//! Indexes CRDs that are loaded and not checked: those of `--crds`, and imported copies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Crd, CrdSet};
use crate::error::Result;
use crate::finding::{Finding, Findings, Location, Rule};
use crate::source::{self, Entry, Files, Ignored, Source, Span};
use crate::yaml;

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
    assemble(name, vec![Ok(index_contents(vec![(name.to_owned(), bytes)], None, None))])
}

fn assemble(path: &Path, indexed: Vec<Result<(Vec<Crd>, Findings)>>) -> Result<Loaded> {
    let (mut crds, mut findings) = (Vec::new(), Vec::new());
    for file in indexed {
        let (found, problems) = file?;
        crds.extend(found);
        findings.extend(problems);
    }
    if crds.is_empty() && findings.is_empty() {
        let location = Location::new(&Arc::new(Source::new(path, "")), Span::default());
        let finding = Finding::warning(
            Rule::UnusableSchema,
            location,
            format!("{} holds no CRD", path.display()),
        );
        findings.push(finding.help("JSON Schemas and OpenAPI dumps go to --schemas"));
    }
    Ok(Loaded { crds: crds.into_iter().collect(), findings })
}

fn index(files: &Arc<dyn Files>, path: &Path, can_reread: bool) -> Result<(Vec<Crd>, Findings)> {
    let unreadable = |error| source::unreadable(path, &error);
    let bytes = files.read(path).map_err(unreadable)?;
    let (contents, home) = if source::is_archive(path) {
        (source::unpack(path, &bytes).map_err(unreadable)?, None)
    } else {
        (vec![(path.to_owned(), bytes)], Some(files).filter(|_| can_reread))
    };
    Ok(index_contents(contents, home, files.variant()))
}

fn index_contents(
    contents: Vec<(PathBuf, Vec<u8>)>,
    home: Option<&Arc<dyn Files>>,
    variant: Option<String>,
) -> (Vec<Crd>, Findings) {
    let (mut crds, mut findings) = (Vec::new(), Findings::default());
    for (path, bytes) in contents {
        match yaml::decode(path, bytes) {
            Ok(source) => {
                let source = Arc::new(Source { variant: variant.clone(), ..source });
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
            Err(finding) => findings.push(*finding),
        }
    }
    (crds, findings)
}

fn is_template(source: &Source) -> bool {
    let in_templates = || source.path.iter().any(|part| part == "templates");
    memchr::memmem::find(source.text.as_bytes(), b"{{").is_some()
        && (in_templates() || crate::discover::is_template(&source.text))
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
