//! What comes of one release: its values are checked, and it is rendered where that is asked for.

use std::path::Path;
use std::sync::Arc;

use super::check::{Extent, check_values};
use super::values::missing_file;
use super::{Charts, Loaded, Release, ReleaseTool, Renderer, Unavailable, is_description};
use crate::deploy::Build;
use crate::deploy::kustomize::{Builder, Inflated};
use crate::finding::{Finding, Severity};
use crate::object::Release as Kubernetes;
use crate::tree::Node;

/// The charts of one state of a repository.
pub struct Helm<'a> {
    pub charts: Charts<'a>,
    /// Only with `--render`. A base shares it, so that what has not changed is rendered once.
    pub renderer: Option<Arc<Renderer>>,
}

/// Why the objects of a release are not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    Chart(Unavailable),
    /// Its values have met the chart's schema, and no more.
    NotRendered,
    /// It is not rendered, and its chart has no schema that can be used whole.
    NoSchema,
    FailedRender,
    /// It is rendered without some of its values, which may decide what it makes.
    UnknownValues,
}

impl Helm<'_> {
    pub fn build(
        &self,
        release: &Release,
        kubernetes: Kubernetes,
        builder: &Builder,
    ) -> (Build, Option<Gap>) {
        let mut build = Build::default();
        let chart = match self
            .charts
            .described(&release.chart)
            .and_then(|it| with_defaults(it, release, &mut build.findings))
        {
            Ok(chart) => chart,
            Err(reason) => {
                build
                    .findings
                    .extend(release.values.findings.iter().map(|it| release.own(it.clone())));
                return (build, Some(Gap::Chart(reason)));
            }
        };
        let (findings, extent) = check_values(release, &chart);
        let is_refused = findings.iter().any(|finding| finding.severity == Severity::Error);
        build.findings.extend(findings);
        if let Some(reason) = chart.lacks {
            return (build, Some(Gap::Chart(reason)));
        }
        // The kustomization's own build renders an entry of `helmCharts`, or says that it has not.
        let is_inflated = release.tool == ReleaseTool::Kustomize;
        let Some(renderer) = &self.renderer else {
            let gap = if extent == Extent::Whole {
                (!is_inflated).then_some(Gap::NotRendered)
            } else {
                Some(Gap::NoSchema)
            };
            return (build, gap);
        };
        if is_refused || is_inflated {
            return (build, None);
        }
        let whole = match self
            .charts
            .whole(&release.chart)
            .and_then(|it| with_defaults(it, release, &mut Vec::new()))
        {
            Ok(whole) => whole,
            Err(reason) => return (build, Some(Gap::Chart(reason))),
        };
        if let Some(reason) = whole.lacks {
            return (build, Some(Gap::Chart(reason)));
        }
        match renderer.build(release, &whole, kubernetes, builder) {
            Ok(mut rendered) => {
                rendered.findings.append(&mut build.findings);
                let is_unsure = rendered.objects.iter().any(|it| it.is_uncertain)
                    || release.values.is_open
                    || release.values.document.root().holds_opaque();
                (rendered, is_unsure.then_some(Gap::UnknownValues))
            }
            Err(finding) => {
                build.findings.extend(finding.map(|finding| *finding));
                (build, Some(Gap::FailedRender))
            }
        }
    }

    /// For an entry of `helmCharts`, which the kustomization of an absolute path has.
    pub fn inflate(&self, entry: Node, file: &Path, kubernetes: Kubernetes) -> Option<Inflated> {
        self.renderer.as_ref()?.inflate(entry, file, &self.charts, kubernetes)
    }
}

/// The chart as Flux packs it for a release that has `valuesFiles`.
fn with_defaults(
    chart: Arc<Loaded>,
    release: &Release,
    findings: &mut Vec<Finding>,
) -> Result<Arc<Loaded>, Unavailable> {
    let Some(named) = &release.default_files else { return Ok(chart) };
    let mut files = Vec::new();
    for (file, entry) in named {
        if chart.files.0.contains_key(file) {
            files.push(file.as_path());
        } else if !is_description(file) {
            return Err(Unavailable::Unreadable);
        } else if !release.may_lack_files {
            findings.push(release.own(missing_file(entry.clone())));
            return Err(Unavailable::Unreadable);
        }
    }
    if files.is_empty() && !named.is_empty() {
        return Ok(chart);
    }
    chart.with_defaults_from(&files, &release.place).map(Arc::new).ok_or(Unavailable::Unreadable)
}
