//! The walk over a schema's keywords: which are allowed, and whether every value has a type.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go
//! (ValidateCustomResourceDefinitionOpenAPISchema) and
//! k8s.io/apiextensions-apiserver/pkg/apiserver/schema/validation.go (ValidateStructural).

use foldhash::HashSet;

use super::keywords::{
    self, EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, VALIDATIONS, branches,
    get, is_judgeable, is_true, subject, type_of,
};
use super::{combinators, invalid, lists, resources, validations};
use crate::apiserver::Cluster;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Findings, Place};
use crate::go;
use crate::tree::{Node, NodeId};

const TYPES: [&str; 6] = ["object", "array", "string", "integer", "number", "boolean"];

/// What the walk learns for the one that follows.
#[derive(Default)]
pub struct Survey {
    /// The schemas that have a mistake or a placeholder in them, at any depth.
    pub unsound: HashSet<NodeId>,
    /// The nodes that have a default or a rule in them, at any depth.
    pub above_values: HashSet<NodeId>,
}

impl Survey {
    fn add_value(&mut self, keyword: Node) {
        for holder in keyword.ancestors() {
            if !self.above_values.insert(holder.id()) {
                break;
            }
        }
    }
}

pub struct Structure<'a> {
    is_v1beta1: bool,
    /// Whether the schema must be structural, as all must but some of v1beta1.
    is_structural: bool,
    cluster: Cluster<'a>,
    findings: &'a mut Findings,
    survey: Survey,
    /// A schema repeats a few, such as that of a quantity.
    valid_patterns: HashSet<String>,
}

#[derive(Clone, Copy, Default)]
struct Position {
    is_root: bool,
    /// Inside `allOf`, `anyOf`, `oneOf` or `not`.
    in_branch: bool,
    /// Inside the `apiVersion`, `kind` or `metadata` of a resource.
    in_identity: bool,
    /// Why a default is refused here, as the end of a sentence.
    no_defaults: Option<&'static str>,
}

impl<'a> Structure<'a> {
    pub fn new(
        is_v1beta1: bool,
        is_structural: bool,
        cluster: Cluster<'a>,
        findings: &'a mut Findings,
    ) -> Self {
        Self {
            is_v1beta1,
            is_structural,
            cluster,
            findings,
            survey: Survey::default(),
            valid_patterns: HashSet::default(),
        }
    }

    pub fn finish(self) -> Survey {
        self.survey
    }

    pub fn check_root(&mut self, root: Node, has_status: bool) {
        let before = self.findings.len();
        if is_judgeable(root) {
            resources::check_root(root, has_status, self.is_structural, self.findings);
        }
        if self.is_structural {
            combinators::check_declared(root, root, self.findings);
        }
        if self.findings.len() > before {
            self.survey.unsound.insert(root.id());
        }
        let no_defaults = self.is_v1beta1.then_some("through apiextensions.k8s.io/v1beta1");
        self.walk(root, Position { is_root: true, no_defaults, ..Position::default() });
    }

    /// Says whether the schema is sound.
    fn walk(&mut self, schema: Node, at: Position) -> bool {
        let before = self.findings.len();
        let mut is_sound = is_judgeable(schema);
        for keyword in keywords::stated(schema) {
            self.keyword(schema, keyword, at);
        }
        if self.is_structural && at.in_branch {
            combinators::check_branch(schema, self.findings);
        } else if self.is_structural && is_sound && self.findings.len() == before {
            self.check_shape(schema, at);
        }
        is_sound &= self.findings.len() == before;
        if let Some(rules) = schema.get(VALIDATIONS).filter(|_| !at.in_branch) {
            self.survey.add_value(rules);
            validations::check_entries(rules, schema, self.cluster, self.findings);
        }
        is_sound &= self.descend(schema, at);
        if !is_sound {
            self.survey.unsound.insert(schema.id());
        }
        is_sound
    }

    fn descend(&mut self, schema: Node, at: Position) -> bool {
        let inner = Position { is_root: false, ..at };
        let mut is_sound = true;
        for child in keywords::subschemas(schema).filter(|child| !child.is_null() || !at.in_branch)
        {
            let mut position = inner;
            match (child.key(), child.parent().is_some_and(|holder| holder.id() == schema.id())) {
                ("apiVersion" | "kind" | "metadata", _) if at.is_root => {
                    position.in_identity = true;
                    position.no_defaults =
                        Some("in the object's `apiVersion`, `kind` or `metadata`");
                }
                ("apiVersion" | "kind" | "metadata", _) => {
                    position.in_identity |= is_true(schema, EMBEDDED);
                }
                ("additionalProperties", true) if get(schema, "properties").is_some() => continue,
                ("additionalProperties", true) if at.in_identity => {
                    position.no_defaults = Some("for the values of a map in `metadata`");
                }
                _ => {}
            }
            is_sound &= self.walk(child, position);
        }
        for branch in branches(schema) {
            is_sound &= self.walk(branch, Position { in_branch: true, ..inner });
        }
        is_sound
    }

