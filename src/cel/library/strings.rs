//! Strings. Positions count characters.
//!
//! Upstream: github.com/google/cel-go/ext/strings.go.

use super::Function;
use crate::cel::engine::Value::*;
use crate::cel::engine::{self, Outcome, Run, Stop};

const OUT_OF_RANGE: Stop = Stop::Error("it reads past the end of a string");

pub const FUNCTIONS: &[Function] = functions! { run;
    "jsonpatch.escapeKey" Scan {
        [Str(key)] => run.string(&key.replace('~', "~0").replace('/', "~1"))?,
    }
    "startsWith" Own { [Str(text), Str(part)] => Bool(affix(text, part, run).starts_with(part)), }
    "endsWith" Own { [Str(text), Str(part)] => Bool(affix(text, part, run).ends_with(part)), }
    "contains" Own {
        [Str(text), Str(part)] => {
            run.charge(Str(text).scan_cost() * Str(part).scan_cost());
            Bool(text.contains(part))
        },
    }
    "charAt" Unit {
        [Str(text), Int(index)] => {
            let rest = &text[offset(text, index)?..];
            Str(&rest[..rest.ceil_char_boundary(1)])
        },
    }
    "lowerAscii" Scan { [Str(text)] => run.string(&text.to_ascii_lowercase())?, }
    "upperAscii" Scan { [Str(text)] => run.string(&text.to_ascii_uppercase())?, }
    "trim" Scan { [Str(text)] => Str(text.trim()), }
    "substring" Scan {
        [Str(text), Int(start)] => Str(&text[offset(text, start)?..]),
        [Str(text), Int(start), Int(end)] => {
            Str(text.get(offset(text, start)?..offset(text, end)?).ok_or(OUT_OF_RANGE)?)
        },
    }
    "replace" Own {
        [Str(text), Str(old), Str(new)] => replace(text, old, new, -1, run)?,
        [Str(text), Str(old), Str(new), Int(count)] => replace(text, old, new, count, run)?,
    }
    "split" Own {
        [Str(text), Str(separator)] => split(text, separator, -1, run)?,
        [Str(text), Str(separator), Int(count)] => split(text, separator, count, run)?,
    }
    "join" Own {
        [List(list)] => join(list, "", run)?,
        [List(list), Str(separator)] => join(list, separator, run)?,
    }
};

/// Releases differ on which of the two they charge for.
fn affix<'a>(text: &'a str, part: &str, run: &Run) -> &'a str {
    run.charge(super::comparison_cost(Str(text), Str(part)));
    text
}

/// The byte at which a character starts. The end of the text counts as one.
fn offset(text: &str, index: i64) -> Outcome<'static, usize> {
    let mut starts = text.char_indices().map(|(start, _)| start).chain([text.len()]);
    usize::try_from(index).ok().and_then(|index| starts.nth(index)).ok_or(OUT_OF_RANGE)
}

fn position(text: &str, found: Option<usize>) -> i64 {
    found.map_or(-1, |start| text[..start].chars().count() as i64)
}

pub fn index_of(text: &str, part: &str, from: i64) -> Outcome<'static, i64> {
    Ok(match offset(text, from) {
        _ if part.is_empty() => from,
        Ok(start) => position(text, text[start..].find(part).map(|found| start + found)),
        Err(stop) if from < 0 => return Err(stop),
        Err(_) => -1,
    })
}

/// The last match that starts at or before `from`.
pub fn last_index_of(text: &str, part: &str, from: Option<i64>) -> Outcome<'static, i64> {
    let Some(from) = from else { return Ok(position(text, text.rfind(part))) };
    Ok(match offset(text, from) {
        _ if part.is_empty() => from,
        Ok(start) if start < text.len() => {
            position(text, text[..text.floor_char_boundary(start + part.len())].rfind(part))
        }
        Err(stop) if from < 0 => return Err(stop),
        _ => -1,
    })
}

/// A negative count stands for all.
pub fn limit(count: i64) -> usize {
    count.try_into().unwrap_or(usize::MAX)
}

fn charge_two_scans(text: &str, run: &Run) {
    run.charge(text.chars().count().div_ceil(5));
}

fn replace<'a>(text: &str, old: &str, new: &str, count: i64, run: &Run<'a>) -> Outcome<'a> {
    charge_two_scans(text, run);
    let matches = text.matches(old).take(limit(count)).count();
    run.work(matches.saturating_mul(new.len()) / 8)?;
    run.string(&text.replacen(old, new, matches))
}

fn split<'a>(text: &'a str, separator: &str, count: i64, run: &Run<'a>) -> Outcome<'a> {
    charge_two_scans(text, run);
    let parts: Vec<_> = if separator.is_empty() {
        let count = limit(count).min(text.chars().count());
        let starts = || text.char_indices().map(|(start, _)| start).take(count);
        let ends = starts().skip(1).chain([text.len()]);
        starts().zip(ends).map(|(start, end)| Str(&text[start..end])).collect()
    } else {
        text.splitn(limit(count), separator).map(Str).collect()
    };
    run.list(&parts)
}

fn join<'a>(list: engine::List<'a>, separator: &str, run: &Run<'a>) -> Outcome<'a> {
    let mut parts = Vec::with_capacity(list.len());
    for item in list.items(run) {
        let Str(part) = item? else { return Err(Stop::Mismatch) };
        run.work((part.len() + separator.len()) / 8)?;
        parts.push(part);
    }
    let joined = parts.join(separator);
    charge_two_scans(&joined, run);
    run.string(&joined)
}
