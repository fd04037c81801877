//! From the parser's tree to a [`Program`].

use super::program::{Access, Frozen, Loop, LoopKind, Name, Op, Program};
use super::{List, Value};
use crate::cel::syntax::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators,
};
use crate::cel::{Environment, library, names};
use crate::schema::ListType;
use crate::text::code;

/// The positions of the variables that a CRD's rule has.
const OLD_SELF: usize = 0;
const SELF: usize = 1;
const OPTIONALS: (u8, &str) = (28, "optional values");

type Compiled<T = Op> = Result<T, String>;

pub fn compile(tree: &IdedExpr, environment: Environment) -> Compiled<Program> {
    let variables = environment.variables().to_vec();
    let mut compiler = Compiler { environment, variables, ..Compiler::default() };
    let root = compiler.expression(tree)?;
    let Compiler { uses_old_self, needs, frozen, .. } = compiler;
    Ok(Program { root, uses_old_self, needs, frozen })
}

#[derive(Default)]
struct Compiler<'t> {
    environment: Environment,
    variables: Vec<&'t str>,
    uses_old_self: bool,
    needs: (u8, &'static str),
    frozen: Vec<Frozen>,
}

impl<'t> Compiler<'t> {
    fn expression(&mut self, tree: &'t IdedExpr) -> Compiled {
        if let Expr::Select(select) = &tree.expr
            && self.is_policy_variables(&select.operand)
        {
            let name = select.field.clone().leak();
            return Ok(if select.test { Op::Constant(Value::Bool(true)) } else { Op::Lazy(name) });
        }
        if let Some(name) = self.global_name(tree) {
            let known = names::TYPES.iter().find(|known| **known == name);
            if known.is_none() && self.is_policy() {
                return Ok(Op::Undeclared(name.leak(), Vec::new()));
            }
            let known = known.ok_or_else(|| format!("it uses the unknown name {}", code(&name)))?;
            return Ok(Op::Constant(Value::Type(known)));
        }
        match &tree.expr {
            Expr::Literal(literal) => Ok(Op::Constant(constant(literal))),
            Expr::Ident(name) => {
                let position = self.position_of(name).unwrap_or(SELF);
                self.uses_old_self |= position == OLD_SELF;
                Ok(Op::Variable(self.variables.len() - 1 - position))
            }
            Expr::Select(select) => {
                let operand = Box::new(self.expression(&select.operand)?);
                let name = field_name(&select.field);
                Ok(if select.test {
                    Op::Has(operand, name)
                } else {
                    Op::Select(operand, name, Access::Plain)
                })
            }
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(each) => self.comprehension(each),
            Expr::List(list) => self.list(&list.elements, &list.optional_indices),
            Expr::Map(map) => {
                let entries = map.entries.iter().map(|entry| self.entry(&entry.expr));
                entries.collect::<Compiled<_>>().map(Op::Map)
            }
            // `Object{…}` and `JSONPatch{…}` are maps with fixed keys.
            Expr::Struct(object) if self.is_policy() => {
                let entries = object.entries.iter().map(|entry| self.entry(&entry.expr));
                entries.collect::<Compiled<_>>().map(Op::Map)
            }
            Expr::Struct(_) | Expr::Unspecified => Err("it builds a message".into()),
        }
    }

    fn is_policy(&self) -> bool {
        self.environment == Environment::Admission
    }

    fn is_policy_variables(&self, tree: &IdedExpr) -> bool {
        let is_named_so = matches!(&tree.expr, Expr::Ident(name) if name == "variables");
        self.is_policy() && is_named_so && self.position_of("variables").is_none()
    }

    fn position_of(&self, name: &str) -> Option<usize> {
        self.variables.iter().rposition(|variable| *variable == name.trim_start_matches('.'))
    }

    /// A dotted name that starts with no variable: a type, or the namespace of a function.
    fn global_name(&self, tree: &IdedExpr) -> Option<String> {
        match &tree.expr {
            Expr::Ident(name) if self.position_of(name).is_none() => {
                Some(name.trim_start_matches('.').into())
            }
            Expr::Select(select) if !select.test && !self.is_policy_variables(&select.operand) => {
                Some(format!("{}.{}", self.global_name(&select.operand)?, select.field))
            }
            _ => None,
        }
    }

