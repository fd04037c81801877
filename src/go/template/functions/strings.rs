//! The functions on strings.

use regex::{NoExpand, Regex, RegexBuilder};

use super::string;
use crate::go::regex::check_syntax;
use crate::go::template::execute::MAX_TEXT_BYTES;
use crate::go::template::{Map, Stop, Value};

const MAX_NAME_BYTES: usize = 253;
const MAX_SLUG_BYTES: i64 = 50;
/// Patterns are for names and paths, and longer texts would make them slow.
const MAX_SEARCHED_BYTES: usize = 1024;
const MAX_REGEX_BYTES: usize = 64 << 10;

/// Upstream: applicationset/utils/template_functions.go (SanitizeName) in Argo CD.
pub fn normalize(name: &str) -> String {
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' };
    let name: String = name.to_lowercase().chars().map(allowed).take(MAX_NAME_BYTES).collect();
    name.trim_matches(['-', '.']).to_owned()
}

pub fn call(name: &str, arguments: &[Value]) -> Result<Value, Stop> {
    use Value::{Bool, Int};
    let text: String = match (name, arguments) {
        ("lower", [text]) => string(text)?.to_lowercase(),
        ("upper", [text]) => string(text)?.to_uppercase(),
        ("title", [text]) => title(string(text)?),
        ("trim", [text]) => string(text)?.trim().into(),
        ("nospace", [text]) => string(text)?.split_whitespace().collect(),
        ("normalize", [text]) => normalize(string(text)?),
        ("slugify", [text]) => slug(string(text)?, MAX_SLUG_BYTES, true)?,
        ("slugify", [Int(most), text]) => slug(string(text)?, *most, true)?,
        ("slugify", [Int(most), Bool(keeps_words), text]) => {
            slug(string(text)?, *most, *keeps_words)?
        }
        ("base", [path]) => base(string(path)?).into(),
        ("dir", [path]) => dir(string(path)?)?.into(),
        ("trimPrefix", [prefix, text]) => {
            string(text)?.strip_prefix(string(prefix)?).unwrap_or(string(text)?).into()
        }
        ("trimSuffix", [suffix, text]) => {
            string(text)?.strip_suffix(string(suffix)?).unwrap_or(string(text)?).into()
        }
        ("trimAll", [characters, text]) => {
            let characters: Vec<_> = string(characters)?.chars().collect();
            string(text)?.trim_matches(characters.as_slice()).into()
        }
        ("replace", [old, new, text]) => {
            let (old, new, text) = (string(old)?, string(new)?, string(text)?);
            within_limit(text.matches(old).count(), new.len())?;
            text.replace(old, new)
        }
        ("repeat", [Int(count), text]) => repeated(string(text)?, *count)?,
        ("indent", [Int(width), text]) => indented(string(text)?, *width)?,
        ("nindent", [Int(width), text]) => format!("\n{}", indented(string(text)?, *width)?),
        ("trunc", [Int(count), text]) => {
            let (text, length) = (string(text)?, string(text)?.len() as i64);
            if *count < 0 { part(text, length + count, length)? } else { part(text, 0, *count)? }
        }
        ("substr", [Int(from), Int(to), text]) => {
            part(string(text)?, *from, if *to < 0 { i64::MAX } else { *to })?
        }
        ("join", [separator, Value::List(items)]) => {
            within_limit(items.len(), string(separator)?.len())?;
            let items = items.iter().filter(|item| !item.is_nil()).map(Value::to_string);
            items.collect::<Vec<_>>().join(string(separator)?)
        }
        ("regexFind", [pattern, text]) => {
            regex(pattern, text)?.find(string(text)?).map_or("", |found| found.as_str()).into()
        }
        ("regexReplaceAll" | "regexReplaceAllLiteral", [pattern, text, new]) => {
            let (regex, text, new) = (regex(pattern, text)?, string(text)?, string(new)?);
            within_limit(text.len() + 1, new.len())?;
            match name {
                "regexReplaceAll" => regex.replace_all(text, new).into(),
                _ => regex.replace_all(text, NoExpand(new)).into(),
            }
        }
        _ => return inspect(name, arguments),
    };
    Ok(text.into())
}

