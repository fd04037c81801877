//! Gives each part of an expression its type, and stops at the first mistake.
//!
//! Upstream: github.com/google/cel-go/checker/checker.go.

use super::Scope;
use super::faults::{self, Failure};
use super::functions::{self, Overload, TYPE_PARAMETERS};
use super::shape::{Form, Scalar, Shape};
use super::term::{Call, Kind, Term, Variables};
use super::types::{Inference, Type};
use crate::cel::Environment;
use crate::cel::names;
use crate::cel::syntax::operators::OPT_SELECT;
use crate::cel::syntax::{CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue};

/// The packages of qualified type names, such as `google.protobuf.Duration`.
const PACKAGES: [&str; 3] = ["google", "kubernetes", "net"];
const MAX_TYPE_PARTS: usize = 200;

const OPTIONALS_SINCE: u8 = 28;
const KEYWORD_FIELDS_SINCE: u8 = 30;
const TWO_VARIABLES_SINCE: u8 = 32;

type Checked<'e> = Result<Term<'e>, Failure>;

pub struct Checker<'e, 's> {
    scope: Scope<'s>,
    inference: Inference,
    /// What each [`Type::Object`] stands for.
    objects: Vec<Shape<'s>>,
    /// The innermost come last.
    locals: Vec<(&'e str, Type)>,
    uses_old_self: bool,
    environment: Environment,
}

impl<'e, 's> Checker<'e, 's> {
    /// The typed expression, and whether it mentions `oldSelf`.
    pub fn run(tree: &'e IdedExpr, scope: Scope<'s>) -> Result<(Term<'e>, bool), Failure> {
        let mut checker = Self::new(scope);
        let term = checker.settled(tree)?;
        Ok((term, checker.uses_old_self))
    }

    /// The typed expression, where each property of the scope's shape is a variable.
    pub fn run_among(tree: &'e IdedExpr, scope: Scope<'s>) -> Checked<'e>
    where
        's: 'e,
    {
        let mut checker = Self { environment: Environment::Admission, ..Self::new(scope) };
        for name in scope.shape.property_names() {
            let ty = checker.type_of(scope.shape.property(name).ok_or(Failure::Unsure)?);
            checker.locals.push((name, ty));
        }
        checker.settled(tree)
    }

    fn new(scope: Scope<'s>) -> Self {
        let (inference, objects, locals) = Default::default();
        Self {
            scope,
            inference,
            objects,
            locals,
            uses_old_self: false,
            environment: Environment::Crd,
        }
    }

