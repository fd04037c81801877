//! The grammars of names: what is wrong with a text, in plain words, and a spelling that is right.
//!
//! Upstream: k8s.io/apimachinery/pkg/util/validation/validation.go and
//! k8s.io/apimachinery/pkg/api/validate/content/path.go.

use std::fmt;

/// A rule for a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    /// RFC 1123: `my-name`, `123-abc`.
    DnsLabel,
    /// RFC 1035: a DNS label that starts with a letter.
    Dns1035Label,
    /// RFC 1123: `example.com`.
    Subdomain,
    /// A subdomain of at least two labels, with an optional final dot.
    Domain,
    /// A subdomain, or `*.` and a subdomain.
    WildcardHost,
    /// A label's key: `name` or `example.com/name`.
    QualifiedName,
    /// A qualified name in any case, as an annotation's key is.
    AnnotationKey,
    /// `example.com/some/path`.
    DomainPath,
    LabelValue,
    /// Anything that can be one step of a URL's path.
    PathSegment,
    /// An IANA service name.
    PortName,
    /// A key of a ConfigMap or Secret.
    ConfigKey,
    /// A subdomain in any case, of at most 63 characters.
    DriverName,
    /// The classic rule for environment variables: `my.env-name`.
    EnvName,
    /// Any printable ASCII but `=`.
    RelaxedEnvName,
    CIdentifier,
    HeaderName,
}

/// Why a text is not a name. It reads as the rest of a sentence that starts with "it".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    TooLong { length: usize, limit: usize },
    Holds(char),
    StartsWith(char),
    EndsWith(char),
    Other(&'static str),
}

type Verdict = Result<(), Flaw>;

impl Grammar {
    pub fn accepts(self, text: &str) -> bool {
        self.judge(text).is_ok()
    }

    pub fn judge(self, text: &str) -> Verdict {
        match self {
            Self::DnsLabel => bounded(text, 63, is_dns),
            Self::Dns1035Label => {
                bounded(text, 63, is_dns)?;
                starts_with(text, |byte| byte.is_ascii_lowercase())
            }
            Self::Subdomain => subdomain(text, 253, is_dns),
            Self::Domain => domain(text.strip_suffix('.').unwrap_or(text)),
            Self::WildcardHost => {
                length(text, 253)?;
                subdomain(text.strip_prefix("*.").unwrap_or(text), 253, is_dns)
            }
            Self::QualifiedName => qualified(text, is_dns),
            Self::AnnotationKey => qualified(text, is_dns_in_any_case),
            Self::DomainPath => domain_path(text),
            Self::LabelValue if text.is_empty() => Ok(()),
            Self::LabelValue => bounded(text, 63, is_label),
            Self::PathSegment => {
                unless(matches!(text, "." | ".."), "would name a folder")?;
                text.chars()
                    .find(|c| matches!(c, '/' | '%'))
                    .map_or(Ok(()), |c| Err(Flaw::Holds(c)))
            }
            Self::PortName => {
                bounded(text, 15, is_dns)?;
                unless(!text.bytes().any(|byte| byte.is_ascii_lowercase()), "has no letter")?;
                unless(text.contains("--"), "has two hyphens in a row")
            }
            Self::ConfigKey => {
                made_of(text, is_label)?;
                length(text, 253)?;
                no_folder(text)
            }
            Self::DriverName => subdomain(text, 63, is_dns_in_any_case),
            Self::EnvName => {
                made_of(text, is_label)?;
                starts_with(text, |byte| !byte.is_ascii_digit())?;
                no_folder(text)
            }
            Self::RelaxedEnvName => {
                made_of(text, |byte| matches!(byte, b' '..=b'~') && byte != b'=')
            }
            Self::CIdentifier => {
                made_of(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_')?;
                starts_with(text, |byte| !byte.is_ascii_digit())
            }
            Self::HeaderName => made_of(text, is_dns_in_any_case),
        }
    }

    /// The rule, as the rest of a sentence that starts with "use".
    pub fn description(self) -> &'static str {
        match self {
            Self::DnsLabel => {
                "up to 63 lower-case letters, digits and hyphens, with no hyphen at either end"
            }
            Self::Dns1035Label => {
                "up to 63 lower-case letters, digits and hyphens, starting with a letter"
            }
            Self::Subdomain => {
                "lower-case letters, digits, hyphens and dots, with a letter or digit at each end"
            }
            Self::Domain => "a domain name in lower case, such as example.com",
            Self::WildcardHost => {
                "a host name in lower case, with no scheme, port or path; it may start with `*.`"
            }
            Self::QualifiedName | Self::AnnotationKey => {
                "up to 63 letters, digits, `-`, `_` and `.`, after an optional prefix such as `example.com/`"
            }
            Self::DomainPath => "a domain and a path, such as example.com/name",
            Self::LabelValue => {
                "up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end"
            }
            Self::PathSegment => "a name without `/` or `%`",
            Self::PortName => {
                "up to 15 lower-case letters, digits and single hyphens, with at least one letter"
            }
            Self::ConfigKey => "up to 253 letters, digits, `-`, `_` and `.`",
            Self::DriverName => {
                "up to 63 letters, digits, hyphens and dots, such as disk.csi.example.com"
            }
            Self::EnvName => "letters, digits, `_`, `-` and `.`, with no digit first",
            Self::RelaxedEnvName => "printable ASCII characters other than `=`",
            Self::CIdentifier => "letters, digits and `_`, with no digit first",
            Self::HeaderName => "letters, digits and hyphens",
        }
    }

