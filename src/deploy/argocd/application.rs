//! What makes Argo CD refuse an Application before it builds anything.
//!
//! Upstream: util/argo/argo.go (ValidatePermissions) in Argo CD.

use super::setting::{Setting, sources};
use super::source::tools;
use super::{destination, project};
use crate::finding::{Finding, Place, Resource, Rule};
use crate::tree::Node;

/// `projects` are all that the repository gives this Argo CD. One that is not among them allows everything.
pub fn check_application(application: Node, projects: &[Node]) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(destination::check_cluster(application));
    findings.extend(destination::check_namespace(application));
    if findings.is_empty() {
        findings.extend(project::check_destination(application, projects));
    }
    for source in sources(application).into_iter().filter(|source| source.is_map()) {
        findings.extend(incomplete(source));
        findings.extend(several_tools(source));
        findings.extend(project::check_source(application, projects, source));
    }
    for finding in &mut findings {
        finding.resource = Some(Resource::of(application));
    }
    findings
}

fn incomplete(source: Node) -> Option<Finding> {
    let lacks = |key| Setting::at(source, &[key]) == Setting::Unset;
    let is_reference = source.position().is_some() && !lacks("ref");
    let is_artifact = source.str_at(&["repoURL"]).is_some_and(|url| url.starts_with("oci://"));
    if lacks("path") && lacks("chart") && !is_reference && !is_artifact {
        let message = "the source has neither `path` nor `chart`";
        let finding = Finding::error(Rule::MissingField, Place::missing(source, "path"), message);
        return Some(finding.help("add one; the top of a repository is `path: .`"));
    }
    if !lacks("chart") && lacks("targetRevision") {
        let place = Place::missing(source, "targetRevision");
        let finding =
            Finding::error(Rule::MissingField, place, "the chart has no `targetRevision`");
        return Some(finding.help("add the chart's version, or a range such as `1.*`"));
    }
    None
}

fn several_tools(source: Node) -> Option<Finding> {
    let mut tools = tools(source).filter(|tool| !tool.is_opaque());
    let (first, second) = (tools.next()?, tools.next()?);
    let message = format!("the source sets both {} and {}", first.name(), second.name());
    let finding = Finding::error(Rule::ConflictingFields, Place::key(second), message);
    Some(
        finding
            .related(Place::key(first), "this chooses another tool")
            .help("keep one; Argo CD builds a source with one tool"),
    )
}
