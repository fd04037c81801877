//! `patches`, `patchesStrategicMerge` and `patchesJson6902`: which objects a patch meets.
//!
//! Upstream: api/internal/builtins/PatchTransformer.go, and the two beside it.

use std::sync::Arc;

use super::json_patch;
use super::merge::Merger;
use crate::deploy::kustomize::build::finish::printed::stringify;
use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::id::Id;
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::model::objects::Objects;
use crate::deploy::kustomize::build::model::openapi::{self, MergeSchema};
use crate::deploy::kustomize::build::model::selector::Selector;
use crate::deploy::kustomize::build::read::parsed::Parsed;
use crate::deploy::kustomize::build::read::resources::check_identity;
use crate::deploy::kustomize::build::read::scalars::is_empty;
use crate::deploy::kustomize::build::read::settings::{
    field, is_inline, is_set, setting, string, string_of,
};
use crate::deploy::kustomize::build::{Step, failure, lacking};
use crate::finding::Rule;
use crate::finding::{Finding, Location};
use crate::text::{code, nearest};
use crate::tree::{Document, New, Node, NodeId, Value};

/// How a strategic merge patch is applied.
#[derive(Clone, Copy, Default)]
struct Manner {
    may_rename: bool,
    may_change_kind: bool,
    /// A patch that may serve many objects is copied, which makes strings of its labels and annotations.
    is_copied: bool,
}

