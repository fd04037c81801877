//! Merges the findings that say the same into one, which names the builds of all.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

use crate::finding::Finding;

/// For each finding, the position of the first one with its key.
pub struct Repeats(Vec<usize>);

impl Repeats {
    /// There is one key for each finding.
    pub fn among(keys: impl ExactSizeIterator<Item = impl Hash + Eq>) -> Self {
        let mut first_of = HashMap::with_capacity(keys.len());
        let first = |(position, key)| *first_of.entry(key).or_insert(position);
        Self(keys.enumerate().map(first).collect())
    }

    pub fn merge(self, findings: &mut Vec<Finding>) {
        let mut is_kept = vec![true; findings.len()];
        for (position, first) in self.0.into_iter().enumerate() {
            if position != first {
                let units = std::mem::take(&mut findings[position].units);
                findings[first].units.extend(units);
                is_kept[position] = false;
            }
        }
        let mut is_kept = is_kept.into_iter();
        findings.retain(|_| is_kept.next() == Some(true));
    }
}
