//! What a cluster holds for each namespace: its labels, its LimitRanges and its quotas.

use foldhash::HashMap;

use super::held::Held;
use super::readings::Reader;
use crate::object::TypeMeta;

#[derive(Default)]
pub struct Namespaces(HashMap<String, Namespace>);

#[derive(Clone, Default)]
pub struct Namespace {
    pub object: Option<Held>,
    pub limit_ranges: Vec<Held>,
    pub quotas: Vec<Held>,
}

impl Namespaces {
    /// Objects of other kinds are passed over.
    pub fn read(held: &[Held], reader: &Reader) -> Self {
        let mut namespaces: HashMap<String, Namespace> = HashMap::default();
        for held in held {
            let meta = TypeMeta::of(held.document.root());
            match (meta.group, meta.kind) {
                ("", "Namespace") => {
                    namespaces.entry(held.name().into()).or_default().object =
                        Some(reader.stored(held))
                }
                ("", "LimitRange") if reader.is_valid(held) => {
                    namespaces
                        .entry(held.namespace().into())
                        .or_default()
                        .limit_ranges
                        .push(reader.stored(held));
                }
                ("", "ResourceQuota") if reader.is_valid(held) => {
                    namespaces
                        .entry(held.namespace().into())
                        .or_default()
                        .quotas
                        .push(reader.stored(held));
                }
                _ => {}
            }
        }
        Self(namespaces)
    }

    pub fn get(&self, name: &str) -> Option<&Namespace> {
        self.0.get(name)
    }

    /// Completes each namespace with what the cluster held before. What is in doubt there is taken
    /// to be for another cluster, since this one has a version of its own.
    pub fn over(mut self, earlier: &Self) -> Self {
        for (name, own) in &mut self.0 {
            let Some(earlier) = earlier.get(name) else { continue };
            own.object = match (&own.object, &earlier.object) {
                (Some(applied), Some(earlier)) if !earlier.is_in_doubt() => {
                    Some(super::held::with_labels_of(applied, earlier))
                }
                (own, earlier) => own.clone().or(earlier.clone()),
            };
            // Its defaults may be what satisfies a quota.
            if own.limit_ranges.is_empty() {
                own.limit_ranges.clone_from(&earlier.limit_ranges);
            }
            for (own, earlier) in
                [(&mut own.limit_ranges, &earlier.limit_ranges), (&mut own.quotas, &earlier.quotas)]
            {
                let is_kept = |it: &&Held| {
                    !it.is_in_doubt() && own.iter().all(|applied| applied.name() != it.name())
                };
                own.extend(earlier.iter().filter(is_kept).cloned().collect::<Vec<_>>());
            }
        }
        self
    }
}
