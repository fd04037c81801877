//! What a chart says of itself: its defaults, its schema and its subcharts.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::ChartFiles;
use super::release::items;
use crate::finding::{Finding, Findings, Rule, Severity};
use crate::schema::json_schema::WholeSchema;
use crate::source::{self, Source};
use crate::tree::{Document, Node};
use crate::yaml;

const MAX_DEPTH: usize = 8;

pub struct Chart {
    pub name: String,
    /// Its `Chart.yaml`, and the file that lists its dependencies.
    metadata: Vec<Document>,
    pub defaults: Option<Document>,
    /// Whether its `values.yaml` has more than was read. Helm 4 merges its later documents.
    pub has_further_defaults: bool,
    /// Why its `values.yaml` cannot be read.
    pub syntax_error: Option<Finding>,
    schema_text: Option<Arc<Source>>,
    schema: OnceLock<Result<WholeSchema, &'static str>>,
    pub subcharts: Vec<Chart>,
}

/// A file of a chart as text. One from an archive is named as if the chart were a folder.
pub fn text(
    files: &ChartFiles,
    inside: &Path,
    label: &str,
    variant: Option<String>,
) -> Option<Arc<Source>> {
    let file = files.0.get(inside)?;
    let (path, variant) = match &file.path {
        Some(path) => (path.clone(), variant),
        None => (Path::new(label).join(inside), Some("in the archive".into())),
    };
    Some(Arc::new(Source { variant, ..source::decode(path, file.bytes.clone()).ok()? }))
}

impl Chart {
    /// `read` gives a file by its path within the chart.
    pub fn of(files: &ChartFiles, read: &dyn Fn(&Path) -> Option<Arc<Source>>) -> Option<Self> {
        Self::at(Path::new(""), files, read)
    }

    fn at(
        folder: &Path,
        files: &ChartFiles,
        read: &dyn Fn(&Path) -> Option<Arc<Source>>,
    ) -> Option<Self> {
        let parse = |name| {
            yaml::documents(&read(&folder.join(name))?, &mut Findings::default()).into_iter().next()
        };
        let own = parse("Chart.yaml")?;
        let mut problems = Findings::default();
        let text = read(&folder.join("values.yaml"));
        let mut defaults = text.map(|it| yaml::documents(&it, &mut problems)).unwrap_or_default();
        // Only some versions of Helm refuse text after `---`.
        let is_fatal = |it: &Finding| {
            (it.rule, it.severity) == (Rule::YamlSyntax, Severity::Error)
                && !it.location.text().starts_with("---")
        };
        let has_further_defaults =
            defaults.len() > 1 || problems.iter().any(|it| it.rule == Rule::YamlSyntax);
        defaults.truncate(1);
        let syntax_error = problems.into_iter().find(is_fatal).filter(|_| defaults.is_empty());
        let below = folder.join("charts");
        let is_subchart = |path: &&PathBuf| {
            // Helm passes over such folders.
            let is_hidden = |name: &OsStr| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]);
            path.ends_with("Chart.yaml")
                && path.ancestors().nth(2) == Some(&below)
                && !path.iter().nth_back(1).is_some_and(is_hidden)
        };
        let subcharts =
            files.0.keys().filter(is_subchart).filter(|_| folder.iter().count() < 2 * MAX_DEPTH);
        Some(Self {
            name: own.root().str_at(&["name"])?.into(),
            metadata: [own]
                .into_iter()
                .chain(parse("requirements.yaml"))
                .chain(parse("Chart.lock"))
                .collect(),
            defaults: defaults.pop(),
            has_further_defaults,
            syntax_error,
            schema_text: read(&folder.join("values.schema.json"))
                .filter(|it| !it.text.trim().is_empty()),
            schema: OnceLock::new(),
            subcharts: subcharts.filter_map(|path| Self::at(path.parent()?, files, read)).collect(),
        })
    }

    pub fn version(&self) -> String {
        self.metadata[0].root().get("version").map(super::values::text_of).unwrap_or_default()
    }

    pub fn is_library(&self) -> bool {
        self.metadata[0].root().str_at(&["type"]) == Some("library")
    }

    /// The entries of `dependencies`.
    pub fn dependencies(&self) -> impl Iterator<Item = Node<'_>> {
        let lists = self.metadata.iter().filter(|it| !it.source().path.ends_with("Chart.lock"));
        lists.flat_map(|it| items(it.root(), &["dependencies"]))
    }

    /// A dependency's version in `Chart.lock`.
    pub fn locked(&self, name: &str) -> Option<Node<'_>> {
        let lock = self.metadata.iter().find(|it| it.source().path.ends_with("Chart.lock"))?;
        items(lock.root(), &["dependencies"])
            .find(|it| it.str_at(&["name"]) == Some(name))?
            .get("version")
    }

    pub fn subchart(&self, name: &str) -> Option<&Self> {
        self.subcharts.iter().find(|subchart| subchart.name == name)
    }

    /// `None` where it has none. The error says why it cannot be used.
    pub fn schema(&self) -> Option<Result<&WholeSchema, &'static str>> {
        let text = &self.schema_text.as_ref()?.text;
        let compile = || {
            WholeSchema::of_chart(serde_json::from_str(text).map_err(|_| "it is not valid JSON")?)
        };
        Some(self.schema.get_or_init(compile).as_ref().map_err(|reason| *reason))
    }
}
