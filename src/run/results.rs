//! What a run keeps of the units that it has checked: counts, findings, and facts for the relate stage.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::HashMap;

use super::admit::{Checked, MissingSchema};
use super::repeats::Repeats;
use crate::cluster::Facts;
use crate::cluster::duplicate_objects::ObjectRef;
use crate::cluster::missing_schemas::MissingSchemas;
use crate::finding::{Finding, Location, MAX_HELD_FINDINGS, Severity};
use crate::report::coverage::{Gaps, Unchecked};

#[derive(Clone, Default)]
pub struct RunResults {
    pub files: usize,
    /// Objects that met a schema, or whose API is known not to be served.
    pub judged: usize,
    /// Objects that met no schema.
    pub skipped: usize,
    pub ignored: usize,
    pub groups: Vec<Group>,
    /// How many findings are in `groups`.
    held: usize,
    pub dropped: Dropped,
    pub missing_schemas: MissingSchemas,
    pub of_loose_files: Counts,
    /// By a root's id.
    pub of_roots: HashMap<usize, Counts>,
    /// Of the built objects, each counted once however many builds have it.
    pub gaps_of_built: Gaps,
    pub facts: Facts,
    /// What builds have found, before comments and configs have had their effect.
    pub written: Vec<Written>,
    pub failures: Vec<String>,
    /// The files whose text a git filter withholds, by what is in its place.
    pub filtered: BTreeSet<(&'static str, PathBuf)>,
    pub trace: Vec<(PathBuf, String)>,
}

/// The results of one document, while those of all others wait too.
pub enum Packed {
    /// As nearly all are: one object that met its schema, and nothing to say of it.
    Faultless(Option<ObjectRef>),
    Other(Box<RunResults>),
}

/// For the coverage.
#[derive(Clone, Default)]
pub struct Counts {
    pub objects: usize,
    pub gaps: Gaps,
}

/// The findings of one object, or those that belong to none.
#[derive(Clone)]
pub struct Group {
    /// Whether an error here makes one of the judged objects invalid.
    pub is_judged_object: bool,
    pub findings: Vec<Finding>,
}

/// One object as it is written, with what all of its builds have found.
#[derive(Clone)]
pub struct Written {
    /// `None` for the findings of builds that belong to no object.
    pub place: Option<Location>,
    pub is_judged: bool,
    pub findings: Vec<Finding>,
    pub missing_schema: Option<Box<MissingSchema>>,
    pub unchecked: BTreeSet<Unchecked>,
    pub trace: Option<String>,
}

impl Packed {
    /// How many findings it holds.
    pub fn held(&self) -> usize {
        match self {
            Self::Faultless(_) => 0,
            Self::Other(results) => results.held,
        }
    }
}

impl Written {
    pub fn new(place: Option<Location>) -> Self {
        Self {
            place,
            is_judged: false,
            findings: Vec::new(),
            missing_schema: None,
            unchecked: BTreeSet::new(),
            trace: None,
        }
    }

    /// Adds what one more build has made of the object.
    pub fn add(&mut self, checked: &Checked) {
        self.is_judged |= checked.is_judged;
        if self.missing_schema.is_none() {
            self.missing_schema = checked.missing_schema.clone();
        }
        self.unchecked.extend(&checked.unchecked);
        self.trace = self.trace.take().or_else(|| checked.trace.clone());
        self.findings.extend_from_slice(&checked.findings);
    }

    /// One line that breaks many overlays is one finding that names them. Fields that an alias
    /// repeats stay apart where they have a fix, which must know how many want it.
    pub fn merge_repeats(&mut self) {
        // The gravest of each comes first.
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let keys = self.findings.iter().map(|it| (it.key(), it.fix.is_some().then_some(&it.path)));
        Repeats::among(keys).merge(&mut self.findings);
    }
}

/// Counts of what was past the limit on a file's held findings.
#[derive(Clone, Default)]
pub struct Dropped {
    pub invalid: usize,
    pub errors: usize,
    pub warnings: usize,
}

impl RunResults {
    /// Whether there was neither an object nor a finding.
    pub fn is_empty(&self) -> bool {
        self.judged + self.skipped + self.ignored + self.held == 0
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.groups.iter().flat_map(|group| &group.findings)
    }

