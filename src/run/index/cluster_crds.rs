//! The CRDs that each cluster's units build. They win over those that are merely near a manifest.

use std::sync::Arc;

use foldhash::HashMap;

use crate::catalog::{Crd, CrdSet};
use crate::deploy::Unit;
use crate::deploy::follow::Deployment;
use crate::object::TypeMeta;
use crate::run::build::{is_changed_crd, kinds_defined_by};
use crate::source::Source;

/// By cluster and kind.
#[derive(Default)]
pub struct ClusterCrds(HashMap<usize, HashMap<String, Vec<BuiltCrd>>>);

pub struct BuiltCrd {
    group: String,
    /// The file that it is written in. The tree's own copy is shared by all clusters that build it unchanged.
    pub source: Arc<Source>,
    /// It alone, where the build has patched its schema.
    pub changed: CrdSet,
}

impl ClusterCrds {
    pub fn of(deployment: &Deployment) -> Self {
        let mut crds = Self::default();
        for unit in deployment.units.iter().filter(|unit| unit.is_applied()) {
            let Some(cluster) = unit.cluster else { continue };
            for built in &unit.build.objects {
                for (group, kind) in kinds_defined_by(built.document.root()) {
                    let changed =
                        if is_changed_crd(built) { Crd::of_built(&built.document) } else { vec![] };
                    crds.0.entry(cluster).or_default().entry(kind).or_default().push(BuiltCrd {
                        group,
                        source: built.written.source().clone(),
                        changed: changed.into_iter().collect(),
                    });
                }
            }
        }
        crds
    }

    /// `None` too where units bring rival copies, so that the nearest counts.
    pub fn find(&self, unit: &Unit, meta: TypeMeta) -> Option<&BuiltCrd> {
        let namesakes = self.0.get(&unit.cluster?)?.get(meta.kind)?;
        let mut found = namesakes.iter().filter(|crd| crd.group == meta.group);
        let first = found.next()?;
        found.all(|other| other.source.path == first.source.path).then_some(first)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.0.values().flat_map(HashMap::values).flatten().map(|crd| &crd.source)
    }
}
