//! Why the server would not compile an expression, in the author's terms.

use super::functions::{self, Overload};
use super::shape::Shape;
use super::term::Term;
use super::types::Type;
use crate::cel::Environment;
use crate::cel::names::{escape, unescape};
use crate::cel::syntax::operators::{
    ADD, CONDITIONAL, EQUALS, IN, INDEX, LOGICAL_AND, LOGICAL_OR, NOT_EQUALS, OPT_INDEX,
};
use crate::object::Release;
use crate::text::{code, listed, nearest};

/// Namespaces of functions, also those of CEL extensions that Kubernetes leaves out.
const NAMESPACES: [&str; 10] =
    ["base64", "cel", "format", "ip", "lists", "math", "optional", "regex", "sets", "strings"];
/// Macros and their arguments. With other arguments they are read as calls of unknown functions.
const MACROS: [(&str, &str); 8] = [
    ("has", "has(self.field)"),
    ("all", "list.all(x, condition)"),
    ("exists", "list.exists(x, condition)"),
    ("exists_one", "list.exists_one(x, condition)"),
    ("existsOne", "list.existsOne(i, x, condition)"),
    ("filter", "list.filter(x, condition)"),
    ("map", "list.map(x, result)"),
    ("sortBy", "list.sortBy(x, key)"),
];
/// What other languages call CEL's functions.
const SYNONYMS: [(&str, &str); 7] = [
    ("len", "size"),
    ("length", "size"),
    ("count", "size"),
    ("any", "exists"),
    ("toLowerCase", "lowerAscii"),
    ("toUpperCase", "upperAscii"),
    ("toString", "string"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    pub help: Option<String>,
}

impl Environment {
    fn for_crd(self, help: impl Into<String>) -> Option<String> {
        (self == Self::Crd).then(|| help.into())
    }
}

pub enum Failure {
    Refused(Fault),
    /// The expression uses something that crdlint does not model.
    Unsure,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Refused(fault)
    }
}

impl Fault {
    pub(super) fn new(message: String, help: impl Into<String>) -> Self {
        Self { message, help: Some(help.into()) }
    }
}

pub fn is_namespace(name: &str) -> bool {
    NAMESPACES.contains(&name)
}

fn subject(term: &Term, otherwise: &str) -> String {
    term.spelling().map_or_else(|| otherwise.into(), |spelling| code(&spelling))
}

fn did_you_mean(word: &str) -> String {
    format!("did you mean {}?", code(word))
}

pub fn too_new(feature: &str, since: u8, release: Release) -> Fault {
    Fault::new(
        format!("{feature} cannot be used in a new rule on Kubernetes {release}"),
        format!("do without it, or target {} or later", Release(since + 1)),
    )
}

pub fn wrong_result(found: &Type, wanted: &Type) -> Fault {
    let help = match (found, wanted) {
        (Type::Optional(_), _) => "take its value with `.orValue(…)`",
        (Type::Dyn, Type::Bool) => "its type is known only when it runs: compare it with `== true`",
        (_, Type::Bool) => "write a condition that is true for a valid value",
        _ => "put text in quotes, and convert other values with `string(…)`",
    };
    Fault::new(format!("the expression must give a {wanted}, but gives {found}"), help)
}

pub fn unknown_name<'a>(
    name: &str,
    locals: impl Iterator<Item = &'a str>,
    this: Shape,
    environment: Environment,
) -> Fault {
    let own: &[&str] = if environment == Environment::Crd { environment.variables() } else { &[] };
    let known = locals.chain(own.iter().copied()).chain(["true", "false", "null"]);
    let help = match nearest(name, known) {
        _ if this.field(name).is_some() => {
            environment.for_crd(did_you_mean(&format!("self.{name}")))
        }
        _ if name == "duration" => Some(did_you_mean("google.protobuf.Duration")),
        _ if name == "timestamp" => Some(did_you_mean("google.protobuf.Timestamp")),
        Some(close) => Some(did_you_mean(close.word)),
        None => environment
            .for_crd("a rule reads its value through `self` and `oldSelf`; text needs quotes"),
    };
    Fault { message: format!("{} is not defined", code(name)), help }
}

pub fn unknown_field(
    operand: &Term,
    object: Shape,
    field: &str,
    environment: Environment,
) -> Fault {
    let spelled = |name| match (environment, name) {
        (Environment::Admission, "namespace") => Some(name.into()),
        _ => escape(name),
    };
    let fields: Vec<_> = object.property_names().filter_map(spelled).collect();
    let reachable =
        || fields.iter().map(|name| &**name).filter(|name| object.field(name).is_some());
    let is_untyped = object.property(&unescape(field)).is_some_and(|field| !field.is_typed());
    let dashed = || reachable().find(|name| name.strip_prefix(field).is_some_and(is_escape));
    let help = match dashed().or_else(|| Some(nearest(field, reachable())?.word)) {
        _ if is_untyped => Some("rules see only fields that have a `type` throughout".into()),
        Some(word) => Some(did_you_mean(word)),
        None if object.is_supplied() => {
            Some("of `metadata`, rules see `name` and `generateName`".into())
        }
        None if object.schema.preserves_unknown_fields || reachable().next().is_none() => {
            environment.for_crd("rules see only the fields that `properties` declares")
        }
        None => Some(format!("its fields are {}", listed(reachable().map(code), "and"))),
    };
    Fault {
        message: format!("{} has no field {}", subject(operand, "the object"), code(field)),
        help,
    }
}

fn is_escape(rest: &str) -> bool {
    rest.starts_with("__")
}

