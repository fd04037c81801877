//! What a run needs for Helm releases: the project's pins and, with `--render`, what charts are told of the cluster.

use std::sync::Arc;

use super::scan::CrdsByInput;
use super::{Profiles, Run};
use crate::deploy::helm::{Charts, Helm, Renderer, ServedApis};
use crate::error::Result;
use crate::object::Release;
use crate::source::paths;

pub struct HelmSetup<'a> {
    pub helm: Helm<'a>,
    /// The project's release, for which `helmCharts` are rendered.
    pub kubernetes: Release,
}

impl<'a> HelmSetup<'a> {
    pub fn new(run: Run<'a>, scanned: &CrdsByInput, profiles: &mut Profiles) -> Result<Self> {
        let place = run.options.first_place();
        let project = profiles.project_at(place)?;
        let project = profiles.project(project);
        let config = project.config.as_ref();
        let configured = config.and_then(|it| it.settings(&it.sections_for(place, false)?).release);
        let kubernetes = run.options.release.or(configured).unwrap_or(Release::NEWEST);
        let charts = Charts::new(run.files, &paths::absolute(&project.root))?;
        let Some(rendering) = run.options.render else {
            return Ok(Self { helm: Helm { charts, renderer: None }, kubernetes });
        };
        let (mut served, catalog) = (ServedApis::default(), &profiles.at(place)?.catalog);
        let loaded = catalog.given.iter().chain(&catalog.imported).flat_map(|it| it.crds.iter());
        loaded.chain(scanned.iter().flat_map(|(_, crds)| crds)).for_each(|crd| served.add(crd));
        for pin in charts.lock.pins.iter().filter(|pin| !pin.crds.is_empty()) {
            charts.crds(pin).iter().for_each(|crd| served.add(crd));
        }
        let renderer = Some(Arc::new(Renderer::new(rendering, served)));
        Ok(Self { helm: Helm { charts, renderer }, kubernetes })
    }

    /// Why Helm could not be run.
    pub fn failures(&self) -> Vec<String> {
        self.helm.renderer.as_deref().map(Renderer::failures).unwrap_or_default()
    }
}