    fn settled(&mut self, tree: &'e IdedExpr) -> Checked<'e> {
        let mut term = self.check(tree)?;
        self.settle(&mut term);
        Ok(term)
    }

    fn settle(&self, term: &mut Term) {
        term.ty = self.inference.settle(&term.ty);
        term.parts.iter_mut().for_each(|part| self.settle(part));
    }

    /// New rules may use only what the previous release could run, so that a rollback is safe.
    fn has(&self, since: u8) -> bool {
        self.scope.release.0 > since
    }

    fn require(&self, feature: &str, since: u8) -> Result<(), Failure> {
        if self.has(since) { Ok(()) } else { Err(self.too_new(feature, since)) }
    }

    fn too_new(&self, feature: &str, since: u8) -> Failure {
        faults::too_new(feature, since, self.scope.release).into()
    }

    fn check(&mut self, tree: &'e IdedExpr) -> Checked<'e> {
        let term = match &tree.expr {
            Expr::Literal(value) => leaf(literal_type(value), Kind::Literal(value)),
            Expr::Ident(name) => self.name(name.trim_start_matches('.'))?,
            Expr::Select(select) => match self.qualified_type(tree) {
                Some(term) => term?,
                None => self.select(&select.operand, &select.field, select.test)?,
            },
            Expr::Call(call) => self.call(call)?,
            Expr::List(list) => self.list(&list.elements, &list.optional_indices)?,
            Expr::Map(map) => self.map(map.entries.iter().map(|entry| &entry.expr))?,
            Expr::Comprehension(each) => self.comprehension(each)?,
            Expr::Struct(object) if !object.type_name.contains('.') => {
                return Err(faults::object_literal(&object.type_name).into());
            }
            Expr::Struct(_) | Expr::Unspecified => return Err(Failure::Unsure),
        };
        if term.ty.exceeds(&mut { MAX_TYPE_PARTS }) { Err(Failure::Unsure) } else { Ok(term) }
    }

    fn check_all(&mut self, trees: &'e [IdedExpr]) -> Result<Vec<Term<'e>>, Failure> {
        trees.iter().map(|tree| self.check(tree)).collect()
    }

    fn type_of(&mut self, shape: Shape<'s>) -> Type {
        match shape.form() {
            Some(Form::List(item)) => Type::list(self.type_of(item)),
            Some(Form::Map(value)) => Type::map(Type::String, self.type_of(value)),
            Some(Form::Object) => {
                let known = self.objects.iter().position(|object| object.is(shape));
                Type::Object(known.unwrap_or_else(|| {
                    self.objects.push(shape);
                    self.objects.len() - 1
                }))
            }
            Some(Form::Scalar(Scalar::Bool)) => Type::Bool,
            Some(Form::Scalar(Scalar::Int)) => Type::Int,
            Some(Form::Scalar(Scalar::Double)) => Type::Double,
            Some(Form::Scalar(Scalar::String)) => Type::String,
            Some(Form::Scalar(Scalar::Bytes)) => Type::Bytes,
            Some(Form::Scalar(Scalar::Duration)) => Type::Duration,
            Some(Form::Scalar(Scalar::Date | Scalar::DateTime)) => Type::Timestamp,
            Some(Form::Scalar(Scalar::IntOrString)) | None => Type::Dyn,
        }
    }

    fn local(&self, name: &str) -> Option<&Type> {
        self.locals.iter().rev().find(|(local, _)| *local == name).map(|(_, ty)| ty)
    }

    fn name(&mut self, name: &'e str) -> Checked<'e> {
        self.uses_old_self |= name == "oldSelf";
        let ty = match (self.local(name), name) {
            (Some(ty), _) => ty.clone(),
            (_, "oldSelf") if self.scope.optional_old_self => {
                Type::optional(self.type_of(self.scope.shape))
            }
            (_, "self" | "oldSelf") => self.type_of(self.scope.shape),
            _ if names::TYPES.contains(&name) => Type::Meta,
            _ => {
                let locals = self.locals.iter().map(|(local, _)| *local);
                return Err(
                    faults::unknown_name(name, locals, self.scope.shape, self.environment).into()
                );
            }
        };
        Ok(leaf(ty, Kind::Name(name)))
    }

    fn qualified_type(&self, tree: &'e IdedExpr) -> Option<Checked<'e>> {
        let mut root = tree;
        while let Expr::Select(select) = &root.expr {
            root = &select.operand;
        }
        let (Expr::Ident(package), Expr::Select(select)) = (&root.expr, &tree.expr) else {
            return None;
        };
        let is_known = ["Duration", "Timestamp"].contains(&select.field.as_str());
        (PACKAGES.contains(&package.trim_start_matches('.')) && self.local(package).is_none())
            .then(|| is_known.then(|| leaf(Type::Meta, Kind::Name(package))).ok_or(Failure::Unsure))
    }

    fn select(&mut self, operand: &'e IdedExpr, field: &'e str, is_test: bool) -> Checked<'e> {
        let operand = self.check(operand)?;
        let (ty, is_optional) = self.field_type(&operand, field)?;
        let (ty, kind) = match (is_test, is_optional) {
            (true, _) => (Type::Bool, Kind::Presence),
            (false, true) => (Type::optional(ty), Kind::Field(field)),
            (false, false) => (ty, Kind::Field(field)),
        };
        Ok(Term { ty, kind, parts: vec![operand] })
    }

    /// The type of a field, and whether what holds it is optional.
    fn field_type(&mut self, operand: &Term, field: &str) -> Result<(Type, bool), Failure> {
        let (holder, is_optional) = match self.inference.resolve(&operand.ty) {
            Type::Optional(holder) => ((*holder).clone(), true),
            holder => (holder, false),
        };
        let ty = match holder {
            Type::Map(_, value) => (*value).clone(),
            Type::Object(number) => {
                let object = self.objects[number];
                let keyword = || object.field(&names::escape(field)?);
                let found = match object.field(field) {
                    None if !field.contains("__") && keyword().is_some() => {
                        let feature = format!("a field written `{field}`, not `__{field}__`,");
                        self.require(&feature, KEYWORD_FIELDS_SINCE)?;
                        keyword()
                    }
                    found => found,
                };
                self.type_of(found.ok_or_else(|| {
                    faults::unknown_field(operand, object, field, self.environment)
                })?)
            }
            Type::Dyn | Type::Variable(_) => {
                self.inference.accepts(&Type::Dyn, &holder);
                Type::Dyn
            }
            _ => return Err(faults::no_fields(operand, &holder, field, self.environment).into()),
        };
        Ok((ty, is_optional))
    }

    fn call(&mut self, call: &'e CallExpr) -> Checked<'e> {
        let name = call.func_name.trim_start_matches('.');
        let mut parts = Vec::with_capacity(call.args.len() + 1);
        let mut qualified = None;
        match (call.target.as_deref(), call.args.as_slice()) {
            (None, [operand, field]) if name == OPT_SELECT => {
                return self.select_optional(operand, field);
            }
            (Some(list), [item, key]) if name == "sortBy" => return self.sort_by(list, item, key),
            (Some(target), _) => match self.namespaced(target, name)? {
                Some(function) => qualified = Some(function),
                None => parts.push(self.check(target)?),
            },
            (None, _) => {}
        }
        let is_method = !parts.is_empty();
        let name = qualified.unwrap_or(name);
        // Before the arguments, in which a misspelled macro leaves its variable undefined.
        if functions::overloads(name).is_empty() {
            return Err(faults::unknown_function(name).into());
        }
        parts.extend(self.check_all(&call.args)?);
        self.resolve(name, is_method, parts)
    }

    /// The function that `target.name` spells, where `target` is a namespace such as `sets`.
    fn namespaced(&self, target: &IdedExpr, name: &str) -> Result<Option<&'static str>, Failure> {
        let Expr::Ident(space) = &target.expr else { return Ok(None) };
        if space == "self" || space == "oldSelf" {
            return Ok(None);
        }
        let full = format!("{}.{name}", space.trim_start_matches('.'));
        match functions::declared(&full) {
            None if self.local(space).is_none() && faults::is_namespace(space) => {
                Err(faults::unknown_function(&full).into())
            }
            declared => Ok(declared),
        }
    }

    fn select_optional(&mut self, operand: &'e IdedExpr, field: &'e IdedExpr) -> Checked<'e> {
        self.require("`.?`", OPTIONALS_SINCE)?;
        let (operand, field) = (self.check(operand)?, self.check(field)?);
        let (ty, _) = self.field_type(&operand, field.text().ok_or(Failure::Unsure)?)?;
        let call = self.resolve(OPT_SELECT, false, vec![operand, field])?;
        Ok(Term { ty: Type::optional(ty), ..call })
    }

    fn sort_by(
        &mut self,
        list: &'e IdedExpr,
        item: &'e IdedExpr,
        key: &'e IdedExpr,
    ) -> Checked<'e> {
        let Expr::Ident(item) = &item.expr else { return Err(Failure::Unsure) };
        let list = self.check(list)?;
        let (item_type, _) = self.loop_types(&list, false)?;
        self.locals.push((item, item_type));
        let key = self.check(key)?;
        self.locals.pop();
        let keys = Term { ty: Type::list(key.ty.clone()), kind: Kind::List(&[]), parts: vec![key] };
        let mut sorted = self.resolve("@sortBy", true, vec![list, keys])?;
        let keys = sorted.parts.pop();
        sorted.parts.extend(keys.into_iter().flat_map(|keys| keys.parts));
        Ok(Term { kind: Kind::SortBy(item), ..sorted })
    }

    fn resolve(&mut self, name: &'e str, is_method: bool, parts: Vec<Term<'e>>) -> Checked<'e> {
        let overloads = functions::overloads(name);
        let (mut result, mut formulas) = (None, Vec::new());
        for overload in overloads {
            if self.has(overload.since)
                && let Some(ty) = self.apply(overload, is_method, &parts)
            {
                formulas.push(overload.formula);
                let agrees = result.as_ref().is_none_or(|earlier| *earlier == ty);
                result = Some(if agrees { ty } else { Type::Dyn });
            }
        }
        if let Some(ty) = result {
            return Ok(Term { ty, kind: Kind::Call(Call { name, is_method, formulas }), parts });
        }
        let types: Vec<_> = parts.iter().map(|part| self.inference.settle(&part.ty)).collect();
        Err(match overloads.iter().find(|later| self.apply(later, is_method, &parts).is_some()) {
            Some(later) => self.too_new(&faults::function_in_words(name), later.since),
            None => faults::no_overload(name, is_method, &types, self.environment).into(),
        })
    }

    /// The result of an overload, if it takes these operands.
    fn apply(&mut self, overload: &Overload, is_method: bool, parts: &[Term]) -> Option<Type> {
        if overload.is_method != is_method || overload.parameters.len() != parts.len() {
            return None;
        }
        let first = self.inference.fresh(TYPE_PARAMETERS);
        let instance = |ty: &Type| ty.substitute(&|number| Type::Variable(first + number));
        let pairs = parts.iter().map(|part| &part.ty).zip(overload.parameters.iter().map(instance));
        self.inference
            .accepts_all(pairs)
            .then(|| self.inference.resolve(&instance(&overload.result)))
    }

    fn list(&mut self, items: &'e [IdedExpr], optional: &'e [usize]) -> Checked<'e> {
        let parts = self.check_all(items)?;
        let ty = Type::list(self.common_type(parts.iter().enumerate(), optional)?);
        Ok(Term { ty, kind: Kind::List(optional), parts })
    }

