//! Cron schedules.
//!
//! Upstream: github.com/robfig/cron/v3/parser.go, and v1's for schedules with seconds.

use super::duration;
use crate::text::{counted, quoted};

pub const HELP: &str =
    "write minute, hour, day of the month, month and day of the week, as in \"30 2 * * 1-5\"";
const SHORTHANDS: [&str; 7] =
    ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// One of a schedule's fields.
struct Unit {
    name: &'static str,
    least: u64,
    most: u64,
    /// Names for the values, from the least up.
    words: &'static [&'static str],
}

const UNITS: [Unit; 6] = [
    Unit { name: "second", least: 0, most: 59, words: &[] },
    Unit { name: "minute", least: 0, most: 59, words: &[] },
    Unit { name: "hour", least: 0, most: 23, words: &[] },
    Unit { name: "day of the month", least: 1, most: 31, words: &[] },
    Unit {
        name: "month",
        least: 1,
        most: 12,
        words: &[
            "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
        ],
    },
    Unit {
        name: "day of the week",
        least: 0,
        most: 6,
        words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
    },
];

/// Five fields, or a shorthand. The error says what is wrong.
pub fn parse(text: &str) -> Result<(), String> {
    parse_units(text, &UNITS[1..])
}

/// The same, perhaps after `TZ=ZONE` or `CRON_TZ=ZONE`.
pub fn parse_with_zone(text: &str) -> Result<(), String> {
    match text.split_once(' ') {
        Some((zone, rest)) if zone.starts_with("TZ=") || zone.starts_with("CRON_TZ=") => {
            parse(rest.trim())
        }
        _ => parse(text),
    }
}

/// Seconds come first, and the day of the week may be left out.
pub fn parse_with_seconds(text: &str) -> Result<(), String> {
    let count = if text.split_whitespace().count() == 5 { 5 } else { 6 };
    parse_units(text, &UNITS[..count])
}

fn parse_units(text: &str, units: &[Unit]) -> Result<(), String> {
    if let Some(interval) = text.strip_prefix("@every ") {
        return duration::parse(interval)
            .map(drop)
            .ok_or_else(|| "`@every` takes a duration such as 1h30m".into());
    }
    if text.starts_with('@') {
        return SHORTHANDS
            .contains(&text)
            .then_some(())
            .ok_or_else(|| format!("the shorthands are {}", SHORTHANDS.join(", ")));
    }
    let count = text.split_whitespace().count();
    if count != units.len() {
        return Err(format!("it has {}, and needs {}", counted(count, "field"), units.len()));
    }
    units.iter().zip(text.split_whitespace()).try_for_each(|(unit, field)| {
        field
            .split(',')
            .filter(|range| !range.is_empty())
            .try_for_each(|range| unit.parse_range(range))
    })
}

impl Unit {
    fn parse_range(&self, text: &str) -> Result<(), String> {
        let (range, step) = text.split_once('/').unwrap_or((text, "1"));
        if !step.parse::<i64>().is_ok_and(|step| step > 0) {
            return Err(format!("the step {} is not a number above 0", quoted(step)));
        }
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        if !matches!(first, "*" | "?") && self.parse_value(first)? > self.parse_value(last)? {
            return Err(format!("the range {} runs backwards", quoted(range)));
        }
        Ok(())
    }

    fn parse_value(&self, text: &str) -> Result<u64, String> {
        let named =
            (self.least..).zip(self.words).find(|(_, word)| word.eq_ignore_ascii_case(text));
        let value = named.map(|(value, _)| value).or_else(|| text.parse().ok());
        value.filter(|value| (self.least..=self.most).contains(value)).ok_or_else(|| {
            format!(
                "the {} must be from {} to {}, but is {}",
                self.name,
                self.least,
                self.most,
                quoted(text)
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_what_the_server_does() {
        for text in [
            "*/5 1-3,7 ? JAN-mar sun",
            " 0  0 * * * ",
            "5/70 * * * *",
            "1,,2 *-3 * * +1",
            "@every 1h30m",
            "@midnight",
        ] {
            assert_eq!(parse(text), Ok(()), "{text}");
        }
    }

    #[test]
    fn says_what_is_wrong() {
        for (text, flaw) in [
            ("0 0 * * * *", "it has 6 fields, and needs 5"),
            ("0 0 * * 7", "the day of the week must be from 0 to 6, but is \"7\""),
            ("0 0 L * *", "the day of the month must be from 1 to 31, but is \"L\""),
            ("0 22-2 * * *", "the range \"22-2\" runs backwards"),
            ("*/0 * * * *", "the step \"0\" is not a number above 0"),
            ("@every 1d", "`@every` takes a duration such as 1h30m"),
        ] {
            assert_eq!(parse(text), Err(flaw.into()));
        }
    }
}
