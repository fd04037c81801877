//! What packs demand of an object. Immutable fields are `immutable`'s.

mod expressions;
mod misnamed;
mod presence;
mod values;

use std::cell::LazyCell;
use std::ops::Range;

pub use expressions::covers;

use crate::apiserver::{Cluster, Verdict, with_defaults};
use crate::finding::{Finding, Findings, Severity};
use crate::pack::RuleSource;
use crate::pack::path::{Step, select};
use crate::schema::KindSchema;
use crate::tree::{Document, Node, Value};

/// One rule set, on the value that its fields start from.
struct Scope<'a> {
    source: RuleSource<'a>,
    kind: &'a KindSchema,
    object: Node<'a>,
    node: Node<'a>,
    /// The value's earlier self, where it can be told.
    old: Option<Node<'a>>,
    findings: &'a mut Findings,
}

/// Judges a decoded object of any kind, beside what the server has found in it.
pub fn check(
    object: Node,
    old: Option<Node>,
    kind: &KindSchema,
    cluster: Cluster,
    verdict: &mut Verdict,
) {
    // A team's CEL rule sees a built-in kind as an admission policy does.
    let defaulted =
        LazyCell::new(|| [Some(object), old].map(|it| with_defaults(it?, cluster.release)));
    let mut of_webhooks = Findings::default();
    for source in cluster.packs.rules_for(kind).sources() {
        verdict.of_operation.extend(misnamed::field(object, kind, source));
        if !covers(source, object, kind) {
            continue;
        }
        let findings =
            if source.pack.webhook { &mut of_webhooks } else { &mut verdict.of_operation };
        let mut in_each_scope = |object, old, check: fn(&mut Scope)| {
            let mut in_scope = |node, old| {
                let mut scope = Scope { source, kind, object, node, old, findings };
                if !scope.node.is_opaque() && scope.is_selected() {
                    check(&mut scope);
                }
            };
            if source.set.within.is_empty() {
                in_scope(object, old);
            }
            for steps in source.set.within.iter().map(|path| path.get_ref().steps()) {
                let old = earlier(steps, old);
                select(steps, object).into_iter().for_each(|node| in_scope(node, old));
            }
        };
        in_each_scope(object, old, |scope| {
            scope.check_presence();
            scope.check_values();
        });
        if source.set.cel.is_empty() {
            continue;
        }
        let [new, before] = if source.pack.webhook {
            [None, None]
        } else {
            defaulted.each_ref().map(|it| it.as_ref().map(Document::root))
        };
        in_each_scope(new.unwrap_or(object), before.or(old), |scope| scope.check_expressions());
    }
    if !of_webhooks.is_empty() {
        drop_repeats(&mut of_webhooks, verdict);
        verdict.of_operation.extend(of_webhooks);
    }
}

/// A request that the CRD refuses never reaches a webhook, and newer CRDs take over its rules.
fn drop_repeats(of_webhooks: &mut Findings, verdict: &Verdict) {
    let errors = verdict.of_object.iter().chain(verdict.of_operation.iter());
    let errors = errors.filter(|finding| finding.severity == Severity::Error);
    let (places, paths): (foldhash::HashSet<_>, foldhash::HashSet<_>) =
        errors.map(|finding| (&finding.location, &finding.path)).unzip();
    of_webhooks.retain(|own| !places.contains(&own.location) && !paths.contains(&own.path));
}

/// The items of a list cannot be paired up, so below one there is no earlier value.
fn earlier<'a>(steps: &[Step], old: Option<Node<'a>>) -> Option<Node<'a>> {
    let is_single = steps.iter().all(|step| matches!(step, Step::Key(_)));
    if is_single { select(steps, old?).pop() } else { None }
}

impl<'a> Scope<'a> {
    /// The values that are set at a path.
    fn values(&self, steps: &[Step], from: Node<'a>) -> Vec<Node<'a>> {
        let mut values = select(steps, from);
        values.retain(|value| self.is_set(*value));
        values
    }

    /// A webhook's Go types cannot tell an empty string or list from none.
    fn is_set(&self, node: Node) -> bool {
        match node.value() {
            Value::Null => false,
            _ if !self.source.pack.webhook || node.is_opaque() => true,
            Value::Str(text) => !text.is_empty(),
            Value::List => node.children().len() > 0,
            _ => true,
        }
    }

    fn report(&mut self, finding: Finding, entry: Range<usize>) {
        let mut finding = self.source.cite(finding, entry);
        // A likely correction says more than advice for all cases.
        if finding.fix.is_none() {
            finding.help = self.source.set.help.clone().or(finding.help);
        }
        finding.notes.extend(self.source.reason().map(String::from));
        self.findings.push(finding);
    }
}
