//! Runs the rules of a schema over an object, pairing each value with its earlier self.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/validation.go.

mod subject;
#[cfg(test)]
mod tests;
mod transition;
mod wording;

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};

use crate::cel::engine::{Meter, Program, Run, Status, Stop, Trace, UNTYPED, Value, View};
use crate::finding::Findings;
use crate::object::Release;
use crate::schema::{KindSchema, Schema, Validation};
use crate::tree::{Document, Node};
use subject::Subject;

/// Older servers drop `x-kubernetes-validations`.
const FIRST_RELEASE_WITH_RULES: u8 = 25;
const FIRST_RELEASE_WITH_OPTIONAL_OLD_SELF: u8 = 30;
/// The server's limit on the cost of all rules of one object.
const OBJECT_COST_LIMIT: usize = 10_000_000;

/// Runs every rule of a schema on a pruned and defaulted object, as an update where `old` is given.
/// A rule that fails over a value which is marked as failed adds nothing.
pub fn check_rules(
    object: Node,
    old: Option<Node>,
    kind: &KindSchema,
    release: Release,
    findings: &mut Findings,
) {
    if !kind.root.holds_rules || !release.since(FIRST_RELEASE_WITH_RULES) {
        return;
    }
    let status = match (kind.has_status_subresource, old) {
        (false, _) => Status::AsWritten,
        (true, None) => Status::Dropped,
        (true, Some(_)) => Status::Stored,
    };
    Checker::new(object, status, release, findings)
        .walk(View { node: object, schema: &kind.root }, old);
}

/// Runs the rules of a schema on its `default`, as the server does when it takes a CRD: as an
/// update that changes nothing, and then as a new value.
pub fn check_value(value: Node, schema: &Schema, release: Release, findings: &mut Findings) {
    let before = findings.len();
    for old in [Some(value), None] {
        if findings.len() == before && release.since(FIRST_RELEASE_WITH_RULES) {
            Checker::new(value, Status::AsWritten, release, findings)
                .walk(View { node: value, schema }, old);
        }
    }
}

/// Runs rules that are not a schema's own on one value. Without a schema it has YAML's types.
/// No server evaluates them, so the whole library is there, whatever the release.
pub fn check_validations(
    rules: &[Validation],
    node: Node,
    old: Option<Node>,
    schema: Option<&Schema>,
    findings: &mut Findings,
) {
    let view = View { node, schema: schema.unwrap_or(&UNTYPED) };
    let checker = Checker::new(node, Status::AsWritten, Release::NEWEST, findings);
    // A team's rule holds even where the team has chosen to ignore the value's own error.
    Checker { judged: None, ..checker }.check_all(rules, view, old);
}

/// Whether a rule holds for one value. `None` where it gives no answer, for whatever reason.
pub fn evaluate(
    rule: &Validation,
    node: Node,
    old: Option<Node>,
    schema: Option<&Schema>,
) -> Option<bool> {
    let program = Program::of_rule(rule).as_ref().ok()?;
    if program.uses_old_self && old.is_none() {
        return None;
    }
    let (arena, view) = (Bump::new(), View { node, schema: schema.unwrap_or(&UNTYPED) });
    let run = Run::new(&arena, Status::AsWritten, 0);
    match (Subject { rule, view, old }).evaluate(program, &run) {
        Ok(Value::Bool(holds)) => Some(holds),
        _ => None,
    }
}

struct Checker<'a, 'f> {
    /// The document whose failed values count as unknown.
    judged: Option<&'a Document>,
    status: Status,
    release: Release,
    findings: &'f mut Findings,
    used: Meter,
    /// After a rule that passes a limit, no other runs.
    is_stopped: bool,
    /// The rules that could not be evaluated. Each is mentioned once, however many items it has.
    unevaluated: HashSet<&'a str>,
}

impl<'a, 'f> Checker<'a, 'f> {
    fn new(object: Node<'a>, status: Status, release: Release, findings: &'f mut Findings) -> Self {
        Self {
            judged: Some(object.document()),
            status,
            release,
            findings,
            used: Meter::default(),
            is_stopped: false,
            unevaluated: HashSet::default(),
        }
    }

