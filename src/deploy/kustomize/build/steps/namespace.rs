//! `namespace`.
//!
//! Upstream: api/filters/namespace/namespace.go.

use std::sync::{Arc, LazyLock};

use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::field_spec::FieldSpec;
use crate::deploy::kustomize::build::model::id::Gvk;
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::read::scalars::{string_at, text_at};
use crate::deploy::kustomize::build::read::settings::{is_set, setting, string};
use crate::deploy::kustomize::build::{Step, failure};
use crate::finding::{Finding, Rule};
use crate::tree::{Node, NodeId};

static OWN: LazyLock<FieldSpec> =
    LazyLock::new(|| FieldSpec::new(Gvk::default(), "metadata/namespace").creating());
static SUBJECTS: LazyLock<FieldSpec> = LazyLock::new(|| FieldSpec::new(Gvk::default(), "subjects"));

pub struct Namespace<'a> {
    pub name: String,
    setting: Node<'a>,
    specs: &'a [Arc<FieldSpec>],
    is_for_unset_only: bool,
    /// The field and the value that a binding's subject must have to be moved.
    moved_subjects: Option<(&'static str, &'static str)>,
}

impl<'a> Namespace<'a> {
    pub fn new(setting: Node<'a>, specs: &'a [Arc<FieldSpec>]) -> Self {
        let name = string(setting).into();
        Self {
            name,
            setting,
            specs,
            is_for_unset_only: false,
            moved_subjects: Some(("name", "default")),
        }
    }

    /// With the options of a `NamespaceTransformer`.
    pub fn configured(self, plugin: Node) -> Step<Self> {
        let moved_subjects = match setting(plugin, "setRoleBindingSubjects") {
            None => self.moved_subjects,
            Some(mode) => match &*string(mode) {
                "defaultOnly" => self.moved_subjects,
                "allServiceAccounts" => Some(("kind", "ServiceAccount")),
                "none" => None,
                _ => {
                    let help = "write `defaultOnly`, `allServiceAccounts` or `none`";
                    return Err(failure(
                        mode,
                        format!("{} is not a way to set subjects", mode.show()),
                        help,
                    )
                    .into());
                }
            },
        };
        Ok(Self { moved_subjects, is_for_unset_only: is_set(plugin, "unsetOnly"), ..self })
    }

    pub fn apply(&self, object: &mut Object) -> Step {
        let id = object.id.clone();
        if !id.is_cluster_scoped {
            self.set_at(object, &OWN)?;
        }
        if is_binding(&id.gvk) {
            self.move_subjects(object)?;
        }
        for spec in self.specs {
            let is_skipped = match spec.path.as_str() {
                "metadata/namespace" => true,
                "metadata/name" => !id.gvk.group.is_empty() || id.gvk.version != "v1",
                "subjects/namespace" => is_binding(&spec.gvk),
                _ => false,
            };
            if !is_skipped {
                self.set_at(object, spec)?;
            }
        }
        Ok(())
    }

    fn set_at(&self, object: &mut Object, spec: &FieldSpec) -> Step {
        for id in spec.find_scalars(object, self.setting)? {
            if !self.is_for_unset_only || string(object.node(id)).is_empty() {
                object.edit().set(id, string_at(&self.name, self.setting));
            }
        }
        Ok(())
    }

    fn move_subjects(&self, object: &mut Object) -> Step {
        let (Some((key, value)), Some(subjects)) =
            (self.moved_subjects, object.root().get("subjects"))
        else {
            return Ok(());
        };
        if !subjects.is_list() && !subjects.is_null() {
            return Err(SUBJECTS.mismatch(subjects, "a list").into());
        }
        if let Some(subject) = subjects.items().find(|it| !it.is_map() && !it.is_null()) {
            return Err(SUBJECTS.mismatch(subject, "a map").into());
        }
        subjects
            .items()
            .filter_map(|it| it.get(key))
            .try_for_each(|it| SUBJECTS.check_scalar(it))?;
        let is_moved = |subject: &Node| {
            text_at(*subject, &[key]) == value
                && (!self.is_for_unset_only || text_at(*subject, &["namespace"]).is_empty())
        };
        let moved: Vec<NodeId> = subjects.items().filter(is_moved).map(Node::id).collect();
        for subject in moved {
            object.edit().set_field(subject, "namespace", string_at(&self.name, self.setting));
        }
        Ok(())
    }
}

fn is_binding(gvk: &Gvk) -> bool {
    matches!(&*gvk.kind, "RoleBinding" | "ClusterRoleBinding")
}

impl Layer<'_> {
    pub fn set_namespace(&mut self, namespace: &Namespace) {
        for index in self.objects.indexes() {
            self.change(index, |object| {
                object.remember_id();
                namespace.apply(object)
            });
            let object = &self.objects[index];
            let other = self.objects.with_current_id(&object.id).find(|other| *other != index);
            let Some(other) = other.map(|other| &self.objects[other]) else { continue };
            if !object.is_uncertain && !other.is_uncertain {
                let message = format!("this namespace makes two objects into {}", object.id);
                let finding = Finding::error(Rule::DuplicateObject, namespace.setting, message)
                    .related(other.place(), "one is here")
                    .related(object.place(), "the other is here")
                    .help("rename one, or set the namespace in a kustomization that holds only one of them");
                self.notes.findings.push(finding);
            }
            self.objects.remove(index);
            self.is_open = true;
        }
    }
}
