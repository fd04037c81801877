//! Places the findings on values that Flux has filled in: a bad value where it is set, and an undefined
//! variable or a changed type where it is used.

use super::object::ObjectChecker;

use crate::deploy::flux::{Filled, Substituted, Substitutions};
use crate::finding::{Finding, Findings, Location, Related, Rule};
use crate::text::code;
use crate::tree::{Document, Edit, Node};

/// Where one of these in a variable's place mends a value, the fault is the variable's.
const HARMLESS: [&str; 2] = ["a", "1"];

pub fn explain(
    findings: &mut Findings,
    substitutions: &Substitutions,
    object: &Document,
    checker: ObjectChecker,
) {
    for finding in findings.iter_mut() {
        match substitutions.values.get(&finding.location) {
            Some(Substituted::Left(reason)) => {
                finding.notes.push((*reason).into());
                finding.help =
                    Some("have Flux fill the variable in, or write the value out".into());
                finding.fix = None;
            }
            Some(Substituted::Filled(filled)) => blame(finding, filled, object, checker),
            None => {}
        }
        // The other side of a mismatch may be a guess too.
        let places = finding.related.iter().map(|related| &related.location);
        let is_unsure = |place| match substitutions.values.get(place) {
            Some(Substituted::Filled(filled)) => {
                filled.set.iter().any(|(_, it)| it.may_be_overridden)
            }
            _ => false,
        };
        if places.chain([&finding.location]).any(is_unsure) {
            finding.downgrade("a later entry of `substituteFrom`, whose keys are not known, may set the variable anew");
        }
    }
}

fn blame(finding: &mut Finding, filled: &Filled, object: &Document, checker: ObjectChecker) {
    finding.fix = None;
    if let Some(name) = filled.undefined.first() {
        finding.notes.push(format!(
            "the variable {} is not set, so Flux puts nothing in its place",
            code(name)
        ));
        finding.help = filled.advice.clone();
        return;
    }
    if finding.rule == Rule::TypeMismatch && !filled.is_still_string {
        finding.notes.push("Flux substitutes in YAML that it has printed anew, so quotes around a variable are lost".into());
        finding.help = Some(
            "to keep it a string, put the quotes in the variable's value, as in `'\"80\"'`".into(),
        );
    } else if let [(name, variable)] = &filled.set[..]
        && (filled.is_whole
            || finding.rule == Rule::ImmutableField
            || is_due_to_value(finding, variable.value.as_deref(), object, checker))
    {
        let used = std::mem::replace(&mut finding.location, variable.place.clone());
        return finding.related.push(related(used, format!("{} is used here", code(name))));
    }
    for (name, variable) in &filled.set {
        finding
            .related
            .push(related(variable.place.clone(), format!("{} is set here", code(name))));
    }
}

fn is_due_to_value(
    finding: &Finding,
    value: Option<&str>,
    object: &Document,
    checker: ObjectChecker,
) -> bool {
    let Some(node) = written_at(object.root(), &finding.location) else { return false };
    let Some((text, value)) = node.as_str().zip(value).filter(|(_, value)| !value.is_empty())
    else {
        return true;
    };
    let is_mended_by = |harmless: &&str| {
        let mut mended = object.clone();
        mended.apply(vec![Edit::Replace(node.id(), text.replace(value, harmless).into())]);
        checker.check_alone(mended).iter().all(|other| other.location != finding.location)
    };
    HARMLESS.iter().any(is_mended_by)
}

fn written_at<'a>(node: Node<'a>, place: &Location) -> Option<Node<'a>> {
    if node.children().len() == 0 {
        return (node.span() == place.span && node.source().path == place.source.path)
            .then_some(node);
    }
    node.children().find_map(|child| written_at(child, place))
}

fn related(location: Location, message: String) -> Related {
    Related { location, message, is_constraint: false }
}
