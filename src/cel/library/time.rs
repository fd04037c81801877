//! Timestamps and durations.
//!
//! Upstream: github.com/google/cel-go/common/types/timestamp.go and
//! github.com/google/cel-go/common/types/duration.go.

use chrono::{DateTime, Datelike, NaiveDateTime, TimeDelta, Timelike};

use super::Function;
use crate::cel::engine::Value::{self, *};
use crate::cel::engine::{Outcome, Run, Stop};
use crate::go::duration::SECOND;
use crate::go::time::Time;

const OUT_OF_RANGE: Stop = Stop::Error("a time in it lies outside the years 1 to 9999");

pub const FUNCTIONS: &[Function] = functions! { run;
    "getFullYear" Unit { ref time @ [_, ..] => Int(local(time, run)?.year().into()), }
    "getMonth" Unit { ref time @ [_, ..] => Int(local(time, run)?.month0().into()), }
    "getDayOfYear" Unit { ref time @ [_, ..] => Int(local(time, run)?.ordinal0().into()), }
    "getDayOfMonth" Unit { ref time @ [_, ..] => Int(local(time, run)?.day0().into()), }
    "getDate" Unit { ref time @ [_, ..] => Int(local(time, run)?.day().into()), }
    "getDayOfWeek" Unit {
        ref time @ [_, ..] => Int(local(time, run)?.weekday().num_days_from_sunday().into()),
    }
    "getHours" Unit {
        [Duration(length)] => Int(length / (3600 * SECOND)),
        ref time @ [_, ..] => Int(local(time, run)?.hour().into()),
    }
    "getMinutes" Unit {
        [Duration(length)] => Int(length / (60 * SECOND)),
        ref time @ [_, ..] => Int(local(time, run)?.minute().into()),
    }
    "getSeconds" Unit {
        [Duration(length)] => Int(length / SECOND),
        ref time @ [_, ..] => Int(local(time, run)?.second().into()),
    }
    "getMilliseconds" Unit {
        [Duration(length)] => Int(length / 1_000_000),
        ref time @ [_, ..] => Int((local(time, run)?.nanosecond() / 1_000_000).into()),
    }
};

/// A timestamp on the clocks of the zone that follows it, or else of UTC.
fn local<'a>(arguments: &[Value<'a>], run: &Run<'a>) -> Outcome<'a, NaiveDateTime> {
    match *arguments {
        [Timestamp(time)] | [Timestamp(time), Str("")] => Ok(time.utc.naive_utc()),
        [Timestamp(_), Str("Local")] => Err(Stop::Unsupported("it uses the server's time zone")),
        [Timestamp(time), Str(zone)] => {
            in_zone(time, zone).ok_or_else(|| run.not_a(zone, "a time zone"))
        }
        _ => Err(Stop::Mismatch),
    }
}

fn in_zone(time: Time, zone: &str) -> Option<NaiveDateTime> {
    let Some((hours, minutes)) = zone.split_once(':') else {
        let offset = crate::go::time_zone::offset(zone, time.utc.timestamp())?;
        return time.utc.naive_utc().checked_add_signed(TimeDelta::seconds(offset.into()));
    };
    let (hours, minutes) = (hours.parse::<i32>().ok()?, minutes.parse::<i32>().ok()?);
    let sign = if zone.starts_with('-') { -1 } else { 1 };
    let offset = TimeDelta::try_minutes(i64::from(hours) * 60 + sign * i64::from(minutes))?;
    time.utc.naive_utc().checked_add_signed(offset)
}

pub fn in_range(time: Time) -> Outcome<'static> {
    (1..=9999).contains(&time.utc.year()).then_some(Timestamp(time)).ok_or(OUT_OF_RANGE)
}

pub fn from_unix(seconds: i64) -> Outcome<'static> {
    in_range(Time { utc: DateTime::from_timestamp(seconds, 0).ok_or(OUT_OF_RANGE)?, offset: 0 })
}

pub fn shifted(time: Time, nanoseconds: i64) -> Outcome<'static> {
    let utc = time.utc.checked_add_signed(TimeDelta::nanoseconds(nanoseconds));
    in_range(Time { utc: utc.ok_or(OUT_OF_RANGE)?, ..time })
}

pub fn duration_text(nanoseconds: i64) -> String {
    format!("{}s", (nanoseconds / SECOND) as f64 + (nanoseconds % SECOND) as f64 / 1e9)
}

/// RFC 3339, in the zone in which the time was written, without trailing zeros.
pub fn timestamp_text(time: Time) -> String {
    let local = time.utc.naive_utc() + TimeDelta::seconds(time.offset.into());
    let clock = local.format("%Y-%m-%dT%H:%M:%S%.9f").to_string();
    let clock = clock.trim_end_matches('0').trim_end_matches('.');
    let (sign, minutes) = (if time.offset < 0 { '-' } else { '+' }, time.offset.abs() / 60);
    match minutes {
        0 => format!("{clock}Z"),
        _ => format!("{clock}{sign}{:02}:{:02}", minutes / 60, minutes % 60),
    }
}
