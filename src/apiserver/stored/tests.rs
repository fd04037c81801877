use std::sync::Arc;

use serde_json::Value as Json;

use super::*;
use crate::finding::Findings;
use crate::source::Source;
use crate::yaml;

/// What crdlint leaves to the server agrees with anything.
fn differences(ours: Node, theirs: &Json, found: &mut Vec<String>) {
    match theirs {
        _ if ours.is_opaque() => {}
        Json::Object(fields) if ours.is_map() => {
            for key in fields.keys().filter(|key| ours.get(key).is_none()) {
                found.push(format!("{} is missing", ours.path_of_field(key)));
            }
            for field in ours.fields() {
                match fields.get(field.key()) {
                    Some(theirs) => differences(field, theirs, found),
                    None if field.is_opaque() && field.is_null() => {}
                    None => found.push(format!("{} is too much", field.path())),
                }
            }
        }
        Json::Array(items) if ours.items().len() == items.len() => {
            ours.items().zip(items).for_each(|(ours, theirs)| differences(ours, theirs, found));
        }
        _ if ours.to_json() == *theirs => {}
        _ => found.push(format!("{} is {ours:?}, and not {theirs}", ours.path())),
    }
}

#[test]
fn an_object_is_what_a_real_server_stores() {
    let source = Source::new("objects.yaml", include_str!("../../../testdata/stored/objects.yaml"));
    let manifests = yaml::documents(&Arc::new(source), &mut Findings::default());
    let answers: Vec<_> = include_str!("../../../testdata/stored/answers.jsonl").lines().collect();
    assert_eq!(manifests.len(), answers.len());
    let mut all = Vec::new();
    for (manifest, answer) in manifests.iter().zip(answers) {
        let (release, mut found) = (Release(34), Vec::new());
        let kind = Kind::of(manifest.root(), &Resolution::Missing, release);
        let mut object = of(manifest.root(), &kind, release);
        prepare(&mut object, &kind, false);
        differences(object.root(), &serde_json::from_str(answer).unwrap(), &mut found);
        all.extend(found.into_iter().map(|difference| format!("{}: {difference}", kind.name)));
    }
    assert!(all.is_empty(), "\n{}", all.join("\n"));
}

#[test]
fn a_type_that_no_server_was_asked_about_is_unknown() {
    let manifest = yaml::document(
        "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}, spec: {schedule: '@daily'}}",
    );
    let kind = Kind::of(manifest.root(), &Resolution::Missing, Release(20));
    let object = of(manifest.root(), &kind, Release(20));
    assert!(object.root().get("spec").unwrap().is_opaque());
    assert_eq!(object.root().str_at(&["metadata", "namespace"]), Some("default"));
}
