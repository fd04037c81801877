//! Time zones by name, as Go's `time.LoadLocation` finds them on Linux.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};

/// The embedded one, so that every machine gives the same verdict.
static DATABASE: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

pub fn exists(name: &str) -> bool {
    named(name).is_some()
}

pub fn names() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> =
        LazyLock::new(|| DATABASE.available().map(|name| name.to_string()).collect());
    &NAMES
}

/// Seconds east of UTC, at a Unix time.
pub fn offset(name: &str, seconds: i64) -> Option<i32> {
    let moment = Timestamp::from_second(seconds).unwrap_or(Timestamp::MAX);
    Some(named(name)?.to_offset(moment).seconds())
}

/// The database takes a name in any case, and Go does not.
fn named(name: &str) -> Option<TimeZone> {
    DATABASE.get(name).ok().filter(|zone| zone.iana_name() == Some(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_has_one_spelling_and_follows_summer_time() {
        assert!(exists("UTC") && exists("US/Eastern") && !exists("europe/oslo") && !exists("utc"));
        let (january, july) = (1_704_067_200, 1_719_792_000);
        assert_eq!(
            [january, july].map(|time| offset("Europe/Oslo", time)),
            [Some(3600), Some(7200)]
        );
    }
}
