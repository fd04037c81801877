//! `replicas`.
//!
//! Upstream: api/internal/builtins/ReplicaCountTransformer.go.

use std::sync::Arc;

use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::field_spec::FieldSpec;
use crate::deploy::kustomize::build::model::id::Id;
use crate::deploy::kustomize::build::model::objects::Objects;
use crate::deploy::kustomize::build::read::settings::{field, string_of};
use crate::finding::{Finding, Rule};
use crate::text::{code, listed, nearest};
use crate::tree::{New, Node, Value};

impl Layer<'_> {
    pub fn set_replicas(&mut self, entry: Node, specs: &[Arc<FieldSpec>]) {
        let name = string_of(entry, "name");
        let count =
            field(entry, "count").map_or(New::Supplied(Value::Int(0), entry.spot()), New::Copy);
        let mut is_used = false;
        for spec in specs {
            let is_it = |id: &Id| id.name == name && spec.gvk.selects(&id.gvk);
            for index in self.objects.find(&name, "", |object| object.ids().any(is_it)) {
                is_used = true;
                self.change(index, |object| {
                    spec.find_scalars(object, entry)?
                        .into_iter()
                        .for_each(|id| object.edit().set(id, count));
                    Ok(())
                });
            }
        }
        if !is_used {
            self.report_absent(|objects| no_workload(entry, specs, objects));
        }
    }
}

fn no_workload(entry: Node, specs: &[Arc<FieldSpec>], objects: &Objects) -> Finding {
    let name = string_of(entry, "name");
    let workloads = specs.iter().flat_map(|spec| objects.find("", &spec.gvk.kind, |_| true));
    let help = match nearest(&name, workloads.map(|index| objects[index].id.name.as_str())) {
        Some(near) => format!("did you mean {}?", code(near.word)),
        None => format!(
            "name a {}, or remove this entry",
            listed(specs.iter().map(|it| it.gvk.kind.clone()), "or")
        ),
    };
    let message = format!("no workload with replicas is named {}", code(&name));
    Finding::error(Rule::UndefinedName, field(entry, "name").unwrap_or(entry), message).help(help)
}
