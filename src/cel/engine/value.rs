//! CEL's values. Each is a few words that borrow from the document, the program or the run's arena.

use std::net::IpAddr;

use super::{Outcome, Run, Stop, View};
use crate::go::ip::Cidr;
use crate::go::quantity::Quantity;
use crate::go::time::Time;
use crate::schema::ListType;

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(&'a str),
    Bytes(&'a [u8]),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Time),
    List(List<'a>),
    Map(Map<'a>),
    Optional(Option<&'a Value<'a>>),
    Type(&'static str),
    /// Text that is known to parse.
    Url(&'a str),
    /// Text that is known to parse.
    Semver(&'a str),
    Ip(IpAddr),
    Cidr(Cidr),
    Quantity(&'a Quantity),
    /// The name of one of the `format` library's formats.
    Format(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub enum List<'a> {
    Written(View<'a>),
    /// The sum of a set and a list is still a set, so a computed list has a type too.
    Computed(&'a (&'a [Value<'a>], &'a ListType)),
}

#[derive(Clone, Copy, Debug)]
pub enum Map<'a> {
    Written(View<'a>),
    /// Sorted by key.
    Computed(&'a [(Value<'a>, Value<'a>)]),
}

/// A scalar that can be sorted and hashed. Equal numbers of different types have one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key<'a> {
    Null,
    Bool(bool),
    Whole(i128),
    Fraction(u64),
    Str(&'a str),
}

impl<'a> Value<'a> {
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::Str(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Url(_) => "kubernetes.URL",
            Self::Semver(_) => "kubernetes.Semver",
            Self::Ip(_) => "net.IP",
            Self::Cidr(_) => "net.CIDR",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Format(_) => "kubernetes.NamedFormat",
        }
    }

    pub fn key(self) -> Option<Key<'a>> {
        Some(match self {
            Self::Null => Key::Null,
            Self::Bool(value) => Key::Bool(value),
            Self::Int(value) => Key::Whole(value.into()),
            Self::Uint(value) => Key::Whole(value.into()),
            Self::Double(value) if value as i128 as f64 == value => Key::Whole(value as i128),
            Self::Double(value) => Key::Fraction(value.to_bits()),
            Self::Str(value) => Key::Str(value),
            _ => return None,
        })
    }

    /// What the server charges to read the value once: a tenth of its size, rounded up.
    #[inline]
    pub fn scan_cost(self) -> usize {
        match self {
            Self::Str(text) if text.len() <= 10 => text.len().min(1),
            Self::Str(text) => text.chars().count().div_ceil(10),
            Self::Bytes(bytes) => bytes.len().div_ceil(10),
            Self::List(list) => list.len().div_ceil(10),
            Self::Map(map) => map.len().div_ceil(10),
            Self::Optional(Some(_)) => 0,
            _ => 1,
        }
    }
}

impl<'a> List<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Written(view) => view.node.children().len(),
            Self::Computed((items, _)) => items.len(),
        }
    }

    pub fn list_type(self) -> &'a ListType {
        match self {
            Self::Written(view) => &view.schema.list_type,
            Self::Computed((_, list_type)) => list_type,
        }
    }

    #[inline]
    pub fn get(self, index: usize, run: &Run<'a>) -> Option<Outcome<'a>> {
        let item = match self {
            Self::Written(view) => view.item(view.node.children().nth(index)?).read(run),
            Self::Computed((items, _)) => Ok(*items.get(index)?),
        };
        Some(run.work(1).and(item))
    }

    pub fn items(self, run: &Run<'a>) -> impl Iterator<Item = Outcome<'a>> {
        (0..self.len()).map_while(move |index| self.get(index, run))
    }

    pub fn to_vec(self, run: &Run<'a>) -> Outcome<'a, Vec<Value<'a>>> {
        self.items(run).collect()
    }
}

impl<'a> Map<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Written(view) => view.node.children().len(),
            Self::Computed(entries) => entries.len(),
        }
    }

    pub fn get(self, key: Value<'a>, run: &Run<'a>) -> Outcome<'a, Option<Value<'a>>> {
        match (self, key) {
            (Self::Written(view), Value::Str(key)) => view.field(key, run),
            (Self::Written(_), _) => Err(Stop::Mismatch),
            (Self::Computed(entries), _) => {
                let position = entries.binary_search_by_key(&key.key(), |(key, _)| key.key());
                Ok(position.ok().map(|position| entries[position].1))
            }
        }
    }

    pub fn entry(self, index: usize, run: &Run<'a>) -> Option<(Value<'a>, Outcome<'a>)> {
        match self {
            Self::Written(view) => {
                let field = view.node.children().nth(index)?;
                Some((Value::Str(field.key()), view.child(field).read(run)))
            }
            Self::Computed(entries) => entries.get(index).map(|(key, value)| (*key, Ok(*value))),
        }
    }

    pub fn entries(self, run: &Run<'a>) -> impl Iterator<Item = (Value<'a>, Outcome<'a>)> {
        (0..self.len()).map_while(move |index| self.entry(index, run))
    }
}
