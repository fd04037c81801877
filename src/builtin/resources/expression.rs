//! CEL expressions in built-in kinds: their syntax, their variables, and a result that is plainly
//! of the wrong type. Functions and fields are not checked.

use foldhash::HashSet;

use crate::builtin::{Field, Rules};
use crate::cel::names;
use crate::cel::syntax::{self, EntryExpr, Expr, IdedExpr, LiteralValue};
use crate::finding::{Finding, Rule};
use crate::suggest::{listed, nearest};
use crate::yaml::{Node, code};

const ADMISSION_VARIABLES: [&str; 5] =
    ["object", "oldObject", "request", "namespaceObject", "authorizer"];
/// Variables that exist only in a policy with the field that declares them.
const DECLARED_VARIABLES: [(&str, &str); 2] = [("params", "paramKind"), ("variables", "variables")];
/// Names that start the name of a function or a type, and the types that only policies have.
const PREDECLARED: [&str; 19] = [
    "dyn",
    "base64",
    "cel",
    "cidr",
    "format",
    "google",
    "ip",
    "jsonpatch",
    "kubernetes",
    "lists",
    "math",
    "net",
    "optional",
    "regex",
    "semver",
    "sets",
    "strings",
    "JSONPatch",
    "Object",
];

/// What an expression has to give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Boolean,
    Text,
    TextOrNull,
    Anything,
}

/// Judges a required expression of a webhook or an admission policy.
pub fn check_admission(field: Field, yields: Yields, rules: &mut Rules) {
    let is_declared = |key| {
        let mut holders = field.parent().into_iter().flat_map(Node::ancestors);
        holders.any(|holder| Field::from(holder).get(key).is_filled())
    };
    let declared = DECLARED_VARIABLES.into_iter().filter(|(_, key)| is_declared(key));
    let variables: Vec<_> =
        ADMISSION_VARIABLES.into_iter().chain(declared.map(|(name, _)| name)).collect();
    let Some(tree) = check(field, &variables, yields, rules) else { return };
    if yields != Yields::Anything && is_untyped_field(&tree) {
        let message = format!("{} gives a field whose type the server cannot know", field.name());
        let help =
            if yields == Yields::Boolean { "add `== true`" } else { "wrap it in `string(…)`" };
        rules.push(Finding::error(Rule::InvalidCel, field, message).help(help));
    }
}

/// Judges a required expression that selects devices.
pub fn check_device_selector(field: Field, rules: &mut Rules) {
    check(field, &["device"], Yields::Boolean, rules);
}

/// Whether CEL reads a word as a name, which it does not for `in` or `true`.
pub fn is_variable_name(word: &str) -> bool {
    syntax::parse(word).is_ok_and(|tree| matches!(tree.expr, Expr::Ident(_)))
}

/// Gives the tree where nothing is wrong with it.
fn check(field: Field, variables: &[&str], yields: Yields, rules: &mut Rules) -> Option<IdedExpr> {
    if field.str().trim().is_empty() {
        rules.push(Rules::missing(field));
        return None;
    }
    let invalid =
        |flaw: String| Finding::error(Rule::InvalidCel, field, format!("{} {flaw}", field.name()));
    let finding = match syntax::parse(field.str()) {
        Err(error) if error.is_our_limit => return None,
        Err(error) => invalid(format!("is not valid CEL: {error}")),
        Ok(tree) => match (undeclared(&tree, variables), wrong_literal(&tree, yields)) {
            (Some(name), _) => {
                invalid(format!("uses {}, which is not a variable here", code(name)))
                    .help(variable_help(name, variables))
            }
            (_, Some(wanted)) => invalid(format!("must give {wanted}")),
            _ => return Some(tree),
        },
    };
    rules.push(finding);
    None
}

fn variable_help(name: &str, variables: &[&str]) -> String {
    if let Some((_, key)) = DECLARED_VARIABLES.iter().find(|(declared, _)| *declared == name) {
        return format!("`{name}` exists only in a policy that sets `{key}`");
    }
    match nearest(name, variables.iter().copied()) {
        Some(meant) => format!("did you mean {}?", code(meant.word)),

        None => format!("start from {}", listed(variables.iter().map(|name| code(name)), "or")),
    }
}

/// The type that is wanted, where the whole expression is a literal of another.
fn wrong_literal(tree: &IdedExpr, yields: Yields) -> Option<&'static str> {
    let Expr::Literal(literal) = &tree.expr else { return None };
    match (yields, literal) {
        (Yields::Anything, _)
        | (Yields::Boolean, LiteralValue::Boolean(_))
        | (Yields::Text | Yields::TextOrNull, LiteralValue::String(_))
        | (Yields::TextOrNull, LiteralValue::Null) => None,
        (Yields::Boolean, _) => Some("true or false"),
        _ => Some("a string"),
    }
}

/// Whether the whole expression is a path such as `object.spec.paused`.
fn is_untyped_field(tree: &IdedExpr) -> bool {
    match &tree.expr {
        Expr::Ident(name) => matches!(name.as_str(), "object" | "oldObject" | "params"),
        Expr::Select(select) => !select.test && is_untyped_field(&select.operand),
        _ => false,
    }
}

/// The first name that nothing declares. A loop's variable counts as declared everywhere.
fn undeclared<'e>(tree: &'e IdedExpr, variables: &[&str]) -> Option<&'e str> {
    let (mut used, mut bound) = (Vec::new(), HashSet::default());
    let mut pending = vec![tree];
    while let Some(next) = pending.pop() {
        match &next.expr {
            Expr::Ident(name) => used.push(name.trim_start_matches('.')),
            Expr::Select(select) => pending.push(&select.operand),
            Expr::List(list) => pending.extend(&list.elements),
            Expr::Call(call) => {
                if call.func_name == "bind"
                    && let Some(Expr::Ident(name)) = call.args.first().map(|first| &first.expr)
                {
                    bound.insert(name.as_str());
                }
                pending.extend(call.args.iter().rev().chain(call.target.as_deref()));
            }
            Expr::Comprehension(each) => {
                bound.extend(
                    [&each.iter_var, &each.accu_var]
                        .into_iter()
                        .chain(&each.iter_var2)
                        .map(String::as_str),
                );
                pending.extend([&each.result, &each.loop_step, &each.accu_init, &each.iter_range]);
            }
            Expr::Map(map) => {
                pending.extend(map.entries.iter().flat_map(|entry| parts(&entry.expr)))
            }
            Expr::Struct(object) => {
                pending.extend(object.entries.iter().flat_map(|entry| parts(&entry.expr)))
            }
            _ => {}
        }
    }
    used.into_iter().find(|name| {
        !variables.contains(name)
            && !names::TYPES.contains(name)
            && !PREDECLARED.contains(name)
            && !bound.contains(name)
    })
}

fn parts(entry: &EntryExpr) -> Vec<&IdedExpr> {
    match entry {
        EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
        EntryExpr::StructField(field) => vec![&field.value],
    }
}
