//! Puts what `--render` produces in the place of the files that it is made from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::inputs::{Input, Inputs};
use super::{Outcome, Progress};
use crate::discover::Layout;
use crate::render::{self, Rendering};
use crate::source::{Source, paths};

/// A root that fails keeps its files, whose own check often shows why.
pub fn substitute(
    rendering: &Rendering,
    inputs: &mut Inputs,
    layout: &Layout,
    progress: &Progress,
    outcome: &mut Outcome,
) {
    let checked: HashSet<_> =
        inputs.files.iter().map(|input| paths::absolute(&input.path)).collect();
    let roots: Vec<_> = inputs
        .files
        .iter_mut()
        .filter(|input| input.content.is_none() && render::is_root(&input.path, layout, &checked))
        .collect();
    progress.expect(roots.len());
    let render = |root: &&mut Input| {
        let rendered = rendering.render(&root.path, &root.path, root.profile.context().release);
        progress.advance();
        rendered
    };
    let rendered: Vec<_> = roots.par_iter().with_max_len(1).map(render).collect();
    let (mut covered, mut failed) = (BTreeSet::new(), BTreeSet::new());
    for (root, rendered) in roots.into_iter().zip(rendered) {
        let files = render::covered_by(&root.path, layout, &checked);
        match rendered {
            Ok(source) => {
                (root.content, root.is_rendered) = (Some(Ok(Arc::new(source))), true);
                covered.extend(files);
            }
            Err(reason) if outcome.failures.iter().any(|known| known.ends_with(&reason)) => {
                failed.extend(files)
            }
            Err(reason) => {
                outcome.failures.push(format!("cannot render {}: {reason}", root.path.display()));
                failed.extend(files);
            }
        }
    }
    for input in inputs.files.iter_mut().filter(|input| !input.is_rendered) {
        let path = paths::absolute(&input.path);
        input.is_covered = covered.contains(&path) && !failed.contains(&path);
    }
}

/// What each rendered input's root produced in the base. `earlier_root` says where that root is there.
pub fn in_base<'a>(
    rendering: &Rendering,
    inputs: &'a Inputs,
    earlier_root: impl Fn(&Input) -> Option<PathBuf> + Sync,
    outcome: &mut Outcome,
) -> Vec<(&'a Input, Option<Arc<Source>>)> {
    let render = |input: &'a Input| {
        let render =
            |root: &Path| rendering.render(root, &input.path, input.profile.context().release);
        (
            input,
            earlier_root(input).filter(|root| root.is_file()).map(|root| render(&root)).transpose(),
        )
    };
    let rendered: Vec<_> =
        inputs.files.par_iter().filter(|input| input.is_rendered).map(render).collect();
    let keep = |(input, rendered): (&'a Input, Result<Option<Source>, String>)| {
        // A change may well be the repair of a base that did not render.
        let failed = |reason| {
            outcome.notices.push(format!(
                "the base of {} does not render, so its objects count as new: {reason}",
                input.path.display()
            ))
        };
        let earlier = rendered.map_err(failed).ok().flatten();
        (
            input,
            earlier
                .map(|source| Arc::new(Source { variant: Some("rendered base".into()), ..source })),
        )
    };
    rendered.into_iter().map(keep).collect()
}
