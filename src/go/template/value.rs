//! The data that a template reads.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{Budget, Stop};
use crate::source::{Source, Span};

const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug)]
pub enum Value {
    Nil,
    Bool(bool),
    Int(i64),
    /// Every number that was read from JSON or YAML.
    Float(f64),
    Str(Arc<str>, Option<Origin>),
    List(Arc<[Value]>),
    Map(Arc<Map>),
    /// What a map gives for a key that it lacks.
    Missing(Arc<Absent>),
    /// It could be anything.
    Unknown,
}

/// Where a string is written.
#[derive(Clone, Debug)]
pub struct Origin {
    pub source: Arc<Source>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Map {
    pub entries: BTreeMap<String, Value>,
    /// Whether it may have other keys.
    pub is_open: bool,
    /// Whether Go holds it as a `map[string]string`, whose zero value is an empty string.
    pub holds_strings: bool,
}

#[derive(Debug)]
pub struct Absent {
    pub key: String,
    pub map: Arc<Map>,
}

impl Map {
    /// `None` only where the key is surely absent.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).or(self.is_open.then_some(&Value::Unknown))
    }

    pub fn insert(&mut self, key: impl Into<String>, value: impl Into<Value>) {
        self.entries.insert(key.into(), value.into());
    }
}

impl Value {
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text, _) = self { Some(text) } else { None }
    }

    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil | Self::Missing(_))
    }

    /// As `if` judges it, where that is known.
    pub fn truth(&self) -> Option<bool> {
        Some(match self {
            Self::Nil | Self::Missing(_) => false,
            Self::Bool(value) => *value,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Str(text, _) => !text.is_empty(),
            Self::List(items) => !items.is_empty(),
            Self::Map(map) if map.is_open && map.entries.is_empty() => return None,
            Self::Map(map) => !map.entries.is_empty(),
            Self::Unknown => return None,
        })
    }

    pub fn holds_unknown(&self) -> bool {
        match self {
            Self::List(items) => items.iter().any(Self::holds_unknown),
            Self::Map(map) => map.is_open || map.entries.values().any(Self::holds_unknown),
            other => matches!(other, Self::Unknown),
        }
    }

    /// Pays for its size as if nothing in it were shared, which bounds every later walk of it.
    pub fn pay(&self, budget: &mut Budget) -> Result<(), Stop> {
        self.pay_at(0, budget)
    }

    fn pay_at(&self, depth: usize, budget: &mut Budget) -> Result<(), Stop> {
        if depth > MAX_DEPTH {
            return Err(Stop::Unsupported);
        }
        budget.spend(size_of::<Self>() + self.as_str().map_or(0, str::len))?;
        match self {
            Self::List(items) => items.iter().try_for_each(|item| item.pay_at(depth + 1, budget)),
            Self::Map(map) => map.entries.iter().try_for_each(|(key, value)| {
                budget.spend(key.len())?;
                value.pay_at(depth + 1, budget)
            }),
            _ => Ok(()),
        }
    }
}

/// As Go's `%v` prints it.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nil | Self::Missing(_) => formatter.write_str("<nil>"),
            Self::Bool(value) => value.fmt(formatter),
            Self::Int(number) => number.fmt(formatter),
            Self::Float(number) => formatter.write_str(&float(*number)),
            Self::Str(text, _) => formatter.write_str(text),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(formatter, "[{}]", items.join(" "))
            }
            Self::Map(map) => {
                let entries = map.entries.iter().map(|(key, value)| format!("{key}:{value}"));
                write!(formatter, "map[{}]", entries.collect::<Vec<_>>().join(" "))
            }
            Self::Unknown => formatter.write_str(super::UNKNOWN),
        }
    }
}

/// Go turns to an exponent at a million, so a bare account number comes out as `1.23456789e+08`.
fn float(number: f64) -> String {
    let scientific = format!("{number:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific };
    match exponent.parse::<i32>() {
        Ok(exponent) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(text.into(), None)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Str(text.into(), None)
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Self {
        Self::Map(Arc::new(map))
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
