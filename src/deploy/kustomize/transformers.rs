//! What one layer does to the objects below it. Kustomize and Flux spell it alike.

use std::sync::Arc;

use regex::Regex;

use crate::finding::Findings;
use crate::source::{Source, Span};
use crate::tree::{Document, Node, Style};
use crate::yaml;

#[derive(Default)]
pub struct Transformers {
    pub namespace: Option<String>,
    pub prefix: String,
    pub suffix: String,
    /// Those that reach pod templates, and whether each reaches selectors too.
    pub labels: Vec<(String, String, bool)>,
    /// The names of the images that are replaced.
    pub images: Vec<String>,
    /// The names of the workloads whose replicas are set.
    pub replicas: Vec<String>,
    /// The names of the `$(VAR)` variables.
    pub variables: Vec<String>,
    pub patches: Vec<Patch>,
    /// The fields that `replacements` fill, each as the steps of its path.
    pub replacements: Vec<(Target, Vec<String>)>,
}

/// A strategic merge patch, which is a map, or a JSON patch, which is a list.
pub struct Patch {
    pub document: Document,
    /// Without one, a patch names its own target.
    pub target: Option<Target>,
    /// Whether it is written in a string of the kustomization, with spans that point there.
    pub is_inline: bool,
}

/// The objects that a patch is for. Selectors by label are left out, which only widens it.
#[derive(Clone, Default)]
pub struct Target {
    pub group: Option<String>,
    pub version: Option<String>,
    pub kind: Option<String>,
    pub name: Option<String>,
}

impl Transformers {
    /// Reads the settings that name no file.
    pub fn read(&mut self, settings: Node) {
        let text = |key| settings.str_at(&[key]).filter(|text| !text.is_empty());
        let items = |key| settings.get(key).into_iter().flat_map(Node::items);
        let names = |key| items(key).filter_map(|item| item.str_at(&["name"])).map(str::to_owned);
        self.namespace = text("namespace")
            .or(text("targetNamespace"))
            .map(str::to_owned)
            .or(self.namespace.take());
        self.prefix.insert_str(0, text("namePrefix").or(text("prefix")).unwrap_or_default());
        self.suffix.push_str(text("nameSuffix").or(text("suffix")).unwrap_or_default());
        self.images.extend(names("images"));
        self.replicas.extend(names("replicas"));
        self.variables.extend(names("vars"));
        self.add_labels(settings.get("commonLabels"), true);
        for entry in items("labels") {
            let is_set = |key| entry.get(key).and_then(Node::as_bool) == Some(true);
            let reaches_selectors = is_set("includeSelectors") || entry.get("fields").is_some();
            self.add_labels(
                entry.get("pairs").filter(|_| reaches_selectors || is_set("includeTemplates")),
                reaches_selectors,
            );
        }
        items("replacements").for_each(|replacement| self.add_replacement(replacement));
        for entry in items("patches").chain(items("patchesJson6902")) {
            self.add_inline_patch(entry.get("patch"), entry.get("target"));
        }
    }

    pub fn add_labels(&mut self, pairs: Option<Node>, reach_selectors: bool) {
        let label = |pair: Node| {
            (pair.key().to_owned(), pair.as_str().unwrap_or(pair.raw()).to_owned(), reach_selectors)
        };
        self.labels.extend(pairs.into_iter().flat_map(Node::fields).map(label));
    }

    pub fn add_replacement(&mut self, replacement: Node) {
        for target in replacement.get("targets").into_iter().flat_map(Node::items) {
            let selected = target.get("select").map(Target::read).unwrap_or_default();
            let paths =
                target.get("fieldPaths").into_iter().flat_map(Node::items).filter_map(Node::as_str);
            let mut paths: Vec<_> = paths.collect();
            paths.extend(paths.is_empty().then_some("metadata.name"));
            self.replacements.extend(paths.into_iter().map(|path| (selected.clone(), steps(path))));
        }
    }

    pub fn add_inline_patch(&mut self, text: Option<Node>, target: Option<Node>) {
        let Some((node, text)) = text.and_then(|node| Some((node, node.as_str()?))) else { return };
        // A literal block is YAML where it stands, only indented, so it is read in place.
        let body = node
            .raw()
            .find('\n')
            .filter(|_| node.style() == Style::Block && node.raw().starts_with('|'));
        let span =
            body.map(|header| Span { start: node.span().start + header as u32 + 1, ..node.span() });
        let in_place =
            span.and_then(|span| yaml::parse(node.source(), span, &mut Findings::default()));
        let is_inline = in_place.is_some();
        let documents = match in_place {
            Some(document) => vec![document],
            None => yaml::documents(&Arc::new(Source::new("", text)), &mut Findings::default()),
        };
        self.patches.extend(documents.into_iter().map(|document| Patch {
            document,
            target: target.map(Target::read),
            is_inline,
        }));
    }

    /// Whether this layer may pick objects of a kind by their group or version.
    pub fn may_select_by_version(&self, kind: &str) -> bool {
        let selects = |patch: &Patch| match &patch.target {
            Some(target) => {
                (target.group.is_some() || target.version.is_some())
                    && target.kind.as_deref().is_none_or(|pattern| is_match(pattern, kind))
            }
            None => patch.document.root().str_at(&["kind"]) == Some(kind),
        };
        // Which objects these two read from is not kept.
        !self.replacements.is_empty()
            || !self.variables.is_empty()
            || self.patches.iter().any(selects)
    }

    /// Whether objects may leave this layer under another identity.
    pub fn may_rename(&self) -> bool {
        self.namespace.is_some()
            || !(self.prefix.is_empty()
                && self.suffix.is_empty()
                && self.patches.is_empty()
                && self.replacements.is_empty())
    }
}

impl Target {
    pub fn read(target: Node) -> Self {
        let text = |key| target.str_at(&[key]).filter(|text| !text.is_empty()).map(str::to_owned);
        Self {
            group: text("group"),
            version: text("version"),
            kind: text("kind"),
            name: text("name"),
        }
    }

    /// The target that a patch names by its own kind and name.
    pub fn of_patch(patch: Node) -> Self {
        let text = |keys: &[&str]| patch.str_at(keys).map(str::to_owned);
        Self { kind: text(&["kind"]), name: text(&["metadata", "name"]), ..Self::default() }
    }

    /// `names` are those that the object has on its way up through the layers.
    pub fn matches(&self, kind: &str, names: &[String]) -> bool {
        self.kind.as_deref().is_none_or(|pattern| is_match(pattern, kind))
            && self
                .name
                .as_deref()
                .is_none_or(|pattern| names.iter().any(|name| is_match(pattern, name)))
    }
}

/// Kustomize reads each part of a target as a pattern for the whole text.
fn is_match(pattern: &str, text: &str) -> bool {
    let is_pattern = pattern.contains(['*', '|', '(', '[', '+', '?', '^', '$']);
    pattern == text
        || is_pattern
            && Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|regex| regex.is_match(text))
}

/// `spec.containers.[name=web].image`, split at the dots outside brackets.
fn steps(path: &str) -> Vec<String> {
    let mut in_brackets = false;
    let ends_step = |c: char| {
        in_brackets = c == '[' || in_brackets && c != ']';
        c == '.' && !in_brackets
    };
    path.split(ends_step).filter(|step| !step.is_empty()).map(str::to_owned).collect()
}
