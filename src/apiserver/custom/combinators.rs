//! Plain words for a value that fails `allOf`, `anyOf`, `oneOf` or `not`.

use std::sync::Arc;

use super::limits::show_entry;
use super::references;
use super::validate::{Mode, Validator};
use crate::finding::{Finding, Place, Rule};
use crate::schema::{Constraints, Schema, Type, Violation};
use crate::text::{code, listed};
use crate::tree::{Node, Style};

impl Validator<'_> {
    pub(super) fn combinator(
        &mut self,
        node: Node,
        schema: &Schema,
        constraints: &Constraints,
        combinator: Violation,
    ) {
        let branches = constraints.branches(combinator);
        if combinator == Violation::AllOf {
            return branches.iter().for_each(|branch| self.value(node, branch, Mode::Branch));
        }
        let tests_only_keys = branches.iter().all(|branch| branch.tests_only_keys());
        // The verdict may rest on a placeholder, or on a guess at a misspelled key.
        if node.holds_opaque() && (!tests_only_keys || node.fields().any(is_corrected)) {
            return;
        }
        let failure = Failure { node, schema, combinator, branches };
        let passed: Vec<_> = branches
            .iter()
            .map(|branch| &**branch)
            .filter(|b| self.evaluator.accepts(node, b))
            .collect();
        match passed.as_slice() {
            [] => self.none_passed(failure),
            [refused] if combinator == Violation::Not => {
                self.findings.push(failure.refused(refused))
            }
            several => {
                let keys = several.iter().flat_map(|branch| required_keys(branch));
                let finding = self.conflict(failure, keys).unwrap_or_else(|| failure.ambiguous());
                self.findings.push(finding);
            }
        }
    }

    fn none_passed(&mut self, failure: Failure) {
        let Failure { node, branches, .. } = failure;
        let typed = || branches.iter().map(|branch| &**branch).filter(|b| b.takes_type_of(node));
        let lacks = |key: &str| node.is_map() && node.get(key).is_none();
        // The branches that the author seems to have meant, since their keys are all there.
        let meant: Vec<_> = typed().filter(|branch| !required_keys(branch).any(lacks)).collect();
        let clashing = meant.iter().filter(|branch| !branch.required.is_empty());
        let clashing = clashing.filter(|branch| branch.tests_only_keys());
        let keys = clashing.flat_map(|branch| required_keys(branch).chain(excluded_keys(branch)));
        if let Some(finding) = self.conflict(failure, keys) {
            return self.findings.push(finding);
        }
        // A branch that only excludes keys is the way of setting none, which the author did not take.
        let is_way_out = |branch: &Schema| branch.required.is_empty() && branch.tests_only_keys();
        let meant: Vec<_> = meant.into_iter().filter(|branch| !is_way_out(branch)).collect();
        let chosen: Vec<_> = meant.iter().filter(|b| self.passes_enums(node, b)).collect();
        match (meant.as_slice(), chosen.as_slice()) {
            (&[only], _) | (_, &[&only]) => self.value(node, only, Mode::Branch),
            ([], _) if node.is_map() && typed().any(|branch| !branch.required.is_empty()) => {
                self.incomplete(failure, typed().filter(|b| !b.required.is_empty()).collect());
            }
            _ => self.findings.push(failure.mismatch()),
        }
    }

    /// Whether the fields that tell a union's members apart, such as `type`, select this branch.
    fn passes_enums(&self, node: Node, branch: &Schema) -> bool {
        let has_enum =
            |field: &Schema| field.constraints.as_ref().is_some_and(|c| !c.allowed.is_empty());
        let selectors = branch.properties.iter().filter(|(_, field)| has_enum(field));
        selectors
            .into_iter()
            .all(|(key, field)| node.get(key).is_none_or(|v| self.evaluator.accepts(v, field)))
    }

    /// The finding where two or more of `keys` are set.
    fn conflict<'k>(
        &self,
        failure: Failure,
        keys: impl Iterator<Item = &'k str>,
    ) -> Option<Finding> {
        let Failure { node, schema, .. } = failure;
        let mut set: Vec<_> = keys.filter_map(|key| node.get(key)).collect();
        set.sort_by_key(|field| (field.style() == Style::Supplied, field.span(), field.key()));
        set.dedup_by_key(|field| field.id());
        // A key that every branch asks for is no part of the choice.
        let is_common =
            |key| failure.branches.iter().all(|b| required_keys(b).any(|own| own == key));
        set.retain(|field| !is_common(field.key()));
        let find = |key| set.iter().copied().find(|field| field.key() == key);
        let finding = match (find("external"), &schema.facts().reference) {
            (Some(external), Some(_)) => {
                let other =
                    ["name", "namespace", "kind", "apiVersion"].into_iter().find_map(find)?;
                let target = references::target(node, schema, self.kind, self.cluster);
                references::conflict(node, external, other, target)
            }
            _ => too_many(node, &set, "keep only one")?,
        };
        Some(failure.cite(finding, "the CRD allows only one"))
    }

    fn incomplete(&mut self, failure: Failure, ways: Vec<&Schema>) {
        let Failure { node, schema, combinator, .. } = failure;
        let lacking = |way| required_keys(way).filter(|key| node.get(key).is_none());
        let is_reference = schema.facts().reference.is_some();
        let finding = if is_reference && node.get("name").is_none() {
            references::incomplete(node, references::target(node, schema, self.kind, self.cluster))
        } else {
            // Once `name` is written, `external` is no longer a way to finish a reference.
            let open =
                ways.iter().filter(|way| excluded_keys(way).all(|key| node.get(key).is_none()));
            let open: Vec<_> =
                if open.clone().next().is_some() { open.collect() } else { ways.iter().collect() };
            let mut choices: Vec<_> =
                open.iter().map(|way| listed(lacking(way).map(code), "and")).collect();
            choices.dedup();
            let separator =
                if choices.iter().any(|choice| choice.contains(" and ")) { "; or " } else { "" };
            let words = match separator {
                "" => listed(choices.clone(), "or"),
                _ => choices.join(separator),
            };
            let help = match (choices.len(), combinator) {
                (1, _) => format!("add {words}"),
                (_, Violation::OneOf) => format!("set exactly one of {words}"),
                _ => format!("set at least one of {words}"),
            };
            let rule = if is_reference { Rule::RefIncomplete } else { Rule::MissingField };
            Finding::error(rule, node, format!("{} needs {words}", node.name())).help(help)
        };
        let keys: Vec<_> = ways.iter().flat_map(|way| lacking(way)).collect();
        self.push_unless_filled(failure.cite(finding, "the CRD asks for one"), node, &keys);
    }
}

