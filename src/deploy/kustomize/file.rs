//! Reads one kustomization.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FILE_NAMES, Patch, Target, Transformers};
use crate::deploy::discover::Role;
use crate::finding::{Finding, Findings, Location, Place, Rule, Severity, rename};
use crate::object::TypeMeta;
use crate::source::{Absence, Entry, Files, Ignored, Source, paths};
use crate::text::{self, code};
use crate::tree::{Document, Node};
use crate::yaml;

const KEYS: [&str; 33] = [
    "apiVersion",
    "bases",
    "buildMetadata",
    "commonAnnotations",
    "commonLabels",
    "components",
    "configMapGenerator",
    "configurations",
    "crds",
    "generatorOptions",
    "generators",
    "helmChartInflationGenerator",
    "helmCharts",
    "helmGlobals",
    "imageTags",
    "images",
    "kind",
    "labels",
    "metadata",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "openapi",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "replicas",
    "resources",
    "secretGenerator",
    "sortOptions",
    "transformers",
    "vars",
];
const GENERATOR_INPUT: Role = Role::Skipped("it is a generator's input");
const SETTINGS: Role = Role::Skipped("it configures Kustomize");

/// All paths in it are absolute.
pub struct Kustomization {
    pub path: PathBuf,
    pub source: Arc<Source>,
    pub is_component: bool,
    /// The files that it names, and as what.
    pub files: Vec<(PathBuf, Role)>,
    /// The kustomization files of its bases, and of the components that change its objects.
    pub bases: Vec<PathBuf>,
    pub components: Vec<PathBuf>,
    /// The kustomization files that build its transformers and generators.
    pub plugins: Vec<PathBuf>,
    pub inflates_charts: bool,
    /// Whether it may hold objects, or give them names, that its readable files do not show.
    pub is_open: bool,
    /// The entries that name an address, which building it would fetch.
    pub remotes: Vec<Location>,
    pub changes: Transformers,
    pub findings: Findings,
}

struct Reader<'a> {
    files: &'a dyn Files,
    kustomization: Kustomization,
}

impl Kustomization {
    /// `None` where the file cannot be read, or only has the name: Flux has a Kustomization kind too.
    pub fn read(files: &dyn Files, path: &Path) -> Option<Self> {
        Self::of(files, path, files.text(&paths::relative(path)).ok()?)
    }

    /// As [`read`](Self::read), where the text is at hand.
    pub fn of(files: &dyn Files, path: &Path, source: Arc<Source>) -> Option<Self> {
        let mut findings = Findings::default();
        let documents = yaml::documents(&source, &mut findings);
        let root = documents.first().map(Document::root);
        let meta = root.map(TypeMeta::of);
        if meta.is_some_and(|meta| !matches!(meta.group, "" | "kustomize.config.k8s.io")) {
            return None;
        }
        let is_template = root.is_none() && crate::yaml::is_template(&source.text);
        let kustomization = Self {
            path: path.to_owned(),
            source,
            is_component: meta.is_some_and(|meta| meta.kind == "Component"),
            files: Vec::new(),
            bases: Vec::new(),
            components: Vec::new(),
            plugins: Vec::new(),
            inflates_charts: false,
            is_open: root.is_none(),
            remotes: Vec::new(),
            changes: Transformers::default(),
            findings: if is_template { Findings::default() } else { findings },
        };
        let mut reader = Reader { files, kustomization };
        root.inspect(|root| reader.read(*root));
        Some(reader.kustomization)
    }

