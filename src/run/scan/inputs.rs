//! Turns the command line's paths into the files to check.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use foldhash::HashSet;

use crate::config::PathGlobs;
use crate::deploy::discover::Layout;
use crate::error::Result;
use crate::run::profile::{Profile, Profiles};
use crate::run::{Base, Options, Outcome};
use crate::source::{self, CONFIG_FILE, Entry, Files, ReadError, STDIN, Source, paths};

const STDIN_NAME: &str = "<stdin>";

pub type Content = std::result::Result<Arc<Source>, ReadError>;

/// One path of the command line.
pub struct Argument {
    pub path: PathBuf,
    pub is_folder: bool,
    /// Standard input or a pipe with no file name, which has no place in any tree.
    pub is_placeless: bool,
}

pub struct Input {
    pub path: PathBuf,
    pub profile: Arc<Profile>,
    /// The position of the argument that led here.
    pub argument: usize,
    pub is_named: bool,
    /// As its [`Argument`] is.
    pub is_placeless: bool,
    /// Where it cannot be read from `path`.
    pub content: Option<Box<Content>>,
    scanned: OnceLock<Scanned>,
}

struct Scanned {
    /// It lasts for as long as the run keeps the text, and saves a search among all texts.
    source: Weak<Source>,
    bytes: usize,
}

pub struct Inputs {
    pub arguments: Vec<Argument>,
    pub files: Vec<Input>,
    /// Files that a walk met and that are not checked, though they may say what others are.
    pub unchecked: Vec<PathBuf>,
    /// The files that must be asked what they are. A walk has shown all others to be plain ones.
    pub(super) links_and_named: HashSet<PathBuf>,
    /// From `--exclude`.
    excluded: PathGlobs,
}

impl Inputs {
    /// The profile of a file that a build has led to, or `None` where it is excluded.
    pub fn profile_unless_excluded(
        &self,
        file: &Path,
        profiles: &mut Profiles,
    ) -> Result<Option<Arc<Profile>>> {
        if self.is_excluded(file) {
            return Ok(None);
        }
        let project = profiles.project_at(file.parent().unwrap_or(file))?;
        profiles.for_file(project, file, true)
    }

    /// As [`Self::profile_unless_excluded`], without loading any schema or counting its project as checked.
    pub fn excludes(&self, file: &Path, profiles: &mut Profiles) -> Result<bool> {
        let config = profiles.config_at(file.parent().unwrap_or(file))?;
        Ok(self.is_excluded(file) || config.is_some_and(|it| it.sections_for(file, true).is_none()))
    }

    fn is_excluded(&self, path: &Path) -> bool {
        !self.excluded.is_empty() && self.excluded.matches(&paths::absolute(path))
    }

    /// Only for a file that is named, or that a walk of this scan has listed.
    pub(super) fn read_listed(&self, path: &Path, files: &dyn Files) -> Content {
        if self.links_and_named.contains(path) {
            files.manifest(path)
        } else {
            files.listed_manifest(path)
        }
    }

    /// The folders that the command line names.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.arguments.iter().filter(|it| it.is_folder).map(|argument| argument.path.as_path())
    }

    /// `rest` is what else the repository holds.
    pub fn layout(&self, files: &dyn Files, rest: &[PathBuf], needs_rest: bool) -> Layout {
        let listed =
            self.files.iter().map(|input| &input.path).chain(&self.unchecked).map(PathBuf::as_path);
        let placed = self
            .arguments
            .iter()
            .filter(|argument| !argument.is_placeless)
            .map(|argument| argument.path.as_path());
        let listed = listed.chain(rest.iter().map(PathBuf::as_path).filter(|_| needs_rest));
        Layout::read(files, &placed.collect::<Vec<_>>(), &listed.collect::<Vec<_>>(), rest)
    }
}

impl Input {
    pub fn read(&self, files: &dyn Files) -> Content {
        let scanned = || self.scanned.get()?.source.upgrade().map(Ok);
        self.content
            .as_deref()
            .cloned()
            .or_else(scanned)
            .unwrap_or_else(|| files.manifest(&self.path))
    }

    /// The size of its text, or 0 where the scan has not noted it.
    pub fn bytes(&self) -> usize {
        self.scanned.get().map_or(0, |scanned| scanned.bytes)
    }

    pub(super) fn remember(&self, source: &Arc<Source>, options: &Options) {
        // `--watch` replaces the texts of edited files.
        if options.seen.is_none() {
            self.scanned.get_or_init(|| Scanned {
                source: Arc::downgrade(source),
                bytes: source.text.len(),
            });
        }
    }
}