/// A value, and the combinator that it fails.
#[derive(Clone, Copy)]
struct Failure<'a> {
    node: Node<'a>,
    schema: &'a Schema,
    combinator: Violation,
    branches: &'a [Arc<Schema>],
}

impl Failure<'_> {
    fn cite(self, finding: Finding, label: &str) -> Finding {
        finding.constraint(self.schema.location_of(self.combinator.keyword()), label)
    }

    /// The value passes what a `not` holds.
    fn refused(self, branch: &Schema) -> Finding {
        let node = self.node;
        let all: Vec<_> = required_keys(branch).filter_map(|key| node.get(key)).collect();
        let any = alternatives(branch).flat_map(required_keys).find_map(|key| node.get(key));
        let finding = match all.first().copied().or(any) {
            Some(field) if branch.tests_only_keys() => too_many(node, &all, "remove one")
                .unwrap_or_else(|| {
                    let message = format!("{} cannot be set in {}", field.name(), node.name());
                    Finding::error(Rule::ForbiddenField, Place::key(field), message)
                        .help("remove it")
                }),
            _ => {
                let what = if node.children().len() > 0 { "as it is".into() } else { node.show() };
                let help = demand(branch).map(|what| format!("use anything but {what}"));
                Finding::error(
                    Rule::InvalidValue,
                    node,
                    format!("{} cannot be {what}", node.name()),
                )
                .help(help.unwrap_or_else(|| "change it".into()))
            }
        };
        self.cite(finding, "the schema rules it out")
    }

    fn ambiguous(self) -> Finding {
        let message =
            format!("{} fits several of its forms, and may fit only one", self.node.name());
        let finding = Finding::error(Rule::InvalidValue, self.node, message);
        self.cite(finding.help(self.forms_help("exactly one of")), "the schema lists the forms")
    }

    fn mismatch(self) -> Finding {
        let node = self.node;
        let typed = || self.branches.iter().filter(|branch| branch.takes_type_of(node));
        let has_shape = |branch: &Arc<Schema>| {
            branch.format.is_some()
                || branch.constraints.as_ref().is_some_and(|c| c.pattern.is_some())
        };
        let rule = match typed().next() {
            None => Rule::TypeMismatch,
            Some(_) if typed().all(has_shape) => Rule::InvalidFormat,
            Some(_) => Rule::InvalidValue,
        };
        let message = match node.children().len() {
            0 => format!("{} cannot be {}", node.name(), node.show()),
            _ => format!("{} fits none of the forms that it may have", node.name()),
        };
        let finding = Finding::error(rule, node, message).help(self.forms_help("one of"));
        self.cite(finding, "the schema lists the forms")
    }

    fn forms_help(self, quantity: &str) -> String {
        let forms: Option<Vec<_>> = self.branches.iter().map(|branch| demand(branch)).collect();
        match forms {
            Some(forms) => format!("make it {quantity} these: {}", forms.join("; ")),
            None => format!("make it fit {quantity} the schema's forms"),
        }
    }
}

