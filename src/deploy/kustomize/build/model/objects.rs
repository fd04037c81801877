//! The objects of a layer, in order, and indexed by every id, name and kind that they have had.
//!
//! Upstream: api/resmap/reswrangler.go.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::id::{Gvk, Id};
use super::object::Object;
use crate::deploy::kustomize::build::limits::{MAX_BYTES, MAX_OBJECTS};

#[derive(Default)]
pub struct Objects {
    /// A deleted object leaves a gap, so that indexes hold.
    list: Vec<Option<Arc<Object>>>,
    /// By the hash of a [`Key`], in order. Nothing is taken out, so each hit is checked.
    index: HashMap<u64, Vec<usize>>,
    hasher: RandomState,
    renamed: Vec<usize>,
    /// All before this position are uncertain.
    doubted: usize,
    bytes: usize,
}

#[derive(Hash)]
enum Key<'a> {
    Id((&'a Gvk, &'a str, &'a str)),
    Name(&'a str),
    Kind(&'a str),
}

impl Objects {
    pub fn into_vec(self) -> Vec<Arc<Object>> {
        self.list.into_iter().flatten().collect()
    }

    /// Past the limits, nothing is added or changed.
    pub fn is_full(&self) -> bool {
        self.list.len() > MAX_OBJECTS || self.bytes > MAX_BYTES
    }

    pub fn get(&self, index: usize) -> Option<&Object> {
        self.list.get(index)?.as_deref()
    }

    pub fn indexes(&self) -> Vec<usize> {
        (0..self.list.len()).filter(|index| self.list[*index].is_some()).collect()
    }

    pub fn push(&mut self, object: Arc<Object>) {
        if self.is_full() {
            return;
        }
        self.bytes += object.document().footprint();
        object.ids().for_each(|id| self.register(self.list.len(), id));
        self.list.push(Some(object));
    }

    pub fn remove(&mut self, index: usize) {
        self.list[index] = None;
    }

    fn register(&mut self, index: usize, id: &Id) {
        for key in [Key::Id(id.key()), Key::Name(&id.name), Key::Kind(&id.gvk.kind)] {
            let indexes = self.index.entry(self.hasher.hash_one(key)).or_default();
            if let Err(position) = indexes.binary_search(&index) {
                indexes.insert(position, index);
            }
        }
    }

    pub fn update<T>(&mut self, index: usize, change: impl FnOnce(&mut Object) -> T) -> Option<T> {
        if self.is_full() {
            return None;
        }
        let object = Arc::make_mut(self.list[index].as_mut()?);
        let (id, bytes) = (object.id.clone(), object.document().footprint());
        let result = change(object);
        object.settle();
        self.bytes = self.bytes + object.document().footprint() - bytes;
        if !Arc::ptr_eq(&id, &object.id) {
            let mut ids = vec![object.id.clone()];
            if id.gvk != object.id.gvk {
                ids.extend(object.former_ids.iter().cloned());
            }
            ids.iter().for_each(|id| self.register(index, id));
            self.renamed.push(index);
        }
        Some(result)
    }

    pub fn doubt(&mut self, index: usize) {
        if let Some(object) = self.list[index].as_mut().filter(|object| !object.is_uncertain) {
            Arc::make_mut(object).is_uncertain = true;
        }
    }

    pub fn doubt_all(&mut self) {
        (self.doubted..self.list.len()).for_each(|index| self.doubt(index));
        self.doubted = self.list.len();
    }

    /// Those whose id has changed since the last call.
    pub fn take_renamed(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.renamed)
    }

    fn hits<F: Fn(&Object) -> bool>(
        &self,
        key: Key,
        is_hit: F,
    ) -> impl Iterator<Item = usize> + use<'_, F> {
        let indexes = self.index.get(&self.hasher.hash_one(key)).into_iter().flatten().copied();
        indexes.filter(move |index| self.get(*index).is_some_and(&is_hit))
    }

    pub fn with_current_id(&self, id: &Id) -> impl Iterator<Item = usize> {
        self.hits(Key::Id(id.key()), |object| object.id.key() == id.key())
    }

    pub fn with_any_id(&self, id: &Id) -> Vec<usize> {
        self.hits(Key::Id(id.key()), |object| object.ids().any(|it| it.key() == id.key())).collect()
    }

    /// Those that pass a test, which only one that has had this name and kind can. Either may be empty.
    pub fn find(&self, name: &str, kind: &str, is_wanted: impl Fn(&Object) -> bool) -> Vec<usize> {
        match (name, kind) {
            ("", "") => {
                self.indexes().into_iter().filter(|index| is_wanted(&self[*index])).collect()
            }
            ("", kind) => self.hits(Key::Kind(kind), is_wanted).collect(),
            (name, _) => self.hits(Key::Name(name), is_wanted).collect(),
        }
    }
}

impl std::ops::Index<usize> for Objects {
    type Output = Object;

    fn index(&self, index: usize) -> &Object {
        self.get(index).expect("a search gives only objects that are there")
    }
}
