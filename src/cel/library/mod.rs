//! The operators and functions of Kubernetes' CEL environment.
//!
//! A method's receiver is its first argument. Whether a call is written as the server wants it is
//! the type checker's question, so `size(a)` and `a.size()` are one function here.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/environment/base.go.

/// A table of functions: for each its name, its [`Cost`], and its overloads as slice patterns.
macro_rules! functions {
    ($run:ident; $($name:literal $cost:ident {
        $($pattern:pat $(if $guard:expr)? => $result:expr,)+
    })+) => {
        &[$($crate::cel::library::Function {
            name: $name,
            cost: $crate::cel::library::Cost::$cost,
            body: |$run, arguments| {
                let _ = $run;
                match *arguments {
                    $($pattern $(if $guard)? => Ok($result),)+
                    _ => Err($crate::cel::engine::Stop::Mismatch),
                }
            },
        },)+]
    };
}

mod amounts;
mod conversions;
mod formats;
mod lists;
mod network;
mod operators;
mod optionals;
mod patterns;
mod printf;
mod strings;
#[cfg(test)]
mod tests;
mod time;

pub use lists::sort_by_keys;
pub use operators::comparison_cost;
pub use patterns::{search_for_constant, takes_pattern};

use super::engine::{Outcome, Run, Stop, Value};

/// The most that any function takes: `text.replace(old, new, count)`.
pub const MAX_ARGUMENTS: usize = 4;

/// Each table, with the minor release whose server first evaluates it.
const LIBRARIES: [(u8, &[Function]); 16] = [
    (0, operators::FUNCTIONS),
    (0, conversions::FUNCTIONS),
    (0, strings::FUNCTIONS),
    (0, patterns::FUNCTIONS),
    (0, lists::FUNCTIONS),
    (0, time::FUNCTIONS),
    (0, network::URLS),
    (28, optionals::FUNCTIONS),
    (28, amounts::QUANTITIES),
    (29, printf::FUNCTIONS),
    (29, lists::SETS),
    (30, network::ADDRESSES),
    (31, formats::FUNCTIONS),
    (33, amounts::VERSIONS),
    (34, lists::EXTENSION),
    (37, lists::INCLUDES),
];

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    cost: Cost,
    body: for<'a> fn(&Run<'a>, &[Value<'a>]) -> Outcome<'a>,
}

/// What the server charges for a call.
#[derive(Clone, Copy, Debug)]
enum Cost {
    Unit,
    /// A tenth of the first argument's size.
    Scan,
    /// The function charges for itself.
    Own,
}

/// A function, and the minor release that brought it.
pub fn find(name: &str) -> Option<(&'static Function, u8)> {
    LIBRARIES.iter().find_map(|(since, functions)| {
        Some((functions.iter().find(|function| function.name == name)?, *since))
    })
}

impl Function {
    #[inline]
    pub fn call<'a>(&self, run: &Run<'a>, arguments: &[Value<'a>], is_free: bool) -> Outcome<'a> {
        match (self.cost, arguments) {
            (Cost::Unit, _) if !is_free => run.charge(1),
            (Cost::Scan, [first, ..]) if !is_free => run.charge(first.scan_cost()),
            _ => {}
        }
        if let [Value::Str(text) | Value::Url(text) | Value::Semver(text), ..] = arguments {
            run.work(text.len() / 32)?;
        }
        match (self.body)(run, arguments) {
            Err(Stop::Mismatch) => self.call_with_typed_zero(run, arguments),
            outcome => outcome,
        }
    }

    /// The sum of an empty list is a zero of the items' type, which only a type checker knows.
    /// Here it is the integer, until it meets a value of that type.
    #[cold]
    fn call_with_typed_zero<'a>(&self, run: &Run<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
        let zero_like = |other| match other {
            Value::Uint(_) => Ok(Value::Uint(0)),
            Value::Double(_) => Ok(Value::Double(0.0)),
            Value::Duration(_) | Value::Timestamp(_) => Ok(Value::Duration(0)),
            _ => Err(Stop::Mismatch),
        };
        match *arguments {
            [Value::Int(0), other] => (self.body)(run, &[zero_like(other)?, other]),
            [other, Value::Int(0)] => (self.body)(run, &[other, zero_like(other)?]),
            _ => Err(Stop::Mismatch),
        }
    }
}
