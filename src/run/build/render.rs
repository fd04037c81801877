//! `--render`: Helm for charts, and Kustomize for what our own build has left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::BuiltRoot;
use crate::deploy::discover::{Layout, Role};
use crate::deploy::helm::ChartRef;
use crate::deploy::render::{self, Difference, Notice, Rendered, Rendering};
use crate::deploy::{BuiltObject, Reason};
use crate::finding::Findings;
use crate::object::{Identity, Release};
use crate::run::plan::Unit;
use crate::run::{Outcome, Run};
use crate::source::{Source, paths};
use crate::yaml;

/// What fails to render is checked as it would be without the flag.
pub fn render(
    run: Run,
    rendering: &Rendering,
    layout: &Layout,
    units: &mut [Unit],
    roots: &mut [BuiltRoot],
    outcome: &mut Outcome,
) {
    let disk = run.files.disk();
    // A chart that a release names is rendered with that one's values.
    let used: HashSet<_> =
        roots.iter().filter_map(|it| Some(it.root.release()?.chart.clone())).collect();
    let is_chart = |unit: &&mut Unit| {
        let path = &unit.input.path;
        let is_used = || {
            paths::absolute(path)
                .parent()
                .is_some_and(|it| used.contains(&ChartRef::Local(it.into())))
        };
        unit.input.content.is_none()
            && render::is_top_chart(path, layout)
            && !disk.is_outside(path)
            && !is_used()
    };
    let charts: Vec<_> = units.iter_mut().filter(is_chart).collect();
    let (of_units, roots): (Vec<_>, Vec<_>) =
        roots.iter_mut().partition(|it| it.root.unit().is_some());
    let mut roots: Vec<_> = roots
        .into_iter()
        .filter(|it| it.root.is_final && it.root.release().is_none() && it.build.needs_kustomize())
        .collect();
    let of_charts = charts.iter().map(|chart| (&chart.input.path, &chart.input.profile));
    let of_roots = roots
        .iter()
        .filter_map(|it| Some((&it.root.kustomization()?.source.path, &it.root.profile)));
    let jobs: Vec<_> = of_charts
        .chain(of_roots)
        .map(|(file, profile)| (file.clone(), profile.cluster().release))
        .collect();
    let mut texts = render_all(run, rendering, &jobs, outcome).into_iter();

    let mut crd_folders = Vec::new();
    for (chart, text) in charts.into_iter().zip(&mut texts) {
        if text.is_some() {
            chart.rendered = text;
            chart.role = Role::Resource;
            crd_folders.push(paths::absolute(&chart.input.path).with_file_name("crds"));
        }
    }
    for (built, text) in roots.iter_mut().zip(texts) {
        if let Some(text) = text {
            complete(built, &text);
        }
    }
    share_with_units(&mut roots, of_units);
    for unit in units.iter_mut().filter(|unit| unit.role == Role::Unlisted) {
        let path = paths::absolute(&unit.input.path);
        if crd_folders.iter().any(|folder| path.starts_with(folder)) {
            unit.role = Role::Skipped("it is checked as part of what is rendered from it");
        }
    }
}

/// A unit keeps the objects that it builds for certain. The render of its kustomization supplies the
/// others, which the unit's settings have not met.
fn share_with_units(roots: &mut [&mut BuiltRoot], mut of_units: Vec<&mut BuiltRoot>) {
    for rendered in roots.iter_mut().filter(|built| built.is_rendered) {
        let Some(file) = rendered.root.kustomization().map(|it| &it.path) else { continue };
        for built in &mut of_units {
            let Some(unit) = built.root.unit().filter(|it| it.inputs.kustomizations.contains(file))
            else {
                continue;
            };
            let own = Arc::make_mut(&mut built.build);
            own.left_out
                .retain(|it| !matches!(it.reason, Reason::Remote | Reason::Chart | Reason::Plugin));
            own.objects.retain(|object| !object.is_uncertain);
            let known: HashSet<_> = own.objects.iter().map(|it| Arc::as_ptr(&it.written)).collect();
            let rest = &mut Arc::make_mut(&mut rendered.build).objects;
            rest.retain(|object| !known.contains(&Arc::as_ptr(&object.written)));
            rest.iter_mut().for_each(|object| object.is_uncertain |= unit.changes_objects());
        }
    }
}

