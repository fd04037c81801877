//! A Flux Kustomization among others that one parent lists is that parent's too, though it is not
//! listed now. An entry point's folder is no such place, since another cluster's lies beside it.

use std::path::PathBuf;

use foldhash::HashMap;

use super::entries::Entry;
use super::waves::Follower;
use crate::deploy::{Tool, Unit};
use crate::source::paths;

/// It holds until more units are built, since a build may change a unit's standing.
#[derive(Default)]
pub struct FosterParents {
    /// For a folder, the applied Flux unit that stands for those written in it: the last, and an
    /// entry point before any other.
    neighbours: HashMap<PathBuf, usize>,
    known_units: usize,
}

impl FosterParents {
    pub fn of(&mut self, entry: &Entry, follower: &Follower) -> Option<usize> {
        if !entry.has_flux() {
            return None;
        }
        let units = &follower.units;
        self.add_new(units);
        let nearest =
            &units[*entry.file.ancestors().find_map(|place| self.neighbours.get(place))?];
        let parent = nearest.parent.filter(|parent| units[*parent].tool == Tool::Flux)?;
        let entry_point = follower.clusters.keys[nearest.home?].entry()?;
        (entry.is_switched_off || !file_of(nearest).starts_with(entry_point)).then_some(parent)
    }

    fn add_new(&mut self, units: &[Unit]) {
        let new =
            units.iter().enumerate().skip(std::mem::replace(&mut self.known_units, units.len()));
        for (position, unit) in new.filter(|(_, unit)| unit.tool == Tool::Flux && unit.is_applied())
        {
            for place in file_of(unit).ancestors() {
                let chosen = self.neighbours.entry(place.into()).or_insert(position);
                if unit.parent.is_none() || units[*chosen].parent.is_some() {
                    *chosen = position;
                }
            }
        }
    }
}

fn file_of(unit: &Unit) -> PathBuf {
    paths::absolute(&unit.written.source.path)
}
