//! Running a template.
//!
//! Upstream: src/text/template/exec.go in Go.

use std::sync::Arc;

use super::parse::{Block, Operand, Pipeline, Statement, Term};
use super::{Absent, Budget, Origin, Stop, Template, Value, functions};

/// What is printed for an unknown value. YAML reads it as a plain string.
pub const UNKNOWN: &str = "…";
pub(super) const MAX_TEXT_BYTES: usize = 1 << 20;
const STEP: usize = 32;

/// The option `missingkey`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingKey {
    Invalid,
    Zero,
    Error,
}

#[derive(Debug, Default)]
pub struct Output {
    pub text: String,
    /// Where the text is written, if it is one string of the data and nothing more.
    pub origin: Option<Origin>,
    /// Whether [`UNKNOWN`] stands for a part of it.
    pub has_unknown: bool,
    /// The keys for which Go prints `<no value>`. [`UNKNOWN`] stands for them too.
    pub missing: Vec<Arc<Absent>>,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

struct Run<'a> {
    missing_key: MissingKey,
    budget: &'a mut Budget,
    variables: Vec<(&'a str, Value)>,
    output: Output,
}

impl Output {
    pub fn write(
        &mut self,
        text: &str,
        origin: Option<&Origin>,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        if self.text.len() + text.len() > MAX_TEXT_BYTES {
            return Err(Stop::Unsupported);
        }
        if self.text.is_empty() {
            self.origin = origin.cloned();
        } else if !text.is_empty() {
            self.origin = None;
        }
        self.text.push_str(text);
        budget.spend(STEP + text.len())
    }

