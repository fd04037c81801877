//! An object that defines kinds answers for the CRDs that its operator makes of it.

use foldhash::{HashMap, HashSet};

use crate::apiserver::{self, Cluster, Request, Verdict};
use crate::catalog::Resolution;
use crate::catalog::defined::{Definer, crds_made_of};
use crate::finding::{Finding, Findings, Location, Rule, Severity};
use crate::object::DocumentKind;
use crate::tree::{Document, Edit, Node};

/// Adds what the server would say of the CRDs, and of the change to them from those of `old`.
pub fn check(object: Node, old: Option<Node>, cluster: Cluster, verdict: &mut Verdict) {
    let Some(definer) = Definer::of(object) else { return };
    // The operator sends them, and a policy may well exempt it.
    let cluster = cluster.without_policies();
    let mut old_crds = old.map(crds_made_of).unwrap_or_default().into_iter();
    let mut found = Verdict::default();
    for mut crd in definer.crds(object, &mut verdict.of_object) {
        let mut old_crd = old_crds.next();
        if let Some(old_crd) = &mut old_crd {
            admit(old_crd, None, cluster);
        }
        let of_crd = admit(&mut crd, old_crd.as_ref().map(Document::root), cluster);
        found.of_object.extend(of_crd.of_object);
        found.of_operation.extend(of_crd.of_operation);
    }
    if found.of_object.is_empty() && found.of_operation.is_empty() {
        return;
    }
    let nodes = by_location(object);
    for (found, own) in
        [(found.of_object, &mut verdict.of_object), (found.of_operation, &mut verdict.of_operation)]
    {
        let adopted = found.into_iter().map(|finding| adopt(finding, definer, &nodes));
        let new = not_yet_reported(adopted.collect(), own);
        // A pack's warning adds nothing to an error about the same change.
        let is_refused = |place: &Location| {
            new.iter().any(|it| it.severity == Severity::Error && it.location == *place)
        };
        own.retain(|it| it.rule != Rule::ImmutableField || !is_refused(&it.location));
        own.extend(new);
    }
}

/// An operator reads the schema with Go's JSON decoder, which drops the keys that it does not know.
fn admit(crd: &mut Document, old: Option<Node>, cluster: Cluster) -> Verdict {
    let send = |object: &mut Document, old| {
        let kind = DocumentKind::Object;
        apiserver::admit(Request { object, kind, schema: &Resolution::Definition, old }, cluster)
    };
    let mut verdict = send(&mut crd.clone(), None);
    verdict.of_object.retain(|finding| finding.rule == Rule::UnknownField);
    let mut unknown = verdict.of_object;
    let mut removals = Vec::new();
    if !unknown.is_empty() {
        let nodes = by_location(crd.root());
        for finding in unknown.iter_mut() {
            finding.downgrade("the key is dropped without a word");
            let Some(node) = nodes.get(&finding.location) else { continue };
            // The decoder takes a key in any case.
            let meant = finding.fix.as_ref().map(|fix| &fix.replacement);
            if !meant.is_some_and(|meant| meant.eq_ignore_ascii_case(node.key())) {
                removals.push(Edit::Remove(node.id()));
            }
        }
    }
    crd.apply(removals);
    let mut verdict = send(crd, old);
    verdict.of_object.retain(|finding| finding.rule != Rule::UnknownField);
    verdict.of_object.extend(unknown);
    verdict
}

/// The innermost node at each key and value that is written.
fn by_location(root: Node) -> HashMap<Location, Node> {
    let (mut nodes, mut pending) = (HashMap::default(), vec![root]);
    while let Some(node) = pending.pop() {
        nodes.insert(Location::new(node.source(), node.span()), node);
        nodes.extend(node.key_span().map(|key| (Location::new(node.key_source(), key), node)));
        pending.extend(node.children());
    }
    nodes
}

/// Tells a finding about a CRD in the terms of the object that defines it.
fn adopt(mut finding: Finding, definer: &Definer, nodes: &HashMap<Location, Node>) -> Finding {
    if let Some(node) = nodes.get(&finding.location) {
        let around = node.parent().map(Node::path).unwrap_or_default();
        if !finding.path.as_ref().is_some_and(|path| path.starts_with(&around)) {
            finding.path = Some(node.path());
        }
    }
    let storage = format!("`{}: true`", definer.storage_key);
    finding.help = finding.help.map(|help| help.replace("`storage: true`", &storage));
    // The text there may be only the source of the value.
    finding.fix = None;
    finding.note(format!("in the CRD that {} makes of this", definer.operator))
}

/// Several CRDs and versions share one schema, and the object's own CRD repeats some checks.
fn not_yet_reported(found: Vec<Finding>, own: &Findings) -> Vec<Finding> {
    let errors = || own.iter().filter(|finding| finding.severity == Severity::Error);
    let places: HashSet<_> = errors().map(|finding| &finding.location).collect();
    let fixed: Vec<_> = errors()
        .filter(|finding| finding.rule == Rule::ImmutableField)
        .filter_map(|finding| finding.path.as_deref())
        .collect();
    let mut seen = HashSet::default();
    let new = found.iter().filter(|finding| {
        let path = finding.path.as_deref().unwrap_or_default();
        seen.insert(finding.key())
            && !places.contains(&finding.location)
            && !fixed.iter().any(|fixed| path.starts_with(fixed))
    });
    new.cloned().collect()
}
