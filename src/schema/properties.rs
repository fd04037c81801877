//! An object's declared fields, laid out for the lookup that every key of every manifest makes.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Schema;

/// Above this many fields, a hash table is cheaper than a search.
const SEARCHED: usize = 48;

/// In the order written. A search compares the ends of names, and so rarely reads their text.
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
    ends: [u64; 2],
    name: Range<u32>,
    schema: Arc<Schema>,
}

impl Properties {
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Arc<Schema>> {
        self.get_bytes(name.as_bytes())
    }

    #[inline]
    pub(super) fn get_bytes(&self, name: &[u8]) -> Option<&Arc<Schema>> {
        if self.entries.is_empty() { None } else { self.search(name) }
    }

    fn search(&self, name: &[u8]) -> Option<&Arc<Schema>> {
        if name.len() > size_of::<[u64; 2]>() || self.index.is_some() {
            return self.search_by_text(name);
        }
        let [head, tail] = ends(name);
        let is_wanted = |entry: &&Entry| {
            entry.ends[0] == head && entry.ends[1] == tail && entry.name().len() == name.len()
        };
        self.entries.iter().find(is_wanted).map(|entry| &entry.schema)
    }

    #[inline(never)]
    fn search_by_text(&self, name: &[u8]) -> Option<&Arc<Schema>> {
        if let Some(index) = &self.index {
            return Some(&self.entries[*index.0.get(name)?].schema);
        }
        let (wanted, names) = (ends(name), self.names.as_bytes());
        let is_wanted = |entry: &&Entry| entry.ends == wanted && names[entry.name()] == *name;
        self.entries.iter().find(is_wanted).map(|entry| &entry.schema)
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

/// A name's first and last bytes. Together with its length, they identify a name of up to 16 bytes.
#[inline(always)]
fn ends(name: &[u8]) -> [u64; 2] {
    if let (Some(head), Some(tail)) = (name.first_chunk(), name.last_chunk()) {
        [u64::from_le_bytes(*head), u64::from_le_bytes(*tail)]
    } else if let (Some(head), Some(tail)) = (name.first_chunk(), name.last_chunk()) {
        [u32::from_le_bytes(*head).into(), u32::from_le_bytes(*tail).into()]
    } else {
        [name.iter().fold(0, |all, byte| all << 8 | u64::from(*byte)), 0]
    }
}

impl FromIterator<(Box<str>, Arc<Schema>)> for Properties {
    fn from_iter<I: IntoIterator<Item = (Box<str>, Arc<Schema>)>>(fields: I) -> Self {
        let mut names = String::new();
        let entry = |(name, schema): (Box<str>, Arc<Schema>)| {
            let start = names.len() as u32;
            names.push_str(&name);
            Entry { ends: ends(name.as_bytes()), name: start..names.len() as u32, schema }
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
    fn every_byte_of_a_name_counts() {
        for length in 0..20 {
            let name = "a".repeat(length);
            let properties = Properties::from_iter([(name.as_str().into(), Arc::default())]);
            assert!(
                properties.get(&name).is_some() && properties.get(&format!("{name}a")).is_none()
            );
            for position in 0..length {
                let other = format!("{}b{}", &name[..position], &name[position + 1..]);
                assert!(properties.get(&other).is_none(), "{other}");
            }
        }
    }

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
