//! Follows everything that Kustomize would load for an overlay, before it runs, and refuses what
//! would leave the repository, use the network or run a program.
//!
//! `discover::kustomize` cannot answer this: it passes over what it does not understand, so as to
//! report no false error.

mod entry;
mod helm_charts;
mod plugins;

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use self::entry::{refusal, text, under};
use super::{Difference, Notice};
use crate::deploy::kustomize::FILE_NAMES;
use crate::source::Files;
use crate::source::{Disk, paths};
use crate::tree::{Document, Node};

const OUTSIDE: &str = "leads outside the repository";

/// How `kustomize build` is run for a folder.
#[derive(Default)]
pub struct Plan {
    pub flags: Vec<&'static str>,
    pub notice: Option<Notice>,
    /// Those of the charts that it inflates.
    pub templates: Vec<PathBuf>,
}

/// Fails with the reason why Kustomize must not run.
pub fn plan(folder: &Path, disk: &Disk, allow_remote: bool) -> Result<Plan, String> {
    let mut preflight = Preflight {
        disk,
        allow_remote,
        pending: Vec::new(),
        seen: HashSet::default(),
        inflates_charts: false,
        templates: Vec::new(),
        leaves_its_folder: None,
        fetches: false,
    };
    preflight.visit(paths::resolved(folder), None);
    while let Some(layer) = preflight.pending.pop() {
        preflight.layer(&layer)?;
    }
    let mut plan = Plan { templates: preflight.templates, ..Plan::default() };
    if preflight.inflates_charts {
        plan.flags.push("--enable-helm");
    }
    // Flux allows this. It is safe once every file is known to be in the repository.
    if let Some(place) = preflight.leaves_its_folder
        && !preflight.fetches
    {
        plan.flags.push("--load-restrictor=LoadRestrictionsNone");
        plan.notice = Some(Notice { difference: Difference::LoadRestrictionLifted, place });
    }
    Ok(plan)
}

struct Preflight<'a> {
    disk: &'a Disk,
    allow_remote: bool,
    pending: Vec<Layer>,
    seen: HashSet<Layer>,
    inflates_charts: bool,
    templates: Vec<PathBuf>,
    /// The first place that loads a file from outside its kustomization's folder.
    leaves_its_folder: Option<String>,
    fetches: bool,
}

/// The folder of a kustomization, with links resolved, as Kustomize does before it joins a path.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Layer {
    folder: PathBuf,
    /// The folder of the kustomization whose plugin configs this one builds.
    configures: Option<PathBuf>,
}

enum Target {
    File(PathBuf),
    Folder(PathBuf),
    /// Remote or missing.
    Elsewhere,
}

impl Preflight<'_> {
    fn visit(&mut self, folder: PathBuf, configures: Option<&Path>) {
        let layer = Layer { folder, configures: configures.map(Path::to_owned) };
        if self.seen.insert(layer.clone()) {
            self.pending.push(layer);
        }
    }

    fn layer(&mut self, Layer { folder, configures }: &Layer) -> Result<(), String> {
        for file in kustomization_files(folder) {
            if self.disk.is_outside(&file) {
                return Err(format!("{} {OUTSIDE}", paths::relative(&file).display()));
            }
            self.note_read(&file, folder, || paths::relative(&file).display().to_string());
            for document in self.read(&file)? {
                match configures {
                    Some(user) => self.config_builder(document.root(), folder, user)?,
                    None => self.kustomization(document.root(), folder)?,
                }
            }
        }
        Ok(())
    }

    fn kustomization(&mut self, root: Node, folder: &Path) -> Result<(), String> {
        for entry in under(root, &["resources", "bases", "components"]) {
            if let Target::Folder(base) = self.resource(entry, folder)? {
                self.visit(base, None);
            }
        }
        self.files(root, &["crds", "configurations", "patchesStrategicMerge"], folder)?;
        for entry in under(root, &["patches", "patchesJson6902", "replacements", "openapi"]) {
            match entry.as_str() {
                // Before version 5, `patches` could list files.
                Some(path) => self.file(entry, path, folder)?,
                None => self.files(entry, &["path"], folder)?,
            }
        }
        for generator in under(root, &["configMapGenerator", "secretGenerator"]) {
            self.generator_inputs(generator, folder)?;
        }
        for entry in under(root, &["generators", "transformers", "validators"]) {
            self.plugin(entry, folder)?;
        }
        let charts = under(root, &["helmCharts", "helmChartInflationGenerator"]);
        self.helm_charts(&charts, &under(root, &["helmGlobals"]), folder)
    }

    fn generator_inputs(&mut self, generator: Node, folder: &Path) -> Result<(), String> {
        for entry in under(generator, &["files"]) {
            let text = text(entry)?;
            self.file(entry, text.split_once('=').map_or(text, |(_, path)| path), folder)?;
        }
        self.files(generator, &["envs", "env"], folder)
    }

    /// An entry that Kustomize tries as a file, then as a git address, then as a folder.
    fn resource(&mut self, entry: Node, folder: &Path) -> Result<Target, String> {
        let text = text(entry)?;
        let path = paths::normalized(&folder.join(text));
        if entry::is_http(text) || entry::is_git_address(text) && !path.is_file() {
            self.remote(entry)?;
            return Ok(Target::Elsewhere);
        }
        if !path.is_dir() {
            self.file(entry, text, folder)?;
            return Ok(if path.is_file() { Target::File(path) } else { Target::Elsewhere });
        }
        let base = paths::resolved(&path);
        if self.disk.is_outside(&base) {
            return Err(refusal(entry, OUTSIDE));
        }
        Ok(Target::Folder(base))
    }

    fn files(&mut self, map: Node, keys: &[&str], folder: &Path) -> Result<(), String> {
        under(map, keys).into_iter().try_for_each(|entry| self.file(entry, text(entry)?, folder))
    }

    /// Kustomize takes an HTTP address wherever it takes a file.
    fn file(&mut self, entry: Node, text: &str, folder: &Path) -> Result<(), String> {
        if entry::is_http(text) {
            return self.remote(entry);
        }
        // It drops `link/..` from a relative path, and leaves an absolute one to the system.
        let joined = folder.join(text);
        let path = if Path::new(text).is_absolute() { joined } else { paths::normalized(&joined) };
        if path.exists() && self.disk.is_outside(&path) {
            return Err(refusal(entry, OUTSIDE));
        }
        self.note_read(&path, folder, || entry::place(entry));
        Ok(())
    }

    fn remote(&mut self, entry: Node) -> Result<(), String> {
        let address = text(entry)?.to_ascii_lowercase();
        if address.trim_start_matches("git::").starts_with("file:") {
            return Err(refusal(entry, OUTSIDE));
        }
        if !self.allow_remote {
            let reason =
                "names something remote, which Kustomize would fetch; --allow-remote lets it";
            return Err(refusal(entry, reason));
        }
        self.fetches = true;
        Ok(())
    }

    fn note_read(&mut self, file: &Path, folder: &Path, place: impl FnOnce() -> String) {
        if file.is_file() && !paths::resolved(file).starts_with(folder) {
            self.leaves_its_folder.get_or_insert_with(place);
        }
    }

    fn read(&self, file: &Path) -> Result<Vec<Document>, String> {
        let file = paths::relative(file);
        let source = self.disk.text(&file).map_err(|error| error.to_string())?;
        entry::documents(&source).ok_or_else(|| format!("{} has a syntax error", file.display()))
    }
}

fn kustomization_files(folder: &Path) -> Vec<PathBuf> {
    FILE_NAMES.iter().map(|name| folder.join(name)).filter(|file| file.exists()).collect()
}
