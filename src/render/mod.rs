//! `--render`: what Kustomize and Helm make of the checked files, and where each part of it came from.

mod chart_lines;
mod overlay_lines;
mod program;
mod trail;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashSet;

pub use trail::Origins;

use crate::discover::Layout;
use crate::discover::kustomize::{Graph, Kustomization};
use crate::release::Release;
use crate::source::{self, Disk, Source, paths};
use crate::yaml;

const CHART_FILE: &str = "Chart.yaml";
const RELEASE_NAME: &str = "release-name";

/// How tools are run. Only the command line can ask for that, never a file in the repository.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rendering {
    /// Whether Kustomize may fetch remote bases and charts.
    pub allow_remote: bool,
    /// For each overlay or chart.
    pub time_limit: Duration,
}

impl Default for Rendering {
    fn default() -> Self {
        Self { allow_remote: false, time_limit: Duration::from_secs(60) }
    }
}

/// Whether a checked file is where a render starts: a kustomization that no other checked one
/// builds on, or the file that makes a folder a chart. `checked` is absolute.
pub fn is_root(file: &Path, layout: &Layout, checked: &HashSet<PathBuf>) -> bool {
    let (file, graph) = (paths::absolute(file), &layout.kustomizations);
    if let Some(kustomization) = graph.get(&file) {
        let is_built_on = graph
            .above(&file)
            .iter()
            .any(|layer| layer.path != file && checked.contains(&layer.path));
        return !kustomization.is_component && !is_built_on;
    }
    let is_part_of_another = || {
        let holder = file
            .ancestors()
            .nth(2)
            .filter(|folder| folder.ends_with("charts"))
            .and_then(Path::parent);
        holder.is_some_and(|holder| {
            layout.charts.contains(holder)
                || graph.iter().any(|one| one.inflates_charts && one.folder() == holder)
        })
    };
    file.ends_with(CHART_FILE) && !is_part_of_another() && !is_library(&file)
}

fn is_library(chart_file: &Path) -> bool {
    let Ok(source) = source::read(&Disk::default(), chart_file) else { return false };
    yaml::documents(&source, &mut Default::default())
        .iter()
        .any(|chart| chart.root().str_at(&["type"]) == Some("library"))
}

/// The files whose objects a render of `root` gives, absolute.
pub fn covered_by(root: &Path, layout: &Layout, checked: &HashSet<PathBuf>) -> BTreeSet<PathBuf> {
    let root = paths::absolute(root);
    let Some(kustomization) = layout.kustomizations.get(&root) else {
        let crds = root.with_file_name("crds");
        return checked.iter().filter(|file| file.starts_with(&crds)).cloned().collect();
    };
    let layers = layout.kustomizations.below(kustomization).into_iter();
    layers
        .flat_map(|layer| {
            layer
                .files
                .iter()
                .filter(|(_, role)| *role != crate::discover::Role::Unlisted)
                .map(|(path, _)| path)
                .chain([&layer.path])
        })
        .cloned()
        .collect()
}

impl Rendering {
    /// Renders the kustomization or chart whose file is `root`. The text goes by the name `shown`.
    pub fn render(&self, root: &Path, shown: &Path, release: Release) -> Result<Source, String> {
        let root = paths::absolute(root);
        let folder = root.parent().unwrap_or(&root).as_os_str().to_owned();
        let output = if root.ends_with(CHART_FILE) {
            let arguments = [
                RELEASE_NAME.into(),
                folder,
                "--include-crds".into(),
                format!("--kube-version={release}.0").into(),
                format!("--api-versions={}", stable_apis(release)).into(),
            ];
            program::HELM.run(&arguments, self.time_limit, self.allow_remote)
        } else {
            let arguments =
                self.kustomize_flags(&root)?.into_iter().map(OsString::from).chain([folder]);
            program::KUSTOMIZE.run(
                &arguments.collect::<Vec<_>>(),
                self.time_limit,
                self.allow_remote,
            )
        };
        let source =
            source::decode(shown.to_owned(), output?).map_err(|error| error.to_string())?;
        Ok(Source { variant: Some("rendered".into()), ..source })
    }

    fn kustomize_flags(&self, root: &Path) -> Result<Vec<&'static str>, String> {
        let graph = Graph::read(&Disk::new(&[root], &[]), vec![root.to_owned()]);
        if let Some(remote) =
            graph.iter().flat_map(|layer| &layer.remotes).next().filter(|_| !self.allow_remote)
        {
            let (file, line) = (
                remote.source.path.display(),
                remote.source.text[..remote.span.start as usize].matches('\n').count() + 1,
            );
            return Err(format!(
                "{file}:{line} names something remote, which Kustomize would fetch; --allow-remote lets it"
            ));
        }
        let helm = graph.iter().any(|layer| layer.inflates_charts).then_some("--enable-helm");
        Ok(helm
            .into_iter()
            .chain(
                reaches_across_repository(&graph, root)
                    .then_some("--load-restrictor=LoadRestrictionsNone"),
            )
            .collect())
    }
}

/// Offline, Helm knows no kinds and not every group, so a chart that asks for one would fall back
/// to an API that is long gone.
fn stable_apis(release: Release) -> String {
    let stable = crate::builtin::schemas::kinds(release)
        .filter(|(version, _)| !version.contains("alpha") && !version.contains("beta"));
    let names =
        stable.flat_map(|(version, kind)| [version.to_owned(), format!("{version}/{kind}")]);
    names.collect::<Vec<_>>().join(",")
}

/// Flux lets a kustomization name files outside its own folder. That is safe to allow only where
/// all of them are in the repository.
fn reaches_across_repository(graph: &Graph, root: &Path) -> bool {
    let reaches_out = |layer: &Kustomization| {
        layer.files.iter().any(|(file, _)| !file.starts_with(layer.folder()))
    };
    let top = paths::repository_root(root).unwrap_or_else(|| paths::absolute(Path::new(".")));
    let top = dunce::canonicalize(&top).unwrap_or(top);
    let is_inside = |file: &Path| {
        dunce::canonicalize(file)
            .is_ok_and(|file| file.starts_with(&top) && !file.starts_with(top.join(".git")))
    };
    let is_known = |layer: &Kustomization| {
        layer.remotes.is_empty() && layer.files.iter().all(|(file, _)| is_inside(file))
    };
    graph.iter().any(reaches_out) && graph.iter().all(is_known)
}
