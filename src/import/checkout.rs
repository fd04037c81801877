//! The CRDs of a git source. For a known project, they are those that its installs have.

use std::path::{Component, Path};

use serde_json::Value as Json;

use super::origin::{Texts, take};
use super::{aggregated, git};
use crate::catalog::lock::Pin;
use crate::catalog::projects::{self, Project};
use crate::catalog::{self, Loaded};
use crate::deploy::kustomize::{Builder, FILE_NAMES};
use crate::error::Result;
use crate::finding::Severity;
use crate::source::{Disk, Files};
use crate::tree::Document;

/// Reads a source at its pinned commit, or else at its ref, which it then pins.
pub fn read(url: &str, pin: &mut Pin, notes: &mut Vec<String>) -> Result<Texts> {
    let project = projects::all().find(|project| project.name == pin.name);
    if let Some(project) = project.filter(|_| pin.commit.is_none()) {
        if pin.reference.is_none() {
            pin.reference = newest(url, project)?;
        }
        let release = pin.reference.as_deref().and_then(git::release);
        pin.paths = project.paths_in(release.map(|(_, numbers)| numbers)).to_vec();
    }
    let stays_inside =
        |path: &&String| Path::new(path).components().all(|it| matches!(it, Component::Normal(_)));
    if let Some(path) = pin.paths.iter().find(|path| !stays_inside(path)) {
        return Err(format!("the path `{path}` leads out of the repository").into());
    }
    let checkout = check_out(url, pin, project.map_or("", |project| &project.ref_prefix))?;
    let top = checkout.folder.path();
    let (disk, mut texts) = (Disk::new(&[], &[top]), Texts::new());
    let places = checkout.paths.iter().map(|path| top.join(path));
    for place in places.chain(pin.paths.is_empty().then(|| top.into())).filter(|it| it.exists()) {
        let loaded = match project {
            Some(project) => load_as_installed(project, &disk, &place)?,
            None => catalog::load(&disk, &place)?,
        };
        take(loaded, top, &mut texts, notes)?;
    }
    for ((_, kind), text) in &mut texts {
        if let Some(widened) = project.and_then(|project| project.widened(kind, text)) {
            *text = widened;
        }
    }
    pin.commit = Some(checkout.commit);
    Ok(texts)
}

fn newest(url: &str, project: &Project) -> Result<Option<String>> {
    match &project.branch {
        Some(branch) => Ok(Some(branch.clone())),
        None => git::newest_release(url, &project.ref_prefix),
    }
}

/// A version is often its project's tag without the `v`, or without a prefix.
fn check_out(url: &str, pin: &mut Pin, prefix: &str) -> Result<git::Checkout> {
    let revision = pin.commit.as_deref().or(pin.reference.as_deref()).unwrap_or("HEAD").to_owned();
    let error = match git::checkout(url, &revision, &pin.paths) {
        Ok(checkout) => return Ok(checkout),
        Err(error) => error,
    };
    let version = revision.trim_start_matches('v');
    if version.contains('.') && version.starts_with(|c: char| c.is_ascii_digit()) {
        let spellings = [format!("{prefix}v{version}"), format!("{prefix}{version}")];
        for spelling in spellings.into_iter().filter(|spelling| *spelling != revision) {
            if let Ok(checkout) = git::checkout(url, &spelling, &pin.paths) {
                pin.reference = Some(spelling);
                return Ok(checkout);
            }
        }
    }
    Err(error)
}

fn load_as_installed(project: &Project, disk: &Disk, place: &Path) -> Result<Loaded> {
    if project.openapi.as_ref().is_some_and(|file| place.ends_with(file)) {
        let openapi: Json = serde_json::from_str(&disk.text(place)?.text)
            .map_err(|error| format!("the OpenAPI file of {} is no JSON: {error}", project.name))?;
        let crds = project.aggregated.iter().flat_map(|api| aggregated::crds(api, &openapi));
        return load_texts(place, crds.map(|crd| Document::supplied(&crd).root().to_yaml()));
    }
    let kustomization = place.join(FILE_NAMES[0]);
    if project.kustomize && disk.is_file(&kustomization) {
        let build = Builder::new(disk).build(&kustomization);
        if let Some(error) = build.findings.iter().find(|it| it.severity == Severity::Error) {
            return Err(error.clone().into());
        }
        return load_texts(place, build.objects.iter().map(|it| it.document.root().to_yaml()));
    }
    let Loaded { crds, findings } = catalog::load(disk, place)?;
    let is_variant = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        project.skip.iter().any(|word| name.contains(word))
    };
    Ok(Loaded { crds: crds.into_crds().filter(|crd| !is_variant(crd.path())).collect(), findings })
}

fn load_texts(place: &Path, texts: impl Iterator<Item = String>) -> Result<Loaded> {
    catalog::load_bytes(place, texts.collect::<Vec<_>>().join("---\n").into_bytes())
}
