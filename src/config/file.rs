//! Reads `crdlint.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::RegexSet;
use serde::Deserialize;
use toml::Spanned;

use super::clusters::{ClusterTable, DeclaredCluster, SourceTable};
use super::globs::{PathGlobs, wildcard};
use super::shortlist::Shortlist;
use super::suppressions::{Ignore, Ignores};
use super::{Settings, Suppressions};
use crate::deploy::sources::DeclaredSource;
use crate::error::{Error, Result};
use crate::finding::{Finding, Location, Rule, Severity};
use crate::source::{self, Files, Source, Span, paths};
use crate::text::{self, code};
use crate::toml_file;

const FORMAT_VERSION: u32 = 1;

pub struct Config {
    pub deny_warnings: bool,
    pub baseline: Option<PathBuf>,
    pub clusters: Vec<DeclaredCluster>,
    pub sources: Vec<DeclaredSource>,
    /// The top level, then each `[[override]]`.
    sections: Vec<Section>,
    shortlist: Shortlist,
}

struct Section {
    /// `None` at the top level, which holds for every file.
    paths: Option<PathGlobs>,
    exclude: PathGlobs,
    settings: Settings,
}

type Texts = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    version: Option<Spanned<u32>>,
    kubernetes_version: Option<Spanned<toml::Value>>,
    crds: Texts,
    schemas: Texts,
    packs: Texts,
    policies: Texts,
    exclude: Texts,
    require_schemas: Option<bool>,
    deny_warnings: Option<Spanned<bool>>,
    baseline: Option<Spanned<String>>,
    rules: BTreeMap<Spanned<String>, Level>,
    ignore: Vec<Spanned<IgnoreTable>>,
    cluster: Vec<Spanned<ClusterTable>>,
    source: Vec<Spanned<SourceTable>>,
    r#override: Vec<Spanned<Table>>,
    paths: Option<Spanned<Texts>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct IgnoreTable {
    rules: Texts,
    paths: Texts,
    groups: Texts,
    kinds: Texts,
    objects: Texts,
    fields: Texts,
    policies: Texts,
    /// For the people who read the config.
    #[serde(rename = "reason")]
    _reason: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Off,
    Info,
    #[serde(alias = "warn")]
    Warning,
    Error,
}

impl Config {
    pub fn load(files: &dyn Files, path: &Path) -> Result<Self> {
        let source = files.text(path)?;
        let folder = paths::absolute(path).parent().map(Path::to_owned).unwrap_or_default();
        Reader { files, source: &source, folder }.config(toml_file::read(&source, FORMAT_VERSION)?)
    }

    /// The sections that hold for a file, or `None` where one of them excludes it.
    pub fn sections_for(&self, file: &Path, obeys_excludes: bool) -> Option<Vec<usize>> {
        if let [only] = self.sections.as_slice()
            && only.exclude.is_empty()
        {
            return Some(vec![0]);
        }
        let file = paths::absolute(file);
        let holds = |(_, section): &(usize, &Section)| {
            section.paths.as_ref().is_none_or(|paths| paths.matches(&file))
        };
        let kept = |(index, section): (usize, &Section)| {
            (!obeys_excludes || !section.exclude.matches(&file)).then_some(index)
        };
        let candidates = self.shortlist.candidates([&*file.to_string_lossy()]).into_iter();
        candidates.map(|index| (index, &self.sections[index])).filter(holds).map(kept).collect()
    }

    /// Later sections win over earlier ones, and add to their lists.
    pub fn settings(&self, sections: &[usize]) -> Settings {
        let mut merged = Settings::default();
        for section in sections.iter().map(|index| self.sections[*index].settings.clone()) {
            merged.release = section.release.or(merged.release);
            merged.require_schemas = section.require_schemas.or(merged.require_schemas);
            merged.crds.splice(0..0, section.crds);
            merged.schemas.splice(0..0, section.schemas);
            merged.packs.extend(section.packs);
            merged.policies.extend(section.policies);
            merged.suppressions.levels.extend(section.suppressions.levels);
            merged.suppressions.ignores.extend(section.suppressions.ignores);
        }
        merged
    }
}

