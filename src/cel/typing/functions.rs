//! The signatures of the functions that rules can call, read from `functions.txt`.
//!
//! Upstream: github.com/google/cel-go/common/stdlib/standard.go and
//! k8s.io/apiserver/pkg/cel/environment/base.go.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::pricing::Formula;
use super::types::Type;

/// How many type variables one signature can have.
pub const TYPE_PARAMETERS: usize = 2;

#[derive(Debug)]
pub struct Overload {
    /// The receiver, if there is one, and then the arguments.
    pub parameters: Vec<Type>,
    pub is_method: bool,
    pub result: Type,
    pub formula: Formula,
    /// The minor release whose environment first has it.
    pub since: u8,
}

static FUNCTIONS: LazyLock<HashMap<String, Vec<Overload>>> = LazyLock::new(|| {
    let mut functions: HashMap<_, Vec<_>> = HashMap::default();
    for (name, overload) in entries().flatten() {
        functions.entry(name).or_default().push(overload);
    }
    functions
});

pub fn overloads(name: &str) -> &'static [Overload] {
    FUNCTIONS.get(name).map_or(&[], Vec::as_slice)
}

/// The table's own copy of a name, if it has such a function.
pub fn declared(name: &str) -> Option<&'static str> {
    FUNCTIONS.get_key_value(name).map(|(name, _)| name.as_str())
}

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.keys().map(String::as_str).filter(|name| !name.contains(['@', '_']))
}

/// Every overload in the table, or `None` for a line that is malformed.
fn entries() -> impl Iterator<Item = Option<(String, Overload)>> {
    let mut since = 0;
    let lines = include_str!("functions.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).flat_map(move |line| {
        if let Some(minor) = line.strip_prefix("since ").and_then(|minor| minor.parse().ok()) {
            since = minor;
            return Vec::new();
        }
        alternatives(line).iter().map(|line| entry(line, since)).collect()
    })
}

fn alternatives(line: &str) -> Vec<String> {
    let group = line.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    let Some((head, (choices, tail))) = group else { return vec![line.into()] };
    choices.split('|').flat_map(|choice| alternatives(&format!("{head}{choice}{tail}"))).collect()
}

fn entry(line: &str, since: u8) -> Option<(String, Overload)> {
    let mut columns = line.split_whitespace();
    let (name, parameters, result) = (columns.next()?, columns.next()?, columns.next()?);
    let written = parameters.trim_start_matches('.').split(',').filter(|text| *text != "-");
    let overload = Overload {
        parameters: written.map(parse_type).collect::<Option<_>>()?,
        is_method: parameters.starts_with('.'),
        result: parse_type(result)?,
        formula: columns.next().map_or(Some(Formula::Constant), Formula::named)?,
        since,
    };
    Some((name.into(), overload))
}

fn parse_type(text: &str) -> Option<Type> {
    if let Some((container, inner)) = text.strip_suffix('>').and_then(|text| text.split_once('<')) {
        return match (container, inner.split_once(':')) {
            ("list", _) => parse_type(inner).map(Type::list),
            ("optional", _) => parse_type(inner).map(Type::optional),
            ("map", Some((key, value))) => Some(Type::map(parse_type(key)?, parse_type(value)?)),
            _ => None,
        };
    }
    Some(match text {
        "A" => Type::Variable(0),
        "B" => Type::Variable(1),
        "dyn" => Type::Dyn,
        "bool" => Type::Bool,
        "int" => Type::Int,
        "uint" => Type::Uint,
        "double" => Type::Double,
        "string" => Type::String,
        "bytes" => Type::Bytes,
        "duration" => Type::Duration,
        "timestamp" => Type::Timestamp,
        "type" => Type::Meta,
        _ => {
            let library = ["url", "quantity", "ip", "cidr", "format", "semver"];
            Type::Library(library.into_iter().find(|name| *name == text)?)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_table_is_read() {
        assert!(entries().all(|entry| entry.is_some()));
        assert_eq!(overloads("_<=_").len(), 14);
        assert_eq!(overloads("_||_").len(), 1);
    }
}