impl Layer<'_> {
    pub fn patch(&mut self, entry: Node) {
        let result = self.try_patch(entry);
        if result.is_err() {
            self.doubt_targets(entry);
        }
        self.report(result);
    }

    fn try_patch(&mut self, entry: Node) -> Step {
        let Some(parsed) = self.patch_text(entry, "patch")? else { return Ok(()) };
        let target = field(entry, "target");
        if let Some(operations) = parsed.root().filter(|root| root.items().len() > 0) {
            let Some(target) = target else {
                return Err(lacking(entry, "target", "a JSON patch's entry").into());
            };
            self.notes.inherit(&parsed.notes);
            json_patch::check(&parsed, operations)?;
            for index in self.select(target)? {
                self.change(index, |object| {
                    object.remember_id();
                    json_patch::apply(object, operations)
                });
            }
            return Ok(());
        }
        let options = field(entry, "options");
        let manner = Manner {
            may_rename: options.is_some_and(|it| is_set(it, "allowNameChange")),
            may_change_kind: options.is_some_and(|it| is_set(it, "allowKindChange")),
            is_copied: target.is_some(),
        };
        match (target, self.merge_patches(&parsed, entry)) {
            (_, []) => {}
            (None, patches) => patches.iter().for_each(|patch| self.merge_by_name(patch, manner)),
            (Some(target), [patch]) => {
                let selected = self.select(target)?;
                if selected.is_empty()
                    && [&*patch.id.gvk.kind, ""].contains(&&*string_of(target, "kind"))
                {
                    self.keep_unapplied(patch);
                }
                selected.into_iter().for_each(|index| self.merge_into(index, patch, manner));
            }
            (Some(target), _) => {
                let help = "give each patch its own entry, or remove `target` so that each goes by its name";
                return Err(failure(
                    Location::of_key(target),
                    "a `target` serves one patch, and this entry has several",
                    help,
                )
                .into());
            }
        }
        Ok(())
    }

    /// The text under `key`, or the file under `path`. Without one, the notes say why.
    fn patch_text(&mut self, entry: Node, key: &str) -> Step<Option<Arc<Parsed>>> {
        let inline = setting(entry, key).filter(|text| !string(*text).trim().is_empty());
        let parsed = match (inline, setting(entry, "path")) {
            (Some(text), None) => {
                let whole = string(text);
                // Only the later form of entry trims its text.
                let is_trimmed = key == "patch"
                    && !entry
                        .parent()
                        .is_some_and(|list| list.key().eq_ignore_ascii_case("patchesJson6902"));
                Some(self.builder.reader.inline(
                    text,
                    if is_trimmed { whole.trim() } else { &whole },
                    &self.file,
                ))
            }
            (None, Some(path)) => self.load(path),
            (None, None) => {
                return Err(lacking(entry, "path", "the entry")
                    .help(format!("add `path` or `{key}`"))
                    .into());
            }
            (Some(_), Some(path)) => {
                let message = format!("the entry has both `path` and `{key}`");
                return Err(failure(path, message, "give each patch its own entry").into());
            }
        };
        if let Some(broken) = parsed.as_ref().filter(|parsed| parsed.is_broken) {
            self.notes.inherit(&broken.notes);
        } else if parsed.is_some() {
            return Ok(parsed);
        }
        self.doubt_targets(entry);
        Ok(None)
    }

    /// After a patch that was not applied.
    fn doubt_targets(&mut self, entry: Node) {
        match field(entry, "target").map(Selector::read) {
            Some(Ok(selector)) => selector
                .targets(&self.objects)
                .into_iter()
                .for_each(|index| self.objects.doubt(index)),
            _ => self.objects.doubt_all(),
        }
    }

    fn select(&mut self, target: Node) -> Step<Vec<usize>> {
        let selector = Selector::read(target)?;
        let selected = selector.targets(&self.objects);
        if selected.is_empty() {
            self.report_absent(|objects| selector.unused("patch", objects));
        }
        Ok(selected)
    }

    fn merge_patches<'p>(&mut self, parsed: &'p Parsed, entry: Node) -> &'p [Arc<Object>] {
        let resources = parsed.resources();
        self.notes.inherit(&resources.patch_notes);
        if resources.is_damaged {
            self.doubt_targets(entry);
        }
        &resources.objects
    }

    pub fn strategic_merge_patches<'n>(
        &mut self,
        entries: impl Iterator<Item = Node<'n>>,
        settings: Node,
    ) {
        let mut is_empty = true;
        for entry in entries {
            let parsed = if is_inline(entry) {
                Some(self.builder.reader.inline(entry, &string(entry), &self.file))
            } else {
                self.load(entry)
            };
            let Some(parsed) = parsed else {
                is_empty = false;
                self.objects.doubt_all();
                continue;
            };
            for patch in self.merge_patches(&parsed, entry) {
                self.merge_by_name(patch, Manner { is_copied: true, ..Manner::default() });
            }
            is_empty &= parsed.resources().objects.is_empty() && !parsed.resources().is_damaged;
        }
        if is_empty {
            let place =
                Location::of_key(field(settings, "patchesStrategicMerge").unwrap_or(settings));
            self.notes.findings.push(failure(
                place,
                "this holds no patch",
                "add a patch, or remove it",
            ));
        }
    }

    pub fn patch_json_6902(&mut self, entry: Node, key: &str) {
        let result = self.try_json_6902(entry, key);
        if result.is_err() {
            self.doubt_targets(entry);
        }
        self.report(result);
    }

    fn try_json_6902(&mut self, entry: Node, key: &str) -> Step {
        let target = field(entry, "target").ok_or_else(|| lacking(entry, "target", "the entry"))?;
        setting(target, "name").ok_or_else(|| lacking(target, "name", "the target"))?;
        let Some(parsed) = self.patch_text(entry, key)? else { return Ok(()) };
        self.notes.inherit(&parsed.notes);
        let Some(operations) = parsed.root().filter(|root| root.items().len() > 0) else {
            let help = "write a list of operations, or move the entry to `patches`";
            return Err(failure(Location::of_key(entry), "this is not a JSON patch", help).into());
        };
        json_patch::check(&parsed, operations)?;
        let has_build_metadata = self.context.has_build_metadata;
        for index in self.select(target)? {
            self.change(index, |object| {
                object.is_annotated |= has_build_metadata;
                json_patch::apply(object, operations)
            });
        }
        Ok(())
    }

    fn merge_by_name(&mut self, patch: &Object, manner: Manner) {
        let mut id = Id::clone(&patch.id);
        id.is_cluster_scoped |=
            self.context.openapi.as_ref().is_some_and(|it| it.is_cluster_scoped(&id));
        let found = self.objects.with_any_id(&id);
        if let [index] = found[..] {
            return self.merge_into(index, patch, manner);
        }
        self.keep_unapplied(patch);
        if found.is_empty() {
            self.report_absent(|objects| no_target(patch, objects));
            if !self.is_open {
                let meant = self.objects.find("", &id.gvk.kind, |_| true).into_iter();
                meant
                    .chain(self.objects.find(&id.name, "", |_| true))
                    .for_each(|index| self.objects.doubt(index));
            }
        } else {
            let message =
                format!("{} objects have been {id}, so the patch fits them all", found.len());
            self.notes.findings.push(failure(
                patch.place(),
                message,
                "use the present name, or give the entry a `target`",
            ));
            found.into_iter().for_each(|index| self.objects.doubt(index));
        }
    }

    fn keep_unapplied(&mut self, patch: &Object) {
        if !patch.id.gvk.version.is_empty() {
            self.notes.unapplied_patches.push(patch.document().clone());
        }
    }

    fn merge_into(&mut self, index: usize, patch: &Object, manner: Manner) {
        let custom = self.context.openapi.clone();
        let (mut is_deleted, mut failures) = (false, Vec::new());
        self.change(index, |object| {
            let built_in = openapi::built_in(&object.id.gvk);
            let schema = match (&custom, &built_in) {
                (Some(custom), _) => custom.schema(&object.id.gvk),
                (None, Some(kind)) => MergeSchema::BuiltIn(&kind.root),
                (None, None) => MergeSchema::Unknown,
            };
            if manner.may_rename || manner.may_change_kind {
                object.remember_id();
            }
            let (before, is_reformatted) = (object.document().clone(), object.is_reformatted);
            let (root, document) = (before.root().id(), object.edit());
            let patch = document.add(New::Copy(patch.root()));
            if manner.is_copied {
                ["labels", "annotations"].iter().for_each(|key| stringify(document, patch, key));
            }
            let mut merger = Merger { document, is_reformatted, failures: Vec::new() };
            let merged = merger.merge(Some(root), Some(patch), schema, &["apiVersion", "kind"]);
            failures = merger.failures;
            object.is_uncertain |= !failures.is_empty();
            match merged {
                None => is_deleted = true,
                Some(merged) => {
                    if merged != root {
                        object.edit().put(root, merged);
                    }
                    restore_identity(object.edit(), before.root(), manner);
                    return check_identity(object.root());
                }
            }
            Ok(())
        });
        self.notes.findings.extend(failures);
        if is_deleted {
            self.objects.remove(index);
        }
    }
}

