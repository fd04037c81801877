//! A finding in a built object lies where its value was last written. This adds the base's
//! line, and holds back a fix that another layer depends on.

use std::path::PathBuf;

use foldhash::HashSet;

use super::object::ObjectChecker;
use crate::deploy::Unit;
use crate::deploy::discover::Role;
use crate::finding::{Finding, Location, Related, Rule};
use crate::run::index::Index;
use crate::source::paths;
use crate::tree::{Document, Node};

/// `written` is the object as it stands in its own file.
pub fn place(finding: &mut Finding, written: &Document, checker: ObjectChecker) {
    let (root, source) = (written.root(), &finding.location.source);
    if source.is_rendered || source.path == root.source().path {
        return;
    }
    let path = finding.path.as_deref().unwrap_or_default();
    let before = field_at(root, path);
    if let Some(name) = before
        && finding.rule == Rule::InvalidName
        && path == "metadata.name"
    {
        // A prefix cannot mend most bad names, so then the name is the line to change.
        let place = Location::of_value(name);
        let is_same_flaw = |own: &Finding| own.rule == finding.rule && own.location == place;
        if checker.check_alone(written.clone()).iter().any(is_same_flaw) && is_added_to(finding) {
            let overlay = std::mem::replace(&mut finding.location, place);
            finding.related.push(related(overlay, "an overlay adds this"));
            return;
        }
    }
    let base = match before {
        Some(value) => related(Location::of_value(value), "the base has this"),
        None => {
            let Some(name) = root.at(&["metadata", "name"]) else { return };
            related(Location::of_value(name), "it changes this object")
        }
    };
    if finding.related.iter().all(|known| known.location != base.location) {
        finding.related.push(base);
    }
}

/// A patch in another file may name the misspelled key, and would then fail or stop applying.
pub fn vet_rename(finding: &mut Finding, index: &Index, unit: Option<&Unit>) {
    let Some(fix) =
        finding.fix.as_mut().filter(|fix| fix.is_safe && finding.rule == Rule::UnknownField)
    else {
        return;
    };
    let (graph, own) = (index.graph(), paths::absolute(&fix.source.path));
    let mut seen = HashSet::default();
    let layers = graph
        .reached_by([own.as_path()])
        .into_iter()
        .flat_map(|layer| graph.add_below(layer, &mut seen));
    let key = finding.location.text();
    let mentions_key = |path: &PathBuf| {
        *path != own
            && index.text(path).is_some_and(|source| {
                source.text.split(|c: char| !c.is_alphanumeric()).any(|word| word == key)
            })
    };
    let mut definitions = unit
        .filter(|unit| unit.changes_objects())
        .into_iter()
        .flat_map(|unit| unit.definition.sources());
    if let Some(source) = definitions.find(|source| mentions_key(&paths::absolute(&source.path))) {
        fix.is_safe = false;
        return finding.notes.push(format!(
            "{} may refer to this key; change both together",
            source.path.display()
        ));
    }
    for layer in layers {
        let settings =
            layer.files.iter().filter(|(_, role)| *role == Role::Setting).map(|(path, _)| path);
        if settings.chain([&layer.path]).any(mentions_key) {
            fix.is_safe = false;
            finding.notes.push(format!(
                "{} may refer to this key; change both together",
                layer.source.path.display()
            ));
            return;
        }
    }
}

/// Whether the finding lies on a prefix or a suffix, and not on a name that a patch gives.
fn is_added_to(finding: &Finding) -> bool {
    let Location { source, span } = &finding.location;
    let before = source.text[..span.start as usize].trim_end_matches([' ', ':', '"', '\'']);
    let key = before
        .rsplit(|c: char| !c.is_ascii_alphabetic())
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    key.ends_with("prefix") || key.ends_with("suffix")
}

fn related(location: Location, message: &str) -> Related {
    Related { location, message: message.into(), is_constraint: false }
}

/// A patch may reorder a list, so a path is followed only through maps.
fn field_at<'a>(map: Node<'a>, path: &str) -> Option<Node<'a>> {
    map.fields().find_map(|field| match path.strip_prefix(&field.path())? {
        "" => Some(field),
        rest if rest.starts_with(['.', '[']) => field_at(field, path),
        _ => None,
    })
}
