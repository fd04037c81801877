//! The findings that take several units, or a unit and its cluster.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::dependencies::Dependencies;
use super::members::{self, Member};
use super::{object_references, owners};
use crate::deploy::follow::Deployment;
use crate::deploy::{Build, Standing, Tool, Unit, argocd};
use crate::finding::{Finding, Resource, Severity};
use crate::tree::{Document, Node};

/// The AppProjects that each Argo CD is given.
#[derive(Default)]
pub struct Projects {
    by_cluster: HashMap<Option<usize>, Vec<Arc<Document>>>,
    loose: Vec<Arc<Document>>,
}

impl Projects {
    pub fn of(deployment: &Deployment) -> Self {
        let mut projects = Self { loose: deployment.loose_projects.clone(), ..Self::default() };
        for unit in deployment.units.iter().filter(|unit| unit.is_applied()) {
            let documents =
                unit.build.objects.iter().filter(|it| !it.is_uncertain).map(|it| &it.document);
            for project in
                documents.filter(|it| argocd::kind_of(it.root()) == Some(argocd::Kind::AppProject))
            {
                projects.by_cluster.entry(unit.cluster).or_default().push(project.clone());
            }
        }
        projects
    }

    /// Those that may be an Application's. What its own cluster builds wins over what is merely in the repository.
    pub fn for_application(&self, unit: &Unit) -> Vec<Node<'_>> {
        let name = unit.definition.root().at(&["spec", "project"]);
        let built = self.by_cluster.get(&unit.home).map(Vec::as_slice).unwrap_or_default();
        let is_built = built.iter().any(|project| project.root().at(&["metadata", "name"]) == name);
        (if is_built { built } else { &self.loose }).iter().map(|project| project.root()).collect()
    }
}

/// Each finding comes with the position of its unit, and those of the units that are not wanted may
/// be left out. `earlier` gives a cluster's objects in the base.
pub fn findings<'e>(
    deployment: &Deployment,
    builds: &[&Build],
    is_wanted: &dyn Fn(usize) -> bool,
    earlier: &(dyn Fn(usize) -> Option<Vec<Node<'e>>> + Sync),
) -> Vec<(usize, Finding)> {
    let of_cluster = |(cluster, members): (usize, &Vec<Member>)| {
        let units = || {
            deployment
                .units
                .iter()
                .zip(builds)
                .filter(|(unit, _)| unit.is_applied() && unit.cluster == Some(cluster))
        };
        // Without a parent that lists them, root Kustomizations may have company that is applied by hand.
        let is_whole = units().any(|(unit, _)| unit.parent.is_some() && unit.tool == Tool::Flux);
        let partial = units().filter(|(_, build)| !build.left_out.is_empty());
        let mut findings = Dependencies::new(
            members,
            &deployment.written,
            is_whole,
            partial.map(|(unit, _)| unit.definition.root()).collect(),
        )
        .findings();
        findings.extend(owners::shared_objects(members, &deployment.units));
        let objects: Vec<_> = members.iter().map(|member| member.object).collect();
        // What a failed build lacks has not been removed.
        let has_failed = units()
            .any(|(_, build)| build.findings.iter().any(|it| it.severity == Severity::Error));
        let broken = object_references::broken(
            &objects,
            earlier(cluster).filter(|_| !has_failed).as_deref(),
        );
        findings.extend(broken.into_iter().map(|(position, finding)| (members[position], finding)));
        let about = |(member, mut finding): (Member, Finding)| {
            finding.resource = Some(Resource::of(member.written));
            (member.unit, finding)
        };
        findings.into_iter().map(about).collect::<Vec<_>>()
    };
    let mut findings: Vec<_> = members::by_cluster(deployment, builds)
        .par_iter()
        .enumerate()
        .flat_map_iter(of_cluster)
        .collect();
    findings.extend(of_applications(deployment, is_wanted));
    findings
}

fn of_applications(
    deployment: &Deployment,
    is_wanted: &dyn Fn(usize) -> bool,
) -> Vec<(usize, Finding)> {
    let (projects, units) = (Projects::of(deployment), &deployment.units);
    let mut findings = Vec::new();
    // How many of a parent's Applications there are, and how many have a finding at each place.
    let (mut children, mut faulty) =
        (HashMap::<_, usize>::default(), HashMap::<_, usize>::default());
    let wanted = (0..units.len()).filter(|position| is_wanted(*position));
    let parents: HashSet<_> = wanted.map(|position| units[position].parent).collect();
    let applications = (units.par_iter().enumerate())
        .filter(|(_, it)| it.tool == Tool::Application && parents.contains(&it.parent));
    let check = |(position, unit): (usize, _)| {
        let projects = projects.for_application(unit);
        (position, unit, argocd::check_application(unit.definition.root(), &projects))
    };
    for (position, unit, of_unit) in applications.map(check).collect::<Vec<_>>() {
        *children.entry(unit.parent).or_default() += 1;
        for finding in of_unit {
            *faulty.entry((unit.parent, finding.location.clone())).or_default() += 1;
            findings.push((position, finding));
        }
    }
    for (position, finding) in &mut findings {
        let unit = &units[*position];
        let holds_for_all =
            faulty[&(unit.parent, finding.location.clone())] >= children[&unit.parent];
        if let Some(doubt) = unit.doubt {
            finding.downgrade(doubt);
        } else if unit.standing == Standing::Possible && !holds_for_all {
            finding.downgrade(Standing::IF_GENERATED);
        }
        if let Some(set) =
            unit.parent.map(|it| &units[it]).filter(|it| it.tool == Tool::ApplicationSet)
        {
            finding.resource = Some(Resource::of(set.definition.root()));
        }
    }
    findings
}
