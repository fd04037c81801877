//! Value constraints and combinators, on compiled `jsonschema` validators.
//!
//! Each schema node has its own small validator, compiled when a value first meets it, so one
//! manifest never pays for a whole CRD. Nodes that translate to the same text share one.
//!
//! Upstream: k8s.io/kube-openapi/pkg/validation/validate/validator.go and
//! k8s.io/kube-openapi/pkg/validation/validate/schema_props.go.

mod instance;
mod keywords;

use std::cell::{Cell, RefCell};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use instance::{Instance, Tree};
use jsonschema::{Draft, Keyword, ValidationError, Validator};
pub use keywords::truncated;
use serde_json::{Map, Value as Json, json};

use super::{Additional, Constraints, Format, Schema, Type};
use crate::go::regex::{self, Steps, Unusable};
use crate::tree::{Node, NodeId, Value};

/// The most nodes of one branch that are copied into its parent's validator.
const INLINED_NODES: usize = 128;
/// The most steps that the patterns of one document may take together.
const PATTERN_STEPS: usize = 30_000_000;

/// A constraint that a value breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Violation {
    Enum,
    MinLength,
    MaxLength,
    Pattern,
    Minimum,
    Maximum,
    MultipleOf,
    MinItems,
    MaxItems,
    UniqueItems,
    MinProperties,
    MaxProperties,
    AllOf,
    AnyOf,
    OneOf,
    Not,
}

/// Why a constraint could not be judged. It then counts as neither met nor broken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unjudged {
    Pattern(Unusable),
    OutOfSteps,
    /// `jsonschema` refuses the translation of a node's constraints.
    Uncompiled,
}

/// What a value's own constraints say of it.
#[derive(Debug, PartialEq, Eq)]
pub struct Evaluation {
    /// The constraints that it is sure to break, each once.
    pub violations: Vec<Violation>,
    pub unjudged: Option<Unjudged>,
}

#[derive(Clone)]
struct Verdict {
    is_accepted: bool,
    /// Where this is set, the verdict is a guess.
    unjudged: Option<Unjudged>,
}

type Test = fn(Node, &Constraints) -> bool;

/// Each violation with its keyword, and our own test where Go departs from JSON Schema. Patterns and
/// branches need the [`ConstraintEvaluator`], so [`build`] adds those.
const KEYWORDS: [(Violation, &str, Option<Test>); 16] = [
    (Violation::Enum, "x-enum", Some(keywords::allowed)),
    (Violation::MinLength, "minLength", None),
    (Violation::MaxLength, "maxLength", None),
    (Violation::Pattern, "x-pattern", None),
    (Violation::Minimum, "x-minimum", Some(keywords::minimum)),
    (Violation::Maximum, "x-maximum", Some(keywords::maximum)),
    (Violation::MultipleOf, "x-multipleOf", Some(keywords::multiple_of)),
    (Violation::MinItems, "minItems", None),
    (Violation::MaxItems, "maxItems", None),
    (Violation::UniqueItems, "uniqueItems", None),
    (Violation::MinProperties, "minProperties", None),
    (Violation::MaxProperties, "maxProperties", None),
    (Violation::AllOf, "allOf", None),
    (Violation::AnyOf, "anyOf", None),
    (Violation::OneOf, "oneOf", None),
    (Violation::Not, "not", None),
];

impl Violation {
    /// The keyword as a CRD writes it.
    pub fn keyword(self) -> &'static str {
        KEYWORDS[self as usize].1.trim_start_matches("x-")
    }
}

/// What is compiled for one node's constraints, on first use.
#[derive(Default)]
pub struct Compiled {
    validator: OnceLock<Option<Arc<Validator<Tree>>>>,
}

impl std::fmt::Debug for Compiled {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Compiled").finish_non_exhaustive()
    }
}

/// Judges the values of one document. It remembers each branch's verdict on each value, so
/// combinators that nest or share a `$ref` take linear time.
#[derive(Default)]
pub struct ConstraintEvaluator {
    verdicts: RefCell<HashMap<(*const Schema, NodeId), Verdict>>,
    /// What the judgement under way could not judge. `jsonschema` carries only yes and no.
    unjudged: RefCell<Option<Unjudged>>,
    pattern_steps: Cell<usize>,
}

