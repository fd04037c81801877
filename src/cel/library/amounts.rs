//! Quantities and semantic versions, which share their functions of comparison.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/library/quantity.go and
//! k8s.io/apiserver/pkg/cel/library/semverlib.go.

use std::cmp::Ordering;

use semver::Version;

use super::Function;
use crate::cel::engine::Value::{self, *};
use crate::cel::engine::{Outcome, Run, Stop};
use crate::go::quantity;

const NOT_WHOLE: Stop = Stop::Error("a quantity in it is not an integer");

pub const QUANTITIES: &[Function] = functions! { run;
    "isQuantity" Scan { [Str(text)] => Bool(quantity::Quantity::parse(text).is_some()), }
    "quantity" Scan {
        [Str(text)] => {
            let amount = quantity::Quantity::parse(text);
            Quantity(run.keep(amount.ok_or_else(|| run.not_a(text, "a quantity such as `500Mi`"))?))
        },
    }
    "sign" Unit { [Quantity(amount)] => Int(amount.sign()), }
    "isInteger" Unit { [Quantity(amount)] => Bool(amount.to_i64().is_some()), }
    "asInteger" Unit { [Quantity(amount)] => Int(amount.to_i64().ok_or(NOT_WHOLE)?), }
    "asApproximateFloat" Unit { [Quantity(amount)] => Double(amount.to_f64()), }
    "add" Unit {
        [Quantity(a), Quantity(b)] => Quantity(run.keep(*a + *b)),
        [Quantity(a), Int(b)] => Quantity(run.keep(*a + b.into())),
    }
    "sub" Unit {
        [Quantity(a), Quantity(b)] => Quantity(run.keep(*a - *b)),
        [Quantity(a), Int(b)] => Quantity(run.keep(*a - b.into())),
    }
    "isLessThan" Unit { [a, b] => Bool(order(a, b)?.is_lt()), }
    "isGreaterThan" Unit { [a, b] => Bool(order(a, b)?.is_gt()), }
    "compareTo" Unit { [a, b] => Int(order(a, b)? as i64), }
};

pub const VERSIONS: &[Function] = functions! { run;
    "isSemver" Scan {
        [Str(text)] | [Str(text), Bool(false)] => Bool(parse(text).is_some()),
        [Str(text), Bool(true)] => Bool(parse(&normalized(text)).is_some()),
    }
    "semver" Scan {
        [Str(text)] | [Str(text), Bool(false)] => checked(text, run)?,
        [Str(text), Bool(true)] => checked(run.text(&normalized(text))?, run)?,
    }
    "major" Unit { [Semver(text)] => Int(version(text)?.major as i64), }
    "minor" Unit { [Semver(text)] => Int(version(text)?.minor as i64), }
    "patch" Unit { [Semver(text)] => Int(version(text)?.patch as i64), }
};

fn order(left: Value, right: Value) -> Outcome<'static, Ordering> {
    match (left, right) {
        (Quantity(left), Quantity(right)) => Ok(left.cmp(right)),
        (Semver(left), Semver(right)) => Ok(version(left)?.cmp_precedence(&version(right)?)),
        _ => Err(Stop::Mismatch),
    }
}

/// Unlike the standard, the server wants each number in a pre-release to fit 64 bits.
fn parse(text: &str) -> Option<Version> {
    let fits = |part: &str| {
        part.is_empty()
            || part.contains(|c: char| !c.is_ascii_digit())
            || part.parse::<u64>().is_ok()
    };
    Version::parse(text).ok().filter(|version| version.pre.split('.').all(fits))
}

fn version(text: &str) -> Outcome<'static, Version> {
    parse(text).ok_or(Stop::Mismatch)
}

fn checked<'a>(text: &'a str, run: &Run<'a>) -> Outcome<'a> {
    parse(text).map(|_| Semver(text)).ok_or_else(|| run.not_a(text, "a version such as `1.2.3`"))
}

/// Drops a leading `v` and leading zeros, and fills in a missing minor and patch.
fn normalized(text: &str) -> String {
    let without_zeros = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() <= 1 => part.to_owned(),
        rest if rest.starts_with(|c: char| c.is_ascii_digit()) => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let parts = text.strip_prefix('v').unwrap_or(text).splitn(3, '.');
    let mut parts: Vec<_> = parts.map(without_zeros).collect();
    parts.resize(3, "0".into());
    parts.join(".")
}
