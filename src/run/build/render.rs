//! Puts what `--render` produces in the place of the files that it is made from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::deploy::discover::Layout;
use crate::deploy::discover::Role;
use crate::deploy::render::{self, Difference, Notice, Rendered, Rendering};
use crate::run::plan::Unit;
use crate::run::scan::inputs::Input;
use crate::run::{Outcome, Run};
use crate::source::{Source, paths};

/// A root that fails keeps its files, whose own check often shows why.
pub fn render(run: Run, layout: &Layout, units: &mut [Unit], outcome: &mut Outcome) {
    let Some(rendering) = &run.options.render else { return };
    let (disk, progress) = (run.files.disk(), &run.options.progress);
    let checked: HashSet<_> = units.iter().map(|unit| paths::absolute(&unit.input.path)).collect();
    let is_root = |input: &Input| {
        input.content.is_none()
            && render::is_root(&input.path, layout, &checked)
            && !disk.is_outside(&input.path)
    };
    let roots: Vec<_> = units.iter_mut().filter(|unit| is_root(unit.input)).collect();
    progress.expect(roots.len());
    let render = |root: &&mut Unit| {
        let Input { path, profile, .. } = root.input;
        let rendered = rendering.render_within(disk, path, path, profile.cluster().release);
        progress.advance();
        rendered
    };
    let rendered: Vec<_> = roots.par_iter().with_max_len(1).map(render).collect();
    let (mut covered, mut failed) = (BTreeSet::new(), BTreeSet::new());
    let mut roots_by_reason: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut places: BTreeMap<Difference, BTreeSet<String>> = BTreeMap::new();
    for (root, rendered) in roots.into_iter().zip(rendered) {
        let files = render::covered_by(&root.input.path, layout, &checked);
        match rendered {
            Ok(Rendered { source, notice }) => {
                if let Some(Notice { difference, place }) = notice {
                    places.entry(difference).or_default().insert(place);
                }
                root.rendered = Some(Arc::new(source));
                root.role = Role::Resource;
                covered.extend(files);
            }
            Err(reason) => {
                roots_by_reason
                    .entry(reason)
                    .or_default()
                    .push(root.input.path.display().to_string());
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
    for unit in units.iter_mut().filter(|unit| unit.rendered.is_none()) {
        let path = paths::absolute(&unit.input.path);
        if covered.contains(&path) && !failed.contains(&path) {
            unit.role = Role::Skipped("it is checked as part of what is rendered from it");
        }
    }
}

fn listed(roots: &[String]) -> String {
    const MOST: usize = 5;
    if roots.len() <= MOST {
        return roots.join(", ");
    }
    format!("{} and {} more", roots[..MOST].join(", "), roots.len() - MOST)
}

/// What each rendered unit's root produced in the base. `earlier_root` says where that root is there.
pub fn render_base<'a>(
    rendering: &Rendering,
    units: &'a [Unit<'a>],
    earlier_root: impl Fn(&Input) -> Option<PathBuf> + Sync,
    outcome: &mut Outcome,
) -> Vec<(&'a Unit<'a>, Option<Arc<Source>>)> {
    let render = |unit: &'a Unit| {
        let Input { path, profile, .. } = unit.input;
        let root = earlier_root(unit.input).filter(|root| root.is_file());
        (unit, root.map(|root| rendering.render(&root, path, profile.cluster().release)))
    };
    let rendered: Vec<_> =
        units.par_iter().filter(|unit| unit.rendered.is_some()).map(render).collect();
    let mut bases = Vec::new();
    for (unit, rendered) in rendered {
        let base = match rendered {
            Some(Ok(source)) => {
                Some(Arc::new(Source { variant: Some("rendered base".into()), ..source }))
            }
            // A change may well be the repair of a base that did not render.
            Some(Err(reason)) => {
                let root = unit.input.path.display();
                outcome.notices.push(format!(
                    "the base of {root} does not render, so its objects count as new: {reason}"
                ));
                None
            }
            None => None,
        };
        bases.push((unit, base));
    }
    bases
}
