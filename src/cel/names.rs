//! How a rule names a type, and a field: escaped in an expression, and as a path in `fieldPath`.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/escaping.go and
//! k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/validation.go (ValidFieldPath).

/// The types that an expression can name.
pub const TYPES: [&str; 15] = [
    "bool",
    "bytes",
    "double",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "int",
    "list",
    "map",
    "net.CIDR",
    "net.IP",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
];

const RESERVED: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];
const ESCAPES: [(&str, &str); 4] =
    [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

/// The identifier by which a rule selects a property, if it can at all.
pub fn escape(property: &str) -> Option<String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-/".contains(c);
    if property.chars().next()?.is_ascii_digit() || !property.chars().all(is_allowed) {
        return None;
    }
    if RESERVED.contains(&property) {
        return Some(format!("__{property}__"));
    }
    Some(
        ESCAPES.iter().fold(property.into(), |name, (plain, escaped)| name.replace(plain, escaped)),
    )
}

/// The property that an identifier selects. A reserved word stands for itself, escaped or not.
pub fn unescape(identifier: &str) -> String {
    let word = identifier.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if let Some(word) = word.filter(|word| RESERVED.contains(word)) {
        return word.into();
    }
    let (mut property, mut rest) = (String::new(), identifier);
    while let Some(next) = rest.chars().next() {
        if let Some((plain, escaped)) = ESCAPES.iter().find(|(_, from)| rest.starts_with(from)) {
            property.push_str(plain);
            rest = &rest[escaped.len()..];
        } else {
            property.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    property
}

/// The keys of a `fieldPath` such as `.spec.labels['a.b']`, or what is wrong with it.
pub fn field_path(text: &str) -> Result<Vec<String>, &'static str> {
    let (mut keys, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix('.') {
            let (key, after) = after.split_at(after.find(['.', '[', ']']).unwrap_or(after.len()));
            if key.is_empty() {
                return Err("a field's name must follow each dot");
            }
            keys.push(key.into());
            rest = after;
        } else if let Some(after) = rest.strip_prefix('[') {
            let quoted =
                after.strip_prefix('\'').ok_or("a key in single quotes must follow `[`")?;
            let (key, after) = quoted_key(quoted)?;
            keys.push(key);
            rest = after.strip_prefix(']').ok_or("`]` must follow a quoted key")?;
        } else {
            return Err("each step must start with `.` or `[`");
        }
    }
    Ok(keys)
}

/// Reads up to the closing quote, and gives what follows it.
fn quoted_key(text: &str) -> Result<(String, &str), &'static str> {
    let (mut key, mut chars) = (String::new(), text.chars());
    loop {
        key.push(match chars.next().ok_or("a quote is not closed")? {
            '\'' => return Ok((key, chars.as_str())),
            '\\' => match chars.next() {
                Some('a') => '\x07',
                Some('b') => '\x08',
                Some('f') => '\x0c',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('v') => '\x0b',
                Some(literal @ ('\'' | '\\')) => literal,
                _ => return Err("a quoted key holds an unknown escape"),
            },
            other => other,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_unescapes() {
        for (property, identifier) in [
            ("a_b", "a_b"),
            ("a__b", "a__underscores__b"),
            ("a.b/c-d", "a__dot__b__slash__c__dash__d"),
            ("a_-b", "a___dash__b"),
            ("namespace", "__namespace__"),
        ] {
            assert_eq!(escape(property).as_deref(), Some(identifier));
            assert_eq!(unescape(identifier), property);
        }
        for property in ["", "1a", "a b", "é"] {
            assert_eq!(escape(property), None);
        }
    }

    #[test]
    fn reads_field_paths() {
        assert_eq!(field_path(r".a['b.\'c'].d").unwrap(), ["a", "b.'c", "d"]);
        for text in ["a", ".a[0]", ".a.", "['a'", "['a", r"['\q']", ".a]"] {
            assert!(field_path(text).is_err(), "{text}");
        }
    }
}
