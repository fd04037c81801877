//! One value by its path, as `--set` gives it.
//!
//! Upstream: pkg/strvals/parser.go in Helm.

use super::Values;
use crate::tree::{Document, Edit, New, Node, NodeId, Spot, Value};

const MAX_STEPS: usize = 30;
const MAX_INDEX: usize = 1000;

enum Step {
    Key(String),
    Index(usize),
}

impl Values {
    /// `text` is `None` where the value is not known. `cause` is where it is written.
    pub(super) fn set(&mut self, path: &str, text: Option<&str>, is_string: bool, cause: Node) {
        let Some(steps) = steps(path) else { return self.is_open = true };
        self.integers.retain(|earlier, _| {
            !earlier
                .strip_prefix(path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        });
        if let Some(Value::Int(number)) = text.filter(|_| !is_string).map(typed) {
            self.integers.insert(path.into(), number);
        }
        let (document, spot) = (&mut self.document, cause.spot());
        let id =
            steps.iter().fold(document.root().id(), |id, step| enter(document, id, step, spot));
        let scalar = |text| if is_string { Value::Str(text) } else { typed(text) };
        match text.map(|text| (text, text.strip_prefix('{').and_then(|it| it.strip_suffix('}')))) {
            Some((_, Some(list))) => {
                document.set(id, New::Supplied(Value::List, spot));
                let items: Vec<_> = list
                    .split(',')
                    .map(|item| document.add(New::Supplied(scalar(item), spot)))
                    .collect();
                document.set_children(id, &items);
            }
            Some((text, None)) => document.set(id, New::Supplied(scalar(text), spot)),
            None => {
                document.set(id, New::Supplied(Value::Str("${UNKNOWN}"), spot));
                document.apply(vec![Edit::MarkOpaque(id)]);
            }
        }
    }
}

/// The child at a step, which is made if it is not there.
fn enter(document: &mut Document, id: NodeId, step: &Step, spot: Spot) -> NodeId {
    let collection = if matches!(step, Step::Key(_)) { Value::Map } else { Value::List };
    if document.node(id).value() != collection {
        document.set(id, New::Supplied(collection, spot));
    }
    match step {
        Step::Key(key) => match document.node(id).get(key) {
            Some(known) => known.id(),
            None => {
                let added = document.add(New::Supplied(Value::Null, spot));
                document.set_key(added, key, Some(spot));
                document.insert(id, usize::MAX, added)
            }
        },
        Step::Index(index) => {
            let mut items = document.child_ids(id);
            while items.len() <= *index {
                items.push(document.add(New::Supplied(Value::Null, spot)));
            }
            document.set_children(id, &items);
            document.child_ids(id)[*index]
        }
    }
}

/// `a.b[0].c`, where a backslash makes the next character part of a key.
fn steps(path: &str) -> Option<Vec<Step>> {
    let (mut steps, mut key, mut characters) =
        (Vec::new(), String::new(), path.chars().chain(['.']));
    while let Some(character) = characters.next() {
        if matches!(character, '.' | '[') && !key.is_empty() {
            steps.push(Step::Key(std::mem::take(&mut key)));
        }
        match character {
            '.' => {}
            '[' => {
                let index: String = characters.by_ref().take_while(|it| *it != ']').collect();
                steps.push(Step::Index(index.parse().ok().filter(|index| *index <= MAX_INDEX)?));
            }
            '\\' => key.extend(characters.next()),
            _ => key.push(character),
        }
    }
    (matches!(steps.first(), Some(Step::Key(_))) && steps.len() <= MAX_STEPS).then_some(steps)
}

/// A number that starts with a zero stays a string, as does a fraction.
fn typed(text: &str) -> Value<'_> {
    match text.to_ascii_lowercase().as_str() {
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        "null" => Value::Null,
        _ => text
            .parse()
            .ok()
            .filter(|_| text == "0" || !text.starts_with('0'))
            .map_or(Value::Str(text), Value::Int),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Location;
    use crate::yaml::document;

    #[test]
    fn paths_and_types_are_those_of_helm() {
        let cause = document("a: {b: 1, c: text}");
        let mut values = Values::new(&Location::of_key(cause.root()));
        values.add(cause.root());
        for (path, text) in
            [("a.b", "007"), ("a.c[1].d", "TRUE"), (r"e\.f", "{1,x}"), ("g", "1.5"), ("h[", "1")]
        {
            values.set(path, Some(text), false, cause.root());
        }
        values.set("i", Some("80"), true, cause.root());
        let expected =
            document("{a: {b: '007', c: [null, {d: true}]}, e.f: [1, x], g: '1.5', i: '80'}");
        assert_eq!(values.document.root(), expected.root());
        assert!(values.is_open);
    }
}
