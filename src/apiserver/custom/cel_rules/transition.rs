//! Updates: which old value a new one continues, and where the two differ.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/common/maplist.go and
//! k8s.io/apiserver/pkg/cel/common/equality.go.

use foldhash::HashMap;

use crate::cel::engine::{Frozen, Run, View};
use crate::object::Field;
use crate::schema::ListType;
use crate::tree::Node;

/// The items that a map list had. The server pairs the items of no other list.
pub struct EarlierItems<'a> {
    keys: &'a [Box<str>],
    items: HashMap<Vec<Node<'a>>, Node<'a>>,
    /// An item whose keys cannot be judged, and which any new item may therefore continue.
    unknown: Option<Node<'a>>,
}

impl<'a> EarlierItems<'a> {
    pub fn of(old: Option<Node<'a>>, list_type: &'a ListType) -> Option<Self> {
        let (ListType::Map(keys), Some(old)) = (list_type, old) else { return None };
        let unknown = old.is_opaque().then_some(old);
        let mut earlier = Self { keys, items: HashMap::default(), unknown };
        for item in old.items() {
            if let Some(identity) = earlier.identity(item) {
                earlier.unknown = earlier.unknown.or(first_opaque(&identity));
                earlier.items.entry(identity).or_insert(item);
            }
        }
        Some(earlier)
    }

    /// The item's earlier self; an opaque node where that cannot be told.
    pub fn find(&self, item: Node<'a>) -> Option<Node<'a>> {
        let identity = self.identity(item)?;
        self.items.get(&identity).copied().or(first_opaque(&identity)).or(self.unknown)
    }

    fn identity(&self, item: Node<'a>) -> Option<Vec<Node<'a>>> {
        self.keys.iter().map(|key| item.get(key).filter(|value| !value.is_null())).collect()
    }
}

fn first_opaque<'a>(nodes: &[Node<'a>]) -> Option<Node<'a>> {
    nodes.iter().copied().find(|node| node.is_opaque())
}

/// The deepest place at which a frozen field has changed, as `(new, old)`.
pub fn change<'a>(
    frozen: &Frozen,
    mut new: View<'a>,
    mut old: Node<'a>,
    run: &Run<'a>,
) -> Option<(Field<'a>, Field<'a>)> {
    for key in &frozen.path {
        let (new_field, old_field) = (Field::from(new.node).get(key), Field::from(old).get(key));
        match (new_field.node(), old_field.node()) {
            (Some(node), Some(earlier)) => (new, old) = (new.child(node), earlier),
            (None, None) => return None,
            _ => return Some((new_field, old_field)),
        }
    }
    (!frozen.presence_only && differs(new, old, run)).then(|| narrow(new, old, run))
}

fn differs<'a>(new: View<'a>, old: Node<'a>, run: &Run<'a>) -> bool {
    let equal = || run.equal(new.read(run)?, View { node: old, ..new }.read(run)?);
    matches!(equal(), Ok(false))
}

fn narrow<'a>(new: View<'a>, old: Node<'a>, run: &Run<'a>) -> (Field<'a>, Field<'a>) {
    let whole = (Field::from(new.node), Field::from(old));
    let inner = |new: View<'a>, old| differs(new, old, run).then(|| narrow(new, old, run));
    let in_map = || {
        let keys = new.node.fields().chain(old.fields()).filter(|field| !field.is_null());
        let mut keys = keys.map(Node::key).filter(|key| !new.is_status(key, run));
        keys.find_map(|key| match (run.find(new.node, key), run.find(old, key)) {
            (Some(node), Some(earlier)) => inner(new.child(node), earlier),
            _ => Some((whole.0.get(key), whole.1.get(key))),
        })
    };
    let in_list = || match EarlierItems::of(Some(old), &new.schema.list_type) {
        Some(earlier) => {
            new.node.items().find_map(|item| inner(new.item(item), earlier.find(item)?))
        }
        None if new.schema.list_type == ListType::Set || whole.0.len() != whole.1.len() => None,
        None => {
            new.node.items().zip(old.items()).find_map(|(item, old)| inner(new.item(item), old))
        }
    };
    in_map().or_else(in_list).unwrap_or(whole)
}
