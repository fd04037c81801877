//! What an AppProject forbids.
//!
//! A global project, and a repository or cluster that is scoped to a project, add to what it
//! allows from outside its manifest. So what it denies is an error, and what it merely fails to
//! allow is mostly a warning.
//!
//! Upstream: pkg/apis/application/v1alpha1/app_project_types.go in Argo CD.

use super::destination::{self, OWN_NAME, OWN_SERVER};
use super::setting::{Setting, field, is_unknown_at, items, without_credentials};
use crate::finding::{Finding, Location, Place, Resource, Rule};
use crate::go::glob::Glob;
use crate::object::TypeMeta;
use crate::text::{code, quoted};
use crate::tree::Node;

enum Refusal<'a> {
    /// By this entry.
    Denied(Node<'a>),
    /// By the list of this name.
    NotAllowed(&'static str),
}

pub fn check_source(application: Node, projects: &[Node], source: Node) -> Option<Finding> {
    let Setting::Is(url) = Setting::at(source, &["repoURL"]) else { return None };
    let (project, refusal) = refusal(application, projects, |spec| refuses_source(spec, url))?;
    let what = format!("the repository {}", quoted(&without_credentials(url)));
    Some(forbidden(source.get("repoURL")?.into(), &what, project, refusal))
}

pub fn check_destination(application: Node, projects: &[Node]) -> Option<Finding> {
    let written = application.at(&["spec", "destination"])?;
    let namespace = destination::setting(application, "namespace").text();
    let refuses = |namespace| {
        refusal(application, projects, |spec| refuses_destination(spec, application, namespace))
    };
    if let Some((project, refusal)) = refuses(None) {
        let is_set = |node: &Node| Setting::of(*node) != Setting::Unset;
        let cluster = written.get("server").filter(is_set).or(written.get("name"))?;
        return Some(forbidden(cluster.into(), "this cluster as a destination", project, refusal));
    }
    let (project, refusal) = refuses(namespace)?;
    let (place, what) = match written.get("namespace").filter(|_| namespace != Some("")) {
        Some(node) => (node.into(), format!("the namespace {} in this cluster", node.show())),
        None => (Place::missing(written, "namespace"), "a destination with no namespace".into()),
    };
    Some(forbidden(place, &what, project, refusal))
}

/// The kinds and the namespaces that an Application's project forbids.
pub fn check_object(
    application: Node,
    projects: &[Node],
    object: Node,
    is_namespaced: Option<bool>,
) -> Option<Finding> {
    let as_namespaced = || {
        check_kind(application, projects, object, NAMESPACED)
            .or_else(|| check_namespace(application, projects, object))
    };
    let as_cluster_wide = || check_kind(application, projects, object, CLUSTER_WIDE);
    let mut finding = match is_namespaced {
        Some(true) => as_namespaced()?,
        Some(false) => as_cluster_wide()?,
        None => std::cmp::min_by_key(as_namespaced()?, as_cluster_wide()?, |it| it.severity),
    };
    finding.resource = Some(Resource::of(object));
    Some(finding)
}

/// The names of a project's two lists for one scope.
#[derive(Clone, Copy, PartialEq)]
struct Lists {
    allowed: &'static str,
    denied: &'static str,
}

const NAMESPACED: Lists =
    Lists { allowed: "namespaceResourceWhitelist", denied: "namespaceResourceBlacklist" };
const CLUSTER_WIDE: Lists =
    Lists { allowed: "clusterResourceWhitelist", denied: "clusterResourceBlacklist" };

fn check_kind(application: Node, projects: &[Node], object: Node, lists: Lists) -> Option<Finding> {
    let (project, refusal) =
        refusal(application, projects, |spec| refuses_kind(spec, object, lists))?;
    // A global project adds its lists to those of the projects that it selects by their labels.
    let allows = |other: &Node| {
        other.get("spec").is_some_and(|spec| {
            spec.get(lists.allowed).is_some() && refuses_kind(spec, object, lists).is_none()
        })
    };
    let has_labels = project.at(&["metadata", "labels"]).is_some();
    if has_labels && matches!(refusal, Refusal::NotAllowed(_)) && projects.iter().any(allows) {
        return None;
    }
    let TypeMeta { group, kind, .. } = TypeMeta::of(object);
    let what = format!("the kind {} of the group {}", code(kind), quoted(group));
    Some(forbidden(object.get("kind")?.into(), &what, project, refusal))
}

fn check_namespace(application: Node, projects: &[Node], object: Node) -> Option<Finding> {
    let written = object.at(&["metadata", "namespace"])?;
    let Setting::Is(namespace) = Setting::of(written) else { return None };
    let (project, refusal) = refusal(application, projects, |spec| {
        refuses_destination(spec, application, Some(namespace))
    })?;
    // The Application has that finding already.
    if check_destination(application, projects).is_some() {
        return None;
    }
    Some(forbidden(written.into(), &format!("the namespace {}", written.show()), project, refusal))
}

/// Overlays may give one project several forms, and then all must refuse.
fn refusal<'a>(
    application: Node,
    projects: &[Node<'a>],
    refuses: impl Fn(Node<'a>) -> Option<Refusal<'a>>,
) -> Option<(Node<'a>, Refusal<'a>)> {
    let name = match Setting::at(application, &["spec", "project"]) {
        Setting::Unset => "default",
        other => other.text()?,
    };
    let mut mildest = None;
    for project in projects.iter().filter(|it| it.str_at(&["metadata", "name"]) == Some(name)) {
        let refusal = refuses(project.get("spec").filter(|spec| spec.is_map())?)?;
        if mildest.is_none() || matches!(refusal, Refusal::NotAllowed(_)) {
            mildest = Some((*project, refusal));
        }
    }
    mildest
}

#[track_caller]
fn forbidden(place: Place, what: &str, project: Node, refusal: Refusal) -> Finding {
    let name = code(project.str_at(&["metadata", "name"]).unwrap_or_default());
    let message = format!("the AppProject {name} does not allow {what}");
    let finding = Finding::error(Rule::ProjectForbids, place, message);
    let list = match refusal {
        Refusal::NotAllowed(list) => list,
        Refusal::Denied(entry) => {
            return finding
                .constraint(Some(Location::of_value(entry)), "the project denies it")
                .help("change this, or use another project; Argo CD will not sync it");
        }
    };
    let written = project.at(&["spec", list]).unwrap_or(project);
    let mut finding = finding
        .constraint(Some(Location::of_key(written)), "the project does not list it")
        .help(format!("change this, or add it to the project's `{list}`"));
    if matches!(list, "sourceRepos" | "destinations") {
        finding.downgrade("Argo CD will not sync it, unless a global project, or a repository or cluster that is scoped to this project, allows it");
    } else if project.at(&["metadata", "labels"]).is_some() {
        finding.downgrade("Argo CD will not sync it, unless a global project that selects this one by its labels allows it");
    }
    finding
}

fn not_allowed<'a>(spec: Node, list: &'static str) -> Option<Refusal<'a>> {
    if is_unknown_at(spec, &[list]) { None } else { Some(Refusal::NotAllowed(list)) }
}

