//! Kubernetes' `resource.Quantity`.
//!
//! Upstream: k8s.io/apimachinery/pkg/api/resource/quantity.go (ParseQuantity).

use std::cmp::Ordering;
use std::ops::{Add, Neg, Sub};

const BILLION: i128 = 1_000_000_000;
/// Amounts keep 36 digits, so that the sum of two cannot overflow.
const TOO_MANY_DIGITS: i128 = 10_i128.pow(36);

/// An amount such as `500m` or `1Gi`, exact from a billionth up to 10²⁷, and to 36 digits beyond.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    billionths: i128,
    /// The power of ten that multiplies `billionths`; zero unless all 36 digits are in use.
    shift: u32,
    /// Go's `AsInt64` goes by spelling: it refuses `1000m` and `1.0`.
    is_spelled_whole: bool,
}

#[derive(Clone, Copy)]
enum Suffix {
    PowerOfTen(i32),
    PowerOfTwo(u32),
}

impl Quantity {
    pub const ZERO: Self = Self { billionths: 0, shift: 0, is_spelled_whole: true };

    /// Go's `ParseQuantity`. Like it, this reads a bare suffix such as `Mi` as zero.
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let suffix = Suffix::parse(suffix)?;
        let has_digits = !whole.is_empty() || !fraction.is_empty();
        let whole = whole.trim_start_matches('0');
        let width = whole.len().max(1) + fraction.len();
        let places = i64::try_from(fraction.len()).ok()?;
        let (fits_int64, power) = match suffix {
            Suffix::PowerOfTen(power) => {
                (width <= 18 && i64::from(power) - places >= -9, i64::from(power) - places)
            }
            Suffix::PowerOfTwo(power) => {
                (fraction.is_empty() && width + power as usize * 3 / 10 <= 14, -places)
            }
        };
        if text.is_empty() || !has_digits && !fits_int64 {
            return None;
        }
        let digits = whole.bytes().chain(fraction.bytes()).map(|digit| digit - b'0');
        let amount = match suffix {
            Suffix::PowerOfTen(_) => Self::from_digits(digits, power),
            Suffix::PowerOfTwo(bits) if fits_int64 => {
                Self::from(whole.parse::<i64>().unwrap_or(0) << bits)
            }
            Suffix::PowerOfTwo(bits) => {
                Self::from_digits(doubled(digits, bits), power).min(i64::MAX.into())
            }
        };
        let amount = Self { is_spelled_whole: fits_int64 && power >= 0, ..amount };
        Some(if text.starts_with('-') { -amount } else { amount })
    }

    /// As the server decodes a JSON string, which may be padded.
    pub fn decode(text: &str) -> Option<Self> {
        Self::parse(text.trim_matches(is_padding))
    }

    /// -1, 0 or 1.
    pub fn sign(self) -> i64 {
        self.billionths.signum() as i64
    }

    /// Whether the amount has no fraction, however it is spelled.
    pub fn is_integer(self) -> bool {
        self.shift > 0 || self.billionths % BILLION == 0
    }

    /// Go's `AsInt64`, on which CEL's `isInteger` and `asInteger` rest.
    pub fn to_i64(self) -> Option<i64> {
        let whole = (self.is_spelled_whole && self.shift == 0).then_some(self.billionths / BILLION);
        whole?.try_into().ok()
    }

    pub fn to_f64(self) -> f64 {
        // Parsing rounds once, where a multiplication would round twice.
        format!("{}e{}", self.billionths, i64::from(self.shift) - 9).parse().unwrap_or_default()
    }

    /// The amount is the first times ten to the power of the second.
    pub(super) fn digits_and_power(self) -> (i128, i64) {
        (self.billionths, i64::from(self.shift) - 9)
    }

    /// Go's `Value`: rounded away from zero, and here clamped to the type's range.
    pub fn value(self) -> i64 {
        let whole = divided_away_from_zero(self.billionths, BILLION);
        whole.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// The amount as the server stores it in a list of resources: in whole thousandths.
    pub fn rounded_to_milli(self) -> Self {
        const MILLI: i128 = BILLION / 1000;
        if self.shift > 0 {
            return self;
        }
        Self::new(divided_away_from_zero(self.billionths, MILLI) * MILLI, 0)
    }

    /// `digits` × 10^`power`, rounded up to a billionth.
    fn from_digits(digits: impl Iterator<Item = u8>, power: i64) -> Self {
        let (mut number, mut shift, mut lost_digits) = (0_i128, power + 9, false);
        for digit in digits {
            if number < TOO_MANY_DIGITS / 10 {
                number = number * 10 + i128::from(digit);
            } else {
                shift += 1;
                lost_digits |= digit != 0;
            }
        }
        if shift > 0 {
            return Self::new(number, shift.try_into().unwrap_or(u32::MAX));
        }
        let divisor = 10_i128.pow(shift.unsigned_abs().min(37) as u32);
        Self::new(number / divisor + i128::from(lost_digits || number % divisor != 0), 0)
    }

    /// Gives each amount one representation.
    fn new(mut billionths: i128, mut shift: u32) -> Self {
        if billionths == 0 {
            return Self::ZERO;
        }
        while shift > 0 && billionths.abs() < TOO_MANY_DIGITS / 10 {
            (billionths, shift) = (billionths * 10, shift - 1);
        }
        while billionths.abs() >= TOO_MANY_DIGITS {
            (billionths, shift) = (billionths / 10, shift.saturating_add(1));
        }
        Self { billionths, shift, is_spelled_whole: false }
    }

    /// What `billionths` would be under a greater `shift`.
    fn digits_at(self, shift: u32) -> i128 {
        self.billionths / 10_i128.pow((shift - self.shift).min(37))
    }

    fn sort_key(self) -> (i64, i128) {
        (self.sign() * i64::from(self.shift), self.billionths)
    }
}

