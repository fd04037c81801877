//! Takes one object through the checks that its kind has.

use foldhash::{HashMap, HashSet};

use crate::apiserver::{self, Cluster, builtin, crd, custom, decode, metadata};
use crate::apply::{self, stored};
use crate::catalog::{Lookup, Resolution};
use crate::deploy::kustomize::{self, Transformers};
use crate::finding::{Finding, Findings, Resource, Rule, Severity};
use crate::object::{DocumentKind, TypeMeta};
use crate::operator;
use crate::schema::{KindSchema, Origin};
use crate::source::Span;
use crate::tree::{Document, Edit, Node};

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
    pub cluster: Cluster<'a>,
}

impl ObjectChecker<'_> {
    /// Leaves `object` decoded.
    pub fn check(
        self,
        object: &mut Document,
        schema: &Resolution,
        extent: DocumentKind,
        earlier: Earlier,
        findings: &mut Findings,
    ) {
        apiserver::check_size(object.root(), findings);
        self.check_alone(object, schema, extent, findings);
        let new = object.root();
        match (earlier, extent) {
            (Earlier::Was(_), DocumentKind::Patch) if apply::is_never_updated(new) => {}
            (Earlier::Was(_), _) if apply::is_never_updated(new) => {
                self.check_unchanged(new, schema, findings)
            }
            (Earlier::Was(old), _) => self.check_update(new, old.clone(), schema, extent, findings),
            (_, DocumentKind::Patch) => {}
            (Earlier::Same, _) => self.check_unchanged(new, schema, findings),
            (Earlier::Absent, _) => self.check_write(new, None, schema, findings),
        }
        if extent == DocumentKind::Object {
            self.check_nested(new, schema, 0, findings);
        }
    }

    /// The findings of an object as `written` that are still there once its overlays have had their say.
    pub fn not_cleared_by(
        self,
        layers: &[&Transformers],
        written: &Document,
        schema: &Resolution,
        earlier: Earlier,
        found: Findings,
    ) -> Findings {
        if layers.is_empty() {
            return found;
        }
        let mut when_completed = Findings::default();
        self.check(
            &mut kustomize::completed(written, layers),
            schema,
            DocumentKind::Object,
            earlier,
            &mut when_completed,
        );
        // One overlay may override a changed field, but the others still carry the change.
        found_again(found, &when_completed, |finding| finding.rule == Rule::ImmutableField)
    }

    /// A move to another `apiVersion` is safe only where the object is valid there. A patch must
    /// move together with its target, which may be anywhere.
    pub fn vet_version_fixes(
        self,
        object: &Document,
        extent: DocumentKind,
        findings: &mut Findings,
    ) {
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
            let schema = self.lookup.resolve(moved.root(), self.cluster.target(), &mut found);
            self.check_alone(&mut moved, &schema, extent, &mut found);
            fix.is_safe =
                extent == DocumentKind::Object && schema.kind().is_some() && !found.has_errors();
        }
    }

    /// The checks that a create and an update share.
    fn check_alone(
        self,
        object: &mut Document,
        schema: &Resolution,
        extent: DocumentKind,
        findings: &mut Findings,
    ) {
        self.decode(object, schema, extent, findings);
        if extent == DocumentKind::Patch {
            return;
        }
        let (root, cluster) = (object.root(), self.cluster);
        let namespaced = if matches!(schema, Resolution::Definition) {
            Some(false)
        } else {
            schema.kind().and_then(|kind| kind.namespaced)
        };
        metadata::check(root, namespaced, cluster, findings);
        match schema {
            Resolution::BuiltIn(kind) => builtin::validate(root, kind, cluster, findings),
            Resolution::Custom(kind, _) => custom::validate(root, kind, cluster, findings),
            _ => {}
        }
    }

    fn decode(
        self,
        object: &mut Document,
        schema: &Resolution,
        extent: DocumentKind,
        findings: &mut Findings,
    ) {
        match (schema, extent) {
            (Resolution::BuiltIn(kind), _) => {
                decode::decode_builtin(object, kind, extent, self.cluster.release, findings)
            }
            (Resolution::Custom(kind, _), _) => {
                decode::decode_custom(object, kind, extent, findings)
            }
            (Resolution::Definition, DocumentKind::Object) => {
                crd::check(object, self.cluster, findings)
            }
            (_, DocumentKind::Patch) => {}
            (_, DocumentKind::Object) => {
                let mut edits = Vec::new();
                if let Some(metadata) = object.root().get("metadata") {
                    decode::decode_metadata(metadata, &mut edits, findings);
                }
                object.apply(edits);
            }
        }
    }

    fn check_update(
        self,
        new: Node,
        mut old: Document,
        schema: &Resolution,
        extent: DocumentKind,
        findings: &mut Findings,
    ) {
        let mut of_old = Findings::default();
        self.check_alone(&mut old, schema, extent, &mut of_old);
        let old = old.root();
        if old == new && extent == DocumentKind::Object {
            return self.check_unchanged(new, schema, findings);
        }
        let mut found = findings.added_by(|found| self.check_write(new, Some(old), schema, found));
        if extent == DocumentKind::Patch {
            return findings.extend(overridden_differently(found, new, old));
        }
        if stored::is_stored(old) && !stored::is_stored(new) && !found.is_empty() {
            let mut when_applied = Findings::default();
            self.check_write(
                stored::as_applied(new, old).root(),
                Some(old),
                schema,
                &mut when_applied,
            );
            found = found_again(found, &when_applied, |_| false);
        }
        apply::downgrade_if_base_unapplied(
            &mut found,
            new,
            old,
            &of_old,
            matches!(schema, Resolution::BuiltIn(_)),
        );
        findings.extend(found);
    }

    /// The checks that see the old object, where there is one.
    fn check_write(
        self,
        new: Node,
        old: Option<Node>,
        schema: &Resolution,
        findings: &mut Findings,
    ) {
        let cluster = self.cluster;
        match (schema, old) {
            (Resolution::Custom(kind, _), _) => {
                let named = custom::with_generated_name(new);
                custom::check_rules(
                    named.as_ref().map_or(new, Document::root),
                    old,
                    kind,
                    cluster.release,
                    findings,
                );
            }
            (Resolution::BuiltIn(kind), Some(old)) => {
                builtin::validate_update(new, old, kind, cluster, findings)
            }
            (Resolution::Definition, Some(old)) => crd::check_update(new, old, cluster, findings),
            _ => {}
        }
        // A pack holds for a kind whether it has a schema or not.
        let schemaless = schema.kind().is_none().then(|| {
            let TypeMeta { group, version, kind } = TypeMeta::of(new);
            KindSchema {
                group: group.into(),
                version: version.into(),
                kind: kind.into(),
                ..KindSchema::default()
            }
        });
        let Some(kind) = schema.kind().map(AsRef::as_ref).or(schemaless.as_ref()) else { return };
        old.inspect(|old| operator::check_immutable(new, *old, kind, cluster, findings));
        operator::check_pack_rules(new, old, kind, cluster, findings);
    }

    /// The base may never have been applied, so an unchanged object is either created or left
    /// alone. Only what is wrong both as a create and as an update is sure to be wrong.
    fn check_unchanged(self, object: Node, schema: &Resolution, findings: &mut Findings) {
        let as_create = findings.added_by(|found| self.check_write(object, None, schema, found));
        if !as_create.is_empty() {
            let as_update =
                findings.added_by(|found| self.check_write(object, Some(object), schema, found));
            findings.extend(found_again(as_create, &as_update, |_| false));
        }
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
        let mut of_nested = Vec::new();
        for nested in operator::nested_objects(object, kind) {
            let (mut inner, mut found) = (nested.to_document(), Findings::default());
            let schema = self.lookup.resolve(inner.root(), self.cluster.target(), &mut found);
            self.check_alone(&mut inner, &schema, DocumentKind::Object, &mut found);
            self.check_write(inner.root(), None, &schema, &mut found);
            self.check_nested(inner.root(), &schema, depth + 1, &mut found);
            of_nested.extend(found.into_iter().filter_map(|finding| as_nested(finding, nested)));
        }
        if !of_nested.is_empty() {
            // The server does judge the metadata of what the schema calls an embedded resource.
            let known: HashSet<_> = findings.iter().map(|finding| finding.location.span).collect();
            findings.extend(
                of_nested.into_iter().filter(|finding| !known.contains(&finding.location.span)),
            );
        }
    }
}

