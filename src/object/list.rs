//! Lists, which kubectl sends item by item.
//!
//! Upstream: k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/helpers.go (decodeToList).

use super::{TYPE_KEYS, TypeMeta};
use crate::tree::{Document, Edit, Node};

/// A List's items, each as a document. Those of a typed list such as RoleList may leave their type to it.
pub fn list_items(list: Node<'_>) -> impl Iterator<Item = Document> {
    let item_kind = TypeMeta::of(list).kind.strip_suffix("List").filter(|kind| !kind.is_empty());
    let inherited = item_kind.zip(list.str_at(&["apiVersion"]));
    list.get("items").into_iter().flat_map(Node::items).map(move |item| {
        let mut document = item.to_document();
        if let Some((kind, api_version)) = inherited.filter(|_| item.is_map()) {
            let root = document.root().id();
            let absent = TYPE_KEYS
                .into_iter()
                .zip([api_version, kind])
                .filter(|(key, _)| item.get(key).is_none());
            document.apply(
                absent.map(|(key, value)| Edit::Insert(root, key.into(), value.into())).collect(),
            );
        }
        document
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    #[test]
    fn items_of_a_typed_list_inherit_its_type() {
        let list = document("apiVersion: v1\nkind: ServiceList\nitems: [{metadata: {name: a}}]");
        let item = list_items(list.root()).next().unwrap();
        assert_eq!(
            TypeMeta::of(item.root()),
            TypeMeta { group: "", version: "v1", kind: "Service" }
        );
    }
}