/// Those that give something other than a string.
fn inspect(name: &str, arguments: &[Value]) -> Result<Value, Stop> {
    let [first, text] = arguments else { return Err(Stop::Unsupported) };
    Ok(match name {
        "contains" => Value::Bool(string(text)?.contains(string(first)?)),
        "hasPrefix" => Value::Bool(string(text)?.starts_with(string(first)?)),
        "hasSuffix" => Value::Bool(string(text)?.ends_with(string(first)?)),
        "regexMatch" => Value::Bool(regex(first, text)?.is_match(string(text)?)),
        "splitList" if first.truth() == Some(true) => string(text)?.split(string(first)?).collect(),
        "split" if first.truth() == Some(true) => {
            let mut parts = Map { holds_strings: true, ..Map::default() };
            for (position, part) in string(text)?.split(string(first)?).enumerate() {
                parts.insert(format!("_{position}"), part);
            }
            parts.into()
        }
        _ => return Err(Stop::Unsupported),
    })
}

fn within_limit(count: usize, bytes: usize) -> Result<(), Stop> {
    if count.saturating_mul(bytes) > MAX_TEXT_BYTES { Err(Stop::Unsupported) } else { Ok(()) }
}

fn repeated(text: &str, count: i64) -> Result<String, Stop> {
    let count = usize::try_from(count).map_err(|_| Stop::Unsupported)?;
    within_limit(count, text.len().max(1))?;
    Ok(text.repeat(count))
}

fn indented(text: &str, width: i64) -> Result<String, Stop> {
    let spaces = repeated(" ", width)?;
    within_limit(text.lines().count(), spaces.len())?;
    Ok(format!("{spaces}{}", text.replace('\n', &format!("\n{spaces}"))))
}

/// By bytes, as Sprig cuts.
fn part(text: &str, from: i64, to: i64) -> Result<String, Stop> {
    let range = from.max(0) as usize..to.clamp(0, text.len() as i64) as usize;
    text.get(range).map(String::from).ok_or(Stop::Unsupported)
}

fn title(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    let capitalised = words.flat_map(|word| {
        let mut rest = word.chars();
        rest.next().into_iter().flat_map(char::to_uppercase).chain(rest)
    });
    capitalised.collect()
}

fn slug(name: &str, most: i64, keeps_words: bool) -> Result<String, Stop> {
    let most = usize::try_from(most).ok().filter(|most| *most > 0).ok_or(Stop::Unsupported)?;
    let mut name = normalize(name);
    if !keeps_words {
        name.truncate(most);
    }
    let words: Vec<_> = name.split(['-', '.']).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-");
    if slug.len() > most {
        slug.truncate(slug[..=most].rfind('-').unwrap_or(most));
    }
    Ok(slug)
}

fn base(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit('/').next() {
        Some("") | None if path.is_empty() => ".",
        Some("") | None => "/",
        Some(last) => last,
    }
}

/// Only for a path that is clean already.
fn dir(path: &str) -> Result<&str, Stop> {
    let Some((folder, _)) = path.rsplit_once('/') else { return Ok(".") };
    let is_clean = folder.split('/').all(|step| !matches!(step, "" | "." | ".."));
    if is_clean { Ok(folder) } else { Err(Stop::Unsupported) }
}

/// On ASCII text the `regex` crate agrees with Go, and unlike `go::regex` it has groups.
fn regex(pattern: &Value, text: &Value) -> Result<Regex, Stop> {
    let (pattern, text) = (string(pattern)?, string(text)?);
    let is_short = pattern.len().max(text.len()) <= MAX_SEARCHED_BYTES;
    if !is_short || !text.is_ascii() || check_syntax(pattern).is_err() {
        return Err(Stop::Unsupported);
    }
    let mut builder = RegexBuilder::new(pattern);
    builder.size_limit(MAX_REGEX_BYTES);
    // Without Unicode, classes are small, but `.` is refused.
    let regex = builder.unicode(false).build().or_else(|_| builder.unicode(true).build());
    regex.map_err(|_| Stop::Unsupported)
}
