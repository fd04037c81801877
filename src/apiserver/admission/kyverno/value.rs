//! JSON as Kyverno's rules read it, where a value may be unknown and remembers its place.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Json;

use super::wildcard;
use crate::cel::engine::WORK_LIMIT;
use crate::finding::Gap;
use crate::tree::{self, Node, NodeId};

pub type Eval<T = Value> = Result<T, Stop>;
pub type Fields = BTreeMap<Arc<str>, Value>;

/// Why an evaluation has no value.
#[derive(Clone, Debug)]
pub enum Stop {
    /// A map lacks this key, which most of JMESPath forgives.
    NotFound(Arc<str>),
    /// It fails in Kyverno too. The reason never quotes a value.
    Error(&'static str),
    Unknown(Gap),
}

#[derive(Clone, Debug)]
pub struct Value {
    data: Eval<Data>,
    /// Where it is in the object that is judged, if it is there.
    pub node: Option<NodeId>,
    /// How many levels of collections it has.
    pub height: u16,
    /// Whether substitution may change it, or stop at it. A template must come from [`Self::of`],
    /// since this is not worked out for the judged object or for computed values.
    pub has_variables: bool,
}

#[derive(Clone, Debug)]
pub enum Data {
    Null,
    Bool(bool),
    Number(f64),
    Str(Arc<str>),
    List(Arc<[Value]>),
    Map(Arc<Fields>),
}

/// Bounds what the policies spend on one object.
#[derive(Clone, Copy)]
pub struct Budget<'a>(pub &'a Cell<usize>);

impl Budget<'_> {
    pub fn spend(self, units: usize) -> Eval<()> {
        self.0.set(self.0.get().saturating_add(units));
        if self.0.get() > WORK_LIMIT { Err(Stop::Unknown(Gap::TooLong)) } else { Ok(()) }
    }

    pub fn left(self) -> usize {
        WORK_LIMIT.saturating_sub(self.0.get())
    }

    pub fn wildcard(self, pattern: &str, text: &str) -> Eval<bool> {
        self.spend(wildcard::cost(pattern, text))?;
        Ok(wildcard::matches(pattern, text))
    }
}

impl Value {
    pub const NULL: Self =
        Self { data: Ok(Data::Null), node: None, height: 0, has_variables: false };

    /// A value that stops whatever reads it.
    pub fn stopped(stop: Stop) -> Self {
        Self { data: Err(stop), has_variables: true, ..Self::NULL }
    }

    /// A part of a policy.
    pub fn of(node: Node) -> Self {
        Self::read(node, false, &|_| Gap::Placeholder)
    }

    /// `gap_of` says why an opaque node is so.
    pub fn read(node: Node, is_judged: bool, gap_of: &dyn Fn(Node) -> Gap) -> Self {
        let child = |child| Self::read(child, is_judged, gap_of);
        let value = match node.value() {
            _ if node.is_opaque() => return Self::stopped(Stop::Unknown(gap_of(node))),
            tree::Value::Null => Self::NULL,
            tree::Value::Bool(value) => value.into(),
            tree::Value::Int(value) => (value as f64).into(),
            tree::Value::Float(value) => value.into(),
            tree::Value::Str(text) => text.into(),
            tree::Value::List => node.items().map(child).collect::<Vec<_>>().into(),
            tree::Value::Map => {
                node.fields().map(|it| (it.key().into(), child(it))).collect::<Fields>().into()
            }
        };
        let has_variables = !is_judged && value.shows_variables();
        Self { node: is_judged.then_some(node.id()), has_variables, ..value }
    }

    /// Its parts must know already whether they have any.
    fn shows_variables(&self) -> bool {
        let is_in = |text: &str| text.bytes().any(|byte| byte == b'{' || byte == b'$');
        let mut fields = self.fields().into_iter().flatten();
        self.as_str().is_some_and(is_in)
            || self.items().iter().any(|item| item.has_variables)
            || fields.any(|(key, value)| is_in(key) || value.has_variables)
    }

    pub fn from_json(text: &str) -> Option<Self> {
        Some(Self::of(tree::Document::supplied(&serde_json::from_str(text).ok()?).root()))
    }