/// What a patch says of these only picks its object, unless an option says otherwise.
fn restore_identity(document: &mut Document, before: Node, manner: Manner) {
    let restore = |document: &mut Document, map: NodeId, key: &str, old: Option<Node>| match old {
        Some(old) => drop(document.set_field(map, key, New::Copy(old))),
        None => {
            document.node(map).get(key).map(Node::id).into_iter().for_each(|id| document.remove(id))
        }
    };
    let root = document.root().id();
    restore(document, root, "apiVersion", before.get("apiVersion"));
    if !manner.may_change_kind {
        restore(document, root, "kind", before.get("kind"));
    }
    let metadata = match document.root().get("metadata").filter(|it| it.is_map()) {
        Some(metadata) => metadata.id(),
        None => document.set_field(root, "metadata", New::Supplied(Value::Map, before.spot())),
    };
    let old =
        |key| before.at(&["metadata", key]).filter(|it| !is_empty(*it) && it.as_str() != Some(""));
    if !manner.may_rename {
        restore(document, metadata, "name", old("name"));
    }
    restore(document, metadata, "namespace", old("namespace"));
}

fn no_target(patch: &Object, objects: &Objects) -> Finding {
    let wanted = &patch.id;
    let finding =
        patch.error_on_name(Rule::UndefinedName, format!("there is no {wanted} to patch"));
    let namesakes = objects.find(&wanted.name, "", |it| {
        it.ids().any(|id| id.name == wanted.name && id.gvk.kind == wanted.gvk.kind)
    });
    if let Some(object) = namesakes.first().map(|index| &objects[*index]) {
        let help = if object.id.gvk == wanted.gvk {
            format!(
                "give the patch its object's namespace, {}",
                code(object.id.effective_namespace())
            )
        } else {
            format!(
                "give the patch its object's apiVersion, {}",
                code(&object.id.gvk.api_version())
            )
        };
        return finding.help(help).related(object.place(), "this object has the name");
    }
    let of_kind = objects.find("", &wanted.gvk.kind, |_| true);
    match (
        nearest(&wanted.name, of_kind.iter().map(|index| objects[*index].id.name.as_str())),
        &of_kind[..],
    ) {
        (Some(near), _) => finding.help(format!("did you mean {}?", code(near.word))),
        (None, [only]) => finding
            .help(format!("did you mean {}?", code(&objects[*only].id.name)))
            .related(objects[*only].place(), "this is the only one of its kind"),
        _ => {
            finding.help("give the patch the name of an object in this kustomization, or remove it")
        }
    }
}
