//! What a run keeps of the files that it has checked: counts, findings, and a little about each object.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::cluster::crd_names::Names;
use crate::cluster::duplicate_objects::ObjectRef;
use crate::cluster::references::References;
use crate::finding::{Finding, MAX_HELD_FINDINGS, Rule, Severity};
use crate::text::{counted, listed};

#[derive(Default)]
pub struct Tally {
    pub files: usize,
    /// Objects that met a schema, or whose API is known not to be served.
    pub judged: usize,
    /// Objects that met no schema.
    pub skipped: usize,
    pub ignored: usize,
    pub groups: Vec<Group>,
    /// How many findings were put in `groups`.
    held: usize,
    pub surplus: Surplus,
    pub missing: BTreeMap<String, MissingGroup>,
    pub crd_names: Vec<Names>,
    pub failures: Vec<String>,
    /// The files whose text a git filter withholds, by what is in its place.
    pub filtered: BTreeSet<(&'static str, PathBuf)>,
    pub trace: Vec<(PathBuf, String)>,
    /// Findings that no comment or policy has seen yet, because one document alone cannot give them.
    pub late: Vec<Finding>,
    /// What is wrong with the schemas of `--schemas` that objects needed.
    pub schema_problems: Vec<Finding>,
    /// The objects of the file at hand.
    pub sightings: Vec<ObjectRef>,
    /// The objects of each file that a kustomization lists.
    pub listed: Vec<(PathBuf, Vec<ObjectRef>)>,
    pub references: References,
}

/// The findings of one object, or those that belong to none.
pub struct Group {
    /// Whether an error here makes one of the judged objects invalid.
    pub is_judged_object: bool,
    pub findings: Vec<Finding>,
}

/// Counts of what [`Tally::trim`] has let go.
#[derive(Default)]
pub struct Surplus {
    pub invalid: usize,
    pub errors: usize,
    pub warnings: usize,
}

/// The objects of one API group that have no schema. They share one warning, at the first.
pub struct MissingGroup {
    first: Option<Finding>,
    pub kinds: BTreeSet<String>,
    /// Those of the objects that the warning stands for.
    warned_kinds: BTreeSet<String>,
    objects: usize,
}

impl Tally {
    /// Appends a tally of later documents of the same file.
    pub fn merge(mut self, later: Self) -> Self {
        self.absorb(later);
        self.trim();
        self
    }

    /// Holds on to a file's first findings, and counts the rest. The result is the same however
    /// the file was divided among threads.
    pub fn trim(&mut self) {
        while let Some(last) =
            self.groups.pop_if(|last| self.held - last.findings.len() >= MAX_HELD_FINDINGS)
        {
            let count =
                |severity| last.findings.iter().filter(|it| it.severity == severity).count();
            self.held -= last.findings.len();
            self.surplus.invalid +=
                usize::from(last.is_judged_object && count(Severity::Error) > 0);
            self.surplus.errors += count(Severity::Error);
            self.surplus.warnings += count(Severity::Warning);
        }
    }

    /// Appends a tally of later files or documents.
    pub fn absorb(&mut self, later: Self) {
        self.files += later.files;
        self.judged += later.judged;
        self.skipped += later.skipped;
        self.ignored += later.ignored;
        self.groups.extend(later.groups);
        self.held += later.held;
        self.surplus.invalid += later.surplus.invalid;
        self.surplus.errors += later.surplus.errors;
        self.surplus.warnings += later.surplus.warnings;
        self.crd_names.extend(later.crd_names);
        self.failures.extend(later.failures);
        self.filtered.extend(later.filtered);
        self.trace.extend(later.trace);
        later.missing.into_iter().for_each(|(group, missing)| self.merge_missing(group, missing));
        self.late.extend(later.late);
        later.schema_problems.iter().for_each(|problem| self.add_schema_problem(problem));
        self.sightings.extend(later.sightings);
        self.listed.extend(later.listed);
        self.references.merge(later.references);
    }

