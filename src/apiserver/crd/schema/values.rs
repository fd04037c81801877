//! The walk over a schema's defaults and rules.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting/validation.go
//! (ValidateDefaults) and
//! k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go.

use std::sync::{Arc, LazyLock};

use super::budget::Budget;
use super::keywords::{
    EMBEDDED, INT_OR_STRING, LIST_TYPE, VALIDATIONS, is_true, subject, subschemas,
};
use super::structure::Survey;
use super::validations::{self, RULES_SINCE};
use crate::apiserver::crd::spec::check_kind;
use crate::apiserver::custom;
use crate::apiserver::rules::Rules;
use crate::apiserver::{Cluster, metadata};
use crate::cel::typing::{Scope, Shape};
use crate::finding::{Finding, Findings, Place, Rule, Severity};
use crate::object::Field;
use crate::schema::{Additional, Schema, Type};
use crate::tree::Node;

static UNREAD: LazyLock<Arc<Schema>> = LazyLock::new(Arc::default);

pub fn check(root: Node, survey: &Survey, cluster: Cluster, findings: &mut Findings) {
    let schema = read_where_needed(root, survey);
    let (budget, collections) = Default::default();
    let mut walk = Walk { survey, cluster, findings, budget, collections };
    let shape = Shape::new(&schema, true, cluster.release);
    let at = Position { shape, is_in_rule: false, judges_defaults: true, uncorrelated: None };
    walk.visit(root, &schema, at);
    walk.budget.check_total(root, walk.findings);
}

/// Most of a large schema has no default or rule in it or above it, and stays unread.
fn read_where_needed(node: Node, survey: &Survey) -> Schema {
    if node.get("default").is_some() || node.get(VALIDATIONS).is_some() {
        return Schema::read(node);
    }
    Schema::read_with(node, &mut |child| match survey.above_values.contains(&child.id()) {
        true => Arc::new(read_where_needed(child, survey)),
        false => UNREAD.clone(),
    })
}

struct Walk<'a, 'n, 's> {
    survey: &'a Survey,
    cluster: Cluster<'a>,
    findings: &'a mut Findings,
    budget: Budget<'n>,
    /// The lists and maps around the current schema, each with the most entries it may have.
    collections: Vec<(Shape<'s>, Option<u64>)>,
}

#[derive(Clone, Copy)]
struct Position<'n, 's> {
    shape: Shape<'s>,
    /// Whether an enclosing schema has rules, so that this one takes its type from there.
    is_in_rule: bool,
    /// The server never looks at defaults below `additionalProperties`.
    judges_defaults: bool,
    uncorrelated: Option<Node<'n>>,
}

