//! The paths that an object says a repository has, from which a run can tell whether it is this one.

use super::setting::{Setting, items, sources};
use super::{Kind, kind_of};
use crate::go::glob::literal_folders;
use crate::tree::Node;

/// Each repository URL that an Application or a set names, with a path in it. Of a template or a
/// pattern, only the folders that it starts with are given, which may be none.
pub fn claims(object: Node) -> Vec<(String, String)> {
    let mut claims = Vec::new();
    match (kind_of(object), object.get("spec")) {
        (Some(Kind::Application), _) => of_sources(object, &mut claims),
        (Some(Kind::ApplicationSet), Some(spec)) => of_generators(spec, &mut claims),
        _ => {}
    }
    claims.sort();
    claims.dedup();
    claims
}

fn of_sources(application: Node, claims: &mut Vec<(String, String)>) {
    let sources = sources(application);
    for source in &sources {
        claims.extend(source.str_at(&["path"]).and_then(|path| claim(*source, path)));
        for file in source.get("helm").into_iter().flat_map(|helm| items(helm, "valueFiles")) {
            let referenced = file.as_str().and_then(|it| it.strip_prefix('$')?.split_once('/'));
            if let Some((name, path)) = referenced
                && let Some(other) = sources.iter().find(|it| it.str_at(&["ref"]) == Some(name))
            {
                claims.extend(claim(*other, path));
            }
        }
    }
}

/// `owner` is a set's `spec` or a generator.
fn of_generators(owner: Node, claims: &mut Vec<(String, String)>) {
    if let Some(template) = owner.get("template") {
        of_sources(template, claims);
    }
    for generator in items(owner, "generators").flat_map(Node::fields) {
        for pattern in items(generator, "directories").chain(items(generator, "files")) {
            claims.extend(pattern.str_at(&["path"]).and_then(|path| claim(generator, path)));
        }
        of_generators(generator, claims);
    }
}

fn claim(source: Node, path: &str) -> Option<(String, String)> {
    let Setting::Is(url) = Setting::at(source, &["repoURL"]) else { return None };
    if path.is_empty() {
        return None;
    }
    Some((url.to_owned(), literal_folders(path).to_owned()))
}
