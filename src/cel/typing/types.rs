//! CEL's static types, and their unification.
//!
//! Upstream: github.com/google/cel-go/checker/types.go.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Known only when the rule runs.
    Dyn,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    /// The type of `int` or of `type(x)`.
    Meta,
    /// A type of a Kubernetes library, such as `url`.
    Library(&'static str),
    /// One object schema, by its number among those that an expression meets.
    Object(usize),
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    Optional(Arc<Type>),
    /// Not inferred yet.
    Variable(usize),
}

impl Type {
    pub fn list(item: Self) -> Self {
        Self::List(item.into())
    }

    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(key.into(), value.into())
    }

    pub fn optional(value: Self) -> Self {
        Self::Optional(value.into())
    }

    /// This type with each variable replaced.
    pub fn substitute(&self, replace: &impl Fn(usize) -> Self) -> Self {
        match self {
            Self::Variable(number) => replace(*number),
            Self::List(item) => Self::list(item.substitute(replace)),
            Self::Map(key, value) => Self::map(key.substitute(replace), value.substitute(replace)),
            Self::Optional(value) => Self::optional(value.substitute(replace)),
            other => other.clone(),
        }
    }

    /// Whether the type is made of more than `budget` parts. Nested maps can double at each level.
    pub fn exceeds(&self, budget: &mut usize) -> bool {
        let Some(rest) = budget.checked_sub(1) else { return true };
        *budget = rest;
        match self {
            Self::List(inner) | Self::Optional(inner) => inner.exceeds(budget),
            Self::Map(key, value) => key.exceeds(budget) || value.exceeds(budget),
            _ => false,
        }
    }

    pub fn has_fixed_size(&self) -> bool {
        match self {
            Self::Optional(value) => value.has_fixed_size(),
            Self::Bool | Self::Int | Self::Uint | Self::Double => true,
            Self::Duration | Self::Timestamp => true,
            _ => false,
        }
    }

    fn takes_null(&self) -> bool {
        use Type::{Duration, Library, Null, Object, Optional, Timestamp};
        matches!(self, Null | Duration | Timestamp | Library(_) | Object(_) | Optional(_))
    }

    fn is_as_general_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Dyn | Self::Variable(_), _) => true,
            (Self::List(one), Self::List(other)) | (Self::Optional(one), Self::Optional(other)) => {
                one.is_as_general_as(other)
            }
            (Self::Map(key, value), Self::Map(other_key, other_value)) => {
                key.is_as_general_as(other_key) && value.is_as_general_as(other_value)
            }
            _ => self == other,
        }
    }

    pub fn most_general(&self, other: &Self) -> Self {
        if self.is_as_general_as(other) { self.clone() } else { other.clone() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::List(item) => return write!(formatter, "list({item})"),
            Self::Map(key, value) => return write!(formatter, "map({key}, {value})"),
            Self::Optional(value) => return write!(formatter, "optional({value})"),
            Self::Dyn | Self::Variable(_) => "dyn",
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Duration => "duration",
            Self::Timestamp => "timestamp",
            Self::Meta => "type",
            Self::Library(name) => name,
            Self::Object(_) => "object",
        })
    }
}

/// What the variables of one expression stand for so far.
#[derive(Default)]
pub struct Inference {
    bound: Vec<Option<Type>>,
    /// The bindings to restore if the current attempt fails.
    trail: Vec<(usize, Option<Type>)>,
}

impl Inference {
    /// Makes `count` variables and gives the number of the first.
    pub fn fresh(&mut self, count: usize) -> usize {
        let first = self.bound.len();
        self.bound.resize(first + count, None);
        first
    }

    pub fn resolve(&self, ty: &Type) -> Type {
        ty.substitute(&|number| match &self.bound[number] {
            Some(bound) => self.resolve(bound),
            None => Type::Variable(number),
        })
    }

    /// The final type, in which whatever is still open is dynamic.
    pub fn settle(&self, ty: &Type) -> Type {
        self.resolve(ty).substitute(&|_| Type::Dyn)
    }

    pub fn accepts(&mut self, one: &Type, other: &Type) -> bool {
        self.accepts_all([(one, other.clone())])
    }

    /// Unifies every pair, or none.
    pub fn accepts_all<'t>(&mut self, pairs: impl IntoIterator<Item = (&'t Type, Type)>) -> bool {
        self.trail.clear();
        let fits = pairs.into_iter().all(|(one, other)| self.unify(one, &other));
        if !fits {
            while let Some((number, before)) = self.trail.pop() {
                self.bound[number] = before;
            }
        }
        fits
    }

    fn unify(&mut self, one: &Type, other: &Type) -> bool {
        if let Type::Variable(number) = *other {
            let was_bound = self.bound[number].is_some();
            if self.bind(number, one) {
                return true;
            } else if was_bound {
                return false;
            }
        }
        match (one, other) {
            (Type::Variable(number), _) => self.bind(*number, other),
            (Type::Dyn, _) | (_, Type::Dyn) => true,
            (Type::Null, ty) | (ty, Type::Null) => ty.takes_null(),
            (Type::List(one), Type::List(other)) | (Type::Optional(one), Type::Optional(other)) => {
                self.unify(one, other)
            }
            (Type::Map(key, value), Type::Map(other_key, other_value)) => {
                self.unify(key, other_key) && self.unify(value, other_value)
            }
            _ => one == other,
        }
    }

    /// A bound variable widens where the new type is more general.
    fn bind(&mut self, number: usize, ty: &Type) -> bool {
        let before = self.bound[number].clone();
        if *ty == Type::Variable(number) || before.as_ref() == Some(ty) {
            return true;
        }
        let after = match &before {
            Some(before) if self.unify(ty, before) => ty.most_general(before),
            Some(_) => return false,
            None => ty.clone(),
        };
        if self.mentions(&after, number) {
            return before.is_some();
        }
        self.trail.push((number, self.bound[number].replace(after)));
        true
    }

    fn mentions(&self, ty: &Type, wanted: usize) -> bool {
        match ty {
            Type::Variable(number) => {
                *number == wanted
                    || self.bound[*number].as_ref().is_some_and(|ty| self.mentions(ty, wanted))
            }
            Type::List(inner) | Type::Optional(inner) => self.mentions(inner, wanted),
            Type::Map(key, value) => self.mentions(key, wanted) || self.mentions(value, wanted),
            _ => false,
        }
    }
}