fn too_many(map: Node, set: &[Node], help: &str) -> Option<Finding> {
    let (last, earlier) = set.split_last().filter(|(_, earlier)| !earlier.is_empty())?;
    let name = |field: &Node| match field.style() {
        Style::Supplied => format!("{} (by default)", field.name()),
        _ => field.name(),
    };
    let both = if earlier.len() == 1 { "both " } else { "" };
    let message = format!("{} sets {both}{}", map.name(), listed(set.iter().map(name), "and"));
    let finding = Finding::error(Rule::ConflictingFields, Place::key(*last), message).help(help);
    Some(
        earlier
            .iter()
            .fold(finding, |finding, field| finding.related(Place::key(*field), "also set here")),
    )
}

/// Whether decoding gave a misspelled key another name.
fn is_corrected(field: Node) -> bool {
    let written = field.key_span().map(|_| field.raw_key());
    field.is_opaque()
        && written.is_none_or(|written| written.trim_matches(['"', '\'']) != field.key())
}

fn required_keys(branch: &Schema) -> impl Iterator<Item = &str> {
    branch.required.iter().map(|key| &**key)
}

fn alternatives(branch: &Schema) -> impl Iterator<Item = &Schema> {
    branch.constraints.iter().flat_map(|inner| &inner.any_of).map(|schema| &**schema)
}

/// The keys that a branch's `not` names.
fn excluded_keys(branch: &Schema) -> impl Iterator<Item = &str> {
    let refused = branch.constraints.iter().flat_map(|inner| inner.not.as_deref());
    refused.flat_map(|refused| alternatives(refused).chain([refused])).flat_map(required_keys)
}

/// What a schema asks for, in a few words: "an IPv4 address".
pub(super) fn demand(schema: &Schema) -> Option<String> {
    let own = |schema: &Schema| {
        let limits = schema.constraints.as_deref();
        let values = limits.map(|limits| &limits.allowed).filter(|values| !values.is_empty());
        values
            .map(|values| listed(values.iter().map(show_entry), "or"))
            .or_else(|| Some(schema.known_format()?.noun.into()))
            .or_else(|| Some(format!("text that matches {}", code(limits?.pattern.as_ref()?))))
            .or_else(|| match (limits?.minimum, limits?.maximum) {
                (Some(min), Some(max)) => Some(format!("a number from {min} to {max}")),
                (Some(min), None) => Some(format!("a number from {min} up")),
                (None, max) => Some(format!("a number up to {}", max?)),
            })
    };
    let fields = || {
        let described = schema.properties.iter().filter(|_| schema.ty.is_none());
        let described: Vec<_> =
            described.filter_map(|(key, field)| Some((key, own(field)?))).collect();
        let others =
            required_keys(schema).filter(|key| described.iter().all(|(own, _)| own != key));
        let parts = described.iter().map(|(key, what)| format!("{} as {what}", code(key)));
        let parts = listed(parts.chain(others.map(code)), "and");
        (!parts.is_empty()).then(|| format!("a map that has {parts}"))
    };
    if schema.facts().reference.is_some() && schema.properties.get("name").is_some() {
        return Some("a `name` or an `external`".into());
    }
    own(schema).or_else(fields).or_else(|| schema.ty.map(Type::in_words).map(String::from))
}
