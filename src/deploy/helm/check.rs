//! Holds a release's values to its chart's schemas, as Helm does before it renders.
//!
//! Upstream: pkg/chart/common/util/jsonschema.go in Helm.

use std::sync::Arc;

use foldhash::HashSet;

use super::coalesce::{self, Part};
use super::placement::showing_only;
use super::values::scalars;
use super::{ChartRef, Loaded, Release, ReleaseTool};
use crate::finding::{Finding, Location, Place, Rule, rename};
use crate::schema::json_schema::WholeSchema;
use crate::secrets::{self, Secrets};
use crate::text::{code, nearest};
use crate::tree::{Edit, Node};

/// Any value of a chart may end up in a Secret, and one with such a word in its path is likely to.
const SECRET_WORDS: [&str; 9] =
    ["pass", "pwd", "secret", "token", "credential", "key", "auth", "dsn", "private"];

/// How far a release's values could be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Whole,
    /// A schema cannot be used, or refers to a document that is not at hand.
    PartOfSchema,
    /// The chart has no schema.
    Spelling,
}

pub fn check_values(release: &Release, loaded: &Loaded) -> (Vec<Finding>, Extent) {
    let mut values = release.values.document.clone();
    let (mut findings, mut extent) = (release.values.findings.clone(), Extent::Whole);
    let mut given = HashSet::default();
    add_places(release.values.document.root(), &mut given);
    for part in coalesce::coalesce(&mut values, &loaded.chart) {
        if let Some(error) = &part.chart.syntax_error {
            findings.push(error.clone());
            continue;
        }
        let Some(own) = coalesce::at(&values, &part.keys) else { continue };
        let found = match part.chart.schema().filter(|_| !release.skips_schema) {
            Some(Ok(schema)) => {
                extent = extent.max(if schema.is_partial {
                    Extent::PartOfSchema
                } else {
                    Extent::Whole
                });
                check_either_way(schema, own, &part.keys, &given)
            }
            unusable => {
                if unusable.is_some() {
                    extent = extent.max(Extent::PartOfSchema);
                } else if part.keys.is_empty()
                    && loaded.chart.subcharts.iter().all(|it| it.schema().is_none())
                {
                    extent = Extent::Spelling;
                }
                misspelled_keys(&part, release)
            }
        };
        findings.extend(
            found.into_iter().filter_map(|finding| placed(finding, &given, release, &part)),
        );
    }
    for finding in &mut findings {
        // With no tree, nothing tells a password from another value.
        if finding.rule == Rule::YamlSyntax {
            hide_quoted_values(finding);
        }
        secrets::hide_values(finding, release.values.secrets.iter().map(String::as_str));
    }
    (findings.into_iter().map(|finding| release.own(finding)).collect(), extent)
}

/// Some versions of Helm keep a default that is null, and some drop it. A key that is required fails in both.
fn check_either_way(
    schema: &WholeSchema,
    values: Node,
    keys: &[String],
    given: &HashSet<Location>,
) -> Vec<Finding> {
    let mut findings = schema.check(values);
    let is_null_default = |place: &Location| !given.contains(place);
    let refused: HashSet<_> = findings
        .iter()
        .filter(|it| it.rule == Rule::TypeMismatch && is_null_default(&it.location))
        .map(|it| it.path.clone())
        .collect();
    if !refused.is_empty() {
        let mut without = values.document().clone();
        let nulls = scalars(values)
            .into_iter()
            .filter(|it| it.is_null() && is_null_default(&Location::of_value(*it)));
        without.apply(nulls.map(|null| Edit::Remove(null.id())).collect());
        let missing = coalesce::at(&without, keys).map(|it| schema.check(it));
        findings.extend(
            missing
                .into_iter()
                .flatten()
                .filter(|it| it.rule == Rule::MissingField && refused.contains(&it.path)),
        );
    }
    findings
}

fn hide_quoted_values(finding: &mut Finding) {
    Arc::make_mut(&mut finding.location.source).feeds_secret = true;
    if let Some(redacted) = Secrets::default().redacted(finding) {
        *finding = redacted;
    }
}

