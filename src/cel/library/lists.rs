//! Lists and sets.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/library/lists.go, github.com/google/cel-go/ext/lists.go and
//! github.com/google/cel-go/ext/sets.go.

use std::cmp::Ordering;

use super::{Function, operators, strings};
use crate::cel::engine::Value::{self, *};
use crate::cel::engine::{self, Outcome, Run, Stop};
use crate::schema::Type as SchemaType;

type Items<'a> = engine::List<'a>;

const NEGATIVE_DEPTH: Stop = Stop::Error("it flattens a list to a negative depth");

pub const FUNCTIONS: &[Function] = functions! { run;
    "isSorted" Own {
        [List(list)] => {
            let items = traverse(list, run)?;
            Bool(!items.windows(2).any(|pair| is(pair[0], Ordering::Greater, pair[1], run)))
        },
    }
    "min" Own { [List(list)] => extreme(list, Ordering::Less, run)?, }
    "max" Own { [List(list)] => extreme(list, Ordering::Greater, run)?, }
    "sum" Own {
        [List(list)] => {
            let mut items = traverse(list, run)?.into_iter();
            let first = items.next().unwrap_or_else(|| zero(list));
            items.try_fold(first, |total, item| operators::sum(total, item, run))?
        },
    }
    "indexOf" Own {
        [List(list), item] => {
            Int(position(traverse(list, run)?.into_iter().enumerate(), item, run)?)
        },
        [Str(text), Str(part)] => Int(strings::index_of(scanned(text, run), part, 0)?),
        [Str(text), Str(part), Int(from)] => {
            Int(strings::index_of(scanned(text, run), part, from)?)
        },
    }
    "lastIndexOf" Own {
        [List(list), item] => {
            Int(position(traverse(list, run)?.into_iter().enumerate().rev(), item, run)?)
        },
        [Str(text), Str(part)] => Int(strings::last_index_of(scanned(text, run), part, None)?),
        [Str(text), Str(part), Int(from)] => {
            Int(strings::last_index_of(scanned(text, run), part, Some(from))?)
        },
    }
};

pub const SETS: &[Function] = functions! { run;
    "sets.contains" Unit { [List(all), List(some)] => Bool(holds_all(all, some, run)?), }
    "sets.equivalent" Unit {
        [List(a), List(b)] => {
            Bool(run.all([holds_all(a, b, run), holds_all(b, a, run)].into_iter())?)
        },
    }
    "sets.intersects" Unit {
        [List(a), List(b)] => {
            run.charge(a.len() * b.len());
            Bool(run.any(a.items(run).map(|item| run.contains(b, item?)))?)
        },
    }
};

/// cel-go's list extension.
pub const EXTENSION: &[Function] = functions! { run;
    "slice" Unit {
        [List(list), Int(start), Int(end)] => {
            let (items, range) = (list.to_vec(run)?, strings::limit(start)..strings::limit(end));
            run.list(items.get(range).ok_or(Stop::Error("it slices past the end of a list"))?)?
        },
    }
    "flatten" Unit {
        [List(list)] => run.list(&flatten(list, 1, run)?)?,
        [List(list), Int(depth)] => {
            run.list(&flatten(list, depth.try_into().map_err(|_| NEGATIVE_DEPTH)?, run)?)?
        },
    }
    "reverse" Unit {
        [List(list)] => run.list(&list.to_vec(run)?.into_iter().rev().collect::<Vec<_>>())?,
    }
    "distinct" Unit {
        [List(list)] => {
            let mut kept = Vec::new();
            for item in list.items(run) {
                run.work(kept.len())?;
                if position(kept.iter().copied().enumerate(), item?, run)? < 0 {
                    kept.push(item?);
                }
            }
            run.list(&kept)?
        },
    }
    "sort" Unit {
        [List(list)] => {
            let items = list.to_vec(run)?;
            sort_by_keys(&items, &items, run)?
        },
    }
    "lists.range" Unit {
        [Int(count)] => {
            run.charge(count.try_into().unwrap_or(0));
            run.work(0)?;
            run.list(&(0..count).map(Int).collect::<Vec<_>>())?
        },
    }
};

pub const INCLUDES: &[Function] = functions! { run;
    "includes" Own {
        [List(list), item] => Bool(run.contains(list, item)?),
        [value, item] => Bool(run.equal(value, item)?),
    }
};

fn scanned<'a>(text: &'a str, run: &Run) -> &'a str {
    run.charge(text.len() / 10);
    text
}

/// The items of a list, charged as the server charges for one pass over them.
fn traverse<'a>(list: Items<'a>, run: &Run<'a>) -> Outcome<'a, Vec<Value<'a>>> {
    let items = list.to_vec(run)?;
    let cost = |item: &Value| match item {
        Str(text) => text.len() / 10,
        Bytes(_) | List(_) | Map(_) => 0,
        _ => 1,
    };
    run.charge(items.iter().map(cost).sum());
    Ok(items)
}

fn is<'a>(left: Value<'a>, wanted: Ordering, right: Value<'a>, run: &Run<'a>) -> bool {
    run.order(left, right).is_ok_and(|order| order == wanted)
}

fn extreme<'a>(list: Items<'a>, side: Ordering, run: &Run<'a>) -> Outcome<'a> {
    let further = |best, item| if is(item, side, best, run) { item } else { best };
    let found = traverse(list, run)?.into_iter().reduce(further);
    found.ok_or(Stop::Error("it asks for the least or greatest item of an empty list"))
}

/// The sum of no items.
fn zero(list: Items) -> Value {
    let Items::Written(view) = list else { return Int(0) };
    match view.schema.items.as_ref().and_then(|items| items.ty) {
        Some(SchemaType::Number) => Double(0.0),
        Some(SchemaType::String) => Duration(0),
        _ => Int(0),
    }
}

fn position<'a>(
    items: impl Iterator<Item = (usize, Value<'a>)>,
    wanted: Value<'a>,
    run: &Run<'a>,
) -> Outcome<'a, i64> {
    for (index, item) in items {
        if run.equal(item, wanted)? {
            return Ok(index as i64);
        }
    }
    Ok(-1)
}

fn holds_all<'a>(all: Items<'a>, some: Items<'a>, run: &Run<'a>) -> Outcome<'a, bool> {
    run.charge(all.len() * some.len());
    run.all(some.items(run).map(|item| run.contains(all, item?)))
}

fn flatten<'a>(list: Items<'a>, depth: usize, run: &Run<'a>) -> Outcome<'a, Vec<Value<'a>>> {
    let mut items = Vec::new();
    for item in list.items(run) {
        run.work(4)?;
        match item? {
            List(inner) if depth > 0 => items.extend(flatten(inner, depth - 1, run)?),
            other => items.push(other),
        }
    }
    Ok(items)
}

pub fn sort_by_keys<'a>(keys: &[Value<'a>], items: &[Value<'a>], run: &Run<'a>) -> Outcome<'a> {
    // Sorting needs a total order: one type, and no NaN.
    for key in keys {
        run.order(*key, *key)?;
        (key.type_name() == keys[0].type_name()).then_some(()).ok_or(Stop::Mismatch)?;
    }
    let mut keyed: Vec<_> = keys.iter().zip(items).collect();
    keyed.sort_by(|(a, _), (b, _)| run.order(**a, **b).unwrap_or(Ordering::Equal));
    run.list(&keyed.into_iter().map(|(_, item)| *item).collect::<Vec<_>>())
}
