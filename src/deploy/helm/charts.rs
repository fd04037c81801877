//! Finds the chart that a release names, in the repository or among the pins. Each is read once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::chart::{self, Chart};
use super::chart_files::{ChartFile, ChartFiles, is_description};
use super::pins::{ChartLock, ChartPin, Places};
use super::release::known;
use super::values::text_of;
use super::{ChartRef, RemoteChart, Values};
use crate::cache::Cache;
use crate::catalog::{Crd, CrdSet, lock::sha256};
use crate::error::Result;
use crate::finding::{Findings, Location};
use crate::source::{self, Files, Source, paths};
use crate::yaml;

/// Of local charts that depend on each other. It also ends a cycle.
const MAX_DEPTH: usize = 4;

/// Why a chart is not at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unavailable {
    /// It is not known which chart is meant.
    Unknown,
    Unpinned,
    /// Another version of it is pinned.
    Moved,
    /// It is pinned, but its files are not there.
    NotRestored,
    /// A folder of the repository that holds no chart, or that cannot be read.
    Unreadable,
}

pub struct Loaded {
    pub chart: Chart,
    pub files: ChartFiles,
    label: String,
    variant: Option<String>,
    /// The remote dependencies of a chart in the repository, and the first that is not at hand.
    pub dependencies: Vec<RemoteChart>,
    pub lacks: Option<Unavailable>,
    /// The absolute paths of the folders that it was read from.
    pub folders: Vec<PathBuf>,
}

pub struct Charts<'a> {
    pub files: &'a dyn Files,
    pub places: Places,
    pub lock: ChartLock,
    /// By whether the templates are wanted too.
    loaded: Cache<(ChartRef, bool), std::result::Result<Arc<Loaded>, Unavailable>>,
}

impl Loaded {
    pub fn text(&self, inside: &Path) -> Option<Arc<Source>> {
        chart::text(&self.files, inside, &self.label, self.variant.clone())
    }

    pub fn is_in_repository(&self, source: &Source) -> bool {
        self.files.0.values().any(|file| file.path.as_ref() == Some(&source.path))
    }

    /// The same chart with some of its files, merged, for its `values.yaml`.
    pub(super) fn with_defaults_from(&self, files: &[&Path], place: &Location) -> Option<Self> {
        let mut defaults = Values::new(place);
        for file in files {
            defaults
                .add(yaml::documents(&self.text(file)?, &mut Findings::default()).first()?.root());
        }
        let (mut files, bytes) =
            (self.files.clone(), defaults.document.root().to_json().to_string().into_bytes());
        files.0.insert("values.yaml".into(), ChartFile { bytes, path: None });
        let loaded = Self::of_archive(files, self.label.clone())?;
        Some(Self { variant: self.variant.clone(), lacks: self.lacks, ..loaded })
    }

    /// A chart that has just been fetched.
    pub fn of_archive(files: ChartFiles, label: String) -> Option<Self> {
        let chart = Chart::of(&files, &|inside| chart::text(&files, inside, &label, None))?;
        Some(Self {
            chart,
            files,
            label,
            variant: None,
            dependencies: Vec::new(),
            lacks: None,
            folders: Vec::new(),
        })
    }
}

impl<'a> Charts<'a> {
    /// `project` is the absolute path of the folder that holds `.crdlint`.
    pub fn new(files: &'a dyn Files, project: &Path) -> Result<Self> {
        let places = Places(project.into());
        let lock = ChartLock::read(keeper(files, &places.lock()), &places.lock())?;
        Ok(Self { files, places, lock, loaded: Cache::default() })
    }

