//! CEL expressions in built-in kinds: their syntax, their variables and, where crdlint knows all
//! that they use, their types.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/cel/compile.go and
//! k8s.io/dynamic-resource-allocation/cel/compile.go.

use foldhash::HashSet;

use crate::apiserver::rules::Rules;
use crate::cel::names;
use crate::cel::syntax::{self, EntryExpr, Expr, IdedExpr, LiteralValue};
pub use crate::cel::typing::admission::Yields;
use crate::cel::typing::admission::{self, Variables};
use crate::finding::{Finding, Rule};
use crate::object::Field;
use crate::object::Grammar;
use crate::text::{code, listed, nearest};
use crate::tree::Node;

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

/// The functions of `authorizer` and `jsonpatch`, whose types crdlint does not know.
const UNTYPED_FUNCTIONS: [&str; 15] = [
    "allowed",
    "check",
    "error",
    "errored",
    "escapeKey",
    "fieldSelector",
    "group",
    "labelSelector",
    "name",
    "namespace",
    "path",
    "reason",
    "resource",
    "serviceAccount",
    "subresource",
];
/// With more variables than this, listing them for each expression would be slow.
const LISTED_VARIABLES: usize = 128;

/// Judges a required expression of a webhook or an admission policy.
pub fn check_admission(field: Field, yields: Yields, rules: &mut Rules) {
    let declared =
        DECLARED_VARIABLES.into_iter().filter(|(_, key)| declaration(field, key).is_some());
    let variables: Vec<_> =
        ADMISSION_VARIABLES.into_iter().chain(declared.map(|(name, _)| name)).collect();
    let Some(tree) = check(field, &variables, yields, rules) else { return };
    if yields != Yields::Anything && is_untyped_field(&tree) {
        let message = format!("{} gives a field whose type the server cannot know", field.name());
        let help =
            if yields == Yields::Boolean { "add `== true`" } else { "wrap it in `string(…)`" };
        rules.push(Finding::error(Rule::InvalidCel, field, message).help(help));
    } else if !walk(&tree).any(is_untyped)
        && let Err(fault) =
            admission::check(&tree, yields, &variables_of(&tree, field), rules.release)
    {
        let mut finding = Finding::error(Rule::InvalidCel, field, fault.message);
        finding.help = fault.help;
        rules.push(finding);
    }
}

/// The field `key` of the policy that holds an expression.
fn declaration<'a>(expression: Field<'a>, key: &'a str) -> Option<Field<'a>> {
    let holders = expression.parent().into_iter().flat_map(Node::ancestors);
    holders.map(|holder| Field::from(holder).get(key)).find(|field| field.is_filled())
}

fn is_untyped(part: &IdedExpr) -> bool {
    match &part.expr {
        Expr::Ident(name) => ["authorizer", "JSONPatch", "Object"].contains(&name.as_str()),
        Expr::Call(call) => UNTYPED_FUNCTIONS.contains(&call.func_name.as_str()),
        other => matches!(other, Expr::Struct(_)),
    }
}

fn variables_of<'a>(tree: &IdedExpr, expression: Field<'a>) -> Variables<'a> {
    if !walk(tree).any(|part| matches!(&part.expr, Expr::Ident(name) if name == "variables")) {
        return Variables::Unused;
    }
    let list = declaration(expression, "variables").filter(|list| list.len() <= LISTED_VARIABLES);
    let Some(list) = list.filter(|list| !list.is_unknown()) else { return Variables::Unknown };
    let names: Vec<_> = list.items().map(|variable| variable.get("name").str()).collect();
    // A faulty name has its own finding, and `__` would be read as an escape.
    let is_plain = |name: &&str| Grammar::CIdentifier.accepts(name) && !name.contains("__");
    if names.iter().all(is_plain) { Variables::Named(names) } else { Variables::Unknown }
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
        Ok(ref tree) if let Some(name) = macro_called_as_function(tree) => {
            invalid(format!("calls `{name}` as a function, but it is a method of a list or a map"))
                .help(format!("write `LIST.{name}(item, …)`"))
        }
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

fn macro_called_as_function(tree: &IdedExpr) -> Option<&str> {
    const MACROS: [&str; 5] = ["all", "exists", "exists_one", "filter", "map"];
    walk(tree).find_map(|part| match &part.expr {
        Expr::Call(call) if call.target.is_none() && MACROS.contains(&call.func_name.as_str()) => {
            Some(call.func_name.as_str())
        }
        _ => None,
    })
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
    for part in walk(tree) {
        match &part.expr {
            Expr::Ident(name) => used.push(name.trim_start_matches('.')),
            Expr::Call(call) => {
                if ["bind", "sortBy"].contains(&call.func_name.as_str())
                    && let Some(Expr::Ident(name)) = call.args.first().map(|first| &first.expr)
                {
                    bound.insert(name.as_str());
                }
            }
            Expr::Comprehension(each) => {
                let names = [&each.iter_var, &each.accu_var].into_iter().chain(&each.iter_var2);
                bound.extend(names.map(String::as_str));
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

/// An expression and all its parts, from left to right.
fn walk(tree: &IdedExpr) -> impl Iterator<Item = &IdedExpr> {
    let mut pending = vec![tree];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        match &next.expr {
            Expr::Select(select) => pending.push(&select.operand),
            Expr::List(list) => pending.extend(list.elements.iter().rev()),
            Expr::Call(call) => {
                pending.extend(call.args.iter().rev().chain(call.target.as_deref()))
            }
            Expr::Comprehension(each) => {
                pending.extend([&each.result, &each.loop_step, &each.accu_init, &each.iter_range]);
            }
            Expr::Map(map) => {
                pending.extend(map.entries.iter().rev().flat_map(|entry| parts(&entry.expr)))
            }
            Expr::Struct(object) => {
                pending.extend(object.entries.iter().rev().flat_map(|entry| parts(&entry.expr)))
            }
            _ => {}
        }
        Some(next)
    })
}

fn parts(entry: &EntryExpr) -> Vec<&IdedExpr> {
    match entry {
        EntryExpr::MapEntry(entry) => vec![&entry.value, &entry.key],
        EntryExpr::StructField(field) => vec![&field.value],
    }
}
