//! Walks a query's tree.
//!
//! Upstream: interpreter.go.

use super::parser::Expr;
use super::{UNSUPPORTED, WRONG_TYPE, arithmetic, collections, strings};
use crate::apiserver::admission::kyverno::value::{Budget, Data, Eval, Fields, Stop, Value};
use crate::finding::Gap;

pub fn evaluate(tree: &Expr, current: &Value, budget: Budget) -> Eval {
    budget.spend(4)?;
    let of_current = |tree| or_null(tree, current, budget);
    Ok(match tree {
        Expr::Current => current.clone(),
        Expr::Literal(value) => value.clone(),
        Expr::Field(key) => match current.data()? {
            Data::Map(fields) => {
                fields.get(key).ok_or_else(|| Stop::NotFound(key.clone()))?.clone()
            }
            _ => Value::NULL,
        },
        Expr::Index(index) => {
            let items = list(current)?.unwrap_or_default();
            let position = if *index < 0 { index + items.len() as i64 } else { *index };
            usize::try_from(position)
                .ok()
                .and_then(|it| items.get(it))
                .cloned()
                .unwrap_or(Value::NULL)
        }
        Expr::Slice(parts) => match list(current)? {
            Some(items) => budget.spend(items.len()).and_then(|()| slice(items, *parts))?,
            None => Value::NULL,
        },
        Expr::Then(steps) => evaluate(&steps[1], &evaluate(&steps[0], current, budget)?, budget)?,
        Expr::Binary(symbol, operands) => binary(symbol, operands, current, budget)?,
        Expr::Not(operand) => (!of_current(operand)?.is_true()?).into(),
        Expr::Values(map) => match any_or_null(map, current, budget)?.data()? {
            Data::Map(fields) => fields.values().cloned().collect::<Vec<_>>().into(),
            _ => Value::NULL,
        },
        Expr::Flatten(outer) => {
            each(&any_or_null(outer, current, budget)?, budget, |item, flat| {
                flat.extend_from_slice(list(item)?.unwrap_or(std::slice::from_ref(item)));
                Ok(())
            })?
        }
        Expr::Filter(parts) => {
            each(&any_or_null(&parts[0], current, budget)?, budget, |item, kept| {
                kept.extend(or_null(&parts[1], item, budget)?.is_true()?.then(|| item.clone()));
                Ok(())
            })?
        }
        Expr::Project(parts) => each(&of_current(&parts[0])?, budget, |item, results| {
            results
                .extend(Some(or_null(&parts[1], item, budget)?).filter(|result| !result.is_null()));
            Ok(())
        })?,
        Expr::List(_) | Expr::Map(_) if current.is_null() => Value::NULL,
        Expr::List(items) => items.iter().map(of_current).collect::<Eval<Vec<_>>>()?.into(),
        Expr::Map(entries) => {
            let fields = entries.iter().map(|(key, value)| Ok((key.clone(), of_current(value)?)));
            fields.collect::<Eval<Fields>>()?.into()
        }
        Expr::Call(name, arguments) => call(name, arguments, current, budget)?,
        Expr::Reference(_) => return Err(WRONG_TYPE),
    })
}

/// Most operators take a key that is not there for null.
pub fn or_null(tree: &Expr, current: &Value, budget: Budget) -> Eval {
    match evaluate(tree, current, budget) {
        Err(Stop::NotFound(_)) => Ok(Value::NULL),
        outcome => outcome,
    }
}

/// A few take any error for null.
fn any_or_null(tree: &Expr, current: &Value, budget: Budget) -> Eval {
    match evaluate(tree, current, budget) {
        Err(Stop::NotFound(_) | Stop::Error(_)) => Ok(Value::NULL),
        outcome => outcome,
    }
}

fn list(value: &Value) -> Eval<Option<&[Value]>> {
    Ok(if let Data::List(items) = value.data()? { Some(items) } else { None })
}

/// The list that `add` builds from the items of another, or null where that is no list.
fn each(value: &Value, budget: Budget, add: impl Fn(&Value, &mut Vec<Value>) -> Eval<()>) -> Eval {
    let Some(items) = list(value)? else { return Ok(Value::NULL) };
    let mut results = Vec::new();
    for item in items {
        let before = results.len();
        add(item, &mut results)?;
        budget.spend(1 + 8 * (results.len() - before))?;
    }
    Ok(results.into())
}

fn binary(symbol: &str, [left, right]: &[Expr; 2], current: &Value, budget: Budget) -> Eval {
    let left = or_null(left, current, budget)?;
    match symbol {
        "|" => return or_null(right, &left, budget),
        "||" if left.is_true()? => return Ok(left),
        "||" => return or_null(right, current, budget),
        "&&" if left.is_true()? => return evaluate(right, current, budget),
        "&&" => return Ok(left),
        _ => {}
    }
    let right = or_null(right, current, budget)?;
    Ok(match (symbol, left.data()?, right.data()?) {
        ("==", ..) => left.equals(&right, budget)?.into(),
        ("!=", ..) => (!left.equals(&right, budget)?).into(),
        ("<", Data::Number(left), Data::Number(right)) => (left < right).into(),
        ("<=", Data::Number(left), Data::Number(right)) => (left <= right).into(),
        (">", Data::Number(left), Data::Number(right)) => (left > right).into(),
        (">=", Data::Number(left), Data::Number(right)) => (left >= right).into(),
        _ => Value::NULL,
    })
}

fn slice(items: &[Value], [start, stop, step]: [Option<i64>; 3]) -> Eval {
    let (len, step) = (items.len() as i64, step.unwrap_or(1));
    if step == 0 {
        return Err(Stop::Error("a slice has a step of zero"));
    }
    let (lowest, highest) = if step < 0 { (-1, len - 1) } else { (0, len) };
    let bound = |index: i64| (if index < 0 { index + len } else { index }).clamp(lowest, highest);
    let (first, last) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
    let (start, stop) = (start.map_or(first, bound), stop.map_or(last, bound));
    let positions = std::iter::successors(Some(start), |position| position.checked_add(step));
    let positions =
        positions.take_while(|position| if step < 0 { *position > stop } else { *position < stop });
    Ok(positions.map(|position| items[position as usize].clone()).collect::<Vec<_>>().into())
}

fn call(name: &str, trees: &[Expr], current: &Value, budget: Budget) -> Eval {
    if let [list, Expr::Reference(key)] | [Expr::Reference(key), list] = trees {
        return collections::call_with_key(name, &or_null(list, current, budget)?, key, budget);
    }
    let values =
        trees.iter().map(|tree| or_null(tree, current, budget)).collect::<Eval<Vec<_>>>()?;
    let arguments = values.iter().map(Value::data).collect::<Eval<Vec<_>>>()?;
    for argument in &arguments {
        budget.spend(match argument {
            Data::Str(text) => text.len() / 4,
            Data::List(items) => 8 * items.len(),
            Data::Map(fields) => 8 * fields.len(),
            _ => 0,
        })?;
    }
    match name {
        "random" | "x509_decode" => Err(UNSUPPORTED),
        "is_external_url" => Err(Stop::Unknown(Gap::LiveObject)),
        _ if name.starts_with("time_") => Err(Stop::Unknown(Gap::Clock)),
        _ if collections::NAMES.contains(&name) => {
            collections::call(name, &values, &arguments, budget)
        }
        _ if strings::NAMES.contains(&name) => strings::call(name, &values, &arguments, budget),
        _ if arithmetic::NAMES.contains(&name) => arithmetic::call(name, &arguments),
        _ => Err(UNSUPPORTED),
    }
}
