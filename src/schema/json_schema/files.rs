//! Schema files, each read once however many schemas refer to it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::unusable;
use crate::finding::{Finding, Findings, Location, Rule};
use crate::source::Disk;
use crate::source::Files as _;
use crate::tree::Document;
use crate::yaml;

type Loaded = Result<Arc<Document>, Box<Finding>>;
type Slot = Arc<OnceLock<Loaded>>;

#[derive(Clone, Default)]
pub struct Files {
    disk: Disk,
    known: Arc<Mutex<HashMap<PathBuf, Slot>>>,
}

impl Files {
    pub fn new(disk: Disk) -> Self {
        Self { disk, known: Arc::default() }
    }

    /// `None` where there is no such file.
    pub fn load(&self, path: &Path) -> Option<Loaded> {
        // Files that refer to each other spell their paths ever longer.
        let identity = path.canonicalize().ok().filter(|path| path.is_file())?;
        let slot = self
            .known
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(identity)
            .or_default()
            .clone();
        Some(slot.get_or_init(|| parse(&self.disk, path)).clone())
    }
}

fn parse(disk: &Disk, path: &Path) -> Loaded {
    let start = || Location::of_file(path);
    let source = disk.text(path).map_err(|error| unusable(start(), &error.to_string()))?;
    let mut findings = Findings::default();
    let document = yaml::split(&source.text)
        .into_iter()
        .find_map(|span| yaml::parse(&source, span, &mut findings));
    match (findings.into_iter().find(|found| found.rule == Rule::YamlSyntax), document) {
        (Some(found), _) => Err(unusable(found.location, &found.message)),
        (None, Some(document)) if document.root().is_map() => Ok(Arc::new(document)),
        (None, _) => Err(unusable(start(), "the file holds no JSON object")),
    }
}
