//! LimitRange: the defaults and bounds of a namespace, for pods and claims.
//!
//! Upstream: plugin/pkg/admission/limitranger/admission.go.

use std::collections::BTreeMap;

use super::author::Author;
use super::held::Held;
use super::policies::Policies;
use super::review::Review;
use crate::apiserver::builtin::Totals;
use crate::apiserver::kind::Kind;
use crate::apiserver::stored::{self, Changes};
use crate::finding::{Finding, Location, Rule};
use crate::go::canonical_quantity::canonical;
use crate::go::quantity::Quantity;
use crate::object::{Field, Release};
use crate::text::code;
use crate::tree::{Document, Node};

/// A request or a limit that is judged, and the field that stands for it.
pub struct Amount<'a> {
    pub value: Option<Quantity>,
    pub field: Field<'a>,
}

fn items<'a>(range: &'a Held, of_type: &str) -> impl Iterator<Item = Field<'a>> {
    let items = Field::from(range.document.root()).at(&["spec", "limits"]).items();
    items.filter(move |item| item.get("type").str() == of_type)
}

/// Fills the gaps in a Pod's requests and limits, and gives the ranges that did.
pub fn set_defaults(object: &mut Document, kind: &Kind, policies: &Policies) -> Vec<Author> {
    let namespace = object.root().str_at(&["metadata", "namespace"]).unwrap_or_default();
    let ranges = policies.limit_ranges(namespace);
    let mut authors: Vec<Author> = Vec::new();
    if !kind.is("", "Pod") || ranges.is_empty() {
        return authors;
    }
    let mut defaults: BTreeMap<(&str, &str), Vec<(&Held, Node)>> = BTreeMap::new();
    for (range, item) in
        ranges.iter().flat_map(|range| items(range, "Container").map(move |it| (range, it)))
    {
        for (list, key) in [("limits", "default"), ("requests", "defaultRequest")] {
            for amount in item.get(key).node().into_iter().flat_map(Node::fields) {
                defaults.entry((list, amount.key())).or_default().push((range, amount));
            }
        }
    }
    Changes::make(object, |root, changes| {
        let containers = root.get("spec").into_iter().flat_map(stored::containers);
        for resources in containers.filter_map(|container| container.get("resources")) {
            for (&(list, name), offers) in
                defaults.iter().filter(|((list, name), _)| resources.at(&[list, name]).is_none())
            {
                let (range, amount) = offers[0];
                // Of several ranges, the server takes whichever it meets first.
                if offers.iter().any(|(_, other)| *other != amount) {
                    changes.hide(resources);
                }
                changes.copy(resources, &[list, name], amount);
                let author = range.author();
                if authors.iter().all(|known| known.name != author.name) {
                    authors.push(author);
                }
            }
        }
    });
    authors
}

pub fn validate(review: &Review, findings: &mut Vec<Finding>) {
    let spec = Field::from(review.object).get("spec");
    for range in review.policies.limit_ranges(review.namespace().unwrap_or_default()) {
        let mut bounds = Bounds { author: range.author(), findings };
        if review.kind.is("", "PersistentVolumeClaim") {
            let requests = spec.at(&["resources", "requests"]);
            for item in items(range, "PersistentVolumeClaim") {
                bounds.check_claim(item, requests);
            }
        } else if review.kind.is("", "Pod") && review.old.is_none() {
            for item in items(range, "Container") {
                for container in
                    spec.node().into_iter().flat_map(stored::containers).map(Field::from)
                {
                    let amount = |list, name| Amount::of(container.at(&["resources", list, name]));
                    bounds.check(
                        item,
                        &format!("container {}", code(container.get("name").str())),
                        &amount,
                    );
                }
            }
            for item in items(range, "Pod").filter(|_| !has_unknown_resources(spec)) {
                bounds.check(item, "the pod as a whole", &|list, name| {
                    Amount::of_pod(spec, list, name, review.release)
                });
            }
        }
    }
}

pub fn has_unknown_resources(spec: Field) -> bool {
    let containers = spec.node().into_iter().flat_map(stored::containers).map(Field::from);
    containers.chain([spec]).any(|holder| holder.get("resources").is_unknown())
}

impl<'a> Amount<'a> {
    pub fn of(field: Field<'a>) -> Self {
        Self { value: field.quantity(), field }
    }

