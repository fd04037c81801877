//! Go's RFC 3339 times.
//!
//! Upstream: src/time/format.go (Parse) in Go.

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta, Utc};

/// An instant, and the zone in which it was written.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    pub utc: DateTime<Utc>,
    /// Seconds east of UTC. Go allows up to 25 hours, which no chrono zone holds.
    pub offset: i32,
}

/// `time.Parse(time.RFC3339, text)`. Unlike the RFC it wants an upper-case `T` and `Z`, refuses
/// leap seconds, and takes a one-digit hour and a comma before the fraction.
pub fn parse_rfc3339(text: &str) -> Option<Time> {
    let (local, zone) = split_local_time(text)?;
    let offset = match zone {
        "Z" => 0,
        _ => {
            let (hours, minutes) = zone.strip_prefix(['+', '-'])?.split_once(':')?;
            let hours = digits(hours, 2).filter(|hours| *hours <= 24)?;
            let minutes = digits(minutes, 2).filter(|minutes| *minutes <= 60)?;
            (hours * 3600 + minutes * 60) as i32 * if zone.starts_with('-') { -1 } else { 1 }
        }
    };
    let utc = local.and_utc().checked_sub_signed(TimeDelta::seconds(offset.into()))?;
    Some(Time { utc, offset })
}

/// `time.Parse("2006-01-02", text)`.
pub fn parse_date(text: &str) -> Option<NaiveDate> {
    let (year, rest) = text.split_once('-')?;
    let (month, day) = rest.split_once('-')?;
    NaiveDate::from_ymd_opt(digits(year, 4)? as i32, digits(month, 2)?, digits(day, 2)?)
}

/// Reads `2006-01-02T15:04:05.999`, and gives what follows it.
pub fn split_local_time(text: &str) -> Option<(NaiveDateTime, &str)> {
    let (date, rest) = text.split_once('T')?;
    let (hour, rest) = rest.split_once(':')?;
    let (minute, rest) = rest.split_once(':')?;
    let (second, mut rest) = rest.split_at_checked(2)?;
    let mut nanoseconds = 0;
    if let Some(fraction) = rest.strip_prefix(['.', ',']) {
        let len = fraction.bytes().take_while(u8::is_ascii_digit).count();
        let kept = len.min(9);
        nanoseconds = digits(&fraction[..kept], kept)? * 10_u32.pow(9 - kept as u32);
        rest = &fraction[len..];
    }
    let hour = digits(hour, 2).or_else(|| digits(hour, 1))?;
    let (minute, second) = (digits(minute, 2)?, digits(second, 2)?);
    Some((parse_date(date)?.and_hms_nano_opt(hour, minute, second, nanoseconds)?, rest))
}

fn digits(text: &str, len: usize) -> Option<u32> {
    (text.len() == len && text.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| text.parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_go_reads() {
        for (text, milliseconds) in [
            ("1970-01-01T00:00:01Z", 1000),
            ("1970-01-01T1:00:00,5+01:00", 500),
            ("1970-01-02T00:00:00.0000000001+24:00", 0),
            ("1969-12-31T23:30:00-00:30", 0),
        ] {
            assert_eq!(parse_rfc3339(text).unwrap().utc.timestamp_millis(), milliseconds, "{text}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in [
            "2024-01-01",
            "2024-01-01T00:00:00",
            "2024-01-01t00:00:00Z",
            "2024-01-01T00:00:00z",
            "2024-01-01T23:59:60Z",
            "2024-01-01T00:00:00.Z",
            "2024-01-01T00:00:00+0100",
            "2024-01-01T00:00:00+25:00",
            "2023-02-29T00:00:00Z",
            "2024-1-01T00:00:00Z",
        ] {
            assert!(parse_rfc3339(text).is_none(), "{text}");
        }
    }
}
