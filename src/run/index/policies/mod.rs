//! Which policies judge which objects.
//!
//! A scope is the objects that are known to meet: those of a cluster, of one build, or of a folder of
//! loose files. Its own policies are in force, and so are those of `--policies`. Any other that is
//! not known to be elsewhere is in doubt, and gives only warnings.

mod changed;
mod loose;
mod written;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub use self::changed::Changed;
use super::base::BaseState;
use crate::apiserver::{
    Dependencies, Held, Policies, Reader, Standing, is_of_one_namespace, one_of_each, sets_rules,
};
use crate::cache::Cache;
use crate::catalog::Lookup;
use crate::deploy::{BuiltObject, Unit};
use crate::run::Run;
use crate::run::admit::masked;
use crate::run::build::BuiltRoot;
use crate::run::follow::Followed;
use crate::run::plan::Plan;
use crate::run::profile::Profile;
use crate::run::scan::Scan;
use crate::source::paths;
use crate::text::listed;
use crate::tree::{Document, Node};

const MAY_BE_ELSEWHERE: Standing = Standing::InDoubt(
    "the files do not show that the object and this rule are for the same cluster",
);
const MAY_BE_CHANGED: Standing =
    Standing::InDoubt("the rule comes from a build that is not sure to be applied as it is");

/// The default one holds nothing, and is that of test files.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

#[derive(Default)]
struct Scope {
    /// What it holds that speaks of one namespace, and all else.
    namespaces: Vec<Held>,
    others: Vec<Held>,
    strangers: Strangers,
    changed: Changed,
}

/// The policies outside a scope that may yet be in its cluster.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Strangers {
    /// For the test files of a policy, which are meant to break it.
    #[default]
    None,
    /// Those that no cluster is known to get.
    Unplaced,
    All,
}

#[derive(Default)]
pub struct PolicyIndex {
    /// Empty in a tree that sets no rule.
    scopes: Vec<Scope>,
    of_roots: Vec<ScopeId>,
    of_files: HashMap<PathBuf, ScopeId>,
    /// What the files hold as it is written, and the part of it that no cluster is known to get.
    written: Vec<Held>,
    unplaced: Vec<Held>,
    dependencies: Dependencies,
    /// Whether what loose files hold decides which of them share a scope.
    pub compares_loose_files: bool,
    /// By the address of a profile, with those of the scope's `others`.
    shared: Cache<(usize, Strangers, Vec<usize>), Arc<Policies>>,
    complete: Cache<(usize, ScopeId), Arc<Policies>>,
    test_files: HashSet<PathBuf>,
}

impl PolicyIndex {
    pub fn new(
        run: Run,
        scan: &Scan,
        followed: &Followed,
        plan: &Plan,
        roots: &[BuiltRoot],
        base: &BaseState,
    ) -> Self {
        let mut rules = written::rules(scan, plan);
        let builds = roots
            .iter()
            .map(|it| &it.build)
            .chain(followed.deployment.units.iter().map(|it| &it.build));
        let mut seen = HashSet::default();
        let built = builds
            .flat_map(|build| &build.objects)
            .filter(|object| seen.insert(Arc::as_ptr(&object.document)));
        let built: Vec<_> = built.map(|object| object.document.root()).collect();
        let profiles = scan
            .inputs
            .files
            .iter()
            .map(|it| &it.profile)
            .chain(roots.iter().map(|it| &it.root.profile));
        let profiles: HashMap<_, _> =
            profiles.filter(|it| !it.held.is_empty()).map(|it| (Arc::as_ptr(it), it)).collect();
        let given: Vec<_> = profiles.values().flat_map(|profile| &profile.held).collect();
        let all = rules
            .iter()
            .chain(given.iter().map(|held| &held.document))
            .map(|it| it.root())
            .filter(|it| sets_rules(*it));
        let all: Vec<_> = all
            .chain(built.par_iter().copied().filter(|it| sets_rules(*it)).collect::<Vec<_>>())
            .collect();
        if all.is_empty() {
            return Self::default();
        }
        let dependencies = Dependencies::of(all);
        rules.extend(written::dependencies(run, scan, plan, &dependencies));
        // A dump that lies among the checked files says what was, and they say what is to be.
        let given_files: HashSet<_> =
            given.iter().map(|held| paths::absolute(&held.document.source().path)).collect();
        rules.retain(|rule| !given_files.contains(&paths::absolute(&rule.source().path)));
        let mut index = Self { scopes: vec![Scope::default()], ..Self::default() };
        let with_say =
            built.par_iter().filter(|it| sets_rules(**it) || dependencies.includes(**it));
        index.add_roots(
            followed,
            roots,
            with_say.map(|it| std::ptr::from_ref(it.document()).addr()).collect(),
        );
        index.add_files(run, scan, plan, &rules, &given_files);
        let placed: HashSet<PathBuf> = applied(followed)
            .flat_map(|unit| &unit.build.objects)
            .map(|it| paths::absolute(&it.written.source().path))
            .collect();
        let written = rules.into_iter().filter(|it| !it.source().is_rendered);
        let written: Vec<_> =
            written.map(|document| Held { document, standing: MAY_BE_ELSEWHERE }).collect();
        let unplaced = written
            .iter()
            .filter(|it| !placed.contains(&paths::absolute(&it.document.source().path)));
        let unplaced = unplaced.cloned().collect();
        (index.unplaced, index.written) =
            rayon::join(|| one_of_each(unplaced), || one_of_each(written));
        changed::mark(&mut index, run, roots, base, &given, &dependencies);
        Self { dependencies, ..index }
    }