pub fn collect(
    options: &Options,
    files: &dyn Files,
    profiles: &mut Profiles,
    outcome: &mut Outcome,
) -> Result<Inputs> {
    let here = paths::absolute(Path::new("."));
    let excluded = PathGlobs::new(&here, options.exclude.iter().map(String::as_str));
    let excluded = excluded.map_err(|error| format!("--exclude: {error}"))?;
    let base_folder = match &options.base {
        Some(Base::Folder(folder)) => Some(paths::absolute(folder)),
        _ => None,
    };
    let mut collector = Collector {
        options,
        files,
        profiles,
        outcome,
        base_folder,
        inputs: Inputs {
            arguments: Vec::new(),
            files: Vec::new(),
            unchecked: Vec::new(),
            links_and_named: HashSet::default(),
            excluded,
        },
    };
    if options.paths.is_empty() {
        collector.add_argument(Path::new("."))?;
    }
    options.paths.iter().try_for_each(|path| collector.add_argument(path))?;
    let mut inputs = collector.inputs;
    if inputs.arguments.len() > 1 {
        let mut seen = HashSet::default();
        inputs.files.sort_by_key(|input| (input.content.is_none(), !input.is_named));
        inputs.files.retain(|input| seen.insert(paths::absolute(&input.path)));
        inputs.files.sort_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
    }
    Ok(inputs)
}

struct Collector<'a, 'p> {
    options: &'a Options,
    files: &'a dyn Files,
    profiles: &'a mut Profiles<'p>,
    outcome: &'a mut Outcome,
    base_folder: Option<PathBuf>,
    inputs: Inputs,
}

impl Collector<'_, '_> {
    fn add_argument(&mut self, path: &Path) -> Result<()> {
        if path == Path::new(STDIN) {
            let name = self.options.stdin_filename.clone().map(paths::without_leading_dot);
            let is_placeless = name.is_none();
            let name = name.unwrap_or(STDIN_NAME.into());
            let bytes = self.options.stdin.clone().unwrap_or_default();
            let content = source::decode(name.clone(), bytes).map(Arc::new);
            return self.add_named(name, Some(content), is_placeless);
        }
        let path = paths::without_leading_dot(path.to_owned());
        match self.files.entry(&path) {
            Ok(Entry::Folder) => self.add_folder(path),
            Ok(Entry::File) => self.add_named(path, None, false),
            Ok(Entry::Stream) => {
                let content = self.files.text(&path);
                self.add_named(path, Some(content), true)
            }
            Err(error) => {
                self.outcome.failures.push(source::unreadable(&path, &error));
                Ok(())
            }
        }
    }

    fn add_named(
        &mut self,
        path: PathBuf,
        content: Option<Content>,
        is_placeless: bool,
    ) -> Result<()> {
        let folder = if is_placeless { None } else { path.parent() };
        let project = self.profiles.project_at(folder.unwrap_or(Path::new(".")))?;
        let known = self.inputs.files.len();
        self.inputs.links_and_named.insert(path.clone());
        self.add_file(path.clone(), project, true, content)?;
        if let Some(added) = self.inputs.files.get_mut(known) {
            added.is_placeless = is_placeless;
        }
        self.inputs.arguments.push(Argument { path, is_folder: false, is_placeless });
        Ok(())
    }

    fn add_folder(&mut self, folder: PathBuf) -> Result<()> {
        let listing = self.files.walk_in_parallel(&folder);
        self.outcome.failures.extend(listing.failures);
        self.outcome.notices.extend(listing.notices);
        self.inputs.links_and_named.extend(listing.links);
        self.inputs.files.reserve(listing.files.len());
        let project = self.profiles.project_at(&folder)?;
        let configs = listing.files.iter().filter(|path| paths::is_called(path, CONFIG_FILE));
        let mut nested = Vec::new();
        for config in configs {
            // A config in a folder that is excluded, such as a vendored one, is not this run's concern.
            if self.profiles.for_file(project, config, true)?.is_some()
                && !self.inputs.is_excluded(config)
            {
                nested.push((
                    config.parent().unwrap_or(config).to_owned(),
                    self.profiles.project_at(config)?,
                ));
            }
        }
        nested.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.components().count()));
        let holds_base = self.base_folder.as_ref().is_some_and(|base| {
            let folder = paths::absolute(&folder);
            base.starts_with(&folder) && *base != folder
        });
        for path in listing.files {
            if holds_base
                && self
                    .base_folder
                    .as_ref()
                    .is_some_and(|base| paths::absolute(&path).starts_with(base))
            {
                continue;
            }
            if source::is_manifest_name(&path) {
                let nearest = nested.iter().find(|(folder, _)| path.starts_with(folder));
                self.add_file(path, nearest.map_or(project, |(_, project)| *project), false, None)?;
            } else {
                self.inputs.unchecked.push(path);
            }
        }
        self.inputs.arguments.push(Argument { path: folder, is_folder: true, is_placeless: false });
        Ok(())
    }

    fn add_file(
        &mut self,
        path: PathBuf,
        project: usize,
        is_named: bool,
        content: Option<Content>,
    ) -> Result<()> {
        let obeys_excludes = !is_named || self.options.force_exclude;
        let profile = self.profiles.for_file(project, &path, obeys_excludes)?;
        let is_excluded = obeys_excludes && self.inputs.is_excluded(&path);
        let (Some(profile), false) = (profile, is_excluded) else {
            if self.options.verbose {
                self.outcome.trace.push((path.clone(), "skipped: it is excluded".into()));
            }
            self.inputs.unchecked.push(path);
            return Ok(());
        };
        let content = self.options.unsaved.get(&path).cloned().map(Ok).or(content).map(Box::new);
        self.inputs.files.push(Input {
            path,
            profile,
            argument: self.inputs.arguments.len(),
            is_named,
            is_placeless: false,
            content,
            scanned: OnceLock::new(),
        });
        Ok(())
    }
}
