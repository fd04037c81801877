//! Fields that may not change, by a CRD's `Immutable.` markers or by a pack.

use crate::apiserver::Cluster;
use crate::apiserver::diff::{Equality, StoredAs, difference, immutable};
use crate::finding::{Finding, Findings, Severity};
use crate::object::Field;
use crate::pack::{KindRules, Mutability, Statement};
use crate::schema::{KindSchema, Origin, Schema, Type};
use crate::tree::Node;

/// Reports changes between two decoded objects of any kind. CEL's transition rules are not run here.
pub fn check(new: Node, old: Node, kind: &KindSchema, cluster: Cluster, findings: &mut Findings) {
    let policy = cluster.packs.rules_for(kind);
    let mut statements = policy.mutabilities();
    statements.retain(|statement| super::pack_rules::covers(statement.author, new, kind));
    if new == old || kind.origin == Origin::BuiltIn && statements.is_empty() {
        return;
    }
    let mut comparison =
        Comparison { kind, policy, statements, new, old, path: Vec::new(), findings };
    comparison.fields(new.into(), old.into(), Some(&kind.root), false);
}

struct Comparison<'a> {
    kind: &'a KindSchema,
    policy: KindRules<'a>,
    statements: Vec<Statement<'a>>,
    new: Node<'a>,
    old: Node<'a>,
    path: Vec<&'a str>,
    findings: &'a mut Findings,
}

impl<'a> Comparison<'a> {
    /// Compares the fields that a schema or a pack knows. Lists and free maps are single values.
    fn fields(
        &mut self,
        new: Field<'a>,
        old: Field<'a>,
        schema: Option<&'a Schema>,
        is_marked: bool,
    ) {
        let mut keys: Vec<_> = schema.iter().flat_map(|schema| schema.properties.names()).collect();
        for key in
            self.statements.iter().filter_map(|statement| statement.path.key_after(&self.path))
        {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        for key in keys {
            let (new, old) = (new.get(key), old.get(key));
            let is_guarded = new.is_set()
                && old.is_set()
                && schema.is_some_and(|map| map.has_rule_that_fixes(key));
            if new.node() != old.node() && !is_guarded {
                self.path.push(key);
                self.field(
                    new,
                    old,
                    schema.and_then(|map| map.field(key)).map(|s| &**s),
                    is_marked,
                );
                self.path.pop();
            }
        }
    }

    fn field(
        &mut self,
        new: Field<'a>,
        old: Field<'a>,
        schema: Option<&'a Schema>,
        in_marked: bool,
    ) {
        let is_on_both_sides = new.is_set() && old.is_set();
        let is_reference = schema.is_some_and(|schema| schema.facts().reference.is_some());
        let is_marked = self.path[0] == "spec"
            && self.kind.origin != Origin::BuiltIn
            && (schema.is_some_and(Schema::is_marked_immutable)
                || in_marked && is_reference && self.policy.references_inherit_markers());
        let has_own_fields = !is_reference && schema.is_some_and(|s| !s.properties.is_empty());
        let statement = self.statements.iter().rfind(|statement| statement.path.is(&self.path));
        let is_stated_below =
            self.statements.iter().any(|it| it.path.key_after(&self.path).is_some());
        let leaves_it_to_fields = has_own_fields
            && is_on_both_sides
            && (self.policy.has_shallow_markers() || is_stated_below);
        let finding = match statement.copied() {
            Some(statement) => self.stated(new, old, statement),
            None if is_marked && !leaves_it_to_fields => self.marked(new, old, schema),
            None => return self.fields(new, old, schema.filter(|_| !is_reference), is_marked),
        };
        self.findings.extend(finding);
    }

    fn marked(&self, new: Field<'a>, old: Field<'a>, schema: Option<&Schema>) -> Option<Finding> {
        let schema = schema?;
        let mut finding = self
            .changed(new, old, "it is fixed once the object exists")?
            .constraint(schema.location.clone(), "the CRD marks it `Immutable.`");
        // An operator's webhook leaves lists of maps to the controller.
        let holds_maps = schema.items.as_ref().is_some_and(|items| items.ty == Some(Type::Object));
        if holds_maps || !self.policy.enforces_markers() {
            finding.severity = Severity::Warning;
            return Some(
                finding.note(
                    "the change may be accepted, and then ignored or refused by the operator",
                ),
            );
        }
        Some(self.soften_if_written_back(finding, new, old))
    }

    fn stated(&self, new: Field<'a>, old: Field<'a>, statement: Statement) -> Option<Finding> {
        let is_on_both_sides = new.is_set() && old.is_set();
        let name_stands_in = self.policy.defaults_to_name(&self.path);
        let is_name = |field: Field, object: Node| field.node() == object.at(&["metadata", "name"]);
        match statement.mutability {
            Mutability::Mutable => return None,
            Mutability::OnceSet if !is_on_both_sides => return None,
            _ if name_stands_in
                && !is_on_both_sides
                && (is_name(new, self.new) || is_name(old, self.old)) =>
            {
                return None;
            }
            _ => {}
        }
        let mut finding = statement.cite(self.changed(new, old, &statement.reason())?);
        if name_stands_in && !is_on_both_sides {
            finding.severity = Severity::Warning;
            return Some(
                finding.note("when unset it is the object's name, or an ID that the service chose"),
            );
        }
        Some(if statement.is_the_operators {
            self.soften_if_written_back(finding, new, old)
        } else {
            finding
        })
    }

    /// The finding for two values that differ in more than spelling.
    fn changed(&self, new: Field<'a>, old: Field<'a>, reason: &str) -> Option<Finding> {
        let has_no_items =
            |field: Field| field.node().is_none_or(|node| node.is_list() && field.len() == 0);
        if new.is_unknown() || old.is_unknown() || has_no_items(new) && has_no_items(old) {
            return None;
        }
        let equality = Equality { schema: Some(&self.kind.root), stored_as: StoredAs::Json };
        // A map that was empty, or becomes so, is told as a whole.
        let whole =
            |new: Field, old: Field| ((new.len() == 0) != (old.len() == 0)).then_some(false);
        let (new_part, old_part) = difference(new, old, equality, &whole)?;
        let mut finding = immutable(new, old, reason);
        // Of a map or a list, show the first value that differs.
        let is_within = new_part.node().map(Node::id) != new.node().map(Node::id);
        if is_within && (new_part.is_set() || old_part.is_set()) {
            let name = if new_part.is_set() { new_part.name() } else { old_part.name() };
            finding.message += &format!(
                ": {name} was {} and is {}",
                old_part.show_against(new_part),
                new_part.show_against(old_part)
            );
        }
        Some(finding)
    }

    /// An operator that copies live values into the spec may hold a field that the manifest lacks.
    fn soften_if_written_back(&self, mut finding: Finding, new: Field, old: Field) -> Finding {
        if !(new.is_set() && old.is_set()) && self.policy.may_write_back(self.old, &self.path) {
            finding.severity = finding.severity.min(Severity::Warning);
            return finding.note("this passes only if the live object already agrees with it");
        }
        finding
    }
}
