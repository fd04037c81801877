//! The variables of a rule, and their substitution for `{{ … }}`.
//!
//! Upstream: pkg/engine/context/context.go and pkg/engine/variables/vars.go.

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::Regex;

use super::value::{Budget, Data, Eval, Fields, Stop, Value};
use super::{images, jmespath};
use crate::apiserver::admission::review::Review;
use crate::finding::Gap;
use crate::tree::Node;

/// Variables that are built from variables may nest no deeper, which bounds the stack.
const MAX_HEIGHT: u16 = 500;

/// The innermost `{{ … }}`, and the character before it, which escapes it if it is a backslash.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[^\\])(\{\{((?:\{[^{}]*\}|[^{}])*)\}\})").expect("the pattern is valid")
});

/// One request. Its variables are made when a rule first needs them.
pub struct Request<'a> {
    pub review: &'a Review<'a>,
    variables: OnceCell<Value>,
}

#[derive(Clone)]
pub struct Context<'a> {
    pub review: &'a Review<'a>,
    pub budget: Budget<'a>,
    /// A map.
    variables: Value,
}

impl<'a> Request<'a> {
    pub fn new(review: &'a Review<'a>) -> Self {
        Self { review, variables: OnceCell::new() }
    }

    pub fn context(&self) -> Context<'a> {
        let variables = self.variables.get_or_init(|| self.read()).clone();
        Context { review: self.review, budget: Budget(self.review.work), variables }
    }

    fn read(&self) -> Value {
        let review = self.review;
        let read =
            |node: Node, is_judged| Value::read(node, is_judged, &|opaque| review.gap_of(opaque));
        let identity = || Value::stopped(Stop::Unknown(Gap::Identity));
        let object = read(review.object, true);
        let pod = review
            .kind
            .pod_path()
            .and_then(|path| path.iter().try_fold(&object, |map, key| map.get(key)));
        let images = pod.and_then(|pod| pod.get("spec")).map(images::of_pod);
        let mut request = read(review.request(), false).fields().cloned().unwrap_or_default();
        request.extend([
            ("object".into(), object),
            ("oldObject".into(), review.old.map_or(Value::NULL, |old| read(old, false))),
            ("uid".into(), Value::stopped(Stop::Unknown(Gap::ServerValue))),
            ("roles".into(), identity()),
            ("clusterRoles".into(), identity()),
        ]);
        let mut variables = Fields::from([
            ("request".into(), request.into()),
            ("serviceAccountName".into(), identity()),
            ("serviceAccountNamespace".into(), identity()),
        ]);
        variables.extend(images.map(|images| ("images".into(), images)));
        variables.into()
    }
}