    /// What the pod sets for itself, or else the most that its containers need at one time.
    pub fn of_pod(spec: Field<'a>, list: &'a str, name: &'a str, release: Release) -> Self {
        match spec.at(&["resources", list, name]).present() {
            Some(own) => Self::of(own),
            None => Self {
                value: Totals::of(spec, list, false, release).get(name),
                field: spec.get("containers"),
            },
        }
    }

    /// In the units that `like` is written in.
    pub fn show(&self, like: Field) -> String {
        match (self.field.node().and_then(Node::as_str), self.value) {
            (Some(written), _) => written.into(),
            (None, value) => canonical(value.unwrap_or(Quantity::ZERO), like.str()),
        }
    }
}

struct Bounds<'f> {
    author: Author,
    findings: &'f mut Vec<Finding>,
}

impl Bounds<'_> {
    fn check<'a>(
        &mut self,
        item: Field<'a>,
        holder: &str,
        amount: &dyn Fn(&'a str, &'a str) -> Amount<'a>,
    ) {
        for (key, first, second) in [("min", "requests", "limits"), ("max", "limits", "requests")] {
            for (name, bound) in item.get(key).entries() {
                let other = amount(second, name);
                if self.within(bound, holder, first, amount(first, name)) && other.value.is_some() {
                    self.within(bound, holder, second, other);
                }
            }
        }
        for (name, bound) in item.get("maxLimitRequestRatio").entries() {
            self.check_ratio(bound, holder, amount("requests", name), amount("limits", name));
        }
    }

    fn check_claim(&mut self, item: Field, requests: Field) {
        for (name, bound) in item.fields(["min", "max"]).into_iter().flat_map(Field::entries) {
            self.within(bound, "the claim", "requests", Amount::of(requests.get(name)));
        }
    }

    /// `bound` is an entry of `min` or `max`. Says whether the amount is there and respects it.
    fn within(&mut self, bound: Field, holder: &str, list: &str, amount: Amount) -> bool {
        let Some(limit) = bound.quantity() else { return true };
        let is_minimum = bound.parent().is_some_and(|map| map.key() == "min");
        let what = format!("{} {}", bound.name(), list.trim_end_matches('s'));
        let (side, extreme) = if is_minimum { ("below", "minimum") } else { ("above", "maximum") };
        let message = match amount.value {
            None => {
                format!("{holder} has no {what}, which the {extreme} of {} calls for", bound.str())
            }
            Some(value) if is_minimum && value < limit || !is_minimum && value > limit => {
                format!(
                    "the {what} of {holder} is {}, {side} the {extreme} of {}",
                    amount.show(bound),
                    bound.str()
                )
            }
            Some(_) => return true,
        };
        let help =
            format!("set it to {} or {}", bound.str(), if is_minimum { "more" } else { "less" });
        self.push(amount.field, bound, message, help);
        false
    }

    fn check_ratio(&mut self, bound: Field, holder: &str, request: Amount, limit: Amount) {
        let Some(most) = bound.quantity() else { return };
        let (name, ratio) = (bound.name(), most.to_f64());
        let positive =
            |amount: &Amount| amount.value.filter(|value| value.sign() > 0).map(Quantity::to_f64);
        let (field, message) = match (positive(&request), positive(&limit)) {
            (Some(requested), Some(allowed)) if allowed / requested <= ratio * (1.0 + 1e-12) => {
                return;
            }
            (Some(_), Some(_)) => (
                limit.field,
                format!("the {name} limit of {holder} is more than {ratio} times its request"),
            ),
            (None, _) => (
                request.field,
                format!("{holder} needs a {name} request, since its ratio to the limit is bounded"),
            ),
            (_, None) => (
                limit.field,
                format!("{holder} needs a {name} limit, since its ratio to the request is bounded"),
            ),
        };
        self.push(
            field,
            bound,
            message,
            format!("set both, with the limit at most {ratio} times the request"),
        );
    }

    fn push(&mut self, field: Field, bound: Field, message: String, help: String) {
        let source = format!("LimitRange {} sets this bound", code(&self.author.name));
        let mut finding = Finding::error(Rule::LimitRangeViolation, field, message)
            .help(help)
            .constraint(bound.node().map(Location::of_key), source);
        if field.node().is_some_and(|node| node.span().is_empty()) {
            finding = finding.note("the amount is not written here, and comes from a default");
        }
        if !bound.is_unknown() {
            self.findings.push(self.author.sign(finding, None));
        }
    }
}
