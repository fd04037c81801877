//! The types in the expressions of admission policies and webhooks.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/cel/compile.go
//! (BuildRequestType, BuildNamespaceType).

use std::sync::{Arc, LazyLock};

use super::checker::Checker;
use super::faults::{self, Failure, Fault};
use super::types::Type;
use super::{Scope, Shape, literals};
use crate::cel::Environment;
use crate::cel::syntax::IdedExpr;
use crate::object::Release;
use crate::schema::{Additional, Schema, Type as Declared};

/// Before this release, `request.namespace` is an exception to how fields are spelled.
const CHECKED_SINCE: u8 = 31;

/// What an expression has to give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Boolean,
    Text,
    TextOrNull,
    Anything,
}

/// What an expression reads of its policy's `variables`. Their types are not worked out.
pub enum Variables<'a> {
    Unused,
    Named(Vec<&'a str>),
    /// Any name may be one.
    Unknown,
}

/// Checks the types of an expression whose names are all declared.
pub fn check(
    tree: &IdedExpr,
    yields: Yields,
    variables: &Variables,
    release: Release,
) -> Result<(), Fault> {
    if !release.since(CHECKED_SINCE) {
        return Ok(());
    }
    let names = environment(variables);
    let shape = Shape::new(&names, false, release);
    let term = match Checker::run_among(tree, Scope { shape, optional_old_self: false, release }) {
        Ok(term) => term,
        Err(Failure::Unsure) => return Ok(()),
        Err(Failure::Refused(fault)) => return Err(fault),
    };
    // A variable is dynamic here, where the server may know better.
    let is_exact = matches!(variables, Variables::Unused);
    match (yields, &term.ty) {
        (Yields::Anything, _)
        | (Yields::Boolean, Type::Bool)
        | (Yields::Text | Yields::TextOrNull, Type::String)
        | (Yields::TextOrNull, Type::Null) => {}
        (_, Type::Dyn) if !is_exact => {}
        (Yields::Boolean, found) => return Err(faults::wrong_result(found, &Type::Bool)),
        (_, found) => return Err(faults::wrong_result(found, &Type::String)),
    }
    if is_exact { literals::check(&term, release) } else { Ok(()) }
}

/// An object whose fields are the names in scope.
fn environment(variables: &Variables) -> Arc<Schema> {
    static REQUEST: LazyLock<Arc<Schema>> = LazyLock::new(request);
    static NAMESPACE: LazyLock<Arc<Schema>> = LazyLock::new(namespace);
    let any = Arc::new(Schema { int_or_string: true, ..Schema::default() });
    let declared = match variables {
        Variables::Named(names) => object(&[(names, any.clone())]),
        Variables::Unused | Variables::Unknown => any.clone(),
    };
    let typed = Environment::Admission.variables().iter().map(|name| {
        let schema = match *name {
            "request" => &*REQUEST,
            "namespaceObject" => &*NAMESPACE,
            _ => &any,
        };
        ((*name).into(), schema.clone())
    });
    let properties = typed.chain([("variables".into(), declared)]).collect();
    Arc::new(Schema { properties, ..of(Declared::Object) })
}

fn request() -> Arc<Schema> {
    let user = object(&[
        (&["username", "uid"], text()),
        (&["groups"], list(text())),
        (&["extra"], map(list(text()))),
    ]);
    object(&[
        (&["kind", "requestKind"], object(&[(&["group", "version", "kind"], text())])),
        (&["resource", "requestResource"], object(&[(&["group", "version", "resource"], text())])),
        (&["subResource", "requestSubResource", "name", "namespace", "operation"], text()),
        (&["userInfo"], user),
        (&["dryRun"], Arc::new(of(Declared::Boolean))),
        (&["options"], Arc::new(Schema { int_or_string: true, ..Schema::default() })),
    ])
}

fn namespace() -> Arc<Schema> {
    let time = Arc::new(Schema { format: Some("date-time".into()), ..of(Declared::String) });
    let metadata = object(&[
        (&["name", "generateName", "namespace", "UID", "resourceVersion"], text()),
        (&["labels", "annotations"], map(text())),
        (&["creationTimestamp", "deletionTimestamp"], time.clone()),
        (&["deletionGracePeriodSeconds", "generation"], Arc::new(of(Declared::Integer))),
        (&["finalizers"], list(text())),
    ]);
    let condition = object(&[
        (&["status", "type", "message", "reason"], text()),
        (&["lastTransitionTime"], time),
    ]);
    object(&[
        (&["metadata"], metadata),
        (&["spec"], object(&[(&["finalizers"], list(text()))])),
        (&["status"], object(&[(&["conditions"], list(condition)), (&["phase"], text())])),
    ])
}

fn of(ty: Declared) -> Schema {
    Schema { ty: Some(ty), ..Schema::default() }
}

fn text() -> Arc<Schema> {
    Arc::new(of(Declared::String))
}

fn list(item: Arc<Schema>) -> Arc<Schema> {
    Arc::new(Schema { items: Some(item), ..of(Declared::Array) })
}

fn map(value: Arc<Schema>) -> Arc<Schema> {
    Arc::new(Schema { additional: Additional::Schema(value), ..of(Declared::Object) })
}

/// Each group is the names of the fields that share one type.
fn object(groups: &[(&[&str], Arc<Schema>)]) -> Arc<Schema> {
    let fields = groups
        .iter()
        .flat_map(|(names, schema)| names.iter().map(|name| ((*name).into(), schema.clone())));
    Arc::new(Schema { properties: fields.collect(), ..of(Declared::Object) })
}
