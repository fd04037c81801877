//! The walk that judges a decoded object. Decoding has dealt with unknown fields and types.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/validation/validation.go
//! (ValidateCustomResource) and k8s.io/kube-openapi/pkg/validation/validate/schema.go.

use foldhash::HashSet;

use super::{embedded, formats, limits, lists, scale};
use crate::apiserver::Cluster;
use crate::apiserver::decode;
use crate::apiserver::decode::wording::{type_mismatch, unknown_field};
use crate::finding::Findings;
use crate::schema::{
    Additional, ConstraintEvaluator, Constraints, Evaluation, KindSchema, Schema, Violation,
};
use crate::tree::{Document, Node, NodeId};

/// Judges a decoded object by everything but its metadata and CEL rules.
pub fn validate(
    object: &mut Document,
    kind: &KindSchema,
    cluster: Cluster,
    findings: &mut Findings,
) {
    Validator::new(kind, cluster, findings).value(object.root(), &kind.root, Mode::Decoded);
    object.apply(findings.take_marks());
    scale::check(object.root(), kind, findings);
}

/// Judges a `default` in a CRD as the server does: as written, and without list types or CEL.
pub fn check_default(value: Node, schema: &Schema, cluster: Cluster, findings: &mut Findings) {
    let kind = KindSchema::default();
    decode::unknown_fields(value, schema, &kind, findings);
    Validator::new(&kind, cluster, findings).value(value, schema, Mode::Default);
}

pub(super) struct Validator<'a> {
    pub kind: &'a KindSchema,
    pub cluster: Cluster<'a>,
    pub findings: &'a mut Findings,
    pub evaluator: ConstraintEvaluator,
    /// Branches can share a schema, and each is explained once for a value.
    explained: HashSet<(*const Schema, NodeId)>,
}

/// What is known of a value already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Decoded,
    /// It is a `default`, whose types are unchecked.
    Default,
    /// It fails this branch of a combinator, and the walk says why.
    Branch,
}

impl<'a> Validator<'a> {
    fn new(kind: &'a KindSchema, cluster: Cluster<'a>, findings: &'a mut Findings) -> Self {
        Self {
            kind,
            cluster,
            findings,
            evaluator: ConstraintEvaluator::default(),
            explained: HashSet::default(),
        }
    }

    pub fn value(&mut self, node: Node, schema: &Schema, mode: Mode) {
        if node.is_opaque() || mode == Mode::Branch && !self.needs_explaining(node, schema) {
            return;
        }
        if mode != Mode::Decoded && !schema.takes_type_of(node) {
            return self.findings.push(type_mismatch(node, schema));
        }
        let errors = self.findings.error_count();
        if node.is_map() {
            self.required(node, schema);
        }
        if let Some(constraints) = &schema.constraints {
            self.constraints(node, schema, constraints);
        }
        if schema.format.is_some() && self.findings.error_count() == errors {
            self.findings.extend(formats::check(node, schema, mode, self.cluster));
        }
        if mode == Mode::Decoded {
            lists::check(node, schema, self.findings);
            if self.findings.error_count() > errors {
                self.findings.fail(node);
            }
        }
        if schema.embedded_resource && node.is_map() && node.parent().is_some() {
            embedded::check(node, schema, self.cluster, self.findings);
        }
        let is_closed = mode == Mode::Branch && matches!(schema.additional, Additional::Forbidden);
        for child in node.children() {
            match schema.child(child) {
                Some(schema) => self.value(child, schema, mode),
                None if is_closed && node.is_map() => {
                    self.findings.push(unknown_field(child, schema, None, &mut Vec::new()));
                }
                None => {}
            }
        }
    }

    fn needs_explaining(&mut self, node: Node, branch: &Schema) -> bool {
        !self.evaluator.accepts(node, branch) && self.explained.insert((branch, node.id()))
    }

    fn constraints(&mut self, node: Node, schema: &Schema, constraints: &Constraints) {
        let errors = self.findings.error_count();
        let Evaluation { violations, unjudged } = self.evaluator.evaluate(node, constraints);
        for violation in violations {
            // A scalar that breaks several limits is one mistake.
            if node.children().len() == 0 && !node.is_map() && self.findings.error_count() > errors
            {
                return;
            }
            match violation {
                Violation::AllOf | Violation::AnyOf | Violation::OneOf | Violation::Not => {
                    self.combinator(node, schema, constraints, violation);
                }
                Violation::UniqueItems => lists::repeats(node, schema, &[], self.findings),
                _ => self.findings.extend(limits::describe(node, schema, constraints, violation)),
            }
        }
        if let Some(reason) = unjudged {
            self.findings.push(limits::unchecked(node, schema, &reason));
        }
    }
}
