//! The settings of `helmCharts`, which Kustomize passes to Helm unchecked. The older
//! `helmChartInflationGenerator` has other names for them.

use std::path::{Component, Path, PathBuf};

use super::Preflight;
use super::entry::{self, refusal, text, under};
use crate::deploy::render::chart_files::{self, ChartFiles};
use crate::source::paths;
use crate::tree::Node;

const NAME: [&str; 2] = ["name", "chartName"];
const VERSION: [&str; 2] = ["version", "chartVersion"];
const REPO: [&str; 2] = ["repo", "chartRepoUrl"];
const VALUES_FILE: [&str; 2] = ["valuesFile", "values"];
const OTHER_ARGUMENTS: [&str; 5] =
    ["releaseName", "namespace", "nameTemplate", "kubeVersion", "apiVersions"];

impl Preflight<'_> {
    /// `globals` are the maps besides the charts' own that may set `chartHome` or `configHome`.
    pub(super) fn helm_charts(
        &mut self,
        charts: &[Node],
        globals: &[Node],
        folder: &Path,
    ) -> Result<(), String> {
        let mut homes = Vec::new();
        for settings in globals.iter().chain(charts) {
            if let Some(home) = under(*settings, &["configHome", "helmHome"]).first() {
                return Err(refusal(
                    *home,
                    "sets Helm's home, whose plugins it would run; remove it",
                ));
            }
            for home in under(*settings, &["chartHome"]) {
                homes.push(folder.join(text(home)?));
            }
        }
        if homes.is_empty() {
            homes.push(folder.join("charts"));
        }
        homes.sort();
        homes.dedup();
        for chart in charts {
            self.inflates_charts = true;
            check_arguments(*chart)?;
            for repo in under(*chart, &REPO) {
                self.remote(repo)?;
            }
            self.values_files(*chart, folder)?;
            for home in &homes {
                for place in chart_folders(*chart, home)? {
                    // Kustomize makes a missing folder only to unpack a remote chart there.
                    if !place.exists() && under(*chart, &REPO).is_empty() {
                        continue;
                    }
                    self.chart(&place)?;
                    self.default_values(*chart, &place, folder);
                }
            }
        }
        Ok(())
    }

    fn values_files(&mut self, chart: Node, folder: &Path) -> Result<(), String> {
        for values in under(chart, &VALUES_FILE) {
            self.file(values, text(values)?, folder)?;
        }
        for values in under(chart, &["additionalValuesFiles"]) {
            // Helm gets it joined to the folder, even if it is absolute.
            let joined = format!("{}/{}", folder.display(), text(values)?);
            if joined.contains(',') {
                return Err(refusal(values, "has a comma in its path, where Helm would split it"));
            }
            self.file(values, text(values)?, folder)?;
            self.file(values, &joined, folder)?;
        }
        Ok(())
    }

    /// Kustomize itself loads a chart's own values, unless others are named. No entry names them,
    /// so only a link is a reason to let it leave the folder.
    fn default_values(&mut self, chart: Node, place: &Path, folder: &Path) {
        if place.starts_with(folder) && under(chart, &VALUES_FILE).is_empty() {
            self.note_read(&place.join("values.yaml"), folder, || entry::place(chart));
        }
    }

    fn chart(&mut self, chart: &Path) -> Result<(), String> {
        let files = ChartFiles::survey(chart, |path| self.disk.is_outside(path));
        if let Some(path) = files.outside.first() {
            return Err(format!("{}; remove it from the chart", chart_files::leads_outside(path)));
        }
        if let Some(schema) = files.open_schema
            && !self.allow_remote
        {
            return Err(format!(
                "{} may refer to a schema that Helm would fetch; --allow-remote lets it",
                paths::relative(&schema).display()
            ));
        }
        self.templates.extend(files.templates);
        Ok(())
    }
}

fn check_arguments(chart: Node) -> Result<(), String> {
    for argument in under(chart, &[&NAME[..], &VERSION, &REPO, &OTHER_ARGUMENTS].concat()) {
        if argument.as_str().unwrap_or(argument.raw()).starts_with('-') {
            return Err(refusal(argument, "starts with a dash, so Helm may take it for an option"));
        }
    }
    for name in under(chart, &NAME) {
        // Kustomize writes the values to a temporary file of this name.
        let climbs = Path::new(text(name)?).components().any(|step| step == Component::ParentDir);
        if climbs || text(name)?.contains(',') {
            return Err(refusal(name, "is no name of a chart; put its folder in `chartHome`"));
        }
    }
    for template in under(chart, &["nameTemplate"]) {
        if may_look_around(text(template)?) {
            return Err(refusal(template, "may read the environment or look up a host"));
        }
    }
    Ok(())
}

/// Unlike a chart's templates, a name's template may call these functions.
fn may_look_around(template: &str) -> bool {
    let actions = template.split_once("{{").map_or("", |(_, actions)| actions);
    // No call stands next to a dash, so `{{ … }}-env` is text.
    let mut words = actions.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.any(|word| matches!(word, "env" | "expandenv" | "getHostByName"))
}

/// Where Kustomize looks for a chart, or unpacks it.
fn chart_folders(chart: Node, home: &Path) -> Result<Vec<PathBuf>, String> {
    let mut folders = Vec::new();
    for name in under(chart, &NAME) {
        let (home, name) = (home.display(), text(name)?);
        folders.push(format!("{home}/{name}"));
        for version in under(chart, &VERSION) {
            let version = version.as_str().unwrap_or(version.raw());
            folders.push(format!("{home}/{name}-{version}/{name}"));
        }
    }
    Ok(folders.iter().map(|folder| paths::normalized(Path::new(folder))).collect())
}
