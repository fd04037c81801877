//! PromQL, as far as `promql-parser` agrees with Prometheus.

use std::sync::LazyLock;

use regex::Regex;

/// The parser recurses for each operator, and no rule comes near this length.
const MAX_BYTES: usize = 10_000;

/// What some release of Prometheus takes, and the parser does not.
static BEYOND_THE_PARSER: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"[<>]/",
        r"\b(anchored|smoothed)\b",
        r"\b(info|holt_winters)\s*\(",
        // Arithmetic on durations.
        r#"\[[^\]"]*[-+*/%^(][^\]"]*\]\s*([),o@]|$)"#,
        r"\boffset\s*[-+]?\s*(\(|\w+\s*\()",
    ])
});

/// The parser panics on a number of seconds that no duration can hold.
static HUGE_DURATION: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"(?i)(\[([^\]]*:)?|@|\boffset)[-+\s]*([\d._]+e[-+]?\d|0x|inf\b|nan\b|[\d_]{11})"])
});

static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r#"(?s:"([^"\\]|\\.)*")"#,
        r"(?s:'([^'\\]|\\.)*')",
        r"(?s:`([^`\\]|\\.)*`)",
        r"#[^\r\n]*",
    ])
});

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&patterns.join("|")).expect("a test uses the patterns")
}

/// A query that the parser cannot judge passes.
pub fn judge(text: &str) -> Result<(), String> {
    if text.len() > MAX_BYTES {
        return Ok(());
    }
    let code = STRING_OR_COMMENT.replace_all(text, " ");
    if HUGE_DURATION.is_match(&code) {
        return Ok(());
    }
    match promql_parser::parser::parse(text) {
        Err(_) if BEYOND_THE_PARSER.is_match(&code) => Ok(()),
        // It reads a matcher's pattern in Rust's syntax, and Prometheus in Go's.
        Err(flaw) if flaw.contains("regex") => Ok(()),
        Err(flaw) if flaw == "invalid promql query" => Err("it cannot be parsed".into()),
        parsed => parsed.map(drop),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_or_a_name_excuses_nothing() {
        for text in [
            r#"sum(up{arn="arn:aws:iam::123456789012:role"}"#,
            "sum(up{a='[0xa]', b=`</b>`}",
            "sum(rate(node:inf:total[5m])",
            "sum(log_offset - 1e9",
            "sum(up # @ 1e300",
        ] {
            assert!(judge(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_duration_beyond_all_bounds_is_no_panic() {
        for text in ["a[1e300]", "a[5m: # step\n 1e300]", "a offset -Inf", "a @ 0xffffffffffffffff"]
        {
            assert_eq!(judge(text), Ok(()), "{text}");
        }
    }
}
