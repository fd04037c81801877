//! Values that are computed once, by the first thread that asks.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;

/// Freeing more than this many takes a while, and a report need not wait for it.
const FREED_AT_ONCE: usize = 64;

type Cells<K, V> = HashMap<K, Arc<OnceLock<V>>>;

#[derive(Debug)]
pub struct Cache<K: Send + 'static, V: Send + Sync + 'static>(Mutex<Cells<K, V>>);

impl<K: Send, V: Send + Sync> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash + Send, V: Clone + Send + Sync> Cache<K, V> {
    /// Only those who ask for the same key wait while `compute` runs. If several may ask, it must not
    /// use rayon, whose thread could take up one of them meanwhile, and so wait for itself.
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = self.cells().entry(key).or_default().clone();
        cell.get_or_init(compute).clone()
    }

    /// Those that have been computed, in no order.
    pub fn values(&self) -> Vec<V> {
        self.cells().values().filter_map(|cell| cell.get().cloned()).collect()
    }

    pub fn has_key(&self, is_wanted: impl Fn(&K) -> bool) -> bool {
        self.cells().keys().any(is_wanted)
    }

    /// Takes out the entries that are stale, so that they are computed anew.
    pub fn forget(&self, is_stale: impl Fn(&K) -> bool) -> Vec<(K, V)> {
        let mut cells = self.cells();
        cells
            .extract_if(|key, _| is_stale(key))
            .filter_map(|(key, cell)| Some((key, cell.get()?.clone())))
            .collect()
    }
}

impl<K: Send, V: Send + Sync> Cache<K, V> {
    fn cells(&self) -> MutexGuard<'_, Cells<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Send, V: Send + Sync> Drop for Cache<K, V> {
    fn drop(&mut self) {
        let cells = std::mem::take(&mut *self.cells());
        if cells.len() > FREED_AT_ONCE {
            rayon::spawn(|| drop(cells));
        }
    }
}