    /// A valid name that looks like `text`.
    pub fn respell(self, text: &str) -> Option<String> {
        let spelling = match self {
            Self::DnsLabel | Self::Dns1035Label | Self::PortName => hyphenated(text, is_dns),
            Self::Subdomain | Self::Domain | Self::DriverName => respelled_host(text),
            Self::WildcardHost => match text.strip_prefix("*.") {
                Some(rest) => format!("*.{}", respelled_host(rest)),
                None => respelled_host(text),
            },
            Self::QualifiedName | Self::AnnotationKey => match text.split_once('/') {
                Some((prefix, name)) => {
                    format!("{}/{}", respelled_host(prefix), hyphenated(name, is_label))
                }
                None => hyphenated(text, is_label),
            },
            Self::LabelValue | Self::ConfigKey | Self::PathSegment => hyphenated(text, is_label),
            Self::HeaderName => hyphenated(text, is_dns_in_any_case),
            Self::EnvName | Self::RelaxedEnvName | Self::CIdentifier => {
                hyphenated(text, |byte| byte.is_ascii_alphanumeric()).replace('-', "_")
            }
            Self::DomainPath => return None,
        };
        (!spelling.is_empty() && self.accepts(&spelling)).then_some(spelling)
    }
}

fn is_dns(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')
}

