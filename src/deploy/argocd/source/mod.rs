//! The objects that an Application's sources build.
//!
//! Upstream: reposerver/repository/repository.go (GenerateManifests) in Argo CD.

mod directory;
mod images;
mod kustomize;
mod locate;
mod overrides;
mod value_files;

use std::path::{Path, PathBuf};

use foldhash::HashSet;

pub use self::directory::skips_file;
pub use self::locate::{follows_default_branch, inside};
use super::setting::{Setting, is_filled, is_unknown_at, sources};
use super::{RootOf, destination};
use crate::deploy::kustomize::{Builder, FILE_NAMES};
use crate::deploy::{Build, BuiltObject, Inputs, LeftOut, Reason};
use crate::finding::{Finding, Location, Place, Rule};
use crate::object::TypeMeta;
use crate::source::{Files, paths};
use crate::tree::{Document, Node};

/// A plugin that Argo CD has been given finds these by itself.
const PLUGIN_FILES: [&str; 3] = ["helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"];

/// The build of one source.
struct SourceBuild<'a, 'b> {
    application: Node<'a>,
    builder: &'a Builder<'b>,
    root_of: RootOf<'a>,
    is_needed: &'a dyn Fn(&Path) -> bool,
    inputs: &'a mut Inputs,
    build: Build,
}

/// The destination's namespace is not written into the objects.
///
/// Where all that it does is to build one kustomization as it is, `is_needed` may pass that over.
pub fn build(
    application: &Document,
    builder: &Builder,
    root_of: RootOf,
    is_needed: &dyn Fn(&Path) -> bool,
) -> (Build, Inputs) {
    let application = application.root();
    let (mut whole, mut inputs) = (Build::default(), Inputs::default());
    let sources = sources(application);
    if sources.is_empty() && is_unknown_at(application, &["spec"]) {
        let location = Location::of_key(application);
        whole.left_out.push(LeftOut { location, reason: Reason::Placeholder });
    }
    let is_needed = &|file: &Path| sources.len() > 1 || is_needed(file);
    for source in sources.iter().copied() {
        let build = Build::default();
        let mut one =
            SourceBuild { application, builder, root_of, is_needed, inputs: &mut inputs, build };
        one.run(source);
        let Build { objects, findings, left_out, unapplied_patches, .. } = one.build;
        drop_repeated(&mut whole.objects, &objects, application);
        whole.objects.extend(objects);
        whole.findings.extend(findings);
        whole.left_out.extend(left_out);
        whole.unapplied_patches.extend(unapplied_patches);
    }
    (whole, inputs)
}

/// The settings that choose a tool. Argo CD drops those that say nothing.
pub fn tools(source: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    source.fields().filter(|field| match field.key() {
        "kustomize" | "helm" | "directory" => is_filled(*field),
        "plugin" => !field.is_null(),
        _ => false,
    })
}

/// Where sources build the same object, the last one's counts.
fn drop_repeated(earlier: &mut Vec<BuiltObject>, later: &[BuiltObject], application: Node) {
    if earlier.is_empty() {
        return;
    }
    let default = destination::setting(application, "namespace").text().unwrap_or_default();
    let identity = |object: &BuiltObject| {
        let root = object.document.root();
        let meta = TypeMeta::of(root);
        let namespace = root.str_at(&["metadata", "namespace"]).unwrap_or(default);
        Some([meta.group, meta.kind, namespace, root.str_at(&["metadata", "name"])?].join("/"))
    };
    let repeated: HashSet<_> = later.iter().filter_map(identity).collect();
    earlier.retain(|object| identity(object).is_none_or(|it| !repeated.contains(&it)));
}

impl SourceBuild<'_, '_> {
    fn files(&self) -> &dyn Files {
        self.builder.files()
    }

    fn leave_out(&mut self, node: Node, reason: Reason) {
        self.build.left_out.push(LeftOut { location: Location::of_value(node), reason });
    }

    fn run(&mut self, source: Node) {
        if let Some(chart) = source.get("chart").filter(|chart| is_filled(*chart)) {
            self.add_chart(source, None);
            return self.leave_out(chart, Reason::Chart);
        }
        // Since 3.1, a source may be the OCI artifact of a chart.
        if let Some(url) = source.get("repoURL").filter(|it| {
            it.as_str().is_some_and(|it| it.starts_with("oci://")) && source.get("helm").is_some()
        }) {
            self.add_chart(source, None);
            return self.leave_out(url, Reason::Chart);
        }
        let Some(path) = source.get("path").filter(|path| is_filled(*path)) else {
            // A source with only a `ref` lends its files to the others.
            if Setting::at(source, &["ref"]) == Setting::Unset || source.is_opaque() {
                self.leave_out(
                    source,
                    if source.is_opaque() { Reason::Placeholder } else { Reason::OtherSource },
                );
            }
            return;
        };
        let Some(found) = self.locate(source, path) else { return };
        let overridden = self.with_overrides(source, &found.folder);
        let source = overridden.as_ref().map_or(source, Document::root);
        self.run_tool(source, path, &found);
    }

    fn run_tool(&mut self, source: Node, path: Node, found: &locate::Found) {
        let folder = &found.folder;
        let kustomization = self.kustomization_in(folder);
        let has = |name: &str| self.files().entry(&folder.join(name)).is_ok();
        let tool = tools(source).next();
        match (tool.map(Node::key), kustomization) {
            (Some("plugin"), _) => self.leave_out(tool.unwrap_or(path), Reason::Plugin),
            (None | Some("kustomize"), Some(file)) => self.run_kustomize(file, tool),
            (Some("kustomize"), None) => {
                let message = format!("the folder {} has no kustomization.yaml", path.show());
                let mut finding = Finding::error(Rule::MissingFile, path, message)
                    .related(Place::key(tool.unwrap_or(path)), "these settings need one")
                    .help("add one there, or remove `kustomize`");
                if !follows_default_branch(source, "targetRevision") {
                    finding.downgrade(locate::OTHER_REVISION);
                }
                self.build.findings.push(finding);
            }
            (Some("helm"), _) => self.run_helm(source, path, found),
            (None, None) if has("Chart.yaml") => self.run_helm(source, path, found),
            (None, None) if PLUGIN_FILES.into_iter().any(has) => {
                self.leave_out(path, Reason::Plugin);
            }
            _ => self.read_directory(folder, path, tool),
        }
    }

    fn run_helm(&mut self, source: Node, path: Node, found: &locate::Found) {
        self.add_chart(source, Some(found));
        self.leave_out(path, Reason::Chart);
    }

    fn kustomization_in(&self, folder: &Path) -> Option<PathBuf> {
        FILE_NAMES
            .iter()
            .map(|name| paths::joined(folder, name))
            .find(|file| self.files().is_file(file))
    }
}
