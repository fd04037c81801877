//! A JSON patch (RFC 6902), as the server's library applies it.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch/json_patch.go and
//! gopkg.in/evanphx/json-patch.v4/patch.go.

use serde_json::Value as Json;

use super::{Fault, within_bounds};
use crate::finding::Gap;
use crate::text::quoted;
use crate::tree::json_pointer::unescape;
use crate::tree::{Document, New, Node, NodeId};

/// A `test` that fails leaves the object as it was.
pub fn apply(object: &mut Document, patch: &Json) -> Result<(), Fault> {
    let operations =
        patch.as_array().ok_or(Fault::Refused("its result is no list of `JSONPatch`".into()))?;
    let mut patched = object.clone();
    for operation in operations {
        let text = |key: &str| operation[key].as_str().unwrap_or_default();
        let target = Target::of(&patched, text("path"))?;
        let value = Document::supplied(&operation["value"]);
        match text("op") {
            "add" => target.add(&mut patched, value.root())?,
            "replace" => target.replace(&mut patched, value.root())?,
            "remove" => patched.remove(target.existing(&patched)?.id()),
            "test" => match target.find(&patched) {
                Some(found) if found.holds_opaque() => {
                    return Err(Fault::Unknown(Gap::Placeholder));
                }
                Some(found) if found == value.root() => {}
                None if value.root().is_null() => {}
                _ => return Ok(()),
            },
            verb @ ("copy" | "move") => {
                let source = Target::of(&patched, text("from"))?.existing(&patched)?;
                let (id, value) = (source.id(), source.to_document());
                if verb == "move" {
                    patched.remove(id);
                }
                Target::of(&patched, text("path"))?.add(&mut patched, value.root())?;
            }
            other => {
                return Err(Fault::Refused(format!(
                    "{} is no operation of a JSON patch",
                    quoted(other)
                )));
            }
        }
        within_bounds(&patched, 0)?;
    }
    *object = patched;
    Ok(())
}

/// The last step of a path, and the collection that it is taken in.
struct Target<'p> {
    path: &'p str,
    holder: NodeId,
    step: String,
}

impl<'p> Target<'p> {
    fn of(object: &Document, path: &'p str) -> Result<Self, Fault> {
        let mut steps = path.split('/').skip(1).map(unescape);
        // The library has rules of its own for the whole document.
        let step = steps.next().ok_or(Fault::Unknown(Gap::Unsupported))?;
        let mut target = Self { path, holder: object.root().id(), step };
        for step in steps {
            let holder = target.existing(object)?;
            if holder.is_opaque() {
                return Err(Fault::Unknown(Gap::Placeholder));
            }
            if !holder.is_map() && !holder.is_list() {
                return Err(target.absent());
            }
            target = Self { path, holder: holder.id(), step };
        }
        Ok(target)
    }

    fn absent(&self) -> Fault {
        Fault::Refused(format!(
            "its patch needs {}, which the object lacks a part of",
            quoted(self.path)
        ))
    }

    /// A negative index counts from the end of `len` places.
    fn position(&self, len: usize) -> Option<usize> {
        let index: isize = self.step.parse().ok()?;
        let position = if index < 0 { len.checked_add_signed(index)? } else { index as usize };
        (position < len).then_some(position)
    }

    fn find<'a>(&self, object: &'a Document) -> Option<Node<'a>> {
        let holder = object.node(self.holder);
        if holder.is_map() {
            holder.get(&self.step)
        } else {
            holder.items().nth(self.position(holder.items().len())?)
        }
    }

    fn existing<'a>(&self, object: &'a Document) -> Result<Node<'a>, Fault> {
        self.find(object).ok_or_else(|| self.absent())
    }

    fn add(&self, object: &mut Document, value: Node) -> Result<(), Fault> {
        let holder = object.node(self.holder);
        within_bounds(object, holder.ancestors().count() + value.height())?;
        if holder.is_map() {
            object.set_field(self.holder, &self.step, New::Copy(value));
            return Ok(());
        }
        let position = match self.step.as_str() {
            "-" => usize::MAX,
            _ => self.position(holder.items().len() + 1).ok_or_else(|| self.absent())?,
        };
        let added = object.add(New::Copy(value));
        object.insert(self.holder, position, added);
        Ok(())
    }

    /// In a map, the library does not mind that the key is absent.
    fn replace(&self, object: &mut Document, value: Node) -> Result<(), Fault> {
        if object.node(self.holder).is_map() {
            return self.add(object, value);
        }
        let item = self.existing(object)?;
        within_bounds(object, item.ancestors().count() + value.height())?;
        object.set(item.id(), New::Copy(value));
        Ok(())
    }
}