impl ConstraintEvaluator {
    pub fn evaluate(&self, node: Node, constraints: &Constraints) -> Evaluation {
        self.unjudged.take();
        let mut violations = self.violations(node, constraints);
        let mut unjudged = self.unjudged.take();
        // Under `not` or `oneOf`, a guess that a branch passes would give a false error.
        violations.retain(|violation| {
            let mut branches = constraints.branches(*violation).iter();
            let Some(reason) = branches.find_map(|branch| self.verdict(node, branch).unjudged)
            else {
                return true;
            };
            unjudged = Some(reason);
            false
        });
        Evaluation { violations, unjudged }
    }

    fn violations(&self, node: Node, constraints: &Constraints) -> Vec<Violation> {
        if self.meets(node, constraints) {
            return Vec::new();
        } else if node.is_null() {
            return vec![Violation::Enum];
        }
        let instance = Instance { node, constraints, evaluator: self };
        let errors = constraints.validator().into_iter().flat_map(|v| v.iter_errors(instance));
        let violation = |error: ValidationError| {
            let keyword = error.schema_path().as_str().split('/').nth(1)?;
            KEYWORDS.iter().find(|(_, name, _)| *name == keyword).map(|(violation, ..)| *violation)
        };
        let mut violations: Vec<_> = errors.filter_map(violation).collect();
        violations.sort_unstable();
        violations.dedup();
        violations
    }

    fn meets(&self, node: Node, constraints: &Constraints) -> bool {
        // A null skips everything but `enum`, which it never matches.
        if node.is_null() {
            return constraints.allowed.is_empty();
        }
        let Some(validator) = constraints.validator() else {
            return self.pass_unjudged(Unjudged::Uncompiled);
        };
        validator.is_valid(Instance { node, constraints, evaluator: self })
    }

    fn may_match(&self, text: &str, pattern: &str) -> bool {
        let mut steps = Steps(PATTERN_STEPS - self.pattern_steps.get());
        if steps.0 == 0 {
            return self.pass_unjudged(Unjudged::OutOfSteps);
        }
        let outcome = match regex::compile(pattern) {
            Ok(regex) => regex.is_match(text, &mut steps).map_err(|_| Unjudged::OutOfSteps),
            Err(unusable) => Err(Unjudged::Pattern(unusable)),
        };
        self.pattern_steps.set(PATTERN_STEPS - steps.0);
        outcome.unwrap_or_else(|reason| self.pass_unjudged(reason))
    }

    fn pass_unjudged(&self, reason: Unjudged) -> bool {
        self.unjudged.replace(Some(reason));
        true
    }

    /// Whether a value passes a combinator's branch, with everything below it.
    pub fn accepts(&self, node: Node, branch: &Schema) -> bool {
        let Verdict { is_accepted, unjudged } = self.verdict(node, branch);
        if unjudged.is_some() {
            self.unjudged.replace(unjudged);
        }
        is_accepted
    }

    fn verdict(&self, node: Node, branch: &Schema) -> Verdict {
        let key = (std::ptr::from_ref(branch), node.id());
        let is_costly = branch.constraints.is_some() || node.children().len() > 0;
        if is_costly && let Some(known) = self.verdicts.borrow().get(&key) {
            return known.clone();
        }
        let outside = self.unjudged.take();
        let format = branch.known_format().filter(|format| format.is_always_enforced());
        let is_accepted = branch.takes_type_of(node)
            && format.zip(node.as_str()).is_none_or(|(format, text)| format.accepts(text))
            && (!node.is_map() || branch.required.iter().all(|key| node.get(key).is_some()))
            && branch.constraints.as_ref().is_none_or(|limits| self.meets(node, limits))
            && node.children().all(|child| match branch.child(child) {
                Some(schema) => self.accepts(child, schema),
                None => node.is_list() || !matches!(branch.additional, Additional::Forbidden),
            });
        let verdict = Verdict { is_accepted, unjudged: self.unjudged.replace(outside) };
        if is_costly {
            self.verdicts.borrow_mut().insert(key, verdict.clone());
        }
        verdict
    }
}