fn refuses_source<'a>(spec: Node<'a>, url: &str) -> Option<Refusal<'a>> {
    let (url, mut may_be_allowed) = (normalized_url(url), false);
    for entry in items(spec, "sourceRepos") {
        let matches = |pattern| Glob::Separated.matches(&normalized_url(pattern), &url);
        let pattern = Setting::of(entry).text().unwrap_or("*");
        match pattern.strip_prefix('!') {
            Some(denied) if matches(denied) => return Some(Refusal::Denied(entry)),
            Some(_) => may_be_allowed = true,
            None => may_be_allowed |= pattern == "*" || matches(pattern),
        }
    }
    if may_be_allowed { None } else { not_allowed(spec, "sourceRepos") }
}

/// Upstream: util/git/git.go (NormalizeGitURL).
fn normalized_url(url: &str) -> String {
    let mut url = url.trim().to_lowercase();
    if url.contains('@') && !url.contains("://") {
        url = url.replacen(':', "/", 1);
    }
    let url = url.strip_suffix(".git").unwrap_or(&url);
    url.strip_prefix("ssh://").unwrap_or(url).to_owned()
}

/// A cluster has a name and a server, of which an Application gives one. `None` is unknown.
fn refuses_destination<'a>(
    spec: Node<'a>,
    application: Node,
    namespace: Option<&str>,
) -> Option<Refusal<'a>> {
    let given = |key| destination::setting(application, key).text().filter(|it| !it.is_empty());
    let name = given("name");
    let server = match name {
        Some(OWN_NAME) => Some(OWN_SERVER),
        _ => given("server").map(|server| server.trim_end_matches('/')),
    };
    let mut may_be_allowed = false;
    for entry in items(spec, "destinations") {
        let pattern = |key| Setting::at(entry, &[key]).text();
        let of_cluster = |key, value| match pattern(key) {
            Some("") => Some(false),
            Some(OWN_NAME) if name.is_none() && server.is_some_and(|it| it != OWN_SERVER) => {
                Some(false)
            }
            other => matches(other, value),
        };
        let (by_name, by_server) = (of_cluster("name", name), of_cluster("server", server));
        let by_namespace = matches(pattern("namespace"), namespace);
        if (by_name != Some(false) || by_server != Some(false)) && by_namespace != Some(false) {
            may_be_allowed = true;
            continue;
        }
        let denies = |key, matched| {
            matched == Some(false) && pattern(key).is_some_and(|it| it.starts_with('!'))
        };
        if denies("name", by_name)
            || denies("server", by_server) && by_namespace == Some(true)
            || denies("namespace", by_namespace) && by_server == Some(true)
        {
            return Some(Refusal::Denied(entry));
        }
    }
    if may_be_allowed { None } else { not_allowed(spec, "destinations") }
}

fn matches(pattern: Option<&str>, value: Option<&str>) -> Option<bool> {
    let pattern = pattern?;
    match pattern.strip_prefix('!') {
        Some(denied) => Some(!Glob::Text.matches(denied, value?)),
        None => Some(pattern == "*" || Glob::Text.matches(pattern, value?)),
    }
}

fn refuses_kind<'a>(spec: Node<'a>, object: Node, lists: Lists) -> Option<Refusal<'a>> {
    let TypeMeta { group, kind, .. } = TypeMeta::of(object);
    let covers = |entry: Node| {
        let pattern = |key| Setting::at(entry, &[key]).text();
        if !Glob::Path.matches(pattern("kind")?, kind)
            || !Glob::Path.matches(pattern("group")?, group)
        {
            return Some(false);
        }
        match pattern("name")? {
            "" => Some(true),
            name => {
                Some(Glob::Path.matches(name, Setting::at(object, &["metadata", "name"]).text()?))
            }
        }
    };
    if let Some(entry) = items(spec, lists.denied).find(|entry| covers(*entry) == Some(true)) {
        return Some(Refusal::Denied(entry));
    }
    let allows_all = lists == NAMESPACED && field(spec, lists.allowed).is_none();
    if allows_all || items(spec, lists.allowed).any(|entry| covers(entry) != Some(false)) {
        return None;
    }
    not_allowed(spec, lists.allowed)
}
