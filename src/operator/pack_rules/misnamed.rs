//! A misspelled field in a user's pack would make its rule pass, or fail, for ever.

use crate::finding::{Finding, Rule};
use crate::pack::RuleSource;
use crate::schema::KindSchema;
use crate::text::{code, nearest};
use crate::tree::Node;

/// The first field that a rule set names and the kind lacks.
pub fn field(object: Node, kind: &KindSchema, source: RuleSource) -> Option<Finding> {
    let RuleSource { pack, set } = source;
    pack.source.as_ref()?;
    // A rule for several kinds may well name a field that only some have.
    let is_for_this_kind = set.kinds.len() == 1
        || pack.kinds.get(&kind.kind).is_some_and(|own| std::ptr::eq(own, set));
    if !is_for_this_kind {
        return None;
    }
    let mut paths: Vec<_> = set.within.iter().map(|it| (it.get_ref().clone(), it.span())).collect();
    for (path, span) in set.fields() {
        match set.within.as_slice() {
            [] => paths.push((path.clone(), span)),
            [only] => paths.push((only.get_ref().join(path), span)),
            _ => {}
        }
    }
    paths.into_iter().find_map(|(path, span)| {
        let (key, map) = path.first_unknown_key(&kind.root)?;
        let message = format!("a pack has a rule for {}, which {} lacks", code(key), kind.kind);
        let help = match nearest(key, map.properties.names()) {
            Some(close) => format!("did you mean {}?", code(close.word)),
            None => "correct the field's path in the pack".into(),
        };
        let finding = Finding::warning(Rule::UnusableSchema, object.get("kind")?, message);
        Some(finding.help(help).constraint(pack.location(span), "the pack names it"))
    })
}