    /// Whether an object would bear on how others are judged.
    pub fn gives_say_to(&self, object: Node) -> bool {
        sets_rules(object) || !self.scopes.is_empty() && self.dependencies.includes(object)
    }

    /// `with_say` are the addresses of the built objects that have a say.
    fn add_roots(&mut self, followed: &Followed, roots: &[BuiltRoot], with_say: HashSet<usize>) {
        // Units that build an object alike share it, and so can share what is made of it.
        let mut documents: HashMap<*const Document, Arc<Document>> = HashMap::default();
        let mut held_in = |objects: &[BuiltObject], unit: Option<&Unit>| -> Vec<Held> {
            let has_say = |it: &&BuiltObject| with_say.contains(&Arc::as_ptr(&it.document).addr());
            let mut hold = |object: &BuiltObject| {
                let document = documents
                    .entry(Arc::as_ptr(&object.document))
                    .or_insert_with(|| masked(&object.document, unit).into());
                Held {
                    document: document.clone(),
                    standing: if object.is_uncertain { MAY_BE_CHANGED } else { Standing::Deployed },
                }
            };
            objects.iter().filter(has_say).map(&mut hold).collect()
        };
        let mut of_clusters = vec![Vec::new(); followed.deployment.clusters.len()];
        for unit in applied(followed) {
            unit.cluster.inspect(|cluster| {
                of_clusters[*cluster].extend(held_in(&unit.build.objects, Some(unit)))
            });
        }
        for built in roots.iter().filter(|built| built.root.release().is_some()) {
            if let Some(cluster) =
                built.root.host().filter(|unit| unit.is_applied()).and_then(|unit| unit.cluster)
            {
                of_clusters[cluster].extend(held_in(&built.build.objects, None));
            }
        }
        let clusters: Vec<_> = of_clusters
            .iter()
            .map(|held| self.add_scope(held.clone(), Strangers::Unplaced))
            .collect();
        let mut by_content = HashMap::default();
        for built in roots {
            let unit = built.root.unit();
            let scope = match built
                .root
                .host()
                .filter(|unit| unit.is_applied())
                .and_then(|unit| unit.cluster)
            {
                Some(cluster) => clusters[cluster],
                None => {
                    let own = held_in(&built.build.objects, unit);
                    let content: Vec<_> =
                        own.iter().map(|it| (Arc::as_ptr(&it.document), it.standing)).collect();
                    *by_content
                        .entry(content)
                        .or_insert_with(|| self.add_scope(own, Strangers::All))
                }
            };
            self.of_roots.push(scope);
        }
    }