pub(super) struct Reader<'a> {
    files: &'a dyn Files,
    source: &'a Arc<Source>,
    /// Absolute. The config's paths start here.
    folder: PathBuf,
}

impl Reader<'_> {
    fn config(&self, top: Table) -> Result<Config> {
        if let Some(paths) = &top.paths {
            let finding = self
                .mistake(paths.span(), "`paths` belongs in an `[[override]]` or an `[[ignore]]`");
            return Err(finding
                .help("name the paths to check on the command line, or use `exclude`")
                .into());
        }
        let mut sections = vec![self.section(&top)?];
        for entry in &top.r#override {
            let table = entry.get_ref();
            let misplaced = [
                table.version.as_ref().map(|value| ("version", value.span())),
                table.deny_warnings.as_ref().map(|value| ("deny-warnings", value.span())),
                table.baseline.as_ref().map(|value| ("baseline", value.span())),
                table.cluster.first().map(|value| ("cluster", value.span())),
                table.source.first().map(|value| ("source", value.span())),
                table.r#override.first().map(|value| ("override", value.span())),
            ];
            if let Some((key, span)) = misplaced.into_iter().flatten().next() {
                let finding =
                    self.mistake(span, format!("`{key}` holds for the whole run, not for a path"));
                return Err(finding.help("move it above the first table").into());
            }
            if table.paths.is_none() {
                let finding =
                    self.mistake(entry.span(), "this `[[override]]` does not say where it holds");
                return Err(finding.help("add `paths = [\"clusters/old\"]`").into());
            }
            sections.push(self.section(table)?);
        }
        let conditions =
            |section: &Section| section.paths.iter().map(PathGlobs::outlines).collect();
        Ok(Config {
            shortlist: Shortlist::new(&sections.iter().map(conditions).collect::<Vec<_>>()),
            deny_warnings: top.deny_warnings.is_some_and(Spanned::into_inner),
            baseline: top.baseline.map(|path| self.resolved(path.get_ref())),
            clusters: top.cluster.iter().map(|it| self.cluster(it)).collect::<Result<_>>()?,
            sources: top.source.iter().map(|it| self.source(it)).collect::<Result<_>>()?,
            sections,
        })
    }

    fn section(&self, table: &Table) -> Result<Section> {
        let level =
            |(id, level): (&Spanned<String>, &Level)| Ok((self.rule(id)?, level.severity()));
        let ignores = table.ignore.iter().map(|entry| self.ignore(entry));
        let suppressions = Suppressions {
            levels: table.rules.iter().map(level).collect::<Result<_>>()?,
            ignores: vec![Arc::new(Ignores::new(ignores.collect::<Result<_>>()?))],
        };
        let settings = Settings {
            release: table
                .kubernetes_version
                .as_ref()
                .map(|value| self.release(value))
                .transpose()?,
            crds: table.crds.iter().map(|path| self.existing(path)).collect::<Result<_>>()?,
            schemas: table
                .schemas
                .iter()
                .map(|location| self.schema_location(location.get_ref()))
                .collect(),
            packs: table.packs.iter().map(|path| self.existing(path)).collect::<Result<_>>()?,
            policies: table
                .policies
                .iter()
                .map(|path| self.existing(path))
                .collect::<Result<_>>()?,
            require_schemas: table.require_schemas,
            suppressions,
        };
        let paths = table.paths.as_ref().map(|paths| self.globs(paths.get_ref())).transpose()?;
        Ok(Section { paths, exclude: self.globs(&table.exclude)?, settings })
    }

    pub(super) fn release(&self, value: &Spanned<toml::Value>) -> Result<crate::object::Release> {
        // Unquoted, 1.30 is the float 1.3, so the text counts and not the value.
        let written = self.source.text.get(value.span()).unwrap_or_default();
        let release = value.get_ref().as_str().unwrap_or(written).parse();
        Ok(release.map_err(|help: String| {
            self.mistake(value.span(), "unknown Kubernetes version").help(help)
        })?)
    }

    fn ignore(&self, entry: &Spanned<IgnoreTable>) -> Result<Ignore> {
        let IgnoreTable { rules, paths, groups, kinds, objects, fields, policies, .. } =
            entry.get_ref();
        if [rules, paths, groups, kinds, objects, fields, policies]
            .iter()
            .all(|condition| condition.is_empty())
        {
            let finding = self.mistake(entry.span(), "this `[[ignore]]` would hide every finding");
            return Err(finding
                .help("narrow it with `rules`, `paths`, `groups`, `kinds`, `objects`, `fields` or `policies`")
                .into());
        }
        let set = |patterns: &Texts, end: &str| {
            RegexSet::new(
                patterns.iter().map(|pattern| format!("^{}{end}", wildcard(pattern.get_ref()))),
            )
            .map_err(|_| Error::from(self.mistake(entry.span(), "these patterns are too long")))
        };
        Ok(Ignore {
            rules: rules.iter().map(|id| self.rule(id)).collect::<Result<_>>()?,
            paths: self.globs(paths)?,
            groups: set(groups, "$")?,
            kinds: set(kinds, "$")?,
            objects: set(objects, "$")?,
            fields: set(fields, r"($|[.\[])")?,
            policies: set(policies, "$")?,
            written: [groups, kinds, objects, fields]
                .map(|patterns| patterns.iter().map(|pattern| pattern.get_ref().clone()).collect()),
        })
    }

    fn rule(&self, id: &Spanned<String>) -> Result<Rule> {
        Rule::from_id(id.get_ref()).ok_or_else(|| {
            let nearest = text::nearest(id.get_ref(), Rule::ALL.iter().map(|rule| rule.id()));
            let help = nearest.map_or("`crdlint explain` lists the rules".into(), |nearest| {
                format!("did you mean `{}`?", nearest.word)
            });
            self.mistake(id.span(), format!("unknown rule {}", code(id.get_ref())))
                .help(help)
                .into()
        })
    }

    fn globs(&self, patterns: &Texts) -> Result<PathGlobs> {
        PathGlobs::new(&self.folder, patterns.iter().map(|pattern| pattern.get_ref().as_str()))
            .map_err(|error| {
                let is_broken = |pattern: &&Spanned<String>| {
                    PathGlobs::new(&self.folder, [&**pattern.get_ref()]).is_err()
                };
                let span = patterns.iter().find(is_broken).map(Spanned::span).unwrap_or_default();
                self.mistake(span, format!("this is no path pattern: {}", error.kind())).into()
            })
    }

    pub(super) fn existing(&self, text: &Spanned<String>) -> Result<PathBuf> {
        let path = self.resolved(text.get_ref());
        match self.files.entry(&path).or_else(|_| self.files.disk().entry(&path)) {
            Ok(_) => Ok(path),
            Err(error) => {
                let finding = self.mistake(text.span(), source::unreadable(&path, &error));
                Err(finding.help("paths start at the config's own folder").into())
            }
        }
    }

    fn resolved(&self, text: &str) -> PathBuf {
        paths::relative(&self.folder.join(text))
    }

    fn schema_location(&self, text: &str) -> String {
        if text.contains("://") || text == "default" {
            text.to_owned()
        } else {
            self.resolved(text).display().to_string()
        }
    }

    pub(super) fn mistake(&self, span: Range<usize>, message: impl Into<String>) -> Finding {
        Finding::error(
            Rule::InvalidConfig,
            Location::new(self.source, Span::new(span.start, span.end)),
            message,
        )
    }
}

impl Level {
    fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Info => Some(Severity::Info),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}
