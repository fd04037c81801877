//! The objects that are known to meet in one cluster.

use crate::deploy::Build;
use crate::deploy::follow::Deployment;
use crate::tree::Node;

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub object: Node<'a>,
    /// As it stands in its file.
    pub written: Node<'a>,
    /// The position of the unit that builds it or, for an entry point, that it defines.
    pub unit: usize,
    pub is_entry_point: bool,
    pub is_uncertain: bool,
}

/// For each cluster, the objects of its units and the definitions that start them off.
/// `builds` has one for each unit.
pub fn by_cluster<'a>(deployment: &'a Deployment, builds: &[&'a Build]) -> Vec<Vec<Member<'a>>> {
    let mut members = vec![Vec::new(); deployment.clusters.len()];
    for (position, unit) in deployment.units.iter().enumerate().filter(|(_, it)| it.is_applied()) {
        if let (None, Some(home)) = (unit.parent, unit.home) {
            let object = unit.definition.root();
            members[home].push(Member {
                object,
                written: object,
                unit: position,
                is_entry_point: true,
                is_uncertain: unit.doubt.is_some(),
            });
        }
        let Some(cluster) = unit.cluster else { continue };
        members[cluster].extend(builds[position].objects.iter().map(|object| Member {
            object: object.document.root(),
            written: object.written.root(),
            unit: position,
            is_entry_point: false,
            is_uncertain: object.is_uncertain,
        }));
    }
    members
}
