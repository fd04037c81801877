//! Arithmetic, order, `in` and `size`.
//!
//! Upstream: github.com/google/cel-go/common/stdlib/standard.go.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use super::{Function, time};
use crate::cel::engine::Value::{self, *};
use crate::cel::engine::{self, Outcome, Run, Stop};
use crate::schema::ListType;

pub const OVERFLOW: Stop = Stop::Error("a number in it overflows");
const BY_ZERO: Stop = Stop::Error("it divides by zero");

pub const FUNCTIONS: &[Function] = functions! { run;
    "_<_" Own { [a, b] => Bool(order(a, b, run)?.is_lt()), }
    "_<=_" Own { [a, b] => Bool(order(a, b, run)?.is_le()), }
    "_>_" Own { [a, b] => Bool(order(a, b, run)?.is_gt()), }
    "_>=_" Own { [a, b] => Bool(order(a, b, run)?.is_ge()), }
    "_+_" Own { [a, b] => add(a, b, run)?, }
    "_-_" Unit {
        [Int(a), Int(b)] => Int(a.checked_sub(b).ok_or(OVERFLOW)?),
        [Uint(a), Uint(b)] => Uint(a.checked_sub(b).ok_or(OVERFLOW)?),
        [Double(a), Double(b)] => Double(a - b),
        [Duration(a), Duration(b)] => Duration(a.checked_sub(b).ok_or(OVERFLOW)?),
        [Timestamp(a), Duration(b)] => time::shifted(a, b.checked_neg().ok_or(OVERFLOW)?)?,
        [Timestamp(a), Timestamp(b)] => {
            Duration((a.utc - b.utc).num_nanoseconds().ok_or(OVERFLOW)?)
        },
    }
    "_*_" Unit {
        [Int(a), Int(b)] => Int(a.checked_mul(b).ok_or(OVERFLOW)?),
        [Uint(a), Uint(b)] => Uint(a.checked_mul(b).ok_or(OVERFLOW)?),
        [Double(a), Double(b)] => Double(a * b),
    }
    "_/_" Unit {
        [Int(a), Int(b)] => Int(a.checked_div(b).ok_or(if b == 0 { BY_ZERO } else { OVERFLOW })?),
        [Uint(a), Uint(b)] => Uint(a.checked_div(b).ok_or(BY_ZERO)?),
        [Double(a), Double(b)] => Double(a / b),
    }
    "_%_" Unit {
        [Int(a), Int(b)] => Int(a.checked_rem(b).ok_or(if b == 0 { BY_ZERO } else { OVERFLOW })?),
        [Uint(a), Uint(b)] => Uint(a.checked_rem(b).ok_or(BY_ZERO)?),
    }
    "-_" Unit {
        [Int(a)] => Int(a.checked_neg().ok_or(OVERFLOW)?),
        [Double(a)] => Double(-a),
    }
    "@in" Own {
        [item, List(list)] => {
            // The server turns a list of constants into a set, which costs nothing.
            if let engine::List::Written(_) = list {
                run.charge_overload(list.len());
            }
            Bool(run.contains(list, item)?)
        },
        [Str(key), Map(engine::Map::Written(view))] => Bool(view.has(key, run)?),
        [key, Map(map)] => Bool(map.get(key, run)?.is_some()),
    }
    "size" Unit {
        [Str(text)] => Int(text.chars().count() as i64),
        [Bytes(bytes)] => Int(bytes.len() as i64),
        [List(list)] => Int(list.len() as i64),
        [Map(map)] => Int(map.len() as i64),
    }
};

/// The server charges for the smaller operand.
#[inline]
pub fn comparison_cost(left: Value, right: Value) -> usize {
    match (left, right) {
        (Str(left), Str(right)) if left.len().min(right.len()) <= 10 => {
            left.len().min(right.len()).min(1)
        }
        _ => left.scan_cost().min(right.scan_cost()),
    }
}

fn order<'a>(left: Value<'a>, right: Value<'a>, run: &Run<'a>) -> Outcome<'a, Ordering> {
    if let (Int(left), Int(right)) = (left, right) {
        run.charge(1);
        return Ok(left.cmp(&right));
    }
    run.charge_overload(comparison_cost(left, right));
    run.order(left, right)
}

fn add<'a>(left: Value<'a>, right: Value<'a>, run: &Run<'a>) -> Outcome<'a> {
    let joined = match (left, right) {
        (Str(a), Str(b)) => run.string(&[a, b].concat())?,
        (Bytes(a), Bytes(b)) => run.bytes(&[a, b].concat())?,
        _ => {
            run.charge(1);
            return sum(left, right, run);
        }
    };
    run.charge_overload(joined.scan_cost());
    Ok(joined)
}

pub fn sum<'a>(left: Value<'a>, right: Value<'a>, run: &Run<'a>) -> Outcome<'a> {
    Ok(match (left, right) {
        (Int(a), Int(b)) => Int(a.checked_add(b).ok_or(OVERFLOW)?),
        (Uint(a), Uint(b)) => Uint(a.checked_add(b).ok_or(OVERFLOW)?),
        (Double(a), Double(b)) => Double(a + b),
        (Duration(a), Duration(b)) => Duration(a.checked_add(b).ok_or(OVERFLOW)?),
        (Timestamp(at), Duration(by)) | (Duration(by), Timestamp(at)) => time::shifted(at, by)?,
        (List(a), List(b)) => join_lists(a, b, run)?,
        _ => return Err(Stop::Mismatch),
    })
}

/// A set takes only new items. In a map list, an item replaces the one with the same keys.
fn join_lists<'a>(left: engine::List<'a>, right: engine::List<'a>, run: &Run<'a>) -> Outcome<'a> {
    let (mut items, added) = (left.to_vec(run)?, right.to_vec(run)?);
    match left.list_type() {
        ListType::Atomic => items.extend(added),
        ListType::Set => {
            let mut members: HashSet<_> = items.iter().filter_map(|item| item.key()).collect();
            items.extend(
                added.iter().filter(|item| item.key().is_none_or(|key| members.insert(key))),
            );
        }
        ListType::Map(keys) => {
            let positions = (items.iter().enumerate())
                .map(|(position, item)| Ok((run.identity(*item, keys)?, position)))
                .collect::<Outcome<HashMap<_, _>>>()?;
            for item in added {
                match positions.get(&run.identity(item, keys)?) {
                    Some(position) => items[*position] = item,
                    None => items.push(item),
                }
            }
        }
    }
    run.list_of_type(&items, left.list_type())
}
