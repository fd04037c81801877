//! Puts what `--render` produces in the place of the files that it is made from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::inputs::{Input, Inputs};
use super::{Outcome, Progress};
use crate::deploy::discover::Layout;
use crate::deploy::render::{self, Difference, Notice, Rendered, Rendering};
use crate::source::{Disk, Source, paths};

/// A root that fails keeps its files, whose own check often shows why.
pub fn substitute(
    rendering: &Rendering,
    disk: &Disk,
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
        .filter(|input| !disk.is_outside(&input.path))
        .collect();
    progress.expect(roots.len());
    let render = |root: &&mut Input| {
        let release = root.profile.cluster().release;
        let rendered = rendering.render_within(disk, &root.path, &root.path, release);
        progress.advance();
        rendered
    };
    let rendered: Vec<_> = roots.par_iter().with_max_len(1).map(render).collect();
    let (mut covered, mut failed) = (BTreeSet::new(), BTreeSet::new());
    let mut roots_by_reason: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut places: BTreeMap<Difference, BTreeSet<String>> = BTreeMap::new();
    for (root, rendered) in roots.into_iter().zip(rendered) {
        let files = render::covered_by(&root.path, layout, &checked);
        match rendered {
            Ok(Rendered { source, notice }) => {
                if let Some(Notice { difference, place }) = notice {
                    places.entry(difference).or_default().insert(place);
                }
                (root.content, root.is_rendered) = (Some(Ok(Arc::new(source))), true);
                covered.extend(files);
            }
            Err(reason) => {
                roots_by_reason.entry(reason).or_default().push(root.path.display().to_string());
                failed.extend(files);
            }
        }
    }
    // One broken base, or a missing program, fails many overlays alike.
    for (reason, roots) in roots_by_reason {
        outcome.failures.push(format!("cannot render {}: {reason}", listed(&roots)));
    }
    for (difference, places) in places {
        outcome.notices.push(difference.sentence(&listed(&Vec::from_iter(places))));
    }
    for input in inputs.files.iter_mut().filter(|input| !input.is_rendered) {
        let path = paths::absolute(&input.path);
        input.is_covered = covered.contains(&path) && !failed.contains(&path);
    }
}

fn listed(roots: &[String]) -> String {
    const MOST: usize = 5;
    if roots.len() <= MOST {
        return roots.join(", ");
    }
    format!("{} and {} more", roots[..MOST].join(", "), roots.len() - MOST)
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
            |root: &Path| rendering.render(root, &input.path, input.profile.cluster().release);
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
