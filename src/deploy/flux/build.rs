//! A Flux Kustomization's build. The controller writes its settings into the kustomization of its
//! `path`, and makes one where there is none.
//!
//! Upstream: github.com/fluxcd/pkg/kustomize/kustomize_generator.go.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::source::Artifact;
use super::sourceignore::IgnoreFiles;
use super::{list, settings};
use crate::deploy::kustomize::{self, Builder, FILE_NAMES, Graph};
use crate::deploy::plain_files::Depth;
use crate::deploy::{Build, Inputs, LeftOut, Reason, sources};
use crate::finding::{Finding, Location, Rule};
use crate::source::{Absence, paths};
use crate::text::code;
use crate::tree::{Document, New, Node, Value};

#[derive(Clone, Copy)]
pub struct Controller<'a> {
    pub builder: &'a Builder<'a>,
    pub graph: &'a Graph,
    pub ignore_files: &'a IgnoreFiles,
}

impl Controller<'_> {
    /// The objects before `postBuild`.
    pub fn build(self, kustomization: Node, artifact: Option<&Artifact>) -> (Build, Inputs) {
        let spec = kustomization.get("spec").unwrap_or(kustomization);
        let path = spec.get("path").or(spec.get("sourceRef")).unwrap_or(spec);
        let left_out =
            |node, reason| (Build::without(Location::of_value(node), reason), Inputs::default());
        if path.holds_opaque() {
            return left_out(path, Reason::Placeholder);
        }
        let Some(artifact) = artifact else {
            return left_out(spec.at(&["sourceRef", "name"]).unwrap_or(path), Reason::OtherSource);
        };
        let files = self.builder.files();
        let folder = sources::below(&artifact.root, path.as_str().unwrap_or_default());
        let mut inputs = Inputs { folders: vec![folder.clone()], ..Inputs::default() };
        if !files.is_folder(&folder) {
            return (self.without_folder(path, &folder, artifact), inputs);
        }
        let own = FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| files.is_file(file));
        let entries = match &own {
            Some(_) => Vec::new(),
            None => self.list_folder(&folder, artifact, &mut inputs),
        };
        inputs.kustomizations.extend(own.clone());
        let mut findings = Vec::new();
        let components = self.components(spec, &folder, &mut inputs, &mut findings);
        let file = own.clone().unwrap_or_else(|| folder.join(FILE_NAMES[0]));
        let mut build = self.builder.build_edited(&file, path.spot(), |kustomization| {
            if own.is_none() {
                list_resources(kustomization, &entries, path);
            } else {
                settings::keep_alive(kustomization, path);
            }
            settings::apply(kustomization, spec, &components);
        });
        // A parent hands its patches to all its children, whether they have such objects or not.
        let is_of_flux = |finding: &Finding| {
            kustomization.document().sources().any(|it| it.path == finding.location.source.path)
        };
        let is_own = |finding: &Finding| {
            spec.source().path == finding.location.source.path
                && spec.span().range().contains(&finding.location.span.range().start)
        };
        build.findings.retain(|it| it.rule != Rule::UnusedSetting || !is_of_flux(it) || is_own(it));
        build.findings.extend(findings);
        build.findings.extend(self.needs_ignored_file(path, artifact, &inputs));
        if let Some(doubt) = artifact.doubt {
            let of_own_entries =
                build.findings.iter_mut().filter(|it| it.rule == Rule::MissingFile);
            of_own_entries
                .filter(|it| it.location.source.path == spec.source().path)
                .for_each(|finding| finding.downgrade(doubt));
        }
        (build, inputs)
    }

    /// A file or a kustomization that no unit lists, as `parent` would build it.
    pub fn build_as_if_listed(self, file: &Path, parent: Node) -> (Build, Inputs) {
        let spec = parent.get("spec").unwrap_or(parent);
        let mut inputs = Inputs::default();
        let entry = if kustomize::is_file_name(file) {
            inputs.kustomizations.push(file.into());
            file.parent().unwrap_or(file)
        } else {
            inputs.manifests.push(file.into());
            file
        };
        // No file has this name, so the build starts from an empty kustomization.
        let nowhere = entry.with_file_name("\0");
        let entries = [entry.file_name().unwrap_or_default().into()];
        let mut build = self.builder.build_edited(&nowhere, spec.spot(), |kustomization| {
            list_resources(kustomization, &entries, spec);
            settings::append(
                kustomization,
                "patches",
                list(spec, &["patches"]).filter(|it| it.get("target").is_some()),
            );
        });
        build.findings.retain(|finding| finding.rule != Rule::UnusedSetting);
        (build, inputs)
    }

    /// The entries of the kustomization that Flux makes: every YAML file, and every folder that has
    /// a kustomization of its own.
    fn list_folder(self, folder: &Path, artifact: &Artifact, inputs: &mut Inputs) -> Vec<PathBuf> {
        let files = self.builder.files();
        let mut listed = self.builder.plain_files().listing(folder, Depth::Tree).to_vec();
        listed.sort();
        let is_ignored = |file: &Path| {
            self.ignore_files.exclude(files, &artifact.root, artifact.ignore.as_deref(), file)
        };
        inputs.ignored = listed.extract_if(.., |file| is_ignored(file)).collect();
        let with_kustomization: HashSet<_> = listed
            .iter()
            .filter(|file| kustomize::is_file_name(file))
            .filter_map(|it| it.parent())
            .collect();
        let mut entries: Vec<&Path> = Vec::new();
        for file in &listed {
            match file.ancestors().filter(|above| with_kustomization.contains(above)).last() {
                Some(base) if file.parent() == Some(base) && kustomize::is_file_name(file) => {
                    inputs.kustomizations.push(file.clone());
                    entries.push(base);
                }
                None if file.extension().is_some_and(|it| it == "yaml" || it == "yml") => {
                    inputs.manifests.push(file.clone());
                    entries.push(file);
                }
                _ => {}
            }
        }
        entries.dedup();
        files.prefetch(&mut inputs.manifests.iter().map(PathBuf::as_path));
        entries
            .iter()
            .filter_map(|entry| Some(Path::new(".").join(entry.strip_prefix(folder).ok()?)))
            .collect()
    }

    fn components<'n>(
        self,
        spec: Node<'n>,
        folder: &Path,
        inputs: &mut Inputs,
        findings: &mut Vec<Finding>,
    ) -> Vec<Node<'n>> {
        let files = self.builder.files();
        let may_be_absent =
            spec.get("ignoreMissingComponents").and_then(Node::as_bool) == Some(true);
        let mut components = Vec::new();
        for entry in list(spec, &["components"]) {
            let Some(text) = entry.as_str() else { continue };
            if text.starts_with('/')
                || text.contains("://")
                || text.starts_with("git@")
                || text.starts_with("github.com")
            {
                let finding = Finding::error(
                    Rule::FailedBuild,
                    entry,
                    "Flux takes only components of the same source",
                );
                findings.push(finding.help("write the way to it from `spec.path`"));
                continue;
            }
            let component = paths::normalized(&folder.join(text));
            let mut candidates = FILE_NAMES.iter().map(|name| component.join(name));
            inputs.kustomizations.extend(candidates.find(|file| files.is_file(file)));
            if !may_be_absent || files.is_folder(&component) {
                components.push(entry);
            }
            inputs.folders.push(component);
        }
        components
    }

    fn without_folder(self, path: Node, folder: &Path, artifact: &Artifact) -> Build {
        let files = self.builder.files();
        match files.absence(&folder.join(FILE_NAMES[0])) {
            Some(Absence::Ignored) => {
                return Build::without(Location::of_value(path), Reason::Generated);
            }
            Some(_) => return Build::without(Location::of_value(path), Reason::NotCheckedOut),
            None => {}
        }
        let top = code(&paths::relative(&artifact.root).display().to_string());
        let help = sources::similar(files, folder)
            .unwrap_or(format!("name a folder, by its path from {top}"));
        let message = format!("the folder {} does not exist", path.show());
        let mut finding = Finding::error(Rule::MissingFile, path, message).help(help);
        if let Some(doubt) = artifact.doubt {
            finding.downgrade(doubt);
        }
        let left_out = vec![LeftOut { location: finding.location.clone(), reason: Reason::Absent }];
        Build { findings: vec![finding], left_out, ..Build::default() }
    }

    /// A kustomization finds only what the artifact holds.
    fn needs_ignored_file(
        self,
        path: Node,
        artifact: &Artifact,
        inputs: &Inputs,
    ) -> Option<Finding> {
        let (files, mut seen) = (self.builder.files(), HashSet::default());
        let tops = inputs.kustomizations.iter().filter_map(|file| self.graph.get(file));
        let layers: Vec<_> = tops.flat_map(|top| self.graph.add_below(top, &mut seen)).collect();
        let mut needed = layers.iter().flat_map(|layer| layer.files.iter().map(|(file, _)| file));
        let lost = needed.find(|file| {
            self.ignore_files.exclude(files, &artifact.root, artifact.ignore.as_deref(), file)
                && files.is_file(file)
        })?;
        let lost = code(&paths::relative(lost).display().to_string());
        let finding = Finding::error(
            Rule::MissingFile,
            path,
            format!("the build needs {lost}, which Flux leaves out of the source"),
        );
        Some(
            finding
                .help("bring it back with a `!` line in `.sourceignore` or the source's `ignore`"),
        )
    }
}

fn list_resources(kustomization: &mut Document, entries: &[PathBuf], cause: Node) {
    let root = kustomization.root().id();
    let list = kustomization.set_field(root, "resources", New::Supplied(Value::List, cause.spot()));
    let add = |entry: &PathBuf| {
        kustomization.add(New::Supplied(Value::Str(&entry.to_string_lossy()), cause.spot()))
    };
    let items: Vec<_> = entries.iter().map(add).collect();
    kustomization.set_children(list, &items);
}
