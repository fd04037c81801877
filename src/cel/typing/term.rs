//! An expression in which every part has its type, and every call its overloads.

use super::pricing::Formula;
use super::types::Type;
use crate::cel::syntax::LiteralValue;

pub struct Term<'e> {
    pub ty: Type,
    pub kind: Kind<'e>,
    /// What `kind` applies to, in the order that it gives.
    pub parts: Vec<Term<'e>>,
}

pub enum Kind<'e> {
    Literal(&'e LiteralValue),
    Name(&'e str),
    /// Of the only part.
    Field(&'e str),
    /// `has()`, of a field of the only part.
    Presence,
    Call(Call<'e>),
    /// The items, with the positions of those written `?item`.
    List(&'e [usize]),
    /// Keys and values in turn, with the positions of the values written `?key: value`.
    Map(Vec<usize>),
    /// The range, the accumulator's start, the condition, the step and the result.
    Loop(Variables<'e>),
    /// The list, and the key of the item with this name.
    SortBy(&'e str),
}

/// Its parts are the receiver, if any, and the arguments.
pub struct Call<'e> {
    pub name: &'e str,
    pub is_method: bool,
    /// One for each overload that fits. Dynamic operands leave several.
    pub formulas: Vec<Formula>,
}

#[derive(Clone, Copy)]
pub struct Variables<'e> {
    pub first: &'e str,
    pub second: Option<&'e str>,
    pub accumulator: &'e str,
}

impl<'e> Term<'e> {
    pub fn text(&self) -> Option<&'e str> {
        match self.kind {
            Kind::Literal(LiteralValue::String(text)) => Some(text.inner()),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<i64> {
        match self.kind {
            Kind::Literal(LiteralValue::Int(number)) => Some(*number.inner()),
            _ => None,
        }
    }

    /// How the rule spells this term, where it is a name or a chain of fields.
    pub fn spelling(&self) -> Option<String> {
        match self.kind {
            Kind::Name(name) => Some(name.into()),
            Kind::Field(field) => Some(format!("{}.{field}", self.parts.first()?.spelling()?)),
            _ => None,
        }
    }
}
