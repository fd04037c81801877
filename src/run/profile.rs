//! Everything that steers the check of one file: the flags, its config, and the schemas that those name.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{ConfigChoice, Options, given_policies};
use crate::apiserver::{Cluster, Held, Readings};
use crate::catalog::lock;
use crate::catalog::{self, Catalog, Loaded, SchemaFiles};
use crate::config::{self, Config, Settings, Suppressions};
use crate::error::Result;
use crate::finding::{Finding, Rule};
use crate::object::Release;
use crate::pack::Packs;
use crate::source::{CONFIG_FILE, Files, STATE_FOLDER, paths};

pub struct Profile {
    pub catalog: Catalog,
    pub suppressions: Suppressions,
    pub require_schemas: bool,
    release: Option<Release>,
    packs: Packs,
    /// What `--policies` and the config say that the cluster holds.
    pub held: Vec<Held>,
    pub readings: Readings,
}

/// A folder whose files share a config and imported CRDs.
pub struct Project {
    pub config: Option<Config>,
    /// Absolute.
    pub root: PathBuf,
    /// Whether the run is about it, and has not only asked what it excludes.
    is_checked: bool,
}

/// A project, the sections that hold if it has a config, and the cluster's release.
type ProfileKey = (usize, Option<Vec<usize>>, Option<Release>);

/// Makes profiles on demand, and loads each config and set of CRDs once.
pub struct Profiles<'a> {
    options: &'a Options,
    files: &'a dyn Files,
    projects: Vec<Project>,
    project_by_place: HashMap<std::ffi::OsString, usize>,
    /// By config file and root.
    project_by_paths: HashMap<(Option<PathBuf>, PathBuf), usize>,
    profiles: HashMap<ProfileKey, Arc<Profile>>,
    loaded: Vec<(PathBuf, Arc<Loaded>)>,
    schema_files: HashMap<(Vec<String>, Release), Arc<SchemaFiles>>,
    /// The projects whose imported copies have been compared with their lock file, and what that found.
    verified: HashMap<PathBuf, Arc<lock::Lock>>,
    pub of_imports: Vec<Finding>,
}

impl Profile {
    pub fn cluster(&self) -> Cluster<'_> {
        Cluster {
            release: self.release.unwrap_or(Release::NEWEST),
            release_is_explicit: self.release.is_some(),
            packs: &self.packs,
            policies: None,
            stamps: None,
        }
    }
}

impl<'a> Profiles<'a> {
    pub fn new(options: &'a Options, files: &'a dyn Files) -> Self {
        Self {
            options,
            files,
            projects: Vec::new(),
            project_by_place: HashMap::default(),
            project_by_paths: HashMap::default(),
            profiles: HashMap::default(),
            loaded: Vec::new(),
            schema_files: HashMap::default(),
            verified: HashMap::default(),
            of_imports: Vec::new(),
        }
    }

    /// The number of the project that a file or folder is in. Its config may then deny warnings.
    pub fn project_at(&mut self, path: &Path) -> Result<usize> {
        let number = self.locate_project(path)?;
        self.projects[number].is_checked = true;
        Ok(number)
    }

    /// The config of a folder that need not be checked. It has no say in how the run ends.
    pub fn config_at(&mut self, folder: &Path) -> Result<Option<&Config>> {
        let number = self.locate_project(folder)?;
        Ok(self.projects[number].config.as_ref())
    }

    fn locate_project(&mut self, path: &Path) -> Result<usize> {
        if let Some(number) = self.project_by_place.get(path.as_os_str()) {
            return Ok(*number);
        }
        let absolute = paths::absolute(path);
        let starts_project = [CONFIG_FILE, STATE_FOLDER]
            .iter()
            .any(|name| self.files.entry(&absolute.join(name)).is_ok())
            || absolute.join(".git").exists();
        let number = match absolute.parent() {
            Some(parent) if !starts_project => self.locate_project(parent)?,
            _ => self.find_project(path)?,
        };
        self.project_by_place.insert(path.into(), number);
        Ok(number)
    }

    fn find_project(&mut self, path: &Path) -> Result<usize> {
        let files = self.files;
        let config_path = match &self.options.config {
            ConfigChoice::Nearest => config::find_above(files, path, CONFIG_FILE)
                .map(|folder| paths::relative(&folder.join(CONFIG_FILE))),
            ConfigChoice::File(path) => Some(path.clone()),
            ConfigChoice::None => None,
        };
        let key = (config_path, config::project_root(files, path));
        if let Some(number) = self.project_by_paths.get(&key) {
            return Ok(*number);
        }
        let config = key.0.as_ref().map(|path| Config::load(files, path)).transpose()?;
        self.projects.push(Project { config, root: key.1.clone(), is_checked: false });
        self.project_by_paths.insert(key, self.projects.len() - 1);
        Ok(self.projects.len() - 1)
    }

    pub fn project(&self, number: usize) -> &Project {
        &self.projects[number]
    }

    pub fn denies_warnings(&self) -> bool {
        let checked = self.projects.iter().filter(|project| project.is_checked);
        let mut configs = checked.filter_map(|project| project.config.as_ref());
        self.options.deny_warnings || configs.any(|config| config.deny_warnings)
    }

