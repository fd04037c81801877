//! `vars`, which are declared in any layer and filled in when the build is finished.
//!
//! Upstream: api/internal/accumulator/resaccumulator.go, api/filters/refvar/.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::limits::MAX_BYTES;
use crate::deploy::kustomize::build::model::configuration::Table;
use crate::deploy::kustomize::build::model::field_path::{lookup, steps};
use crate::deploy::kustomize::build::model::id::{Gvk, Id, or};
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::read::scalars::{is_scalar, text};
use crate::deploy::kustomize::build::read::settings::{field, items, setting, string, string_of};
use crate::deploy::kustomize::build::{Step, failure};
use crate::finding::{Finding, Location, Rule};
use crate::text::code;
use crate::tree::{Document, Edit, New, Node, NodeId, Value};

pub type Vars = BTreeMap<Arc<str>, Arc<Var>>;
/// `None` for a value that is not known.
type Values<'a> = HashMap<&'a str, Option<Document>>;

pub struct Var {
    name: Arc<str>,
    path: Vec<String>,
    location: Location,
}

impl Layer<'_> {
    pub fn declare_vars(&mut self, settings: Node) {
        for entry in items(settings, "vars") {
            let result = self.declare_var(entry);
            self.report(result);
        }
    }

    fn declare_var(&mut self, entry: Node) -> Step {
        let name: Arc<str> = string_of(entry, "name").into();
        let path =
            field(entry, "fieldref").map(|it| string_of(it, "fieldPath")).unwrap_or_default();
        let path = steps(or(&path, "metadata.name"), entry)?
            .iter()
            .flat_map(|step| without_index(step))
            .collect();
        let reference = field(entry, "objref");
        let mut wanted = reference.map(Id::read).unwrap_or_default();
        if let Some(api_version) = reference.and_then(|it| setting(it, "apiVersion")) {
            let Gvk { group, version, .. } = Gvk::new(&string(api_version), "");
            (wanted.gvk.group, wanted.gvk.version) =
                (or(&group, &wanted.gvk.group).into(), version);
        }
        let is_it = |id: &Id| {
            id.gvk == wanted.gvk
                && id.name == wanted.name
                && (wanted.namespace.is_empty() || wanted.namespace == id.effective_namespace())
        };
        let location = Location::of_value(field(entry, "name").unwrap_or(entry));
        match self.objects.find(&wanted.name, "", |object| object.ids().any(is_it))[..] {
            [] => {}
            [index] => drop(self.objects.update(index, |object| object.vars.push(name.clone()))),
            _ => {
                return Err(failure(
                    location,
                    format!("more than one object has been {wanted}"),
                    "add a `namespace` to `objref`",
                )
                .into());
            }
        }
        self.add_var(Arc::new(Var { name, path, location }));
        Ok(())
    }

    pub fn add_var(&mut self, var: Arc<Var>) {
        if let Some(first) = self.vars.insert(var.name.clone(), var.clone()) {
            let message = format!("the var {} is declared twice in one build", code(&var.name));
            let finding = failure(
                var.location.clone(),
                message,
                "rename one, or include its kustomization once",
            );
            self.notes
                .findings
                .push(finding.related(first.location.clone(), "it is first declared here"));
        }
    }

    pub fn resolve_vars(&mut self) {
        let vars = std::mem::take(&mut self.vars);
        if vars.is_empty() {
            return;
        }
        let mut holders = HashMap::default();
        for index in self.objects.indexes().into_iter().rev() {
            holders.extend(self.objects[index].vars.iter().map(|name| (name.clone(), index)));
        }
        let mut values = Values::default();
        for (name, var) in &vars {
            let holder = holders.get(name).map(|index| &self.objects[*index]);
            let value =
                holder.and_then(|object| lookup(object.root(), &var.path)).map(Node::to_document);
            let problem = match holder {
                None if !self.is_open => Some((
                    "names no object",
                    "correct `objref`; its apiVersion, kind and name must all fit",
                )),
                Some(object) if value.is_none() && !object.is_uncertain => {
                    Some(("names a field that its object lacks", "correct `fieldref`"))
                }
                _ => None,
            };
            if let Some((problem, help)) = problem {
                self.notes.findings.push(failure(
                    var.location.clone(),
                    format!("the var {} {problem}", code(name)),
                    help,
                ));
            }
            values.insert(name, value.filter(|value| !value.root().is_opaque()));
        }
        let configuration = self.configuration.clone();
        self.change_all(|object| {
            for spec in configuration.table(Table::VarReference) {
                spec.find(object, None)?
                    .into_iter()
                    .try_for_each(|id| fill(object, id, &values))?;
            }
            Ok(())
        });
    }
}

/// A var's path may write `ports[0]` for `ports.0`.
fn without_index(step: &str) -> Vec<String> {
    match step.strip_suffix(']').and_then(|step| step.rsplit_once('[')) {
        Some((key, index)) if index.parse::<usize>().is_ok() => vec![key.into(), index.into()],
        _ => vec![step.into()],
    }
}

fn fill(object: &mut Object, id: NodeId, values: &Values) -> Step {
    let node = object.node(id);
    if let Some(item) = node.items().find(|item| item.as_str().is_none()) {
        let message = format!("{} must be a string, but is {}", item.name(), item.type_name());
        return Err(Finding::error(Rule::TypeMismatch, item, message)
            .help("put it in quotes")
            .into());
    }
    let strings = if is_scalar(node) { vec![id] } else { object.document().child_ids(id) };
    for id in strings {
        let Some(old) = object.node(id).as_str().filter(|text| text.contains('$')) else {
            continue;
        };
        let name = old.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')'));
        let whole = name.and_then(|name| values.get(name)?.as_ref()).map(Document::root);
        if let Some(value) = whole.filter(|value| is_scalar(*value) && !value.is_null()) {
            object.edit().set(id, New::Supplied(value.value(), value.spot()));
            continue;
        }
        match expanded(old, values) {
            Some(new) if new == old => {}
            Some(new) if object.document().footprint() <= MAX_BYTES => {
                object.edit().retype(id, Value::Str(&new))
            }
            _ => object.edit().apply(vec![Edit::MarkOpaque(id)]),
        }
    }
    Ok(())
}

/// `$$` stands for `$`, and a name that is no var's stays. `None` if a value is not known.
fn expanded(mut rest: &str, values: &Values) -> Option<String> {
    let mut new = String::new();
    while new.len() <= MAX_BYTES
        && let Some((before, after)) = rest.split_once('$')
    {
        new += before;
        let Some((name, after)) = after.strip_prefix('(').and_then(|it| it.split_once(')')) else {
            new.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        match values.get(name).map(|value| value.as_ref().map(Document::root)) {
            Some(None) => return None,
            Some(Some(value)) if is_scalar(value) => new += &text(value),
            _ => new += &format!("$({name})"),
        }
        rest = after;
    }
    Some(new + rest)
}
