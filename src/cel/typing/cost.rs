//! The most that an expression can cost, from the sizes that its schema allows.
//!
//! Upstream: github.com/google/cel-go/checker/cost.go.

use super::paths::{Path, Paths, Step, Target};
use super::pricing::{self, Formula, NEW_LIST, NEW_MAP, Operands, Size};
use super::shape::Shape;
use super::term::{Call, Kind, Term, Variables};
use super::types::Type;
use super::{Estimate, Scope};
use crate::cel::syntax::LiteralValue;

/// The variable of a loop that only gives a value a name, as `optMap` does.
const UNUSED_VARIABLE: &str = "#unused";

pub fn estimate<'s>(term: &Term, scope: Scope<'s>, tiny: &[Shape<'s>]) -> Estimate<'s> {
    let (paths, locals, measured) = Default::default();
    let mut estimator = Estimator { scope, tiny, paths, locals, measured };
    Estimate { cost: estimator.visit(term).cost, measured: estimator.measured }
}

/// What is known of one term.
#[derive(Clone, Copy, Default)]
struct Facts {
    cost: u64,
    path: Path,
    /// A size that takes precedence over the schema's.
    size: Option<Size>,
    /// The size of a variable, for where the schema gives none.
    fallback: Option<Size>,
    entries: Option<Entries>,
}

/// The sizes inside a list or map that the expression builds.
#[derive(Clone, Copy)]
struct Entries {
    is_list: bool,
    key: Size,
    value: Size,
}

struct Estimator<'a, 'e, 's> {
    scope: Scope<'s>,
    tiny: &'a [Shape<'s>],
    paths: Paths<'e>,
    locals: Vec<(&'e str, Facts)>,
    measured: Vec<Shape<'s>>,
}

