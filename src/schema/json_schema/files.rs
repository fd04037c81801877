//! Schema files, each read once however many schemas refer to it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::unusable;
use crate::finding::{Finding, Findings, Location, Rule};
use crate::source::Source;
use crate::yaml::{self, Document};

type Loaded = Result<Arc<Document>, Box<Finding>>;

#[derive(Default)]
pub struct Files(Mutex<HashMap<PathBuf, Arc<OnceLock<Loaded>>>>);

impl Files {
    /// `None` where there is no such file.
    pub fn load(&self, path: &Path) -> Option<Loaded> {
        // Files that refer to each other spell their paths ever longer.
        let identity = path.canonicalize().ok().filter(|path| path.is_file())?;
        let slot = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(identity)
            .or_default()
            .clone();
        Some(slot.get_or_init(|| parse(path)).clone())
    }
}

fn parse(path: &Path) -> Loaded {
    let start = || Location::new(&Arc::new(Source::new(path, "")), Default::default());
    let bytes = std::fs::read(path).map_err(|error| unusable(start(), &error.to_string()))?;
    let source = yaml::decode(path.to_owned(), bytes)
        .map_err(|found| unusable(found.location, &found.message))?;
    let (source, mut findings) = (Arc::new(source), Findings::default());
    let document = yaml::split(&source.text)
        .into_iter()
        .find_map(|span| yaml::parse(&source, span, &mut findings));
    match (findings.into_iter().find(|found| found.rule == Rule::YamlSyntax), document) {
        (Some(found), _) => Err(unusable(found.location, &found.message)),
        (None, Some(document)) if document.root().is_map() => Ok(Arc::new(document)),
        (None, _) => Err(unusable(start(), "the file holds no JSON object")),
    }
}
