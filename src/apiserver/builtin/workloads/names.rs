//! Lists of named things, such as volumes, and references to them.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::Field;
use crate::text::{listed, nearest, quoted};
use crate::tree::Node;

/// Above this many items, an index is cheaper than a search for each reference.
const SEARCHED_ITEMS: usize = 16;
/// A help line looks no further than this, so that many bad references stay cheap.
const SUGGESTED_ITEMS: usize = 64;

/// The items of one or two lists, by name.
pub struct Names<'a> {
    lists: [Option<Field<'a>>; 2],
    index: Option<HashMap<&'a str, Field<'a>>>,
    /// Whether an item's name is missing or cannot be judged, so that it may be any.
    has_unknown_name: OnceCell<bool>,
}

impl<'a> Names<'a> {
    /// Where both lists have a name, the item of `first` wins.
    pub fn new(first: Option<Field<'a>>, second: Field<'a>) -> Self {
        let mut names =
            Self { lists: [first, Some(second)], index: None, has_unknown_name: OnceCell::new() };
        if first.map_or(0, Field::len) + second.len() > SEARCHED_ITEMS {
            let mut index = HashMap::default();
            for item in names.items() {
                index.entry(name_of(item).str()).or_insert(item);
            }
            names.index = Some(index);
        }
        names
    }

    pub fn of(list: Field<'a>) -> Self {
        Self::new(None, list)
    }

    pub fn items(&self) -> impl Iterator<Item = Field<'a>> + Clone + use<'a> {
        self.lists.into_iter().flatten().flat_map(Field::items)
    }

    pub fn find(&self, name: &str) -> Option<Field<'a>> {
        match &self.index {
            Some(index) => index.get(name).copied(),
            None => self.items().find(|item| name_of(*item).str() == name),
        }
    }

    /// The item that `reference` names. `noun` is what a report calls one: "volume".
    pub fn resolve(&self, reference: Field, noun: &str, rules: &mut Rules) -> Option<Field<'a>> {
        let found = self.find(reference.str());
        if found.is_none() {
            self.report_undefined(reference, reference.str(), noun, rules);
        }
        found
    }

    #[cold]
    pub fn report_undefined(&self, place: Field, name: &str, noun: &str, rules: &mut Rules) {
        let has_unknown_name = || {
            let is_opaque = |list: &Field| list.node().is_some_and(Node::is_opaque);
            self.lists.iter().flatten().any(is_opaque)
                || self.items().map(name_of).any(|name| !name.is_filled() || name.is_unknown())
        };
        if *self.has_unknown_name.get_or_init(has_unknown_name) {
            return;
        }
        let names = self.items().take(SUGGESTED_ITEMS).map(name_of).filter(|name| name.is_filled());
        let [_, Some(list)] = self.lists else { return };
        let message = format!("no {noun} is named {}", quoted(name));
        let finding = Finding::error(Rule::UndefinedName, place, message);
        let meant = nearest(name, names.clone().map(Field::str))
            .and_then(|meant| names.clone().find(|name| name.str() == meant.word));
        rules.push(match meant {
            Some(meant) => finding
                .help(format!("did you mean {}?", meant.show()))
                .related(meant, "the nearest name"),
            None if names.clone().next().is_some() => {
                let choices = listed(names.map(Field::show), "or");
                let finding = finding.help(format!("use {choices}, or add it to {}", list.name()));
                if list.is_filled() { finding.related(list, "not in this list") } else { finding }
            }
            None => finding.help(format!("add it to {}", list.name())),
        });
    }
}

/// A claim template keeps its name in its metadata.
fn name_of(item: Field) -> Field {
    let name = item.get("name");
    if name.is_set() {
        name
    } else {
        item.get("metadata").present().map_or(name, |metadata| metadata.get("name"))
    }
}
