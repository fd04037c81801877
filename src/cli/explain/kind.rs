//! Finds the schema that a check would use for a kind, given only its name.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::catalog::embedded;
use crate::catalog::{Crd, CrdSet};
use crate::deploy::kustomize;
use crate::error::Result;
use crate::finding::Findings;
use crate::object::Release;
use crate::run::{Options, Profiles};
use crate::schema::{KindSchema, Origin, Schema};
use crate::source::{self, Files, Ignored, Source, paths};
use crate::text;
use crate::workers::on_workers;
use crate::yaml;

/// Describes `[API-VERSION/]KIND[.FIELD...]`. The kind may be in any case or in the plural, and a
/// group alone may stand before it.
pub fn explain_kind(subject: &str, options: &Options) -> Result<String> {
    let subject = &without_subscripts(subject);
    let start = subject
        .split('/')
        .take(3)
        .take_while(|part| !part.starts_with(char::is_uppercase))
        .map(|part| part.len() + 1)
        .sum::<usize>();
    let start =
        if start > subject.len() { subject.rfind('/').map_or(0, |slash| slash + 1) } else { start };
    let (api, mut steps) = (subject[..start].strip_suffix('/'), subject[start..].split('.'));
    let name = steps.next().unwrap_or_default();
    let fields: Vec<_> = steps.filter(|step| !step.is_empty()).collect();
    on_workers(|| {
        let files = options.disk();
        let mut profiles = Profiles::new(options, &files);
        let here = Path::new(".");
        let project = profiles.project_at(here)?;
        let tree = crds_below(&files, &paths::relative(&profiles.project(project).root));
        let profile = profiles.at(here)?;
        let (catalog, cluster) = (&profile.catalog, profile.cluster());
        let given = catalog.given.iter().map(|loaded| &loaded.crds);
        let sets: Vec<_> = given
            .chain([&tree])
            .chain(catalog.imported.iter().map(|loaded| &loaded.crds))
            .collect();
        let dumped = || {
            api?.rsplit_once('/')
                .and_then(|(group, version)| catalog.schema_files.find(group, version, name))
        };
        let found = find(name, api, &sets, cluster.release)?;
        let kind = match of_kustomize(name, api, found.as_deref(), &fields).or(found) {
            Some(kind) => kind,
            None => dumped().ok_or_else(|| unknown(name, api, &sets, cluster.release))??,
        };
        Ok(super::schema::explain(&kind, &fields, cluster)?)
    })
}

/// Flux has a kind of the same name. Where its CRD is known, that keeps the fields that it has.
fn of_kustomize(
    name: &str,
    api: Option<&str>,
    custom: Option<&KindSchema>,
    fields: &[&str],
) -> Option<Arc<KindSchema>> {
    const GROUP: &str = "kustomize.config.k8s.io";
    let (kind, version) = match name.to_ascii_lowercase().trim_end_matches('s') {
        "kustomization" => ("Kustomization", "v1beta1"),
        "component" => ("Component", "v1alpha1"),
        _ => return None,
    };
    let is_custom = custom.is_some_and(|custom| {
        fields.first().is_none_or(|key| custom.root.properties.get(key).is_some())
    });
    if is_custom || api.is_some_and(|api| api.split('/').next() != Some(GROUP)) {
        return None;
    }
    let source = Arc::new(Source::new("", kustomize::kustomization_schema().to_string()));
    let document = yaml::documents(&source, &mut Findings::default()).pop()?;
    let root = Schema::read(document.root()).into();
    let (group, version, kind) = (GROUP.into(), version.into(), kind.into());
    Some(Arc::new(KindSchema {
        group,
        version,
        kind,
        root,
        origin: Origin::Tool,
        ..KindSchema::default()
    }))
}

/// A finding's path names items, as in `containers[0]`, and a schema is the same for each.
fn without_subscripts(subject: &str) -> String {
    subject.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)).collect()
}

