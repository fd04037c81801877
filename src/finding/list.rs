//! Where checks put what they find.

use foldhash::HashSet;

use super::{Finding, Rule, Severity};
use crate::tree::{Edit, Node, NodeId};

/// The most findings that one file shows. The rest are only counted.
pub const MAX_FINDINGS_PER_FILE: usize = 1000;
/// The most findings that are held in memory for one object, and for one file.
pub const MAX_HELD_FINDINGS: usize = 250_000;

#[derive(Clone, Debug, Default)]
pub struct Findings {
    held: Vec<Finding>,
    errors: usize,
    /// The values that have failed a check, and are not yet marked so on their tree.
    failed: Vec<NodeId>,
}

impl Findings {
    /// Keeps a finding, unless it rests on a value that cannot be judged.
    pub fn push(&mut self, finding: Finding) {
        if finding.rests_on_opaque {
            return;
        }
        if finding.severity == Severity::Error {
            self.errors += 1;
            if finding.rule.is_about_a_value() {
                self.failed.extend(finding.node);
            }
        }
        if self.held.len() < MAX_HELD_FINDINGS {
            self.held.push(finding);
        } else if self.held.len() == MAX_HELD_FINDINGS {
            let message = format!("the object has more than {MAX_HELD_FINDINGS} findings");
            let finding =
                Finding::error(Rule::LimitExceeded, self.held[0].location.clone(), message);
            self.held.push(finding.help("correct these to see the rest"));
        }
    }

    /// How many errors were pushed. A check compares two counts to learn whether its own step passed.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Says that a value has failed as a whole, whichever of its parts the findings point at.
    pub fn fail(&mut self, value: Node) {
        self.failed.push(value.id());
    }

    /// The edits that mark the failed values. They hold only while the tree keeps its shape.
    pub fn take_marks(&mut self) -> Vec<Edit> {
        self.failed.drain(..).map(Edit::MarkFailed).collect()
    }

    /// Whether more findings may not be shown, so that costly wording can be left out. It never
    /// excuses a check: those held may all be warnings, or be ignored.
    pub fn is_full(&self) -> bool {
        self.held.len() >= MAX_FINDINGS_PER_FILE
    }

    pub fn has_errors(&self) -> bool {
        self.held.iter().any(|finding| finding.severity == Severity::Error)
    }

    pub fn retain(&mut self, keep: impl FnMut(&Finding) -> bool) {
        self.held.retain(keep);
    }

    /// Tells the findings that are among these too.
    pub fn to_lookup(&self) -> impl Fn(&Finding) -> bool {
        let keys: HashSet<_> = self.held.iter().map(Finding::key).collect();
        move |finding| keys.contains(&finding.key())
    }
}

impl std::ops::Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.held
    }
}

impl std::ops::DerefMut for Findings {
    fn deref_mut(&mut self) -> &mut [Finding] {
        &mut self.held
    }
}

impl Extend<Finding> for Findings {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        findings.into_iter().for_each(|finding| self.push(finding));
    }
}

impl IntoIterator for Findings {
    type Item = Finding;
    type IntoIter = std::vec::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.held.into_iter()
    }
}