    /// The same project in a base. Where that has no sound lock, today's pins serve.
    pub fn earlier<'e>(&self, files: &'e dyn Files) -> Charts<'e> {
        let places = Places(self.places.0.clone());
        let mut lock = ChartLock::read(files, &places.lock()).unwrap_or_default();
        lock.pins.extend_from_slice(&self.lock.pins);
        Charts { files, places, lock, loaded: Cache::default() }
    }

    /// Its defaults and schemas, which are all that is committed of a pinned chart.
    pub fn described(&self, chart: &ChartRef) -> std::result::Result<Arc<Loaded>, Unavailable> {
        self.loaded.get((chart.clone(), false), || self.load(chart, false, 0).map(Arc::new))
    }

    pub fn whole(&self, chart: &ChartRef) -> std::result::Result<Arc<Loaded>, Unavailable> {
        self.loaded.get((chart.clone(), true), || self.load(chart, true, 0).map(Arc::new))
    }

    fn load(
        &self,
        chart: &ChartRef,
        is_whole: bool,
        depth: usize,
    ) -> std::result::Result<Loaded, Unavailable> {
        let is_wanted: fn(&Path) -> bool = if is_whole { |_| true } else { is_description };
        match chart {
            ChartRef::Unknown => Err(Unavailable::Unknown),
            ChartRef::Remote(remote) => {
                let is_moved = || self.lock.pins.iter().any(|pin| pin.is_of(remote));
                let pin = self.lock.pin(remote).ok_or_else(|| {
                    if is_moved() { Unavailable::Moved } else { Unavailable::Unpinned }
                })?;
                let archive =
                    if is_whole { self.archive(pin) } else { self.kept(&self.places.values(pin)) };
                let files = archive.and_then(|it| ChartFiles::of_archive(&it, is_wanted).ok());
                files
                    .and_then(|files| Loaded::of_archive(files, pin.label()))
                    .ok_or(Unavailable::NotRestored)
            }
            ChartRef::Local(folder) => {
                let files = ChartFiles::read(self.files, folder, is_wanted)
                    .map_err(|_| Unavailable::Unreadable)?;
                let label = paths::relative(folder).display().to_string();
                let loaded = Loaded::of_archive(files, label).ok_or(Unavailable::Unreadable)?;
                let loaded = Loaded {
                    variant: self.files.variant(),
                    folders: vec![folder.clone()],
                    ..loaded
                };
                self.with_dependencies(loaded, folder, is_whole, depth)
                    .ok_or(Unavailable::Unreadable)
            }
        }
    }

    /// A controller fetches the dependencies that a chart's folder lacks.
    fn with_dependencies(
        &self,
        mut loaded: Loaded,
        folder: &Path,
        is_whole: bool,
        depth: usize,
    ) -> Option<Loaded> {
        for entry in loaded.chart.dependencies() {
            let Some(name) =
                known(entry.get("name")).filter(|name| loaded.chart.subchart(name).is_none())
            else {
                continue;
            };
            let repository = entry.str_at(&["repository"]).unwrap_or_default();
            let version =
                loaded.chart.locked(name).or(entry.get("version")).map(text_of).unwrap_or_default();
            let dependency = match repository.strip_prefix("file://") {
                _ if depth >= MAX_DEPTH
                    || !repository.contains("://")
                    || name.contains(['/', '\\'])
                    || name.starts_with('.') =>
                {
                    ChartRef::Unknown
                }
                Some(path) => ChartRef::Local(paths::normalized(&folder.join(path))),
                None => ChartRef::Remote(RemoteChart::new(repository, name, &version)),
            };
            if let ChartRef::Remote(remote) = &dependency {
                loaded.dependencies.push(remote.clone());
            }
            match self.load(&dependency, is_whole, depth + 1) {
                Ok(subchart) => {
                    loaded.files.add_subchart(&Path::new("charts").join(name), subchart.files);
                    loaded.dependencies.extend(subchart.dependencies);
                    loaded.folders.extend(subchart.folders);
                    loaded.lacks = loaded.lacks.or(subchart.lacks);
                }
                Err(reason) => loaded.lacks = loaded.lacks.or(Some(reason)),
            }
        }
        loaded.chart = Chart::of(&loaded.files, &|inside| loaded.text(inside))?;
        Some(loaded)
    }

    /// Whether a committed file of a pin is there, and no pointer of Git LFS in its place.
    pub fn keeps(&self, path: &Path) -> bool {
        self.kept(path).is_some_and(|bytes| !source::is_stand_in(&bytes))
    }

    fn kept(&self, path: &Path) -> Option<Vec<u8>> {
        keeper(self.files, path).read(path).ok().filter(|it| !it.is_outside).map(|it| it.bytes)
    }

    /// A pinned chart's archive from the cache, if it is the one that was pinned.
    pub fn archive(&self, pin: &ChartPin) -> Option<Vec<u8>> {
        let content = self.files.disk().read(&self.places.archive(pin)).ok()?;
        (sha256(&content.bytes) == pin.sha256).then_some(content.bytes)
    }

    /// A remote chart itself, or the remote dependencies of one in the repository.
    pub fn remotes_of(&self, chart: &ChartRef) -> Vec<RemoteChart> {
        match chart {
            ChartRef::Remote(remote) => vec![remote.clone()],
            _ => self.described(chart).map(|it| it.dependencies.clone()).unwrap_or_default(),
        }
    }

    pub fn pins_of(&self, chart: &ChartRef) -> Vec<&ChartPin> {
        if self.lock.pins.is_empty() {
            return Vec::new();
        }
        self.remotes_of(chart).iter().filter_map(|remote| self.lock.pin(remote)).collect()
    }

    pub fn crds(&self, pin: &ChartPin) -> CrdSet {
        let path = self.places.crds(pin);
        let packed =
            self.kept(&path).and_then(|it| source::unpack(&path, &it).ok()).unwrap_or_default();
        let sources =
            packed.into_iter().filter_map(|(path, bytes)| source::decode(path, bytes).ok());
        sources
            .flat_map(|source| Crd::all_in(&Arc::new(source), &mut Findings::default()))
            .collect()
    }
}

/// A project may leave its pins to a fresh import, and so out of git.
fn keeper<'f>(files: &'f dyn Files, path: &Path) -> &'f dyn Files {
    if files.is_file(path) { files } else { files.disk() }
}