fn crds_below(files: &dyn Files, root: &Path) -> CrdSet {
    let listed = files
        .walk(root, Ignored::Skip)
        .files
        .into_par_iter()
        .filter(|path| source::is_manifest_name(path));
    let sources = listed.filter_map(|path| files.text(&path).ok());
    let crds: Vec<_> =
        sources.flat_map_iter(|source| Crd::all_in(&source, &mut Findings::default())).collect();
    crds.into_iter().collect()
}

/// Plurals come last, because a CRD has to be parsed to learn its own.
fn find(
    name: &str,
    api: Option<&str>,
    sets: &[&CrdSet],
    release: Release,
) -> Result<Option<Arc<KindSchema>>> {
    if let Some(kind) = embedded::by_name(name, api, release) {
        return Ok(Some(kind));
    }
    if let Some(kind) = custom(sets, api, name, |crd| crd.kind.eq_ignore_ascii_case(name))? {
        return Ok(Some(kind));
    }
    if let Some(kind) = embedded::by_plural(name, api, release) {
        return Ok(Some(kind));
    }
    custom(sets, api, name, |crd| {
        let plural = crd.definition().and_then(|definition| definition.versions[0].plural.as_ref());
        plural.is_some_and(|plural| plural.eq_ignore_ascii_case(name))
    })
}

fn custom(
    sets: &[&CrdSet],
    api: Option<&str>,
    name: &str,
    is_named: impl Fn(&Crd) -> bool,
) -> Result<Option<Arc<KindSchema>>> {
    let (group, version) = api.map_or((None, None), |api| {
        api.split_once('/')
            .map_or((Some(api), None), |(group, version)| (Some(group), Some(version)))
    });
    let named = sets
        .iter()
        .flat_map(|set| set.iter())
        .filter(|crd| group.is_none_or(|group| group == crd.group) && is_named(crd));
    let kinds: std::collections::BTreeSet<_> = named.map(|crd| (&crd.group, &crd.kind)).collect();
    if kinds.len() > 1 {
        let choices =
            text::listed(kinds.iter().map(|(group, kind)| format!("{group}/{kind}")), "or");
        return Err(format!("several API groups have a kind {name}; write {choices}").into());
    }
    let found = kinds.first().and_then(|(group, kind)| {
        sets.iter().find_map(|set| set.find(group, kind, Path::new(".")))
    });
    let Some(crd) = found else { return Ok(None) };
    let Some(definition) = crd.definition() else {
        return crd.problem().map_or(Ok(None), |problem| Err(problem.clone().into()));
    };
    let schema = definition
        .versions
        .iter()
        .find(|schema| version.is_none_or(|version| version == schema.version));
    let versions =
        || text::listed(definition.versions.iter().map(|schema| schema.version.clone()), "and");
    Ok(Some(
        schema.ok_or_else(|| format!("the CRD of {} has only {}", crd.kind, versions()))?.clone(),
    ))
}

fn unknown(name: &str, api: Option<&str>, sets: &[&CrdSet], release: Release) -> String {
    let mut releases = (Release::OLDEST.0..=Release::NEWEST.0).rev().map(Release);
    let serves = |release: &Release| {
        embedded::by_name(name, api, *release).is_some()
            || embedded::by_plural(name, api, *release).is_some()
    };
    if let Some(other) = releases.find(serves) {
        return format!(
            "Kubernetes {release} does not serve this {name}; add --kubernetes-version {other}"
        );
    }
    let custom = sets.iter().flat_map(|set| set.iter()).map(|crd| crd.kind.as_str());
    let known = custom
        .chain(embedded::kinds(release).map(|(_, kind)| -> &str { kind }))
        .chain(crate::finding::Rule::ALL.iter().map(|rule| -> &str { rule.id() }));
    let advice = match text::nearest(name, known) {
        Some(nearest) => format!("did you mean `{}`?", nearest.word),
        None => "`crdlint explain` lists the rules, and --crds adds a kind's CRD".into(),
    };
    format!("`{name}` is neither a rule nor a kind with a schema; {advice}")
}
