//! Go's own functions, Sprig's, and those that Argo CD adds.

mod collections;
mod encode;
mod strings;

use std::cmp::Ordering;

pub use strings::normalize;

use super::{Budget, Stop, Value};

/// All that Argo CD defines, implemented or not. Many also have a form that starts with `must`.
const NAMES: &str = "abbrev abbrevboth add add1 add1f addf adler32sum ago all and any append atoi
    b32dec b32enc b64dec b64enc base bcrypt biggest buildCustomCert call camelcase cat ceil chunk
    clean coalesce compact concat contains date dateInZone dateModify date_in_zone date_modify
    decryptAES deepCopy deepEqual default derivePassword dict dig dir div divf duration
    durationRound empty encryptAES eq ext fail first float64 floor fromJson fromYaml fromYamlArray
    ge genCA genCAWithKey genPrivateKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert
    genSignedCertWithKey get gt has hasKey hasPrefix hasSuffix hello html htmlDate htmlDateInZone
    htpasswd indent index initial initials int int64 isAbs join js kebabcase keys kindIs kindOf
    last le len list lower lt max maxf merge mergeOverwrite min minf mod mul mulf ne nindent
    normalize nospace not now omit or osBase osClean osDir osExt osIsAbs pick pluck plural prepend
    print printf println push quote randAlpha randAlphaNum randAscii randBytes randInt randNumeric
    regexFind regexFindAll regexMatch regexQuoteMeta regexReplaceAll regexReplaceAllLiteral
    regexSplit repeat replace rest reverse round semver semverCompare seq set sha1sum sha256sum
    sha512sum shuffle slice slugify snakecase sortAlpha split splitList splitn squote sub subf
    substr swapcase ternary title toDate toDecimal toJson toPrettyJson toRawJson toString toStrings
    toYaml trim trimAll trimPrefix trimSuffix trimall trunc tuple typeIs typeIsLike typeOf uniq
    unixEpoch unset until untilStep untitle upper urlJoin urlParse urlquery uuidv4 values without
    wrap wrapWith";

/// These change a map that the template may read later.
const MUTATORS: [&str; 4] = ["set", "unset", "merge", "mergeOverwrite"];

/// Of compiling a pattern.
const REGEX_COST: usize = 4096;

pub fn is_function(name: &str) -> bool {
    name.starts_with("must") || NAMES.split_ascii_whitespace().any(|known| known == name)
}

pub fn call(name: &str, arguments: &[Value], budget: &mut Budget) -> Result<Value, Stop> {
    let name = without_must(name);
    if MUTATORS.contains(&name.as_str()) {
        return Err(Stop::Unsupported);
    }
    if name.starts_with("regex") {
        budget.spend(REGEX_COST)?;
    }
    if let Some(result) = collections::select(&name, arguments) {
        budget.spend(arguments.iter().filter_map(Value::as_str).map(str::len).sum())?;
        return result;
    }
    arguments.iter().try_for_each(|argument| argument.pay(budget))?;
    if arguments.iter().any(Value::holds_unknown) {
        return Ok(Value::Unknown);
    }
    // Each family says `Unsupported` of a function that is not its own.
    for family in [compute, strings::call, collections::call, encode::call] {
        match family(&name, arguments) {
            Err(Stop::Unsupported) => {}
            result => {
                let value = result?;
                value.pay(budget)?;
                return Ok(value);
            }
        }
    }
    Err(Stop::Unsupported)
}

/// The two forms differ only in how they fail.
fn without_must(name: &str) -> String {
    match name.strip_prefix("must").and_then(|rest| rest.split_at_checked(1)) {
        Some((first, rest)) => first.to_lowercase() + rest,
        None => name.to_owned(),
    }
}

fn compute(name: &str, arguments: &[Value]) -> Result<Value, Stop> {
    let whole = |number: Option<i64>| number.map(Value::Int).ok_or(Stop::Unsupported);
    let fold = |step: fn(i64, i64) -> Option<i64>| {
        let (first, rest) = arguments.split_first()?;
        rest.iter().try_fold(integer(first)?, |so_far, next| step(so_far, integer(next)?))
    };
    match (name, arguments) {
        ("eq", [one, others @ ..]) if !others.is_empty() => {
            for other in others {
                if equal(one, other)? {
                    return Ok(Value::Bool(true));
                }
            }
            Ok(Value::Bool(false))
        }
        ("ne", [one, other]) => Ok(Value::Bool(!equal(one, other)?)),
        ("lt", [one, other]) => Ok(Value::Bool(order(one, other)?.is_lt())),
        ("le", [one, other]) => Ok(Value::Bool(order(one, other)?.is_le())),
        ("gt", [one, other]) => Ok(Value::Bool(order(one, other)?.is_gt())),
        ("ge", [one, other]) => Ok(Value::Bool(order(one, other)?.is_ge())),
        ("int" | "int64" | "atoi", [value]) => whole(integer(value)),
        ("add1", [value]) => whole(integer(value).and_then(|it| it.checked_add(1))),
        ("add", _) => whole(fold(i64::checked_add)),
        ("mul", _) => whole(fold(i64::checked_mul)),
        ("sub", [_, _]) => whole(fold(i64::checked_sub)),
        ("div", [_, _]) => whole(fold(i64::checked_div)),
        ("mod", [_, _]) => whole(fold(i64::checked_rem)),
        ("max", _) => whole(fold(|one, other| Some(one.max(other)))),
        ("min", _) => whole(fold(|one, other| Some(one.min(other)))),
        ("fail", [_]) => Err(Stop::Failed("it calls `fail`".into())),
        _ => Err(Stop::Unsupported),
    }
}

fn integer(value: &Value) -> Option<i64> {
    match value {
        Value::Int(number) => Some(*number),
        Value::Float(number) => Some(*number as i64),
        // A leading zero may mean octal.
        Value::Str(text, _) if text.len() == 1 || !text.starts_with('0') => text.parse().ok(),
        Value::Nil | Value::Missing(_) => Some(0),
        _ => None,
    }
}

fn equal(one: &Value, other: &Value) -> Result<bool, Stop> {
    match (one, other) {
        _ if one.is_nil() || other.is_nil() => Ok(one.is_nil() && other.is_nil()),
        (Value::Bool(one), Value::Bool(other)) => Ok(one == other),
        (Value::Str(..), Value::Bool(_) | Value::Int(_) | Value::Float(_))
        | (Value::Bool(_) | Value::Int(_) | Value::Float(_), Value::Str(..)) => {
            Err(Stop::Failed("it compares a string with a value of another type".into()))
        }
        _ => Ok(order(one, other)?.is_eq()),
    }
}

fn order(one: &Value, other: &Value) -> Result<Ordering, Stop> {
    match (one, other) {
        (Value::Int(one), Value::Int(other)) => Ok(one.cmp(other)),
        (Value::Float(one), Value::Float(other)) => one.partial_cmp(other).ok_or(Stop::Unsupported),
        (Value::Str(one, _), Value::Str(other, _)) => Ok(one.cmp(other)),
        (Value::Int(_), Value::Float(_)) | (Value::Float(_), Value::Int(_)) => Err(Stop::Failed(
            "it compares a whole number with a parameter, which is a float; use `int`".into(),
        )),
        _ => Err(Stop::Unsupported),
    }
}

/// An argument that Go takes only as a string.
fn string(value: &Value) -> Result<&str, Stop> {
    match value {
        Value::Missing(absent) => Err(Stop::Missing(absent.clone())),
        Value::Str(text, _) => Ok(text),
        _ => Err(Stop::Failed(
            "a function needs a string, and is given another type; use `toString`".into(),
        )),
    }
}
