//! A CronJob's schedule and time zone.
//!
//! Upstream: pkg/apis/batch/validation/validation.go.

use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::go::{cron, time_zone};
use crate::object::Field;
use crate::text::{nearest, quoted};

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
    if let Err(flaw) = cron::parse(text) {
        let message = format!("{} is not a cron schedule: {flaw}", schedule.show());
        rules.push(Finding::error(Rule::InvalidFormat, schedule, message).help(cron::HELP));
    }
}

fn is_time_zone(name: &str) -> bool {
    // The system database that a server reads has a placeholder, and all zones again in two folders.
    let name =
        ["posix/", "right/"].iter().find_map(|folder| name.strip_prefix(folder)).unwrap_or(name);
    time_zone::exists(name) || name == "Factory"
}

pub fn check_time_zone(zone: Field, rules: &mut Rules) {
    let name = zone.str();
    if !zone.is_set() || is_time_zone(name) {
        return;
    }
    let zones = || time_zone::names().iter().map(String::as_str);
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
