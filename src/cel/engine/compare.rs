//! Equality and order. The left operand decides how two lists compare.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/common/valuesunstructured.go and
//! github.com/google/cel-go/common/types/compare.go.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use super::{Key, List, Map, Outcome, Run, Stop, Value, View};
use crate::go::url;
use crate::schema::{ListType, Type};

/// The values of the keys that tell the items of a map list apart.
pub type Identity<'a> = Vec<Option<Key<'a>>>;

impl<'a> Run<'a> {
    #[inline]
    pub fn equal(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, bool> {
        match (left, right) {
            (Value::Str(left), Value::Str(right)) => Ok(left == right),
            (Value::Int(left), Value::Int(right)) => Ok(left == right),
            _ => self.equal_in_general(left, right),
        }
    }

    fn equal_in_general(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, bool> {
        use Value::*;
        Ok(match (left, right) {
            (Null, Null) | (Optional(None), Optional(None)) => true,
            (Optional(Some(left)), Optional(Some(right))) => self.equal(*left, *right)?,
            (List(left), List(right)) => self.equal_lists(left, right)?,
            (Map(left), Map(right)) => self.equal_maps(left, right)?,
            (_, Null) => false,
            // The sum of an empty list.
            (Int(0), Duration(0)) | (Duration(0), Int(0)) => true,
            (List(super::List::Written(view)) | Map(super::Map::Written(view)), _)
                if view.schema.ty.is_some() =>
            {
                return Err(Stop::Mismatch);
            }
            (Type(left), Type(right)) => left == right,
            (Format(left), Format(right)) => left == right,
            (Url(left), Url(right)) => equal_urls(left, right),
            (Ip(left), Ip(right)) => left == right,
            (Cidr(left), Cidr(right)) => left == right,
            (Quantity(left), Quantity(right)) => left == right,
            (Semver(left), Semver(right)) => left.split('+').next() == right.split('+').next(),
            _ => matches!(self.order(left, right), Ok(Ordering::Equal)),
        })
    }

    pub fn order(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, Ordering> {
        use Value::*;
        let doubles = |left: f64, right: f64| {
            left.partial_cmp(&right).ok_or(Stop::Error("it compares a value that is not a number"))
        };
        Ok(match (left, right) {
            (Int(left), Int(right)) | (Duration(left), Duration(right)) => left.cmp(&right),
            (Uint(left), Uint(right)) => left.cmp(&right),
            (Int(left), Uint(right)) => i128::from(left).cmp(&right.into()),
            (Double(left), Double(right)) => doubles(left, right)?,
            (Int(left), Double(right)) => doubles(left as f64, right)?,
            (Uint(left), Double(right)) => doubles(left as f64, right)?,
            (Uint(_) | Double(_), Int(_) | Uint(_)) => self.order(right, left)?.reverse(),
            (Bool(left), Bool(right)) => left.cmp(&right),
            (Str(left), Str(right)) => left.cmp(right),
            (Bytes(left), Bytes(right)) => left.cmp(right),
            (Timestamp(left), Timestamp(right)) => left.utc.cmp(&right.utc),
            _ => return Err(Stop::Mismatch),
        })
    }

    pub fn contains(&self, list: List<'a>, wanted: Value<'a>) -> Outcome<'a, bool> {
        self.any(list.items(self).map(|item| self.equal(item?, wanted)))
    }

    /// Logical or: one true decides, whatever stopped the others.
    #[inline]
    pub fn any(&self, tests: impl Iterator<Item = Outcome<'a, bool>>) -> Outcome<'a, bool> {
        let mut stopped: Option<Stop> = None;
        for test in tests {
            match test {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(stop) if stop.is_final() => return Err(stop),
                Err(stop) => stopped = Some(stopped.map_or(stop, |earlier| earlier.or(stop))),
            }
        }
        stopped.map_or(Ok(false), Err)
    }

    /// Logical and: one false decides, whatever stopped the others.
    #[inline]
    pub fn all(&self, tests: impl Iterator<Item = Outcome<'a, bool>>) -> Outcome<'a, bool> {
        self.any(tests.map(|test| test.map(|holds| !holds))).map(|fails| !fails)
    }

    fn equal_lists(&self, left: List<'a>, right: List<'a>) -> Outcome<'a, bool> {
        if left.len() != right.len() {
            return Ok(false);
        }
        match left.list_type() {
            ListType::Atomic => {
                self.all(left.items(self).zip(right.items(self)).map(|(a, b)| self.equal(a?, b?)))
            }
            ListType::Set => {
                let members: Option<HashSet<_>> =
                    left.to_vec(self)?.into_iter().map(Value::key).collect();
                self.all(right.items(self).map(|item| match &members {
                    Some(members) => Ok(item?.key().is_some_and(|key| members.contains(&key))),
                    None => self.contains(left, item?),
                }))
            }
            ListType::Map(keys) => {
                let by_identity = (left.items(self))
                    .map(|item| Ok((self.identity(item?, keys)?, item?)))
                    .collect::<Outcome<HashMap<_, _>>>()?;
                self.all(right.items(self).map(|item| {
                    let Some(own) = by_identity.get(&self.identity(item?, keys)?) else {
                        return Ok(false);
                    };
                    self.equal(*own, item?)
                }))
            }
        }
    }

    pub fn identity(&self, item: Value<'a>, keys: &'a [Box<str>]) -> Outcome<'a, Identity<'a>> {
        let Value::Map(item) = item else { return Err(Stop::Mismatch) };
        let key_of = |key: &'a str| match (item.get(Value::Str(key), self)?, item) {
            // A key with a format is told apart by its text.
            (Some(value), Map::Written(view)) if value.key().is_none() => {
                Ok(view.node.str_at(&[key]).map(Key::Str))
            }
            (value, _) => Ok(value.and_then(Value::key)),
        };
        keys.iter().map(|key| key_of(key)).collect()
    }

    fn equal_maps(&self, left: Map<'a>, right: Map<'a>) -> Outcome<'a, bool> {
        self.work(left.len())?;
        if let (Map::Written(left), Map::Written(right)) = (left, right) {
            return self.equal_objects(left, right);
        }
        Ok(left.len() == right.len()
            && self.all(left.entries(self).map(|(key, value)| match right.get(key, self)? {
                Some(other) => self.equal(value?, other),
                None => Ok(false),
            }))?)
    }

    fn equal_objects(&self, left: View<'a>, right: View<'a>) -> Outcome<'a, bool> {
        let fields =
            |map: View<'a>| map.node.fields().filter(move |own| !map.is_status(own.key(), self));
        if fields(left).count() != fields(right).count() {
            let is_in_doubt = |map: View<'a>, other: View<'a>| {
                let lacks = |key: &str| self.find(other.node, key).is_none();
                let is_required = |key: &str| map.schema.required.iter().any(|own| **own == *key);
                fields(map)
                    .any(|own| (own.is_opaque() || is_required(own.key())) && lacks(own.key()))
            };
            let is_unknown = is_in_doubt(left, right) || is_in_doubt(right, left);
            return if is_unknown { Err(Stop::Unknown) } else { Ok(false) };
        }
        self.all(fields(left).map(|field| {
            let other = self.find(right.node, field.key());
            let is_preserved =
                left.schema.ty == Some(Type::Object) && left.schema.field(field.key()).is_none();
            match other {
                // The server compares a preserved field only where both sides have it.
                None if is_preserved => Ok(true),
                None => Ok(field.is_null() && !left.has_free_keys()),
                Some(other) => {
                    self.equal(left.child(field).read(self)?, right.child(other).read(self)?)
                }
            }
        }))
    }
}

fn equal_urls(left: &str, right: &str) -> bool {
    let parts =
        |text| url::parse(text).map(|url| (url.escaped_path(), url::Url { path: "", ..url }));
    parts(left) == parts(right)
}
