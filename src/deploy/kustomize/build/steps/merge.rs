//! The strategic merge of a patch into an object. The patch is first copied into the object's
//! document, so that what it adds only has to be linked in.
//!
//! Upstream: kyaml/yaml/merge2/merge2.go, kyaml/yaml/walk/map.go.

use foldhash::HashMap;

use crate::deploy::kustomize::build::failure;
use crate::deploy::kustomize::build::model::openapi::MergeSchema;
use crate::deploy::kustomize::build::read::folded::{is_folded, refolded};
use crate::deploy::kustomize::build::read::scalars::{has_quotes, is_scalar, needs_quotes, text};
use crate::finding::{Finding, Rule};
use crate::tree::{Document, Node, NodeId, Value};

pub const DIRECTIVE: &str = "$patch";

pub struct Merger<'a> {
    pub document: &'a mut Document,
    /// See `Object::is_reformatted`.
    pub is_reformatted: bool,
    pub failures: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Directive {
    Merge,
    Replace,
    Delete,
}

impl Directive {
    pub fn of(value: Node) -> Result<Self, Box<Finding>> {
        match &*text(value) {
            "merge" => Ok(Self::Merge),
            "replace" => Ok(Self::Replace),
            "delete" => Ok(Self::Delete),
            _ => {
                let message = format!("`$patch` cannot be {}", value.show());
                Err(failure(value, message, "write `merge`, `replace` or `delete`").into())
            }
        }
    }
}

impl Merger<'_> {
    /// What stands in the place of `own` afterwards. All of the object is walked, because Kustomize
    /// also tidies what the patch does not name. What a patch adds is merged with itself.
    pub fn merge(
        &mut self,
        own: Option<NodeId>,
        patch: Option<NodeId>,
        schema: MergeSchema,
        keys: &[&str],
    ) -> Option<NodeId> {
        let (own_node, patch_node) =
            (own.map(|id| self.document.node(id)), patch.map(|id| self.document.node(id)));
        if patch_node.is_some_and(Node::is_null) {
            return None;
        }
        let present = own_node.filter(|node| !node.is_null());
        let Some(leading) = present.or(patch_node) else {
            // A `null` that is written out stays, and a key with nothing after it goes.
            return own_node
                .filter(|null| self.is_reformatted || !text(*null).is_empty())
                .map(Node::id);
        };
        if let (Some(own), Some(patch)) = (present, patch_node)
            && (own.is_map() != patch.is_map() || own.is_list() != patch.is_list())
        {
            let message = format!(
                "{} is {} in the patch, but {} in the object",
                own.name(),
                patch.type_name(),
                own.type_name()
            );
            let finding = Finding::error(Rule::TypeMismatch, patch, message)
                .related(own, "the object has it here")
                .help("write it in the same form; to change its form, use a JSON patch");
            self.failures.push(finding);
            return Some(own.id());
        }
        let own = present.map(Node::id);
        match leading.value() {
            Value::Map => self.merge_map(own, patch, schema, keys),
            Value::List => match schema.merge_keys() {
                Some(keys) => self.merge_list(own, patch, schema.item(), &keys),
                None => patch.or(own),
            },
            Value::Bool(_) | Value::Int(_) | Value::Float(_)
                if patch.is_none() && !self.is_reformatted && has_quotes(leading) =>
            {
                let (id, text) = (leading.id(), text(leading).into_owned());
                self.document.retype(id, Value::Str(&text));
                own
            }
            _ => patch.or(own),
        }
    }

    fn take_directive(&mut self, patch: Option<NodeId>) -> Directive {
        let Some(field) = patch.and_then(|patch| self.document.node(patch).get(DIRECTIVE)) else {
            return Directive::Merge;
        };
        let (id, directive) = (field.id(), Directive::of(field));
        self.document.remove(id);
        directive.unwrap_or_else(|finding| {
            self.failures.push(*finding);
            Directive::Merge
        })
    }

    /// The fields in `keys` only say which item is meant, so they keep their place in the object.
    fn merge_map(
        &mut self,
        own: Option<NodeId>,
        patch: Option<NodeId>,
        schema: MergeSchema,
        keys: &[&str],
    ) -> Option<NodeId> {
        let map = match self.take_directive(patch) {
            Directive::Delete => return None,
            Directive::Replace => patch?,
            Directive::Merge => own.or(patch)?,
        };
        let (mut fields, mut is_reshaped) = (Vec::new(), false);
        for (own, patch) in self.pairs(map, patch) {
            let key = self.document.node(own.or(patch)?).key();
            let (schema, is_merge_key) = (schema.field(key), keys.contains(&key));
            let merged = self.merge(own, patch, schema, &[]);
            is_reshaped |= own.is_some() != merged.is_some();
            match (own, merged) {
                (Some(own), Some(merged)) => {
                    let is_same_key =
                        is_merge_key && self.document.node(own) == self.document.node(merged);
                    if own != merged && !is_same_key {
                        self.overwrite(own, merged);
                    }
                    fields.push(own);
                }
                _ => fields.extend(merged),
            }
        }
        if is_reshaped {
            self.document.set_children(map, &fields);
        }
        Some(map)
    }

    /// The fields of both maps, by key.
    fn pairs(&self, own: NodeId, patch: Option<NodeId>) -> Vec<(Option<NodeId>, Option<NodeId>)> {
        let patched = || patch.into_iter().flat_map(|patch| self.document.node(patch).fields());
        let mut unpaired: HashMap<_, _> =
            patched().map(|field| (field.key(), field.id())).collect();
        let own = self.document.node(own).fields();
        let mut pairs: Vec<_> =
            own.map(|field| (Some(field.id()), unpaired.remove(field.key()))).collect();
        pairs.extend(
            patched().filter(|it| unpaired.contains_key(it.key())).map(|it| (None, Some(it.id()))),
        );
        pairs
    }

    /// A new value takes over the style of the old one, so a number may become a string.
    fn overwrite(&mut self, own: NodeId, new: NodeId) {
        let (old, value) = (self.document.node(own), self.document.node(new));
        let is_quoted = if self.is_reformatted {
            needs_quotes(old)
        } else {
            old.as_str().is_some() && has_quotes(old)
        };
        let quoted = (is_quoted && is_scalar(value) && value.as_str().is_none())
            .then(|| text(value).into_owned());
        let folded = match (is_folded(old) && !self.is_reformatted, is_folded(value)) {
            (true, false) => value.as_str().and_then(refolded),
            (false, true) => value.as_str().map(str::to_owned),
            _ => None,
        };
        self.document.put(own, new);
        self.document.set_quotes(own, is_quoted);
        if let Some(text) = quoted.or(folded) {
            self.document.retype(own, Value::Str(&text));
        }
    }
}
