//! The macros that the server has and the crate's parser lacks: two-variable comprehensions,
//! `optMap` and `optFlatMap`.
//!
//! Upstream: github.com/google/cel-go/ext/comprehensions.go and
//! github.com/google/cel-go/cel/library.go.

use ::cel::common::ast::{ListExpr, MapExpr};

use super::operators::{
    ADD, CONDITIONAL, EQUALS, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, NOT_STRICTLY_FALSE,
};
use super::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, SyntaxError, tokens,
};

/// Adds a key and a value, or all of a second map, to the map that a comprehension builds.
const MAP_INSERT: &str = "cel.@mapInsert";
const ACCUMULATOR: &str = "@result";
/// `optMap` holds its target twice, so a chain of them doubles with each link.
const MAX_COPIED_NODES: usize = 100_000;

pub fn expand(tree: &mut IdedExpr) -> Result<(), SyntaxError> {
    expand_and_count(tree).map(drop)
}

/// The crate expands `existsOne(x, test)`, which the server lacks. Only the tokens still show it.
pub fn refuse_short_exists_one(text: &str) -> Result<(), SyntaxError> {
    if !text.contains("existsOne") {
        return Ok(());
    }
    let words = tokens(text).filter_map(|token| text.get(token.start..token.end));
    // For each open bracket: whether it holds the macro's arguments, and its commas so far.
    let (mut brackets, mut previous) = (Vec::new(), "");
    for word in words {
        match word {
            "(" | "[" | "{" => brackets.push((word == "(" && previous == "existsOne", 0)),
            "," => brackets.iter_mut().rev().take(1).for_each(|(_, commas)| *commas += 1),
            ")" | "]" | "}" if brackets.pop() == Some((true, 1)) => {
                let message = "with one variable, `existsOne` is spelled `exists_one`";
                return Err(SyntaxError::new(message));
            }
            _ => {}
        }
        previous = word;
    }
    Ok(())
}

fn expand_and_count(tree: &mut IdedExpr) -> Result<usize, SyntaxError> {
    let mut nodes = 1;
    for child in children(&mut tree.expr) {
        nodes += expand_and_count(child)?;
    }
    let Expr::Call(call @ CallExpr { target: Some(_), .. }) = &mut tree.expr else {
        return Ok(nodes);
    };
    match (call.func_name.as_str(), call.args.len()) {
        ("optMap" | "optFlatMap", 2) => {
            nodes *= 2;
            if nodes > MAX_COPIED_NODES {
                let error = SyntaxError::new("it chains too many calls of `optMap`");
                return Err(SyntaxError { is_our_limit: true, ..error });
            }
            *tree = map_optional(std::mem::take(call))?;
        }
        ("all" | "exists" | "existsOne" | "exists_one", 3)
        | ("transformList" | "transformMap" | "transformMapEntry", 3 | 4) => {
            *tree = loop_with_two_variables(std::mem::take(call))?;
        }
        _ => {}
    }
    Ok(nodes)
}

fn children(expr: &mut Expr) -> Vec<&mut IdedExpr> {
    match expr {
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Comprehension(each) => vec![&mut each.iter_range, &mut each.loop_step],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Map(map) => (map.entries.iter_mut())
            .flat_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
                EntryExpr::StructField(field) => vec![&mut field.value],
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn map_optional(mut macro_call: CallExpr) -> Result<IdedExpr, SyntaxError> {
    let name = variable(&macro_call, 0)?;
    let target = macro_call.target.unwrap_or_default();
    let method = |name: &str| {
        let target = Some(target.clone());
        node(Expr::Call(CallExpr { func_name: name.into(), target, args: Vec::new() }))
    };
    let mut mapped = node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: list([]),
        iter_var: "#unused".into(),
        iter_var2: None,
        accu_init: method("value"),
        loop_cond: boolean(false),
        loop_step: ident(&name),
        accu_var: name,
        result: macro_call.args.pop().unwrap_or_default(),
    })));
    let optional = |name: &str, args| {
        let target = Some(Box::new(ident("optional")));
        node(Expr::Call(CallExpr { func_name: name.into(), target, args }))
    };
    if macro_call.func_name == "optMap" {
        mapped = optional("of", vec![mapped]);
    }
    Ok(call(CONDITIONAL, [method("hasValue"), mapped, optional("none", Vec::new())]))
}

fn loop_with_two_variables(mut macro_call: CallExpr) -> Result<IdedExpr, SyntaxError> {
    let (first, second) = (variable(&macro_call, 0)?, variable(&macro_call, 1)?);
    if first == second {
        let name = &macro_call.func_name;
        return Err(SyntaxError::new(format!("both variables of `{name}` are called `{first}`")));
    }
    let body = macro_call.args.pop().unwrap_or_default();
    let filter = macro_call.args.drain(2..).next();
    let so_far = || ident(ACCUMULATOR);
    let empty_map = || node(Expr::Map(MapExpr::default()));
    let (mut loop_cond, mut result) = (boolean(true), so_far());
    let (accu_init, step) = match macro_call.func_name.as_str() {
        "all" => {
            loop_cond = call(NOT_STRICTLY_FALSE, [so_far()]);
            (boolean(true), call(LOGICAL_AND, [so_far(), body]))
        }
        "exists" => {
            loop_cond = call(NOT_STRICTLY_FALSE, [call(LOGICAL_NOT, [so_far()])]);
            (boolean(false), call(LOGICAL_OR, [so_far(), body]))
        }
        "transformList" => (list([]), call(ADD, [so_far(), list([body])])),
        "transformMap" => (empty_map(), call(MAP_INSERT, [so_far(), ident(&first), body])),
        "transformMapEntry" => (empty_map(), call(MAP_INSERT, [so_far(), body])),
        _ => {
            result = call(EQUALS, [so_far(), int(1)]);
            (int(0), call(CONDITIONAL, [body, call(ADD, [so_far(), int(1)]), so_far()]))
        }
    };
    Ok(node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: *macro_call.target.unwrap_or_default(),
        iter_var: first,
        iter_var2: Some(second),
        accu_var: ACCUMULATOR.into(),
        accu_init,
        loop_cond,
        loop_step: match filter {
            Some(filter) => call(CONDITIONAL, [filter, step, so_far()]),
            None => step,
        },
        result,
    }))))
}

fn variable(macro_call: &CallExpr, position: usize) -> Result<String, SyntaxError> {
    match macro_call.args.get(position).map(|argument| &argument.expr) {
        Some(Expr::Ident(name)) => Ok(name.clone()),
        _ => Err(SyntaxError::new(format!(
            "argument {} of `{}` must be a variable's name",
            position + 1,
            macro_call.func_name
        ))),
    }
}

fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

fn ident(name: &str) -> IdedExpr {
    node(Expr::Ident(name.into()))
}

fn boolean(value: bool) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Boolean(value.into())))
}

fn int(value: i64) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Int(value.into())))
}

fn list<const N: usize>(items: [IdedExpr; N]) -> IdedExpr {
    node(Expr::List(ListExpr::new(items.into())))
}

fn call<const N: usize>(name: &str, args: [IdedExpr; N]) -> IdedExpr {
    node(Expr::Call(CallExpr { func_name: name.into(), target: None, args: args.into() }))
}