/// The findings that a second check gave too, and those that `stand` regardless.
fn found_again(first: Findings, second: &Findings, stands: impl Fn(&Finding) -> bool) -> Findings {
    let again: HashSet<_> = second
        .iter()
        .map(|finding| (finding.rule, finding.location.span, &finding.message))
        .collect();
    let mut kept = Findings::default();
    kept.extend(first.into_iter().filter(|finding| {
        stands(finding) || again.contains(&(finding.rule, finding.location.span, &finding.message))
    }));
    kept
}

/// A patch says nothing of the fields that it leaves out, so only a value that both patches set counts.
fn overridden_differently(found: Findings, new: Node, old: Node) -> Vec<Finding> {
    fn collect(node: Node, paths: &mut HashMap<Span, String>) {
        if !node.is_map() && !node.is_list() && !node.is_null() {
            paths.insert(node.span(), node.path());
        }
        node.children().for_each(|child| collect(child, paths));
    }
    let (mut new_paths, mut old_paths) = (HashMap::default(), HashMap::default());
    collect(new, &mut new_paths);
    collect(old, &mut old_paths);
    let is_set_in_both = |finding: &Finding| {
        let before = finding
            .related
            .iter()
            .find(|related| !related.is_constraint)
            .and_then(|old| old_paths.get(&old.location.span));
        finding.rule == Rule::ImmutableField
            && before.is_some()
            && before == new_paths.get(&finding.location.span)
    };
    found.into_iter().filter(is_set_in_both).collect()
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
