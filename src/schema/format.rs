//! The string formats that the server knows, each as lax or as strict as it is there.
//!
//! Upstream: k8s.io/kube-openapi/pkg/validation/strfmt/default.go and
//! k8s.io/apiextensions-apiserver/pkg/apiserver/validation/formats.go.

use std::sync::LazyLock;

use regex::Regex;

use super::{Schema, Type};
use crate::go::{self, ip};
use crate::object::Grammar;

#[derive(Debug)]
pub struct Format {
    /// Without dashes, which the server ignores in a format's name.
    name: &'static str,
    /// What a value must be: "a date".
    pub noun: &'static str,
    pub example: &'static str,
    /// The first minor release that checks it.
    pub since: u8,
    test: fn(&str) -> bool,
}

/// A regular expression that is compiled when the format is first used.
macro_rules! matches_regex {
    ($text:expr, $($pattern:tt)+) => {{
        static REGEX: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(&format!($($pattern)+)).ok());
        REGEX.as_ref().is_some_and(|regex| regex.is_match($text))
    }};
}

const fn format(
    name: &'static str,
    noun: &'static str,
    example: &'static str,
    test: fn(&str) -> bool,
) -> Format {
    Format { name, noun, example, since: 0, test }
}

#[rustfmt::skip]
static FORMATS: [Format; 26] = [
    format("datetime", "a date and time with a zone", "2026-01-31T09:00:00Z", is_date_time),
    format("duration", "a duration", "1h30m", |text| parse_duration(text).is_some()),
    format("byte", "padded base64 on one line", "aGVsbG8=", is_base64),
    format("date", "a date", "2026-01-31", |text| go::time::parse_date(text).is_some()),
    format("uri", "a URL or an absolute path", "https://example.com/a", |text| go::url::parse_request_uri(text).is_some()),
    format("ipv4", "an IPv4 address", "192.0.2.1", |text| text.contains('.') && ip::parse_lenient(text).is_some()),
    format("ipv6", "an IPv6 address", "2001:db8::1", |text| text.contains(':') && ip::parse_strict(text).is_some()),
    format("cidr", "a CIDR range", "192.0.2.0/24", |text| ip::Cidr::parse_lenient(text).is_some()),
    format("hostname", "a host name", "www.example.com", is_hostname),
    format("email", "an email address", "ann@example.com", is_email),
    format("mac", "a MAC address", "00:00:5e:00:53:01", is_mac),
    format("uuid", "a UUID", "3f2b8c1e-7a4d-4e6b-9c0f-5d1a2b3c4d5e", |text| uuid_digits(text).is_some()),
    format("uuid3", "a version 3 UUID", "3f2b8c1e-7a4d-3e6b-9c0f-5d1a2b3c4d5e", |text| uuid_digits(text).is_some_and(|digits| digits[12] == b'3')),
    format("uuid4", "a version 4 UUID", "3f2b8c1e-7a4d-4e6b-9c0f-5d1a2b3c4d5e", |text| is_standard_uuid(text, b'4')),
    format("uuid5", "a version 5 UUID", "3f2b8c1e-7a4d-5e6b-9c0f-5d1a2b3c4d5e", |text| is_standard_uuid(text, b'5')),
    format("bsonobjectid", "24 hexadecimal digits", "0123456789abcdef01234567", |text| is_hex(text, 24)),
    format("hexcolor", "a hexadecimal colour", "#1a2b3c", is_hex_colour),
    format("rgbcolor", "an RGB colour", "rgb(0, 128, 255)", is_rgb_colour),
    format("isbn", "an ISBN", "978-0-00-000000-2", |text| is_isbn10(text) || is_isbn13(text)),
    format("isbn10", "an ISBN of 10 digits", "0-00-000006-X", is_isbn10),
    format("isbn13", "an ISBN of 13 digits", "978-0-00-000000-2", is_isbn13),
    format("creditcard", "a credit card number", "4111 1111 1111 1111", is_card_number),
    format("ssn", "a US social security number", "000-12-3456", |text| matches_regex!(text, "^[0-9]{{3}}[- ][0-9]{{2}}[- ][0-9]{{4}}$")),
    format("password", "a string", "text", |_| true),
    Format { since: 35, ..format("k8sshortname", "a DNS label", "my-name", |text| Grammar::DnsLabel.accepts(text)) },
    Format { since: 35, ..format("k8slongname", "a DNS subdomain", "my-name.example", |text| Grammar::Subdomain.accepts(text)) },
];

impl Format {
    pub fn accepts(&self, text: &str) -> bool {
        (self.test)(text)
    }

