//! Go's RFC 3339 times.