    pub fn data(&self) -> Eval<&Data> {
        self.data.as_ref().map_err(Stop::clone)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Ok(Data::Null))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Ok(Data::Str(text)) = &self.data { Some(text) } else { None }
    }

    /// The items of a list; nothing for any other value.
    pub fn items(&self) -> &[Self] {
        if let Ok(Data::List(items)) = &self.data { items } else { &[] }
    }

    pub fn fields(&self) -> Option<&Fields> {
        if let Ok(Data::Map(fields)) = &self.data { Some(fields) } else { None }
    }

    /// A field that is there and is not null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.fields()?.get(key).filter(|field| !field.is_null())
    }

    /// A field's text, or an empty one.
    pub fn text(&self, key: &str) -> &str {
        self.get(key).and_then(Self::as_str).unwrap_or_default()
    }

    /// The items of a field.
    pub fn list(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// As JMESPath counts: what is empty is false, and zero is true.
    pub fn is_true(&self) -> Eval<bool> {
        Ok(match self.data()? {
            Data::Null => false,
            Data::Bool(value) => *value,
            Data::Number(_) => true,
            Data::Str(text) => !text.is_empty(),
            Data::List(items) => !items.is_empty(),
            Data::Map(fields) => !fields.is_empty(),
        })
    }

    pub fn equals(&self, other: &Self, budget: Budget) -> Eval<bool> {
        budget.spend(1 + self.as_str().map_or(0, str::len) / 64)?;
        let pairs: Vec<_> = match (self.data()?, other.data()?) {
            (Data::Null, Data::Null) => return Ok(true),
            (Data::Bool(one), Data::Bool(other)) => return Ok(one == other),
            (Data::Number(one), Data::Number(other)) => return Ok(one == other),
            (Data::Str(one), Data::Str(other)) => return Ok(one == other),
            (Data::List(one), Data::List(other)) if one.len() == other.len() => {
                one.iter().zip(other.iter()).collect()
            }
            (Data::Map(one), Data::Map(other)) if one.keys().eq(other.keys()) => {
                one.values().zip(other.values()).collect()
            }
            _ => return Ok(false),
        };
        budget.spend(pairs.len())?;
        for (one, other) in pairs {
            if !one.equals(other, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn to_json(&self, budget: Budget) -> Eval<Json> {
        budget.spend(16 + self.as_str().map_or(0, str::len))?;
        Ok(match self.data()? {
            Data::Null => Json::Null,
            Data::Bool(value) => (*value).into(),
            Data::Number(value) if *value as i64 as f64 == *value => (*value as i64).into(),
            Data::Number(value) => (*value).into(),
            Data::Str(text) => (**text).into(),
            Data::List(items) => {
                items.iter().map(|item| item.to_json(budget)).collect::<Eval<_>>()?
            }
            Data::Map(fields) => {
                let field = |(key, value): (&Arc<str>, &Self)| {
                    budget
                        .spend(key.len())
                        .and(value.to_json(budget))
                        .map(|it| (key.to_string(), it))
                };
                Json::Object(fields.iter().map(field).collect::<Eval<_>>()?)
            }
        })
    }

    /// A string as it is, and anything else as JSON.
    pub fn to_text(&self, budget: Budget) -> Eval<Arc<str>> {
        match self.data()? {
            Data::Str(text) => Ok(text.clone()),
            _ => Ok(self.to_json(budget)?.to_string().into()),
        }
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        let highest = match &data {
            Data::List(items) => items.iter().map(|item| item.height).max(),
            Data::Map(fields) => fields.values().map(|field| field.height).max(),
            _ => None,
        };
        Self { data: Ok(data), height: highest.map_or(0, |it| it.saturating_add(1)), ..Self::NULL }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Data::Bool(value).into()
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Data::Number(value).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Data::Str(text.into()).into()
    }
}

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Self {
        Data::List(items.into()).into()
    }
}

impl From<Fields> for Value {
    fn from(fields: Fields) -> Self {
        Data::Map(fields.into()).into()
    }
}
