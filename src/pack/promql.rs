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
    any_of(&[r"(?i)([\[:@]|offset)([-+\s]|#.*)*([\d._]+e[-+]?\d|0x|inf\b|nan\b|[\d_]{11})"])
});

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&patterns.join("|")).expect("a test uses the patterns")
}

/// A query that the parser cannot judge passes.
pub fn judge(text: &str) -> Result<(), String> {
    if text.len() > MAX_BYTES || HUGE_DURATION.is_match(text) {
        return Ok(());
    }
    match promql_parser::parser::parse(text) {
        Err(_) if BEYOND_THE_PARSER.is_match(text) => Ok(()),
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
    fn a_duration_beyond_all_bounds_is_no_panic() {
        for text in ["a[1e300]", "a[5m: # step\n 1e300]", "a offset -Inf", "a @ 0xffffffffffffffff"]
        {
            assert_eq!(judge(text), Ok(()), "{text}");
        }
    }
}
