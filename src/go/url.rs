//! Go's `net/url`. It follows neither RFC 3986 nor the WHATWG standard: it normalises nothing,
//! and checks little beside the host and percent escapes.
//!
//! Upstream: src/net/url/url.go (Parse, ParseRequestURI) in Go.

use std::fmt::Write;
use std::net::Ipv6Addr;

/// The parts of a URL, as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Url<'a> {
    /// In lower case.
    pub scheme: String,
    /// What follows the scheme where no slash does, as in `mailto:ann@example.com`.
    pub opaque: &'a str,
    pub user: Option<&'a str>,
    /// With its port, and with escapes decoded.
    pub host: String,
    pub path: &'a str,
    pub query: &'a str,
    pub fragment: &'a str,
}

/// `url.Parse`: a URL or a relative reference.
pub fn parse(text: &str) -> Option<Url<'_>> {
    let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
    unescape(fragment)?;
    Some(Url { fragment, ..parse_without_fragment(text, false)? })
}

/// `url.ParseRequestURI`: a URL with a scheme, or an absolute path. A `#` starts no fragment.
pub fn parse_request_uri(text: &str) -> Option<Url<'_>> {
    parse_without_fragment(text, true)
}

fn parse_without_fragment(text: &str, is_request: bool) -> Option<Url<'_>> {
    if text.bytes().any(|byte| byte.is_ascii_control()) || text.starts_with(':') {
        return None;
    }
    if text == "*" {
        return Some(Url { path: text, ..Url::default() });
    }
    let (scheme, rest) =
        text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let mut url = Url { scheme: scheme.to_ascii_lowercase(), path, query, ..Url::default() };
    if !path.starts_with('/') {
        if !scheme.is_empty() {
            return Some(Url { opaque: path, path: "", ..url });
        }
        if is_request || path.split('/').next().is_some_and(|first| first.contains(':')) {
            return None;
        }
    }
    let may_have_host = !scheme.is_empty() || !is_request && !path.starts_with("///");
    if let Some(rest) = path.strip_prefix("//").filter(|_| may_have_host) {
        let (mut host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if let Some((user, after)) = host.rsplit_once('@') {
            unescape(user).filter(|_| holds_only(user, "-._:~!$&'()*+,;=%@"))?;
            (url.user, host) = (Some(user), after);
        }
        (url.host, url.path) = (parse_host(host)?, path);
    }
    unescape(url.path).map(|_| url)
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && holds_only(text, "+-.")
}

/// Whether a text consists of ASCII letters, digits and the given marks.
fn holds_only(text: &str, marks: &str) -> bool {
    text.bytes().all(|byte| is_one_of(byte, marks))
}

fn is_one_of(byte: u8, marks: &str) -> bool {
    byte.is_ascii_alphanumeric() || marks.as_bytes().contains(&byte)
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn parse_host(host: &str) -> Option<String> {
    const MARKS: &str = "-_.~!$&'()*+,;=:[]<>\"%";
    // Go ignores whatever precedes the last opening bracket.
    let host = &host[host.rfind('[').unwrap_or(0)..];
    let mut before_zone = host;
    if let Some(bracketed) = host.strip_prefix('[') {
        let (inside, after) = bracketed.rsplit_once(']')?;
        let zoned = inside.split_once("%25").filter(|(_, zone)| !zone.is_empty());
        before_zone = zoned.map_or(inside, |(address, _)| address);
        before_zone.parse::<Ipv6Addr>().ok()?;
        (after.is_empty() || after.strip_prefix(':').is_some_and(is_port)).then_some(())?;
    } else if host.rsplit_once(':').is_some_and(|(_, port)| !is_port(port)) {
        return None;
    }
    // Only `%` itself and bytes beyond ASCII may be escaped.
    let escapes_ascii = (before_zone.split('%').skip(1))
        .any(|escape| escape.starts_with(|c| c < '8') && !escape.starts_with("25"));
    let is_valid = host.bytes().all(|byte| !byte.is_ascii() || is_one_of(byte, MARKS));
    let decoded = unescape(host).filter(|_| is_valid && !escapes_ascii)?;
    Some(String::from_utf8_lossy(&decoded).into_owned())
}

/// Decodes percent escapes. Fails on one that is cut short or not hexadecimal.
fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2).filter(|(hex, _)| !hex.starts_with('+'))?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

impl Url<'_> {
    /// The host without its port or brackets.
    pub fn hostname(&self) -> &str {
        let (host, _) = self.host_and_port();
        host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host)
    }

    pub fn port(&self) -> &str {
        self.host_and_port().1
    }

    fn host_and_port(&self) -> (&str, &str) {
        self.host.rsplit_once(':').filter(|(_, port)| is_port(port)).unwrap_or((&self.host, ""))
    }

    /// The path as written where that is a valid encoding, and otherwise encoded afresh.
    pub fn escaped_path(&self) -> String {
        if holds_only(self.path, "-_.~$&+,/:;=@!'()*[]%") {
            return self.path.into();
        }
        let mut escaped = String::new();
        for byte in unescape(self.path).unwrap_or_default() {
            if is_one_of(byte, "-_.~$&+,/:;=@") {
                escaped.push(byte.into());
            } else {
                let _ = write!(escaped, "%{byte:02X}");
            }
        }
        escaped
    }

    /// The decoded keys and values of the query, without the malformed ones.
    pub fn query_pairs(&self) -> impl Iterator<Item = (String, String)> {
        let decode =
            |text: &str| Some(String::from_utf8_lossy(&unescape(&text.replace('+', " "))?).into());
        let pairs = self.query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';'));
        pairs.filter_map(move |pair| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            decode(key).zip(decode(value))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_a_url() {
        let url = parse("HTTPS://ann@Example.com:443/a b/../c?k=1&k=%32+&x;y#top").unwrap();
        assert_eq!((&*url.scheme, url.user, url.fragment), ("https", Some("ann"), "top"));
        assert_eq!((url.hostname(), url.port()), ("Example.com", "443"));
        assert_eq!(url.escaped_path(), "/a%20b/../c");
        assert_eq!(url.query_pairs().map(|(_, value)| value).collect::<Vec<_>>(), ["1", "2 "]);
        assert_eq!(parse("http://[::1%25en0]:80").unwrap().hostname(), "::1%en0");
        assert_eq!(parse("mailto:ann@example.com").unwrap().opaque, "ann@example.com");
    }

    #[test]
    fn a_request_needs_a_scheme_or_a_slash() {
        for text in ["", "a/b", "../a", "example.com"] {
            assert!(parse(text).is_some() && parse_request_uri(text).is_none(), "{text}");
        }
        for text in ["/a b", "*", "a:b", "//a b", "http://"] {
            assert!(parse_request_uri(text).is_some(), "{text}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in [":a", "1a:b", "/%zz", "/\n", "h://a b", "h://a:b", "h://[::1", "h://%41"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
