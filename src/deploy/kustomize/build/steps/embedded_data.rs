//! A replacement whose path goes on inside a string of JSON or YAML.
//!
//! Upstream: api/filters/replacement/replacement.go.

use std::sync::Arc;

use super::replacements::Write;
use crate::deploy::kustomize::build::finish::hash::escaped_as_in_go;
use crate::deploy::kustomize::build::model::field_path::{Found, child};
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::read::scalars::{is_scalar, plain, text, typed};
use crate::finding::Findings;
use crate::source::Source;
use crate::tree::{Document, Edit, New, Node, Style, Value};
use crate::yaml;

/// Says whether the path was of that kind.
pub fn replace(object: &mut Object, write: &Write) -> bool {
    let (mut node, mut steps) = (object.root(), &write.steps[..]);
    while !is_scalar(node) {
        let Some(next) = steps.first().and_then(|step| child(node, step)) else { return false };
        (node, steps) = (next, &steps[1..]);
    }
    let (id, Some(old), false) = (node.id(), node.as_str(), steps.is_empty()) else { return false };
    if write.value.is_opaque() || node.is_opaque() {
        object.edit().apply(vec![Edit::MarkOpaque(id)]);
        return true;
    }
    let Some(new) = rewritten(old, steps, write) else { return false };
    object.edit().set(id, New::Supplied(Value::Str(&new), write.value.spot()));
    true
}

fn rewritten(old: &str, steps: &[String], write: &Write) -> Option<String> {
    let source = Arc::new(Source::new("", old));
    let before =
        typed(&Arc::new(yaml::documents(&source, &mut Findings::default()).into_iter().next()?));
    let mut document = Document::clone(&before);
    let found = write.search(&mut document, steps)?;
    let is_reshaped = found.iter().any(|it| it.is_created || !is_scalar(document.node(it.id)));
    found.iter().try_for_each(|found| write.set(&mut document, *found, None)).ok()?;
    if old.trim_start().starts_with(['{', '[']) {
        let mut json = document.root().to_json();
        json.sort_all_objects();
        let is_indented = old.contains('\n') && old.contains("  ");
        return Some(escaped_as_in_go(&if is_indented {
            format!("{json:#}")
        } else {
            json.to_string()
        }));
    }
    if is_reshaped {
        return Some(document.root().to_yaml().trim().into());
    }
    // Kustomize keeps comments and quotes, and so does a change of the text itself.
    let (mut new, mut done) = (String::new(), 0);
    for Found { id, .. } in found {
        let span = before.node(id).span().range();
        new += old.get(done..span.start)?;
        new += &written_like(before.node(id), document.node(id));
        done = span.end;
    }
    Some((new + old.get(done..)?).trim().into())
}

fn written_like(old: Node, new: Node) -> String {
    let text = text(new);
    let needs_quotes = text.contains(": ")
        || text.contains(" #")
        || text.starts_with(|c| "!&*{}[]#|>@`\"'%,".contains(c));
    if old.raw().starts_with('"')
        || old.style() == Style::Block
        || text.contains('\n')
        || plain(&text) != new.value()
    {
        new.to_json().to_string()
    } else if old.raw().starts_with('\'') || needs_quotes {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        text.into()
    }
}
