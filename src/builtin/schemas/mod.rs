//! The embedded schemas of built-in kinds, and decoding as the server's Go types do.

mod api;
mod confusions;
mod decode;
mod history;
mod lifecycle;
mod misspelled;
mod pack;
mod types;

use std::fmt;
use std::sync::{Arc, LazyLock};

pub use api::{is_builtin_group, is_embedded};
use decode::Decoder;

use crate::check::wording::Outermost;
use crate::context::{Context, Extent};
use crate::finding::Findings;
use crate::release::Release;
use crate::schema::{KindSchema, Schema};
use crate::yaml::{Document, Edit, Node, code};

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
    context: Context,
    findings: &mut Findings,
) -> Option<Arc<KindSchema>> {
    let written = Written::of(object)?;
    let is_written = |api: &&api::Api| (api.group, api.version) == (written.group, written.version);
    let Some(api) = api::named(written.kind).iter().find(is_written) else {
        findings.extend(match history::long_gone(written.api_version, written.kind) {
            Some(since) => Some(lifecycle::removed(written, since, context)),
            None => misspelled::judge(written, context),
        });
        return None;
    };
    findings.extend(lifecycle::judge(api, written, context));
    api.schema(context.release)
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

/// Reports unknown fields and wrong types in a whole object, `metadata` included.
pub fn decode(
    object: &mut Document,
    kind: &KindSchema,
    extent: Extent,
    context: Context,
    findings: &mut Findings,
) {
    let is_this = |api: &&api::Api| api.group == kind.group && api.version == kind.version;
    let root_type = &|| api::named(&kind.kind).iter().find(is_this).map(|api| api.type_name);
    let mut edits = Vec::new();
    let (root, release) = (object.root(), Some(context.release));
    let outermost = Outermost { node: root, schema: &kind.root };
    Decoder { root, outermost, root_type, release, extent, edits: &mut edits, findings }
        .run(&kind.root);
    if !edits.is_empty() {
        object.apply(edits);
    }
}

/// Reports unknown fields and wrong types in the `metadata` of any object.
pub fn decode_metadata(metadata: Node, edits: &mut Vec<Edit>, findings: &mut Findings) {
    let outermost = Outermost { node: metadata, schema: object_meta() };
    decode_metadata_within(outermost, metadata, edits, findings);
}

/// The same, where the schema around it is known and can give a home to a misplaced key.
pub fn decode_metadata_within(
    outermost: Outermost,
    metadata: Node,
    edits: &mut Vec<Edit>,
    findings: &mut Findings,
) {
    let (root_type, release, extent) = (&|| Some(pack::OBJECT_META), None, Extent::Whole);
    Decoder { root: metadata, outermost, root_type, release, extent, edits, findings }
        .run(object_meta());
}

/// The schema of every object's `metadata`.
pub fn object_meta() -> &'static Schema {
    static SCHEMA: LazyLock<Arc<Schema>> =
        LazyLock::new(|| types::schema(pack::OBJECT_META, Release::NEWEST));
    &SCHEMA
}

#[cfg(test)]
mod tests;