    fn need(&mut self, feature: (u8, &'static str)) {
        self.needs = self.needs.max(feature);
    }

    fn access(&mut self, is_optional: bool) -> Access {
        if !is_optional {
            return Access::Plain;
        }
        self.need(OPTIONALS);
        Access::Optional
    }

    fn list(&mut self, items: &'t [IdedExpr], optional: &[usize]) -> Compiled {
        let mut compiled = Vec::new();
        for (index, item) in items.iter().enumerate() {
            compiled.push((self.expression(item)?, self.access(optional.contains(&index))));
        }
        let constants = compiled.iter().map(|item| match item {
            (Op::Constant(value), Access::Plain) => Some(*value),
            _ => None,
        });
        Ok(constants.collect::<Option<Vec<_>>>().map_or(Op::List(compiled), |items| {
            let list = Box::leak(Box::new((&*items.leak(), &ListType::Atomic)));
            Op::Constant(Value::List(List::Computed(list)))
        }))
    }

    fn entry(&mut self, entry: &'t EntryExpr) -> Compiled<(Op, Op, Access)> {
        let (key, value, is_optional) = match entry {
            EntryExpr::MapEntry(entry) => {
                (self.expression(&entry.key)?, &entry.value, entry.optional)
            }
            EntryExpr::StructField(field) => {
                let key = Value::Str(names::unescape(&field.field).leak());
                (Op::Constant(key), &field.value, field.optional)
            }
        };
        Ok((key, self.expression(value)?, self.access(is_optional)))
    }

    fn operands<const N: usize>(&mut self, trees: [&'t IdedExpr; N]) -> Compiled<Box<[Op; N]>> {
        let operands = trees.into_iter().map(|tree| self.expression(tree));
        operands.collect::<Compiled<Vec<_>>>()?.try_into().map_err(|_| String::new())
    }

    fn call(&mut self, call: &'t CallExpr) -> Compiled {
        let (mut name, mut target) = (call.func_name.clone(), call.target.as_deref());
        // `ip.isCanonical(…)` is the function even where a variable is called `ip`.
        if let Some(Expr::Ident(namespace)) = target.map(|target| &target.expr) {
            let qualified = format!("{namespace}.{name}");
            if library::find(&qualified).is_some() || self.position_of(namespace).is_none() {
                (name, target) = (qualified, None);
            }
        }
        let arguments: Vec<_> = target.into_iter().chain(&call.args).collect();
        Ok(match (name.as_str(), &*arguments) {
            (operators::LOGICAL_NOT, [operand]) => Op::Not(Box::new(self.expression(operand)?)),
            (operators::LOGICAL_AND, _) => Op::And(self.chain(call)?),
            (operators::LOGICAL_OR, _) => Op::Or(self.chain(call)?),
            (operators::CONDITIONAL, &[a, b, c]) => Op::Conditional(self.operands([a, b, c])?),
            (operators::NOT_EQUALS, &[left, right]) => Op::NotEqual(self.operands([left, right])?),
            (operators::EQUALS, &[left, right]) => {
                let operands = self.operands([left, right])?;
                self.frozen.extend(frozen(&operands, self.variables.len()));
                Op::Equal(operands)
            }
            (operators::INDEX | operators::OPT_INDEX, &[operand, index]) => {
                let access = self.access(name == operators::OPT_INDEX);
                Op::Index(self.operands([operand, index])?, access)
            }
            (operators::OPT_SELECT, [operand, IdedExpr { expr: Expr::Literal(field), .. }]) => {
                let Value::Str(field) = constant(field) else { return Err(String::new()) };
                Op::Select(
                    Box::new(self.expression(operand)?),
                    field_name(field),
                    self.access(true),
                )
            }
            ("or" | "orValue", &[optional, other]) => {
                self.need(OPTIONALS);
                Op::Otherwise { operands: self.operands([optional, other])?, unwraps: name != "or" }
            }
            ("sortBy", [range, IdedExpr { expr: Expr::Ident(variable), .. }, key]) => {
                self.need((34, "sortBy"));
                self.each(LoopKind::SortBy, range, &[variable], None, key)?
            }
            _ => self.function(&name, &arguments)?,
        })
    }

    /// The operands of `a && b && c`, which the parser gives as a balanced tree.
    fn chain(&mut self, call: &'t CallExpr) -> Compiled<Vec<Op>> {
        let mut operands = Vec::new();
        for argument in &call.args {
            match &argument.expr {
                Expr::Call(inner) if inner.func_name == call.func_name => {
                    operands.extend(self.chain(inner)?);
                }
                _ => operands.push(self.expression(argument)?),
            }
        }
        Ok(operands)
    }

    fn function(&mut self, name: &str, arguments: &[&'t IdedExpr]) -> Compiled {
        if self.is_policy() && library::find(name).is_none() {
            let arguments = arguments.iter().map(|argument| self.expression(argument));
            return Ok(Op::Undeclared(name.to_owned().leak(), arguments.collect::<Compiled<_>>()?));
        }
        let (function, since) = library::find(name)
            .ok_or_else(|| format!("it calls the unknown function {}", code(name)))?;
        self.need((since, function.name));
        let arguments = arguments.iter().map(|argument| self.expression(argument));
        let mut arguments = arguments.collect::<Compiled<Vec<_>>>()?;
        if let (operators::IN, [_, Op::Constant(Value::List(List::Computed((items, _))))]) =
            (name, &*arguments)
        {
            let text = |item: &Value<'static>| match item {
                Value::Str(text) => Some(*text),
                _ => None,
            };
            if let Some(texts) = items.iter().map(text).collect() {
                return Ok(Op::OneOf(Box::new(arguments.swap_remove(0)), texts));
            }
        }
        Ok(match &*arguments {
            [_, Op::Constant(Value::Str(_)), ..] if library::takes_pattern(name) => {
                Op::Search(function, arguments)
            }
            [only] if only.may_be_folded() => Op::Call { function, arguments, is_free: true },
            _ => Op::Call { function, arguments, is_free: false },
        })
    }

    /// Recognises which macro a comprehension came from, by its start value and its step.
    fn comprehension(&mut self, each: &'t ComprehensionExpr) -> Compiled {
        let unexpected = || "it holds a loop of an unknown form".to_owned();
        let Expr::Call(step) = &each.loop_step.expr else {
            let value = self.expression(&each.accu_init)?;
            let result = self.within(&[&each.accu_var], &each.result)?;
            return Ok(Op::Bind(Box::new([value, result])));
        };
        let (filter, step) = match &*step.args {
            [filter, IdedExpr { expr: Expr::Call(inner), .. }, _]
                if step.func_name == operators::CONDITIONAL =>
            {
                (Some(filter), inner)
            }
            _ => (None, step),
        };
        let last = step.args.last().ok_or_else(unexpected)?;
        let (kind, filter, body) = match (&each.accu_init.expr, &last.expr) {
            _ if step.func_name == operators::LOGICAL_AND => (LoopKind::All, None, last),
            _ if step.func_name == operators::LOGICAL_OR => (LoopKind::Exists, None, last),
            (Expr::Literal(_), _) => (LoopKind::ExistsOne, None, filter.ok_or_else(unexpected)?),
            (Expr::List(_), Expr::List(added)) => {
                (LoopKind::List, filter, added.elements.first().ok_or_else(unexpected)?)
            }
            (Expr::Map(_), _) if step.args.len() == 3 => (LoopKind::MapValues, filter, last),
            (Expr::Map(_), _) => (LoopKind::MapEntries, filter, last),
            _ => return Err(unexpected()),
        };
        let variables: Vec<_> = std::iter::once(&each.iter_var).chain(&each.iter_var2).collect();
        self.each(kind, &each.iter_range, &variables, filter, body)
    }

    fn each(
        &mut self,
        kind: LoopKind,
        range: &'t IdedExpr,
        variables: &[&'t String],
        filter: Option<&'t IdedExpr>,
        body: &'t IdedExpr,
    ) -> Compiled {
        let has_two_variables = variables.len() == 2;
        if has_two_variables {
            self.need((32, "loops with two variables"));
        }
        let range = self.expression(range)?;
        let filter = filter.map(|filter| self.within(variables, filter)).transpose()?;
        let body = self.within(variables, body)?;
        Ok(Op::Loop(Box::new(Loop { kind, range, has_two_variables, filter, body })))
    }

    fn within(&mut self, variables: &[&'t String], tree: &'t IdedExpr) -> Compiled {
        self.variables.extend(variables.iter().map(|name| name.as_str()));
        let compiled = self.expression(tree);
        self.variables.truncate(self.variables.len() - variables.len());
        compiled
    }
}

fn constant(literal: &LiteralValue) -> Value<'static> {
    match literal {
        LiteralValue::Null => Value::Null,
        LiteralValue::Boolean(value) => Value::Bool(**value),
        LiteralValue::Int(value) => Value::Int(**value),
        LiteralValue::UInt(value) => Value::Uint(**value),
        LiteralValue::Double(value) => Value::Double(**value),
        LiteralValue::String(text) => Value::Str(String::from(&**text).leak()),
        LiteralValue::Bytes(bytes) => Value::Bytes(bytes.to_vec().leak()),
    }
}

fn field_name(written: &str) -> Name {
    Name { as_written: written.to_owned().leak(), unescaped: names::unescape(written).leak() }
}

/// The field that an equality compares with its earlier self, where `depth` variables are in scope.
fn frozen([left, right]: &[Op; 2], depth: usize) -> Option<Frozen> {
    let ((one, field), (other, same_field)) = (field_of(left)?, field_of(right)?);
    let roots = [depth - 1 - one.max(other), depth - 1 - one.min(other)];
    (roots == [OLD_SELF, SELF] && field == same_field).then_some(field)
}

/// The variable that a chain of selections starts at, and the field that it reaches.
fn field_of(op: &Op) -> Option<(usize, Frozen)> {
    match op {
        Op::Variable(variable) => {
            Some((*variable, Frozen { path: Vec::new(), presence_only: false }))
        }
        Op::Select(operand, name, _) | Op::Has(operand, name) => {
            let (variable, mut field) = field_of(operand)?;
            field.path.push(name.unescaped);
            field.presence_only = matches!(op, Op::Has(..));
            Some((variable, field))
        }
        Op::Call { function, arguments, .. } if function.name == "value" => {
            field_of(arguments.first()?)
        }
        Op::Otherwise { operands, .. } => field_of(&operands[0]),
        _ => None,
    }
}