    fn map(&mut self, entries: impl Iterator<Item = &'e EntryExpr>) -> Checked<'e> {
        let (mut parts, mut optional) = (Vec::new(), Vec::new());
        for entry in entries {
            let EntryExpr::MapEntry(entry) = entry else { return Err(Failure::Unsure) };
            optional.extend(entry.optional.then_some(parts.len() + 1));
            parts.extend([self.check(&entry.key)?, self.check(&entry.value)?]);
        }
        let key = self.common_type(parts.iter().enumerate().step_by(2), &optional)?;
        let value = self.common_type(parts.iter().enumerate().skip(1).step_by(2), &optional)?;
        Ok(Term { ty: Type::map(key, value), kind: Kind::Map(optional), parts })
    }

    /// Mixed types make `dyn` here. They are refused later, outside the arguments of `format`.
    fn common_type<'t>(
        &mut self,
        items: impl Iterator<Item = (usize, &'t Term<'t>)>,
        optional: &[usize],
    ) -> Result<Type, Failure> {
        let mut common: Option<Type> = None;
        for (position, item) in items {
            let ty = match (&item.ty, optional.binary_search(&position).is_ok()) {
                (ty, false) => ty,
                (Type::Optional(ty), true) => ty,
                (Type::Dyn | Type::Variable(_), true) => return Err(Failure::Unsure),
                (ty, true) => return Err(faults::not_optional(ty).into()),
            };
            common = Some(match common {
                None => ty.clone(),
                Some(common) if self.inference.accepts(&common, ty) => common.most_general(ty),
                Some(_) => Type::Dyn,
            });
        }
        Ok(common.unwrap_or_else(|| Type::Variable(self.inference.fresh(1))))
    }

