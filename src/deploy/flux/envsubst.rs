//! Flux's variables: `${NAME}` with a part of bash's operators, and `$$` for a dollar sign.
//!
//! Upstream: github.com/fluxcd/pkg/envsubst (parse/parse.go and funcs.go).

use regex::Regex;

const MAX_NESTING: usize = 64;
/// A replacement may hold a variable, so a few nested ones would fill any memory.
const MAX_BYTES: usize = 4 << 20;

/// A text, or `None` where it rests on a value that is not known.
pub type Known = Option<String>;

pub struct Expansion<'t> {
    pub text: Known,
    pub uses: Vec<Use<'t>>,
}

pub struct Use<'t> {
    pub name: &'t str,
    /// The whole `${…}`.
    pub expression: &'t str,
    pub has_default: bool,
}

/// An expression that Flux refuses, from its `${` to the end of the text.
#[derive(Debug, PartialEq)]
pub struct Malformed<'t>(pub &'t str);

/// `value_of` gives an empty string for a variable that is not set.
pub fn expand<'t>(
    text: &'t str,
    value_of: &dyn Fn(&str) -> Known,
) -> Result<Expansion<'t>, Malformed<'t>> {
    let mut reader = Reader { rest: text, value_of, uses: Vec::new(), depth: 0 };
    let mut output = Some(String::new());
    while let Some(dollar) = reader.rest.find('$') {
        append(&mut output, Some(&reader.rest[..dollar]));
        reader.rest = &reader.rest[dollar..];
        let start = reader.rest;
        if start.starts_with("${") {
            let value = reader.expression().ok_or(Malformed(start))?;
            append(&mut output, value.as_deref());
        } else {
            reader.rest = start.strip_prefix("$$").unwrap_or(&start[1..]);
            append(&mut output, Some("$"));
        }
    }
    append(&mut output, Some(reader.rest));
    Ok(Expansion { text: output, uses: reader.uses })
}

fn append(output: &mut Known, more: Option<&str>) {
    match (output.as_mut(), more) {
        (Some(text), Some(more)) if text.len() + more.len() <= MAX_BYTES => text.push_str(more),
        _ => *output = None,
    }
}

/// Its methods give `None` where the text does not parse.
struct Reader<'t, 'v> {
    rest: &'t str,
    value_of: &'v dyn Fn(&str) -> Known,
    uses: Vec<Use<'t>>,
    depth: usize,
}

impl<'t> Reader<'t, '_> {
    fn expression(&mut self) -> Option<Known> {
        let start = self.rest;
        self.depth += 1;
        self.take(&["${"]).filter(|_| self.depth <= MAX_NESTING)?;
        let wants_length = self.take(&["#"]).is_some();
        let end =
            self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').filter(|end| *end > 0)?;
        let name;
        (name, self.rest) = self.rest.split_at(end);
        let value = (self.value_of)(name);
        let has_default = !wants_length && self.take(&[":=", ":-", ":?", ":+", "="]).is_some();
        let result = if wants_length {
            value.map(|value| value.len().to_string())
        } else if has_default {
            self.default(value)?
        } else {
            self.operation(value)?
        };
        self.take(&["}"])?;
        self.depth -= 1;
        let expression = &start[..start.len() - self.rest.len()];
        self.uses.push(Use { name, expression, has_default });
        Some(result)
    }

    /// Unlike bash's, all five forms do the same.
    fn default(&mut self, value: Known) -> Option<Known> {
        let (mut default, known_uses) = (Some(String::new()), self.uses.len());
        while !self.rest.starts_with('}') {
            append(&mut default, self.argument("}", false)?.as_deref());
        }
        if value.as_deref() == Some("") {
            return Some(default);
        }
        self.uses.truncate(known_uses);
        Some(value)
    }

    fn operation(&mut self, value: Known) -> Option<Known> {
        if let Some(operator) = self.take(&[",,", "^^", ",^", "^,", ",", "^"]) {
            return Some(value.map(|value| recased(&value, operator)));
        }
        if let Some(operator) = self.take(&["##", "#", "%%", "%"]) {
            let pattern = self.argument("}", false)?;
            return Some(
                value.zip(pattern).and_then(|(it, pattern)| trimmed(&it, operator, &pattern)),
            );
        }
        if let Some(operator) = self.take(&["//", "/#", "/%", "/"]) {
            let old = self.argument("/", true)?;
            self.take(&["/"])?;
            self.rest = self.rest.trim_start_matches('/');
            if self.rest.starts_with('}') {
                let is_anchored = matches!(operator, "/#" | "/%");
                return Some(if is_anchored {
                    value
                } else {
                    replaced(value, operator, old, Some(String::new()))
                });
            }
            let new = self.argument("}", true)?;
            return Some(replaced(value, operator, old, new));
        }
        if self.take(&[":"]).is_some() {
            let start = self.argument(":}", false)?;
            let mut length = Some(i64::MAX.to_string());
            if self.take(&[":"]).is_some() {
                self.rest = self.rest.trim_start_matches(':');
                length = self.argument("}", false)?;
            }
            return Some(substring(value, start, length));
        }
        Some(value)
    }

    /// One nested expression, or else a text up to the next or to one of `ends`.
    fn argument(&mut self, ends: &str, has_escapes: bool) -> Option<Known> {
        if self.rest.starts_with("${") {
            return self.expression();
        }
        let mut text = String::new();
        while let Some(character) = self.rest.chars().next() {
            if has_escapes && let Some(escape) = self.take(&["$$", r"\/", r"\\"]) {
                text.push_str(&escape[1..]);
            } else if ends.contains(character) || self.rest.starts_with("${") {
                break;
            } else {
                text.push(character);
                self.rest = &self.rest[character.len_utf8()..];
            }
        }
        (!text.is_empty()).then_some(Some(text))
    }

    fn take(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        let token = tokens.iter().find(|token| self.rest.starts_with(**token))?;
        self.rest = &self.rest[token.len()..];
        Some(token)
    }
}