    pub fn is_always_enforced(&self) -> bool {
        self.since == 0
    }
}

impl Schema {
    /// The format that this schema's strings must have. The server ignores a name it does not know.
    pub fn known_format(&self) -> Option<&'static Format> {
        let name = self
            .format
            .as_ref()
            .filter(|_| !matches!(self.ty, Some(Type::Integer | Type::Number)))?;
        FORMATS.iter().find(|format| name.bytes().filter(|b| *b != b'-').eq(format.name.bytes()))
    }
}

/// Reads `format: duration` into nanoseconds: a Go duration, or else the sum of every number with
/// a known unit that the text holds, as in `3d` or `about 2 weeks`.
pub fn parse_duration(text: &str) -> Option<i64> {
    const SECOND: i64 = 1_000_000_000;
    const UNITS: [(&[&str], &str, i64); 8] = [
        (&["ns"], "nano", 1),
        (&["us", "µs"], "micro", 1_000),
        (&["ms"], "milli", 1_000_000),
        (&["s"], "sec", SECOND),
        (&["m"], "min", 60 * SECOND),
        (&["h", "hr"], "hour", 3_600 * SECOND),
        (&["d"], "day", 86_400 * SECOND),
        (&["w", "wk"], "week", 604_800 * SECOND),
    ];
    if let Some(nanoseconds) = go::duration::parse(text) {
        return Some(nanoseconds);
    }
    let (mut rest, mut total) = (text, None::<i64>);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (digits, after) = split_while(&rest[start..], |c| c.is_ascii_digit());
        let (unit, after) =
            split_while(after.trim_ascii_start(), |c| c.is_ascii_alphabetic() || c == 'µ');
        rest = after;
        if unit.is_empty() {
            continue;
        }
        let (count, unit) = (digits.parse::<i64>().ok()?, unit.to_ascii_lowercase());
        let mut units = UNITS.iter();
        if let Some((.., size)) =
            units.find(|(short, stem, _)| short.contains(&&*unit) || unit.starts_with(stem))
        {
            total = Some(total.unwrap_or_default().wrapping_add(count.wrapping_mul(*size)));
        }
    }
    total
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}

/// The server looks no further than a second `T`, and takes any character before the fraction.
fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    parts.next().and_then(go::time::parse_date).is_some()
        && parts.next().is_some_and(|time| {
            const ZONE: &str = "([zZ]|[+-][0-9]{2}:[0-9]{2})";
            matches_regex!(time, "^([01][0-9]|2[0-3])(:[0-5][0-9]){{2}}(.[0-9]+)?{}$", ZONE)
        })
}

fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && text.len() - digits.len() <= 2
        && digits.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'+' || b == b'/')
}

/// A name without dots may have a dash only as its second character.
fn is_hostname(text: &str) -> bool {
    let is_letters = |part: &str| {
        part.bytes().all(|b| b.is_ascii_alphabetic())
            || !part.is_ascii() && matches_regex!(part, r"^\pL*$")
    };
    let is_word = |part: &str| {
        part.bytes().all(|b| b.is_ascii_alphanumeric() || b"$+<=>^`|~".contains(&b))
            || !part.is_ascii() && matches_regex!(part, r"^[0-9\pL\pS]*$")
    };
    let is_label = |label: &str| {
        !label.is_empty() && label.trim_matches('-') == label && label.split('-').all(is_word)
    };
    let is_formed = match (text.rsplit_once('.'), text.split_once('-')) {
        (Some((labels, last)), _) => {
            labels.split('.').all(is_label) && last.chars().count() >= 2 && is_letters(last)
        }
        (None, Some((first, rest))) => {
            first.chars().count() == 1 && is_word(first) && is_word(rest)
        }
        (None, None) => is_label(text),
    };
    is_formed && text.len() <= 255 && text.split('.').all(|label| label.len() <= 63)
}

