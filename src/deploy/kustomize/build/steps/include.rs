//! `resources` and `components`.
//!
//! Upstream: api/internal/target/kusttarget.go.

use std::path::Path;
use std::sync::Arc;

use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::limits::{MAX_COMPONENTS, exceeded};
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::read::entries::{Included, Unread};
use crate::deploy::kustomize::build::read::parsed::Parsed;
use crate::deploy::kustomize::build::{Step, failure};
use crate::finding::{Finding, Rule};
use crate::tree::Node;

impl Layer<'_> {
    /// Adds the objects of a file or a base.
    pub fn include(&mut self, entry: Node, included: &Result<Included, Unread>) {
        match included {
            Ok(Included::File(path)) => match self.builder.reader.parsed(path) {
                Ok(parsed) => self.include_objects(entry, &parsed),
                Err(unread) => self.miss(entry, &unread),
            },
            Ok(Included::Kustomization(file)) => {
                let result = self.include_base(entry, file);
                self.is_open |= result.is_err();
                self.report(result);
            }
            Err(unread) => self.miss(entry, unread),
        }
    }

    fn miss(&mut self, entry: Node, unread: &Unread) {
        self.is_open = true;
        self.note_unread(entry, unread);
    }

    pub fn include_objects(&mut self, entry: Node, parsed: &Parsed) {
        let resources = parsed.resources();
        self.notes.inherit(&resources.notes);
        self.is_open |= resources.is_damaged;
        self.append(entry, &resources.objects);
    }

    fn include_base(&mut self, entry: Node, file: &Path) -> Step {
        self.builder.graph.check(&self.file, file, entry)?;
        let kustomization = self.builder.reader.kustomization(file);
        if let Some(unread) = &kustomization.unread {
            self.miss(entry, unread);
            return Ok(());
        }
        if kustomization.is_component {
            let message = format!("{} is a component, which is not a resource", entry.show());
            return Err(failure(entry, message, "list it under `components`").into());
        }
        let base = self.builder.layered(&kustomization, &self.context);
        self.notes.inherit(&base.notes);
        self.is_open |= base.is_open;
        self.context = base.context.clone();
        if self.append(entry, &base.objects) {
            base.vars.values().for_each(|var| self.add_var(var.clone()));
        }
        self.join_configuration(&base.configuration, entry)
    }

    /// Says whether none was included before.
    fn append(&mut self, entry: Node, objects: &[Arc<Object>]) -> bool {
        let mut is_new = true;
        for object in objects {
            let object = self.scoped(object);
            let earlier = self.objects.with_current_id(&object.id).next();
            let Some(earlier) = earlier.map(|index| &self.objects[index]) else {
                self.objects.push(object);
                continue;
            };
            let is_repeated = Arc::ptr_eq(&earlier.written, &object.written);
            if earlier.is_uncertain || object.is_uncertain {
                // A step that is not known may have given it another name.
                self.is_open = true;
            } else if !is_repeated {
                self.notes.findings.push(duplicate(&object, earlier));
            } else if is_new {
                let message = format!("{} brings in {} a second time", entry.show(), object.id);
                let finding = Finding::error(Rule::DuplicateObject, entry, message)
                    .related(object.place(), "it is written here")
                    .help("include it once, or give each copy its own name or namespace");
                self.notes.findings.push(finding);
            }
            is_new &= !is_repeated;
        }
        is_new
    }

    fn scoped(&self, object: &Arc<Object>) -> Arc<Object> {
        let mut object = object.clone();
        if self.context.openapi.as_ref().is_some_and(|it| it.is_cluster_scoped(&object.id)) {
            Arc::make_mut(&mut Arc::make_mut(&mut object).id).is_cluster_scoped = true;
        }
        object
    }

    pub fn apply_component(&mut self, entry: Node, included: &Result<Included, Unread>) {
        let result = match included {
            Ok(Included::Kustomization(file)) => self.try_component(entry, file),
            Ok(Included::File(_)) => {
                let message = format!("{} is a file, and a component is a folder", entry.show());
                Err(failure(entry, message, "name its folder, or list it under `resources`").into())
            }
            Err(unread) => {
                self.note_unread(entry, unread);
                return self.skip_step();
            }
        };
        self.is_open |= result.is_err();
        self.report_skipped(result);
    }

    fn try_component(&mut self, entry: Node, file: &Path) -> Step {
        self.builder.graph.check(&self.file, file, entry)?;
        let component = self.builder.reader.kustomization(file);
        if let Some(unread) = &component.unread {
            self.note_unread(entry, unread);
            self.skip_step();
            return Ok(());
        }
        if !component.is_component && component.settings().is_some() {
            let message = format!("{} is not a component", entry.show());
            let help = "list it under `resources`, or give it `kind: Component`";
            return Err(failure(entry, message, help).into());
        }
        self.applied_components += 1;
        if self.applied_components == MAX_COMPONENTS + 1 {
            let message = format!("components are applied more than {MAX_COMPONENTS} times");
            return Err(exceeded(entry, message).into());
        }
        if self.applied_components <= MAX_COMPONENTS {
            let own = std::mem::replace(&mut self.file, component.file.clone());
            self.apply(&component);
            self.file = own;
        }
        Ok(())
    }

    /// Reports the objects that a step has given the name of another.
    pub fn drop_duplicates(&mut self) {
        for index in self.objects.take_renamed() {
            let Some(object) = self.objects.get(index) else { continue };
            let other = self.objects.with_current_id(&object.id).find(|other| *other != index);
            let Some(other) = other else { continue };
            let (earlier, later) =
                (&self.objects[index.min(other)], &self.objects[index.max(other)]);
            if !earlier.is_uncertain && !later.is_uncertain {
                self.notes.findings.push(duplicate(later, earlier));
            }
            self.objects.remove(index.max(other));
        }
    }
}

fn duplicate(later: &Object, earlier: &Object) -> Finding {
    later
        .error_on_name(Rule::DuplicateObject, format!("{} is built twice", later.id))
        .related(earlier.place(), "the first is here")
        .help("remove or rename one; to change a base's object, list this file under `patches`")
}