fn is_dns_in_any_case(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

fn is_label(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.')
}

fn unless(is_flawed: bool, flaw: &'static str) -> Verdict {
    if is_flawed { Err(Flaw::Other(flaw)) } else { Ok(()) }
}

fn length(text: &str, limit: usize) -> Verdict {
    if text.len() > limit { Err(Flaw::TooLong { length: text.len(), limit }) } else { Ok(()) }
}

/// `allowed` takes only ASCII, so the first byte that it refuses starts a character.
fn made_of(text: &str, allowed: impl Fn(u8) -> bool) -> Verdict {
    unless(text.is_empty(), "is empty")?;
    let forbidden = text.bytes().position(|byte| !allowed(byte));
    forbidden.and_then(|at| text.get(at..)?.chars().next()).map_or(Ok(()), |c| Err(Flaw::Holds(c)))
}

fn starts_with(text: &str, allowed: impl Fn(u8) -> bool) -> Verdict {
    match text.bytes().next() {
        Some(first) if !allowed(first) => Err(Flaw::StartsWith(first.into())),
        _ => Ok(()),
    }
}

/// A word with a letter or digit at each end.
fn bounded(text: &str, limit: usize, allowed: impl Fn(u8) -> bool) -> Verdict {
    made_of(text, allowed)?;
    starts_with(text, |byte| byte.is_ascii_alphanumeric())?;
    match text.bytes().next_back() {
        Some(last) if !last.is_ascii_alphanumeric() => Err(Flaw::EndsWith(last.into())),
        _ => length(text, limit),
    }
}

fn subdomain(text: &str, limit: usize, allowed: impl Fn(u8) -> bool) -> Verdict {
    bounded(text, limit, |byte| byte == b'.' || allowed(byte))?;
    let bytes = text.as_bytes();
    // `bounded` has left no dot at either end.
    for (dot, _) in bytes.iter().enumerate().filter(|(_, byte)| **byte == b'.') {
        match (bytes[dot - 1], bytes[dot + 1]) {
            (b'-', _) | (_, b'-') => return Err(Flaw::Other("has a hyphen next to a dot")),
            (_, b'.') => return Err(Flaw::Other("has two dots in a row")),
            _ => {}
        }
    }
    Ok(())
}

fn domain(text: &str) -> Verdict {
    subdomain(text, 253, is_dns)?;
    unless(!text.contains('.'), "has no dot")?;
    unless(text.split('.').any(|label| label.len() > 63), "has over 63 characters between dots")
}

fn qualified(text: &str, allowed_in_prefix: impl Fn(u8) -> bool) -> Verdict {
    let Some((prefix, name)) = text.split_once('/') else { return bounded(text, 63, is_label) };
    unless(name.contains('/'), "has more than one `/`")?;
    unless(prefix.is_empty(), "has nothing before the `/`")?;
    unless(name.is_empty(), "has nothing after the `/`")?;
    subdomain(prefix, 253, allowed_in_prefix).map_err(|flaw| match flaw {
        Flaw::Holds('A'..='Z') => Flaw::Other("has an upper-case letter before the `/`"),
        _ => Flaw::Other("has no valid domain name before the `/`"),
    })?;
    bounded(name, 63, is_label).map_err(|flaw| match flaw {
        Flaw::TooLong { .. } => Flaw::Other("has over 63 characters after the `/`"),
        Flaw::StartsWith(_) => Flaw::Other("has no letter or digit right after the `/`"),
        flaw => flaw,
    })
}

fn domain_path(text: &str) -> Verdict {
    let (host, path) = text.split_once('/').unwrap_or((text, ""));
    unless(host.is_empty() || path.is_empty(), "needs both a domain and a path")?;
    subdomain(host, 253, is_dns)?;
    made_of(path, |byte| byte.is_ascii_alphanumeric() || b"/-._~%!$&'()*+,;=:".contains(&byte))
}

fn no_folder(text: &str) -> Verdict {
    unless(text == ".", "would name a folder")?;
    unless(text.starts_with(".."), "starts with two dots")
}

/// The words of `text`, joined by hyphens. Where upper case is not allowed, `myApp` is two words.
fn hyphenated(text: &str, allowed: impl Fn(u8) -> bool) -> String {
    let mut spelling = String::new();
    let mut previous = b'-';
    for byte in text.bytes() {
        let kept = [byte, byte.to_ascii_lowercase()].into_iter().find(|byte| allowed(*byte));
        let starts_word = kept != Some(byte) && previous.is_ascii_lowercase();
        if (kept.is_none() || starts_word) && !spelling.ends_with('-') {
            spelling.push('-');
        }
        spelling.extend(kept.map(char::from));
        previous = byte;
    }
    spelling.trim_matches(|c: char| !c.is_ascii_alphanumeric()).into()
}

fn respelled_host(text: &str) -> String {
    let host = match text.split_once("://") {
        Some((_, rest)) => rest.split(['/', ':']).next().unwrap_or(rest),
        None => text
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(text, |(host, _)| host),
    };
    let labels = host.split('.').map(|label| hyphenated(label, is_dns));
    labels.filter(|label| !label.is_empty()).collect::<Vec<_>>().join(".")
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong { length, limit } => {
                write!(formatter, "has {length} characters, and the limit is {limit}")
            }
            Self::Holds('A'..='Z') => write!(formatter, "has an upper-case letter"),
            Self::Holds(' ') => write!(formatter, "has a space"),
            Self::Holds('\n') => write!(formatter, "has a line break"),
            Self::Holds(forbidden) => write!(formatter, "contains `{}`", forbidden.escape_debug()),
            Self::StartsWith('0'..='9') => write!(formatter, "starts with a digit"),
            Self::StartsWith(first) => write!(formatter, "starts with `{first}`"),
            Self::EndsWith(last) => write!(formatter, "ends with `{last}`"),
            Self::Other(words) => formatter.write_str(words),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Grammar::*;

    #[test]
    fn accepts_the_odd_but_valid() {
        let long_label = "a".repeat(100);
        for (grammar, text) in [
            (DnsLabel, "1-a"),
            (Subdomain, long_label.as_str()),
            (Domain, "example.com."),
            (WildcardHost, "*.example.com"),
            (QualifiedName, "example.com/My_Name.1"),
            (AnnotationKey, "Example.COM/name"),
            (LabelValue, ""),
            (PathSegment, "system:My Role"),
            (PortName, "8-a"),
            (ConfigKey, ".env"),
            (DriverName, "Disk.Example.com"),
        ] {
            assert_eq!(grammar.judge(text), Ok(()), "{text}");
        }
    }

    #[test]
    fn says_what_is_wrong_and_respells() {
        for (grammar, text, flaw, spelling) in [
            (DnsLabel, "myApp_v2", "has an upper-case letter", Some("my-app-v2")),
            (DnsLabel, "café", "contains `é`", Some("caf")),
            (Dns1035Label, "1a", "starts with a digit", None),
            (Subdomain, "a..b", "has two dots in a row", Some("a.b")),
            (WildcardHost, "https://a.io/x", "contains `:`", Some("a.io")),
            (QualifiedName, "a/b/c", "has more than one `/`", Some("a/b-c")),
            (LabelValue, "1.0+build", "contains `+`", Some("1.0-build")),
            (PortName, "metrics-exporter", "has 16 characters, and the limit is 15", None),
            (PortName, "80", "has no letter", None),
            (ConfigKey, "..a", "starts with two dots", Some("a")),
        ] {
            assert_eq!(grammar.judge(text).unwrap_err().to_string(), flaw);
            assert_eq!(grammar.respell(text).as_deref(), spelling);
        }
    }
}