fn recased(value: &str, operator: &str) -> String {
    let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    match operator {
        ",," => value.to_lowercase(),
        "^^" => value.to_uppercase(),
        "," => first.to_lowercase() + rest,
        "^" => first.to_uppercase() + rest,
        _ => value.into(),
    }
}

/// Takes off the start (`#`) or the end (`%`) that a glob matches, which is never an empty one.
fn trimmed(value: &str, operator: &str, pattern: &str) -> Known {
    if operator.starts_with('%') {
        let reversed = |text: &str| text.chars().rev().collect::<String>();
        let operator = &"##"[..operator.len()];
        return trimmed(&reversed(value), operator, &reversed(pattern)).map(|it| reversed(&it));
    }
    // Flux turns a class of characters round with the rest of the pattern.
    if pattern.contains(['[', ']', '\\']) {
        return None;
    }
    let is_longest = operator == "##";
    let mut regex = String::from("(?s)^");
    for character in pattern.chars() {
        match character {
            '*' => regex.push_str(if is_longest { ".*" } else { ".*?" }),
            '?' => regex.push('.'),
            _ => regex.push_str(&regex::escape(&character.to_string())),
        }
    }
    let end = match Regex::new(&regex).ok()?.find(value) {
        Some(found) => value.ceil_char_boundary(found.end().max(1).min(value.len())),
        None => 0,
    };
    Some(value[end..].into())
}

fn replaced(value: Known, operator: &str, old: Known, new: Known) -> Known {
    let (value, old, new) = (value?, old?, new?);
    if value.matches(&old).count().saturating_mul(new.len()) > MAX_BYTES {
        return None;
    }
    Some(match operator {
        "//" => value.replace(&old, &new),
        "/" => value.replacen(&old, &new, 1),
        "/#" => value.strip_prefix(&old).map_or(value.clone(), |rest| format!("{new}{rest}")),
        _ => value.strip_suffix(&old).map_or(value.clone(), |rest| format!("{rest}{new}")),
    })
}

/// It counts bytes. An argument that is no number leaves the value whole.
fn substring(value: Known, start: Known, length: Known) -> Known {
    let value = value?;
    let (Ok(start), Ok(length)) = (start?.parse::<i64>(), length?.parse::<i64>()) else {
        return Some(value);
    };
    let size = value.len() as i64;
    let start = if start < 0 { size + start } else { start }.clamp(0, size);
    let end = usize::try_from(start.saturating_add(length).min(size)).ok()?;
    value.get(start as usize..end).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> Result<Known, Malformed<'_>> {
        let value_of = |name: &str| match name {
            "HOST" => Some("web.eu.example".into()),
            "SEALED" => None,
            _ => Some(String::new()),
        };
        expand(text, &value_of).map(|expansion| expansion.text)
    }

    #[test]
    fn operators_do_what_they_do_in_flux() {
        for (text, wanted) in [
            ("$HOST ${HOST}$", "$HOST web.eu.example$"),
            ("$${HOST} $$${HOST} $$", "${HOST} $web.eu.example $"),
            ("${NONE:=a-${HOST}-b}", "a-web.eu.example-b"),
            ("${HOST:+other}${NONE:?absent}${NONE=}", "web.eu.exampleabsent"),
            ("${#HOST} ${HOST^} ${HOST^^}", "14 Web.eu.example WEB.EU.EXAMPLE"),
            ("${HOST#*.} ${HOST##*.} ${HOST%.*} ${HOST%%.*}", "eu.example example web.eu web"),
            (
                "${HOST/./-} ${HOST//./} ${HOST/#web/db}",
                "web-eu.example webeuexample db.eu.example",
            ),
            (r"${HOST//./\/} ${HOST/%example/}", "web/eu/example web.eu.example"),
            ("${HOST:4} ${HOST:4:2} ${HOST:x} ${HOST:40}", "eu.example eu web.eu.example "),
        ] {
            assert_eq!(expanded(text), Ok(Some(wanted.into())), "{text}");
        }
    }

    #[test]
    fn a_default_proves_nothing_of_an_unknown_value() {
        assert_eq!(expanded("a${SEALED:=b}"), Ok(None));
        assert_eq!(expanded("${HOST:=${SEALED}}"), Ok(Some("web.eu.example".into())));
    }

    #[test]
    fn other_forms_of_bash_are_refused() {
        for text in
            ["${A-b}", "${A[@]}", "${}", "${A", "${A:=b", "${A/b}", "${!A}", "${a.b}", "${A:}"]
        {
            assert_eq!(expanded(text), Err(Malformed(text)));
        }
        assert!(expanded(&"${A:=".repeat(100_000)).is_err());
    }
}
