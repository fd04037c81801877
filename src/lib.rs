//! Tells you offline which Kubernetes manifests a cluster would refuse.

mod builtin;
mod cel;
mod change;
mod check;
mod context;
mod crd;
mod finding;
mod fix;
mod go;
mod metadata;
mod pack;
mod release;
mod report;
mod schema;
mod secrets;
mod source;
mod suggest;
mod yaml;
