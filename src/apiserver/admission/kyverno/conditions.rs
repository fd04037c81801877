//! The conditions of `preconditions` and `deny`.
//!
//! Upstream: pkg/engine/variables/evaluate.go.

use super::context::Context;
use super::operators;
use super::value::{Data, Eval, Stop, Value};
use crate::tree::NodeId;

/// What is known of conditions that hold.
#[derive(Default)]
pub struct Met {
    /// The value that the latest of them is about.
    pub node: Option<NodeId>,
    pub messages: Vec<String>,
}

/// `conditions` are a map with `any` and `all`, or a list that must all hold. Without any, it holds.
pub fn check(conditions: Option<&Value>, context: &Context) -> Eval<Option<Met>> {
    let mut met = Met::default();
    let Some(conditions) = conditions else { return Ok(Some(met)) };
    let any = match conditions.get("any") {
        Some(list) => find(list.items(), true, context, &mut met),
        None => Ok(true),
    };
    if let Err(Stop::NotFound(_) | Stop::Error(_)) | Ok(false) = any {
        return any.map(|_| None);
    }
    let all =
        if conditions.fields().is_some() { conditions.list("all") } else { conditions.items() };
    Ok((!find(all, false, context, &mut met)? && any?).then_some(met))
}

/// Whether one of the conditions has this outcome. That decides, whatever is unknown of the others.
fn find(conditions: &[Value], wanted: bool, context: &Context, met: &mut Met) -> Eval<bool> {
    let mut unknown = None;
    for condition in conditions {
        match holds(condition, context, met) {
            Ok(outcome) if outcome == wanted => return Ok(true),
            Ok(_) => {}
            Err(stop @ Stop::Unknown(_)) => unknown = Some(stop),
            Err(error) => return Err(unknown.unwrap_or(error)),
        }
    }
    unknown.map_or(Ok(false), Err)
}

fn holds(condition: &Value, context: &Context, met: &mut Met) -> Eval<bool> {
    let part = |key| condition.get(key).map_or(Ok(Value::NULL), |part| context.substitute(part));
    let (key, value) = (part("key")?, part("value")?);
    let test =
        |key: &Value| operators::holds(condition.text("operator"), key, &value, context.budget);
    if !test(&key)? {
        return Ok(false);
    }
    // Of a list, the first item that meets the condition alone.
    let meets_alone =
        |item: &&Value| matches!(test(&Data::List([(*item).clone()].into()).into()), Ok(true));
    let item = key.items().iter().find(meets_alone).and_then(|item| item.node);
    met.node = item.or(key.node).or(value.node).or(met.node);
    met.messages.extend(condition.get("message").and_then(Value::as_str).map(String::from));
    Ok(true)
}
