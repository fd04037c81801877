//! The release that an Application's source defines.
//!
//! Upstream: reposerver/repository/repository.go (helmTemplate) in Argo CD.

use super::release::{is_true, items, known};
use super::values::text_of;
use super::{ChartRef, Owner, Release, ReleaseTool, RemoteChart};
use crate::deploy::{ChartSource, Unit};
use crate::finding::{Location, Resource};
use crate::source::Files;
use crate::tree::Node;

/// `parent` is the unit that defines the Application.
pub fn release(
    position: usize,
    unit: &Unit,
    parent: Option<&Unit>,
    chart: &ChartSource,
    files: &dyn Files,
) -> Release {
    let (application, source) = (unit.definition.root(), chart.source.root());
    let place = source.get("chart").or(source.get("path")).unwrap_or(source);
    let mut release =
        Release::new(ReleaseTool::ArgoCd, Owner::Unit(position), Location::of_value(place));
    release.is_defined_by(&unit.definition, &unit.definition);
    let set = parent.filter(|parent| parent.written == unit.written).unwrap_or(unit);
    release.resource = Some((Resource::of(set.definition.root()), unit.written.clone()));
    let helm = source.get("helm").unwrap_or(source);
    let name = helm
        .get("releaseName")
        .filter(|it| it.as_str() != Some(""))
        .or(application.at(&["metadata", "name"]));
    name.into_iter().for_each(|name| release.set_name(name));
    release.set_namespace(helm.get("namespace").or(application.at(&[
        "spec",
        "destination",
        "namespace",
    ])));
    release.chart = chart
        .folder
        .clone()
        .map(ChartRef::Local)
        .or_else(|| remote(source))
        .unwrap_or(ChartRef::Unknown);
    release.skips_schema = is_true(helm, &["skipSchemaValidation"]);
    release.skips_crds = is_true(helm, &["skipCrds"]);
    release.set_capabilities(helm);

    let values = &mut release.values;
    for file in &chart.value_files {
        match file {
            Some(file) => values.add_file(files, file),
            None => values.add_unknown(),
        }
    }
    match (helm.get("valuesObject"), helm.get("values")) {
        (Some(object), _) => values.add(object),
        (_, Some(text)) if text.is_opaque() => values.add_unknown(),
        (_, Some(text)) => values.add_text(files, text, text.as_str().unwrap_or_default()),
        (None, None) => {}
    }
    for parameter in items(helm, &["parameters"]).chain(items(helm, &["fileParameters"])) {
        let value = parameter.get("value");
        // Argo CD fills in variables of its own, such as `$ARGOCD_APP_NAME`.
        let text = value.filter(|it| !it.is_opaque()).map(text_of).filter(|it| !it.contains('$'));
        match known(parameter.get("name")) {
            Some(path) => values.set(
                path,
                text.as_deref(),
                is_true(parameter, &["forceString"]),
                value.unwrap_or(parameter),
            ),
            None => values.add_unknown(),
        }
    }
    release
}

/// A registry's address has no scheme, unless it names the chart itself.
fn remote(source: Node) -> Option<ChartRef> {
    let (url, name) = (known(source.get("repoURL"))?, known(source.get("chart")));
    let version = match source.get("targetRevision") {
        Some(revision) if revision.is_opaque() => return None,
        revision => revision.map(text_of).unwrap_or_default(),
    };
    Some(ChartRef::Remote(match name {
        Some(name) if url.contains("://") => RemoteChart::new(url, name, &version),
        Some(name) => RemoteChart::new(&format!("oci://{url}"), name, &version),
        None => {
            let (repository, name) =
                url.trim_end_matches('/').rsplit_once('/').filter(|_| url.starts_with("oci://"))?;
            RemoteChart::new(repository, name, &version)
        }
    }))
}
