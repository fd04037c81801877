//! An object's declared fields, laid out for the lookup that every key of every manifest makes.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Schema;
use crate::text::same_bytes;

/// Above this many fields, a hash table is cheaper than a search.
const SEARCHED: usize = 48;

/// In the order written. A run meets hundreds of schemas in turn, so the cost of a lookup is in
/// cache misses: the names share one string, and a search reads none but the one that it finds.
#[derive(Debug, Default)]
pub struct Properties {
    entries: Box<[Entry]>,
    names: Box<str>,
    index: Option<Box<Index>>,
}

#[derive(Debug)]
struct Index(HashMap<Box<[u8]>, usize>);

#[derive(Debug)]
struct Entry {
    sketch: u32,
    name: Range<u32>,
    schema: Arc<Schema>,
}

impl Properties {
    pub fn get(&self, name: &str) -> Option<&Arc<Schema>> {
        self.get_bytes(name.as_bytes())
    }

    pub(super) fn get_bytes(&self, name: &[u8]) -> Option<&Arc<Schema>> {
        if let Some(index) = &self.index {
            return Some(&self.entries[*index.0.get(name)?].schema);
        }
        let (wanted, names) = (sketch(name), self.names.as_bytes());
        for entry in &self.entries {
            if entry.sketch == wanted && same_bytes(&names[entry.name()], name) {
                return Some(&entry.schema);
            }
        }
        None
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<Schema>)> {
        self.entries.iter().map(|entry| (&self.names[entry.name()], &entry.schema))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(name, _)| name)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl Entry {
    fn name(&self) -> Range<usize> {
        self.name.start as usize..self.name.end as usize
    }
}

/// A name's length and three of its bytes, which tell nearly all siblings apart.
fn sketch(name: &[u8]) -> u32 {
    let byte = |index: usize| name.get(index).copied().unwrap_or_default();
    u32::from_le_bytes([
        name.len() as u8,
        byte(0),
        byte(name.len() / 2),
        byte(name.len().wrapping_sub(1)),
    ])
}

impl FromIterator<(Box<str>, Arc<Schema>)> for Properties {
    fn from_iter<I: IntoIterator<Item = (Box<str>, Arc<Schema>)>>(fields: I) -> Self {
        let mut names = String::new();
        let entry = |(name, schema): (Box<str>, Arc<Schema>)| {
            let start = names.len() as u32;
            names.push_str(&name);
            Entry { sketch: sketch(name.as_bytes()), name: start..names.len() as u32, schema }
        };
        let entries = fields.into_iter().map(entry).collect();
        let mut properties = Self { entries, names: names.into(), index: None };
        if properties.entries.len() > SEARCHED {
            properties.index = Some(Box::new(Index(
                properties.names().map(|name| name.as_bytes().into()).zip(0..).collect(),
            )));
        }
        properties
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_alike_are_told_apart() {
        for count in [3, SEARCHED + 1] {
            let fields = (0..count).map(|n| {
                (
                    format!("a{n:02}-middle-z").into(),
                    Arc::new(Schema { nullable: n == 2, ..Schema::default() }),
                )
            });
            let properties: Properties = fields.collect();
            assert_eq!(properties.get("a02-middle-z").map(|schema| schema.nullable), Some(true));
            assert!(properties.get("a99-middle-z").is_none() && properties.get("").is_none());
        }
    }
}
