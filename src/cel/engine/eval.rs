//! Walks a [`Program`]. Each charge is what cel-go's cost tracker counts for the same step, or less.
//!
//! Upstream: github.com/google/cel-go/interpreter/interpretable.go and
//! github.com/google/cel-go/interpreter/runtimecost.go.

use std::cell::Cell;

use super::program::{Access, Loop, LoopKind, Name, Op, Program};
use super::{Key, List, Map, Outcome, Run, Stop, Value, View};
use crate::cel::library;

/// What the server charges for building a list, and a map.
const LIST_COST: usize = 10;
const MAP_COST: usize = 30;

/// The variables in scope, innermost first. One that cannot be read stops only what uses it.
struct Scope<'s, 'a> {
    value: Outcome<'a>,
    outer: Option<&'s Scope<'s, 'a>>,
}

impl<'a> Scope<'_, 'a> {
    fn with(&self, value: Outcome<'a>) -> Scope<'_, 'a> {
        Scope { value, outer: Some(self) }
    }

    #[inline]
    fn get(&self, depth: usize) -> &Outcome<'a> {
        &(0..depth).fold(self, |scope, _| scope.outer.unwrap_or(scope)).value
    }

    /// The map of the document that `op` names, if it is a variable that holds one.
    #[inline]
    fn map(&self, op: &Op) -> Option<View<'a>> {
        let Op::Variable(depth) = op else { return None };
        if let Ok(Value::Map(Map::Written(view))) = self.get(*depth) { Some(*view) } else { None }
    }
}

impl Program {
    /// `arguments` are the values of the variables of the program's environment.
    pub fn evaluate<'a>(&'a self, arguments: &[Outcome<'a>], run: &Run<'a>) -> Outcome<'a> {
        let result = self.within(arguments, &Scope { value: Err(Stop::Unknown), outer: None }, run);
        run.work(1).and(result)
    }

    fn within<'a>(
        &'a self,
        arguments: &[Outcome<'a>],
        scope: &Scope<'_, 'a>,
        run: &Run<'a>,
    ) -> Outcome<'a> {
        match arguments.split_first() {
            Some((outermost, rest)) => self.within(rest, &scope.with(*outermost), run),
            None => run.value(&self.root, scope),
        }
    }
}

