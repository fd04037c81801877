//! The server's limits on what a schema's rules may cost, and the bounds that would meet them.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go and
//! k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/cel_validation.go.

use std::cmp::Reverse;

use crate::cel::typing::{Compiled, Scope, Shape};
use crate::finding::{Finding, Findings, Place, Rule, Severity};
use crate::object::Release;
use crate::text::listed;
use crate::tree::Node;

const EXPRESSION_LIMIT: u64 = 10_000_000;
const SCHEMA_LIMIT: u64 = 100_000_000;
/// Before this release the server's estimates differ from ours in both directions.
const EXACT_SINCE: u8 = 30;
const MAX_SUSPECTS: usize = 32;
const SHOWN: usize = 4;
const ADVICE: &str =
    "read fields directly, behind `has()`, and compare values without building text";
const MESSAGE_ADVICE: &str =
    "build the text with `format`, not `+`: `'got %d'.format([self.count])`";

/// A list or map that repeats a rule, and the most entries that it may have.
type Collection<'s> = (Shape<'s>, Option<u64>);

/// The expressions of one schema that are within their own limit.
#[derive(Default)]
pub struct Budget<'n> {
    charges: Vec<(u64, Node<'n>)>,
    severity: Option<Severity>,
}

impl<'n> Budget<'n> {
    pub fn charge<'s>(
        &mut self,
        expression: Node<'n>,
        compiled: &Compiled<'_, 's>,
        scope: Scope<'s>,
        collections: &[Collection<'s>],
        findings: &mut Findings,
    ) {
        let severity = *self.severity.insert(severity(scope.release));
        let cost = Cost { compiled, shape: scope.shape, collections };
        let total = cost.supposing(&[]);
        if total <= EXPRESSION_LIMIT {
            return self.charges.push((total, expression));
        }
        let message = format!(
            "{} may cost {} what the server allows",
            expression.name(),
            times(total, EXPRESSION_LIMIT)
        );
        let finding = Finding::new(severity, Rule::InvalidCel, expression, message);
        findings.push(cost.explain(finding, expression, total));
    }

    pub fn check_total(&mut self, root: Node, findings: &mut Findings) {
        let total = self.charges.iter().map(|(cost, _)| *cost).fold(0, u64::saturating_add);
        let Some(severity) = self.severity.filter(|_| total > SCHEMA_LIMIT) else { return };
        let message = format!(
            "the schema's rules together may cost {} what the server allows",
            times(total, SCHEMA_LIMIT)
        );
        let mut finding = Finding::new(severity, Rule::InvalidCel, Place::key(root), message).help(
            "add or lower `maxItems`, `maxLength` and `maxProperties` where these rules read",
        );
        self.charges.sort_by_key(|(cost, _)| Reverse(*cost));
        for (cost, expression) in self.charges.iter().take(SHOWN) {
            finding = finding
                .related(*expression, format!("{}% of the budget", cost * 100 / SCHEMA_LIMIT));
        }
        findings.push(finding);
    }
}

fn severity(release: Release) -> Severity {
    if release.since(EXACT_SINCE) { Severity::Error } else { Severity::Warning }
}

fn times(cost: u64, limit: u64) -> String {
    match cost as f64 / limit as f64 {
        factor if factor > 100.0 => "over 100 times".into(),
        factor if factor < 1.5 => format!("{:.3} times", (factor * 1000.0).ceil() / 1000.0),
        factor => format!("{factor:.1} times"),
    }
}

struct Cost<'a, 'e, 's> {
    compiled: &'a Compiled<'e, 's>,
    shape: Shape<'s>,
    collections: &'a [Collection<'s>],
}

impl<'s> Cost<'_, '_, 's> {
    /// The cost of all evaluations in one object, if the values in `tiny` had size 1.
    fn supposing(&self, tiny: &[Shape<'s>]) -> u64 {
        let runs = self.collections.iter().try_fold(1, |runs: u64, (collection, most)| {
            let is_tiny = tiny.iter().any(|tiny| tiny.is(*collection));
            Some(runs.saturating_mul(if is_tiny { 1 } else { (*most)? }))
        });
        let each = self.compiled.estimate(tiny).cost;
        each.saturating_mul(runs.unwrap_or_else(|| self.shape.max_occurrences()))
    }

    /// Every value whose bound goes into the cost.
    fn suspects(&self) -> Vec<Shape<'s>> {
        let mut suspects: Vec<Shape> = Vec::new();
        let around = self.collections.iter().map(|(collection, _)| *collection);
        for shape in around.chain(self.compiled.estimate(&[]).measured) {
            let is_new = || !suspects.iter().any(|known| known.is(shape));
            if suspects.len() < MAX_SUSPECTS && shape.bound().is_some() && is_new() {
                suspects.push(shape);
            }
        }
        suspects
    }

    /// Names the bounds that matter: each is costly alone, or halves the cost when it is tight.
    fn explain(&self, mut finding: Finding, expression: Node, total: u64) -> Finding {
        let suspects = self.suspects();
        let floor = self.supposing(&suspects);
        if floor > EXPRESSION_LIMIT {
            let is_message = expression.key() == "messageExpression";
            return finding.help(if is_message { MESSAGE_ADVICE } else { ADVICE }).note(
                "no bound in the schema helps: the server assumes the worst of a value whose size \
                 it cannot trace, such as `string(number)`, `self.?field` or an item of `split`",
            );
        }
        let noticeable = (total / 100).min(EXPRESSION_LIMIT / 100).max(floor.saturating_mul(2));
        let matters = |shape: &Shape<'s>| {
            let others: Vec<_> =
                suspects.iter().copied().filter(|other| !other.is(*shape)).collect();
            self.supposing(&others) >= noticeable || self.supposing(&[*shape]) <= total / 2
        };
        let is_unbounded = |shape: &Shape| matches!(shape.bound(), Some((_, None)));
        let (unbounded, bounded): (Vec<_>, Vec<_>) =
            suspects.iter().copied().filter(matters).partition(is_unbounded);
        let (verb, culprits) =
            if unbounded.is_empty() { ("lower", bounded) } else { ("add", unbounded) };
        let mut keywords = Vec::new();
        for shape in culprits.into_iter().take(SHOWN) {
            let (Some((keyword, _)), Some(location)) = (shape.bound(), shape.location()) else {
                continue;
            };
            let key = location.source.text.get(location.span.range()).unwrap_or_default();
            keywords.push(format!("`{keyword}` in `{key}`"));
            finding = finding.related(location, format!("{verb} `{keyword}` here"));
        }
        finding.help(if keywords.is_empty() {
            ADVICE.into()
        } else {
            format!("{verb} {}", listed(keywords, "and"))
        })
    }
}
