//! Builds one unit again, after an edit that leaves all definitions as they are.

use std::sync::Arc;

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
