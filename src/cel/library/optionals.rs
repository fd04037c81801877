//! Optional values. `or`, `orValue` and the `?` syntax belong to the engine.
//!
//! Upstream: github.com/google/cel-go/cel/library.go (OptionalTypes).

use super::Function;
use crate::cel::engine::Value::{self, *};
use crate::cel::engine::{self, Outcome, Run, Stop};

/// The Unix time of Go's zero time.
const YEAR_ONE: i64 = -62_135_596_800;

pub const FUNCTIONS: &[Function] = functions! { run;
    "optional.none" Unit { [] => Optional(None), }
    "optional.of" Unit { [value] => run.optional(Some(value)), }
    "optional.ofNonZeroValue" Unit { [value] => run.optional((!is_zero(value)).then_some(value)), }
    "hasValue" Unit { [Optional(value)] => Bool(value.is_some()), }
    "value" Unit {
        [Optional(value)] => *value.ok_or(Stop::Error("it reads a value that is not set"))?,
    }
    "first" Unit { [List(list)] => run.optional(list.get(0, run).transpose()?), }
    "last" Unit {
        [List(list)] => run.optional(list.get(list.len().saturating_sub(1), run).transpose()?),
    }
    "optional.unwrap" Unit { [List(list)] => present_items(list, run)?, }
    "unwrapOpt" Unit { [List(list)] => present_items(list, run)?, }
};

fn is_zero(value: Value) -> bool {
    match value {
        Null | Bool(false) | Int(0) | Uint(0) | Double(0.0) | Duration(0) | Str("") | Bytes([]) => {
            true
        }
        Timestamp(time) => time.utc.timestamp() == YEAR_ONE,
        // The server's own lists and maps do not say whether they are empty.
        List(list @ engine::List::Computed(_)) => list.len() == 0,
        Map(map @ engine::Map::Computed(_)) => map.len() == 0,
        _ => false,
    }
}

fn present_items<'a>(list: engine::List<'a>, run: &Run<'a>) -> Outcome<'a> {
    let mut values = Vec::new();
    for item in list.items(run) {
        let Optional(value) = item? else { return Err(Stop::Mismatch) };
        values.extend(value);
    }
    run.list(&values)
}
