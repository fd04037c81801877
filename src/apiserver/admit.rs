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

    // Decode and default.
    size::check(object.root(), &mut of_object);
    decode::decode(object, schema, kind, cluster.release, &mut of_object);
    // A patch is only part of an object, so alone it has nothing more to answer for.
    if kind == DocumentKind::Patch && old.is_none() {
        return Verdict { of_object, of_operation };
    }

    // Mutate. Admission works on a copy, so that findings and fixes stay with what is written.
    let mut admission = None;
    if kind == DocumentKind::Object {
        admission = Admission::begin(object.root(), old, schema, cluster);
    }
    if let Some(admission) = &mut admission {
        of_operation.extend(admission.mutate(!of_object.has_errors()));
    }

    // Prepare.
    let generated_name = GeneratedName::give(object, schema);

    // Validate.
    let steps = Steps { schema, old, cluster };
    if kind == DocumentKind::Object {
        of_object.extend(steps.run(Steps::validate, object, admission.as_ref()));
    }
    // It would repeat any error that has been found so far.
    if let Some(whole) = schema
        .kind()
        .and_then(|it| it.whole.as_ref())
        .filter(|_| kind == DocumentKind::Object && !of_object.has_errors())
    {
        of_object.extend(whole.check(object.root()));
    }
    if let Some(old) = old {
        let update = Pair::of_objects(object.root(), old, schema);
        Strategy::of(schema).validate_update(update, &mut Rules::new(cluster, &mut of_operation));
    }

    // Judge by the rules that the cluster was given.
    of_operation.extend(steps.run(Steps::check_rules, object, admission.as_ref()));
    if let Some(admission) = admission {
        admission.judge(!of_object.has_errors(), &mut of_operation);
    }
    generated_name.take_back(object);
    Verdict { of_object, of_operation }
}

/// The steps whose verdict a mutation can change.
#[derive(Clone, Copy)]
struct Steps<'a> {
    schema: &'a Resolution<'a>,
    old: Option<Node<'a>>,
    cluster: Cluster<'a>,
}

impl Steps<'_> {
    fn run(
        self,
        step: fn(Self, &mut Document) -> Findings,
        object: &mut Document,
        admission: Option<&Admission>,
    ) -> Findings {
        let mut findings = step(self, object);
        if let Some(admission) = admission {
            admission.revalidate(&mut findings, |mutated| {
                GeneratedName::give(mutated, self.schema);
                step(self, mutated)
            });
        }
        findings
    }

    fn validate(self, object: &mut Document) -> Findings {
        let (Self { schema, old, cluster }, mut invalid) = (self, Findings::default());
        metadata::validate(
            object.root(),
            schema.is_namespaced(),
            &mut Rules::new(cluster, &mut invalid),
        );
        let update = old.map(|old| Pair::of_objects(object.root(), old, schema));
        Strategy::of(schema).validate(
            object.root(),
            update,
            &mut Rules::new(cluster, &mut invalid),
        );
        if let Resolution::Custom(schema, _) = schema {
            custom::validate(object, schema, cluster, &mut invalid);
        }
        object.apply(invalid.take_marks());
        invalid
    }

    fn check_rules(self, object: &mut Document) -> Findings {
        let mut findings = Findings::default();
        if let Resolution::Custom(schema, _) = self.schema {
            custom::check_rules(
                object.root(),
                self.old,
                schema,
                self.cluster.release,
                &mut findings,
            );
        }
        findings
    }
}
