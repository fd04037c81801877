//! Parsers that behave as those of Go's standard library and Kubernetes' own do.

pub mod base64;
pub mod canonical_quantity;
pub mod cron;
pub mod duration;
pub mod glob;
pub mod ip;
pub mod quantity;
pub mod regex;
pub mod template;
pub mod time;
pub mod time_zone;
pub mod url;