    fn keyword(&mut self, schema: Node, keyword: Node, at: Position) {
        let refuse = |help| {
            invalid(Place::key(keyword), format!("a CRD cannot use `{}`", keyword.key()), help)
        };
        // In a branch of a structural schema, these are refused whatever they hold.
        let is_judged = !(at.in_branch && self.is_structural);
        let finding = match keyword.key() {
            "type" if is_judged => return self.check_type(keyword),
            "default" if is_judged => {
                self.survey.add_value(keyword);
                let Some(reason) = at.no_defaults else { return };
                invalid(
                    Place::key(keyword),
                    format!("a default cannot be set {reason}"),
                    "remove it",
                )
            }
            "pattern" if self.is_structural => {
                let pattern = keyword.as_str().unwrap_or_default();
                if self.valid_patterns.contains(pattern) {
                    return;
                }
                let Err(reason) = go::regex::check_syntax(pattern) else {
                    self.valid_patterns.insert(pattern.into());
                    return;
                };
                let help = "patterns are Go's (RE2), with no lookaround and no backreferences";
                invalid(keyword, format!("the pattern is not valid: {reason}"), help)
            }
            LIST_TYPE | LIST_KEYS | MAP_TYPE if is_judged && is_judgeable(schema) => {
                return lists::check(schema, keyword, self.cluster, self.findings);
            }
            "items" if keyword.items().len() > 0 => {
                let help = "remove the `- `: all items share one schema";
                invalid(keyword, "`items` must be one schema, but is a list", help)
            }
            "additionalProperties"
                if get(schema, "properties").is_some() && keyword.as_bool() != Some(true) =>
            {
                let help = if keyword.is_map() {
                    "keep one: an object has either fixed fields or free keys"
                } else {
                    "remove it: the server refuses or drops unknown fields anyway"
                };
                invalid(keyword, "`additionalProperties` cannot be set beside `properties`", help)
            }
            PRESERVE if keyword.as_bool() == Some(false) => {
                invalid(keyword, format!("`{PRESERVE}` cannot be false"), "remove it")
            }
            EMBEDDED if at.in_identity && is_judged => invalid(
                keyword,
                "a resource cannot be embedded in another's `metadata`",
                "remove it",
            ),
            "uniqueItems" => refuse("write `x-kubernetes-list-type: set`"),
            "$ref" | "definitions" => refuse("write the schema out wherever it is used"),
            "patternProperties" => refuse("use `additionalProperties`, and a rule for the keys"),
            "dependencies" => refuse("write a rule in `x-kubernetes-validations`"),
            "id" | "additionalItems" => refuse("remove it"),
            "$schema" if self.is_structural => refuse("remove it"),
            _ => return,
        };
        self.findings.push(finding);
    }

    fn check_type(&mut self, ty: Node) {
        if ty.as_str() == Some("null") {
            let help = "name the type of the other values, and add `nullable: true`";
            self.findings.push(invalid(ty, "`type` cannot be \"null\"", help));
        } else if !self.is_v1beta1 {
            Rules::new(self.cluster, self.findings).one_of(ty.into(), &TYPES);
        }
    }

    fn check_shape(&mut self, schema: Node, at: Position) {
        let is_embedded = is_true(schema, EMBEDDED);
        if let Some(finding) = shape_fault(schema, is_embedded) {
            self.findings.push(finding);
        } else if at.is_root || is_embedded {
            resources::check_resource(schema, at.is_root, self.findings);
        }
    }
}

fn shape_fault(schema: Node, is_embedded: bool) -> Option<Finding> {
    if is_true(schema, INT_OR_STRING) {
        if let Some(other) = get(schema, PRESERVE).or(get(schema, EMBEDDED)) {
            let message = format!("`{}` cannot be set beside `{INT_OR_STRING}`", other.key());
            return Some(invalid(other, message, "keep one of the two"));
        }
    } else if type_of(schema).is_empty() && (is_embedded || !is_true(schema, PRESERVE)) {
        let has = |key| schema.get(key).is_some();
        let help = if is_embedded || has("properties") || has("additionalProperties") {
            "add `type: object`"
        } else if has("items") {
            "add `type: array`"
        } else {
            "add `type`, or `x-kubernetes-preserve-unknown-fields: true` to allow any value"
        };
        let message = format!("{} has no `type`", subject(schema));
        return Some(invalid(Place::missing(schema, "type"), message, help));
    }
    (type_of(schema) == "array" && !schema.get("items").is_some_and(Node::is_map)).then(|| {
        let message = format!("{} is an array, but has no `items`", subject(schema));
        invalid(Place::missing(schema, "items"), message, "add `items`, with the items' schema")
    })
}
