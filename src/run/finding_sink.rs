//! The one way into a run's results: past the report's scope, the ignore comments and the config.

use std::path::Path;
use std::sync::Arc;

use super::Run;
use super::profile::Profile;
use super::results::{Group, RunResults};
use crate::config::{Comments, CommentsByPlace};
use crate::deploy::helm;
use crate::deploy::render::Origins;
use crate::finding::{Finding, Findings, Resource, Severity};
use crate::source::{Source, Span};
use crate::tree::{Document, Node};
use crate::yaml;

/// Takes the findings of one file.
pub struct FindingSink<'a> {
    run: Run<'a>,
    profile: &'a Profile,
    file: &'a Path,
    pub results: RunResults,
    /// For rendered text: what it was made from, and the open document as it was parsed.
    pub rendered: Option<(&'a Origins<'a>, Document)>,
    /// Those of the open document, which remember whether they were of use.
    comments: Option<Comments>,
    /// Whether the open document may define a Helm release, whose findings come by another way.
    has_release: bool,
    comments_by_place: CommentsByPlace,
}

impl<'a> FindingSink<'a> {
    pub fn new(run: Run<'a>, profile: &'a Profile, file: &'a Path) -> Self {
        let (results, comments_by_place) = Default::default();
        Self {
            run,
            profile,
            file,
            results,
            rendered: None,
            comments: None,
            has_release: false,
            comments_by_place,
        }
    }

    pub fn open_document(&mut self, source: &Arc<Source>, span: Span, root: Option<Node>) {
        self.has_release = root.is_some_and(helm::may_define_release);
        self.comments = Some(Comments::read(source, span, root));
    }

    /// Reports the comments of the open document that silenced nothing.
    pub fn close_document(&mut self, was_fully_checked: bool) {
        if self.comments.as_ref().is_some_and(Comments::is_empty) {
            return;
        }
        // No comment silences the finding about itself.
        let Some(comments) = self.comments.replace(Comments::default()) else { return };
        let was_fully_checked = was_fully_checked && !self.has_release;
        self.report(comments.unused(|rule| was_fully_checked && rule.always_runs()));
    }

    /// Takes findings that belong to no object.
    pub fn report(&mut self, findings: impl IntoIterator<Item = Finding>) {
        let findings = self.wanted(findings.into_iter().collect());
        self.results.add(Group { is_judged_object: false, findings });
    }

    /// Counts an object that met a schema, or whose type is known to be wrong.
    pub fn report_judged(&mut self, object: Node, findings: Findings) {
        self.results.judged += 1;
        if findings.is_empty() {
            return;
        }
        let findings = self.wanted(about(object, findings));
        self.results.add(Group { is_judged_object: true, findings });
    }

    /// Counts an object that met no schema.
    pub fn report_skipped(&mut self, object: Node, findings: Findings) {
        self.results.skipped += 1;
        self.report(about(object, findings));
    }

    /// Notes for `--verbose` what was done.
    pub fn trace(&mut self, what: impl FnOnce() -> String) {
        if self.run.options.verbose {
            self.results.trace.push((self.file.to_owned(), what()));
        }
    }

    pub fn skip(&mut self, reason: &str) {
        self.trace(|| format!("skipped: {reason}"));
    }

    fn wanted(&mut self, mut findings: Vec<Finding>) -> Vec<Finding> {
        yaml::blame_lookalikes(&mut findings);
        findings.into_iter().filter_map(|finding| self.unless_suppressed(finding)).collect()
    }

    /// A finding on the line that its author wrote, and as the config grades it.
    pub fn unless_suppressed(&mut self, mut finding: Finding) -> Option<Finding> {
        if !self.run.scope.includes(&finding) {
            return None;
        }
        if let Some((origins, document)) = &self.rendered {
            origins.relocate(&mut finding, document.root());
        }
        let comments = match (&mut self.comments, &self.rendered) {
            (Some(of_open_document), None) => of_open_document,
            _ => self.comments_by_place.around(&finding),
        };
        let is_wanted =
            !comments.covers(&finding) && self.profile.suppressions.regrade(&mut finding);
        if finding.severity == Severity::Info && !self.run.options.verbose {
            return None;
        }
        self.results.ignored += usize::from(!is_wanted);
        is_wanted.then_some(finding)
    }
}

fn about(object: Node, findings: Findings) -> Vec<Finding> {
    let mut findings: Vec<_> = findings.into_iter().collect();
    if !findings.is_empty() {
        let resource = Resource::of(object);
        findings.iter_mut().for_each(|finding| finding.resource = Some(resource.clone()));
    }
    findings
}
