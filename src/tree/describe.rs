//! Nodes in words: paths, names and values as messages give them.

use std::fmt::Write;

use super::{Node, Style, Value};
use crate::text::{code, is_clipped, quoted};

/// The annotation in which `kubectl apply` keeps a copy of the whole manifest.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// Kubernetes writes the keys of these maps in brackets, whatever they look like.
const BRACKETED_MAPS: [&str; 3] = ["labels", "annotations", "matchLabels"];

impl Node<'_> {
    /// The path from the root as Kubernetes writes it: `spec.rules[0].name`, `metadata.labels[app]`.
    pub fn path(self) -> String {
        let Some(parent) = self.parent() else { return String::new() };
        match self.position() {
            Some(index) => format!("{}[{index}]", parent.path()),
            None => parent.path_of_field(self.key()),
        }
    }

    /// The path that a field of this map has, or would have.
    pub fn path_of_field(self, key: &str) -> String {
        let mut path = self.path();
        let is_word =
            !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c));
        let _ = match (is_word && !BRACKETED_MAPS.contains(&self.key()), path.is_empty()) {
            (true, true) => write!(path, "{key}"),
            (true, false) => write!(path, ".{key}"),
            (false, _) => write!(path, "[{key}]"),
        };
        path
    }

    /// What a message calls this node, in backticks: `` `image` ``, `` `ports[2]` ``, or "the object".
    pub fn name(self) -> String {
        if self.parent().is_some() { code(&self.last_steps()) } else { "the object".into() }
    }

    fn last_steps(self) -> String {
        match (self.parent(), self.position()) {
            (Some(list), Some(index)) => format!("{}[{index}]", list.last_steps()),
            _ => self.key().into(),
        }
    }

    /// The value for a message: clipped, and hidden where it is a Secret's.
    /// A message never quotes a value in any other way.
    pub fn show(self) -> String {
        match self.value() {
            Value::List if self.children().len() == 0 => "an empty list".into(),
            Value::List | Value::Map => self.type_name().into(),
            _ if self.is_secret() => "the value".into(),
            Value::Str(text) => quoted(text),
            Value::Null => "null".into(),
            _ if self.style() == Style::Plain => code(self.raw()),
            _ => code(&self.to_json().to_string()),
        }
    }

    /// As [`show`](Self::show), but a long text starts shortly before it parts from `other`.
    pub fn show_against(self, other: Node) -> String {
        const CONTEXT: usize = 24;
        let (Some(text), Some(other_text)) = (self.as_str(), other.as_str()) else {
            return self.show();
        };
        let shared =
            text.chars().zip(other_text.chars()).take_while(|(own, its)| own == its).count();
        if self.is_secret()
            || other.is_secret()
            || !(is_clipped(text) || is_clipped(other_text))
            || shared <= 2 * CONTEXT
        {
            return self.show();
        }
        quoted(&format!("…{}", text.chars().skip(shared - CONTEXT).collect::<String>()))
    }

    /// The type with its article: "a string".
    pub fn type_name(self) -> &'static str {
        match self.value() {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) => "an integer",
            Value::Float(_) => "a number",
            Value::Str(_) => "a string",
            Value::List => "a list",
            Value::Map => "a map",
        }
    }

    /// Whether this is, or lies in, the `data` or `stringData` of a Secret at any depth.
    pub fn is_secret(self) -> bool {
        let is_secret_object = |node: Node| node.str_at(&["kind"]) == Some("Secret");
        self.ancestors().any(|node| match node.key() {
            // Searching `data` itself for each of its values would be quadratic.
            "data" | "stringData" | LAST_APPLIED => node.ancestors().skip(1).any(is_secret_object),
            _ => false,
        })
    }
}
