//! Takes one object through the checks that its kind has.

use crate::catalog::{Lookup, Resolution};
use crate::context::{Context, Extent};
use crate::finding::{Finding, Findings, Resource, Rule, Severity};
use crate::schema::Origin;
use crate::yaml::{self, Document, Edit, Node};
use crate::{builtin, cel, change, check, crd, metadata};

/// Objects inside objects inside objects stop being checked here.
const MAX_NESTED_OBJECTS: usize = 8;

/// What the base says of an object.
#[derive(Clone, Copy)]
pub enum Earlier<'a> {
    /// It is created, or there is no base.
    Absent,
    /// It is there as it is here, so that an apply sends nothing.
    Same,
    Was(&'a Document),
}

#[derive(Clone, Copy)]
pub struct ObjectChecker<'a> {
    pub lookup: &'a Lookup<'a>,
    pub context: Context<'a>,
}

impl ObjectChecker<'_> {
    /// Leaves `object` decoded.
    pub fn check(
        self,
        object: &mut Document,
        schema: &Resolution,
        extent: Extent,
        earlier: Earlier,
        findings: &mut Findings,
    ) {
        yaml::check_size(object.root(), findings);
        self.check_alone(object, schema, extent, findings);
        if extent == Extent::Patch {
            return;
        }
        let old = match earlier {
            Earlier::Was(old) => {
                let mut old = old.clone();
                self.decode(&mut old, schema, Extent::Whole, &mut Findings::default());
                Some(old)
            }
            _ => None,
        };
        let (new, old) = (object.root(), old.as_ref().map(Document::root));
        if matches!(earlier, Earlier::Same) || old == Some(new) {
            self.check_unchanged(new, schema, findings);
        } else {
            self.check_write(new, old, schema, findings);
        }
        if let Some(recreator) = old.and_then(|_| change::recreator(new)) {
            findings.iter_mut().for_each(|finding| change::soften(finding, &recreator));
        }
        self.check_nested(new, schema, 0, findings);
    }

    /// A move to another `apiVersion` is safe only where the object is valid there. A patch must
    /// move together with its target, which may be anywhere.
    pub fn vet_version_fixes(self, object: &Document, extent: Extent, findings: &mut Findings) {
        let moves = findings
            .iter_mut()
            .filter(|finding| matches!(finding.rule, Rule::RemovedApi | Rule::DeprecatedApi));
        for fix in moves.filter_map(|finding| finding.fix.as_mut()).filter(|fix| fix.is_safe) {
            let (mut moved, mut found) = (object.clone(), Findings::default());
            let version = fix.replacement.trim_matches(['"', '\'']);
            moved.apply(
                object
                    .root()
                    .get("apiVersion")
                    .map(|node| Edit::Replace(node.id(), version.into()))
                    .into_iter()
                    .collect(),
            );
            let schema = self.lookup.resolve(moved.root(), self.context, &mut found);
            self.check_alone(&mut moved, &schema, extent, &mut found);
            fix.is_safe = extent == Extent::Whole && schema.kind().is_some() && !found.has_errors();
        }
    }

    /// The checks that a create and an update share.
    fn check_alone(
        self,
        object: &mut Document,
        schema: &Resolution,
        extent: Extent,
        findings: &mut Findings,
    ) {
        self.decode(object, schema, extent, findings);
        if extent == Extent::Patch {
            return;
        }
        let (root, context) = (object.root(), self.context);
        match schema {
            Resolution::BuiltIn(kind) => {
                metadata::check(root, kind.namespaced, context, findings);
                builtin::validate(root, kind, context, findings);
            }
            Resolution::Custom(kind, _) => {
                metadata::check(root, kind.namespaced, context, findings);
                check::validate(root, kind, context, findings);
            }
            Resolution::Definition => metadata::check(root, Some(false), context, findings),
            Resolution::NotServed | Resolution::Unusable | Resolution::Missing => {
                metadata::check(root, None, context, findings);
            }
        }
    }

    fn decode(
        self,
        object: &mut Document,
        schema: &Resolution,
        extent: Extent,
        findings: &mut Findings,
    ) {
        match (schema, extent) {
            (Resolution::BuiltIn(kind), _) => {
                builtin::schemas::decode(object, kind, extent, self.context, findings)
            }
            (Resolution::Custom(kind, _), _) => check::decode(object, kind, extent, findings),
            (Resolution::Definition, Extent::Whole) => crd::check(object, self.context, findings),
            (_, Extent::Patch) => {}
            (_, Extent::Whole) => {
                let mut edits = Vec::new();
                if let Some(metadata) = object.root().get("metadata") {
                    builtin::schemas::decode_metadata(metadata, &mut edits, findings);
                }
                object.apply(edits);
            }
        }
    }

    /// The checks that see the old object, where there is one.
    fn check_write(
        self,
        new: Node,
        old: Option<Node>,
        schema: &Resolution,
        findings: &mut Findings,
    ) {
        let context = self.context;
        match (schema, old) {
            (Resolution::Custom(kind, _), _) => {
                cel::check_rules(new, old, kind, context.release, findings)
            }
            (Resolution::BuiltIn(kind), Some(old)) => {
                builtin::validate_update(new, old, kind, context, findings)
            }
            (Resolution::Definition, Some(old)) => crd::check_update(new, old, context, findings),
            _ => {}
        }
    }

    /// The base may never have been applied, so an unchanged object is either created or left
    /// alone. Only what is wrong both as a create and as an update is sure to be wrong.
    fn check_unchanged(self, object: Node, schema: &Resolution, findings: &mut Findings) {
        let (mut as_create, mut as_update) = (Findings::default(), Findings::default());
        self.check_write(object, None, schema, &mut as_create);
        if !as_create.is_empty() {
            self.check_write(object, Some(object), schema, &mut as_update);
        }
        let key =
            |finding: &Finding| (finding.rule, finding.location.span, finding.message.clone());
        let again: foldhash::HashSet<_> = as_update.iter().map(key).collect();
        findings.extend(as_create.into_iter().filter(|finding| again.contains(&key(finding))));
    }

    /// The server stores a free-form field unread, so what is wrong in it can only be a warning.
    fn check_nested(
        self,
        object: Node,
        schema: &Resolution,
        depth: usize,
        findings: &mut Findings,
    ) {
        let Some(kind) = schema
            .kind()
            .filter(|kind| kind.origin != Origin::BuiltIn && depth < MAX_NESTED_OBJECTS)
        else {
            return;
        };
        for nested in check::nested_objects(object, kind) {
            let (mut inner, mut found) = (nested.to_document(), Findings::default());
            let schema = self.lookup.resolve(inner.root(), self.context, &mut found);
            self.check_alone(&mut inner, &schema, Extent::Whole, &mut found);
            self.check_write(inner.root(), None, &schema, &mut found);
            self.check_nested(inner.root(), &schema, depth + 1, &mut found);
            findings.extend(found.into_iter().filter_map(|finding| as_nested(finding, nested)));
        }
    }
}

fn as_nested(mut finding: Finding, nested: Node) -> Option<Finding> {
    let inner_path = finding.path.take().unwrap_or_default();
    // Whatever applies a template usually names it.
    if finding.rule == Rule::MissingField
        && matches!(inner_path.as_str(), "metadata" | "metadata.name")
    {
        return None;
    }
    let separator = if inner_path.is_empty() || inner_path.starts_with('[') { "" } else { "." };
    finding.path = Some(format!("{}{separator}{inner_path}", nested.path()));
    finding.severity = finding.severity.min(Severity::Warning);
    if let Some(fix) = &mut finding.fix {
        fix.is_safe = false;
    }
    Some(finding.note(format!(
        "in the embedded {}, which is judged only when it is applied itself",
        Resource::of(nested)
    )))
}