fn render_all(
    run: Run,
    rendering: &Rendering,
    jobs: &[(PathBuf, Release)],
    outcome: &mut Outcome,
) -> Vec<Option<Arc<Source>>> {
    run.options.progress.expect(jobs.len());
    let render = |(file, release): &(PathBuf, Release)| {
        let rendered = rendering.render_within(run.files.disk(), file, file, *release);
        run.options.progress.advance();
        rendered
    };
    let rendered: Vec<_> = jobs.par_iter().with_max_len(1).map(render).collect();
    let mut texts = Vec::new();
    let mut files_by_reason: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut places: BTreeMap<Difference, BTreeSet<String>> = BTreeMap::new();
    for ((file, _), rendered) in jobs.iter().zip(rendered) {
        match rendered {
            Ok(Rendered { source, notice }) => {
                if let Some(Notice { difference, place }) = notice {
                    places.entry(difference).or_default().insert(place);
                }
                texts.push(Some(Arc::new(source)));
            }
            Err(reason) => {
                files_by_reason.entry(reason).or_default().push(file.display().to_string());
                texts.push(None);
            }
        }
    }
    // One broken base, or a missing program, fails many overlays alike.
    for (reason, files) in files_by_reason {
        outcome.failures.push(format!("cannot render {}: {reason}", listed(&files)));
    }
    for (difference, places) in places {
        outcome.notices.push(difference.sentence(&listed(&Vec::from_iter(places))));
    }
    texts
}

fn listed(files: &[String]) -> String {
    const MOST: usize = 5;
    if files.len() <= MOST {
        return files.join(", ");
    }
    format!("{} and {} more", files[..MOST].join(", "), files.len() - MOST)
}

/// Puts Kustomize's objects in the place of ours. Where the two agree, ours knows its lines.
fn complete(built: &mut BuiltRoot, text: &Arc<Source>) {
    let build = Arc::make_mut(&mut built.build);
    let ours = std::mem::take(&mut build.objects).into_iter();
    let mut ours: HashMap<_, _> =
        ours.filter_map(|object| Some((Identity::of(object.document.root())?, object))).collect();
    for document in rendered_objects(text) {
        let own = Identity::of(document.root()).and_then(|identity| ours.remove(&identity));
        build.objects.push(match own {
            Some(own) if own.document.root() == document.root() => {
                BuiltObject { is_uncertain: false, ..own }
            }
            Some(own) => BuiltObject { document, written: own.written, is_uncertain: false },
            None => BuiltObject { written: document.clone(), document, is_uncertain: false },
        });
    }
    build.left_out.clear();
    build.unapplied_patches.clear();
    built.is_rendered = true;
}

pub fn rendered_objects(text: &Arc<Source>) -> Vec<Arc<crate::tree::Document>> {
    yaml::documents(text, &mut Findings::default()).into_iter().map(Arc::new).collect()
}

/// What a chart or a kustomization at `earlier` renders, under the name `shown`. A change may well
/// be the repair of a base that did not render, so that gives only a notice.
pub fn render_base(
    rendering: &Rendering,
    earlier: &Path,
    shown: &Path,
    release: Release,
) -> Result<Arc<Source>, String> {
    match rendering.render(earlier, shown, release) {
        Ok(source) => Ok(Arc::new(Source { variant: Some("rendered base".into()), ..source })),
        Err(reason) => Err(format!(
            "the base of {} does not render, so its objects count as new: {reason}",
            shown.display()
        )),
    }
}
