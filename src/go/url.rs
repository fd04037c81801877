//! Go's `net/url`.
