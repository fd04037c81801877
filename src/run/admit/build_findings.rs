//! The findings of the builds themselves: what keeps roots from building, and the settings that do nothing.

use foldhash::{HashMap, HashSet};

use super::builds::{allow_for_doubt, masked};
use super::generated_secrets::GeneratedSecrets;
use super::object::ObjectChecker;
use crate::apply::Operation;
use crate::cluster::Facts;
use crate::deploy::discover::Role;
use crate::deploy::{Reason, Standing, Unit};
use crate::finding::{Finding, Findings, Location, Resource, Rule, Severity};
use crate::object::DocumentKind;
use crate::run::Run;
use crate::run::build::BuiltRoot;
use crate::run::index::Index;
use crate::run::plan::{Plan, RootOf};
use crate::source::paths;

/// Each with the place of the object that defines the Helm release which it is about.
pub fn of_builds<'r>(
    run: Run,
    plan: &Plan,
    index: &Index,
    roots: &'r [BuiltRoot],
) -> Vec<(Option<&'r Location>, Finding)> {
    let unused = unused_settings(index, roots);
    let present = index.followed.deployment.units.iter().filter(|unit| !is_absent(unit));
    let with_present_child: HashSet<_> = present.map(|unit| unit.parent).collect();
    let mut findings = Vec::new();
    for built in roots {
        let is_wanted = |finding: &&Finding| {
            let is_touched =
                || plan.touched.contains(&paths::absolute(&finding.location.source.path));
            match (finding.severity, run.scope.is_partial()) {
                _ if finding.rule == Rule::UnusedSetting && !unused.contains(&finding.location) => {
                    false
                }
                (Severity::Error, true) => {
                    is_touched()
                        || !index.base.build_failed_with(
                            built.id,
                            finding.rule,
                            finding.location.text(),
                        )
                }
                (Severity::Error, false) => true,
                (_, true) => is_touched(),
                (_, false) => built.root.is_touched || is_touched(),
            }
        };
        let is_excused = may_be_absent(built, &with_present_child);
        let earlier = earlier_self(built, index).filter(|unit| !is_absent(unit));
        let is_news = |finding: &&Finding| {
            !is_excused || earlier.is_some() || finding.rule != Rule::MissingFile
        };
        let mut own = Findings::default();
        own.extend(built.build.findings.iter().filter(is_news).filter(is_wanted).cloned());
        if own.is_empty() {
            continue;
        }
        if let Some(unit) = built.root.unit() {
            allow_for_doubt(&mut own, unit);
            if is_excused && earlier.is_some() {
                own.iter_mut().for_each(|finding| finding.downgrade(Standing::IF_GENERATED));
            }
        }
        let definition = built.root.release().and_then(|it| Some(&it.resource.as_ref()?.1));
        let secrets = GeneratedSecrets::substituted(index);
        for mut finding in own {
            secrets.hide_values_in(&mut finding);
            if let Some(origin) = index.origin(&finding.location.source) {
                origin.relocate(&mut finding, None);
            }
            finding.units = vec![built.root.reference(None)];
            findings.push((definition, finding));
        }
    }
    findings
}

fn is_absent(unit: &Unit) -> bool {
    unit.build.left_out.iter().any(|it| it.reason == Reason::Absent)
}

/// A set lists clusters that only some Argo CDs have, so a folder may rightly be absent, unless all
/// of the set's are. It is worth a word where the base had the folder.
fn may_be_absent(built: &BuiltRoot, with_present_child: &HashSet<Option<usize>>) -> bool {
    built.root.unit().is_some_and(|unit| {
        unit.standing == Standing::Possible
            && is_absent(unit)
            && with_present_child.contains(&unit.parent)
    })
}

fn earlier_self<'i>(built: &BuiltRoot, index: &'i Index) -> Option<&'i Unit> {
    let RootOf::Unit(position, _) = built.root.of else { return None };
    index.base.deployed.as_ref()?.unit(position)
}

/// A setting of a base or a component is of use if any build has a use for it.
fn unused_settings<'r>(index: &Index, roots: &'r [BuiltRoot]) -> HashSet<&'r Location> {
    let unused_in = |built: &'r BuiltRoot| {
        let unused = built.build.findings.iter().filter(|it| it.rule == Rule::UnusedSetting);
        unused.map(|finding| &finding.location).collect::<HashSet<_>>()
    };
    let mut builds: HashMap<&Location, usize> = HashMap::default();
    for place in roots.iter().flat_map(unused_in) {
        *builds.entry(place).or_default() += 1;
    }
    let (graph, units) = (index.graph(), &index.followed.deployment.units);
    let is_never_used = |(place, builds): &(&Location, usize)| {
        let layers = graph.reached_by([paths::absolute(&place.source.path).as_path()]);
        let files: HashSet<_> = layers.iter().map(|layer| &layer.path).collect();
        let is_user = |unit: &&Unit| unit.inputs.kustomizations.iter().any(|it| files.contains(it));
        let users: Vec<_> = units.iter().filter(is_user).collect();
        let applied: HashSet<_> =
            users.iter().flat_map(|unit| &unit.inputs.kustomizations).collect();
        let tops = layers
            .iter()
            .filter(|it| graph.includers(&it.path).next().is_none() && !applied.contains(&it.path));
        *builds >= users.len() + tops.count()
    };
    builds.into_iter().filter(is_never_used).map(|(place, _)| place).collect()
}

/// Where a patch's target is not known, its keys and types can still be checked.
pub fn of_unapplied_patches(plan: &Plan, index: &Index, roots: &[BuiltRoot]) -> Findings {
    let (mut seen, mut findings) = (HashSet::default(), Findings::default());
    for BuiltRoot { root, build, .. } in roots {
        for patch in &build.unapplied_patches {
            let place = Location::new(patch.root().source(), patch.root().span());
            if !plan.touched.contains(&paths::absolute(&place.source.path)) || !seen.insert(place) {
                continue;
            }
            let lookup = &root.profile.catalog.lookup(index, &patch.source().path);
            let checker = ObjectChecker {
                index,
                profile: &root.profile,
                lookup,
                unit: None,
                is_installed_by_helm: false,
                stamps: None,
                policies: None,
            };
            let mut patch = masked(patch, None);
            let checked = checker.check(
                &mut patch,
                DocumentKind::Patch,
                Role::UnappliedPatch,
                Operation::Create,
                &mut Facts::default(),
            );
            for mut finding in checked.into_iter().flat_map(|checked| checked.findings) {
                finding.resource = Some(Resource::of(patch.root()));
                findings.push(finding);
            }
        }
    }
    findings
}
