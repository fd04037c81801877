//! Tests of the real binary. They share one executable, because linking is most of their cost.

// A failed `unwrap` is how a test's helper reports a broken setup.
#![allow(clippy::unwrap_used)]
// Tests start programs as a user does.
#![allow(clippy::disallowed_methods)]

#[cfg(unix)]
mod action;
mod admission;
mod base;
mod bounds;
#[cfg(unix)]
mod checkouts;
mod cli;
mod config;
mod docs;
mod fixes;
mod fixtures;
mod gitops;
#[cfg(unix)]
mod guide;
mod helm;
mod import;
mod import_projects;
mod incomplete;
mod kustomize;
mod layers;
#[cfg(unix)]
mod nothing_lost;
mod overlays;
mod picture;
#[cfg(unix)]
mod pre_push;
mod properties;
mod released;
mod render;
mod robustness;
mod rule_pages;
mod samples;
mod saved_files;
mod secrets;
mod silent;
mod streams;
mod support;
#[cfg(unix)]
mod untrusted;
mod watch;