    fn walk(&mut self, view: View<'a>, old: Option<Node<'a>>) {
        let View { node, schema } = view;
        if self.is_stopped || node.is_opaque() {
            return;
        }
        self.check_all(&schema.rules, view, old);
        if schema.items.as_ref().is_some_and(|items| items.holds_rules) {
            let earlier = transition::EarlierItems::of(old, &schema.list_type);
            for item in node.items() {
                self.walk(view.item(item), earlier.as_ref().and_then(|items| items.find(item)));
            }
        }
        let earlier: Option<HashMap<_, _>> = (old.filter(|_| view.has_free_keys()))
            .map(|old| old.fields().map(|field| (field.key(), field)).collect());
        for field in node.fields() {
            let (child, key) = (view.child(field), field.key());
            let is_set_aside =
                || key == "status" && self.status != Status::AsWritten && node.parent().is_none();
            if child.schema.holds_rules && !is_set_aside() {
                let old = match &earlier {
                    Some(earlier) => earlier.get(key).copied(),
                    None => old.and_then(|old| old.get(key).or(old.is_opaque().then_some(old))),
                };
                self.walk(child, old);
            }
        }
    }

    fn check_all(&mut self, rules: &'a [Validation], view: View<'a>, old: Option<Node<'a>>) {
        let old = old.filter(|old| !old.is_null());
        for rule in rules {
            if self.is_stopped || view.node.is_null() {
                return;
            }
            let subject = Subject { rule, view, old };
            match Program::of_rule(rule) {
                Ok(program)
                    if program.uses_old_self && old.is_none() && !rule.optional_old_self => {}
                Ok(program) => self.check(subject, program),
                Err(_) if rule.rule.trim().is_empty() => {}
                Err(reason) => self.cannot_evaluate(subject, reason),
            }
        }
    }

    fn check(&mut self, subject: Subject<'a>, program: &'static Program) {
        let (since, feature) = match subject.rule.optional_old_self {
            true => program.needs.max((FIRST_RELEASE_WITH_OPTIONAL_OLD_SELF, "optionalOldSelf")),
            false => program.needs,
        };
        if !self.release.since(since) {
            return self.cannot_evaluate(subject, &wording::too_new(feature, since, self.release));
        }
        let arena = Bump::new();
        let run = Run::new(&arena, self.status, self.used.work);
        let outcome = subject.evaluate(program, &run);
        let work_before = self.used.work;
        self.used = Meter { cost: self.used.cost + run.meter().cost, work: run.meter().work };
        let finding = match outcome {
            Err(Stop::TooCostly) => wording::too_costly(subject),
            _ if self.used.cost > OBJECT_COST_LIMIT => wording::budget_spent(subject),
            Err(Stop::TooLong) => wording::too_long(subject),
            Ok(Value::Bool(true)) | Err(Stop::Unknown) => return,
            _ => return self.explain(subject, program, work_before),
        };
        self.is_stopped = true;
        self.findings.push(finding);
    }

    /// Runs a failed rule again, with the care that the first run leaves out for speed.
    #[cold]
    fn explain(&mut self, subject: Subject<'a>, program: &'static Program, work: usize) {
        let arena = Bump::new();
        let mut run = Run::new(&arena, self.status, work);
        run.trace = Some(Trace { judged: self.judged, ..Trace::default() });
        let verdict = match subject.evaluate(program, &run) {
            Ok(Value::Bool(false)) => Ok(wording::broken(subject, program, &run)),
            Err(Stop::Missing(_)) if run.has_read_secret() => {
                Ok(wording::failed(subject, "", &run))
            }
            Err(Stop::Missing((map, key))) => Ok(wording::missing(subject, *map, key)),
            Err(Stop::Error(reason)) => Ok(wording::failed(subject, reason, &run)),
            Err(Stop::Mismatch) if run.is_dynamic.get() => {
                Ok(wording::failed(subject, "a value has a type that it does not expect", &run))
            }
            Ok(Value::Bool(true)) | Err(Stop::Unknown | Stop::TooCostly) => return,
            Err(Stop::TooLong) => Ok(wording::too_long(subject)),
            Err(Stop::Mismatch) => Err("its types do not fit together".to_owned()),
            Err(Stop::Unsupported(reason) | Stop::Undeclared(reason)) => Err(reason.to_owned()),
            Ok(_) => Err("its result is not a boolean".to_owned()),
        };
        self.used.work = self.used.work.max(run.meter().work);
        drop(run);
        match verdict {
            Ok(finding) => self.findings.push(finding),
            Err(reason) => self.cannot_evaluate(subject, &reason),
        }
    }

    fn cannot_evaluate(&mut self, subject: Subject<'a>, reason: &str) {
        if self.unevaluated.insert(&subject.rule.rule) {
            self.findings.push(wording::unevaluated(subject, reason));
        }
    }
}
