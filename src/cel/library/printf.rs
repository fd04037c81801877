//! `'%s'.format([…])` and `strings.quote`, as version 2 of cel-go's string extension has them.
//!
//! Upstream: github.com/google/cel-go/ext/formatting.go and
//! github.com/google/cel-go/ext/strings.go.

use std::fmt::Write;

use super::Function;
use super::conversions::to_text;
use crate::cel::engine::Value::{self, *};
use crate::cel::engine::{self, Outcome, Run, Stop};

const MALFORMED: Stop = Stop::Error("a format string does not fit its arguments");
const MAX_PRECISION: usize = 100;

pub const FUNCTIONS: &[Function] = functions! { run;
    "format" Scan { [Str(template), List(arguments)] => format(template, arguments, run)?, }
    "strings.quote" Scan { [Str(text)] => run.string(&quote(text, false))?, }
};

fn format<'a>(template: &str, arguments: engine::List<'a>, run: &Run<'a>) -> Outcome<'a> {
    let (mut text, mut rest, mut arguments) = (String::new(), template, arguments.items(run));
    while let Some((before, clause)) = rest.split_once('%') {
        text.push_str(before);
        let (precision, clause) = match clause.strip_prefix('.') {
            Some(digits) => {
                let len = digits.bytes().take_while(u8::is_ascii_digit).count();
                (Some(digits[..len].parse().map_err(|_| MALFORMED)?), &digits[len..])
            }
            None => (None, clause),
        };
        let mut chars = clause.chars();
        let piece = match chars.next().ok_or(MALFORMED)? {
            '%' if precision.is_none() => "%".into(),
            verb => convert(verb, precision, arguments.next().ok_or(MALFORMED)??, run)?,
        };
        run.work(piece.len() / 8)?;
        text.push_str(&piece);
        rest = chars.as_str();
    }
    run.string(&(text + rest))
}

fn convert<'a>(
    verb: char,
    precision: Option<usize>,
    value: Value<'a>,
    run: &Run<'a>,
) -> Outcome<'a, String> {
    let precision = precision.unwrap_or(6);
    if precision > MAX_PRECISION {
        return Err(Stop::Unsupported("it formats a number with more than 100 decimals"));
    }
    let whole = |sign: &str, number: u64| match verb {
        'b' => format!("{sign}{number:b}"),
        'o' => format!("{sign}{number:o}"),
        'x' => format!("{sign}{number:x}"),
        _ => format!("{sign}{number}"),
    };
    Ok(match (verb, value) {
        ('s', _) => describe(value, run)?,
        ('X', _) => convert('x', None, value, run)?.to_ascii_uppercase(),
        ('d' | 'b' | 'o' | 'x', Uint(number)) => whole("", number),
        ('d' | 'b' | 'o' | 'x', Int(number)) => {
            whole(if number < 0 { "-" } else { "" }, number.unsigned_abs())
        }
        ('b', Bool(flag)) => whole("", flag.into()),
        ('x', Str(text)) => convert('x', None, Bytes(text.as_bytes()), run)?,
        ('x', Bytes(bytes)) => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
        ('f' | 'e', Str("NaN")) => "NaN".into(),
        ('f' | 'e', Str("Infinity") | Double(f64::INFINITY)) => "∞".into(),
        ('f' | 'e', Str("-Infinity") | Double(f64::NEG_INFINITY)) => "-∞".into(),
        ('f', Double(number)) => with_thousands(&format!("{number:.precision$}")),
        ('e', Double(number)) => scientific(number, precision),
        _ => return Err(MALFORMED),
    })
}

fn with_thousands(number: &str) -> String {
    let point = number.find('.').unwrap_or(number.len());
    let mut grouped = String::new();
    for (index, digit) in number.char_indices() {
        let follows_digit = grouped.ends_with(|c: char| c.is_ascii_digit());
        if follows_digit && index < point && (point - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// The server writes `1.500000×10⁰³`, and takes the precision for a width.
fn scientific(number: f64, width: usize) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let plain = format!("{number:.6e}");
    let Some((digits, exponent)) = plain.split_once('e') else { return plain };
    let sign = if exponent.starts_with('-') { "⁻" } else { "" };
    let exponent = format!("{:0>2}", exponent.trim_start_matches('-'));
    let raised: String = exponent.bytes().map(|digit| RAISED[usize::from(digit - b'0')]).collect();
    format!("{:>width$}", format!("{digits}×10{sign}{raised}"))
}

/// `%s`.
fn describe<'a>(value: Value<'a>, run: &Run<'a>) -> Outcome<'a, String> {
    Ok(match value {
        Null => "null".into(),
        Type(name) => name.into(),
        List(list) => {
            let items: Outcome<Vec<_>> = list.items(run).map(|item| literal(item?, run)).collect();
            format!("[{}]", items?.join(", "))
        }
        Map(map) => {
            let entry =
                |(key, value): (_, Outcome<'a>)| Ok((literal(key, run)?, literal(value?, run)?));
            let mut entries = map.entries(run).map(entry).collect::<Outcome<Vec<_>>>()?;
            entries.sort();
            let entries: Vec<_> =
                entries.iter().map(|(key, value)| format!("{key}:{value}")).collect();
            format!("{{{}}}", entries.join(", "))
        }
        Ip(_) | Cidr(_) => return Err(MALFORMED),
        _ => to_text(value, run)?.into(),
    })
}

/// A value inside a list or a map.
fn literal<'a>(value: Value<'a>, run: &Run<'a>) -> Outcome<'a, String> {
    let text = describe(value, run)?;
    run.work(1 + text.len() / 8)?;
    Ok(match value {
        Double(number) if number.is_finite() => format!("{number:.6}"),
        Str(_) | Double(_) => quote(&text, true),
        Bytes(_) => format!("b{}", quote(&text, true)),
        Timestamp(_) => format!("timestamp(\"{text}\")"),
        Duration(_) => format!("duration(\"{text}\")"),
        _ => text,
    })
}

fn quote(text: &str, escapes_all_controls: bool) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '\x07'..='\r' => write!(quoted, "\\{}", char::from(b"abtnvfr"[c as usize - 7])),
            '"' | '\\' => write!(quoted, "\\{c}"),
            _ if escapes_all_controls && c.is_ascii_control() => {
                write!(quoted, "\\x{:02x}", c as u8)
            }
            _ => write!(quoted, "{c}"),
        };
    }
    quoted + "\""
}
