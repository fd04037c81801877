//! Lets `jsonschema` read our tree in place.

use std::borrow::Cow;

use jsonschema::{JsonType, json};
use serde_json::{Number, Value as Json};

use super::ConstraintEvaluator;
use crate::schema::Constraints;
use crate::tree::{Node, Value};

pub struct Tree;

/// A value, with what our own keywords need to judge it.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub node: Node<'a>,
    pub constraints: &'a Constraints,
    pub evaluator: &'a ConstraintEvaluator,
}

type Iter<'a, T> = Box<dyn Iterator<Item = T> + 'a>;

impl json::Json for Tree {
    type Node<'a> = Instance<'a>;
    type PreparedKey = Box<str>;
    type StringBuffer = ();

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>((): &mut (), _: &str, _: impl FnOnce(Instance) -> T) -> T {
        unreachable!("only `propertyNames` reads a key as a value, and no translation holds it")
    }
}

impl<'a> json::Node<'a, Tree> for Instance<'a> {
    type Object = Self;
    type Array = Self;
    type Number = Number;

    fn as_object(&self) -> Option<Self> {
        self.node.is_map().then_some(*self)
    }

    fn as_array(&self) -> Option<Self> {
        self.node.is_list().then_some(*self)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.node.as_str().map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<Number> {
        self.node.as_int().map(Number::from).or_else(|| Number::from_f64(self.node.as_number()?))
    }

    fn as_boolean(&self) -> Option<bool> {
        self.node.as_bool()
    }

    fn is_null(&self) -> bool {
        self.node.is_null()
    }

    fn json_type(&self) -> JsonType {
        match self.node.value() {
            Value::Null => JsonType::Null,
            Value::Bool(_) => JsonType::Boolean,
            Value::Int(_) | Value::Float(_) => JsonType::Number,
            Value::Str(_) => JsonType::String,
            Value::List => JsonType::Array,
            Value::Map => JsonType::Object,
        }
    }

    /// Only errors ask for a copy, and findings are worded from the node instead.
    fn to_value(&self) -> Cow<'a, Json> {
        Cow::Owned(Json::Null)
    }

    fn identity(&self) -> Option<json::NodeIdentity> {
        None
    }
}

impl<'a> json::Object<'a, Tree> for Instance<'a> {
    type Node = Self;
    type MemberName = &'a str;
    type MembersIter = Iter<'a, (&'a str, Self)>;

    fn len(&self) -> usize {
        self.node.children().len()
    }

    fn get(&self, key: &Box<str>) -> Option<Self> {
        self.node.get(key).map(|node| Self { node, ..*self })
    }

    fn members(&self) -> Self::MembersIter {
        let map = *self;
        Box::new(map.node.fields().map(move |node| (node.key(), Self { node, ..map })))
    }
}

impl<'a> json::Array<'a, Tree> for Instance<'a> {
    type Node = Self;
    type ElementsIter = Iter<'a, Self>;

    fn len(&self) -> usize {
        self.node.children().len()
    }

    fn elements(&self) -> Self::ElementsIter {
        let list = *self;
        Box::new(list.node.items().map(move |node| Self { node, ..list }))
    }

    fn is_unique(&self) -> bool {
        let mut seen = foldhash::HashSet::default();
        self.node.items().all(|item| seen.insert(item))
    }
}