    pub fn print(&mut self, value: &Value, budget: &mut Budget) -> Result<(), Stop> {
        match value {
            Value::Str(text, origin) => self.write(text, origin.as_ref(), budget),
            Value::Nil => self.write("<no value>", None, budget),
            Value::Missing(absent) => {
                if !self.missing.iter().any(|known| known.key == absent.key) {
                    self.missing.push(absent.clone());
                }
                self.print(&Value::Unknown, budget)
            }
            other => {
                other.pay(budget)?;
                self.has_unknown |= other.holds_unknown();
                self.write(&other.to_string(), None, budget)
            }
        }
    }
}

impl Template {
    pub fn execute(
        &self,
        data: &Value,
        missing_key: MissingKey,
        budget: &mut Budget,
    ) -> Result<Output, Stop> {
        let variables = vec![("", data.clone())];
        let mut run = Run { missing_key, budget, variables, output: Output::default() };
        run.statements(&self.body, data)?;
        Ok(run.output)
    }
}

impl<'a> Run<'a> {
    fn statements(&mut self, body: &'a [Statement], dot: &Value) -> Result<Flow, Stop> {
        for statement in body {
            let outer = self.variables.len();
            let flow = match statement {
                Statement::Text(text) => {
                    self.output.write(text, None, self.budget)?;
                    continue;
                }
                Statement::Print(pipeline) => {
                    let value = self.pipeline(pipeline, dot)?;
                    if pipeline.variables.is_empty() {
                        self.output.print(&value, self.budget)?;
                    }
                    continue;
                }
                Statement::If(block) | Statement::With(block) => {
                    let value = self.pipeline(&block.head, dot)?;
                    let inner = if matches!(statement, Statement::With(_)) { &value } else { dot };
                    if value.truth().ok_or(Stop::Unknown)? {
                        self.statements(&block.body, inner)?
                    } else {
                        self.statements(&block.otherwise, dot)?
                    }
                }
                Statement::Range(block) => self.range(block, dot)?,
                Statement::Break => Flow::Break,
                Statement::Continue => Flow::Continue,
            };
            self.variables.truncate(outer);
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn range(&mut self, block: &'a Block, dot: &Value) -> Result<Flow, Stop> {
        let entries: Vec<(Value, Value)> = match self.commands(&block.head, dot)? {
            Value::List(items) => (0..).map(Value::Int).zip(items.iter().cloned()).collect(),
            Value::Map(map) if map.is_open => return Err(Stop::Unknown),
            Value::Map(map) => map
                .entries
                .iter()
                .map(|(key, value)| (key.as_str().into(), value.clone()))
                .collect(),
            Value::Nil | Value::Missing(_) => Vec::new(),
            Value::Unknown => return Err(Stop::Unknown),
            Value::Str(..) => {
                return Err(Stop::Failed("`range` cannot go through a string".into()));
            }
            _ => return Err(Stop::Unsupported),
        };
        self.budget.spend(STEP * entries.len())?;
        if entries.is_empty() {
            self.bind(&block.head, &[Value::Nil, Value::Nil])?;
            return self.statements(&block.otherwise, dot);
        }
        let outer = self.variables.len();
        for (key, item) in entries {
            self.variables.truncate(outer);
            self.bind(&block.head, &[key, item.clone()])?;
            if self.statements(&block.body, &item)? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Next)
    }

    /// The last variable takes the last value.
    fn bind(&mut self, pipeline: &'a Pipeline, values: &[Value]) -> Result<(), Stop> {
        for (name, value) in pipeline.variables.iter().rev().zip(values.iter().rev()) {
            if pipeline.assigns {
                *self.variable(name)? = value.clone();
            } else {
                self.variables.push((name, value.clone()));
            }
        }
        Ok(())
    }

    fn variable(&mut self, name: &str) -> Result<&mut Value, Stop> {
        self.budget.spend(self.variables.len())?;
        let found = self.variables.iter_mut().rev().find(|(known, _)| *known == name);
        let undefined = || Stop::Failed(format!("the variable `${name}` is not defined"));
        found.map(|(_, value)| value).ok_or_else(undefined)
    }

    fn pipeline(&mut self, pipeline: &'a Pipeline, dot: &Value) -> Result<Value, Stop> {
        let value = self.commands(pipeline, dot)?;
        self.bind(pipeline, std::slice::from_ref(&value))?;
        Ok(value)
    }

    fn commands(&mut self, pipeline: &'a Pipeline, dot: &Value) -> Result<Value, Stop> {
        let mut piped = None;
        for command in &pipeline.commands {
            piped = Some(match command.as_slice() {
                [Operand { term: Term::Function(name), keys }, arguments @ ..]
                    if keys.is_empty() =>
                {
                    self.call(name, arguments, piped, dot)?
                }
                [only] if piped.is_none() => self.operand(only, dot)?,
                _ => return Err(Stop::Unsupported),
            });
        }
        piped.ok_or(Stop::Unsupported)
    }

    fn call(
        &mut self,
        name: &str,
        operands: &'a [Operand],
        piped: Option<Value>,
        dot: &Value,
    ) -> Result<Value, Stop> {
        let stops_at = match name {
            "and" => Some(false),
            "or" => Some(true),
            _ => None,
        };
        let mut arguments = Vec::new();
        for operand in operands {
            let value = self.operand(operand, dot)?;
            if stops_at.is_some() && value.truth().is_none() {
                return Ok(Value::Unknown);
            }
            if stops_at.is_some() && value.truth() == stops_at {
                return Ok(value);
            }
            arguments.push(value);
        }
        arguments.extend(piped);
        if stops_at.is_some() {
            return arguments.pop().ok_or(Stop::Unsupported);
        }
        functions::call(name, &arguments, self.budget)
    }

    fn operand(&mut self, operand: &'a Operand, dot: &Value) -> Result<Value, Stop> {
        self.budget.spend(STEP * (1 + operand.keys.len()))?;
        let start = match &operand.term {
            Term::Dot => dot.clone(),
            Term::Variable(name) => self.variable(name)?.clone(),
            Term::Function(name) => self.call(name, &[], None, dot)?,
            Term::Literal(value) => value.clone(),
            Term::Group(pipeline) => self.pipeline(pipeline, dot)?,
        };
        operand.keys.iter().try_fold(start, |value, key| self.field(value, key))
    }

    fn field(&self, value: Value, key: &str) -> Result<Value, Stop> {
        match (value, self.missing_key) {
            (Value::Map(map), missing_key) => {
                if let Some(found) = map.get(key) {
                    return Ok(found.clone());
                }
                let absent = Arc::new(Absent { key: key.into(), map });
                match missing_key {
                    MissingKey::Error => Err(Stop::Missing(absent)),
                    MissingKey::Zero if absent.map.holds_strings => Ok("".into()),
                    _ => Ok(Value::Missing(absent)),
                }
            }
            (value @ Value::Unknown, _) | (value @ Value::Missing(_), MissingKey::Invalid) => {
                Ok(value)
            }
            (Value::Nil | Value::Missing(_), _) => Err(Stop::Unsupported),
            _ => Err(Stop::Failed(format!("`.{key}` is asked of a value that is no map"))),
        }
    }
}