fn add_places(holder: Node, places: &mut HashSet<Location>) {
    for node in holder.children() {
        places.extend([Location::of_key(node), Location::of_value(node)]);
        add_places(node, places);
    }
}

/// A finding on a default is for the release to mend, by giving a value.
fn placed(
    mut finding: Finding,
    given: &HashSet<Location>,
    release: &Release,
    part: &Part,
) -> Option<Finding> {
    let is_given = given.contains(&finding.location);
    let is_open = release.values.is_open || part.is_unsure || part.chart.has_further_defaults;
    let path = finding.path.take().unwrap_or_default();
    if is_open && (!is_given || finding.rule == Rule::MissingField) {
        return None;
    }
    let has_login =
        finding.location.text().split_once("://").is_some_and(|(_, rest)| rest.contains('@'));
    if has_login || SECRET_WORDS.iter().any(|word| path.to_ascii_lowercase().contains(word)) {
        hide_quoted_values(&mut finding);
    }
    if is_given {
        if !finding.location.source.feeds_secret {
            finding.location = showing_only(finding.location.clone());
        }
    } else if matches!(finding.rule, Rule::UnknownField | Rule::TypeMismatch) {
        // Helm's versions differ in what they do with a default that is null, and with `global`.
        return None;
    } else {
        (finding.location, finding.fix) = (release.place.clone(), None);
        finding.notes.push(format!("the release does not set {}", code(&path)));
    }
    let prefix = if release.tool == ReleaseTool::Flux { "spec.values" } else { "values" };
    finding.path = Some(format!(
        "{prefix}{}{path}",
        if path.starts_with('[') || path.is_empty() { "" } else { "." }
    ));
    if part.is_unsure {
        finding
            .downgrade("values that are not known may switch this chart off, or change its values");
    } else if matches!(&release.chart, ChartRef::Remote(chart) if chart.is_floating())
        && matches!(finding.rule, Rule::UnknownField | Rule::InvalidEnumValue)
    {
        finding.downgrade("the release takes the newest version in a range, which may be later than the pinned one");
    }
    finding.notes.push(format!(
        "checked against the chart {} {}",
        code(&part.chart.name),
        part.chart.version()
    ));
    Some(finding)
}

/// With no schema, a chart passes over a key that it does not know.
fn misspelled_keys(part: &Part, release: &Release) -> Vec<Finding> {
    let (Some(given), Some(defaults)) =
        (coalesce::at(&release.values.document, &part.keys), &part.chart.defaults)
    else {
        return Vec::new();
    };
    // A chart shows its optional keys in comments.
    let words =
        defaults.source().text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
    let mut known: HashSet<_> = words.collect();
    known.extend(
        part.chart.subcharts.iter().map(|it| it.name.as_str()).chain(["global", "tags", "enabled"]),
    );
    known.extend(
        part.chart.dependencies().filter_map(|it| it.str_at(&["alias"]).or(it.str_at(&["name"]))),
    );
    let mut findings = Vec::new();
    add_misspelled(given, defaults.root(), &known, &mut findings);
    findings
}

fn add_misspelled(given: Node, defaults: Node, known: &HashSet<&str>, findings: &mut Vec<Finding>) {
    for field in given.fields() {
        if let Some(default) = defaults.get(field.key()) {
            add_misspelled(field, default, known, findings);
            continue;
        }
        let unset = defaults.fields().map(Node::key).filter(|key| given.get(key).is_none());
        let is_word = !known.contains(field.key())
            && field.key().chars().all(|c| c.is_ascii_alphabetic() || c == '_' || c == '-');
        if let Some(near) = nearest(field.key(), unset).filter(|_| is_word) {
            let message = format!(
                "the chart has no default for {}, and so may never read it",
                code(field.key())
            );
            let finding = Finding::warning(Rule::UnknownField, Place::key(field), message);
            findings.push(
                finding
                    .help(format!("did you mean {}?", code(near.word)))
                    .fix(rename(field, near.word, false)),
            );
        }
    }
}
