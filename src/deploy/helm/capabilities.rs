//! What a chart is told of its cluster's APIs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::bytes::{Captures, Match, Regex};

use super::ChartFiles;
use crate::catalog::{Crd, embedded};
use crate::object::Release;

/// A string in a template that names an API or a kind in one, or that a template completes to that.
static API: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(([a-z][a-z0-9.-]*)/v[0-9][a-z0-9]*)(?:/([A-Za-z0-9]+)|/%s|/)?""#)
        .expect("the pattern is valid")
});
static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(APIVersions\.Has\s+)"(([a-z][a-z0-9.-]*)/v[0-9]+(?:alpha|beta)[0-9]+)""#)
        .expect("the pattern is valid")
});

fn templates(files: &ChartFiles) -> impl Iterator<Item = &[u8]> {
    files
        .0
        .iter()
        .filter(|(path, _)| path.iter().any(|step| step == "templates"))
        .map(|(_, file)| file.bytes.as_slice())
}

/// What the CRDs at hand serve: by group, each `GROUP/VERSION` and `GROUP/VERSION/KIND`.
#[derive(Default)]
pub struct ServedApis(HashMap<String, BTreeSet<String>>);

/// An operator's API that a chart may ask for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Question {
    group: String,
    api_version: String,
    kind: Option<String>,
}

pub fn questions(files: &ChartFiles) -> BTreeSet<Question> {
    let text = |found: Match| String::from_utf8_lossy(found.as_bytes()).into_owned();
    let question = |api: Captures| {
        Some(Question {
            group: text(api.get(2)?),
            api_version: text(api.get(1)?),
            kind: api.get(3).map(text),
        })
    };
    let found = templates(files).flat_map(|template| API.captures_iter(template));
    found.filter_map(question).filter(|it| !embedded::is_builtin_group(&it.group)).collect()
}

impl ServedApis {
    pub fn add(&mut self, crd: &Crd) {
        let versions = crd
            .definition()
            .into_iter()
            .flat_map(|it| it.versions.first())
            .flat_map(|it| &it.served_versions);
        let apis = versions.flat_map(|version| {
            [format!("{}/{version}", crd.group), format!("{}/{version}/{}", crd.group, crd.kind)]
        });
        self.0.entry(crd.group.clone()).or_default().extend(apis);
    }

    /// The APIs that a cluster has, and those that it may have. A CRD settles a question. Without
    /// one, the cluster is taken to have all of a group that it is `seen` to use.
    pub fn answer(
        &self,
        questions: &BTreeSet<Question>,
        seen: &HashSet<String>,
    ) -> (BTreeSet<String>, BTreeSet<String>) {
        let (mut sure, mut possible) = (BTreeSet::new(), BTreeSet::new());
        for Question { group, api_version, kind } in questions {
            let served = self.0.get(group);
            sure.extend(served.into_iter().flatten().cloned());
            let api = match (kind, served) {
                (Some(kind), Some(served))
                    if served.iter().any(|it| it.ends_with(&format!("/{kind}"))) =>
                {
                    continue;
                }
                (None, Some(_)) => continue,
                (Some(kind), _) => format!("{api_version}/{kind}"),
                (None, None) => api_version.clone(),
            };
            if seen.contains(group) || served.is_some() { &mut sure } else { &mut possible }
                .insert(api);
        }
        (sure, possible)
    }
}

/// Offline, Helm says yes to every beta API that there ever was, and no flag takes one away. So the
/// question is changed to one that it denies. Says whether any was.
pub fn without_unserved_apis(files: &mut ChartFiles, release: Release) -> bool {
    let served: BTreeSet<_> =
        embedded::kinds(release).map(|(version, _)| version.as_bytes()).collect();
    // Every beta that was on by default is gone since 1.32.
    let is_served = |api: &[u8]| {
        served.contains(api)
            && !release.since(32)
            && !String::from_utf8_lossy(api).contains("alpha")
    };
    let rewrite = |question: &Captures| {
        let is_denied = embedded::is_builtin_group(&String::from_utf8_lossy(&question[3]))
            && !is_served(&question[2]);
        if is_denied {
            [&question[1], b"\"", &question[2], b"/unserved\""].concat()
        } else {
            question[0].to_vec()
        }
    };
    let mut has_changed = false;
    for file in files
        .0
        .iter_mut()
        .filter(|(path, _)| path.iter().any(|step| step == "templates"))
        .map(|(_, file)| file)
    {
        let rewritten = QUESTION.replace_all(&file.bytes, rewrite).into_owned();
        has_changed |= rewritten != file.bytes;
        file.bytes = rewritten;
    }
    has_changed
}
