//! A source's `kustomize` settings, which Argo CD writes into the kustomization with `kustomize edit`.
//!
//! Upstream: util/kustomize/kustomize.go in Argo CD.

use std::path::{Path, PathBuf};

use super::SourceBuild;
use super::images::set_images;
use crate::deploy::argocd::merge_patch::put_field;
use crate::deploy::argocd::setting::{field, is_filled, is_true, items};
use crate::deploy::{Build, Reason};
use crate::finding::{Finding, Place, Rule};
use crate::source::{Files, paths};
use crate::text::code;
use crate::tree::{Document, Edit, New, Node, NodeId, Value};

/// Those that change no object.
const INERT: [&str; 3] = ["version", "kubeVersion", "apiVersions"];

impl SourceBuild<'_, '_> {
    pub(super) fn run_kustomize(&mut self, file: PathBuf, options: Option<Node>) {
        let edits = |options: &Node| {
            options.fields().any(|field| !INERT.contains(&field.key()) && is_filled(field))
        };
        let mut findings = Vec::new();
        let built = match options.filter(edits) {
            Some(options) => self.builder.build_edited(&file, options.spot(), |kustomization| {
                let folder = file.parent().unwrap_or(&file);
                edit(kustomization, options, &mut findings);
                add_components(kustomization, options, self.files(), folder);
            }),
            None if (self.is_needed)(&file) => Build::clone(&self.builder.build_alone(&file)),
            None => {
                self.inputs.is_passed_over = true;
                Build::default()
            }
        };
        self.inputs.kustomizations.push(file);
        self.inputs.has_further_files |= options.is_some_and(|it| {
            it.get("components").is_some()
                || items(it, "patches").any(|patch| patch.get("path").is_some())
        });
        self.build.objects = built.objects;
        self.build.unapplied_patches = built.unapplied_patches;
        self.build.findings.extend(findings.into_iter().chain(built.findings));
        self.build.left_out.extend(built.left_out);
        if let Some(unknown) = options.and_then(unknown_edit) {
            self.leave_out(unknown, Reason::Placeholder);
            self.build.objects.iter_mut().for_each(|object| object.is_uncertain = true);
        }
    }
}

