//! What each file is, judged by its place among the others.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use crate::deploy::helm::helmignore;
use crate::deploy::kustomize::{self, Graph};
use crate::finding::Findings;
use crate::source::{Files, paths};
use crate::tree::Node;
use crate::yaml;

pub const CHART_FILE: &str = "Chart.yaml";
const KPT_FILE: &str = "Kptfile";

/// A file named in several ways has the role that comes last here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Nothing speaks of the file, so its content decides.
    Unlisted,
    /// A kustomization names it only in a comment.
    SwitchedOff,
    /// A patch that no build applies, so that only its keys and types can be checked.
    UnappliedPatch,
    /// None of ours, for this reason.
    Skipped(&'static str),
    /// A patch or a config that builds read.
    Setting,
    /// A kustomization lists it, so it is meant for a cluster whatever it looks like.
    Resource,
    Kustomization,
}

/// All paths in it are absolute.
#[derive(Default)]
pub struct Layout {
    pub kustomizations: Graph,
    pub charts: HashSet<PathBuf>,
    helmignores: HashMap<PathBuf, Gitignore>,
    roles: HashMap<OsString, Role>,
}

impl Layout {
    /// Reads what says how the `listed` files are used: in them, above the `arguments` that led to
    /// them and, where Kustomize is in use, in the `rest` of the repository, since an overlay lies beside its base.
    pub fn read(
        files: &dyn Files,
        arguments: &[&Path],
        listed: &[&Path],
        rest: &[PathBuf],
    ) -> Self {
        let mut markers: Vec<_> = listed
            .iter()
            .filter(|path| is_marker(path))
            .map(|path| paths::absolute(path))
            .collect();
        let mut searched = HashSet::default();
        for argument in arguments.iter().map(|argument| paths::absolute(argument)) {
            let top = paths::repository_root(&argument);
            let above = argument
                .ancestors()
                .skip(1)
                .take_while(|folder| top.as_ref().is_none_or(|top| folder.starts_with(top)));
            for folder in above.take_while(|folder| searched.insert(folder.to_path_buf())) {
                let candidates = kustomize::FILE_NAMES
                    .into_iter()
                    .chain([CHART_FILE, KPT_FILE])
                    .map(|name| folder.join(name));
                markers.extend(candidates.filter(|path| files.is_file(path)));
            }
        }
        if markers.iter().any(|path| kustomize::is_file_name(path)) {
            markers
                .extend(rest.iter().filter(|path| is_marker(path)).map(|it| paths::absolute(it)));
        }
        markers.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        markers.dedup();

        let named =
            |name: &'static str| markers.iter().filter(move |path| paths::is_called(path, name));
        let charts = named(CHART_FILE).filter_map(|path| Some(path.parent()?.to_owned())).collect();
        let mut layout = Self { charts, ..Self::default() };
        layout.helmignores =
            layout.charts.iter().map(|it| (it.clone(), helmignore(files, it))).collect();
        let starts = markers
            .par_iter()
            .filter(|path| kustomize::is_file_name(path) && layout.chart_role(path).is_none());
        layout.kustomizations = Graph::read(files, starts.cloned().collect());
        let inputs = named(KPT_FILE).flat_map(|path| kpt_inputs(files, path));
        let inputs = inputs.map(|path| (path, Role::Skipped("it is the input of a kpt function")));
        let roles: Vec<_> = layout.kustomizations.roles().collect();
        layout.roles.reserve(roles.len());
        for (path, role) in roles.into_iter().chain(inputs) {
            layout
                .roles
                .entry(path.into())
                .and_modify(|known| *known = role.max(*known))
                .or_insert(role);
        }
        layout
    }

    pub fn role(&self, path: &Path) -> Role {
        if self.roles.is_empty() && self.charts.is_empty() {
            return Role::Unlisted;
        }
        let path = paths::absolute(path);
        let role = self.roles.get(path.as_os_str()).copied().or_else(|| self.chart_role(&path));
        match role {
            None | Some(Role::SwitchedOff) if self.kustomizations.is_unlisted_patch(&path) => {
                Role::UnappliedPatch
            }
            _ => role.unwrap_or(Role::Unlisted),
        }
    }

    /// The nearest chart that holds a file.
    pub fn chart_of<'a>(&self, absolute: &'a Path) -> Option<&'a Path> {
        let mut folders = absolute.ancestors().skip(1).take_while(|_| !self.charts.is_empty());
        folders.find(|folder| self.charts.contains(*folder))
    }

    /// Whether another chart, or a kustomization's `helmCharts`, has the chart in this folder as a part.
    pub fn is_subchart(&self, folder: &Path) -> bool {
        let holder = folder.parent().filter(|it| it.ends_with("charts")).and_then(Path::parent);
        holder.is_some_and(|holder| {
            self.charts.contains(holder)
                || self.kustomizations.iter().any(|it| it.inflates_charts && it.folder() == holder)
        })
    }

    pub fn is_chart_template(&self, absolute: &Path) -> bool {
        self.chart_of(absolute).is_some_and(|chart| absolute.starts_with(chart.join("templates")))
    }

    fn chart_role(&self, absolute: &Path) -> Option<Role> {
        let chart = self.chart_of(absolute)?;
        let inside = absolute.strip_prefix(chart).ok()?;
        let first = inside.iter().next()?.to_str()?;
        Some(Role::Skipped(match first {
            "templates" => "it is a Helm template; --render checks what the chart produces",
            CHART_FILE | "requirements.yaml" => "it describes a Helm chart",
            "ci" | "tests" | "unittests" => "it belongs to a Helm chart's tests",
            _ if first.starts_with("values") => "it holds a Helm chart's values",
            _ if self.helmignores[chart]
                .matched_path_or_any_parents(absolute, false)
                .is_ignore() =>
            {
                "its chart's .helmignore names it"
            }
            _ => return None,
        }))
    }
}

impl Role {
    pub fn holds_whole_objects(self) -> bool {
        matches!(self, Self::Unlisted | Self::SwitchedOff | Self::Resource)
    }
}

fn is_marker(path: &Path) -> bool {
    kustomize::is_file_name(path)
        || paths::is_called(path, CHART_FILE)
        || paths::is_called(path, KPT_FILE)
}

/// The files that a kpt package's functions read.
fn kpt_inputs(files: &dyn Files, kptfile: &Path) -> Vec<PathBuf> {
    let Ok(source) = files.text(kptfile) else { return Vec::new() };
    let documents = yaml::documents(&source, &mut Findings::default());
    let pipelines = documents.iter().filter_map(|document| document.root().get("pipeline"));
    let functions = pipelines.flat_map(Node::fields).flat_map(Node::items);
    let configs = functions.filter_map(|function| function.str_at(&["configPath"]));
    configs.map(|config| paths::normalized(&kptfile.with_file_name(config))).collect()
}
