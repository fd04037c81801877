//! The embedded schemas of built-in kinds.

mod api;
mod history;
mod lifecycle;
mod misspelled;
mod table;
mod types;

use std::fmt;
use std::sync::{Arc, LazyLock};

pub use api::{is_builtin_group, is_embedded};
pub use table::OBJECT_META;
pub use types::releases_with;

use crate::finding::Findings;
use crate::object::Release;
use crate::object::TargetRelease;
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
        let (group, version) = api::split(api_version);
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
    let is_written = |api: &&api::Api| (api.group, api.version) == (written.group, written.version);
    let Some(api) = api::named(written.kind).iter().find(is_written) else {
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
    let is_wanted = |api: &&api::Api| {
        api.kind.eq_ignore_ascii_case(kind)
            && api_version.is_none_or(|wanted| wanted == api.api_version)
    };
    api::preferred(api::all().iter().filter(is_wanted), release)?.schema(release)
}

/// The schema of every object's `metadata`.
pub fn object_meta() -> &'static Schema {
    static SCHEMA: LazyLock<Arc<Schema>> =
        LazyLock::new(|| types::schema(table::OBJECT_META, Release::NEWEST));
    &SCHEMA
}

/// The name of a built-in kind's Go type.
pub fn type_name(kind: &KindSchema) -> Option<&'static str> {
    let is_this = |api: &&api::Api| api.group == kind.group && api.version == kind.version;
    api::named(&kind.kind).iter().find(is_this).map(|api| api.type_name)
}
