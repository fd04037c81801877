//! Which loose files are applied together, and which are only there to test a policy.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::deploy::discover::Role;
use crate::finding::Findings;
use crate::object::Identity;
use crate::run::Run;
use crate::run::given_policies::objects_in;
use crate::run::plan::{Plan, Unit};
use crate::run::scan::Scan;
use crate::source::paths;
use crate::workers::contained;
use crate::yaml;

/// `test` counts only at the top, since further down it is as often the name of an environment.
const TEST_FOLDERS: [&str; 5] = ["e2e", "fixtures", "test-resources", "testdata", "tests"];
const EXAMPLE_FOLDERS: [&str; 3] = ["docs", "examples", "samples"];
/// The files by which Kyverno's and Chainsaw's test runners find a test.
const TEST_FILES: [&str; 2] = ["chainsaw-test", "kyverno-test"];

pub struct TestFiles {
    /// The folders that hold one of [`TEST_FILES`].
    folders: HashSet<PathBuf>,
    /// The name of a folder counts only below one of these: those of the command line, and the top.
    tops: Vec<PathBuf>,
}

impl TestFiles {
    pub fn of(scan: &Scan) -> Self {
        let files = scan.inputs.files.iter().map(|input| &input.path).chain(&scan.others);
        let tests = files.filter(|file| {
            file.file_stem().is_some_and(|stem| TEST_FILES.iter().any(|it| stem == *it))
        });
        Self {
            folders: tests
                .filter_map(|file| Some(paths::absolute(file).parent()?.to_owned()))
                .collect(),
            tops: scan.inputs.folders().map(paths::absolute).chain(scan.top.clone()).collect(),
        }
    }

    pub fn include(&self, file: &Path) -> bool {
        let file = paths::absolute(file);
        let below_top = self.below_top(&file);
        below_top.starts_with("test")
            || below_top.iter().any(|step| TEST_FOLDERS.iter().any(|it| step == *it))
            || file.parent().is_some_and(|folder| self.folders.contains(folder))
    }

    /// A policy there is shown to readers, and may be in no cluster.
    pub fn is_example(&self, file: &Path) -> bool {
        self.below_top(&paths::absolute(file))
            .iter()
            .any(|step| EXAMPLE_FOLDERS.iter().any(|it| step == *it))
    }

    fn below_top<'p>(&self, file: &'p Path) -> &'p Path {
        self.tops.iter().find_map(|top| file.strip_prefix(top).ok()).unwrap_or(Path::new(""))
    }
}

/// Divides files into those that can be applied together, as positions in the plan. That is the
/// largest folder in which no object has two versions, as it would in `dev/` and `prod/`.
pub fn groups(run: Run, plan: &Plan, positions: &[usize]) -> Vec<Vec<usize>> {
    let files: Vec<_> = positions.iter().map(|position| &plan.units[*position]).collect();
    let paths: Vec<_> = files.iter().map(|unit| paths::absolute(&unit.input.path)).collect();
    run.files.prefetch(&mut files.iter().map(|unit| unit.input.path.as_path()));
    let contents: Vec<_> = files
        .par_iter()
        .map(|unit| contained(|| versions_in(run, unit)).unwrap_or_default())
        .collect();
    // In the order of their paths, the two that share the deepest folder are neighbours.
    let mut order: Vec<_> = (0..files.len()).collect();
    order.sort_by_key(|file| &paths[*file]);
    let (mut latest, mut divided) = (HashMap::default(), HashSet::<&Path>::default());
    for (file, (identity, version)) in
        order.iter().flat_map(|file| contents[*file].iter().map(move |it| (*file, it)))
    {
        match latest.entry(identity) {
            Entry::Vacant(first) => drop(first.insert((file, version))),
            Entry::Occupied(mut earlier) => {
                let (other, its_version) = earlier.insert((file, version));
                if other != file && its_version != version {
                    divided
                        .extend(paths[file].ancestors().filter(|it| paths[other].starts_with(it)));
                }
            }
        }
    }
    let mut groups: HashMap<&Path, Vec<usize>> = HashMap::default();
    for (file, path) in paths.iter().enumerate() {
        let widest = path.ancestors().take_while(|folder| !divided.contains(folder)).last();
        groups.entry(widest.unwrap_or(path)).or_default().push(positions[file]);
    }
    groups.into_values().collect()
}

pub fn is_loose(unit: &Unit) -> bool {
    unit.rendered.is_none() && unit.role == Role::Unlisted && !unit.input.is_placeless
}

/// Each object of a file, with a hash of its content.
fn versions_in(run: Run, unit: &Unit) -> Vec<(Identity, u64)> {
    let Ok(source) = unit.text(run.files) else { return Vec::new() };
    let hasher = foldhash::quality::FixedState::default();
    let documents = yaml::split(&source.text)
        .into_par_iter()
        .filter_map(|span| yaml::parse(&source, span, &mut Findings::default()));
    documents
        .flat_map_iter(objects_in)
        .filter_map(|it| Some((Identity::of(it.root())?, hasher.hash_one(it.root()))))
        .collect()
}
