//! The release that an entry of a kustomization's `helmCharts` defines.
//!
//! Upstream: plugin/builtin/helmchartinflationgenerator in Kustomize.

use std::path::Path;

use super::release::{is_true, items, known};
use super::values::{Values, text_of};
use super::{ChartRef, Owner, Release, ReleaseTool, RemoteChart};
use crate::deploy::discover;
use crate::finding::Location;
use crate::source::{Files, paths};
use crate::tree::Node;

/// `file` is the absolute path of the kustomization.
pub fn release(entry: Node, file: &Path, files: &dyn Files) -> Release {
    let (settings, mut masked) = (entry.document().root(), entry.to_document());
    discover::mask_placeholders(&mut masked);
    let (entry, folder) = (masked.root(), file.parent().unwrap_or(file));
    let place = Location::of_value(entry.get("name").unwrap_or(entry));
    let mut release = Release::new(ReleaseTool::Kustomize, Owner::File(file.into()), place);
    release.files.push(file.into());
    entry.get("releaseName").into_iter().for_each(|name| release.set_name(name));
    release.set_namespace(entry.get("namespace").or(settings.get("namespace")));
    let home = folder.join(settings.str_at(&["helmGlobals", "chartHome"]).unwrap_or("charts"));
    release.chart = chart(entry, &home, files).unwrap_or(ChartRef::Unknown);
    release.skips_crds = !is_true(entry, &["includeCRDs"]);
    release.set_capabilities(entry);

    let values = &mut release.values;
    let (inline, merge) =
        (entry.get("valuesInline"), entry.str_at(&["valuesMerge"]).unwrap_or("override"));
    let main = entry.get("valuesFile").filter(|_| merge != "replace" || inline.is_none());
    let in_order = if merge == "merge" { [inline, main] } else { [main, inline] };
    let add = |values: &mut Values, layer: Node| match known(Some(layer))
        .filter(|path| !path.contains("://"))
    {
        Some(path) => {
            values.add_required_file(files, &paths::normalized(&folder.join(path)), layer)
        }
        None => values.add(layer),
    };
    in_order.into_iter().flatten().for_each(|layer| add(values, layer));
    // The chart's own values stand in for `valuesFile`, and so win over inline ones.
    if let (Some(inline), None, "merge") = (inline, main, merge) {
        match &release.chart {
            ChartRef::Local(chart) if files.is_file(&chart.join("values.yaml")) => {
                values.add_required_file(files, &chart.join("values.yaml"), inline)
            }
            ChartRef::Local(_) => {}
            _ => values.add_unknown(),
        }
    }
    items(entry, &["additionalValuesFiles"]).for_each(|layer| add(values, layer));
    release
}

/// Kustomize takes a chart that has been downloaded already.
fn chart(entry: Node, home: &Path, files: &dyn Files) -> Option<ChartRef> {
    let (name, repository) = (known(entry.get("name"))?, known(entry.get("repo")));
    let version = entry.get("version").map(text_of).unwrap_or_default();
    let home = if repository.is_some() && !version.is_empty() {
        home.join(format!("{name}-{version}"))
    } else {
        home.into()
    };
    let local = paths::normalized(&home.join(name));
    if files.is_folder(&local) {
        return Some(ChartRef::Local(local));
    }
    (!version.contains("${")).then_some(ChartRef::Remote(RemoteChart::new(
        repository?,
        name,
        &version,
    )))
}
