//! JSON patches (RFC 6902), with the leniencies of the library that Kustomize uses.
//!
//! Upstream: api/filters/patchjson6902/patchjson6902.go.

use crate::deploy::kustomize::build::finish::printed::{check_keys, stringify};
use crate::deploy::kustomize::build::limits::{MAX_BYTES, check_depth};
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::read::parsed::Parsed;
use crate::deploy::kustomize::build::read::resources::check_identity;
use crate::deploy::kustomize::build::read::scalars::{is_scalar, is_stable_string};
use crate::deploy::kustomize::build::{Step, failure, lacking};
use crate::finding::{Finding, Location, Rule, replace_value};
use crate::source::Span;
use crate::text::{code, counted, nearest};
use crate::tree::json_pointer::unescape;
use crate::tree::{Document, New, Node, NodeId, Spot, Style, Value};

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

/// What must hold of a patch even if it meets no object.
pub fn check(parsed: &Parsed, operations: Node) -> Step {
    if parsed.is_false_json {
        let help = "write it as strict JSON, or as a YAML list with `- `";
        return Err(failure(
            Location::of_key(operations),
            "a patch that starts with `[` must be JSON",
            help,
        )
        .into());
    }
    let Some(item) = operations.items().find(|item| !item.is_map() && !item.is_null()) else {
        return Ok(());
    };
    let message = format!("an operation must be a map, but is {}", item.type_name());
    Err(Finding::error(Rule::TypeMismatch, item, message)
        .help("give it `op`, `path` and `value`")
        .into())
}

pub fn apply(object: &mut Object, operations: Node) -> Step {
    if !object.is_reformatted {
        check_keys(object.root())?;
    }
    let root = object.root().id();
    // Kustomize's own notes on an object are annotations, so a patch can add to those.
    if (object.is_annotated || !object.former_ids.is_empty())
        && let Some(metadata) = object.root().get("metadata").filter(|it| it.is_map())
        && metadata.get("annotations").is_none_or(Node::is_null)
    {
        let metadata = metadata.id();
        object.edit().set_field(
            metadata,
            "annotations",
            New::Supplied(Value::Map, operations.spot()),
        );
    }
    object.is_reformatted = true;
    object.twins.clear();
    for operation in operations.items() {
        if object.document().footprint() > MAX_BYTES {
            return Ok(());
        }
        run(object.edit(), operation)?;
    }
    stringify(object.edit(), root, "annotations");
    check_identity(object.root()).map_err(|finding| {
        let message = format!("after this patch, {}", finding.message);
        failure(Location::of_key(operations), message, "leave the object its kind and its name")
            .into()
    })
}

/// The collection that a pointer ends in, and its last step.
struct Pointer<'a> {
    text: Node<'a>,
    holder: NodeId,
    step: String,
}

fn run(document: &mut Document, operation: Node) -> Step {
    let string = |key| {
        operation
            .get(key)
            .filter(|it| it.as_str().is_some())
            .ok_or_else(|| Box::new(lacking(operation, key, "the operation")))
    };
    let (name, path) = (string("op")?, string("path")?);
    let value = operation.get("value");
    let new = value.map_or(New::Supplied(Value::Null, path.spot()), New::Copy);
    match (name.as_str().unwrap_or_default(), path.as_str()) {
        ("replace", Some("")) if value.is_some_and(Node::is_map) => {
            let id = add_value(document, new);
            document.put(document.root().id(), id);
        }
        ("test", Some("")) if value == Some(document.root()) => {}
        (verb @ ("add" | "replace"), _) => {
            let pointer = Pointer::follow(document, path)?;
            check_depth(document.node(pointer.holder), value.unwrap_or(path), path)?;
            let id = add_value(document, new);
            if verb == "replace" && document.node(pointer.holder).is_list() {
                document.put(pointer.existing(document)?, id);
            } else {
                pointer.add(document, id)?;
            }
        }
        ("remove", _) => document.remove(Pointer::follow(document, path)?.existing(document)?),
        ("move", _) => {
            let id = Pointer::follow(document, string("from")?)?.existing(document)?;
            document.remove(id);
            let pointer = Pointer::follow(document, path)?;
            check_depth(document.node(pointer.holder), document.node(id), path)?;
            pointer.add(document, id)?;
        }
        ("copy", _) => {
            let copy =
                Pointer::follow(document, string("from")?)?.get(document)?.map(Node::to_document);
            let pointer = Pointer::follow(document, path)?;
            check_depth(
                document.node(pointer.holder),
                copy.as_ref().map_or(path, Document::root),
                path,
            )?;
            let id =
                document
                    .add(copy.as_ref().map_or(New::Supplied(Value::Null, path.spot()), |it| {
                        New::Copy(it.root())
                    }));
            pointer.add(document, id)?;
        }
        ("test", _) => {
            let found = Pointer::follow(document, path)?.get(document)?;
            if found.filter(|it| !it.is_null()) != value.filter(|it| !it.is_null())
                && !found.is_some_and(Node::holds_opaque)
            {
                let message =
                    format!("the test fails: the object has another value at {}", path.show());
                let finding =
                    failure(path, message, "correct the test's value, or remove the test");
                return Err(found
                    .into_iter()
                    .fold(finding, |it, found| it.related(found, "the object has this"))
                    .into());
            }
        }
        (unknown, _) => {
            let message = format!("{} is not an operation", name.show());
            let finding = Finding::error(Rule::InvalidEnumValue, name, message)
                .help("write `add`, `remove`, `replace`, `move`, `copy` or `test`");
            let Some(near) = nearest(unknown, OPERATIONS) else { return Err(finding.into()) };
            return Err(finding
                .help(format!("did you mean `{}`?", near.word))
                .fix(replace_value(name, near.word.into(), near.is_only))
                .into());
        }
    }
    Ok(())
}

