//! Reads a JSON Schema, or one in an OpenAPI document, following local `$ref`s.

mod files;
mod keywords;
mod whole;

use std::path::PathBuf;
use std::sync::Arc;

pub use files::Files;
use foldhash::HashMap;
pub use whole::WholeSchema;

use super::{Schema, go_types};
use crate::finding::{Finding, Place, Rule};
use crate::tree::{Node, NodeId, json_pointer};

/// The checks recurse through a schema, and references can nest it without bound.
const MAX_DEPTH: usize = 200;
/// A few references that each repeat the next stand for more nodes than any run could visit.
const MAX_NODES: usize = 500_000;

/// Who wrote a schema, which decides what its silences mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Generated from Go types, whose `required` lists cannot be trusted.
    Go,
    /// A CRD's, from which the server has stripped defaults and `nullable`.
    OpenApiV2,
    OpenApiV3,
    /// A map takes any key unless the schema closes it.
    JsonSchema,
}

/// Fails with an `unusable-schema` finding.
pub fn read(root: Node, dialect: Dialect, files: &Files) -> Result<Arc<Schema>, Box<Finding>> {
    let mut reader = Reader { dialect, files, seen: HashMap::default(), depth: 0 };
    Ok(reader.shared(root)?.schema)
}

/// As [`read`]. Where the model has no place for some keyword, the schema comes whole too.
pub fn read_whole(
    root: Node,
    files: &Files,
) -> Result<(Arc<Schema>, Option<WholeSchema>), Box<Finding>> {
    let read = Reader { dialect: Dialect::JsonSchema, files, seen: HashMap::default(), depth: 0 }
        .shared(root)?;
    Ok((read.schema, read.is_looser.then(|| WholeSchema::of_kind(root, files)).flatten()))
}

struct Reader<'a> {
    dialect: Dialect,
    files: &'a Files,
    /// The targets of references. One that is still being read is `None`.
    seen: HashMap<(PathBuf, NodeId), Option<Read>>,
    depth: usize,
}

#[derive(Clone)]
struct Read {
    schema: Arc<Schema>,
    /// How many nodes it has with every reference written out.
    size: usize,
    /// How many levels it has, counted the same way.
    height: usize,
    /// Whether it takes values that the original refuses, for a keyword or a cycle that was left out.
    is_looser: bool,
}

impl Read {
    fn leaf(schema: Schema, is_looser: bool) -> Self {
        Self { schema: Arc::new(schema), size: 1, height: 1, is_looser }
    }

    fn anything(is_looser: bool) -> Self {
        Self::leaf(
            Schema { preserves_unknown_fields: true, nullable: true, ..Schema::default() },
            is_looser,
        )
    }
}

impl Reader<'_> {
    fn shared(&mut self, node: Node) -> Result<Read, Box<Finding>> {
        let key = (node.source().path.clone(), node.id());
        if let Some(seen) = self.seen.get(&key) {
            return Ok(seen.clone().unwrap_or_else(|| Read::anything(true)));
        }
        self.seen.insert(key.clone(), None);
        let read = match go_types::self_decoding(node.key()) {
            Some(schema) => Read::leaf(schema, false),
            None => self.nested(node)?,
        };
        self.seen.insert(key, Some(read.clone()));
        Ok(read)
    }

    fn nested(&mut self, node: Node) -> Result<Read, Box<Finding>> {
        let too_large =
            || unusable(node, "its references expand to a schema too large to check with");
        if self.depth >= MAX_DEPTH {
            return Err(too_large());
        }
        self.depth += 1;
        let read = match (reference(node), node.as_bool()) {
            (Some(reference), _) => self.follow(reference),
            (_, Some(is_allowed)) => Ok(Read::anything(!is_allowed)),
            _ => self.inline(node),
        }?;
        self.depth -= 1;
        if read.size > MAX_NODES || read.height > MAX_DEPTH { Err(too_large()) } else { Ok(read) }
    }

    fn follow(&mut self, reference: Node) -> Result<Read, Box<Finding>> {
        let text =
            reference.as_str().ok_or_else(|| unusable(reference, "`$ref` must be a string"))?;
        let (file, pointer) = text.split_once('#').unwrap_or((text, ""));
        if file.contains("://") {
            let finding = unusable(reference, "`$ref` names a URL, and crdlint stays offline");
            return Err(Box::new(
                finding.help("use a standalone schema, or refer to a local file"),
            ));
        }
        let dangling = || {
            unusable(
                reference,
                &format!("`$ref` points to {}, which does not exist", reference.show()),
            )
        };
        let other = match file {
            "" => None,
            _ => {
                let path = reference.source().path.with_file_name(file);
                Some(self.files.load(&path).ok_or_else(dangling)??)
            }
        };
        let root = other.as_deref().unwrap_or(reference.document()).root();
        self.shared(resolve(root, pointer).ok_or_else(dangling)?)
    }

    fn inline(&mut self, node: Node) -> Result<Read, Box<Finding>> {
        keywords::check(node)?;
        let (mut size, mut height, mut failure) = (1, 1, None);
        let mut looser = keywords::Looser::default();
        let mut schema = Schema::read_with(node, &mut |child| {
            let read = match failure {
                Some(_) => Read::anything(true),
                None => self.nested(child).unwrap_or_else(|finding| {
                    failure = Some(finding);
                    Read::anything(true)
                }),
            };
            (size, height) = (size + read.size, height.max(read.height + 1));
            if read.is_looser {
                looser.note(node, child);
            }
            read.schema
        });
        if let Some(finding) = failure {
            return Err(finding);
        }
        let is_looser = keywords::adapt(&mut schema, node, self.dialect, looser);
        Ok(Read { schema: Arc::new(schema), size, height, is_looser })
    }
}

/// The `$ref` that a schema stands for. OpenAPI v3 wraps one in `allOf` to give it a description.
fn reference(node: Node) -> Option<Node> {
    let only_annotates = |keyword: Node| {
        matches!(keyword.key(), "allOf" | "description" | "default" | "title")
            || keyword.key().starts_with("x-")
    };
    node.get("$ref").or_else(|| {
        let mut parts = node.get("allOf")?.items();
        let is_wrapper = parts.len() == 1 && node.fields().all(only_annotates);
        parts.next().filter(|_| is_wrapper)?.get("$ref")
    })
}

/// Follows a JSON pointer, as a URL's fragment writes it.
fn resolve<'a>(root: Node<'a>, pointer: &str) -> Option<Node<'a>> {
    if pointer.is_empty() {
        return Some(root);
    }
    pointer.strip_prefix('/')?.split('/').try_fold(root, |node, step| {
        let step = json_pointer::unescape(&step.replace("%24", "$").replace("%20", " "));
        node.get(&step).or_else(|| node.items().nth(step.parse().ok()?))
    })
}

fn unusable(place: impl Into<Place>, reason: &str) -> Box<Finding> {
    let message = format!("this schema cannot be used: {reason}");
    let finding = Finding::error(Rule::UnusableSchema, place, message);
    Box::new(finding.help("correct the schema, or pass the kind's CRD with --crds"))
}