fn total(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

fn merged(one: &Facts, other: &Facts) -> Option<Entries> {
    let (one, other) = one.entries.zip(other.entries)?;
    Some(Entries { key: one.key.union(other.key), value: one.value.union(other.value), ..one })
}

impl<'e> Estimator<'_, 'e, '_> {
    fn visit(&mut self, term: &Term<'e>) -> Facts {
        match (&term.kind, term.parts.as_slice()) {
            (Kind::Literal(value), _) => {
                Facts { size: Some(literal_size(value)), ..Facts::default() }
            }
            (Kind::Name(name), _) => match self.locals.iter().rfind(|(local, _)| local == name) {
                Some((_, facts)) => Facts { cost: 1, ..*facts },
                None => {
                    let path = self.paths.append(Path::default(), Step::Other);
                    Facts { cost: 1, path, ..Facts::default() }
                }
            },
            (Kind::Presence, [operand]) => {
                Facts { cost: self.visit(operand).cost, ..Facts::default() }
            }
            (Kind::Field(name), [operand]) => {
                let holder = self.visit(operand);
                let step = u64::from(matches!(operand.ty, Type::Map(..) | Type::Object(_)));
                let path = self.paths.append(holder.path, Step::Field(name));
                Facts { cost: total([holder.cost, step]), path, ..Facts::default() }
            }
            (Kind::Call(call), _) => self.call(term, call),
            (Kind::List(_) | Kind::Map(_), _) => self.collection(term),
            (Kind::Loop(variables), [range, start, _, _, result])
                if variables.first == UNUSED_VARIABLE =>
            {
                self.binding(variables.accumulator, [range, start, result])
            }
            (Kind::Loop(variables), [range, start, condition, step, result]) => {
                self.repetition(*variables, [range, start, condition, step, result])
            }
            (Kind::SortBy(item), [list, key]) => self.sort_by(item, list, key),
            _ => Facts::default(),
        }
    }

    /// Visits a term and fixes its size, before a later path can overwrite its own.
    fn measure(&mut self, term: &Term<'e>) -> Facts {
        let facts = self.visit(term);
        Facts { size: self.size(&facts, term), ..facts }
    }

    fn size(&mut self, facts: &Facts, term: &Term) -> Option<Size> {
        let by_type = || term.ty.has_fixed_size().then(|| Size::exactly(1));
        facts.size.or_else(|| self.size_at(facts.path, None)).or_else(by_type).or(facts.fallback)
    }

    fn size_at(&mut self, path: Path, last: Option<Step>) -> Option<Size> {
        let Target::Value(shape) = self.paths.follow(path, last, self.scope.shape)? else {
            return Some(Size::exactly(0));
        };
        self.measured.push(shape);
        let is_tiny = self.tiny.iter().any(|tiny| tiny.is(shape));
        Some(Size::up_to(if is_tiny { 1 } else { shape.max_size() }))
    }

    fn collection(&mut self, term: &Term<'e>) -> Facts {
        let parts: Vec<_> = term.parts.iter().map(|part| self.measure(part)).collect();
        let span = |first, step| {
            let sizes = parts.iter().skip(first).step_by(step);
            let sizes = sizes.map(|part: &Facts| part.size.unwrap_or(Size::UNKNOWN));
            sizes.reduce(Size::union).unwrap_or(Size::exactly(0))
        };
        let is_list = matches!(term.kind, Kind::List(_));
        let (base, len, key, value) = if is_list {
            (NEW_LIST, parts.len(), Size::exactly(1), span(0, 1))
        } else {
            (NEW_MAP, parts.len() / 2, span(0, 2), span(1, 2))
        };
        Facts {
            cost: total(parts.iter().map(|part| part.cost).chain([base])),
            size: Some(Size::exactly(len as u64)),
            entries: Some(Entries { is_list, key, value }),
            ..Facts::default()
        }
    }

    fn call(&mut self, term: &Term<'e>, call: &Call) -> Facts {
        // Arguments go before the receiver.
        let (receiver, arguments) = term.parts.split_at(usize::from(call.is_method));
        let mut parts: Vec<_> =
            arguments.iter().chain(receiver).map(|part| self.measure(part)).collect();
        parts.rotate_right(receiver.len());
        let sizes: Vec<_> = parts.iter().map(|part| part.size).collect();
        let reads_items = call.formulas.iter().any(|formula| formula.reads_items());
        let item = parts.first().filter(|_| reads_items);
        let item = item.and_then(|list| self.size_at(list.path, Some(Step::Element)));
        let operands =
            Operands { terms: &term.parts, sizes: &sizes, item: item.unwrap_or(Size::UNKNOWN) };

        let mut facts = Facts::default();
        let mut operand_cost = total(parts.iter().map(|part| part.cost));
        for formula in &call.formulas {
            let (cost, size) = formula.price(&operands, self.scope.release);
            facts.cost = facts.cost.max(cost);
            facts.size = facts.size.into_iter().chain(size).reduce(Size::union);
            match (formula, parts.as_slice()) {
                (Formula::Index, [within, _]) => {
                    facts.size = within.entries.map(|entries| entries.value);
                    facts.path = self.paths.append(within.path, Step::Element);
                }
                (Formula::Choice, [condition, one, other]) => {
                    operand_cost = total([condition.cost, one.cost.max(other.cost)]);
                    facts.entries = merged(one, other);
                }
                (Formula::Append, [one, other]) => facts.entries = merged(one, other),
                (Formula::Same, [only]) => facts.entries = only.entries,
                _ => {}
            }
            facts.size = self.size(&facts, term);
        }
        Facts { cost: total([facts.cost, operand_cost]), ..facts }
    }

    fn declare(&mut self, name: &'e str, value: Facts) {
        self.locals.push((name, Facts { size: None, fallback: value.size, ..value }));
    }

    fn binding(&mut self, name: &'e str, [range, value, body]: [&Term<'e>; 3]) -> Facts {
        let (range, value) = (self.visit(range), self.measure(value));
        self.declare(name, value);
        let result = self.measure(body);
        self.locals.pop();
        let cost = total([range.cost, value.cost, result.cost]);
        Facts { cost, size: result.size, entries: result.entries, ..Facts::default() }
    }

    fn declare_loop_variables(&mut self, variables: Variables<'e>, range: &Facts, ty: &Type) {
        let is_list = range.entries.map_or(matches!(ty, Type::List(_)), |entries| entries.is_list);
        let key = (if is_list { Step::Other } else { Step::Key }, range.entries.map(|all| all.key));
        let value = (Step::Element, range.entries.map(|all| all.value));
        let first =
            (variables.first, if is_list && variables.second.is_none() { value } else { key });
        for (name, (step, size)) in [first].into_iter().chain(variables.second.zip(Some(value))) {
            let path = self.paths.append(range.path, step);
            self.declare(name, Facts { path, size, ..Facts::default() });
        }
    }

    fn repetition(&mut self, variables: Variables<'e>, terms: [&Term<'e>; 5]) -> Facts {
        let [range_term, start_term, condition, step, result] = terms;
        let (range, start) = (self.visit(range_term), self.measure(start_term));
        let outer = self.locals.len();
        self.declare(variables.accumulator, start);
        self.declare_loop_variables(variables, &range, &range_term.ty);
        let (condition, step) = (self.visit(condition), self.visit(step));
        self.locals.truncate(outer + 1);
        let result = self.visit(result);
        self.locals.truncate(outer);

        let count = self.size(&range, range_term).unwrap_or(Size::UNKNOWN);
        let rounds = count.max.saturating_mul(total([condition.cost, step.cost]));
        let cost = total([range.cost, start.cost, result.cost, rounds]);
        match start_term.kind {
            Kind::Literal(_) => Facts { cost, size: start.size, ..Facts::default() },
            _ => Facts { cost, size: Some(count), entries: step.entries, ..Facts::default() },
        }
    }

    /// The server names the list, maps it to its keys and sorts by those.
    fn sort_by(&mut self, item: &'e str, list_term: &Term<'e>, key_term: &Term<'e>) -> Facts {
        let list = self.measure(list_term);
        let variables = Variables { first: item, second: None, accumulator: "" };
        self.declare_loop_variables(variables, &list, &list_term.ty);
        let key = self.visit(key_term);
        self.locals.pop();
        let count = list.size.unwrap_or(Size::UNKNOWN).max;
        let (sorting, size) =
            pricing::sorting(count, matches!(key_term.ty, Type::String | Type::Bytes));
        let keys = count.saturating_mul(total([key.cost, NEW_LIST, 2]));
        Facts {
            cost: total([list.cost, keys, sorting, 2 * NEW_LIST + 3]),
            size,
            ..Facts::default()
        }
    }
}

fn literal_size(value: &LiteralValue) -> Size {
    Size::exactly(match value {
        LiteralValue::String(text) => text.inner().chars().count() as u64,
        LiteralValue::Bytes(bytes) => bytes.inner().len() as u64,
        _ => 1,
    })
}
