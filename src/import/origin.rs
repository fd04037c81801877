//! From what a user types to a source, and from a source to its CRDs.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::{Request, git};
use crate::catalog::lock::Pin;
use crate::catalog::{self, Loaded, projects};
use crate::error::Result;
use crate::finding::{Finding, Severity};
use crate::source::{self, Disk, STDIN, paths};
use crate::text;

/// The text of each CRD, by group and kind.
pub type Texts = BTreeMap<(String, String), String>;

/// The sources that one argument names, none of them fetched yet.
pub fn parse(argument: &str, request: &Request, root: &Path) -> Result<Vec<Pin>> {
    let path = Path::new(argument);
    let (name, version) =
        argument.split_once('@').map_or((argument, None), |(name, version)| (name, Some(version)));
    let known = projects::named(name);
    let has_git_options = request.reference.is_some() || !request.paths.is_empty();
    if argument == STDIN {
        Ok(vec![Pin { name: STDIN.into(), ..Pin::default() }])
    } else if !known.is_empty() {
        // A folder may share a project's name; `./name` means the folder.
        of_projects(&known, version.map(str::to_owned).or(request.reference.clone()))
    } else if path.exists() && !has_git_options && !argument.ends_with(".git") {
        let absolute = paths::absolute(path);
        let inside = absolute.strip_prefix(root).map(|inside| Path::new(".").join(inside));
        let name =
            inside.unwrap_or(absolute).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Ok(vec![Pin { name, ..Pin::default() }])
    } else if path.exists()
        || argument.contains("://")
        || argument.contains('@') && argument.contains(':')
        || argument.contains("?ref=")
    {
        Ok(vec![of_address(argument, request)?])
    } else {
        let advice = match text::nearest(name, projects::names()) {
            Some(nearest) => format!("did you mean `{}`?", nearest.word),
            None => "`crdlint import --list` names the projects".into(),
        };
        Err(format!("`{argument}` is no file, git address or known project; {advice}").into())
    }
}

pub fn of_projects(known: &[&projects::Project], reference: Option<String>) -> Result<Vec<Pin>> {
    if known.len() > 1 && reference.is_some() {
        let names = text::listed(known.iter().map(|project| project.name.clone()), "and");
        return Err(
            format!("each of {names} has releases of its own, so give a version for each").into()
        );
    }
    let pin = |project: &&projects::Project| Pin {
        name: project.name.clone(),
        git: Some(project.git.clone()),
        paths: project.paths.clone(),
        reference: reference.clone(),
        ..Pin::default()
    };
    Ok(known.iter().map(pin).collect())
}

/// `URL//PATH?ref=REF`, as Kustomize writes it, or a plain address with `--path` and `--ref`.
fn of_address(argument: &str, request: &Request) -> Result<Pin> {
    let (address, reference) = argument
        .split_once("?ref=")
        .map_or((argument, None), |(address, reference)| (address, Some(reference)));
    let after_scheme = address.find("://").map_or(0, |start| start + "://".len()) + 1;
    let split = address
        .get(after_scheme..)
        .and_then(|rest| rest.find("//"))
        .map(|offset| after_scheme + offset);
    let (url, path) = split.map_or((address, None), |split| {
        (&address[..split], Some(address[split + 2..].to_owned()))
    });
    if source::is_manifest_name(Path::new(url)) || source::is_archive(Path::new(url)) {
        return Err(format!("crdlint fetches only through git; for a single file, run `curl -L {url} | crdlint import -`").into());
    }
    if url.split_once("://").is_some_and(|(scheme, rest)| {
        scheme.starts_with("http") && rest.split('/').next().is_some_and(|host| host.contains('@'))
    }) {
        return Err(String::from("the address holds credentials, which would end up in the lock file; use a git credential helper").into());
    }
    let url = if Path::new(url).exists() {
        paths::absolute(Path::new(url)).display().to_string()
    } else {
        url.to_owned()
    };
    let paths: Vec<_> = path
        .into_iter()
        .chain(request.paths.clone())
        .map(|path| {
            paths::normalized(Path::new(path.trim_matches('/')))
                .to_string_lossy()
                .replace('\\', "/")
        })
        .collect();
    let paths: Vec<_> = paths.into_iter().filter(|path| !path.is_empty()).collect();
    let reference = reference.map(str::to_owned).or(request.reference.clone());
    let name = if paths.is_empty() { url.clone() } else { format!("{url}//{}", paths.join(",")) };
    Ok(Pin { name, git: Some(url), paths, reference, ..Pin::default() })
}