    /// The types of a loop's first and second variable.
    fn loop_types(&mut self, range: &Term, has_second: bool) -> Result<(Type, Type), Failure> {
        Ok(match self.inference.resolve(&range.ty) {
            Type::List(item) if has_second => (Type::Int, (*item).clone()),
            Type::List(item) => ((*item).clone(), Type::Dyn),
            Type::Map(key, value) => ((*key).clone(), (*value).clone()),
            open @ (Type::Dyn | Type::Variable(_)) => {
                self.inference.accepts(&Type::Dyn, &open);
                (Type::Dyn, Type::Dyn)
            }
            other => return Err(faults::not_a_range(range, &other, self.environment).into()),
        })
    }

    fn comprehension(&mut self, each: &'e ComprehensionExpr) -> Checked<'e> {
        let second = each.iter_var2.as_deref();
        if second.is_some() {
            self.require("a loop with two variables", TWO_VARIABLES_SINCE)?;
        }
        let (range, start) = (self.check(&each.iter_range)?, self.check(&each.accu_init)?);
        let (first_type, second_type) = self.loop_types(&range, second.is_some())?;
        let outer = self.locals.len();
        self.locals.extend([(&*each.accu_var, start.ty.clone()), (&*each.iter_var, first_type)]);
        self.locals.extend(second.map(|name| (name, second_type)));
        let (condition, step) = (self.check(&each.loop_cond)?, self.check(&each.loop_step)?);
        if !self.inference.accepts(&start.ty, &step.ty) {
            return Err(Failure::Unsure);
        }
        self.locals.truncate(outer + 1);
        let result = self.check(&each.result)?;
        self.locals.truncate(outer);
        Ok(Term {
            ty: self.inference.resolve(&result.ty),
            kind: Kind::Loop(Variables {
                first: &each.iter_var,
                second,
                accumulator: &each.accu_var,
            }),
            parts: vec![range, start, condition, step, result],
        })
    }
}

fn leaf(ty: Type, kind: Kind) -> Term {
    Term { ty, kind, parts: Vec::new() }
}

fn literal_type(value: &LiteralValue) -> Type {
    match value {
        LiteralValue::Boolean(_) => Type::Bool,
        LiteralValue::Bytes(_) => Type::Bytes,
        LiteralValue::Double(_) => Type::Double,
        LiteralValue::Int(_) => Type::Int,
        LiteralValue::Null => Type::Null,
        LiteralValue::String(_) => Type::String,
        LiteralValue::UInt(_) => Type::Uint,
    }
}
