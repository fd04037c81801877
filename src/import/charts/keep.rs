//! What is committed of a chart: its defaults and schemas, and its CRDs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::catalog::Crd;
use crate::catalog::lock::sha256;
use crate::deploy::helm::pins::ChartPin;
use crate::deploy::helm::{
    ChartFile, ChartFiles, ChartRef, Loaded, Release, ReleaseTool, RemoteChart, Renderer,
    ServedApis, is_description,
};
use crate::deploy::render::Rendering;
use crate::finding::Findings;
use crate::object::{CRD_KIND, Release as Kubernetes};
use crate::source::Source;

pub struct Kept {
    pub pin: ChartPin,
    pub values: Vec<u8>,
    /// `None` where the chart has none.
    pub crds: Option<Vec<u8>>,
    /// Whether its templates hold CRDs, and no release renders.
    pub is_unrendered: bool,
}

/// `releases` are those that install the chart, or a chart that depends on it.
pub fn keep(
    remote: &RemoteChart,
    archive: &[u8],
    releases: &[&Release],
    kubernetes: Kubernetes,
) -> Result<Kept, String> {
    let files = ChartFiles::of_archive(archive, |_| true)
        .map_err(|error| format!("its archive cannot be read: {error}"))?;
    let chart = Arc::new(
        Loaded::of_archive(files, remote.name.clone()).ok_or("its archive holds no chart")?,
    );
    let is_plain = |path: &Path| {
        path.iter().any(|step| step == "crds") && !path.iter().any(|step| step == "templates")
    };
    let plain =
        chart.files.0.keys().filter(|path| is_plain(path)).filter_map(|path| chart.text(path));
    let mut crds: BTreeMap<_, _> = plain.flat_map(|source| crds_in(&source)).collect();
    let has_templated = chart.files.0.iter().any(|(path, file)| {
        !is_plain(path) && memchr::memmem::find(&file.bytes, CRD_KIND.as_bytes()).is_some()
    });
    let templated = has_templated.then(|| templated(&chart, releases, kubernetes));
    let is_unrendered = matches!(templated, Some(None));
    crds.extend(templated.into_iter().flatten().flatten());
    let pin = ChartPin {
        repository: remote.repository.clone(),
        name: remote.name.clone(),
        requested: remote.version.clone(),
        version: chart.chart.version(),
        sha256: sha256(archive),
        crds: crds.keys().cloned().collect(),
    };
    let file = |(name, text): (String, String)| {
        (PathBuf::from(name + ".yaml"), ChartFile { bytes: text.into_bytes(), path: None })
    };
    let crds = ChartFiles(crds.into_iter().map(file).collect());
    let unpackable = |error| format!("its files cannot be packed: {error}");
    Ok(Kept {
        pin,
        is_unrendered,
        values: chart.files.to_archive(is_description).map_err(unpackable)?,
        crds: (!crds.0.is_empty())
            .then(|| crds.to_archive(|_| true))
            .transpose()
            .map_err(unpackable)?,
    })
}

/// A value often switches them on, so the releases are asked in turn. `None` where none renders.
fn templated(
    chart: &Arc<Loaded>,
    releases: &[&Release],
    kubernetes: Kubernetes,
) -> Option<Vec<(String, String)>> {
    let (renderer, mut found) = (Renderer::new(Rendering::default(), ServedApis::default()), None);
    for release in releases {
        let defaults =
            Release::new(ReleaseTool::Defaults, release.owner.clone(), release.place.clone());
        let release =
            if matches!(release.chart, ChartRef::Remote(_)) { release } else { &defaults };
        if let Ok(output) = renderer.output(release, chart, kubernetes)
            && !found.insert(crds_in(&output.source)).is_empty()
        {
            break;
        }
    }
    found
}

/// Each as `Kind.group`, with its text.
fn crds_in(source: &Arc<Source>) -> Vec<(String, String)> {
    let crds = Crd::all_in(source, &mut Findings::default())
        .into_iter()
        .filter(|crd| crd.definition().is_some());
    crds.filter_map(|crd| Some((format!("{}.{}", crd.kind, crd.group), crd.text().ok()?))).collect()
}