impl<'a> Run<'a> {
    /// Constants, variables and their fields make up most of a rule, so they take a short way.
    #[inline(always)]
    fn value(&self, op: &'a Op, scope: &Scope<'_, 'a>) -> Outcome<'a> {
        match op {
            Op::Constant(value) => Ok(*value),
            Op::Variable(depth) => {
                self.charge(1);
                *scope.get(*depth)
            }
            Op::Select(operand, name, Access::Plain) if let Some(map) = scope.map(operand) => {
                self.charge(1);
                self.field(map, name)
            }
            _ => self.compound(op, scope),
        }
    }

    #[inline(never)]
    fn compound(&self, op: &'a Op, scope: &Scope<'_, 'a>) -> Outcome<'a> {
        match op {
            Op::Constant(_) | Op::Variable(_) => self.value(op, scope),
            Op::Lazy(name) => self.variable(name),
            Op::Undeclared(name, arguments) => {
                // In a chain of calls, the first says what is needed.
                match arguments.first().map(|first| self.value(first, scope)) {
                    Some(Err(earlier @ Stop::Undeclared(_))) => Err(earlier),
                    _ => Err(Stop::Undeclared(name)),
                }
            }
            Op::Select(operand, name, access) => {
                self.select(self.value(operand, scope)?, name, *access)
            }
            Op::Index(operands, access) => {
                let [operand, index] = &**operands;
                let operand = self.value(operand, scope)?;
                self.charge(usize::from(matches!(index, Op::Constant(_))));
                self.index(operand, self.value(index, scope)?, *access)
            }
            Op::Conditional(operands) => {
                let [condition, then, otherwise] = &**operands;
                self.branch(if self.test(condition, scope)? { then } else { otherwise }, scope)
            }
            Op::Call { function, arguments, is_free } => {
                self.with_values(arguments, scope, |values| function.call(self, values, *is_free))
            }
            Op::Search(function, arguments) => self.with_values(arguments, scope, |values| {
                library::search_for_constant(function.name, values, self)
            }),
            Op::Otherwise { operands, unwraps } => match self.value(&operands[0], scope)? {
                Value::Optional(None) => self.value(&operands[1], scope),
                Value::Optional(Some(value)) if *unwraps => Ok(*value),
                // A dynamic value that is no optional passes through, too.
                other => Ok(other),
            },
            Op::List(items) => self.list_literal(items, scope),
            Op::Map(entries) => self.map_literal(entries, scope),
            Op::Bind(operands) => {
                self.value(&operands[1], &scope.with(self.value(&operands[0], scope)))
            }
            Op::Loop(each) => self.run_loop(each, scope),
            Op::Has(..)
            | Op::Not(_)
            | Op::And(_)
            | Op::Or(_)
            | Op::Equal(_)
            | Op::NotEqual(_)
            | Op::OneOf(..) => self.test(op, scope).map(Value::Bool),
        }
    }

    fn test(&self, op: &'a Op, scope: &Scope<'_, 'a>) -> Outcome<'a, bool> {
        match op {
            Op::Has(operand, name) if let Some(map) = scope.map(operand) => {
                self.charge(1);
                map.has(name.in_view(map), self)
            }
            Op::Has(operand, name) => self.has(self.value(operand, scope)?, name),
            Op::Not(operand) => {
                let holds = self.test(operand, scope)?;
                self.charge(1);
                Ok(!holds)
            }
            Op::And(operands) => self.all(operands.iter().map(|op| self.test(op, scope))),
            Op::Or(operands) => self.any(operands.iter().map(|op| self.test(op, scope))),
            Op::Equal(operands) | Op::NotEqual(operands) => {
                let left = self.value(&operands[0], scope)?;
                let right = self.value(&operands[1], scope)?;
                self.charge(library::comparison_cost(left, right));
                match (self.equal(left, right), op) {
                    (equal, Op::Equal(_)) => equal,
                    // For `!=`, the server takes whatever it cannot compare as a difference.
                    (Err(Stop::Error(_) | Stop::Mismatch), _) => Ok(true),
                    (equal, _) => equal.map(|equal| !equal),
                }
            }
            Op::OneOf(operand, texts) => {
                Ok(matches!(self.value(operand, scope)?, Value::Str(text) if texts.contains(&text)))
            }
            _ => match self.value(op, scope)? {
                Value::Bool(holds) => Ok(holds),
                _ => Err(Stop::Mismatch),
            },
        }
    }

    /// The server does not charge for the variable at the start of a branch of `?:`.
    fn branch(&self, op: &'a Op, scope: &Scope<'_, 'a>) -> Outcome<'a> {
        match op {
            Op::Variable(depth) => *scope.get(*depth),
            Op::Select(operand, name, access) => {
                self.select(self.branch(operand, scope)?, name, *access)
            }
            Op::Index(operands, access) => {
                let operand = self.branch(&operands[0], scope)?;
                self.index(operand, self.value(&operands[1], scope)?, *access)
            }
            _ => self.value(op, scope),
        }
    }

    fn with_values(
        &self,
        arguments: &'a [Op],
        scope: &Scope<'_, 'a>,
        call: impl FnOnce(&[Value<'a>]) -> Outcome<'a>,
    ) -> Outcome<'a> {
        match arguments {
            [only] => return call(&[self.value(only, scope)?]),
            [left, right] => return call(&[self.value(left, scope)?, self.value(right, scope)?]),
            _ => {}
        }
        let mut values = [Value::Null; library::MAX_ARGUMENTS];
        let values = values.get_mut(..arguments.len()).ok_or(Stop::Mismatch)?;
        for (value, argument) in values.iter_mut().zip(arguments) {
            *value = self.value(argument, scope)?;
        }
        call(values)
    }

    #[inline]
    fn select(&self, operand: Value<'a>, name: &'a Name, access: Access) -> Outcome<'a> {
        if let (Value::Map(Map::Written(view)), Access::Plain) = (operand, access) {
            return self.field(view, name);
        }
        self.index(operand, Value::Str(name.in_map(operand)), access)
    }

    fn field(&self, map: View<'a>, name: &'a Name) -> Outcome<'a> {
        self.charge(1);
        let key = name.in_view(map);
        match map.find(key, self)? {
            Some(node) => map.child(node).read(self),
            None => Err(map.lacks(key, self)),
        }
    }

    fn has(&self, operand: Value<'a>, name: &'a Name) -> Outcome<'a, bool> {
        let key = name.in_map(operand);
        match operand {
            Value::Map(Map::Written(view)) => view.has(key, self),
            Value::Map(map) => Ok(map.get(Value::Str(key), self)?.is_some()),
            Value::Optional(Some(inner)) => self.has(*inner, name),
            Value::List(_) => Err(Stop::Mismatch),
            _ => Ok(false),
        }
    }

    fn index(&self, operand: Value<'a>, index: Value<'a>, access: Access) -> Outcome<'a> {
        let found = match (operand, index.key()) {
            (Value::Optional(None), _) => return Ok(operand),
            (Value::Optional(Some(inner)), _) => {
                return self.index(*inner, index, Access::Optional);
            }
            (Value::Map(map), _) => map.get(index, self)?,
            (Value::List(List::Written(_)), _) if !matches!(index, Value::Int(_)) => {
                return Err(Stop::Mismatch);
            }
            (Value::List(list), Some(Key::Whole(position))) => usize::try_from(position)
                .ok()
                .and_then(|position| list.get(position, self))
                .transpose()?,
            (Value::List(_), _) => return Err(Stop::Mismatch),
            _ => None,
        };
        if access == Access::Optional {
            return Ok(self.optional(found));
        }
        found.ok_or_else(|| match (operand, index) {
            (Value::Map(Map::Written(view)), Value::Str(key)) => view.lacks(key, self),
            (Value::List(List::Written(view)), Value::Int(position)) => {
                self.error(format!("{} has no item at index {position}", view.node.name()))
            }
            (Value::List(_), _) => Stop::Error("it reads past the end of a list"),
            (Value::Map(_), Value::Str(key)) => self.not_a(key, "one of the keys that it knows"),
            (Value::Map(_), _) => Stop::Error("it reads a key that a map lacks"),
            (Value::Null, _) => Stop::Error("it reads a field of a null"),
            _ => Stop::Mismatch,
        })
    }

    /// The value of a literal's item; none for an empty optional behind a `?`.
    fn literal_item(
        &self,
        op: &'a Op,
        access: Access,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<'a, Option<Value<'a>>> {
        match (self.value(op, scope)?, access) {
            (value, Access::Plain) => Ok(Some(value)),
            (Value::Optional(value), Access::Optional) => Ok(value.copied()),
            _ => Err(Stop::Mismatch),
        }
    }

    fn list_literal(&self, items: &'a [(Op, Access)], scope: &Scope<'_, 'a>) -> Outcome<'a> {
        let mut values = Vec::with_capacity(items.len());
        for (item, access) in items {
            values.extend(self.literal_item(item, *access, scope)?);
        }
        if !items.iter().all(|(item, _)| item.may_be_folded()) {
            self.charge(LIST_COST);
        }
        self.list(&values)
    }

    fn map_literal(&self, entries: &'a [(Op, Op, Access)], scope: &Scope<'_, 'a>) -> Outcome<'a> {
        let mut values = Vec::with_capacity(entries.len());
        for (key, value, access) in entries {
            let key = self.value(key, scope)?;
            values.extend(self.literal_item(value, *access, scope)?.map(|value| (key, value)));
        }
        if !entries.iter().all(|(key, value, _)| key.may_be_folded() && value.may_be_folded()) {
            self.charge(MAP_COST);
        }
        self.map(values).map(Value::Map)
    }

    fn run_loop(&self, each: &'a Loop, scope: &Scope<'_, 'a>) -> Outcome<'a> {
        let range = self.value(&each.range, scope)?;
        let len = match range {
            Value::List(list) => list.len(),
            Value::Map(map) => map.len(),
            _ => return Err(Stop::Mismatch),
        };
        let first_kept = Cell::new(None);
        // Each turn gives its key and the body's value, unless the filter leaves it out.
        let turn = |index: usize, cost: usize| {
            let (key, item) = match range {
                Value::List(list) => {
                    list.get(index, self).map(|item| (Value::Int(index as i64), item))
                }
                Value::Map(map) => map.entry(index, self),
                _ => None,
            }
            .ok_or(Stop::Mismatch)?;
            self.work(1)?;
            let (keyed, inner);
            let scope = match range {
                _ if each.has_two_variables => {
                    keyed = scope.with(Ok(key));
                    inner = keyed.with(item);
                    &inner
                }
                Value::Map(_) => &scope.with(Ok(key)),
                _ => &scope.with(item),
            };
            if !each.filter.as_ref().map_or(Ok(true), |filter| self.test(filter, scope))? {
                return Ok(None);
            }
            if each.filter.is_some() && first_kept.get().is_none() {
                first_kept.set(self.last_touch());
            }
            self.charge(cost);
            Ok(Some((key, self.value(&each.body, scope)?)))
        };
        let test = |index, cost| match turn(index, cost)? {
            Some((_, Value::Bool(holds))) => Ok(holds),
            _ => Err(Stop::Mismatch),
        };
        let turns = |cost| (0..len).filter_map(move |index| turn(index, cost).transpose());
        let outcome = match each.kind {
            LoopKind::All => self.all((0..len).map(|index| test(index, 3))).map(Value::Bool),
            LoopKind::Exists => self.any((0..len).map(|index| test(index, 4))).map(Value::Bool),
            LoopKind::ExistsOne => {
                let count: Outcome<usize> = (0..len).map(|at| test(at, 0).map(usize::from)).sum();
                self.charge(2 * count? + 2);
                Ok(Value::Bool(count? == 1))
            }
            LoopKind::List => {
                let cost = if each.body.may_be_folded() { 2 } else { 2 + LIST_COST };
                let items: Outcome<Vec<_>> = turns(cost).map(|turn| Ok(turn?.1)).collect();
                self.list(&items?)
            }
            LoopKind::MapValues => self.map(turns(2).collect::<Outcome<_>>()?).map(Value::Map),
            LoopKind::MapEntries => self.merge(turns(2).map(|turn| Ok(turn?.1))),
            LoopKind::SortBy => {
                let Value::List(list) = range else { return Err(Stop::Mismatch) };
                let keys: Outcome<Vec<_>> = turns(2).map(|turn| Ok(turn?.1)).collect();
                library::sort_by_keys(&keys?, &list.to_vec(self)?, self)
            }
        };
        match (each.kind, outcome) {
            (_, Err(_))
            | (LoopKind::All, Ok(Value::Bool(false)))
            | (LoopKind::Exists, Ok(Value::Bool(true))) => {}
            _ if first_kept.get().is_some() => self.set_last_touch(first_kept.get()),
            _ if len > 1 => self.note_whole_range(range),
            _ => {}
        }
        outcome
    }

    fn merge(&self, maps: impl Iterator<Item = Outcome<'a>>) -> Outcome<'a> {
        let mut entries = Vec::new();
        for map in maps {
            let Value::Map(map) = map? else { return Err(Stop::Mismatch) };
            self.work(8 * map.len())?;
            for (key, value) in map.entries(self) {
                entries.push((key, value?));
            }
        }
        let count = entries.len();
        match self.map(entries)? {
            merged if merged.len() == count => Ok(Value::Map(merged)),
            _ => Err(Stop::Error("it builds a map with the same key twice")),
        }
    }
}

impl Name {
    #[inline]
    fn in_view(&self, map: View) -> &'static str {
        if map.has_free_keys() { self.as_written } else { self.unescaped }
    }

    fn in_map(&self, map: Value) -> &'static str {
        match map {
            Value::Map(Map::Written(view)) => self.in_view(view),
            Value::Optional(Some(inner)) => self.in_map(*inner),
            _ => self.as_written,
        }
    }
}

impl Op {
    /// Whether the server might compute this once, when it compiles the rule.
    pub(super) fn may_be_folded(&self) -> bool {
        match self {
            Self::Constant(_) => true,
            Self::Call { is_free, .. } => *is_free,
            Self::List(items) => items.iter().all(|(item, _)| item.may_be_folded()),
            Self::Map(entries) => entries.iter().all(|(_, value, _)| value.may_be_folded()),
            _ => false,
        }
    }
}
