//! `--render`: what Kustomize and Helm make of the checked files, and where each part of it came from.

mod chart_files;
pub mod chart_lines;
mod chart_message;
mod complaint;
mod notice;
mod preflight;
mod program;
mod provenance;
mod values_schema;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

pub use notice::{Difference, Notice};
pub use provenance::{Origins, RenderedNode, node_at};
pub use values_schema::refers_elsewhere;

use self::chart_files::ChartFiles;
use super::discover::{CHART_FILE, Layout};
use super::helm::{self, Failure};
use crate::object::Release;
use crate::source::Files;
use crate::source::{self, Disk, Source, paths};
use crate::yaml;

/// A cluster whose patch level is not known meets any chart's demand for one.
const LATE_PATCH_LEVEL: u32 = 99;
const RELEASE_NAME: &str = "release-name";

/// How tools are run. Only the command line can ask for that, never a file in the repository.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rendering {
    /// Whether Kustomize and Helm may fetch remote bases, charts and schemas.
    pub allow_remote: bool,
    /// For each overlay or chart.
    pub time_limit: Duration,
    /// The third number of the target release, where the command line gives one.
    pub(crate) patch_level: Option<u32>,
}

impl Default for Rendering {
    fn default() -> Self {
        Self { allow_remote: false, time_limit: Duration::from_secs(60), patch_level: None }
    }
}

pub struct Rendered {
    pub source: Source,
    pub notice: Option<Notice>,
}

/// Whether a file makes a folder a chart that is rendered on its own.
pub fn is_top_chart(file: &Path, layout: &Layout) -> bool {
    let file = paths::absolute(file);
    file.ends_with(CHART_FILE)
        && !file.parent().is_some_and(|it| layout.is_subchart(it))
        && !is_library(&file)
}

fn is_library(chart_file: &Path) -> bool {
    let Ok(source) = Disk::default().text(chart_file) else { return false };
    yaml::documents(&source, &mut Default::default())
        .iter()
        .any(|chart| chart.root().str_at(&["type"]) == Some("library"))
}

impl Rendering {
    /// Renders the kustomization or chart whose file is `root`. The text goes by the name `shown`.
    pub fn render(&self, root: &Path, shown: &Path, release: Release) -> Result<Source, String> {
        Ok(self.render_within(&Disk::new(&[root], &[]), root, shown, release)?.source)
    }

    /// As [`render`](Self::render), where `disk` says what lies outside the repository.
    pub(crate) fn render_within(
        &self,
        disk: &Disk,
        root: &Path,
        shown: &Path,
        release: Release,
    ) -> Result<Rendered, String> {
        let root = paths::absolute(root);
        let folder = root.parent().unwrap_or(&root);
        let (output, notice) = if root.ends_with(CHART_FILE) {
            self.helm_template(folder, disk, release)?
        } else {
            self.kustomize_build(folder, disk, release)?
        };
        let source = source::decode(shown.to_owned(), output).map_err(|error| error.to_string())?;
        let source = Source { variant: Some("rendered".into()), is_rendered: true, ..source };
        Ok(Rendered { source, notice })
    }

    fn helm_template(
        &self,
        folder: &Path,
        disk: &Disk,
        release: Release,
    ) -> Result<(Vec<u8>, Option<Notice>), String> {
        let files = ChartFiles::survey(folder, |path| disk.is_outside(path));
        let copy = files.safe_copy(disk)?;
        values_schema::check_syntax(folder, disk)?;
        let own = copy.as_ref().map_or(folder, TempDir::path);
        let rewritten = with_served_apis(own, release);
        let chart = rewritten.as_ref().map_or(own, TempDir::path);
        let mut arguments = vec![RELEASE_NAME.into(), chart.into(), "--include-crds".into()];
        arguments.extend(self.helm_capabilities(release));
        let mut notice = None;
        // A schema does not change the output, so the chart can still be checked without it.
        if let Some(schema) = &files.open_schema
            && !self.allow_remote
        {
            arguments.push("--skip-schema-validation".into());
            let place = paths::relative(schema).display().to_string();
            notice = Some(Notice { difference: Difference::SchemaSkipped, place });
        }
        Ok((program::HELM.run(&arguments, self, &files.templates).map_err(reason)?, notice))
    }

    pub(crate) fn helm_capabilities(&self, release: Release) -> Vec<OsString> {
        let version = format!("--kube-version={}", self.full_version(release));
        vec![version.into(), format!("--api-versions={}", stable_apis(release)).into()]
    }

    fn full_version(&self, release: Release) -> String {
        format!("{release}.{}", self.patch_level.unwrap_or(LATE_PATCH_LEVEL))
    }

    pub(crate) fn helm_template_of(
        &self,
        arguments: &[OsString],
        templates: &[PathBuf],
    ) -> Result<Vec<u8>, Failure> {
        program::HELM.run(arguments, self, templates)
    }

    fn kustomize_build(
        &self,
        folder: &Path,
        disk: &Disk,
        release: Release,
    ) -> Result<(Vec<u8>, Option<Notice>), String> {
        let plan = preflight::plan(folder, disk, self.allow_remote)?;
        let mut arguments: Vec<_> = plan.flags.iter().map(OsString::from).collect();
        if plan.flags.contains(&"--enable-helm") {
            arguments.push(format!("--helm-kube-version={}", self.full_version(release)).into());
            arguments.push(format!("--helm-api-versions={}", stable_apis(release)).into());
        }
        arguments.push(folder.into());
        Ok((
            program::KUSTOMIZE.run(&arguments, self, &plan.templates).map_err(reason)?,
            plan.notice,
        ))
    }
}

fn reason(failure: Failure) -> String {
    let (Failure::Refused(reason) | Failure::NoProgram(reason) | Failure::TimedOut(reason)) =
        failure;
    reason
}

/// A copy of a chart that asks for an API which the release lacks. The folder has been surveyed already.
fn with_served_apis(folder: &Path, release: Release) -> Option<TempDir> {
    let mut files = helm::ChartFiles::read(&Disk::new(&[folder], &[]), folder, |_| true).ok()?;
    helm::without_unserved_apis(&mut files, release).then(|| files.write_out().ok())?
}

/// Offline, Helm knows no kinds and not every group, so a chart that asks for one would fall back
/// to an API that is long gone.
fn stable_apis(release: Release) -> String {
    let stable = crate::catalog::embedded::kinds(release)
        .filter(|(version, _)| !version.contains("alpha") && !version.contains("beta"));
    let names =
        stable.flat_map(|(version, kind)| [version.to_owned(), format!("{version}/{kind}")]);
    names.collect::<Vec<_>>().join(",")
}
