//! Finds the line of a chart's template, or of its values, that wrote a rendered field.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::provenance::RenderedNode;
use crate::finding::{Findings, Location};
use crate::source::{Source, Span};
use crate::tree::Node;
use crate::yaml;

static VALUES_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.Values((?:\.\w+)+)").expect("the pattern is valid"));

/// Helm heads each document with `# Source: CHART/templates/FILE`.
pub fn template_above(rendered: &str) -> Option<&str> {
    let (_, heading) = rendered.rsplit_once("# Source: ")?;
    Some(heading.lines().next()?.trim().split_once('/')?.1).filter(|inside| !inside.contains(".."))
}

/// `read` gives a file by its path within the chart.
pub fn origin(spot: RenderedNode, read: &dyn Fn(&str) -> Option<Arc<Source>>) -> Option<Location> {
    let object = spot.node.document().root();
    let template = read(template_above(&object.source().text[..object.span().start as usize])?)?;

    let named = spot.node.ancestors().find(|node| node.key_span().is_some())?;
    let line = line_of(named, &template).filter(|_| named.id() == spot.node.id());
    let values = read("values.yaml")
        .map(|values| yaml::documents(&values, &mut Findings::default()))
        .unwrap_or_default();
    let in_values = |text: &str| {
        VALUES_PATH.captures_iter(text).find_map(|path| {
            let steps: Vec<_> = path[1].split('.').skip(1).collect();
            values.first()?.root().at(&steps)
        })
    };
    let Some(line) = line else {
        // A block that `toYaml` copies has its fields only in the values.
        let mut blocks = template
            .text
            .lines()
            .filter(|line| line.contains("toYaml") || line.contains("with "))
            .filter_map(in_values);
        let value = blocks.find_map(|block| copied(block, spot.node))?;
        return Some(showing_only(value, spot.on(value)));
    };
    let text = &template.text[line.range()];
    let value = in_values(text).filter(|value| {
        !spot.is_key && (*value == spot.node || value.as_str() == Some(spot.node.raw()))
    });
    let key_end = line.start as usize + named.key().len();
    let in_template = match spot.is_key {
        true => Span::new(line.start as usize, key_end),
        false => Span::new(
            line.end as usize - template.text[key_end + 1..line.end as usize].trim_start().len(),
            line.end as usize,
        ),
    };
    match value {
        Some(value) => Some(showing_only(value, Location::of_value(value))),
        None => Some(Location::new(&template, in_template)),
    }
}

/// Another template may put the rest of a line of values in a Secret.
fn showing_only(value: Node, mut location: Location) -> Location {
    Arc::make_mut(&mut location.source).only_public = Some(value.span());
    location
}

/// The template's line for a rendered field, from its key on, where that can be told.
fn line_of(field: Node, template: &Arc<Source>) -> Option<Span> {
    let rendered = &field.source().text;
    let key_start = field.key_span()?.start as usize;
    let column = key_start - rendered[..key_start].rfind('\n').map_or(0, |end| end + 1);
    let own = rendered[key_start..].lines().next()?.trim_end();
    let mut start = 0;
    let mut lines = Vec::new();
    for line in template.text.split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '-']);
        if content.strip_prefix(field.key()).is_some_and(|rest| rest.starts_with(':')) {
            let (indent, content) = (line.len() - content.len(), content.trim_end());
            let likeness =
                (content == own || content.contains("{{"), indent == column, content == own);
            lines.push((likeness, Span::new(start + indent, start + indent + content.len())));
        }
        start += line.len();
    }
    lines.sort();
    let (likeness, span) = lines.pop()?;
    let mut rivals: Vec<_> =
        lines.iter().filter(|(other, _)| *other == likeness).map(|(_, span)| *span).collect();
    if rivals.is_empty() {
        return likeness.0.then_some(span);
    }
    // Lines that are alike come out in their order, unless some were left out or repeated.
    rivals.push(span);
    let object = field.document().root().span();
    let is_alike = |line: &&str| line.get(column..).is_some_and(|rest| rest.trim_end() == own);
    let count = |end: usize| {
        rendered
            .get(object.start as usize..end)
            .unwrap_or_default()
            .lines()
            .filter(is_alike)
            .count()
    };
    (likeness.2 && count(object.end as usize) == rivals.len())
        .then(|| rivals.get(count(key_start)).copied())?
}

/// The node in a block of values that a rendered node is a copy of.
fn copied<'a>(block: Node<'a>, rendered: Node) -> Option<Node<'a>> {
    let trail: Vec<_> = rendered.ancestors().take_while(|node| *node != block).collect();
    trail.last()?.parent()?;
    trail.iter().rev().try_fold(block, |node, step| {
        step.position().map_or_else(|| node.get(step.key()), |position| node.items().nth(position))
    })
}