impl Schema {
    /// Whether the server's type check passes.
    pub fn takes_type_of(&self, node: Node) -> bool {
        let has_format = || self.known_format().is_some_and(Format::is_always_enforced);
        match (node.value(), self.ty) {
            (Value::Null, ty) => self.nullable || ty.is_none() && !self.int_or_string,
            (Value::Int(_) | Value::Str(_), _) if self.int_or_string => true,
            (Value::Float(number), _) if self.int_or_string => keywords::is_nearly_whole(number),
            _ if self.int_or_string => false,
            (Value::Str(_), None | Some(Type::String))
            | (Value::Map, Some(Type::Object))
            | (Value::List, None | Some(Type::Array))
            | (Value::Bool(_), Some(Type::Boolean))
            | (Value::Int(_), Some(Type::Integer | Type::Number))
            | (Value::Float(_), Some(Type::Number)) => true,
            (Value::Float(number), Some(Type::Integer)) => keywords::is_nearly_whole(number),
            // With a format, the server asks only that the value be a string or a list.
            (Value::Str(_) | Value::List, Some(_)) => has_format(),
            (_, None) => !has_format(),
            _ => false,
        }
    }

    /// Whether this branch only asks which keys a map has.
    pub fn tests_only_keys(&self) -> bool {
        inline(self, &mut INLINED_NODES.clone()).is_some()
    }
}

impl Constraints {
    /// The schemas under one of the four combinators.
    pub fn branches(&self, combinator: Violation) -> &[Arc<Schema>] {
        match combinator {
            Violation::AllOf => &self.all_of,
            Violation::AnyOf => &self.any_of,
            Violation::OneOf => &self.one_of,
            Violation::Not => self.not.as_slice(),
            _ => &[],
        }
    }

    fn validator(&self) -> Option<&Validator<Tree>> {
        self.compiled.validator.get_or_init(|| compile(&translate(self))).as_deref()
    }

    /// Everything but the combinators, by keyword. Our own keywords read their limit from `self`.
    fn limits(&self) -> impl Iterator<Item = (&'static str, Json)> {
        KEYWORDS.iter().filter_map(|(violation, keyword, _)| {
            let switch = |is_on: bool| is_on.then_some(Json::Bool(true));
            let value = match violation {
                Violation::Enum => switch(!self.allowed.is_empty()),
                Violation::Pattern => switch(self.pattern.is_some()),
                Violation::Minimum => switch(self.minimum.is_some()),
                Violation::Maximum => switch(self.maximum.is_some()),
                Violation::MultipleOf => switch(self.multiple_of.is_some()),
                Violation::UniqueItems => switch(self.unique_items),
                Violation::MinLength => self.min_length.map(Json::from),
                Violation::MaxLength => self.max_length.map(Json::from),
                Violation::MinItems => self.min_items.map(Json::from),
                Violation::MaxItems => self.max_items.map(Json::from),
                Violation::MinProperties => self.min_properties.map(Json::from),
                Violation::MaxProperties => self.max_properties.map(Json::from),
                Violation::AllOf | Violation::AnyOf | Violation::OneOf | Violation::Not => None,
            };
            Some((*keyword, value?))
        })
    }
}

/// A branch that tests more than keys is left to `x-branch`, which asks the [`ConstraintEvaluator`].
fn translate(constraints: &Constraints) -> Json {
    let mut schema = combinators(constraints, &mut |combinator, index, branch| {
        inline(branch, &mut INLINED_NODES.clone())
            .or_else(|| Some(json!({ "x-branch": [combinator as usize, index] })))
    })
    .unwrap_or_default();
    schema.extend(constraints.limits().map(|(keyword, value)| (keyword.into(), value)));
    schema.into()
}

fn combinators(
    constraints: &Constraints,
    translate: &mut dyn FnMut(Violation, usize, &Schema) -> Option<Json>,
) -> Option<Map<String, Json>> {
    let mut schema = Map::new();
    for combinator in [Violation::AllOf, Violation::AnyOf, Violation::OneOf, Violation::Not] {
        let branches = constraints.branches(combinator).iter().enumerate();
        let branches = branches.map(|(index, branch)| translate(combinator, index, branch));
        let mut branches = branches.collect::<Option<Vec<_>>>()?;
        let value = match combinator {
            Violation::Not => branches.pop(),
            _ => (!branches.is_empty()).then(|| branches.into()),
        };
        schema.extend(value.map(|value| (combinator.keyword().into(), value)));
    }
    Some(schema)
}

