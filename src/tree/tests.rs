use std::sync::Arc;

use serde_json::json;

use super::storage::Slot;
use super::{Document, Edit};
use crate::finding::{Findings, Location, rename, replace_value};
use crate::source::Source;
use crate::yaml;

#[test]
fn edits_at_several_depths_keep_paths_and_marks() {
    let mut document = yaml::document("a: {b: 1, c: [2, 3]}\nd: 4\n");
    let id = |keys: &[&str]| document.root().at(keys).unwrap().id();
    document.apply(vec![
        Edit::Remove(id(&["a", "b"])),
        Edit::InsertOpaque(id(&["a"]), "e".into()),
        Edit::Insert(id(&[]), "f".into(), json!({"g": 5})),
        Edit::Rename(id(&["d"]), "h".into()),
    ]);
    let root = document.root();
    assert_eq!(root.to_json(), json!({"a": {"c": [2, 3], "e": ""}, "h": 4, "f": {"g": 5}}));
    assert_eq!(root.at(&["a", "c"]).unwrap().items().nth(1).unwrap().path(), "a.c[1]");
    assert!(root.at(&["a", "e"]).unwrap().is_opaque());
    assert!(root.holds_opaque() && !root.get("a").unwrap().is_opaque());
}

fn file(name: &str, text: &str) -> Document {
    yaml::documents(&Arc::new(Source::new(name, text)), &mut Findings::default()).remove(0)
}

fn written(location: Location) -> String {
    format!("{}: {}", location.source.path.display(), location.text())
}

#[test]
fn a_grafted_value_and_its_key_each_keep_their_file() {
    let mut base = file("base", "spec: {image: old, port: 1}");
    let patch = file("patch", "# longer\nimage: 'new'\nenv: {name: a}");
    let id = |keys: &[&str]| base.root().at(keys).unwrap().id();
    let part = |key| patch.root().get(key).unwrap().to_subtree();
    base.apply(vec![
        Edit::Graft(id(&["spec", "image"]), part("image")),
        Edit::Graft(id(&["spec", "port"]), Document::supplied(&json!(2)).root().to_subtree()),
        Edit::InsertAt(id(&["spec"]), 1, part("env")),
    ]);
    // A copy must not lose track either.
    for spec in
        [base.root().get("spec").unwrap(), base.root().to_document().root().get("spec").unwrap()]
    {
        let keys = spec.fields().map(|field| written(Location::of_key(field)));
        assert_eq!(keys.collect::<Vec<_>>(), ["base: image", "patch: env", "base: port"]);
        assert_eq!(spec.to_json(), json!({"image": "new", "env": {"name": "a"}, "port": 2}));
        let (image, port) = (spec.get("image").unwrap(), spec.get("port").unwrap());
        assert_eq!([image, port].map(Location::of_value).map(written), ["patch: 'new'", "base: 1"]);
        let fixes = [rename(image, "a", true), replace_value(image, "b".into(), true)];
        assert_eq!(
            fixes.map(|fix| fix.unwrap().source.path.display().to_string()),
            ["base", "patch"]
        );
    }
}

#[test]
fn items_are_inserted_where_the_list_was_before_any_edit() {
    let mut document = yaml::document("[a, b, c]");
    let (list, second) = (document.root().id(), document.root().items().nth(1).unwrap().id());
    let item = |text: &str| Document::supplied(&text.into()).root().to_subtree();
    document.apply(vec![
        Edit::InsertAt(list, 9, item("last")),
        Edit::Remove(second),
        Edit::InsertAt(list, 2, item("x")),
        Edit::InsertAt(list, 0, item("first")),
        Edit::InsertAt(list, 2, item("y")),
    ]);
    assert_eq!(document.root().to_json(), json!(["first", "a", "x", "y", "c", "last"]));
}

#[test]
fn a_graft_carries_what_cannot_be_judged() {
    let (mut base, mut patch) = (yaml::document("a: {b: 1}"), yaml::document("c: 2"));
    patch.apply(vec![Edit::MarkOpaque(patch.root().get("c").unwrap().id())]);
    base.apply(vec![Edit::Graft(
        base.root().at(&["a", "b"]).unwrap().id(),
        patch.root().to_subtree(),
    )]);
    assert!(base.root().holds_opaque() && base.root().at(&["a", "b", "c"]).unwrap().is_opaque());
}

#[test]
fn a_node_stays_small() {
    assert_eq!(size_of::<Slot>(), 48);
}
