//! The order in which objects are printed.
//!
//! Upstream: api/internal/builtins/SortOrderTransformer.go.

use std::sync::Arc;

use foldhash::HashMap;

use crate::deploy::kustomize::build::model::id::{FIRST_KINDS, LAST_KINDS, or};
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::read::settings::{field, items, string_of};
use crate::deploy::kustomize::build::{Step, failure};
use crate::tree::Node;

pub fn sort(objects: &mut [Arc<Object>], settings: Option<Node>) -> Step {
    let options = settings.and_then(|settings| field(settings, "sortOptions"));
    let custom = options.and_then(|options| field(options, "legacySortOptions"));
    if let Some(options) = options {
        match (&*string_of(options, "order"), custom) {
            ("fifo", None) => return Ok(()),
            ("legacy", _) => {}
            _ => {
                let message = "the order must be `legacy`, or `fifo` with no `legacySortOptions`";
                return Err(failure(
                    field(options, "order").unwrap_or(options),
                    message,
                    "write one of the two",
                )
                .into());
            }
        }
    }
    let kinds = |key, default: &'static str| -> Vec<&str> {
        match custom {
            Some(custom) => items(custom, key).filter_map(Node::as_str).collect(),
            None => default.split(' ').collect(),
        }
    };
    let mut ranks: HashMap<_, _> =
        kinds("orderFirst", FIRST_KINDS).into_iter().zip(isize::MIN..).collect();
    ranks.extend(kinds("orderLast", LAST_KINDS).into_iter().zip(1..));
    objects.sort_by_cached_key(|object| {
        let id = &object.id;
        let is_namespace = id.gvk.kind == "Namespace" && id.gvk.group.is_empty();
        let rank = ranks.get(id.gvk.kind.as_str()).copied().unwrap_or(0);
        (rank, !is_namespace, id.gvk.sort_text(), [or(&id.namespace, "~X"), &id.name].join("|"))
    });
    Ok(())
}
