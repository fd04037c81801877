//! Paths such as `spec.containers.[name=web].image`, in replacements and vars.
//!
//! Upstream: kyaml/utils/pathsplitter.go, kyaml/yaml/match.go.

use super::pattern::{Pattern, is_name, strip_name};
use crate::deploy::kustomize::build::Step;
use crate::deploy::kustomize::build::limits::{MAX_PATH_STEPS, exceeded};
use crate::deploy::kustomize::build::read::scalars::{is_scalar, plain, text};
use crate::tree::{Document, New, Node, NodeId, Style, Value};

/// A backslash before the delimiter makes it part of a step.
pub fn split(path: &str, delimiter: char) -> Vec<String> {
    let mut steps: Vec<String> = Vec::new();
    for part in path.strip_prefix(delimiter).unwrap_or(path).split(delimiter) {
        match steps.last_mut() {
            Some(last) if last.ends_with('\\') => {
                last.pop();
                last.push(delimiter);
                last.push_str(part);
            }
            _ => steps.push(part.into()),
        }
    }
    steps
}

/// Splits at the dots that are not in brackets.
pub fn steps(path: &str, place: Node) -> Step<Vec<String>> {
    let (mut steps, mut parts) = (Vec::new(), split(path, '.').into_iter());
    while let Some(mut step) = parts.next() {
        if step.starts_with('[') && !step.ends_with(']') {
            while !step.ends_with(']')
                && let Some(part) = parts.next()
            {
                step.push('.');
                step.push_str(&part);
            }
            if !step.contains('=') {
                step = step.trim_matches(['[', ']']).into();
            }
        }
        steps.push(step);
    }
    check_length(&steps, place)?;
    Ok(steps)
}

pub fn check_length(steps: &[String], place: Node) -> Step {
    if steps.len() > MAX_PATH_STEPS {
        return Err(
            exceeded(place, format!("the path has more than {MAX_PATH_STEPS} steps")).into()
        );
    }
    Ok(())
}

fn in_brackets(step: &str) -> Option<&str> {
    step.strip_prefix('[')?.strip_suffix(']')
}

/// One step of a path that names one node, where `[key=value]` asks for just that value.
pub fn child<'a>(node: Node<'a>, step: &str) -> Option<Node<'a>> {
    let step = step.trim();
    if let Ok(position) = step.parse() {
        return node.items().nth(position);
    }
    match (step, in_brackets(step)) {
        ("", _) => Some(node),
        ("-", _) => node.items().last(),
        ("*", _) => None,
        (key, None) => node.get(key),
        (_, Some(test)) => {
            let (key, value) = test.split_once('=')?;
            node.items().find(|item| tested(*item, key).is_some_and(|it| text(it) == value))
        }
    }
}

fn tested<'a>(item: Node<'a>, key: &str) -> Option<Node<'a>> {
    if key.is_empty() { Some(item) } else { item.get(key) }
}

pub fn lookup<'a>(root: Node<'a>, steps: &[String]) -> Option<Node<'a>> {
    steps.iter().try_fold(root, |node, step| child(node, step))
}

/// A search for all nodes at a path, where `*` is any item and `[key=value]` holds a pattern.
pub struct Search<'a> {
    pub document: &'a mut Document,
    /// The path's text.
    pub place: Node<'a>,
    /// What to make at the end of the path, if what is missing is made.
    pub creates: Option<Value<'static>>,
    pub found: Vec<Found>,
    /// Whether the path led into a value that is not known, or that Kustomize writes in vain.
    pub is_lost: bool,
}

#[derive(Clone, Copy)]
pub struct Found {
    pub id: NodeId,
    pub is_created: bool,
}

impl Search<'_> {
    /// `None` where a step does not fit the node that it meets.
    pub fn run(&mut self, from: Found, steps: &[String]) -> Option<()> {
        let node = self.document.node(from.id);
        let Some((step, rest)) = steps.split_first() else {
            self.found.push(from);
            return Some(());
        };
        if node.is_opaque() || node.is_null() && self.creates.is_some() {
            self.is_lost = true;
            return Some(());
        }
        let existing = |node: Node| Found { id: node.id(), is_created: false };
        let is_for_list =
            step == "*" || step.parse::<usize>().is_ok() || in_brackets(step).is_some();
        if !is_for_list && node.is_map() {
            let next = match node.get(step) {
                Some(field) => existing(field),
                None if self.creates.is_none() => return Some(()),
                None => {
                    let new = New::Supplied(self.created_before(rest)?, self.place.spot());
                    Found { id: self.document.set_field(from.id, step, new), is_created: true }
                }
            };
            return self.run(next, rest);
        }
        if !is_for_list || !node.is_list() {
            return node.is_null().then_some(());
        }
        let mut items: Vec<_> = match (step.parse(), in_brackets(step)) {
            (Ok(position), _) => node.items().nth(position).into_iter().map(existing).collect(),
            (_, Some(test)) => {
                matching(node, test, self.place)?.into_iter().map(existing).collect()
            }
            _ => node.items().map(existing).collect(),
        };
        if items.is_empty() && step != "*" {
            match self.creates {
                Some(_) => items.push(self.append(from.id, step, rest)?),
                None if in_brackets(step).is_none() => return None,
                None => {}
            }
        }
        items.into_iter().try_for_each(|item| self.run(item, rest))
    }

    fn created_before(&self, rest: &[String]) -> Option<Value<'static>> {
        match rest.first() {
            None => self.creates,
            Some(next) if next.parse::<usize>().is_ok() || in_brackets(next).is_some() => {
                Some(Value::List)
            }
            Some(_) => Some(Value::Map),
        }
    }

    fn append(&mut self, list: NodeId, step: &str, rest: &[String]) -> Option<Found> {
        let spot = self.place.spot();
        let item = match in_brackets(step).and_then(|test| test.split_once('=')) {
            Some(("", value)) => self.document.add(New::Supplied(plain(value), spot)),
            Some((key, value)) => {
                let item = self.document.add(New::Supplied(Value::Map, spot));
                self.document.set_field(item, key, New::Supplied(plain(value), spot));
                item
            }
            None if step.parse() == Ok(self.document.node(list).items().len()) => {
                self.document.add(New::Supplied(self.created_before(rest)?, spot))
            }
            None => return None,
        };
        Some(Found { id: self.document.insert(list, usize::MAX, item), is_created: true })
    }
}

/// The items in whose field the pattern is found anywhere. Quotes count as part of the text.
fn matching<'a>(list: Node<'a>, test: &str, place: Node) -> Option<Vec<Node<'a>>> {
    let (key, pattern) = test.split_once('=')?;
    let regex = if is_name(pattern) { None } else { Some(Pattern::regex(pattern, place).ok()?) };
    let matches = |node: Node| {
        let text = if node.style() == Style::Quoted { node.raw().into() } else { text(node) };
        match &regex {
            Some(regex) => regex.matches(&text),
            None => {
                pattern.is_empty()
                    || text.char_indices().any(|(at, _)| strip_name(&text[at..], pattern).is_some())
            }
        }
    };
    Some(
        list.items()
            .filter(|item| tested(*item, key).is_some_and(|it| is_scalar(it) && matches(it)))
            .collect(),
    )
}