pub fn no_fields(operand: &Term, ty: &Type, field: &str, environment: Environment) -> Fault {
    let help = match ty {
        _ if functions::declared(field).is_some() => Some(did_you_mean(&format!("{field}()"))),
        Type::List(_) => Some("reach its items with `all`, `exists` or an index".into()),
        _ => environment.for_crd(
            "`self` is the value whose schema holds the rule; is the rule at the right level?",
        ),
    };
    let subject = subject(operand, "the value");
    Fault { message: format!("{subject} has type {ty}, so it has no field {}", code(field)), help }
}

pub fn not_a_range(range: &Term, ty: &Type, environment: Environment) -> Fault {
    let help = match ty {
        Type::Optional(_) => Some("take its value first, with `.orValue([])`".into()),
        _ => environment.for_crd("loop over a list, or a map declared with `additionalProperties`"),
    };
    Fault {
        message: format!("cannot loop over {}: it has type {ty}", subject(range, "the value")),
        help,
    }
}

pub fn not_optional(ty: &Type) -> Fault {
    Fault::new(format!("an entry marked `?` must be optional, but has type {ty}"), "remove the `?`")
}

pub fn object_literal(name: &str) -> Fault {
    Fault::new(format!("a rule cannot build a {}", code(name)), "compare its fields one by one")
}

pub fn unknown_function(name: &str) -> Fault {
    if let Some((_, usage)) = MACROS.iter().find(|(known, _)| *known == name) {
        return Fault::new(format!("`{name}` has the wrong arguments"), format!("write `{usage}`"));
    }
    let synonym = SYNONYMS.iter().find(|(other, _)| *other == name).map(|(_, ours)| *ours);
    let known = functions::names().chain(MACROS.map(|(name, _)| name));
    Fault {
        message: format!("Kubernetes' CEL has no function {}", code(name)),
        help: synonym.or_else(|| Some(nearest(name, known)?.word)).map(did_you_mean),
    }
}

pub fn function_in_words(name: &str) -> String {
    match name {
        CONDITIONAL => "`? :`".into(),
        INDEX => "`[…]`".into(),
        OPT_INDEX => "`[?…]`".into(),
        _ => code(name.trim_matches(['_', '@'])),
    }
}

pub fn no_overload(name: &str, is_method: bool, types: &[Type], environment: Environment) -> Fault {
    let function = function_in_words(name);
    let message = match (name, types) {
        (EQUALS | NOT_EQUALS, [left, right]) => {
            format!("{function} cannot compare {left} with {right}")
        }
        (LOGICAL_AND | LOGICAL_OR, [Type::Bool, other] | [other, _])
        | (CONDITIONAL, [other, _, _])
            if !matches!(other, Type::Bool | Type::Dyn) =>
        {
            format!("a condition must be a bool, but one has type {other}")
        }
        (CONDITIONAL, [_, one, other]) => {
            format!("the branches of {function} must have one type, but have {one} and {other}")
        }
        (IN, [item, within]) => format!("`in` cannot look for {item} in {within}"),
        (INDEX | OPT_INDEX, [within, key]) => format!("{within} cannot be indexed by {key}"),
        _ if is_operator(name) => {
            let types = listed(types.iter().map(Type::to_string), "and");
            format!("{function} does not take {types}")
        }
        _ => format!("there is no `{}`", signature(name, is_method, types)),
    };
    Fault { message, help: advice(name, types, environment) }
}

fn is_operator(name: &str) -> bool {
    name.contains('_') || name == IN
}

fn signature(name: &str, is_method: bool, types: &[Type]) -> String {
    let name = name.trim_start_matches('@');
    let join = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    match types {
        [receiver, arguments @ ..] if is_method => {
            format!("{receiver}.{name}({})", join(arguments))
        }
        _ => format!("{name}({})", join(types)),
    }
}

fn advice(name: &str, types: &[Type], environment: Environment) -> Option<String> {
    let has = |wanted: Type| types.contains(&wanted);
    let help = match types {
        _ if types.iter().any(|ty| matches!(ty, Type::Optional(_))) && !takes_optional(name) => {
            "one value is optional: take what it holds with `.value()` or `.orValue(…)`"
        }
        [Type::List(_), _] if name == "contains" => "write `item in list`",
        _ if !is_operator(name) => {
            let usage = |overload: &Overload| {
                format!("`{}`", signature(name, overload.is_method, &overload.parameters))
            };
            let usages = functions::overloads(name).iter().map(usage);
            return Some(format!("write {}", listed(usages, "or")));
        }
        _ if has(Type::Null) => {
            return environment.for_crd("test whether a field is set with `has(self.field)`");
        }
        [Type::Object(_), Type::Object(_)] => {
            "objects at two places in the schema never share a type: compare their fields"
        }
        [Type::Object(_), _] | [_, Type::Object(_)] if [INDEX, OPT_INDEX, IN].contains(&name) => {
            return environment.for_crd(
                "an object with `properties` is no map: write `self.field` or `has(self.field)`",
            );
        }
        _ if has(Type::Double) && has(Type::Int) => {
            "write a whole number as `1.0`, or convert one side with `double(…)`"
        }
        _ if has(Type::String) && has(Type::Duration) => "convert the text with `duration(…)`",
        _ if has(Type::String) && has(Type::Timestamp) => "convert the text with `timestamp(…)`",
        _ if has(Type::String) && name == ADD => "convert the other side with `string(…)`",
        _ => return None,
    };
    Some(help.into())
}

fn takes_optional(name: &str) -> bool {
    let receives = |overload: &Overload| matches!(overload.parameters[..], [Type::Optional(_), ..]);
    functions::overloads(name).iter().any(receives)
}
