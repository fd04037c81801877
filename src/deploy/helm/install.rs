//! What comes of one release: its values are checked, and it is rendered where that is asked for.

use std::path::Path;
use std::sync::Arc;

use super::check::{Extent, check_values};
use super::{Charts, Release, ReleaseTool, Renderer, Unavailable};
use crate::deploy::Build;
use crate::deploy::kustomize::{Builder, Inflated};
use crate::finding::Severity;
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
}

impl Helm<'_> {
    pub fn build(
        &self,
        release: &Release,
        kubernetes: Kubernetes,
        builder: &Builder,
    ) -> (Build, Option<Gap>) {
        let mut build = Build::default();
        let chart = match self.charts.described(&release.chart) {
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
        let whole = match self.charts.whole(&release.chart) {
            Ok(whole) => whole,
            Err(reason) => return (build, Some(Gap::Chart(reason))),
        };
        if let Some(reason) = whole.lacks {
            return (build, Some(Gap::Chart(reason)));
        }
        match renderer.build(release, &whole, kubernetes, builder) {
            Ok(mut rendered) => {
                rendered.findings.append(&mut build.findings);
                (rendered, None)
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
