//! Moves a finding from rendered text to the value that caused it, or else to the template.

use std::path::Path;
use std::sync::Arc;

use super::values::{scalars, text_of};
use super::{Loaded, Release, Values};
use crate::deploy::render::{RenderedNode, chart_lines, node_at};
use crate::finding::{Finding, Findings, Location, Related, Rule};
use crate::secrets::{self, Secrets};
use crate::source::{Source, Span};
use crate::text::code;
use crate::tree::Node;
use crate::yaml;

/// A value shorter than this may lie in a rendered one by chance.
const TELLING: usize = 3;

/// What one rendered text was made from.
pub struct Origin {
    rendered: Arc<Source>,
    chart: Arc<Loaded>,
    values: Values,
    name: (String, Location),
    place: Location,
}

/// Another template may put the rest of a line of values in a Secret.
pub(super) fn showing_only(mut location: Location) -> Location {
    Arc::make_mut(&mut location.source).only_public = Some(location.span);
    location
}

impl Origin {
    pub(super) fn new(release: &Release, chart: Arc<Loaded>, rendered: Arc<Source>) -> Self {
        let name = (release.name.clone(), release.name_place.clone());
        Self { rendered, chart, values: release.values.clone(), name, place: release.place.clone() }
    }

    /// `earlier` is that of the same release in the base.
    pub fn relocate(&self, finding: &mut Finding, earlier: Option<&Self>) {
        if let Some(redacted) = Secrets::default().redacted(finding) {
            *finding = redacted;
        }
        finding.related.retain(|related| !related.location.source.is_rendered);
        if !Arc::ptr_eq(&finding.location.source, &self.rendered) {
            return;
        }
        let at = finding.location.span.start;
        let span = yaml::split(&self.rendered.text)
            .into_iter()
            .rfind(|span| span.start <= at)
            .unwrap_or_default();
        let object = yaml::parse(&self.rendered, span, &mut Findings::default());
        let node = object.as_ref().and_then(|it| node_at(it.root(), &finding.location));
        let spot = node.map(|node| RenderedNode {
            node,
            is_key: node.key_span() == Some(finding.location.span),
        });
        let template = spot.and_then(|spot| {
            chart_lines::origin(spot, &|inside| self.chart.text(Path::new(inside)))
        });
        let template = template.or_else(|| self.template_above(at));
        let value = spot.and_then(|spot| self.cause(spot, finding.rule, earlier));
        self.hide_secrets(finding, spot);
        if finding.rule == Rule::ImmutableField && self.may_differ_by_chance(finding, at) {
            finding.downgrade("the chart calls `lookup` or makes random values, so in a cluster this may not change");
        }
        let is_in_repository = |place: &Location| self.chart.is_in_repository(&place.source);
        finding.location =
            value.or(template.clone().filter(is_in_repository)).unwrap_or(self.place.clone());
        if node.is_some_and(secrets::touches) {
            Arc::make_mut(&mut finding.location.source).feeds_secret = true;
        }
        if let Some(location) = template.filter(|it| *it != finding.location && it.span.start > 0) {
            finding.related.push(Related {
                location,
                message: "the chart renders it here".into(),
                is_constraint: true,
            });
        }
        finding.fix = None;
        if finding.units.iter().all(|unit| unit.name != self.name.0) {
            finding.notes.push(format!("as the release {} renders it", code(&self.name.0)));
        }
    }

    /// A template can turn a Secret's value into anything, so only a copy of another value is shown.
    fn hide_secrets(&self, finding: &mut Finding, spot: Option<RenderedNode>) {
        let given = scalars(self.values.document.root()).into_iter();
        let hidden: Vec<_> = given.filter(|it| self.values.is_secret(*it)).map(text_of).collect();
        if hidden.is_empty() {
            return;
        }
        let is_public =
            |value: Node| !scalars(value).into_iter().any(|it| self.values.is_secret(it));
        if !spot.and_then(|spot| self.copied(spot)).is_some_and(is_public) {
            Arc::make_mut(&mut finding.location.source).feeds_secret = true;
            *finding = Secrets::default().redacted(finding).unwrap_or(finding.clone());
        }
        secrets::hide_values(finding, hidden.iter().map(String::as_str));
        let names = finding.resource.iter_mut().flat_map(|it| [&mut it.name, &mut it.namespace]);
        for name in names.chain(finding.units.iter_mut().map(|it| &mut it.object)).flatten() {
            if hidden.iter().any(|secret| secret.len() >= TELLING && name.contains(secret)) {
                *name = secrets::MASK.into();
            }
        }
    }