/// A setting that is not applied, because it is not known.
fn unknown_edit(options: Node<'_>) -> Option<Node<'_>> {
    let entries =
        ["patches", "components", "replicas"].into_iter().flat_map(|key| items(options, key));
    let mut whole = std::iter::once(options).chain(options.fields());
    whole.find(|it| it.is_opaque()).or(entries.into_iter().find(|it| it.holds_opaque()))
}

fn edit(kustomization: &mut Document, options: Node, findings: &mut Vec<Finding>) {
    let root = kustomization.root().id();
    for key in ["namePrefix", "nameSuffix", "namespace"] {
        if let Some(setting) = options.get(key).filter(|it| is_filled(*it) && !it.is_opaque()) {
            put_field(kustomization, root, setting);
        }
    }
    if let Some(images) = options.get("images").filter(|it| it.items().len() > 0) {
        set_images(kustomization, images, findings);
    }
    for replica in items(options, "replicas").filter(|it| !it.holds_opaque()) {
        set_replicas(kustomization, replica, findings);
    }
    if let Some(labels) = options.get("commonLabels").filter(|it| it.fields().len() > 0) {
        add_labels(kustomization, options, labels, findings);
    }
    if let Some(pairs) = options.get("commonAnnotations").filter(|it| it.fields().len() > 0) {
        findings.extend(repeated(kustomization, options, pairs, "forceCommonAnnotations"));
        let map = collection(kustomization, "commonAnnotations", Value::Map, pairs);
        let has_variables = is_true(options, "commonAnnotationsEnvsubst");
        add_pairs(kustomization, map, pairs, has_variables);
    }
    for patch in items(options, "patches").filter(|it| !it.holds_opaque()) {
        append(kustomization, "patches", patch);
    }
}

/// A list or a map at the kustomization's top, which `cause` adds if it is not there.
pub fn collection(kustomization: &mut Document, key: &str, empty: Value, cause: Node) -> NodeId {
    let root = kustomization.root();
    match root.get(key) {
        Some(existing) if existing.value() == empty => existing.id(),
        _ => {
            let spot = cause.key_spot().unwrap_or(cause.spot());
            kustomization.set_field(root.id(), key, New::Supplied(empty, spot))
        }
    }
}

fn append(kustomization: &mut Document, key: &str, entry: Node) -> NodeId {
    let list = collection(kustomization, key, Value::List, entry);
    let added = kustomization.add(New::Copy(entry));
    kustomization.insert(list, usize::MAX, added)
}

fn set_replicas(kustomization: &mut Document, replica: Node, findings: &mut Vec<Finding>) {
    let (Some(name), Some(written)) = (replica.str_at(&["name"]), field(replica, "count")) else {
        return;
    };
    let Some(count) = written.as_int().or_else(|| written.as_str()?.parse().ok()) else {
        let message = format!("`count` must be a whole number, but is {}", written.show());
        let finding = Finding::error(Rule::InvalidValue, written, message);
        return findings.push(finding.help("write the number of replicas"));
    };
    let same =
        items(kustomization.root(), "replicas").filter(|it| it.str_at(&["name"]) == Some(name));
    let removals = same.map(|it| Edit::Remove(it.id())).collect();
    kustomization.apply(removals);
    let added = append(kustomization, "replicas", replica);
    kustomization.set_field(added, "count", New::Supplied(Value::Int(count), written.spot()));
}

fn add_labels(
    kustomization: &mut Document,
    options: Node,
    labels: Node,
    findings: &mut Vec<Finding>,
) {
    let templates = options.get("labelIncludeTemplates").filter(|it| it.as_bool() == Some(true));
    if !is_true(options, "labelWithoutSelector") {
        findings.extend(templates.map(|templates| {
            let message = "`labelIncludeTemplates` needs `labelWithoutSelector`";
            Finding::error(Rule::FailedBuild, Place::key(templates), message).help(
                "add `labelWithoutSelector: true`, or remove this; labels reach templates anyway",
            )
        }));
        findings.extend(repeated(kustomization, options, labels, "forceCommonLabels"));
        let map = collection(kustomization, "commonLabels", Value::Map, labels);
        return add_pairs(kustomization, map, labels, true);
    }
    let spot = labels.key_spot().unwrap_or(labels.spot());
    let list = collection(kustomization, "labels", Value::List, labels);
    let entry = kustomization.add(New::Supplied(Value::Map, spot));
    let entry = kustomization.insert(list, usize::MAX, entry);
    if let Some(templates) = templates {
        kustomization.set_field(entry, "includeTemplates", New::Copy(templates));
    }
    let pairs = kustomization.set_field(entry, "pairs", New::Supplied(Value::Map, spot));
    add_pairs(kustomization, pairs, labels, true);
}

/// `kustomize edit add` overwrites a key only by force.
fn repeated(kustomization: &Document, options: Node, pairs: Node, force: &str) -> Vec<Finding> {
    let own = kustomization.root().get(pairs.key());
    let Some(own) = own.filter(|_| !is_true(options, force)) else { return Vec::new() };
    let finding = |pair: Node| {
        let message =
            format!("the kustomization's {} has {} already", own.name(), code(pair.key()));
        let finding = Finding::error(Rule::FailedBuild, Place::key(pair), message)
            .related(Place::key(own.get(pair.key())?), "it is set here");
        Some(finding.help(format!("remove one of the two, or set `{force}: true`")))
    };
    pairs.fields().filter_map(finding).collect()
}

/// Argo CD fills in variables such as `$ARGOCD_APP_REVISION`, which are not known here.
fn add_pairs(kustomization: &mut Document, map: NodeId, pairs: Node, has_variables: bool) {
    for pair in pairs.fields() {
        put_field(kustomization, map, pair);
        if has_variables && pair.as_str().is_some_and(|text| text.contains('$')) {
            let added = kustomization.node(map).get(pair.key());
            let marks = added.map(|it| Edit::MarkOpaque(it.id())).into_iter().collect();
            kustomization.apply(marks);
        }
    }
}

fn add_components(kustomization: &mut Document, options: Node, files: &dyn Files, folder: &Path) {
    for component in items(options, "components").filter(|it| !it.is_opaque()) {
        let Some(path) = component.as_str() else { continue };
        let is_listed =
            items(kustomization.root(), "components").any(|it| it.as_str() == Some(path));
        let is_excused = is_true(options, "ignoreMissingComponents")
            && files.entry(&paths::normalized(&folder.join(path))).is_err();
        if !is_listed && !is_excused {
            append(kustomization, "components", component);
        }
    }
}
