//! The objects with a say in admission, as the repository's files have them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::loose;
use crate::apiserver::{Dependencies, sets_rules};
use crate::deploy::discover;
use crate::finding::Findings;
use crate::object::CRD_KIND;
use crate::run::Run;
use crate::run::given_policies::objects_in;
use crate::run::plan::Plan;
use crate::run::scan::{self, Scan};
use crate::source::Source;
use crate::text::Marks;
use crate::tree::{Document, Node};
use crate::workers::contained;
use crate::yaml;

pub fn rules(scan: &Scan, plan: &Plan) -> Vec<Arc<Document>> {
    let rendered = plan.units.iter().filter_map(|unit| unit.rendered.as_ref());
    let sources: Vec<_> = scan.with_rules.iter().chain(rendered).cloned().collect();
    objects(sources, scan, [&scan::rules::are_mentioned; 2], &sets_rules)
}

/// What the rules read, and what may mutate an object before they do.
pub fn dependencies(
    run: Run,
    scan: &Scan,
    plan: &Plan,
    wanted: &Dependencies,
) -> Vec<Arc<Document>> {
    let marks = wanted.marks();
    let (given, on_disk): (Vec<_>, Vec<_>) =
        plan.units.iter().partition(|it| it.input.content.is_some() || it.rendered.is_some());
    let mut paths: Vec<_> = on_disk
        .iter()
        .map(|unit| &unit.input.path)
        .chain(&scan.others)
        .map(PathBuf::as_path)
        .collect();
    run.files.narrow(&mut paths, &marks);
    run.files.prefetch(&mut paths.iter().copied());
    let mut sources: Vec<_> =
        paths.par_iter().filter_map(|path| run.files.manifest(path).ok()).collect();
    sources.extend(given.iter().filter_map(|unit| unit.text(run.files).ok()));
    let reads_crds = marks.contains(&CRD_KIND);
    let marks = Marks::new(&marks);
    let is_mentioned = |text: &str| marks.are_in(text);
    // A CRD is long, and mentions much.
    let may_be_one = |text: &str| {
        is_mentioned(text) && (reads_crds || !text.contains("\nkind: CustomResourceDefinition\n"))
    };
    objects(sources, scan, [&is_mentioned, &may_be_one], &|object| {
        wanted.includes(object) && !sets_rules(object)
    })
}

/// A file is searched if one `is_mentioned` in it, and a document is parsed if it `may_be_one`.
fn objects(
    mut sources: Vec<Arc<Source>>,
    scan: &Scan,
    [is_mentioned, may_be_one]: [&(dyn Fn(&str) -> bool + Sync); 2],
    is_wanted: &(dyn Fn(Node) -> bool + Sync),
) -> Vec<Arc<Document>> {
    sources = sources
        .into_par_iter()
        .filter(|source| !source.is_outside && is_mentioned(&source.text))
        .collect();
    if sources.is_empty() {
        return Vec::new();
    }
    let excluded: HashSet<&Path> = scan.inputs.unchecked.iter().map(PathBuf::as_path).collect();
    let tests = loose::TestFiles::of(scan);
    sources.retain(|source| {
        let is_dormant = !matches!(
            scan.layout.role(&source.path),
            discover::Role::Unlisted | discover::Role::Resource
        );
        source.is_rendered
            || !is_dormant
                && !excluded.contains(source.path.as_path())
                && !tests.include(&source.path)
    });
    let of_source = |source: &Arc<Source>| {
        let spans = yaml::split(&source.text)
            .into_iter()
            .filter(|span| may_be_one(&source.text[span.range()]));
        let documents =
            spans.filter_map(|span| yaml::parse(source, span, &mut Findings::default()));
        let mut found: Vec<_> =
            documents.flat_map(objects_in).filter(|it| is_wanted(it.root())).collect();
        found.iter_mut().for_each(discover::mask_placeholders);
        found
    };
    // What keeps a file from being read is reported by its own check.
    sources
        .par_iter()
        .flat_map_iter(|source| contained(|| of_source(source)).unwrap_or_default())
        .map(Arc::new)
        .collect()
}
