//! The words of `--verbose`.

use crate::apiserver::Cluster;
use crate::apply::Operation;
use crate::catalog::Resolution;
use crate::finding::Resource;
use crate::object::DocumentKind;
use crate::tree::Node;

/// What is done with an object, and with which schema.
pub fn object(
    object: Node,
    schema: &Resolution,
    kind: DocumentKind,
    operation: Operation,
    cluster: Cluster,
) -> String {
    if object.source().is_outside {
        return "an object is checked, and not named: the file lies outside the repository".into();
    }
    let how = match (kind, operation) {
        (DocumentKind::Patch, _) => " as a patch".into(),
        (_, Operation::Create) => String::new(),
        (_, Operation::Unchanged) => " as unchanged".into(),
        (_, Operation::Update(old)) => format!(" as an update of {}", old.source().path.display()),
    };
    let done = match schema {
        Resolution::BuiltIn(_) | Resolution::Definition => {
            format!("checked{how} against Kubernetes {}", cluster.release)
        }
        Resolution::Custom(_, Some(file)) => format!("checked{how} against {}", file.display()),
        Resolution::Custom(_, None) => format!("checked{how} against --schemas"),
        Resolution::NotServed => "only its metadata is checked: its API is not served".into(),
        Resolution::Unusable(_) => "only its metadata is checked: its schema cannot be used".into(),
        Resolution::Missing => "only its metadata is checked: there is no schema".into(),
    };
    format!("{}: {done}", Resource::of(object))
}