    fn add_files(
        &mut self,
        run: Run,
        scan: &Scan,
        plan: &Plan,
        written: &[Arc<Document>],
        given: &HashSet<PathBuf>,
    ) {
        let mut by_file: HashMap<&Path, Vec<Held>> = HashMap::default();
        let tests = loose::TestFiles::of(scan);
        for document in written.iter().filter(|it| !tests.is_example(&it.source().path)) {
            let held = Held { document: document.clone(), standing: Standing::Deployed };
            by_file.entry(&document.source().path).or_default().push(held);
        }
        let held_in = |file: usize| {
            let unit = &plan.units[file];
            let path = unit.rendered.as_ref().map_or(&unit.input.path, |rendered| &rendered.path);
            by_file.get(path.as_path()).into_iter().flatten().cloned()
        };
        let without_own = self.add_scope(Vec::new(), Strangers::All);
        let mut files = Vec::new();
        for (file, unit) in
            plan.units.iter().enumerate().filter(|(_, unit)| !unit.is_part_of_builds())
        {
            if unit.input.is_placeless {
                files.push(file);
            } else if tests.include(&unit.input.path) {
                self.test_files.extend((!written.is_empty()).then(|| unit.input.path.clone()));
            } else if given.is_empty() || !given.contains(&paths::absolute(&unit.input.path)) {
                files.push(file);
            }
        }
        let (loose, alone): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| loose::is_loose(&plan.units[*file]));
        let mut groups: Vec<_> = alone.into_iter().map(|file| vec![file]).collect();
        self.compares_loose_files = loose.iter().any(|file| held_in(*file).next().is_some());
        if self.compares_loose_files {
            groups.extend(loose::groups(run, plan, &loose));
        } else {
            groups.push(loose);
        }
        for group in groups {
            let own: Vec<_> = group.iter().flat_map(|file| held_in(*file)).collect();
            let scope =
                if own.is_empty() { without_own } else { self.add_scope(own, Strangers::All) };
            self.of_files
                .extend(group.iter().map(|file| (plan.units[*file].input.path.clone(), scope)));
        }
    }

    fn add_scope(&mut self, held: Vec<Held>, strangers: Strangers) -> ScopeId {
        let (namespaces, others) =
            held.into_iter().partition(|it| is_of_one_namespace(it.document.root()));
        self.scopes.push(Scope { namespaces, others, strangers, changed: Changed::default() });
        ScopeId(self.scopes.len() - 1)
    }

    pub fn scope_of_root(&self, root: &BuiltRoot) -> ScopeId {
        self.of_roots.get(root.id).copied().unwrap_or_default()
    }

    pub fn scope_of_file(&self, input: &Path) -> ScopeId {
        self.of_files.get(input).copied().unwrap_or_default()
    }

    /// Whether the repository has policies, and a file is taken for a test of them.
    pub fn passes_over(&self, input: &Path) -> bool {
        !self.test_files.is_empty() && self.test_files.contains(input)
    }

    /// What a push has changed among the policies of a scope.
    pub fn changed_in(&self, scope: ScopeId) -> Option<&Changed> {
        Some(&self.scopes.get(scope.0)?.changed).filter(|changed| !changed.is_empty())
    }

    pub fn policies(
        &self,
        id: ScopeId,
        profile: &Profile,
        lookup: &Lookup,
    ) -> Option<Arc<Policies>> {
        let (scope, address) = (self.scopes.get(id.0)?, std::ptr::from_ref(profile).addr());
        let reader = &Reader { cluster: profile.cluster(), lookup, readings: &profile.readings };
        Some(self.complete.get((address, id), || {
            let others = scope.others.iter().map(|it| Arc::as_ptr(&it.document).addr()).collect();
            let shared = self.shared.get((address, scope.strangers, others), || {
                let strangers = match scope.strangers {
                    Strangers::None => &[][..],
                    Strangers::Unplaced => &self.unplaced,
                    Strangers::All => &self.written,
                };
                let held = profile.held.iter().chain(&scope.others).chain(strangers);
                Policies::new(held.cloned().collect(), reader).into()
            });
            shared.with_namespaces(scope.namespaces.clone(), reader).into()
        }))
    }

    /// A policy with no binding judges nothing, which its user is unlikely to expect.
    pub fn notice(&self) -> Option<String> {
        let mut unbound = self.shared.values().into_iter().map(|it| it.unbound());
        let mut everywhere = unbound.next()?;
        unbound.for_each(|names| everywhere.retain(|name| names.contains(name)));
        everywhere.sort();
        everywhere.first()?;
        Some(format!(
            "a policy with no valid binding judges nothing: {}",
            listed(everywhere, "and")
        ))
    }
}

fn applied<'a>(followed: &'a Followed) -> impl Iterator<Item = &'a Unit> {
    followed.deployment.units.iter().filter(|unit| unit.is_in_a_cluster())
}