/// An RFC 5322 mailbox, with or without a display name, or a group of one.
fn is_email(text: &str) -> bool {
    let literal = text.rsplit_once("@[").and_then(|(_, rest)| rest.split_once(']'));
    literal.is_none_or(|(address, _)| ip::parse_strict(address).is_some())
        && matches_regex!(text, "{}", {
            let atom = r#"[^\x00-\x20\x7F()<>\[\]:;@\\,".]"#;
            let quoted = r#"([^\x00-\x08\x0A-\x1F\x7F"\\]|\\[^\x00-\x08\x0A-\x1F\x7F])"#;
            let (dotted, gap) = (format!(r"{atom}+(\.{atom}+)*"), r"[ \t]*");
            let comments = format!(r"({gap}\(([^()\\]|\\.|\([^()]*\))*\))*{gap}");
            let address =
                format!(r#"{gap}({dotted}|"{quoted}+")@{gap}({dotted}|\[[0-9a-fA-F:.]+\])"#);
            let phrase = format!(r#"{gap}(({atom}|\.|"{quoted}*"){comments})"#);
            let mailbox = format!("({address}|{phrase}*{gap}<{address}>){comments}");
            format!("^({mailbox}|{phrase}+:{mailbox};{comments})$")
        })
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|b| b.is_ascii_hexdigit())
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, digits)| {
        text.split(separator).all(|group| is_hex(group, digits))
            && matches!(text.split(separator).count() * digits / 2, 6 | 8 | 20)
    })
}

/// The 32 digits of a UUID, each of whose dashes is optional.
fn uuid_digits(text: &str) -> Option<Vec<u8>> {
    let (mut rest, mut digits) = (text, Vec::new());
    for size in [8, 4, 4, 4, 12] {
        rest = rest.strip_prefix('-').filter(|_| !digits.is_empty()).unwrap_or(rest);
        let (group, after) =
            rest.split_at_checked(size).filter(|(group, _)| is_hex(group, size))?;
        digits.extend(group.bytes());
        rest = after;
    }
    rest.is_empty().then_some(digits)
}

fn is_standard_uuid(text: &str, version: u8) -> bool {
    uuid_digits(text).is_some_and(|digits| digits[12] == version && b"89abAB".contains(&digits[16]))
}

fn is_hex_colour(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    is_hex(digits, 3) || is_hex(digits, 6)
}

fn is_rgb_colour(text: &str) -> bool {
    let is_level = |part: &str| part.parse::<u8>().is_ok_and(|level| level.to_string() == part);
    let levels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    levels.is_some_and(|levels| {
        levels.split(',').count() == 3 && levels.split(',').map(str::trim_ascii).all(is_level)
    })
}

/// The weighted sum of an ISBN's digits. An `X` is ten, and only the last of ten may be one.
fn isbn_sum(text: &str, length: usize, weight: fn(usize) -> usize) -> Option<usize> {
    let digits: Vec<_> = text.chars().filter(|c| !c.is_ascii_whitespace() && *c != '-').collect();
    let value = |(index, digit): (usize, &char)| match digit {
        'X' if length == 10 && index == 9 => Some(10 * weight(index)),
        _ => Some(digit.to_digit(10)? as usize * weight(index)),
    };
    (digits.len() == length).then(|| digits.iter().enumerate().map(value).sum())?
}

fn is_isbn10(text: &str) -> bool {
    isbn_sum(text, 10, |index| index + 1).is_some_and(|sum| sum % 11 == 0)
}

fn is_isbn13(text: &str) -> bool {
    isbn_sum(text, 13, |index| 1 + index % 2 * 2).is_some_and(|sum| sum % 10 == 0)
}

/// A number of a known issuer with a right Luhn digit. All but its digits is ignored.
fn is_card_number(text: &str) -> bool {
    const ISSUERS: [(usize, &str); 4] = [
        (13, "4"),
        (14, "300 301 302 303 304 305 36 38"),
        (15, "34 37 2131 1800"),
        (16, "4 51 52 53 54 55 6011 65 35"),
    ];
    let number: String = text.chars().filter(char::is_ascii_digit).collect();
    let luhn = number.bytes().rev().enumerate().map(|(index, digit)| {
        let weighted = usize::from(digit - b'0') << (index % 2);
        weighted / 10 + weighted % 10
    });
    let is_issued = |(length, prefixes): &(usize, &str)| {
        number.len() == *length && prefixes.split(' ').any(|prefix| number.starts_with(prefix))
    };
    ISSUERS.iter().any(is_issued) && luhn.sum::<usize>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_has_its_format() {
        for format in &FORMATS {
            assert!(format.accepts(format.example), "{}", format.name);
            assert_eq!(format.accepts("?"), format.name == "password", "{}", format.name);
        }
    }

    #[test]
    fn a_duration_is_any_text_with_a_unit() {
        assert_eq!(parse_duration("1.5s"), Some(1_500_000_000));
        assert_eq!(parse_duration("1 Minute and 2 secs, or 3y"), Some(62_000_000_000));
        assert_eq!(parse_duration("1d"), parse_duration("PT24H"));
        assert_eq!(parse_duration("10"), None);
        assert_eq!(parse_duration("1y"), None);
    }
}