    /// A chart keeps a generated password by looking it up, often in a helper.
    fn may_differ_by_chance(&self, finding: &Finding, offset: u32) -> bool {
        let holds_data = finding
            .resource
            .as_ref()
            .is_some_and(|it| matches!(it.kind.as_str(), "Secret" | "ConfigMap"));
        let own = self.rendered.text.get(..offset as usize).and_then(chart_lines::template_above);
        let mut unsteady = self.chart.files.templates_with(&[
            "lookup ",
            "randAlpha",
            "randAscii",
            "randNumeric",
            "uuidv4",
        ]);
        unsteady.any(|template| holds_data || own.is_some_and(|own| template == Path::new(own)))
    }

    /// The first line of the template that Helm's comment above an offset names.
    fn template_above(&self, offset: u32) -> Option<Location> {
        let inside = chart_lines::template_above(self.rendered.text.get(..offset as usize)?)?;
        let template = self.chart.text(Path::new(inside))?;
        Some(Location::new(&template, Span::new(0, template.text.lines().next()?.len())))
    }

    fn cause(&self, spot: RenderedNode, rule: Rule, earlier: Option<&Self>) -> Option<Location> {
        if rule == Rule::ImmutableField
            && let Some(earlier) = earlier
        {
            let mut changed = Vec::new();
            add_changes(self.values.document.root(), earlier.values.document.root(), &mut changed);
            let rendered = spot.node.to_json().to_string();
            let shows = |it: &&Node| {
                scalars(**it)
                    .into_iter()
                    .map(text_of)
                    .chain([it.key().into()])
                    .any(|text| text.len() >= TELLING && rendered.contains(&text))
            };
            let exact = changed.iter().flat_map(|it| scalars(*it)).find(|it| *it == spot.node);
            let is_only_change =
                || changed.len() == 1 && self.chart.files.digest() == earlier.chart.files.digest();
            let likely =
                changed.iter().find(shows).or(changed.first().filter(|_| is_only_change()));
            return exact.or(likely.copied()).map(|value| showing_only(Location::of_value(value)));
        }
        self.copied(spot).map(|value| showing_only(spot.on(value))).or_else(|| self.part_of(spot))
    }

    /// The given value that a rendered one equals, with the most keys in common.
    fn copied(&self, spot: RenderedNode) -> Option<Node<'_>> {
        let (node, mut candidates) = (spot.node, Vec::new());
        let text = (node.children().len() == 0 && !node.is_map() && !node.is_list())
            .then(|| text_of(node));
        let is_copy = |value: Node| {
            value == node
                || text.is_some() && value.children().len() == 0 && text == Some(text_of(value))
        };
        add_matches(self.values.document.root(), &is_copy, &mut candidates);
        let shared = |value: &Node| {
            value
                .ancestors()
                .zip(node.ancestors())
                .take_while(|(one, other)| one.key() == other.key())
                .count()
        };
        let best = *candidates.iter().rev().max_by_key(|it| shared(it))?;
        let is_telling = !spot.is_key
            && node.as_bool().is_none()
            && text.as_ref().is_none_or(|it| it.len() >= TELLING);
        (shared(&best) > 0 && !best.key().is_empty() || is_telling).then_some(best)
    }

    /// The longest given string, or the release's name, that a rendered string holds.
    fn part_of(&self, spot: RenderedNode) -> Option<Location> {
        let text = spot.node.as_str().filter(|_| !spot.is_key)?;
        let given = scalars(self.values.document.root())
            .into_iter()
            .filter_map(|it| Some((it.as_str()?, Some(it))));
        let parts = given
            .chain([(self.name.0.as_str(), None)])
            .filter(|(part, _)| part.len() >= TELLING && text.contains(part));
        let (_, value) = parts.max_by_key(|(part, _)| part.len())?;
        Some(value.map_or(self.name.1.clone(), |it| showing_only(Location::of_value(it))))
    }
}

fn add_matches<'a>(holder: Node<'a>, is_match: &dyn Fn(Node) -> bool, found: &mut Vec<Node<'a>>) {
    for node in holder.children() {
        found.extend(is_match(node).then_some(node));
        add_matches(node, is_match, found);
    }
}

/// The values that are new or differ.
fn add_changes<'a>(now: Node<'a>, then: Node, changed: &mut Vec<Node<'a>>) {
    for (position, node) in now.children().enumerate() {
        let old = if now.is_map() { then.get(node.key()) } else { then.items().nth(position) };
        match old {
            Some(old) if old == node => {}
            Some(old) if node.children().len() > 0 && old.value() == node.value() => {
                add_changes(node, old, changed)
            }
            _ => changed.push(node),
        }
    }
}
