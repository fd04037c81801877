//! Findings of builds and of the relate stage. Each meets the comments and the config of the file
//! that it lies in.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::config::Comments;
use crate::deploy::kustomize;
use crate::error::Result;
use crate::finding::{Finding, Findings, Location};
use crate::report::coverage::Unchecked;
use crate::run::finding_sink::FindingSink;
use crate::run::plan::{Plan, Unit};
use crate::run::report_scope::ReportScope;
use crate::run::results::{Group, RunResults, Written};
use crate::run::scan::inputs::Inputs;
use crate::run::{Profiles, Run};
use crate::source::{Source, paths};
use crate::tree::Document;
use crate::yaml;

/// Where a finding goes if nothing silences it.
#[derive(Clone, Copy)]
enum Owner {
    /// The written object at this position.
    Object(usize),
    /// The warning that the API group of that object shares.
    MissingSchema(usize),
    Relation,
}

#[derive(Default)]
struct FileFindings {
    findings: Vec<(Owner, Finding)>,
    /// Set for a checked file of a build that has ignore comments, of which some may be unused.
    commented: Option<Arc<Source>>,
}

pub fn add(
    run: Run,
    inputs: &Inputs,
    plan: &Plan,
    profiles: &mut Profiles,
    related: Vec<Finding>,
    results: &mut RunResults,
) -> Result<()> {
    let mut written = std::mem::take(&mut results.written);
    let in_builds = || {
        let units = plan.units.par_iter().filter(|unit| unit.is_part_of_builds());
        let with_comments = |unit: &Unit| {
            let source =
                run.scope.covers(&unit.input.path).then(|| unit.text(run.files).ok()).flatten();
            (paths::absolute(&unit.input.path), source.filter(|it| Comments::may_be_in(&it.text)))
        };
        units.map(with_comments).collect::<Vec<_>>()
    };
    let (mut files, in_builds) = rayon::join(|| by_file(related, &mut written), in_builds);
    let (mut checked, mut has_comments) = (HashSet::default(), false);
    for (path, commented) in in_builds {
        if commented.is_some() {
            (files.entry(path.clone()).or_default().commented, has_comments) = (commented, true);
        }
        checked.insert(path.into_os_string());
    }

    let judged = written
        .iter()
        .filter(|object| has_comments && object.is_judged)
        .filter_map(|object| object.place.as_ref());
    let mut judged: Vec<_> =
        judged.map(|place| (paths::absolute(&place.source.path), place.span.start)).collect();
    judged.sort();
    // A broken CRD or overlay matters to a push even where the push has not changed its file.
    let run = Run { scope: &ReportScope::Everything, ..run };
    for (path, FileFindings { mut findings, commented }) in files {
        let file = paths::relative(&path);
        if !checked.contains(path.as_os_str())
            && inputs.profile_unless_excluded(&file, profiles)?.is_none()
        {
            findings.retain(|(owner, _)| matches!(owner, Owner::Relation));
        }
        findings.sort_by(|(_, one), (_, other)| one.order(other));
        let profile = profiles.in_cluster(&file, None)?;
        let mut sink = FindingSink::new(run, &profile, &file);
        let mut pass = |sink: &mut FindingSink, (owner, finding)| match owner {
            Owner::Relation => sink.report([finding]),
            Owner::Object(position) => {
                written[position].findings.extend(sink.unless_suppressed(finding))
            }
            Owner::MissingSchema(position) => {
                if let Some(missing) = &mut written[position].missing_schema {
                    missing.shared_warning = sink.unless_suppressed(finding);
                }
            }
        };
        let (mut in_file, elsewhere): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|(_, finding)| {
                commented
                    .as_ref()
                    .is_some_and(|source| finding.location.source.variant == source.variant)
            });
        elsewhere.into_iter().for_each(|finding| pass(&mut sink, finding));
        if let Some(source) = &commented {
            // A comment within an inline patch counts too, so a kustomization is read as plain lines.
            let is_kustomization = kustomize::is_file_name(&path);
            let spans =
                if is_kustomization { vec![source.whole()] } else { yaml::split(&source.text) };
            for span in spans {
                let document = if is_kustomization {
                    None
                } else {
                    yaml::parse(source, span, &mut Findings::default())
                };
                sink.open_document(source, span, document.as_ref().map(Document::root));
                let inside =
                    in_file.partition_point(|(_, finding)| finding.location.span.start < span.end);
                in_file.drain(..inside).for_each(|finding| pass(&mut sink, finding));
                let next =
                    judged.partition_point(|(file, start)| (file, *start) < (&path, span.start));
                sink.close_document(
                    judged
                        .get(next)
                        .is_some_and(|(file, start)| *file == path && *start < span.end),
                );
            }
            in_file.into_iter().for_each(|finding| pass(&mut sink, finding));
        }
        results.append(sink.results);
    }

    let mut sources: Vec<_> =
        written.iter().filter_map(|object| Some(&object.place.as_ref()?.source)).collect();
    sources.dedup_by(|one, other| Arc::ptr_eq(one, other));
    let other_files = sources
        .par_iter()
        .map(|it| paths::absolute(&it.path))
        .filter(|path| !plan.touched.contains(path));
    results.files += other_files.collect::<HashSet<_>>().len();
    for object in written {
        if let Some(Location { source, .. }) = &object.place {
            *if object.is_judged { &mut results.judged } else { &mut results.skipped } += 1;

            results.trace.extend(object.trace.map(|trace| (source.path.clone(), trace)));
        }
        let is_gap = |sort: &Unchecked| *sort != Unchecked::NoSchema || !object.is_judged;
        results.gaps_of_built.extend(object.unchecked.into_iter().filter(is_gap));
        if let Some(missing) = object.missing_schema {
            results.missing_schemas.add(&missing.group, &missing.kind, missing.shared_warning);
        }
        if !object.findings.is_empty() {
            results
                .groups
                .push(Group { is_judged_object: object.is_judged, findings: object.findings });
        }
    }

    Ok(())
}

/// Takes the findings out of `written`.
fn by_file(related: Vec<Finding>, written: &mut [Written]) -> BTreeMap<PathBuf, FileFindings> {
    let mut files: BTreeMap<PathBuf, FileFindings> = BTreeMap::new();
    let mut file_it = |owner, finding: Finding| {
        files
            .entry(paths::absolute(&finding.location.source.path))
            .or_default()
            .findings
            .push((owner, finding));
    };
    related.into_iter().for_each(|finding| file_it(Owner::Relation, finding));
    for (position, object) in written.iter_mut().enumerate() {
        let mut findings = std::mem::take(&mut object.findings);
        if object.place.is_some() {
            yaml::blame_lookalikes(&mut findings);
        }
        findings.into_iter().for_each(|finding| file_it(Owner::Object(position), finding));
        if let Some(warning) =
            object.missing_schema.as_mut().and_then(|missing| missing.shared_warning.take())
        {
            file_it(Owner::MissingSchema(position), warning);
        }
    }
    files
}
