//! A JSON patch, put in a form that a schema can judge.

use super::{Graph, Kustomization, Target};
use crate::discover::TypeMeta;
use crate::finding::Findings;
use crate::source::{self, Files, Span};
use crate::yaml::{self, Document, Edit, Node, Step};

/// The keys of these maps are the user's, and may be numbers.
const FREE_MAPS: [&str; 7] =
    ["labels", "annotations", "matchLabels", "selector", "data", "stringData", "binaryData"];

/// For each operation that sets a value, the merge patch that sets it. There are none where the
/// patch's targets are not all of one type.
pub fn as_merge_patches(
    operations: Node,
    target: &Target,
    owner: &Kustomization,
    graph: &Graph,
    files: &dyn Files,
) -> Vec<Document> {
    let Some((api_version, kind)) = type_of(target, owner, graph, files) else { return Vec::new() };
    let merge_patch = |operation: Node| {
        operation.str_at(&["op"]).filter(|op| matches!(*op, "add" | "replace"))?;
        let steps = steps(operation.get("path")?)?;
        let steps: Vec<Step> = steps.iter().map(|(key, span)| (key.as_deref(), *span)).collect();
        steps.first()?.0.filter(|first| !matches!(*first, "apiVersion" | "kind"))?;
        let mut patch = operation.get("value")?.grafted(&steps);
        let typed = [("apiVersion", &api_version), ("kind", &kind)];
        patch.apply(
            typed
                .map(|(key, value)| {
                    Edit::Insert(patch.root().id(), key.into(), value.as_str().into())
                })
                .into(),
        );
        Some(patch)
    };
    // A patch may park a value under a made-up key, and move it from there.
    let moves = operations.items().any(|operation| operation.str_at(&["op"]) == Some("move"));
    operations.items().filter(|_| !moves).filter_map(merge_patch).collect()
}

fn steps(pointer: Node) -> Option<Vec<(Option<String>, Span)>> {
    let text = pointer.as_str().filter(|text| !text.contains("${") && text.len() < 1024)?;
    let written_at = pointer.raw().find(text).map(|offset| pointer.span().start as usize + offset);
    let (mut steps, mut offset, mut previous) = (Vec::new(), 1, "");
    for step in text.strip_prefix('/')?.split('/') {
        let span = written_at
            .map_or(pointer.span(), |start| Span::new(start + offset, start + offset + step.len()));
        let is_index =
            (step == "-" || step.parse::<usize>().is_ok()) && !FREE_MAPS.contains(&previous);
        steps.push(((!is_index).then(|| step.replace("~1", "/").replace("~0", "~")), span));
        (offset, previous) = (offset + step.len() + 1, step);
    }
    Some(steps)
}

fn type_of(
    target: &Target,
    owner: &Kustomization,
    graph: &Graph,
    files: &dyn Files,
) -> Option<(String, String)> {
    let kind = target.kind.as_deref()?;
    let sources = graph
        .resources_around(owner)
        .into_iter()
        .filter_map(|path| source::read(files, path).ok()?.ok());
    let documents = sources
        .filter(|source| source.text.contains(kind))
        .flat_map(|source| yaml::documents(&source, &mut Findings::default()));
    let is_target = |document: &Document| {
        let meta = TypeMeta::of(document.root());
        meta.kind == kind
            && target.group.as_deref().is_none_or(|group| group == meta.group)
            && target.version.as_deref().is_none_or(|version| version == meta.version)
    };
    let mut versions: Vec<_> = documents
        .filter(is_target)
        .filter_map(|document| Some(document.root().str_at(&["apiVersion"])?.to_owned()))
        .collect();
    versions.sort();
    versions.dedup();
    let api_version = match (versions.as_slice(), &target.group, &target.version) {
        ([only], ..) => only.clone(),
        ([], Some(group), Some(version)) => format!("{group}/{version}"),
        _ => return None,
    };
    Some((api_version, kind.to_owned()))
}
