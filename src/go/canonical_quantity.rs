//! A quantity as the server writes it back: `0.5` as `500m`, and `1024Mi` as `1Gi`.
//!
//! Upstream: k8s.io/apimachinery/pkg/api/resource/quantity.go (CanonicalizeBytes).

use super::quantity::Quantity;

const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// From a billionth upwards, in steps of a thousand.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// `amount` in the family of suffixes that `written` uses: binary, decimal or an exponent.
pub fn canonical(amount: Quantity, written: &str) -> String {
    let written = written.trim();
    let (number, suffix) =
        written.split_at(written.find(char::is_alphabetic).unwrap_or(written.len()));
    let is_binary = suffix.ends_with('i');
    if Quantity::parse(written) == Some(amount) && is_kept_as_written(number, suffix) {
        return written.into();
    }
    if is_binary && amount.is_integer() && amount.value().unsigned_abs() >= 1024 {
        let (mut number, mut step) = (amount.value(), 0);
        while number % 1024 == 0 {
            (number, step) = (number / 1024, step + 1);
        }
        return format!("{number}{}", BINARY[step]);
    }
    let (mut digits, mut power) = amount.digits_and_power();
    if digits == 0 {
        return "0".into();
    }
    while digits % 10 == 0 {
        (digits, power) = (digits / 10, power + 1);
    }
    let zeros = "0".repeat(power.rem_euclid(3) as usize);
    let power = power - power.rem_euclid(3);
    let is_exponent = !is_binary && suffix.len() > 1;
    match DECIMAL.get((power / 3 + 3) as usize) {
        Some(suffix) if !is_exponent || power == 0 => format!("{digits}{zeros}{suffix}"),
        _ => format!("{digits}{zeros}e{power}"),
    }
}

/// Go remembers a text that passes a quick test of being canonical, as `1.500` and `+1Gi` do.
fn is_kept_as_written(number: &str, suffix: &str) -> bool {
    let number = number.trim_start_matches(['+', '-']).trim_start_matches('0');
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if suffix.ends_with('i') {
        return fraction.is_empty() && whole.parse::<u32>().is_ok_and(|whole| whole % 8 != 0);
    }
    let exponent = suffix.get(1..).and_then(|digits| digits.parse::<i64>().ok()).unwrap_or(0);
    let digits = [whole, fraction].concat();
    let is_in_thousands = exponent.saturating_sub(fraction.len() as i64) % 3 == 0;
    !whole.is_empty() && digits.len() <= 18 && is_in_thousands && !digits.ends_with("000")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_written_as_the_server_writes_them() {
        for (written, stored) in [
            ("0.5", "500m"),
            ("1000m", "1"),
            ("1024Mi", "1Gi"),
            ("1.5Gi", "1536Mi"),
            ("0.0001", "1m"),
            ("1000", "1k"),
            ("1000Ki", "1000Ki"),
            ("12e1", "120"),
            ("1.500", "1.500"),
            ("+1Gi", "+1Gi"),
            ("0Gi", "0"),
        ] {
            let amount = Quantity::parse(written).unwrap().rounded_to_milli();
            assert_eq!(canonical(amount, written), stored, "{written}");
        }
    }
}
