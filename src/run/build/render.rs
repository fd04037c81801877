//! `--render`: Helm for charts, and Kustomize for what our own build has left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::BuiltRoot;
use crate::deploy::discover::{Layout, Role};
use crate::deploy::render::{self, Difference, Notice, Rendered, Rendering};
use crate::deploy::{BuiltObject, Reason};
use crate::finding::{Findings, Severity};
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
    let is_chart = |unit: &&mut Unit| {
        let path = &unit.input.path;
        unit.input.content.is_none() && render::is_top_chart(path, layout) && !disk.is_outside(path)
    };
    let charts: Vec<_> = units.iter_mut().filter(is_chart).collect();
    let roots: Vec<_> = roots.iter_mut().filter(|built| needs_the_program(built)).collect();
    let of_charts = charts.iter().map(|chart| (&chart.input.path, &chart.input.profile));
    let of_roots =
        roots.iter().map(|built| (&built.root.kustomization.source.path, &built.root.profile));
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
    for (built, text) in roots.into_iter().zip(texts) {
        if let Some(text) = text {
            complete(built, &text);
        }
    }
    for unit in units.iter_mut().filter(|unit| unit.role == Role::Unlisted) {
        let path = paths::absolute(&unit.input.path);
        if crd_folders.iter().any(|folder| path.starts_with(folder)) {
            unit.role = Role::Skipped("it is checked as part of what is rendered from it");
        }
    }
}

/// A file outside is among the reasons so that the render's refusal of it is reported.
fn needs_the_program(built: &BuiltRoot) -> bool {
    let fails = built.build.findings.iter().any(|finding| finding.severity == Severity::Error);
    let mut reasons = built.build.left_out.iter().map(|left_out| left_out.reason);
    built.root.is_final
        && !fails
        && reasons.any(|reason| {
            matches!(reason, Reason::Remote | Reason::Chart | Reason::Plugin | Reason::Outside)
        })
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
    let ours = std::mem::take(&mut built.build.objects).into_iter();
    let mut ours: HashMap<_, _> =
        ours.filter_map(|object| Some((Identity::of(object.document.root())?, object))).collect();
    for document in rendered_objects(text) {
        let own = Identity::of(document.root()).and_then(|identity| ours.remove(&identity));
        built.build.objects.push(match own {
            Some(own) if own.document.root() == document.root() => {
                BuiltObject { is_uncertain: false, ..own }
            }
            Some(own) => BuiltObject { document, written: own.written, is_uncertain: false },
            None => BuiltObject { written: document.clone(), document, is_uncertain: false },
        });
    }
    built.build.left_out.clear();
    built.build.unapplied_patches.clear();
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
