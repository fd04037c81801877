use serde_json::json;

use crate::tree::Edit;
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
