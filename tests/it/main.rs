//! Tests of the real binary. They share one executable, because linking is most of their cost.

// A failed `unwrap` is how a test's helper reports a broken setup.
#![allow(clippy::unwrap_used)]

#[cfg(unix)]
mod action;
mod docs;
mod fixtures;
mod rule_pages;
mod support;
