use super::*;
use crate::deploy::argocd::{check_application, check_object};
use crate::tree::Document;
use crate::yaml::document;

const ANYWHERE: &str = "destinations: [{server: '*', namespace: '*'}]";

fn project(spec: &str) -> Document {
    document(&format!("{{metadata: {{name: retail}}, spec: {{{spec}}}}}"))
}

fn application(destination: &str) -> Document {
    document(&format!(
        "spec: {{project: retail, destination: {{{destination}}}, source: {{repoURL: 'https://me:pass@Git.example.com/a/b.git', path: .}}}}"
    ))
}

#[test]
fn a_destination_must_be_listed_and_not_denied() {
    let verdict = |destinations, destination| {
        let project = project(&format!("sourceRepos: ['*'], destinations: [{destinations}]"));
        summary(&check_application(application(destination).root(), &[project.root()])).join("")
    };
    let shop = "name: in-cluster, namespace: shop";
    assert_eq!(verdict("{server: 'https://kubernetes.default.svc', namespace: 'sh*'}", shop), "");
    assert_eq!(
        verdict("{name: in-cluster, namespace: billing}", shop),
        "warning project-forbids shop"
    );
    assert_eq!(verdict("{name: eu, namespace: shop}", shop), "warning project-forbids in-cluster");
    assert_eq!(
        verdict("{server: '*', namespace: '*'}, {server: '*', namespace: '!shop'}", shop),
        "error project-forbids shop"
    );
    // The cluster of that name may have that server.
    assert_eq!(
        verdict("{server: 'https://eu.example.com', namespace: shop}", "name: eu, namespace: shop"),
        ""
    );
}

#[test]
fn a_repository_must_be_listed_and_not_denied() {
    let check = |repositories| {
        let project = project(&format!("{ANYWHERE}, sourceRepos: [{repositories}]"));
        check_application(application("name: eu").root(), &[project.root()])
    };
    assert!(check("'https://*git.example.com/a/*'").is_empty());
    assert!(summary(&check("'https://*git.example.com/*'"))[0].starts_with("warning"));
    let denied = check("'*', '!https://**/b'");
    assert!(summary(&denied)[0].starts_with("error"));
    assert!(!denied[0].message.contains("pass"));
}

#[test]
fn an_unknown_project_or_one_form_that_allows_gives_no_finding() {
    let (closed, open) =
        (project("description: a"), project(&format!("{ANYWHERE}, sourceRepos: ['*']")));
    let application = application("name: eu");
    assert_eq!(check_application(application.root(), &[closed.root()]).len(), 2);
    assert!(check_application(application.root(), &[closed.root(), open.root()]).is_empty());
    assert!(check_application(application.root(), &[]).is_empty());
}

#[test]
fn kinds_and_namespaces_of_objects_are_limited() {
    let project = project(
        "destinations: [{name: eu, namespace: shop}], clusterResourceWhitelist: [{group: '', kind: Namespace, name: 'shop*'}],
         namespaceResourceBlacklist: [{group: '*', kind: ResourceQuota}]",
    );
    let application = application("name: eu, namespace: shop");
    let verdict = |kind, metadata, is_namespaced| {
        let object =
            document(&format!("{{apiVersion: v1, kind: {kind}, metadata: {{{metadata}}}}}"));
        let finding =
            check_object(application.root(), &[project.root()], object.root(), is_namespaced);
        summary(finding.as_slice()).join("")
    };
    assert_eq!(verdict("Namespace", "name: shop", Some(false)), "");
    assert_eq!(verdict("Namespace", "name: bank", Some(false)), "error project-forbids Namespace");
    assert_eq!(
        verdict("ResourceQuota", "name: a", Some(true)),
        "error project-forbids ResourceQuota"
    );
    assert_eq!(verdict("Secret", "namespace: bank", Some(true)), "warning project-forbids bank");
    assert_eq!(verdict("Widget", "name: a", None), "");
}
