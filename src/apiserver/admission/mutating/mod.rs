//! MutatingAdmissionPolicy.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/mutating/dispatcher.go.

mod apply_configuration;
mod json_patch;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bumpalo::Bump;
use serde_json::Value as Json;

use super::author::whole;
use super::binding::{Invocation, Policy};
use super::expressions::{Context, Evaluator, Expression, Failure, read_variables};
use super::mutation::Mutations;
use super::review::Review;
use crate::apiserver::{decode, stored};
use crate::catalog::Resolution;
use crate::cel::engine::{Outcome, Run, Stop, Value, Variable};
use crate::finding::{Findings, Gap, Rule, Severity};
use crate::object::{DocumentKind, Field};
use crate::tree::Document;

/// No object that a server stores has this much in it, so a patch that gets there is stopped.
const MAX_FOOTPRINT: usize = 32 << 20;
const MAX_DEPTH: usize = 100;

pub type MutatingPolicy = Policy<Patches>;

pub struct Patches {
    pub is_reinvoked: bool,
    variables: Vec<Variable>,
    patches: Vec<Patch>,
}

struct Patch {
    is_json_patch: bool,
    expression: Expression,
}

/// Why a patch cannot be applied.
enum Fault {
    Refused(String),
    Unknown(Gap),
}

impl Patches {
    pub fn read(spec: Field) -> Self {
        let patch = |mutation: Field| {
            let is_json_patch = mutation.get("patchType").str() == "JSONPatch";
            let holder =
                mutation.get(if is_json_patch { "jsonPatch" } else { "applyConfiguration" });
            Patch { is_json_patch, expression: Expression::read(holder.get("expression")) }
        };
        Self {
            is_reinvoked: spec.get("reinvocationPolicy").str() == "IfNeeded",
            variables: read_variables(spec.get("variables")),
            patches: spec.get("mutations").items().map(patch).collect(),
        }
    }
}

/// Says whether the policy ran. `review` is of `object` as it is before that.
pub fn apply(
    policy: &MutatingPolicy,
    review: &Review,
    object: &mut Document,
    mutations: &mut Mutations,
) -> bool {
    let (mut has_run, mut is_unsure, mut findings) = (false, false, Vec::new());
    let mut changed_by = None;
    policy.dispatch(review, &mut findings, &mut |invocation, findings| {
        has_run = true;
        for patch in &policy.body.patches {
            match patch.apply(object, &policy.body.variables, invocation) {
                Ok(patched) if patched.root() == object.root() => {}
                Ok(patched) => {
                    *object = patched;
                    changed_by = Some(invocation.author.clone());
                    is_unsure |= invocation.force.gap.is_some();
                }
                Err(failure) => {
                    let ruling = failure.ruling(&patch.expression, policy.fails_closed, review);
                    findings.extend(ruling.map(|ruling| invocation.deny(ruling)));
                }
            }
        }
    });
    // What it did when the object was created is still there, though no manifest shows it.
    let as_create = review.of(review.object, None);
    is_unsure |= !has_run && review.old.is_some() && policy.is_only_for(&as_create, review);
    if is_unsure || findings.iter().any(|finding| finding.rule == Rule::PolicyUnevaluated) {
        mutations.doubt_of(&policy.author);
    }
    let is_new = mutations.policies.iter().all(|known| known.name != policy.author.name);
    mutations.policies.extend(changed_by.filter(|_| is_new));
    mutations.findings.extend(findings);
    has_run
}

impl Patch {
    fn apply(
        &self,
        object: &Document,
        variables: &[Variable],
        invocation: &Invocation,
    ) -> Result<Document, Failure> {
        let dispatched = invocation.context.review;
        if dispatched.version != dispatched.kind.version {
            return Err(Failure::Unknown(Gap::Conversion));
        }
        let (review, arena) = (&dispatched.of(object.root(), dispatched.old), Bump::new());
        let evaluator = Evaluator::new(&arena, Context { review, ..invocation.context }, variables);
        let value = evaluator.value(&self.expression)?;
        let patch = evaluator.settle(to_json(value, &evaluator.run, 0))?;
        // A later finding could quote what it has copied.
        if evaluator.run.has_read_secret() {
            return Err(Failure::Unknown(Gap::Unsupported));
        }
        let mut patched = object.root().to_document();
        let outcome = match (self.is_json_patch, &review.kind.schema) {
            (true, _) => json_patch::apply(&mut patched, &patch),
            (false, Some(schema)) => apply_configuration::apply(&mut patched, &patch, &schema.root),
            (false, None) => Err(Fault::Unknown(Gap::Unsupported)),
        };
        match outcome.and_then(|()| decode_again(&mut patched, review)) {
            Ok(()) => Ok(patched),
            Err(Fault::Unknown(gap)) => Err(Failure::Unknown(gap)),
            Err(Fault::Refused(reason)) => {
                Err(Failure::Error { place: whole(object.root()), reason, help: None })
            }
        }
    }
}

/// What a patch adds is decoded and defaulted as a manifest is.
fn decode_again(object: &mut Document, review: &Review) -> Result<(), Fault> {
    let kind = review.kind;
    let schema = match kind.schema.clone() {
        Some(schema) if kind.go_type.is_some() => Resolution::BuiltIn(schema),
        Some(schema) => Resolution::Custom(schema, None),
        None => Resolution::Missing,
    };
    let mut findings = Findings::default();
    decode::decode(object, &schema, DocumentKind::Object, review.release, &mut findings);
    let is_pruned = |rule| kind.go_type.is_none() && rule == Rule::UnknownField;
    if let Some(error) =
        findings.iter().find(|it| it.severity == Severity::Error && !is_pruned(it.rule))
    {
        return Err(Fault::Refused(format!("after its patch, {}", error.message)));
    }
    stored::set_defaults(object, kind, review.release);
    Ok(())
}

fn to_json<'a>(value: Value<'a>, run: &Run<'a>, depth: usize) -> Outcome<'a, Json> {
    // A small expression can name the same large value many times.
    run.work(if depth > MAX_DEPTH { usize::MAX } else { 64 })?;
    Ok(match value {
        Value::Null => Json::Null,
        Value::Bool(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Uint(value) => value.into(),
        Value::Double(value) if value.fract() == 0.0 => (value as i64).into(),
        Value::Double(value) => value.into(),
        Value::Str(text) => run.work(text.len()).map(|()| text.into())?,
        Value::Bytes(bytes) => run.work(bytes.len()).map(|()| STANDARD.encode(bytes).into())?,
        Value::List(list) => {
            list.items(run).map(|item| to_json(item?, run, depth + 1)).collect::<Outcome<_>>()?
        }
        Value::Map(map) => {
            let mut fields = serde_json::Map::new();
            for (key, value) in map.entries(run) {
                let Value::Str(key) = key else { return Err(Stop::Mismatch) };
                run.work(key.len())?;
                fields.insert(key.into(), to_json(value?, run, depth + 1)?);
            }
            fields.into()
        }
        _ => return Err(Stop::Unsupported("its patch holds a value that is not JSON")),
    })
}

/// Stops a patch that makes an object larger or deeper than is safe to work on.
fn within_bounds(object: &Document, depth: usize) -> Result<(), Fault> {
    if object.footprint() > MAX_FOOTPRINT || depth > MAX_DEPTH {
        Err(Fault::Unknown(Gap::TooLong))
    } else {
        Ok(())
    }
}