    pub fn add_schema_problem(&mut self, problem: &Finding) {
        if !self.schema_problems.iter().any(|known| known.key() == problem.key()) {
            self.schema_problems.push(problem.clone());
        }
    }

    pub fn add(&mut self, is_judged_object: bool, mut findings: Vec<Finding>) {
        if !findings.is_empty() {
            // Most groups hold one finding, in room for four.
            findings.shrink_to_fit();
            self.held += findings.len();
            self.groups.push(Group { is_judged_object, findings });
        }
    }

    /// `warning` is `None` where the object is reported on its own, or not at all.
    pub fn add_missing(&mut self, group: &str, kind: &str, warning: Option<Finding>) {
        let objects = usize::from(warning.is_some());
        let warned_kinds = warning.iter().map(|_| kind.to_owned()).collect();
        let kinds = [kind.to_owned()].into();
        let missing = MissingGroup { first: warning, kinds, warned_kinds, objects };
        self.merge_missing(group.to_owned(), missing);
    }

    fn merge_missing(&mut self, group: String, more: MissingGroup) {
        let Some(known) = self.missing.get_mut(&group) else {
            self.missing.insert(group, more);
            return;
        };
        known.first = [known.first.take(), more.first].into_iter().flatten().min_by(Finding::order);
        known.kinds.extend(more.kinds);
        known.warned_kinds.extend(more.warned_kinds);
        known.objects += more.objects;
    }

    /// One warning for each API group that has no schema.
    pub fn missing_warnings(&mut self) -> Vec<Finding> {
        let warning = |(group, missing): (&String, &mut MissingGroup)| {
            let mut finding = missing.first.take()?;
            if missing.objects > 1 {
                let (objects, kinds) = (
                    counted(missing.objects, "object"),
                    listed(missing.warned_kinds.iter().cloned(), "and"),
                );
                finding.message = format!(
                    "no CRD for {kinds} in `{group}`, so only the metadata of {objects} is checked"
                );
            }
            Some(finding)
        };
        self.missing.iter_mut().filter_map(warning).collect()
    }

    pub fn filtered_notices(&self) -> Vec<String> {
        let filtered: Vec<_> = self.filtered.iter().collect();
        let notice = |files: &[&(&str, PathBuf)]| {
            let names = listed(files.iter().map(|(_, path)| path.display().to_string()), "and");
            format!("a file that is {} is not checked: {names}", files[0].0)
        };
        filtered.chunk_by(|one, other| one.0 == other.0).map(notice).collect()
    }

    pub fn has_errors_in(&self, file: &Path) -> bool {
        let is_there = |finding: &Finding| {
            finding.rule != Rule::RemovedApi && finding.location.source.path == file
        };
        self.groups
            .iter()
            .flat_map(|group| &group.findings)
            .any(|finding| finding.severity == Severity::Error && is_there(finding))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Findings;

    #[test]
    fn findings_past_the_limit_are_counted_and_not_held() {
        let document = crate::yaml::document("a: 1");
        let finding = Finding::warning(Rule::InvalidValue, document.root(), "");
        let mut of_object = Findings::default();
        of_object.extend(std::iter::repeat_n(finding.clone(), MAX_HELD_FINDINGS + 5));
        assert_eq!(of_object.len(), MAX_HELD_FINDINGS + 1);
        assert_eq!(of_object[MAX_HELD_FINDINGS].rule, Rule::LimitExceeded);

        let (mut first, mut later) = (Tally::default(), Tally::default());
        first.add(true, of_object.into_iter().collect());
        later.add(true, vec![Finding::error(Rule::InvalidValue, document.root(), ""), finding]);
        let Tally { groups, surplus, .. } = first.merge(later);
        assert_eq!([groups.len(), surplus.invalid, surplus.errors, surplus.warnings], [1; 4]);
    }
}
