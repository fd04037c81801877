//! The embedded schemas of built-in kinds.

mod api;
mod go_type;
mod history;
mod lifecycle;
mod misspelled;
mod table;
mod types;

use std::fmt;
use std::sync::{Arc, LazyLock};

pub use api::{is_builtin_group, is_embedded};
pub use go_type::{GoField, GoType};
pub use types::{field_schema, releases_with, type_name};

use crate::finding::Findings;
use crate::object::{Release, TargetRelease, TypeMeta};
use crate::schema::{KindSchema, Schema};
use crate::text::code;
use crate::tree::Node;

/// An object's `apiVersion` and `kind`, and where they are written.
#[derive(Clone, Copy)]
struct Written<'a> {
    object: Node<'a>,
    version_node: Node<'a>,
    kind_node: Node<'a>,
    api_version: &'a str,
    group: &'a str,
    version: &'a str,
    kind: &'a str,
}

impl<'a> Written<'a> {
    fn of(object: Node<'a>) -> Option<Self> {
        let (version_node, kind_node) = (object.get("apiVersion")?, object.get("kind")?);
        let (api_version, kind) = (version_node.as_str()?, kind_node.as_str()?);
        let (group, version) = crate::object::split_api_version(api_version);
        Some(Self { object, version_node, kind_node, api_version, group, version, kind })
    }
}

impl fmt::Display for Written<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", code(self.api_version), self.kind)
    }
}

/// The schema for an object of a built-in kind. Reports an API that is removed, deprecated,
/// misspelled, off by default or newer than the target, and says nothing of a custom resource.
pub fn schema_for(
    object: Node,
    target: TargetRelease,
    findings: &mut Findings,
) -> Option<Arc<KindSchema>> {
    let written = Written::of(object)?;
    let Some(api) = api::find(written.group, written.version, written.kind) else {
        findings.extend(match history::long_gone(written.api_version, written.kind) {
            Some(since) => Some(lifecycle::removed(written, since, target)),
            None => misspelled::judge(written, target),
        });
        return None;
    };
    findings.extend(lifecycle::judge(api, written, target));
    api.schema(target.release)
}

/// The `apiVersion` and `kind` of everything that a release serves, sorted by kind.
pub fn kinds(release: Release) -> impl Iterator<Item = (&'static str, &'static str)> {
    api::all().iter().filter(move |api| api.is_in(release)).map(|api| (api.api_version, api.kind))
}

/// A kind by its name in any case: of the given `apiVersion`, or else of the preferred one.
pub fn by_name(kind: &str, api_version: Option<&str>, release: Release) -> Option<Arc<KindSchema>> {
    preferred(|api| api.kind.eq_ignore_ascii_case(kind), api_version, release)
}

/// Like [`by_name`], for a plural such as `deployments`.
pub fn by_plural(
    plural: &str,
    api_version: Option<&str>,
    release: Release,
) -> Option<Arc<KindSchema>> {
    preferred(
        |api| api.plural.is_some_and(|own| own.eq_ignore_ascii_case(plural)),
        api_version,
        release,
    )
}

fn preferred(
    is_named: impl Fn(&api::Api) -> bool,
    api_version: Option<&str>,
    release: Release,
) -> Option<Arc<KindSchema>> {
    let is_wanted = |api: &&api::Api| {
        is_named(api)
            && api_version.is_none_or(|wanted| wanted == api.api_version || wanted == api.group)
    };
    api::preferred(api::all().iter().filter(is_wanted), release)?.schema(release)
}

/// A kind's schema in `release`, or else in the nearest release that serves it.
pub fn in_nearest_release(meta: TypeMeta, release: Release) -> Option<Arc<KindSchema>> {
    let api = api::find(meta.group, meta.version, meta.kind)?;
    api.schema(release.clamp(*api.releases.start(), *api.releases.end()))
}

/// Whether a cluster of this release serves a version of a kind without being told to.
pub fn is_served(meta: TypeMeta, release: Release) -> bool {
    let api = api::find(meta.group, meta.version, meta.kind);
    api.is_some_and(|api| api.is_in(release) && api.is_on_by_default())
}

/// Reads what every check needs, for a thread that has nothing else to do yet.
pub fn prepare() {
    api::all();
    object_meta();
}

/// The schema of every object's `metadata`.
pub fn object_meta() -> &'static Schema {
    static SCHEMA: LazyLock<Arc<Schema>> =
        LazyLock::new(|| types::schema(table::OBJECT_META, Release::NEWEST));
    &SCHEMA
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::PatchStrategy;
    use crate::yaml::document;

    #[test]
    fn a_kind_has_the_plural_of_its_url() {
        let plural = |kind| by_name(kind, None, Release::NEWEST).unwrap().plural.clone();
        assert_eq!(plural("NetworkPolicy").unwrap(), "networkpolicies");
        assert_eq!(plural("Endpoints").unwrap(), "endpoints");
        assert_eq!(plural("Namespace").unwrap(), "namespaces");
        assert_eq!(plural("Scale"), None);
    }

    #[test]
    fn every_release_says_how_its_lists_merge() {
        let pod = document(
            "{metadata: {finalizers: []}, spec: {tolerations: [], containers: [{ports: []}]}}",
        );
        let containers = pod.root().at(&["spec", "containers"]);
        for release in (Release::OLDEST.0..=Release::NEWEST.0).map(Release) {
            let kind = by_name("Pod", None, release).unwrap();
            for (list, strategy) in [
                (containers, PatchStrategy::MergeByKey("name")),
                (
                    containers.unwrap().items().next().unwrap().get("ports"),
                    PatchStrategy::MergeByKey("containerPort"),
                ),
                (pod.root().at(&["metadata", "finalizers"]), PatchStrategy::Merge),
                (pod.root().at(&["spec", "tolerations"]), PatchStrategy::Replace),
            ] {
                assert_eq!(
                    kind.root.at(list.unwrap()).unwrap().patch_strategy,
                    strategy,
                    "{release}"
                );
            }
        }
    }
}
