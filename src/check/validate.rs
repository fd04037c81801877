//! The walk that judges a decoded object. Decoding has dealt with unknown fields and types.

use foldhash::HashSet;

use super::wording::{type_mismatch, unknown_field};
use super::{decode, embedded, formats, limits, lists, scale};
use crate::context::Context;
use crate::finding::{Findings, Rule};
use crate::schema::{Additional, Breach, Constraints, Judge, Judgement, KindSchema, Schema};
use crate::yaml::{Document, Edit, Node, NodeId};

/// The server cuts `generateName` to this length, and adds five characters.
const LONGEST_NAME_PREFIX: usize = 58;

/// Judges a decoded object by everything but its metadata and CEL rules.
pub fn validate(object: Node, kind: &KindSchema, context: Context, findings: &mut Findings) {
    let named = with_generated_name(object);
    let object = named.as_ref().map_or(object, Document::root);
    Validator::new(kind, context, findings).value(object, &kind.root, Mode::Decoded);
    scale::check(object, kind, findings);
}

/// Judges a `default` in a CRD as the server does: as written, and without list types or CEL.
pub fn check_default(value: Node, schema: &Schema, context: Context, findings: &mut Findings) {
    let kind = KindSchema::default();
    decode::unknown_fields(value, schema, &kind, findings);
    Validator::new(&kind, context, findings).value(value, schema, Mode::Default);
}

/// An object that has only `generateName`, with a name such as its schema and rules will see.
pub fn with_generated_name(object: Node) -> Option<Document> {
    let metadata = object.get("metadata")?;
    if metadata.get("name").is_some_and(|name| !name.is_null() && name.as_str() != Some("")) {
        return None;
    }
    let prefix = metadata.get("generateName").filter(|prefix| !prefix.is_opaque())?.as_str()?;
    let name = format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(LONGEST_NAME_PREFIX)]);
    let mut named = object.to_document();
    let metadata = named.root().get("metadata")?;
    let edit = match metadata.get("name") {
        Some(empty) => Edit::Replace(empty.id(), name.into()),
        None => Edit::Insert(metadata.id(), "name".into(), name.into()),
    };
    named.apply(vec![edit]);
    Some(named)
}

pub(super) struct Validator<'a> {
    pub kind: &'a KindSchema,
    pub context: Context<'a>,
    pub findings: &'a mut Findings,
    pub judge: Judge,
    /// Branches can share a schema, and each is explained once for a value.
    explained: HashSet<(*const Schema, NodeId)>,
}

/// What is known of a value already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Decoded,
    /// It is a `default`, whose types are unchecked.
    Default,
    /// It fails this branch of a combinator, and the walk says why.
    Branch,
}

impl<'a> Validator<'a> {
    fn new(kind: &'a KindSchema, context: Context<'a>, findings: &'a mut Findings) -> Self {
        Self { kind, context, findings, judge: Judge::default(), explained: HashSet::default() }
    }

    pub fn value(&mut self, node: Node, schema: &Schema, mode: Mode) {
        if node.is_opaque() || mode == Mode::Branch && !self.needs_explaining(node, schema) {
            return;
        }
        if mode != Mode::Decoded && !schema.takes_type_of(node) {
            return self.findings.push(type_mismatch(node, schema));
        }
        let known = self.findings.len();
        if node.is_map() {
            self.required(node, schema);
        }
        if let Some(constraints) = &schema.constraints {
            self.constraints(node, schema, constraints);
        }
        if schema.format.is_some() && self.is_faultless_since(known) {
            self.findings.extend(formats::check(node, schema, mode, self.context));
        }
        if mode == Mode::Decoded {
            lists::check(node, schema, self.findings);
            if self.is_faultless_since(known) {
                self.prose(node, schema);
            }
        }
        if schema.embedded_resource && node.is_map() && node.parent().is_some() {
            embedded::check(node, schema, self.context, self.findings);
        }
        let is_closed = mode == Mode::Branch && matches!(schema.additional, Additional::Forbidden);
        for child in node.children() {
            match schema.child(child) {
                Some(schema) => self.value(child, schema, mode),
                None if is_closed && node.is_map() => {
                    self.findings.push(unknown_field(child, schema, None, &mut Vec::new()));
                }
                None => {}
            }
        }
    }

    /// A constraint that could not be judged is no fault of the value, so its other checks go on.
    fn is_faultless_since(&self, known: usize) -> bool {
        self.findings[known..].iter().all(|finding| finding.rule == Rule::UnusableSchema)
    }

    fn needs_explaining(&mut self, node: Node, branch: &Schema) -> bool {
        !self.judge.accepts(node, branch) && self.explained.insert((branch, node.id()))
    }

    fn constraints(&mut self, node: Node, schema: &Schema, constraints: &Constraints) {
        let known = self.findings.len();
        let Judgement { breaches, unjudged } = self.judge.judge(node, constraints);
        for breach in breaches {
            // A scalar that breaks several limits is one mistake.
            if node.children().len() == 0 && !node.is_map() && self.findings.len() > known {
                return;
            }
            match breach {
                Breach::AllOf | Breach::AnyOf | Breach::OneOf | Breach::Not => {
                    self.combinator(node, schema, constraints, breach);
                }
                Breach::UniqueItems => lists::repeats(node, schema, &[], self.findings),
                _ => self.findings.extend(limits::describe(node, schema, constraints, breach)),
            }
        }
        if let Some(reason) = unjudged {
            self.findings.push(limits::unchecked(node, schema, &reason));
        }
    }
}