    #[inline]
    pub fn packed(mut self) -> Packed {
        match self.is_one_faultless_object() {
            true => Packed::Faultless(self.facts.objects.pop()),
            false => Packed::Other(Box::new(self)),
        }
    }

    /// It names every field, so that a new one cannot be lost in packing.
    fn is_one_faultless_object(&self) -> bool {
        let Self {
            files: 0,
            judged: 1,
            skipped: 0,
            ignored: 0,
            groups: _,
            held: 0,
            dropped: Dropped { invalid: 0, errors: 0, warnings: 0 },
            missing_schemas,
            of_loose_files: Counts { objects: 1, gaps },
            of_roots,
            gaps_of_built,
            facts,
            written,
            failures,
            filtered,
            trace,
        } = self
        else {
            return false;
        };
        facts.objects.len() <= 1
            && facts.is_empty_but_for_objects()
            && missing_schemas.is_empty()
            && gaps.is_empty()
            && of_roots.is_empty()
            && gaps_of_built.is_empty()
            && written.is_empty()
            && failures.is_empty()
            && filtered.is_empty()
            && trace.is_empty()
    }

    /// Appends the results of the next document of the same file.
    pub fn add_document(&mut self, document: Packed) {
        match document {
            Packed::Faultless(object) => {
                self.judged += 1;
                self.of_loose_files.objects += 1;
                self.facts.objects.extend(object);
            }
            Packed::Other(results) => {
                self.append(*results);
                self.trim();
            }
        }
    }

    /// Adds to the results of one file.
    pub fn add(&mut self, mut group: Group) {
        if !group.findings.is_empty() {
            // Most groups hold one finding, in room for four.
            group.findings.shrink_to_fit();
            self.held += group.findings.len();
            self.groups.push(group);
            self.trim();
        }
    }

    /// Appends the results of later documents of the same file.
    pub fn followed_by(mut self, later: Self) -> Self {
        self.append(later);
        self.trim();
        self
    }

    /// Appends the results of later files.
    pub fn append(&mut self, later: Self) {
        self.files += later.files;
        self.judged += later.judged;
        self.skipped += later.skipped;
        self.ignored += later.ignored;
        self.groups.extend(later.groups);
        self.held += later.held;
        self.dropped.invalid += later.dropped.invalid;
        self.dropped.errors += later.dropped.errors;
        self.dropped.warnings += later.dropped.warnings;
        self.missing_schemas.append(later.missing_schemas);
        self.of_loose_files.objects += later.of_loose_files.objects;
        self.of_loose_files.gaps.append(&later.of_loose_files.gaps);
        self.facts.append(later.facts);
        self.written.extend(later.written);
        self.failures.extend(later.failures);
        self.filtered.extend(later.filtered);
        self.trace.extend(later.trace);
    }

    /// Holds on to a file's first findings, and counts the rest. The result is the same however
    /// the file was divided among threads.
    fn trim(&mut self) {
        while let Some(last) =
            self.groups.pop_if(|last| self.held - last.findings.len() >= MAX_HELD_FINDINGS)
        {
            let count =
                |severity| last.findings.iter().filter(|it| it.severity == severity).count();
            self.held -= last.findings.len();
            self.dropped.invalid +=
                usize::from(last.is_judged_object && count(Severity::Error) > 0);
            self.dropped.errors += count(Severity::Error);
            self.dropped.warnings += count(Severity::Warning);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::{Findings, Rule};

    #[test]
    fn findings_past_the_limit_are_counted_and_not_held() {
        let document = crate::yaml::document("a: 1");
        let finding = Finding::warning(Rule::InvalidValue, document.root(), "");
        let mut of_object = Findings::default();
        of_object.extend(std::iter::repeat_n(finding.clone(), MAX_HELD_FINDINGS + 5));
        assert_eq!(of_object.len(), MAX_HELD_FINDINGS + 1);
        assert_eq!(of_object[MAX_HELD_FINDINGS].rule, Rule::LimitExceeded);

        let (mut first, mut later) = (RunResults::default(), RunResults::default());
        first.add(Group { is_judged_object: true, findings: of_object.into_iter().collect() });
        let findings = vec![Finding::error(Rule::InvalidValue, document.root(), ""), finding];
        later.add(Group { is_judged_object: true, findings });
        let RunResults { groups, dropped, .. } = first.followed_by(later);
        assert_eq!([groups.len(), dropped.invalid, dropped.errors, dropped.warnings], [1; 4]);
    }
}
