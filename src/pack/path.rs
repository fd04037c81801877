//! How a pack names a field: `spec.containers[*].image`, `metadata.labels[example.com/team]`.

use crate::schema::Schema;
use crate::tree::Node;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct FieldPath(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Key(Box<str>),
    /// Every item of a list, or every value of a map.
    Each,
    /// The value itself, and every value at any depth below it.
    Deep,
}

impl TryFrom<String> for FieldPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (mut rest, mut steps) = (text.as_str(), Vec::new());
        while steps.is_empty() || !rest.is_empty() {
            let step = match rest.strip_prefix('[') {
                Some(inner) => inner.split_once(']'),
                None => (if steps.is_empty() { Some(rest) } else { rest.strip_prefix('.') })
                    .map(|name| name.split_at(name.find(['.', '[', ']']).unwrap_or(name.len()))),
            };
            let (key, after) = step.filter(|(key, _)| !key.is_empty()).ok_or(
                "a field is written like `spec.containers[*].image` or `metadata.labels[example.com/team]`",
            )?;
            if rest.starts_with('[') && key.bytes().all(|b| b.is_ascii_digit()) {
                return Err("a pack cannot name one item of a list: write `[*]` for all".into());
            }
            steps.push(match key {
                "*" => Step::Each,
                "**" => Step::Deep,
                _ => Step::Key(key.into()),
            });
            rest = after;
        }
        Ok(Self(steps))
    }
}

impl FieldPath {
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    pub fn join(&self, rest: &Self) -> Self {
        Self([self.steps(), rest.steps()].concat())
    }

    /// Whether this is the path that these keys spell.
    pub fn is(&self, keys: &[&str]) -> bool {
        self.0.len() == keys.len() && self.starts_with(keys)
    }

    /// The next key, where the path leads on from `keys`.
    pub fn key_after(&self, keys: &[&str]) -> Option<&str> {
        match self.0.get(keys.len())? {
            Step::Key(key) if self.starts_with(keys) => Some(key),
            _ => None,
        }
    }

    fn starts_with(&self, keys: &[&str]) -> bool {
        self.0.iter().zip(keys).all(|(step, key)| step.takes(key))
    }

    /// The first key that a schema rules out, with the schema of its map.
    pub fn first_unknown_key<'s>(&self, mut schema: &'s Schema) -> Option<(&str, &'s Schema)> {
        for step in &self.0 {
            schema = match step {
                Step::Each => schema.items.as_ref()?,
                Step::Deep => return None,
                // A CRD need not declare these, and may declare only part of `metadata`.
                Step::Key(key) if ["apiVersion", "kind", "metadata"].contains(&&**key) => {
                    return None;
                }
                Step::Key(key) => match schema.field(key) {
                    Some(field) => field,
                    None if schema.properties.is_empty() || schema.preserves_unknown_fields => {
                        return None;
                    }
                    None => return Some((key, schema)),
                },
            };
        }
        None
    }

    pub fn leads_to(&self, node: Node) -> bool {
        leads_to(&self.0, node)
    }

    /// Whether the path names the field `key` of `map`, which may lack it.
    pub fn leads_to_field(&self, map: Node, key: &str) -> bool {
        self.0.split_last().is_some_and(|(last, steps)| last.takes(key) && leads_to(steps, map))
    }
}

impl Step {
    fn takes(&self, key: &str) -> bool {
        match self {
            Self::Key(own) => **own == *key,
            Self::Each | Self::Deep => true,
        }
    }
}

fn leads_to(steps: &[Step], node: Node) -> bool {
    match (steps.split_last(), node.parent()) {
        (Some((last, steps)), Some(parent)) => last.takes(node.key()) && leads_to(steps, parent),
        (last, parent) => last.is_none() && parent.is_none(),
    }
}

/// The values that `steps` reach from a node. Null is no value.
pub fn select<'a>(steps: &[Step], from: Node<'a>) -> Vec<Node<'a>> {
    // Most paths are plain keys that are not set, and that takes no list to find out.
    let (mut from, mut steps) = (from, steps);
    while let [Step::Key(key), rest @ ..] = steps {
        let Some(field) = from.get(key).filter(|field| !field.is_null()) else { return Vec::new() };
        (from, steps) = (field, rest);
    }
    steps.iter().fold(vec![from], |nodes, step| {
        if *step == Step::Deep {
            return with_descendants(nodes);
        }
        let children = nodes.into_iter().flat_map(Node::children);
        children.filter(|child| step.takes(child.key()) && !child.is_null()).collect()
    })
}

fn with_descendants(mut nodes: Vec<Node>) -> Vec<Node> {
    let mut next = 0;
    while let Some(node) = nodes.get(next).copied() {
        nodes.extend(node.children().filter(|child| !child.is_null()));
        next += 1;
    }
    nodes
}

/// Steps as a path is written.
pub fn spelled(steps: &[Step]) -> String {
    let mut text = String::new();
    for step in steps {
        text += &match step {
            Step::Each => "[*]".into(),
            Step::Deep => "[**]".into(),
            Step::Key(key) if text.is_empty() => key.to_string(),
            Step::Key(key) if key.contains(['.', '/']) => format!("[{key}]"),
            Step::Key(key) => format!(".{key}"),
        };
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    fn path(text: &str) -> Result<FieldPath, String> {
        text.to_owned().try_into()
    }

    #[test]
    fn selects_through_lists_and_dotted_keys() {
        let document = document("a: [{b.c: 1}, {d: 2}, {b.c: 3}]");
        let path = path("a[*][b.c]").unwrap();
        let found = select(path.steps(), document.root());
        assert_eq!(found.iter().map(|node| node.as_int()).collect::<Vec<_>>(), [Some(1), Some(3)]);
        assert!(path.leads_to(found[0]) && !path.leads_to(document.root()));
    }

    #[test]
    fn refuses_a_broken_path() {
        for text in ["", ".a", "a.", "a..b", "a[", "a[]", "a]", "a[*]b", "a[0]"] {
            assert!(path(text).is_err(), "{text}");
        }
    }
}