/// Reads a source at its pinned commit, or else at its ref, which it then pins.
pub fn fetch(
    pin: &mut Pin,
    request: &Request,
    root: &Path,
    notes: &mut Vec<String>,
) -> Result<Texts> {
    let mut texts = Texts::new();
    if let Some(url) = pin.git.clone() {
        if let Some(path) = pin.paths.iter().find(|path| {
            !Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
        }) {
            return Err(format!("the path `{path}` leads out of the repository").into());
        }
        if pin.reference.is_none() && pin.commit.is_none() && !projects::named(&pin.name).is_empty()
        {
            pin.reference = git::newest_release(&url, "")?;
        }
        let checkout = checkout(&url, pin)?;
        let top = checkout.folder.path();
        let disk = Disk::new(&[], &[top]);
        let places: Vec<PathBuf> = if pin.paths.is_empty() {
            vec![top.into()]
        } else {
            pin.paths.iter().map(|path| top.join(path)).collect()
        };
        for place in places.iter().filter(|place| place.exists()) {
            take(catalog::load(&disk, place)?, top, &mut texts, notes)?;
        }
        for project in projects::named(&pin.name) {
            for ((_, kind), text) in &mut texts {
                project.widened(kind, text).into_iter().for_each(|widened| *text = widened);
            }
        }
        pin.commit = Some(checkout.commit);
    } else if pin.name == STDIN {
        take(
            catalog::load_bytes(Path::new("<stdin>"), request.stdin.clone().unwrap_or_default())?,
            root,
            &mut texts,
            notes,
        )?;
    } else {
        let disk = request.disk(root);
        take(
            catalog::load(&disk, &paths::relative(&root.join(&pin.name)))?,
            root,
            &mut texts,
            notes,
        )?;
    }
    if texts.is_empty() {
        let reasons: String = notes.drain(..).take(3).map(|note| format!("\n{note}")).collect();
        return Err(format!("found no CRD in {}{reasons}", pin.name).into());
    }
    Ok(texts)
}

/// A chart's version is often its project's tag without the `v`.
fn checkout(url: &str, pin: &mut Pin) -> Result<git::Checkout> {
    let revision = pin.commit.as_deref().or(pin.reference.as_deref()).unwrap_or("HEAD").to_owned();
    git::checkout(url, &revision, &pin.paths).or_else(|error| {
        let tag = format!("v{revision}");
        let is_bare = git::release(&tag).is_some_and(|(prefix, _)| prefix.is_empty());
        let found = is_bare.then(|| git::checkout(url, &tag, &pin.paths).ok()).flatten();
        found.inspect(|_| pin.reference = Some(tag)).ok_or(error)
    })
}

fn take(loaded: Loaded, top: &Path, texts: &mut Texts, notes: &mut Vec<String>) -> Result<()> {
    let shown = |path: &Path| path.strip_prefix(top).unwrap_or(path).display().to_string();
    let is_empty = loaded.crds.is_empty();
    for finding in loaded.findings.into_iter().map(Finding::concealed) {
        if finding.severity == Severity::Error {
            return Err(finding.into());
        }
        if !is_empty || !finding.location.source.text.is_empty() {
            notes.push(format!(
                "{}: {}; {}",
                shown(&finding.location.source.path),
                finding.message,
                finding.help.unwrap_or_default()
            ));
        }
    }
    let mut crds: Vec<_> = loaded.crds.iter().collect();
    crds.sort_by_key(|crd| (crd.path(), &crd.group, &crd.kind));
    let mut first_paths = BTreeMap::new();
    for crd in crds {
        let (key, text) = ((crd.group.clone(), crd.kind.clone()), crd.text()?);
        let first = *first_paths.entry(key.clone()).or_insert(crd.path());
        if *texts.entry(key).or_insert_with(|| text.clone()) != text && first != crd.path() {
            notes.push(format!(
                "{} is defined in {} and again in {}; the first is taken",
                crd.kind,
                shown(first),
                shown(crd.path())
            ));
        }
    }
    Ok(())
}
