//! Builds units again, from files that differ in nothing that defines one.

use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Deployment;
use super::applications::Applications;
use super::variables::lacks_variables;
use super::waves::finish_as_flux;
use crate::deploy::flux::{Controller, IgnoreFiles};
use crate::deploy::kustomize::{Builder, Graph};
use crate::deploy::sources::Sources;
use crate::deploy::{Build, Tool, Unit};

/// `None` where the result would not fit what was concluded from the unit's first build.
pub fn rebuild(
    unit: &Unit,
    builder: &Builder,
    graph: &Graph,
    sources: &Sources,
) -> Option<Arc<Build>> {
    let definition = unit.definition.root();
    let (build, inputs) = match unit.tool {
        Tool::ApplicationSet => return None,
        Tool::Application => {
            Applications::default().build(&unit.definition, builder, sources, &|_| true)
        }
        Tool::Flux => {
            let controller = Controller { builder, graph, ignore_files: &IgnoreFiles::default() };
            let (mut build, inputs) =
                controller.build(definition, Some(unit.recipe.artifact.as_ref()?));
            finish_as_flux(&mut build, unit);
            let known = &unit.build.substitutions.secrets;
            if lacks_variables(definition, &build) != lacks_variables(definition, &unit.build)
                || build.substitutions.secrets != *known
            {
                return None;
            }
            (Arc::new(build), Arc::new(inputs))
        }
    };
    let first = &unit.inputs;
    ((&inputs.manifests, &inputs.ignored) == (&first.manifests, &first.ignored)).then_some(build)
}

impl Deployment {
    /// The same Argo CD units, with the objects that another state of the files gives them. `None`
    /// where that state defines further ones.
    pub fn with_files_of(&self, builder: &Builder, sources: &Sources) -> Option<Self> {
        let parents: HashSet<_> = self.units.iter().filter_map(|unit| unit.parent).collect();
        let applications = Applications::default();
        let rebuild = |(position, unit): (usize, &Unit)| {
            if unit.tool == Tool::Flux {
                return None;
            }
            if unit.tool == Tool::ApplicationSet
                || unit.inputs.is_passed_over
                || parents.contains(&position)
            {
                return Some(unit.clone());
            }
            let (build, inputs) = applications.build(&unit.definition, builder, sources, &|_| true);
            let defines_none =
                build.objects.iter().all(|it| Tool::of(it.document.root()).is_none());
            defines_none.then(|| Unit { build, inputs, ..unit.clone() })
        };
        Some(Self {
            units: self.units.par_iter().enumerate().map(rebuild).collect::<Option<_>>()?,
            clusters: self.clusters.clone(),
            written: self.written.clone(),
            loose_projects: self.loose_projects.clone(),
            entry_files: self.entry_files.clone(),
        })
    }
}
