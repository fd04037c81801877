//! Fields that name an object follow it to its new name.
//!
//! Upstream: api/filters/nameref/nameref.go.

use std::sync::Arc;

use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::field_spec::FieldSpec;
use crate::deploy::kustomize::build::model::id::Gvk;
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::model::objects::Objects;
use crate::deploy::kustomize::build::read::scalars::{text, text_at};
use crate::deploy::kustomize::build::{Step, failure, lacking};
use crate::tree::{New, Node, NodeId, Value};

/// One field of one object, and the kind that it names.
struct Reference<'a> {
    objects: &'a Objects,
    referrer: &'a Object,
    kind: &'a Gvk,
    spec: &'a FieldSpec,
}

impl Layer<'_> {
    pub fn follow_names(&mut self) {
        let configuration = self.configuration.clone();
        for index in self.objects.indexes() {
            let references = configuration.references_in(&self.objects[index].first_id().gvk);
            if references.is_empty() {
                continue;
            }
            let mut object = self.objects[index].clone();
            let result = check_subjects(&object).and_then(|()| {
                references
                    .into_iter()
                    .try_for_each(|(kind, spec)| follow(&mut object, kind, spec, &self.objects))
            });
            self.change(index, |own| {
                *own = object;
                result
            });
        }
    }
}

/// Kustomize reads a RoleBinding's subjects to learn which namespaces it sees.
fn check_subjects(object: &Object) -> Step {
    let subjects = object.root().get("subjects").into_iter().flat_map(Node::items);
    let accounts = subjects.filter(|it| it.str_at(&["kind"]) == Some("ServiceAccount"));
    match accounts.filter_map(|it| it.get("namespace")).find(|it| it.as_str().is_none()) {
        Some(namespace) if object.id.gvk.kind == "RoleBinding" => {
            let message = format!(
                "a subject's `namespace` must be a string, but is {}",
                namespace.type_name()
            );
            Err(failure(namespace, message, "write the namespace's name, or remove the key").into())
        }
        _ => Ok(()),
    }
}

fn follow(object: &mut Object, kind: &Gvk, spec: &FieldSpec, objects: &Objects) -> Step {
    for found in spec.find_in_any(object, None)? {
        let is_list = object.node(found).is_list();
        for id in if is_list { object.document().child_ids(found) } else { vec![found] } {
            if let Some(named) =
                (Reference { objects, referrer: object, kind, spec }).named(object.node(id))?
            {
                rewrite(object, id, &objects[named]);
            }
        }
    }
    Ok(())
}

/// The new name lies where the object got it.
fn rewrite(object: &mut Object, id: NodeId, named: &Object) {
    let new = |key| {
        named.root().at(&["metadata", key]).filter(|it| !it.is_null() && !text(*it).is_empty())
    };
    if !object.node(id).is_map() {
        if let Some(name) = new("name").filter(|name| text(*name) != text(object.node(id))) {
            object.edit().set(id, New::Supplied(Value::Str(&text(name)), name.spot()));
        }
        return;
    }
    for key in ["name", "namespace"] {
        if let Some(value) =
            new(key).filter(|value| text(*value) != text_at(object.node(id), &[key]))
        {
            object.edit().set_field(id, key, New::Supplied(Value::Str(&text(value)), value.spot()));
        }
    }
}

impl Reference<'_> {
    fn named(&self, node: Node) -> Step<Option<usize>> {
        let name = match node.value() {
            Value::Null => return Ok(None),
            Value::List => return Err(self.spec.mismatch(node, "a name or a map").into()),
            Value::Map => {
                text(node.get("name").ok_or_else(|| lacking(node, "name", "the reference"))?)
            }
            _ => text(node),
        };
        let mut found = self.objects.find(&name, "", |object| self.may_name(object, &name));
        if let Some(namespace) = node.get("namespace") {
            self.keep_in_namespace(&mut found, &text(namespace));
        }
        // Among namesakes, the one that has had the same prefixes and suffixes is meant.
        for comparison in [ends_alike_or_is_empty, ends_alike] {
            if found.len() > 1 {
                let is_alike = |it: &Object| {
                    comparison(&it.prefixes, &self.referrer.prefixes)
                        && comparison(&it.suffixes, &self.referrer.suffixes)
                };
                found.retain(|index| is_alike(&self.objects[*index]));
            }
        }
        let Some(first) = found.first().map(|index| &self.objects[*index]) else { return Ok(None) };
        let differs = |it: &&Object| {
            it.id.name != first.id.name || node.is_map() && it.id.namespace != first.id.namespace
        };
        let Some(other) = found.iter().map(|index| &self.objects[*index]).find(differs) else {
            return Ok(Some(found[0]));
        };
        let message = format!("this may name {} or {}", first.id, other.id);
        let finding = failure(
            node,
            message,
            "give the two different names from the start, or give the reference a namespace",
        );
        Err(finding
            .related(first.place(), "one is here")
            .related(other.place(), "the other is here")
            .into())
    }

    fn may_name(&self, object: &Object, name: &str) -> bool {
        let has_been = |kind: &Gvk| object.former_ids.iter().any(|id| kind.selects(&id.gvk));
        object.former_ids.iter().any(|id| id.name == name)
            && has_been(self.kind)
            && self.role().is_none_or(|role| has_been(&role))
            && self.sees(object)
    }

    /// The kind that a binding's `roleRef` states.
    fn role(&self) -> Option<Gvk> {
        if !self.spec.path.ends_with("roleRef/name") {
            return None;
        }
        let role = self.referrer.root().get("roleRef")?;
        Some(Gvk {
            group: text(role.get("apiGroup")?).into(),
            version: String::new(),
            kind: text(role.get("kind")?).into(),
        })
    }

    /// A namespaced object sees its own namespace, and a RoleBinding those of its subjects too.
    fn sees(&self, object: &Object) -> bool {
        let (own, other) = (&self.referrer.id, &object.id);
        own.is_cluster_scoped
            || other.is_cluster_scoped
            || own.effective_namespace() == other.effective_namespace()
            || other.gvk.kind == "ServiceAccount" && self.has_subject_in(object)
    }

    /// A namespace means the one that objects started in, if any that the referrer sees did.
    fn keep_in_namespace(&self, found: &mut Vec<usize>, namespace: &str) {
        let started_there = |object: &Object| object.first_id().effective_namespace() == namespace;
        if found.iter().any(|index| started_there(&self.objects[*index])) {
            return found.retain(|index| started_there(&self.objects[*index]));
        }
        found.retain(|index| self.objects[*index].id.effective_namespace() == namespace);
        if !found.is_empty()
            && !self
                .objects
                .find("", "", |it| started_there(it) && (self.sees(it) || self.has_subject_in(it)))
                .is_empty()
        {
            found.clear();
        }
    }

    fn has_subject_in(&self, object: &Object) -> bool {
        let mut subjects = self.referrer.root().get("subjects").into_iter().flat_map(Node::items);
        self.referrer.id.gvk.kind == "RoleBinding"
            && subjects.any(|it| {
                it.str_at(&["kind"]) == Some("ServiceAccount")
                    && it.str_at(&["namespace"]) == Some(&object.id.namespace)
            })
    }
}

fn ends_alike(one: &[Arc<str>], other: &[Arc<str>]) -> bool {
    one.is_empty() == other.is_empty() && (one.ends_with(other) || other.ends_with(one))
}

fn ends_alike_or_is_empty(one: &[Arc<str>], other: &[Arc<str>]) -> bool {
    one.ends_with(other) || other.ends_with(one)
}
