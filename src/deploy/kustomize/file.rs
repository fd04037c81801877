//! The files that one kustomization names. Whether they are right is for the build to say.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::FILE_NAMES;
use crate::deploy::discover::Role;
use crate::finding::Findings;
use crate::object::TypeMeta;
use crate::source::{self, Files, Source, paths};
use crate::tree::{Document, Node};
use crate::yaml;

const GENERATOR_INPUT: Role = Role::Skipped("it is a generator's input");
const CHART_VALUES: Role = Role::Skipped("it holds a Helm chart's values");

/// All paths in it are absolute.
pub struct Kustomization {
    pub path: PathBuf,
    pub source: Arc<Source>,
    pub is_component: bool,
    /// The files that it names, and as what. They need not exist.
    pub files: Vec<(PathBuf, Role)>,
    /// The kustomization files of its bases, its components and its plugins.
    pub children: Vec<PathBuf>,
    pub inflates_charts: bool,
    pub may_select_by_version: bool,
}

impl Kustomization {
    /// `None` where the file cannot be read, or only has the name: Flux has a Kustomization kind too.
    pub fn read(files: &dyn Files, path: &Path) -> Option<Self> {
        let source = files.manifest(&paths::relative(path)).ok()?;
        let documents = yaml::documents(&source, &mut Findings::default());
        let root = documents.first().map(Document::root);
        let meta = root.map(TypeMeta::of);
        let is_object = root.is_some_and(|root| root.get("spec").is_some());
        if is_object
            && meta.is_some_and(|meta| !matches!(meta.group, "" | "kustomize.config.k8s.io"))
        {
            return None;
        }
        let mut kustomization = Self {
            path: path.to_owned(),
            source: source.clone(),
            is_component: meta.is_some_and(|meta| meta.kind == "Component"),
            files: Vec::new(),
            children: Vec::new(),
            inflates_charts: false,
            may_select_by_version: root.is_some_and(may_select_by_version),
        };
        for field in root.into_iter().flat_map(Node::fields) {
            kustomization.add_field(field, files);
        }
        Some(kustomization)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Whether another version of it plays the same part among the files.
    pub fn names_the_same_as(&self, other: &Self) -> bool {
        let traits = |it: &Self| (it.is_component, it.inflates_charts, it.may_select_by_version);
        (&self.files, &self.children, traits(self))
            == (&other.files, &other.children, traits(other))
            && self.comments().eq(other.comments())
    }

    /// Those that may name a file which is switched off, each with the heading above it.
    fn comments(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut heading = "";
        self.source.text.lines().filter_map(move |line| {
            heading = as_heading(line).unwrap_or(heading);
            (line.contains('#') && line.contains('.')).then_some((heading, line))
        })
    }

    /// The files whose entries are commented out.
    pub fn switched_off(&self) -> impl Iterator<Item = PathBuf> {
        let lines = self.source.text.lines().map(str::trim);
        let entries =
            lines.filter_map(|line| line.strip_prefix('#')?.trim_start().strip_prefix("- "));
        let names = entries.filter_map(|entry| entry.split_whitespace().next()).map(Path::new);
        names
            .filter(|name| source::is_manifest_name(name))
            .map(|name| paths::normalized(&self.folder().join(name)))
    }

    fn add_field(&mut self, field: Node, files: &dyn Files) {
        // Kustomize takes its keys in any case.
        let key = field.key().to_ascii_lowercase();
        if key == "openapi" {
            self.add_file(field.get("path"), Role::Setting);
        }
        for entry in field.items() {
            let list = |key| entry.get(key).into_iter().flat_map(Node::items);
            match key.as_str() {
                "resources" | "bases" | "components" => {
                    self.add_file_or_folder(entry, Role::Resource, files)
                }
                "patches" | "patchesjson6902" | "patchesstrategicmerge" | "replacements" => {
                    self.add_file(entry.get("path").or(Some(entry)), Role::Setting);
                }
                "configurations" => self.add_file(Some(entry), Role::Setting),
                "crds" => self.add_file(Some(entry), Role::Unlisted),
                "generators" | "transformers" | "validators" => self.add_plugin(entry, files),
                "configmapgenerator" | "secretgenerator" => {
                    // An entry of `files` may be `key=path`.
                    for input in list("files").filter_map(Node::as_str) {
                        self.add_path(
                            input.split_once('=').map_or(input, |(_, path)| path),
                            GENERATOR_INPUT,
                        );
                    }
                    for input in list("envs").chain(entry.get("env")) {
                        self.add_file(Some(input), GENERATOR_INPUT);
                    }
                }
                "helmcharts" | "helmchartinflationgenerator" => {
                    self.inflates_charts = true;
                    for values in list("additionalValuesFiles").chain(entry.get("valuesFile")) {
                        self.add_file(Some(values), CHART_VALUES);
                    }
                }
                _ => {}
            }
        }
    }

    fn add_file_or_folder(&mut self, entry: Node, role: Role, files: &dyn Files) {
        let Some(path) = entry.as_str().and_then(|text| self.locate(text)) else { return };
        // An entry with a manifest's name is probably a file, and any other a folder. Trying it as
        // that first spares asking the disk.
        if source::is_manifest_name(&path) && files.is_file(&path) {
            return self.files.push((path, role));
        }
        let candidates = FILE_NAMES.map(|name| paths::joined(&path, name));
        match candidates.iter().find(|file| files.is_file(file)) {
            Some(child) => self.children.push(child.clone()),
            None if files.is_file(&path) => self.files.push((path, role)),
            // A push that has deleted any of these reaches this kustomization.
            None => {
                self.files.extend(candidates.into_iter().chain([path]).map(|absent| (absent, role)))
            }
        }
    }

    /// Kustomize's own transformers can be configured in files, which name more files.
    fn add_plugin(&mut self, entry: Node, files: &dyn Files) {
        self.add_file_or_folder(entry, Role::Setting, files);
        let Some(text) = entry.as_str() else { return };
        let source = match self.locate(text) {
            Some(path) => files.text(&paths::relative(&path)).ok(),
            None => Some(Arc::new(Source::new("", text))),
        };
        for config in
            source.iter().flat_map(|source| yaml::documents(source, &mut Findings::default()))
        {
            let list = |key| config.root().get(key).into_iter().flat_map(Node::items);
            let replacements = list("replacements").filter_map(|entry| entry.get("path"));
            for path in list("paths").chain(replacements).chain(config.root().get("path")) {
                self.add_file(Some(path), Role::Setting);
            }
        }
    }

    fn add_file(&mut self, entry: Option<Node>, role: Role) {
        if let Some(text) = entry.and_then(Node::as_str) {
            self.add_path(text, role);
        }
    }

    fn add_path(&mut self, text: &str, role: Role) {
        self.files.extend(self.locate(text).map(|path| (path, role)));
    }

    /// `None` for an entry that holds a patch or a config itself.
    fn locate(&self, text: &str) -> Option<PathBuf> {
        let is_inline = text.is_empty() || text.contains('\n') || text.starts_with('{');
        (!is_inline).then(|| paths::normalized(&paths::joined(self.folder(), text)))
    }
}

/// A line that opens a list, though it may be commented out.
pub(super) fn as_heading(line: &str) -> Option<&str> {
    Some(line.trim_start_matches('#').trim())
        .filter(|line| line.ends_with(':') && !line.contains(' '))
}

/// Whether a kustomization's settings may pick an object by its group or version.
pub fn may_select_by_version(settings: Node) -> bool {
    let entries = |key| settings.get(key).into_iter().flat_map(Node::items);
    let names_version = |patch: Node| match patch.get("target") {
        Some(target) => target.get("group").is_some() || target.get("version").is_some(),
        None => true,
    };
    entries("patches").chain(entries("patchesJson6902")).any(names_version)
        || ["patchesStrategicMerge", "replacements", "vars", "transformers"]
            .into_iter()
            .any(|key| entries(key).next().is_some())
}
