//! Go's regular expressions, in bounded time and memory.
//!
//! The `regex` crate copies a class's UTF-8 automaton for each repeat, so `\pL{1000}` costs it tens
//! of megabytes. Here, as in Go, a class is one instruction.
//!
//! Upstream: src/regexp/regexp.go in Go.

mod program;
mod search;
mod small;
#[cfg(test)]
mod tests;
mod translate;

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use foldhash::HashMap;
pub use program::Regex;
pub use search::Steps;
use translate::translate;

/// The largest pattern that is compiled, as [`Regex::size`] counts.
const MAX_SIZE: usize = 250_000;
const MAX_CACHED_BYTES: usize = 64 << 20;
/// About what an entry takes beside its text and its program.
const ENTRY_BYTES: usize = 256;

/// Why a pattern is not compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    /// Go refuses it too, for this reason.
    #[error("{0}")]
    Syntax(String),
    #[error("it is too large")]
    TooLarge,
}

type Compiled = Result<Arc<Regex>, Unusable>;

/// Compiles a pattern, or finds it in the cache. Callers keep the result for one search only, so
/// that the cache's budget is the total.
pub fn compile(pattern: &str) -> Compiled {
    static CACHE: LazyLock<RwLock<Cache>> = LazyLock::new(RwLock::default);
    if let Some(known) = CACHE.read().unwrap_or_else(PoisonError::into_inner).known.get(pattern) {
        return known.clone();
    }
    let compiled = compile_anew(pattern);
    CACHE.write().unwrap_or_else(PoisonError::into_inner).keep(pattern, &compiled);
    compiled
}

/// Says whether Go takes a pattern, without the cost of compiling it.
pub fn check_syntax(pattern: &str) -> Result<(), String> {
    translate(pattern).map(drop)
}

fn compile_anew(pattern: &str) -> Compiled {
    let translation = translate(pattern).map_err(Unusable::Syntax)?;
    if translation.size > MAX_SIZE {
        return Err(Unusable::TooLarge);
    }
    Regex::new(&translation).map(Arc::new).ok_or(Unusable::TooLarge)
}

/// What it holds depends on the timing of threads, so it decides only speed and never a verdict.
#[derive(Default)]
struct Cache {
    known: HashMap<Box<str>, Compiled>,
    bytes: usize,
}

impl Cache {
    fn keep(&mut self, pattern: &str, compiled: &Compiled) {
        let bytes =
            ENTRY_BYTES + pattern.len() + compiled.as_ref().map_or(0, |regex| regex.bytes());
        if self.bytes + bytes > MAX_CACHED_BYTES {
            *self = Self::default();
        }
        if self.known.insert(pattern.into(), compiled.clone()).is_none() {
            self.bytes += bytes;
        }
    }
}
