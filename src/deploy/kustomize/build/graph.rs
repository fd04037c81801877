//! Which inclusions may be followed. It is settled before anything is built, and does not depend on
//! where a build starts, so each kustomization has one result and threads cannot wait in a ring.
//!
//! Upstream: api/internal/loader/fileloader.go.

use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::{HashMap, HashSet};

use super::limits::{MAX_CHAIN, exceeded};
use super::read::Reader;
use super::read::kustomization::Kustomization;
use super::{Step, failure};
use crate::tree::Node;

/// By kustomization file.
#[derive(Default)]
pub struct Graph(RwLock<Ranks>);

type Ranks = HashMap<Arc<Path>, Rank>;

struct Rank {
    /// Kustomizations that reach each other share it.
    cycle: Arc<Path>,
    /// The longest chain that starts here.
    height: usize,
    /// What it includes, where that is followed.
    included: Vec<Arc<Path>>,
}

/// A kustomization that the search has entered and not yet left.
struct Visit {
    /// Its position among those that have no rank yet.
    position: usize,
    /// The earliest of those that it reaches.
    earliest: usize,
    next_child: usize,
}

impl Graph {
    /// Ranks all that `root` reaches, by Tarjan's search for strongly connected components.
    pub fn explore(&self, reader: &Reader, root: &Arc<Kustomization>) {
        let is_ranked =
            |file: &Path| self.0.read().unwrap_or_else(PoisonError::into_inner).contains_key(file);
        if is_ranked(&root.file) {
            return;
        }
        let mut unranked = vec![root.clone()];
        let mut positions = HashMap::from_iter([(root.file.clone(), 0)]);
        let mut visits = vec![Visit { position: 0, earliest: 0, next_child: 0 }];
        while let Some(visit) = visits.last_mut() {
            let child = unranked[visit.position].children.get(visit.next_child).cloned();
            visit.next_child += 1;
            match child {
                Some(child) if is_ranked(&child) => {}
                Some(child) => match positions.get(&child) {
                    Some(position) => visit.earliest = visit.earliest.min(*position),
                    None => {
                        let position = unranked.len();
                        unranked.push(reader.kustomization(&child));
                        positions.insert(child, position);
                        visits.push(Visit { position, earliest: position, next_child: 0 });
                    }
                },
                None => {
                    let Visit { position, earliest, .. } = *visit;
                    visits.pop();
                    match visits.last_mut() {
                        Some(parent) if earliest < position => {
                            parent.earliest = parent.earliest.min(earliest)
                        }
                        _ => self.rank(&unranked.split_off(position)),
                    }
                }
            }
        }
    }

    /// A cycle is ranked as a whole, so what another thread has found of it is complete, and stays.
    fn rank(&self, members: &[Arc<Kustomization>]) {
        let mut ranks = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let cycle = &members[0].file;
        for member in members {
            let (mut height, mut included) = (1, Vec::new());
            for child in &member.children {
                if let Some(rank) = ranks.get(child)
                    && rank.cycle != *cycle
                    && rank.height < MAX_CHAIN
                {
                    height = height.max(rank.height + 1);
                    included.push(child.clone());
                }
            }
            ranks.entry(member.file.clone()).or_insert(Rank {
                cycle: cycle.clone(),
                height,
                included,
            });
        }
    }

    /// Whether the kustomization file `from` may include the file `to`, as `entry` asks.
    pub fn check(&self, from: &Path, to: &Path, entry: Node) -> Step {
        let ranks = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let Some(child) = ranks.get(to) else { return Ok(()) };
        if ranks.get(from).is_some_and(|own| own.cycle == child.cycle) {
            let message = format!("{} leads back to this kustomization", entry.show());
            return Err(failure(entry, message, "remove one entry of the cycle").into());
        }
        if child.height >= MAX_CHAIN {
            let message = format!("more than {MAX_CHAIN} kustomizations include one another");
            return Err(exceeded(entry, message).into());
        }
        let mut above = from
            .ancestors()
            .skip(2)
            .flat_map(|folder| super::FILE_NAMES.map(|name| folder.join(name)));
        if above.any(|file| reaches(&ranks, to, &file)) {
            let message =
                format!("{} brings in a folder that holds this kustomization", entry.show());
            let help =
                "Kustomize takes that for a cycle; move the base to a folder beside this one";
            return Err(failure(entry, message, help).into());
        }
        Ok(())
    }
}

fn reaches(ranks: &Ranks, start: &Path, goal: &Path) -> bool {
    let Some(lowest) = ranks.get(goal).map(|rank| rank.height) else { return false };
    let (mut pending, mut seen) = (vec![start], HashSet::default());
    while let Some(file) = pending.pop() {
        if file == goal {
            return true;
        }
        if let Some(rank) = ranks.get(file).filter(|rank| rank.height > lowest) {
            pending.extend(rank.included.iter().map(|it| &**it).filter(|it| seen.insert(*it)));
        }
    }
    false
}