impl Context<'_> {
    pub fn query(&self, query: &str) -> Eval {
        jmespath::search(query, &self.variables, self.budget)
    }

    pub fn object(&self) -> &Value {
        self.variables
            .get("request")
            .and_then(|request| request.get("object"))
            .unwrap_or(&self.variables)
    }

    /// A dotted name is a variable within a map.
    pub fn bind(&mut self, name: &str, value: Value) {
        let steps: Vec<_> = name.splitn(8, '.').collect();
        let is_affordable =
            self.budget.spend(8 * self.variables.fields().map_or(0, Fields::len)).is_ok();
        if is_affordable {
            let value = if value.height > MAX_HEIGHT {
                Value::stopped(Stop::Unknown(Gap::TooLong))
            } else {
                value
            };
            self.variables = with(Some(&self.variables), &steps, value);
        }
    }

    /// Adds the entries of a rule's `context`. What stops one counts only where it is read.
    pub fn load(&mut self, entries: &[Value]) {
        for entry in entries {
            let value = match (entry.get("variable"), entry.get("configMap")) {
                (Some(variable), _) => self.variable(variable),
                (_, Some(reference)) => self.config_map(reference),
                _ if entry.get("imageRegistry").is_some() => Err(Stop::Unknown(Gap::Registry)),
                _ => Err(Stop::Unknown(Gap::LiveObject)),
            };
            self.bind(
                entry.text("name"),
                value.unwrap_or_else(|stop| match stop {
                    Stop::NotFound(_) => {
                        Value::stopped(Stop::Error("a variable reads a field that is not set"))
                    }
                    stop => Value::stopped(stop),
                }),
            );
        }
    }

    /// Upstream: pkg/engine/context/loaders/variable.go.
    fn variable(&self, variable: &Value) -> Eval {
        let part = |key| variable.get(key).map(|part| self.substitute(part)).transpose();
        let query = part("jmesPath")?.map(|query| query.to_text(self.budget)).transpose()?;
        let found = match (query, part("value")?) {
            (Some(query), value) => {
                jmespath::search(&query, value.as_ref().unwrap_or(&self.variables), self.budget)
            }
            (None, value) => Ok(value.unwrap_or(Value::NULL)),
        };
        match (found, part("default")?) {
            (Ok(value), _) if !value.is_null() => Ok(value),
            (Err(unknown @ Stop::Unknown(_)), _) => Err(unknown),
            (_, Some(default)) => Ok(default),
            (found, None) => found.and(Err(Stop::Error("a variable has no value"))),
        }
    }

    fn config_map(&self, reference: &Value) -> Eval {
        let reference = self.substitute(reference)?;
        let namespace =
            Some(reference.text("namespace")).filter(|it| !it.is_empty()).unwrap_or("default");
        let found = self.review.policies.config_map(namespace, reference.text("name"));
        found.map(Value::of).ok_or(Stop::Unknown(Gap::Parameters))
    }

    /// Fills in the variables of every key and string. A string that is one variable takes its type.
    pub fn substitute(&self, template: &Value) -> Eval {
        self.budget.spend(4)?;
        if !template.has_variables {
            return Ok(template.clone());
        }
        Ok(match template.data()? {
            Data::Str(text) if text.contains("{{") || text.contains("$(") => {
                self.substitute_in(text)?
            }
            Data::List(items) => {
                items.iter().map(|item| self.substitute(item)).collect::<Eval<Vec<_>>>()?.into()
            }
            Data::Map(fields) => {
                let mut filled = Fields::new();
                for (key, value) in fields.iter() {
                    let key = if key.contains("{{") {
                        self.substitute_in(key)?.to_text(self.budget)?
                    } else {
                        key.clone()
                    };
                    filled.insert(key, self.substitute(value)?);
                }
                filled.into()
            }
            _ => template.clone(),
        })
    }

    pub fn substitute_in(&self, text: &str) -> Eval {
        // Most are one plain variable, which needs no search.
        if let Some(query) = text.strip_prefix("{{").and_then(|it| it.strip_suffix("}}"))
            && !query.contains(['{', '}', '$', '\\'])
            && !query.trim().starts_with(['-', '@'])
        {
            return self.query(query);
        }
        // A reference such as `$(./../name)` reads another part of the pattern.
        if text.replace("\\$(", "").contains("$(") {
            return Err(Stop::Unknown(Gap::Unsupported));
        }
        let mut text = text.replace("\\$(", "$(");
        while let Some((whole, query)) =
            VARIABLE.captures(&text).and_then(|it| it.get(1).zip(it.get(2)))
        {
            let (query, is_shallow) = query
                .as_str()
                .trim()
                .strip_prefix('-')
                .map_or((query.as_str(), false), |it| (it, true));
            if query.trim() == "@" {
                return Err(Stop::Unknown(Gap::Unsupported));
            }
            let value = self.query(query)?;
            if whole.len() == text.len() {
                return Ok(value);
            }
            let filling = value.to_text(self.budget)?;
            self.budget.spend(text.len() + filling.len())?;
            let filling =
                if is_shallow { filling.replace("{{", "\\{{") } else { filling.to_string() };
            text.replace_range(whole.range(), &filling);
        }
        Ok(text.replace("\\{{", "{{").as_str().into())
    }
}

fn with(map: Option<&Value>, path: &[&str], value: Value) -> Value {
    let Some((key, rest)) = path.split_first() else { return value };
    let mut fields = map.and_then(Value::fields).cloned().unwrap_or_default();
    fields.insert((*key).into(), with(fields.get(*key), rest, value));
    fields.into()
}