impl<'n, 's> Walk<'_, 'n, 's> {
    /// Says whether every rule at or below the schema compiles.
    fn visit(&mut self, node: Node<'n>, schema: &'s Schema, at: Position<'n, 's>) -> bool {
        if std::ptr::eq(schema, &**UNREAD) {
            return true;
        }
        let is_sound = !self.survey.unsound.contains(&node.id());
        let mut compiles = self.descend(node, schema, at);
        if is_sound && self.cluster.release.since(RULES_SINCE) {
            compiles &= self.check_rules(node, at);
        }
        if let Some(default) = node.get("default").filter(|_| is_sound && at.judges_defaults) {
            self.check_default(default, schema, compiles);
        }
        compiles
    }

    fn descend(&mut self, node: Node<'n>, schema: &'s Schema, at: Position<'n, 's>) -> bool {
        let release = self.cluster.release;
        let is_in_rule = at.is_in_rule || !schema.rules.is_empty();
        let inner = |child| Position { shape: Shape::new(child, false, release), is_in_rule, ..at };
        let limits = schema.constraints.as_deref();
        let repeats = match (schema.ty, &schema.additional) {
            (Some(Type::Array), _) => Some(limits.and_then(|limits| limits.max_items)),
            (Some(Type::Object), Additional::Unstated) => None,
            // Refused already, and more likely meant as an object than as a map.
            (_, Additional::Schema(_) | Additional::Forbidden) if !schema.properties.is_empty() => {
                return false;
            }
            (Some(Type::Object), _) => Some(limits.and_then(|limits| limits.max_properties)),
            _ => None,
        };
        let outer = self.collections.len();
        self.collections.extend(repeats.map(|most| (at.shape, most)));

        let mut compiles = true;
        let fields = node.get("properties").into_iter().flat_map(Node::fields);
        for (field, (name, child)) in fields.zip(schema.properties.iter()) {
            let mut position = inner(child);
            position.shape =
                at.shape.property(name).filter(|_| is_in_rule).unwrap_or(position.shape);
            if let Some(default) = field.get("default").filter(|_| schema.embedded_resource) {
                position.judges_defaults = at.judges_defaults && self.check_identity(name, default);
            }
            compiles &= self.visit(field, child, position);
        }
        if let (Some(items), Some(child)) = (node.get("items"), &schema.items) {
            let is_keyed =
                node.str_at(&[LIST_TYPE]).is_some_and(|ty| ty != "set" && ty != "atomic");
            let uncorrelated = at.uncorrelated.or((!is_keyed).then_some(node));
            compiles &= self.visit(items, child, Position { uncorrelated, ..inner(child) });
        }
        if let (Some(values), Additional::Schema(child)) =
            (node.get("additionalProperties"), &schema.additional)
        {
            compiles &=
                self.visit(values, child, Position { judges_defaults: false, ..inner(child) });
        }
        self.collections.truncate(outer);
        compiles
    }

    fn check_rules(&mut self, node: Node<'n>, at: Position<'n, 's>) -> bool {
        let Some(entries) = node.get(VALIDATIONS).filter(|list| list.items().len() > 0) else {
            return true;
        };
        if !at.shape.is_typed() {
            let message = format!("rules cannot see {}, which lacks a type", subject(node));
            let help = "give it, and any items or values that it holds, a `type`";
            self.findings
                .push(Finding::error(Rule::InvalidCel, Place::key(entries), message).help(help));
            return false;
        }
        let before = self.findings.len();
        for entry in entries.items() {
            if !entry.get("optionalOldSelf").is_some_and(Node::is_opaque) {
                self.check_entry(entry, at);
            }
        }
        self.findings.len() == before && !entries.holds_opaque()
    }

    fn check_entry(&mut self, entry: Node<'n>, at: Position<'n, 's>) {
        let optional_old_self = is_true(entry, "optionalOldSelf");
        let scope = Scope { shape: at.shape, optional_old_self, release: self.cluster.release };
        for expression in ["rule", "messageExpression"].into_iter().filter_map(|key| entry.get(key))
        {
            let Some(tree) = validations::parse(expression, self.findings) else { continue };
            let Some(compiled) = validations::compile(expression, &tree, scope, self.findings)
            else {
                continue;
            };
            // A message is built for one value only, however many there are.
            let mut collections = &self.collections[..0];
            if expression.key() == "rule" {
                let uses_old_self = compiled.uses_old_self;
                validations::check_old_self(
                    expression,
                    uses_old_self,
                    at.uncorrelated,
                    self.findings,
                );
                collections = &self.collections;
            }
            self.budget.charge(expression, &compiled, scope, collections, self.findings);
        }
    }

    /// Judges the default of a field in an embedded resource, and says whether its schema must too.
    fn check_identity(&mut self, key: &str, default: Node) -> bool {
        let rules = &mut Rules::new(self.cluster, self.findings);
        match key {
            "kind" if default.as_str().is_some() => {
                let field = Field::from(default);
                check_kind(field, field.str(), rules)
            }
            // It may hold fields that the schema leaves out.
            "metadata" if default.is_map() => {
                metadata::check_template(default.into(), rules);
                false
            }
            _ => true,
        }
    }

    fn check_default(&mut self, default: Node, schema: &Schema, rules_compile: bool) {
        if default.holds_opaque() {
            return;
        }
        let mut found = Findings::default();
        match default.parent().filter(|node| holds(*node, INT_OR_STRING)) {
            Some(node) => {
                custom::check_default(default, &read_by_type(node), self.cluster, &mut found)
            }
            None => custom::check_default(default, schema, self.cluster, &mut found),
        }
        for finding in found.iter_mut().filter(|finding| is_dropped_metadata(finding, default)) {
            finding.severity = Severity::Warning;
        }
        if !found.has_errors() && rules_compile && self.cluster.release.since(RULES_SINCE) {
            custom::check_value(default, schema, self.cluster.release, &mut found);
        }
        let note = "a default must pass its own schema as it is written, without nested defaults";
        let errors = found.into_iter().filter(|finding| finding.rule != Rule::CelUnevaluated);
        self.findings.extend(errors.map(|finding| finding.note(note)));
    }
}

/// The server judges a default by `type` alone, and ignores `x-kubernetes-int-or-string`.
fn read_by_type(node: Node) -> Schema {
    let mut schema = Schema::read_with(node, &mut |child| Arc::new(read_by_type(child)));
    schema.int_or_string = false;
    schema
}

/// The server drops an unknown field from the `metadata` of a resource in a default.
fn is_dropped_metadata(finding: &Finding, default: Node) -> bool {
    let holder = finding.path.as_deref().and_then(|path| Some(path.rsplit_once('.')?.0));
    finding.rule == Rule::UnknownField
        && holder.is_some_and(|holder| holder.ends_with(".metadata"))
        && default.parent().is_some_and(|schema| holds(schema, EMBEDDED))
}

/// Whether a flag is set in a schema or anywhere below it.
fn holds(schema: Node, flag: &str) -> bool {
    is_true(schema, flag) || subschemas(schema).any(|child| holds(child, flag))
}
