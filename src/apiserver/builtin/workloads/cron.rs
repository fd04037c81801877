//! A CronJob's schedule and time zone.
//!
//! Upstream: pkg/apis/batch/validation/validation.go and github.com/robfig/cron/v3/parser.go.

use chrono_tz::{TZ_VARIANTS, Tz};

use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::go::duration;
use crate::object::Field;
use crate::text::{counted, nearest, quoted};

const SHORTHANDS: [&str; 7] =
    ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// One of a schedule's five fields.
struct Unit {
    name: &'static str,
    least: u64,
    most: u64,
    /// Names for the values, from the least up.
    words: &'static [&'static str],
}

const UNITS: [Unit; 5] = [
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

pub fn check_schedule(schedule: Field, time_zone: Field, rules: &mut Rules) {
    if !rules.required(schedule) {
        return;
    }
    let mut text = schedule.str();
    if let Some(zoned) = text.strip_prefix("TZ=").or_else(|| text.strip_prefix("CRON_TZ=")) {
        let (zone, rest) = zoned.split_once(' ').unwrap_or((zoned, ""));
        if rules.since(29) || time_zone.is_set() {
            let message = "`schedule` cannot name a time zone";
            let help = format!(
                "set `timeZone` to {}, and leave {} here",
                quoted(zone),
                quoted(rest.trim())
            );
            return rules.push(Finding::error(Rule::InvalidFormat, schedule, message).help(help));
        }
        if !is_time_zone(zone) && !matches!(zone, "" | "Local") {
            return rules.invalid(schedule, "must name a time zone of the IANA database");
        }
        text = rest.trim();
    }
    if let Err(flaw) = parse(text) {
        let message = format!("{} is not a cron schedule: {flaw}", schedule.show());
        let help = "write minute, hour, day of the month, month and day of the week, as in \"30 2 * * 1-5\"";
        rules.push(Finding::error(Rule::InvalidFormat, schedule, message).help(help));
    }
}

fn parse(text: &str) -> Result<(), String> {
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
    if count != UNITS.len() {
        return Err(format!("it has {}, and needs 5", counted(count, "field")));
    }
    UNITS.iter().zip(text.split_whitespace()).try_for_each(|(unit, field)| {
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

fn is_time_zone(name: &str) -> bool {
    // The system database that a server reads has a placeholder, and all zones again in two folders.
    let name =
        ["posix/", "right/"].iter().find_map(|folder| name.strip_prefix(folder)).unwrap_or(name);
    name.parse::<Tz>().is_ok() || name == "Factory"
}

pub fn check_time_zone(zone: Field, rules: &mut Rules) {
    let name = zone.str();
    if !zone.is_set() || is_time_zone(name) {
        return;
    }
    let zones = || TZ_VARIANTS.iter().map(|zone| zone.name());
    let typed = name.replace(' ', "_");
    let by_name = zones().find(|zone| {
        let city = zone.rsplit('/').next().unwrap_or(zone);
        [*zone, city].iter().any(|known| known.eq_ignore_ascii_case(&typed))
    });
    // An abbreviation that is one letter off, such as EST for PST, is another part of the world.
    let close = || Some(nearest(&typed, zones().filter(|zone| zone.contains('/')))?.word);
    let help = match by_name.or_else(close) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None => "use a name from the IANA database, such as \"Europe/Paris\" or \"Etc/UTC\"".into(),
    };
    rules.push(
        Finding::error(Rule::InvalidValue, zone, format!("{} is not a time zone", zone.show()))
            .help(help),
    );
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
