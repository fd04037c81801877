//! An editor or a hook asks about a few files. An Application in no known cluster then need not be
//! built, unless it reaches one of them or may define further units.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::Run;
use super::report_scope::ReportScope;
use super::scan::Scan;
use crate::deploy::discover::Role;
use crate::deploy::follow::Deployment;
use crate::deploy::kustomize::{self, Graph, Kustomization};
use crate::deploy::{Tool, Unit, written};
use crate::source::{self, Files, paths};

/// All paths here are absolute.
pub struct Focus {
    touched: HashSet<PathBuf>,
    /// The kustomizations that build on a touched file.
    reached: HashSet<PathBuf>,
    /// The folders above a file that a push adds, deletes or moves.
    reshaped: HashSet<PathBuf>,
    /// The kustomizations that must be built.
    pub needed: HashSet<PathBuf>,
}

impl Focus {
    /// `None` where any unit may matter.
    pub fn of(run: Run, scan: &Scan) -> Option<Self> {
        let touched: HashSet<_> = match run.scope {
            // A chart may print an Application.
            _ if run.options.render.is_some() || run.scope.reaches_everything() => return None,
            ReportScope::Changes { files, .. } => {
                files.iter().map(|it| paths::absolute(it)).collect()
            }
            ReportScope::Everything if run.options.base.is_none() && !scan.others.is_empty() => {
                scan.inputs.files.iter().map(|input| paths::absolute(&input.path)).collect()
            }
            _ => return None,
        };
        let marked: HashSet<_> =
            scan.marked.iter().map(|source| paths::absolute(&source.path)).collect();
        if marked.is_empty() || marked.iter().any(|file| touched.contains(file)) {
            return None;
        }
        let graph = &scan.layout.kustomizations;
        let reached_by = |files: &mut dyn Iterator<Item = &PathBuf>| -> HashSet<PathBuf> {
            graph
                .reached_by(files.map(PathBuf::as_path))
                .into_iter()
                .map(|it| it.path.clone())
                .collect()
        };
        let reached = reached_by(&mut touched.iter());
        let mut needed = reached_by(&mut marked.iter().chain(&unsearched_resources(run, scan)));
        let leads_to_definitions = |file: &PathBuf| needed.contains(file) || marked.contains(file);
        if let Some(base) = run.comparison
            && (has_links(run, graph)
                || touched
                    .iter()
                    .any(|file| defined_units(base.files(), file, &leads_to_definitions)))
        {
            return None;
        }
        needed.extend(reached.iter().cloned());
        // A file beside a kustomization, such as `.argocd-source.yaml`, may change its unit.
        let folders: HashSet<_> =
            touched.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        needed.extend(
            folders.iter().flat_map(|folder| kustomize::FILE_NAMES.map(|name| folder.join(name))),
        );
        Some(Self { touched, reached, reshaped: reshaped_folders(run), needed })
    }

    /// Whether the touched files bear on which units there are, or on their settings. Then one that
    /// was passed over may matter after all.
    pub fn bears_on_definitions(&self, deployment: &Deployment) -> bool {
        let units = &deployment.units;
        let is_reached =
            |file: &PathBuf| self.touched.contains(file) || self.reached.contains(file);
        let has_reached_input = |unit: &Unit| {
            let inputs = &unit.inputs;
            inputs
                .kustomizations
                .iter()
                .chain(&inputs.manifests)
                .chain(&inputs.ignored)
                .any(is_reached)
                || unit.variable_files.iter().any(|it| is_reached(&paths::absolute(&it.path)))
                || unit.definition.sources().any(|it| is_reached(&paths::absolute(&it.path)))
                || unit.tool == Tool::ApplicationSet
                    && inputs.folders.iter().any(|it| self.reshaped.contains(it))
        };
        let parents: HashSet<_> = units.iter().filter_map(|unit| unit.parent).collect();
        deployment.entry_files.iter().any(is_reached)
            || parents.into_par_iter().any(|parent| has_reached_input(&units[parent]))
    }
}

/// git names a changed file by its real path, under which the graph may not know it.
fn has_links(run: Run, graph: &Graph) -> bool {
    let named =
        graph.iter().flat_map(|it| it.files.iter().map(|(file, _)| file).chain(&it.children));
    named
        .collect::<Vec<_>>()
        .into_par_iter()
        .any(|file| run.files.real_folder(file).as_os_str() != file.as_os_str())
}

/// Whether the base's version of a file had a part in defining units, which today's may no longer show.
fn defined_units(
    base: &dyn Files,
    file: &Path,
    leads_to_definitions: &dyn Fn(&PathBuf) -> bool,
) -> bool {
    let earlier = kustomize::is_file_name(file).then(|| Kustomization::read(base, file)).flatten();
    match earlier {
        Some(earlier) => earlier
            .files
            .iter()
            .map(|(file, _)| file)
            .chain(&earlier.children)
            .any(leads_to_definitions),
        None => {
            source::is_manifest_name(file)
                && base.text(&paths::relative(file)).is_ok_and(|it| written::is_marked(&it.text))
        }
    }
}

/// The files that kustomizations list, and that the scan has not searched for definitions.
fn unsearched_resources(run: Run, scan: &Scan) -> Vec<PathBuf> {
    let is_hidden =
        |file: &Path| file.as_os_str().as_encoded_bytes().windows(2).any(|pair| pair == b"/.");
    let below_top =
        |file| scan.top.as_ref().and_then(|top| paths::below(file, top)).unwrap_or(file);
    let listed = scan.layout.kustomizations.iter().flat_map(|it| &it.files);
    let resources = listed.filter(|(_, role)| *role == Role::Resource).map(|(file, _)| file);
    let unusual = resources.filter(|file| {
        let way = below_top(file);
        !source::is_manifest_name(way)
            || is_hidden(way)
            || way.as_os_str().as_encoded_bytes().starts_with(b".")
    });
    let excluded = scan.inputs.unchecked.iter().map(|file| paths::absolute(file));
    unusual.filter(|file| run.files.is_file(file)).cloned().chain(excluded).collect()
}

fn reshaped_folders(run: Run) -> HashSet<PathBuf> {
    let moved = run.comparison.into_iter().flat_map(|comparison| comparison.added_and_deleted());
    moved.flat_map(|file| Vec::from_iter(file.ancestors().map(Path::to_owned))).collect()
}
