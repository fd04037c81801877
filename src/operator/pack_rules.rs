//! What packs demand of an object: required fields, exclusive fields and CEL rules.

use std::cell::LazyCell;

use crate::apiserver::{Cluster, custom, with_defaults};
use crate::finding::{Finding, Findings, Place, Rule};
use crate::pack::RuleSource;
use crate::pack::format::{CelRule, split_at_last_list};
use crate::pack::path::{FieldPath, Step, select};
use crate::schema::KindSchema;
use crate::text::{code, nearest};
use crate::tree::{Document, Node};

/// Judges a decoded object of any kind. Immutable fields are `immutable`'s.
pub fn check(
    object: Node,
    old: Option<Node>,
    kind: &KindSchema,
    cluster: Cluster,
    findings: &mut Findings,
) {
    // A CEL rule sees a built-in kind as an admission policy does.
    let defaulted =
        LazyCell::new(|| [Some(object), old].map(|it| with_defaults(it?, cluster.release)));
    for source in cluster.packs.rules_for(kind).sources() {
        let explained = |mut finding: Finding| {
            finding.notes.extend(source.set.reason.clone());
            finding
        };
        findings.extend(misnamed_fields(object, kind, source));
        for path in &source.set.required {
            let found = missing(object, path.get_ref(), source);
            findings.extend(found.map(|finding| explained(source.cite(finding, path.span()))));
        }
        for group in &source.set.exclusive {
            let found = conflicts(object, group.get_ref());
            findings.extend(found.map(|finding| explained(source.cite(finding, group.span()))));
        }
        for rule in &source.set.cel {
            let [new, earlier] = defaulted.each_ref().map(|it| it.as_ref().map(Document::root));
            for mut finding in evaluate(rule, new.unwrap_or(object), earlier.or(old), kind) {
                finding.severity = finding.severity.min(source.severity());
                findings.push(explained(finding));
            }
        }
    }
}

/// A misspelled field in a user's pack would make its rule pass, or fail, for ever.
fn misnamed_fields(object: Node, kind: &KindSchema, source: RuleSource) -> Option<Finding> {
    let RuleSource { pack, set } = source;
    // A rule for several kinds may well name a field that only some have.
    let is_for_this_kind = set.kinds.len() == 1
        || pack.kinds.get(&kind.kind).is_some_and(|own| std::ptr::eq(own, set));
    if pack.source.is_none() || !is_for_this_kind {
        return None;
    }
    let lists = [&set.required, &set.immutable, &set.immutable_once_set, &set.mutable];
    let single =
        lists.into_iter().flatten().chain(set.cel.iter().filter_map(|rule| rule.field.as_ref()));
    let grouped = set
        .exclusive
        .iter()
        .flat_map(|group| group.get_ref().iter().map(|path| (path, group.span())));
    single.map(|path| (path.get_ref(), path.span())).chain(grouped).find_map(|(path, span)| {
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

/// A list that is absent has no items to ask anything of. Any other absent parent is a fault.
fn missing<'a>(
    object: Node<'a>,
    path: &'a FieldPath,
    source: RuleSource<'a>,
) -> impl Iterator<Item = Finding> {
    let (scope, keys) = split_at_last_list(path);
    select(scope, object).into_iter().filter_map(move |item| {
        let mut map = item;
        for (depth, key) in key_names(keys).enumerate() {
            let Some(next) = map.get(key).filter(|next| !next.is_null()) else {
                let rest = code(&spelled(&keys[depth..]));
                let message =
                    format!("{} lacks {rest}, which {} requires", map.name(), source.title());
                let finding = Finding::error(Rule::MissingField, Place::missing(map, key), message);
                return Some(finding.help(format!("add {rest}")));
            };
            map = next;
        }
        None
    })
}

fn conflicts<'a>(object: Node<'a>, group: &'a [FieldPath]) -> impl Iterator<Item = Finding> {
    let scope = group.first().map_or(&[][..], |path| split_at_last_list(path).0);
    select(scope, object).into_iter().filter_map(move |item| {
        let mut set: Vec<_> =
            group.iter().flat_map(|path| select(split_at_last_list(path).1, item)).collect();
        set.retain(|node| node.key_span().is_some());
        set.sort_by_key(|node| node.key_span());
        let (first, second) = (*set.first()?, *set.get(1)?);
        let message = format!("{} cannot be set together with {}", second.name(), first.name());
        let finding = Finding::error(Rule::ConflictingFields, Place::key(second), message);
        Some(finding.related(Place::key(first), "also set here").help("keep one of the two"))
    })
}

/// Keys as a path is written.
fn spelled(keys: &[Step]) -> String {
    let step =
        |key: &str| if key.contains(['.', '/']) { format!("[{key}]") } else { format!(".{key}") };
    match key_names(keys).collect::<Vec<_>>().split_first() {
        Some((first, rest)) => rest.iter().fold(first.to_string(), |path, key| path + &step(key)),
        None => String::new(),
    }
}

fn key_names(steps: &[Step]) -> impl Iterator<Item = &str> {
    steps.iter().filter_map(|step| match step {
        Step::Key(key) => Some(&**key),
        Step::Each => None,
    })
}

fn evaluate(rule: &CelRule, object: Node, old: Option<Node>, kind: &KindSchema) -> Findings {
    let steps = rule.field.as_ref().map_or(&[][..], |path| path.get_ref().steps());
    // The items of a list cannot be paired up, so below one there is no `oldSelf`.
    let old = old.filter(|_| !steps.contains(&Step::Each)).and_then(|old| select(steps, old).pop());
    let mut findings = Findings::default();
    for node in select(steps, object) {
        let schema = kind.root.at(node);
        let rules = std::slice::from_ref(&rule.validation);
        custom::check_validations(rules, node, old, schema, &mut findings);
    }
    findings
}
