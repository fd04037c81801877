//! Where one file's findings go: past its comments and its policy, into a tally.

use std::sync::Arc;

use super::Run;
use super::inputs::Input;
use super::tally::Tally;
use crate::config::{Comments, CommentsByPlace};
use crate::deploy::render::Origins;
use crate::finding::{Finding, Findings, Resource, Rule, Severity};
use crate::object::TypeMeta;
use crate::text::code;
use crate::tree::{Document, Node};
use crate::yaml;

pub struct Ledger<'a> {
    run: &'a Run<'a>,
    input: &'a Input,
    /// Those of the document at hand.
    pub comments: Comments,
    pub tally: Tally,
    /// For rendered text: what it was made from, and the document at hand as it was parsed.
    pub rendered: Option<(Arc<Origins<'a>>, Document)>,
    comments_of_origins: CommentsByPlace,
}

impl<'a> Ledger<'a> {
    pub fn new(run: &'a Run, input: &'a Input) -> Self {
        Self {
            run,
            input,
            comments: Comments::default(),
            tally: Tally::default(),
            rendered: None,
            comments_of_origins: CommentsByPlace::default(),
        }
    }

    /// Enters findings that belong to no object.
    pub fn enter(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.enter_group(false, findings.into_iter().collect());
    }

    pub fn enter_object(&mut self, object: Node, is_judged: bool, mut findings: Findings) {
        *if is_judged { &mut self.tally.judged } else { &mut self.tally.skipped } += 1;
        if !findings.is_empty() {
            let resource = Resource::of(object);
            findings.iter_mut().for_each(|finding| finding.resource = Some(resource.clone()));
            self.enter_group(is_judged, findings.into_iter().collect());
        }
    }

    fn enter_group(&mut self, is_judged_object: bool, mut findings: Vec<Finding>) {
        yaml::blame_lookalikes(&mut findings);
        let findings = findings.into_iter().filter_map(|finding| self.admitted(finding)).collect();
        self.tally.add(is_judged_object, findings);
        self.tally.trim();
    }

    /// As an error it joins the object's `findings`. As a warning it is shared by its API group,
    /// unless a `slip` in the object's type says more.
    pub fn enter_missing_schema(
        &mut self,
        object: Node,
        slip: Option<Finding>,
        findings: &mut Findings,
    ) {
        let TypeMeta { group, kind, .. } = TypeMeta::of(object);
        let message = format!(
            "no CRD for {} in {}, so only its metadata is checked",
            code(kind),
            code(group)
        );
        let mut finding =
            Finding::warning(Rule::MissingSchema, object.get("kind").unwrap_or(object), message)
                .help(match crate::catalog::projects::knows_group(group) {
            true => "run `crdlint import --missing`, or pass the CRD with --crds",
            false => "run `kubectl get crds -o yaml | crdlint import --missing -`, or pass the CRD with --crds",
        });
        finding.resource = Some(Resource::of(object));
        let shared = if self.input.profile.require_schemas {
            finding.severity = Severity::Error;
            if let Some(slip) = slip {
                (finding.help, finding.fix) = (slip.help, slip.fix);
            }
            findings.push(finding);
            None
        } else if let Some(slip) = slip {
            findings.push(slip);
            None
        } else if object.source().is_outside {
            // A shared warning would name its kind.
            findings.push(finding);
            None
        } else {
            self.admitted(finding)
        };
        self.tally.add_missing(group, kind, shared);
    }

    /// Reports the comments of the document at hand that silenced nothing.
    pub fn close_document(&mut self, was_fully_checked: bool) {
        let unused = std::mem::take(&mut self.comments)
            .unused(|rule| was_fully_checked && rule.always_runs());
        self.enter(unused);
    }

    pub fn trace(&mut self, what: impl FnOnce() -> String) {
        if self.run.options.verbose {
            self.tally.trace.push((self.input.path.clone(), what()));
        }
    }

    pub fn skip(&mut self, reason: &str) {
        self.trace(|| format!("skipped: {reason}"));
    }

    fn admitted(&mut self, mut finding: Finding) -> Option<Finding> {
        if !self.run.focus.admits(&finding) {
            return None;
        }
        let comments = match &self.rendered {
            Some((origins, document)) => {
                origins.relocate(&mut finding, document.root());
                self.comments_of_origins.around(&finding)
            }
            None => &mut self.comments,
        };
        self.run.admitted(finding, &self.input.profile, comments, &mut self.tally)
    }
}
