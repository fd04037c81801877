//! Go's `time.ParseDuration`.
//!
//! Upstream: src/time/format.go (ParseDuration) in Go.

pub const HELP: &str = "write it like \"30s\", \"1h30m\" or \"168h\"; the largest unit is the hour";

pub const SECOND: i64 = 1_000_000_000;

/// The nanoseconds of a text such as `1h30m` or `-1.5s`.
pub fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total: i128 = 0;
    loop {
        let (whole, after) = split_digits(rest);
        let (fraction, after) = after.strip_prefix('.').map_or(("", after), split_digits);
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let unit_len = after.find(|c: char| c == '.' || c.is_ascii_digit()).unwrap_or(after.len());
        let unit = nanoseconds_in(&after[..unit_len])?;
        let whole = if whole.is_empty() { 0 } else { whole.parse::<u64>().ok()? };
        total += i128::from(whole) * i128::from(unit) + i128::from(fraction_of(unit, fraction));
        rest = &after[unit_len..];
        if rest.is_empty() {
            return i64::try_from(if text.starts_with('-') { -total } else { total }).ok();
        }
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn nanoseconds_in(unit: &str) -> Option<i64> {
    Some(match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => 60 * SECOND,
        "h" => 3600 * SECOND,
        _ => return None,
    })
}

/// Go computes this in floating point, from as many digits as fit an integer.
fn fraction_of(unit: i64, digits: &str) -> i64 {
    let digits = &digits[..digits.len().min(18)];
    let scale = 10_f64.powi(digits.len() as i32);
    (digits.parse::<u64>().unwrap_or(0) as f64 * (unit as f64 / scale)) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_durations() {
        for (text, nanoseconds) in [
            ("0", 0),
            ("-0", 0),
            ("1h30m", 5400 * SECOND),
            ("-1.5s", -1_500_000_000),
            (".5m", 30 * SECOND),
            ("+1.s", SECOND),
            ("1µs2ns", 1002),
            ("-9223372036854775808ns", i64::MIN),
        ] {
            assert_eq!(parse(text), Some(nanoseconds), "{text}");
        }
    }

    #[test]
    fn refuses_other_texts() {
        for text in ["", "-", "1", "00", "1d", "1hx", "1h 2m", ".s", "1h-2m", "2562048h"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
