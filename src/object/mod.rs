//! What every Kubernetes object has: a type, an identity, names, and fields as Go reads them.

mod field;
mod identity;
mod list;
mod names;
mod release;
mod type_meta;

pub use field::Field;
pub use identity::Identity;
pub use list::list_items;
pub use names::Grammar;
pub use release::{Release, TargetRelease};
pub use type_meta::{
    CRD_GROUP, CRD_KIND, TYPE_KEYS, TypeMeta, home_group, is_crd, is_of_type, kind_of, plural_of,
    split_api_version,
};

/// Whether a document is all of an object, or a patch to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentKind {
    Object,
    /// Only keys and types are checked; nothing is required or defaulted, and null deletes.
    Patch,
}