    pub fn children(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.components.iter().chain(&self.bases).chain(&self.plugins)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

impl Reader<'_> {
    fn read(&mut self, root: Node) {
        self.kustomization.changes.read(root);
        super::settings::check_types(root, &mut self.kustomization.findings);
        for field in root.fields() {
            let key = KEYS
                .into_iter()
                .chain(["validators"])
                .find(|key| key.eq_ignore_ascii_case(field.key()));
            match key {
                Some("openapi") => drop(self.file(field.get("path"), SETTINGS)),
                Some(key) => field.items().for_each(|entry| self.read_entry(key, entry)),
                None => self.report_unknown(field),
            }
        }
        let Kustomization { findings, remotes, inflates_charts, .. } = &self.kustomization;
        self.kustomization.is_open |=
            !findings.is_empty() || !remotes.is_empty() || *inflates_charts;
    }

    fn read_entry(&mut self, key: &str, entry: Node) {
        let list = |key| entry.get(key).into_iter().flat_map(Node::items);
        self.kustomization.is_open |= matches!(key, "generators" | "transformers")
            || key == "patches" && entry.get("options").is_some();
        match key {
            "resources" | "bases" | "components" => self.include(entry, key == "components"),
            "patches" | "patchesJson6902" if entry.is_map() => {
                self.patch_file(entry.get("path"), entry.get("target"))
            }
            "patches" | "patchesStrategicMerge" => self.patch(entry),
            "crds" => drop(self.file(Some(entry), Role::Unlisted)),
            "configurations" => drop(self.file(Some(entry), SETTINGS)),
            "replacements" => self.replacement_file(entry.get("path")),
            "generators" | "transformers" | "validators" => self.plugin(entry),
            "configMapGenerator" | "secretGenerator" => {
                list("files")
                    .chain(list("envs"))
                    .chain(entry.get("env"))
                    .for_each(|input| drop(self.file(Some(input), GENERATOR_INPUT)));
            }
            "helmCharts" | "helmChartInflationGenerator" => {
                self.kustomization.inflates_charts = true;
                let values =
                    entry.get("valuesFile").into_iter().chain(list("additionalValuesFiles"));
                values.for_each(|values| {
                    drop(self.file(Some(values), Role::Skipped("it holds a Helm chart's values")))
                });
                self.kustomization.remotes.extend(
                    entry.get("repo").or(entry.get("chartRepoUrl")).map(Location::of_value),
                );
            }
            _ => {}
        }
    }

    fn include(&mut self, entry: Node, is_component: bool) {
        let Some((path, kind)) = self.locate(entry, entry.as_str()) else { return };
        if kind != Entry::Folder {
            return self.kustomization.files.push((path, Role::Resource));
        }
        match FILE_NAMES.iter().map(|name| path.join(name)).find(|file| self.files.is_file(file)) {
            Some(file) if is_component => self.kustomization.components.push(file),
            Some(file) => self.kustomization.bases.push(file),
            None if self.warn_of_checkout(entry, &path.join(FILE_NAMES[0])) => {}
            None => {
                let message = format!("the folder {} has no kustomization.yaml", entry.show());
                let help = "add one there, or list the folder's files here";
                self.kustomization
                    .findings
                    .push(Finding::error(Rule::MissingFile, entry, message).help(help));
            }
        }
    }

    /// An entry that is a path, or else a patch's text.
    fn patch(&mut self, entry: Node) {
        if entry.as_str().is_some_and(is_inline) {
            self.kustomization.changes.add_inline_patch(Some(entry), None);
        } else {
            self.patch_file(Some(entry), None);
        }
    }

    fn patch_file(&mut self, entry: Option<Node>, target: Option<Node>) {
        let (known, target) = (self.kustomization.files.len(), target.map(Target::read));
        let documents = self.documents(entry, Role::Patch);
        if let (Some((_, role)), Some(first)) =
            (self.kustomization.files.get_mut(known), documents.first())
        {
            *role = Role::of_patch(first.root(), target.as_ref());
        }
        let patches = documents.into_iter().map(|document| Patch {
            document,
            target: target.clone(),
            is_inline: false,
        });
        self.kustomization.changes.patches.extend(patches);
    }

    fn replacement_file(&mut self, entry: Option<Node>) {
        for document in self.documents(entry, SETTINGS) {
            document
                .root()
                .items()
                .chain([document.root()])
                .for_each(|replacement| self.kustomization.changes.add_replacement(replacement));
        }
    }

    /// Kustomize's own transformers can be configured in files of their own.
    fn plugin(&mut self, entry: Node) {
        let folder = self.kustomization.folder().join(entry.as_str().unwrap_or_default());
        let built = FILE_NAMES.iter().map(|name| paths::normalized(&folder.join(name)));
        self.kustomization.plugins.extend(
            built.filter(|file| *file != self.kustomization.path && self.files.is_file(file)),
        );
        let documents = match entry.as_str() {
            Some(text) if is_inline(text) => {
                yaml::documents(&Arc::new(Source::new("", text)), &mut Findings::default())
            }
            _ => self.documents(Some(entry), SETTINGS),
        };
        // Their paths start where the plugin is used, which may not be here, so a miss proves nothing.
        let findings = std::mem::take(&mut self.kustomization.findings);
        for plugin in documents.iter().map(Document::root) {
            let changes = &mut self.kustomization.changes;
            changes.read(plugin);
            changes.add_labels(plugin.get("labels"), true);
            changes.add_inline_patch(
                plugin.get("patch").or(plugin.get("jsonOp")).or(plugin.get("patches")),
                plugin.get("target"),
            );
            if TypeMeta::of(plugin).kind == "NamespaceTransformer" {
                changes.namespace =
                    Some(plugin.str_at(&["metadata", "namespace"]).unwrap_or("default").into());
            }
            self.kustomization
                .remotes
                .extend(plugin.get("repo").map(|_| Location::of_value(entry)));
            let list = |key| plugin.get(key).into_iter().flat_map(Node::items);
            self.patch_file(plugin.get("path"), plugin.get("target"));
            list("paths").for_each(|entry| self.patch(entry));
            list("replacements").for_each(|entry| self.replacement_file(entry.get("path")));
        }
        self.kustomization.findings = findings;
    }

    fn documents(&mut self, entry: Option<Node>, role: Role) -> Vec<Document> {
        let source =
            self.file(entry, role).and_then(|path| self.files.text(&paths::relative(&path)).ok());
        source.map(|source| yaml::documents(&source, &mut Findings::default())).unwrap_or_default()
    }

    /// Records the file that an entry names.
    fn file(&mut self, entry: Option<Node>, role: Role) -> Option<PathBuf> {
        let text = entry?.as_str();
        // A generator may write `key=path`.
        let text = text.map(|text| {
            text.split_once('=').filter(|_| role == GENERATOR_INPUT).map_or(text, |(_, path)| path)
        });
        let (path, _) = self.locate(entry?, text).filter(|(_, kind)| *kind == Entry::File)?;
        self.kustomization.files.push((path.clone(), role));
        Some(path)
    }

    fn locate(&mut self, entry: Node, text: Option<&str>) -> Option<(PathBuf, Entry)> {
        let text = text.filter(|text| !text.is_empty())?;
        let path = paths::normalized(&self.kustomization.folder().join(text));
        let found = self.files.entry(&path).ok();
        if is_remote(text, found.is_some()) {
            self.kustomization.remotes.push(Location::of_value(entry));
            return None;
        }
        self.kustomization.is_open |= found.is_none();
        if found.is_none() && !text.contains("${") && !text.contains("{{") {
            self.report_missing(entry, text, &path);
        }
        Some((path, found?))
    }

    fn report_missing(&mut self, entry: Node, text: &str, path: &Path) {
        if self.warn_of_checkout(entry, path) {
            return;
        }
        let mut finding = Finding::error(
            Rule::MissingFile,
            entry,
            format!("{} does not exist", crate::text::quoted(text)),
        );
        finding.help = Some(match self.similar_file(path) {
            Some(name) => format!("did you mean {}?", code(&name)),
            // Beside a chart, a kustomization is there to rework what Helm will print into that file.
            None if self.files.is_file(&self.kustomization.path.with_file_name("Chart.yaml")) => {
                return;
            }
            None if self.files.absence(path) == Some(Absence::Ignored) => {
                finding.severity = Severity::Warning;
                Absence::Ignored.explanation().into()
            }
            None => "add the file, or remove this entry".into(),
        });
        self.kustomization.findings.push(finding);
    }

    /// Warns if the checkout is what lacks a path, and says whether it did.
    fn warn_of_checkout(&mut self, entry: Node, path: &Path) -> bool {
        let Some(absence @ (Absence::Submodule | Absence::Sparse)) = self.files.absence(path)
        else {
            return false;
        };
        let message = format!("{} is not checked out, so it is not checked", entry.show());
        let finding = Finding::warning(Rule::MissingFile, entry, message);
        self.kustomization.findings.push(finding.help(absence.explanation()));
        true
    }

    fn similar_file(&self, path: &Path) -> Option<String> {
        let folder = path.parent().filter(|folder| {
            folder.starts_with(self.kustomization.folder())
                && self.kustomization.findings.len() < 20
        })?;
        let listing = self.files.walk(folder, Ignored::Keep).files;
        let names = listing
            .iter()
            .filter(|file| file.parent() == Some(folder))
            .filter_map(|file| file.file_name()?.to_str());
        Some(text::nearest(path.file_name()?.to_str()?, names)?.word.to_owned())
    }

    /// Kustomize refuses any key that it does not know, but a later release may know more, so only a near miss counts.
    fn report_unknown(&mut self, field: Node) {
        let Some(nearest) = text::nearest(field.key(), KEYS) else { return };
        let is_safe =
            nearest.is_only && field.parent().is_some_and(|root| root.get(nearest.word).is_none());
        let finding = Finding::error(
            Rule::UnknownField,
            Place::key(field),
            format!("unknown field {}", code(field.key())),
        )
        .help(format!("did you mean `{}`?", nearest.word))
        .fix(rename(field, nearest.word, is_safe));
        self.kustomization.findings.push(finding);
    }
}

fn is_inline(text: &str) -> bool {
    text.contains('\n') || text.starts_with('{')
}

/// Whether Kustomize would fetch an entry. It tries an address before a folder of that name.
fn is_remote(text: &str, exists: bool) -> bool {
    let first = text.split('/').next().unwrap_or_default().to_ascii_lowercase();
    let is_host = text.contains('/') && !first.starts_with('.') && first.contains('.');
    first == "github.com"
        || first.contains([':', '@']) && text.contains('/')
        || !exists && (is_host || text.contains("?ref="))
}
