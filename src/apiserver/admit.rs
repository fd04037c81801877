//! One request on its way through the API server.
//!
//! Upstream: k8s.io/apiserver/pkg/endpoints/handlers/create.go and update.go, and
//! pkg/registry/rest/create.go and update.go there.

use super::admission::Admission;
use super::builtin::Strategy;
use super::generated_name::GeneratedName;
use super::rules::{Pair, Rules};
use super::{Cluster, custom, decode, metadata, size};
use crate::catalog::Resolution;
use crate::finding::Findings;
use crate::object::DocumentKind;
use crate::tree::{Document, Node};

pub struct Request<'a> {
    /// It is left as the server would store it, with its failed values marked.
    pub object: &'a mut Document,
    pub kind: DocumentKind,
    pub schema: &'a Resolution<'a>,
    /// In an update, the object that it replaces, as its own `admit` left it.
    pub old: Option<Node<'a>>,
}

/// Unlike the server's, it goes on after the first step that fails.
#[derive(Default)]
pub struct Verdict {
    /// What is wrong with the object in itself.
    pub of_object: Findings,
    /// What rests on whether it is created or updated, and on what it replaces.
    pub of_operation: Findings,
}

pub fn admit(request: Request, cluster: Cluster) -> Verdict {
    let Request { object, kind, schema, old } = request;
    let (mut of_object, mut of_operation) = (Findings::default(), Findings::default());
    let strategy = Strategy::of(schema);

    // Decode and default.
    size::check(object.root(), &mut of_object);
    decode::decode(object, schema, kind, cluster.release, &mut of_object);
    // A patch is only part of an object, so alone it has nothing more to answer for.
    if kind == DocumentKind::Patch && old.is_none() {
        return Verdict { of_object, of_operation };
    }

    let is_whole = kind == DocumentKind::Object;
    let admission = is_whole.then(|| Admission::begin(object.root(), old, schema, cluster)).flatten();

    // Prepare.
    let generated_name = GeneratedName::give(object, schema);

    // Validate.
    if kind == DocumentKind::Object {
        let mut invalid = Findings::default();
        metadata::validate(
            object.root(),
            schema.is_namespaced(),
            &mut Rules::new(cluster, &mut invalid),
        );
        let update = old.map(|old| Pair::of_objects(object.root(), old, schema));
        strategy.validate(object.root(), update, &mut Rules::new(cluster, &mut invalid));
        if let Resolution::Custom(schema, _) = schema {
            custom::validate(object, schema, cluster, &mut invalid);
        }
        object.apply(invalid.take_marks());
        of_object.extend(invalid);
    }
    if let Some(old) = old {
        let update = Pair::of_objects(object.root(), old, schema);
        strategy.validate_update(update, &mut Rules::new(cluster, &mut of_operation));
    }

    // Judge by the rules that the cluster was given.
    if let Resolution::Custom(schema, _) = schema {
        custom::check_rules(object.root(), old, schema, cluster.release, &mut of_operation);
    }

    if let Some(admission) = admission {
        admission.judge(!of_object.has_errors(), &mut of_operation);
    }
    generated_name.take_back(object);
    Verdict { of_object, of_operation }
}