    /// A file's profile, or `None` where the config excludes it.
    pub fn for_file(
        &mut self,
        project: usize,
        file: &Path,
        obeys_excludes: bool,
    ) -> Result<Option<Arc<Profile>>> {
        self.with_release(project, file, obeys_excludes, None)
    }

    /// The profile of a path whose objects go to a cluster, which may have a release of its own.
    pub fn in_cluster(&mut self, path: &Path, release: Option<Release>) -> Result<Arc<Profile>> {
        let project = self.project_at(path.parent().unwrap_or(path))?;
        let profile = self.with_release(project, path, false, release)?;
        Ok(profile.ok_or_else(|| format!("{} is excluded", path.display()))?)
    }

    fn with_release(
        &mut self,
        project: usize,
        file: &Path,
        obeys_excludes: bool,
        release: Option<Release>,
    ) -> Result<Option<Arc<Profile>>> {
        let config = self.projects[project].config.as_ref();
        let sections = match config.map(|config| config.sections_for(file, obeys_excludes)) {
            Some(None) => return Ok(None),
            sections => sections.flatten(),
        };
        let key = (project, sections, release);
        if let Some(profile) = self.profiles.get(&key) {
            return Ok(Some(profile.clone()));
        }
        let mut settings = config
            .zip(key.1.as_ref())
            .map(|(config, sections)| config.settings(sections))
            .unwrap_or_default();
        settings.release = release.or(settings.release);
        let profile = Arc::new(self.build(project, settings)?);
        self.profiles.insert(key, profile.clone());
        Ok(Some(profile))
    }

    /// The profile of any path, whether it is checked or not.
    pub fn at(&mut self, path: &Path) -> Result<Arc<Profile>> {
        let project = self.project_at(path)?;
        let profile = self.for_file(project, path, false)?;
        Ok(profile.ok_or_else(|| format!("{} is excluded", path.display()))?)
    }

    fn build(&mut self, project: usize, mut settings: Settings) -> Result<Profile> {
        let options = self.options;
        let given = options
            .crds
            .iter()
            .chain(&settings.crds)
            .map(|path| self.load(path))
            .collect::<Result<_>>()?;
        let imported = self.imported(project)?;
        if options.check_references {
            settings.suppressions.enable(Rule::DanglingReference);
        }
        let release = options.release.or(settings.release);
        let schemas = [options.schemas.as_slice(), &settings.schemas].concat();
        let pack =
            |path: &PathBuf| Ok(self.files.text(path).or_else(|_| self.files.disk().text(path))?);
        let packs =
            settings.packs.iter().chain(&options.packs).map(pack).collect::<Result<Vec<_>>>()?;
        let mut held = Vec::new();
        for path in options.policies.iter().chain(&settings.policies) {
            held.extend(given_policies::load(self.files, path)?);
        }
        Ok(Profile {
            held,
            readings: Readings::default(),
            catalog: Catalog {
                given,
                imported,
                lock: self.verified.get(&self.projects[project].root).cloned().unwrap_or_default(),
                schema_files: self.schema_files(schemas, release.unwrap_or(Release::NEWEST))?,
            },
            suppressions: settings.suppressions,
            require_schemas: options.require_schemas || settings.require_schemas == Some(true),
            release,
            packs: Packs::load(&packs)?,
        })
    }

    fn imported(&mut self, project: usize) -> Result<Option<Arc<Loaded>>> {
        let root = self.projects[project].root.clone();
        let (folder, lock) = (lock::copies_folder(&root), lock::lock_path(&root));
        // A project may leave its copies to a fresh import, and so out of git.
        let files: &dyn Files =
            if self.files.is_folder(&folder) { self.files } else { self.files.disk() };
        if files.is_file(&lock) && !self.verified.contains_key(&root) {
            let lock = lock::Lock::read(files, &root)?;
            self.of_imports.extend(lock.verify(files, &root));
            self.verified.insert(root, Arc::new(lock));
        }
        files.is_folder(&folder).then(|| self.load(&folder)).transpose()
    }

    fn schema_files(
        &mut self,
        locations: Vec<String>,
        release: Release,
    ) -> Result<Arc<SchemaFiles>> {
        Ok(match self.schema_files.entry((locations, release)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => {
                let schema_files = SchemaFiles::open(&slot.key().0, release, self.files.disk())?;
                slot.insert(Arc::new(schema_files)).clone()
            }
        })
    }

    fn load(&mut self, path: &Path) -> Result<Arc<Loaded>> {
        let absolute = paths::absolute(path);
        if let Some((_, loaded)) = self.loaded.iter().find(|(known, _)| *known == absolute) {
            return Ok(loaded.clone());
        }
        // Downloaded CRDs that git ignores are in no commit.
        let files = if self.files.entry(path).is_ok() { self.files } else { self.files.disk() };
        let loaded = Arc::new(catalog::load(files, &paths::without_leading_dot(path.to_owned()))?);
        self.loaded.push((absolute, loaded.clone()));
        Ok(loaded)
    }

    /// Every set of CRDs that a profile names.
    pub fn loaded(&self) -> impl Iterator<Item = &Loaded> {
        self.loaded.iter().map(|(_, loaded)| &**loaded)
    }
}
