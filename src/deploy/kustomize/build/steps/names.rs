//! `namePrefix` and `nameSuffix`. References follow when the build is finished.
//!
//! Upstream: api/internal/builtins/PrefixTransformer.go, and SuffixTransformer.go.

use std::sync::Arc;

use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::field_spec::FieldSpec;
use crate::deploy::kustomize::build::model::id::Gvk;
use crate::deploy::kustomize::build::read::scalars::text;
use crate::deploy::kustomize::build::read::settings::string;
use crate::tree::{New, Node, Value};

#[derive(Clone, Copy)]
pub enum Affix {
    Prefix,
    Suffix,
}

/// Their names are dictated.
fn keeps_its_name(gvk: &Gvk) -> bool {
    matches!(
        (&*gvk.group, &*gvk.kind),
        (_, "CustomResourceDefinition" | "Namespace") | ("apiregistration.k8s.io", "APIService")
    )
}

impl Layer<'_> {
    pub fn add_affix(&mut self, affix: Affix, setting: Node, specs: &[Arc<FieldSpec>]) {
        let added: Arc<str> = string(setting).into();
        self.change_all(|object| {
            let first = object.first_id().clone();
            if keeps_its_name(&first.gvk) {
                return Ok(());
            }
            for spec in specs.iter().filter(|spec| spec.gvk.selects(&first.gvk)) {
                if spec.path == "metadata/name" {
                    object.remember_id();
                    match affix {
                        Affix::Prefix => object.prefixes.push(added.clone()),
                        Affix::Suffix => object.suffixes.push(added.clone()),
                    }
                }
                for id in spec.find_scalars(object, setting)? {
                    let name = match affix {
                        Affix::Prefix => format!("{added}{}", text(object.node(id))),
                        Affix::Suffix => format!("{}{added}", text(object.node(id))),
                    };
                    object.edit().set(id, New::Supplied(Value::Str(&name), setting.spot()));
                }
            }
            Ok(())
        });
    }
}