/// Translates a branch that is small and holds nothing but `required` and combinators.
fn inline(branch: &Schema, budget: &mut usize) -> Option<Json> {
    *budget = budget.checked_sub(1)?;
    let tests_values = branch.ty.is_some()
        || branch.int_or_string
        || branch.format.is_some()
        || branch.children().next().is_some()
        || matches!(branch.additional, Additional::Forbidden);
    let mut schema = match &branch.constraints {
        _ if tests_values => return None,
        Some(inner) if inner.limits().next().is_some() => return None,
        Some(inner) => combinators(inner, &mut |_, _, branch| inline(branch, budget))?,
        None => Map::new(),
    };
    // The meta-schema refuses an empty or repeating `required`.
    let required: std::collections::BTreeSet<_> = branch.required.iter().collect();
    schema.extend((!required.is_empty()).then(|| ("required".into(), json!(required))));
    Some(schema.into())
}

fn compile(schema: &Json) -> Option<Arc<Validator<Tree>>> {
    type Shared = HashMap<String, Option<Arc<Validator<Tree>>>>;
    static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    shared.entry(schema.to_string()).or_insert_with(|| build(schema).map(Arc::new)).clone()
}

fn build(schema: &Json) -> Option<Validator<Tree>> {
    let mut options = jsonschema::options_for::<Tree>().with_draft(Draft::Draft4).offline();
    for (keyword, test) in
        KEYWORDS.iter().filter_map(|(_, keyword, test)| Some((keyword, (*test)?)))
    {
        options = options.with_keyword(*keyword, move |_, _, _| Ok(Box::new(Own::Test(test))));
    }
    let options = options.with_keyword("x-branch", |_, place, _| {
        let number = |at: usize| place[at].as_u64().unwrap_or_default() as usize;
        Ok(Box::new(Own::Branch(KEYWORDS[number(0)].0, number(1))))
    });
    options.with_keyword("x-pattern", |_, _, _| Ok(Box::new(Own::Pattern))).build(schema).ok()
}

/// A keyword of our own.
enum Own {
    Test(Test),
    Pattern,
    Branch(Violation, usize),
}

impl<'i> Keyword<'i, Tree> for Own {
    fn validate(&self, instance: Instance<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) { Ok(()) } else { Err(ValidationError::custom("")) }
    }

    fn is_valid(&self, Instance { node, constraints, evaluator }: Instance<'i>) -> bool {
        match self {
            Self::Test(test) => test(node, constraints),
            Self::Pattern => match (node.as_str(), &constraints.pattern) {
                (Some(text), Some(pattern)) => evaluator.may_match(text, pattern),
                _ => true,
            },
            Self::Branch(combinator, index) => {
                evaluator.accepts(node, &constraints.branches(*combinator)[*index])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    #[test]
    fn the_table_of_keywords_is_in_the_order_of_the_enum() {
        assert!(
            KEYWORDS
                .iter()
                .enumerate()
                .all(|(index, (violation, ..))| *violation as usize == index)
        );
    }

    #[test]
    fn constraints_that_do_not_compile_are_neither_met_nor_broken() {
        let schema = Schema::read(document("{maximum: 5, not: {maximum: 1}}").root());
        let outer = schema.constraints.as_ref().unwrap();
        let inner = outer.not.as_ref().unwrap().constraints.as_ref().unwrap();
        assert!(inner.compiled.validator.set(compile(&json!({"minLength": "a"}))).is_ok());
        let value = document("6");
        for (constraints, violations) in [(inner, vec![]), (outer, vec![Violation::Maximum])] {
            let expected = Evaluation { violations, unjudged: Some(Unjudged::Uncompiled) };
            assert_eq!(
                ConstraintEvaluator::default().evaluate(value.root(), constraints),
                expected
            );
        }
    }

    /// Without the evaluator's cache, this would take 2⁶⁰ steps.
    #[test]
    fn a_shared_branch_is_judged_once() {
        let mut schema = Schema::read(document("maximum: 5").root());
        for _ in 0..60 {
            let shared = Arc::new(schema);
            let any_of = vec![shared.clone(), shared];
            let constraints = Some(Box::new(Constraints { any_of, ..Constraints::default() }));
            schema = Schema { constraints, ..Schema::default() };
        }
        let values = document("[5, 6]");
        let (evaluator, constraints) =
            (ConstraintEvaluator::default(), schema.constraints.as_ref().unwrap());
        let violations =
            values.root().items().map(|value| evaluator.evaluate(value, constraints).violations);
        assert_eq!(violations.collect::<Vec<_>>(), [vec![], vec![Violation::AnyOf]]);
    }
}
