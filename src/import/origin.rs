//! From what a user types to a source, and from a source to its CRDs.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Request, checkout};
use crate::catalog::lock::Pin;
use crate::catalog::{self, Loaded, projects};
use crate::error::Result;
use crate::finding::{Finding, Severity};
use crate::source::{self, STDIN, paths};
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
        || argument.contains('?')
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
    let (address, query) = argument.split_once('?').unwrap_or((argument, ""));
    // The rest of Kustomize's parameters, such as `timeout`, do not change what is fetched.
    let parameter = |key| query.split('&').find_map(|pair| pair.strip_prefix(key));
    let reference = parameter("ref=").or(parameter("version="));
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
        texts = checkout::read(&url, pin, notes)?;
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

pub fn take(loaded: Loaded, top: &Path, texts: &mut Texts, notes: &mut Vec<String>) -> Result<()> {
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
