//! Files, as Kustomize reads them. Each is parsed once.

pub mod described;
pub mod entries;
pub mod folded;
pub mod inline;
pub mod kustomization;
pub mod parsed;
pub mod resources;
pub mod scalars;
pub mod settings;
pub mod shape;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::entries::Unread;
use self::kustomization::Kustomization;
use self::parsed::Parsed;
use super::Reason;
use crate::cache::Cache;
use crate::finding::Location;
use crate::source::{Files, ReadError, paths};
use crate::tree::Node;

pub struct Reader<'a> {
    pub files: &'a dyn Files,
    parsed: Cache<PathBuf, Result<Arc<Parsed>, Unread>>,
    inline: Cache<(Location, String), Arc<Parsed>>,
    kustomizations: Cache<PathBuf, Arc<Kustomization>>,
    /// The names in a folder, for "did you mean".
    listings: Cache<PathBuf, Arc<Vec<String>>>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self {
            files,
            parsed: Cache::default(),
            inline: Cache::default(),
            kustomizations: Cache::default(),
            listings: Cache::default(),
        }
    }

    pub fn parsed(&self, path: &Path) -> Result<Arc<Parsed>, Unread> {
        self.parsed.get(path.to_owned(), || match self.files.manifest(&paths::relative(path)) {
            Ok(source) if source.is_outside => Err(Unread::LeftOut(Reason::Outside)),
            Ok(source) => Ok(Arc::new(Parsed::of(&source, path.into()))),
            Err(ReadError::Filtered { .. }) => Err(Unread::LeftOut(Reason::Filtered)),
            Err(error) => Err(Unread::Unreadable(error)),
        })
    }

    /// The documents in `text`, which is all or part of a string in the kustomization `file`.
    pub fn inline(&self, string: Node, text: &str, file: &Arc<Path>) -> Arc<Parsed> {
        let key = (Location::new(string.source(), string.span()), text.to_owned());
        self.inline.get(key, || Arc::new(inline::parse(string, text, file.clone())))
    }

    pub fn has_read(&self, is_wanted: impl Fn(&PathBuf) -> bool) -> bool {
        self.kustomizations.has_key(is_wanted)
    }

    pub fn forget(&self, edited: &[PathBuf]) {
        let named: Vec<_> = edited.iter().map(|file| paths::relative(file)).collect();
        let is_edited = |file: &PathBuf| edited.iter().any(|it| it.as_os_str() == file.as_os_str());
        self.parsed.forget(is_edited);
        self.inline.forget(|(place, _)| named.contains(&place.source.path));
        self.kustomizations.forget(is_edited);
    }

    pub fn kustomization(&self, file: &Path) -> Arc<Kustomization> {
        self.kustomizations.get(file.to_owned(), || Arc::new(Kustomization::read(self, file)))
    }
}
