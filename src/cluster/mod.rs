//! Checks that take two of a cluster's objects.

pub mod crd_names;
pub mod duplicate_objects;
pub mod references;