/// A patch's values pass through JSON, so a string stays what it is.
fn add_value(document: &mut Document, new: New) -> NodeId {
    let id = document.add(new);
    let mut pending = vec![id];
    while let Some(next) = pending.pop() {
        let node = document.node(next);
        pending.extend(node.children().map(Node::id));
        if node.as_str().is_some() && !is_stable_string(node) {
            document.restyle(next, Style::Supplied);
        }
    }
    id
}

/// A negative index counts from the end.
fn position(step: &str, length: usize) -> Option<usize> {
    let index: isize = step.parse().ok()?;
    let position = if index < 0 { length.checked_add_signed(index)? } else { index.unsigned_abs() };
    (position < length).then_some(position)
}

fn child<'d>(holder: Node<'d>, step: &str) -> Option<Node<'d>> {
    if holder.is_list() {
        holder.items().nth(position(step, holder.items().len())?)
    } else {
        holder.get(step)
    }
}

impl<'a> Pointer<'a> {
    fn follow(document: &Document, text: Node<'a>) -> Step<Self> {
        let mut steps: Vec<_> =
            text.as_str().unwrap_or_default().split('/').skip(1).map(unescape).collect();
        let Some(step) = steps.pop() else {
            return Err(failure(
                text,
                format!("{} is not a JSON pointer", text.show()),
                "start it with `/`, and put `/` between its steps",
            )
            .into());
        };
        let mut holder = document.root();
        for step in &steps {
            holder = child(holder, step)
                .filter(|it| !is_scalar(*it))
                .ok_or_else(|| absent(text, holder, step))?;
        }
        Ok(Self { text, holder: holder.id(), step })
    }

    fn existing(&self, document: &Document) -> Step<NodeId> {
        let holder = document.node(self.holder);
        Ok(child(holder, &self.step).ok_or_else(|| absent(self.text, holder, &self.step))?.id())
    }

    /// A field that is missing counts as null, and an item that is missing is a failure.
    fn get<'d>(&self, document: &'d Document) -> Step<Option<Node<'d>>> {
        let holder = document.node(self.holder);
        if holder.is_list() {
            Ok(Some(document.node(self.existing(document)?)))
        } else {
            Ok(holder.get(&self.step))
        }
    }

    fn add(&self, document: &mut Document, id: NodeId) -> Step {
        let holder = document.node(self.holder);
        if holder.is_list() {
            let length = holder.items().len();
            let position =
                if self.step == "-" { Some(length) } else { position(&self.step, length + 1) };
            let position = position.ok_or_else(|| absent(self.text, holder, &self.step))?;
            document.insert(self.holder, position, id);
        } else if let Some(field) = holder.get(&self.step).map(Node::id) {
            document.put(field, id);
        } else {
            document.set_key(id, &self.step, self.step_spot());
            document.insert(self.holder, usize::MAX, id);
        }
        Ok(())
    }

    /// Where the last step is written, as the key of the field that it adds.
    fn step_spot(&self) -> Option<Spot<'a>> {
        if self.text.style() == Style::Supplied {
            return None;
        }
        let (raw, start) =
            (self.text.raw().trim_end_matches(['"', '\'']), self.text.span().range().start);
        Some(Spot {
            source: self.text.source(),
            span: Span::new(start + raw.rfind('/')? + 1, start + raw.len()),
        })
    }
}

fn absent(pointer: Node, holder: Node, step: &str) -> Finding {
    let (what, help) = if child(holder, step).is_some() {
        (
            format!("{} holds nothing", code(step)),
            "set it as a whole, with a map or a list as the value".into(),
        )
    } else if holder.is_list() {
        let what = format!("{} has {}", holder.name(), counted(holder.items().len(), "item"));
        (what, "count from 0; `add` also takes `-` for the end".into())
    } else {
        let help = match nearest(step, holder.fields().map(Node::key)) {
            Some(near) => format!("did you mean {}?", code(near.word)),
            None => "correct the path, or add that field in an earlier operation; write a `/` in a key as `~1`".to_owned(),
        };
        (format!("{} has no {}", holder.name(), code(step)), help)
    };
    failure(pointer, format!("the path {} is not there: {what}", pointer.show()), help)
        .related(Location::of_key(holder), "the path ends here")
}