impl Suffix {
    fn parse(text: &str) -> Option<Self> {
        Some(match text {
            "n" => Self::PowerOfTen(-9),
            "u" => Self::PowerOfTen(-6),
            "m" => Self::PowerOfTen(-3),
            "" => Self::PowerOfTen(0),
            "k" => Self::PowerOfTen(3),
            "M" => Self::PowerOfTen(6),
            "G" => Self::PowerOfTen(9),
            "T" => Self::PowerOfTen(12),
            "P" => Self::PowerOfTen(15),
            "E" => Self::PowerOfTen(18),
            "Ki" => Self::PowerOfTwo(10),
            "Mi" => Self::PowerOfTwo(20),
            "Gi" => Self::PowerOfTwo(30),
            "Ti" => Self::PowerOfTwo(40),
            "Pi" => Self::PowerOfTwo(50),
            "Ei" => Self::PowerOfTwo(60),
            // Go truncates the exponent to 32 bits too.
            _ => Self::PowerOfTen(text.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32),
        })
    }
}

/// The server trims a quantity's JSON text, in which other white space is an escape.
fn is_padding(c: char) -> bool {
    c.is_whitespace() && c >= ' ' && !matches!(c, '\u{2028}' | '\u{2029}')
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The decimal digits of a number that is doubled `times` times.
fn doubled(digits: impl DoubleEndedIterator<Item = u8>, times: u32) -> impl Iterator<Item = u8> {
    let mut carry = 0_u128;
    let multiply = |digit: u8| {
        let product = (u128::from(digit) << times) + carry;
        carry = product / 10;
        (product % 10) as u8
    };
    let reversed: Vec<_> = digits.rev().chain([0; 19]).map(multiply).collect();
    reversed.into_iter().rev()
}

fn divided_away_from_zero(number: i128, divisor: i128) -> i128 {
    number / divisor + (number % divisor).signum()
}

impl From<i64> for Quantity {
    fn from(number: i64) -> Self {
        Self { billionths: i128::from(number) * BILLION, ..Self::ZERO }
    }
}

impl Neg for Quantity {
    type Output = Self;

    fn neg(self) -> Self {
        Self { billionths: -self.billionths, ..self }
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let shift = self.shift.max(other.shift);

        let is_spelled_whole =
            [self, other].iter().all(|term| term.is_spelled_whole || term.sign() == 0);
        Self {
            is_spelled_whole,
            ..Self::new(self.digits_at(shift) + other.digits_at(shift), shift)
        }
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(other.neg())
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.sort_key() == other.sort_key()
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amount(text: &str) -> Quantity {
        Quantity::parse(text).unwrap()
    }

    #[test]
    fn spellings_of_one_amount_are_equal() {
        for (one, other) in [
            ("1Gi", "1024Mi"),
            ("1.5Gi", "1536Mi"),
            ("0.5", "500m"),
            ("+1e3", "1k"),
            ("1.G", "1E9"),
            ("Mi", "0"),
            ("1e-12", "1n"),
            ("9Ei", "9223372036854775807"),
            ("1e40", "10000000000000000000000E"),
        ] {
            assert_eq!(amount(one), amount(other), "{one} and {other}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in ["", "1K", "1GB", "1 Gi", "1gi", "1e", "1e1.5", "1.2.3", "--1", "Ei", "½"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }

    #[test]
    fn orders_amounts_of_any_size() {
        let rising = ["-1e99", "-1e40", "-1", "0", "1n", "1G", "1Gi", "1e40", "1e2000000000"];
        assert!(rising.map(amount).windows(2).all(|pair| pair[0] < pair[1]));
    }

    #[test]
    fn adds_and_converts() {
        assert_eq!((amount("50k") + 20.into() - amount("100k")).to_i64(), Some(-49_980));
        assert_eq!(amount("1000m").to_i64(), None);
        assert!(amount("1000m").is_integer() && !amount("1500m").is_integer());
        assert_eq!(amount("1500m").value(), 2);
        assert_eq!(amount("50.703k").to_f64(), 50_703.0);
        assert_eq!(amount("100u").rounded_to_milli(), amount("1m"));
    }
}
