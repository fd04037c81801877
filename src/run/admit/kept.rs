//! The verdicts that `--watch` keeps from one check to the next.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::builds::{OBJECTS_PER_JOB, Verdict};
use super::tasks::Task;
use crate::cache::Cache;
use crate::run::results::RunResults;

/// Each key is asked for once in a check, so its value may be computed in parallel.
#[derive(Default)]
pub struct Kept {
    /// By a file's path, as its input has it.
    pub(super) of_files: Cache<PathBuf, Arc<RunResults>>,
    /// Those of all files together. A file that is part of a build adds only its count.
    pub(super) of_all_files: Cache<(), Arc<RunResults>>,
    of_objects: Mutex<Verdicts>,
}

/// By a built object's address and its first root, which keeps the address in use.
type Verdicts = HashMap<(usize, usize), OfObject>;

struct OfObject {
    roots: Vec<usize>,
    verdict: Arc<Verdict>,
}

impl Kept {
    pub fn forget(&self, files: &[PathBuf], roots: &HashSet<usize>) {
        let forgotten = self.of_files.forget(|file| files.contains(file));
        self.of_all_files.forget(|()| !forgotten.is_empty());
        self.of_objects().retain(|_, kept| !kept.roots.iter().any(|root| roots.contains(root)));
    }

    /// One for each task. It asks `judge` for those that are not kept, and keeps them.
    pub(super) fn verdicts(
        &self,
        tasks: &[Task],
        judge: impl Fn(&Task) -> Arc<Verdict> + Sync,
    ) -> Vec<Arc<Verdict>> {
        let key = |task: &Task| (Arc::as_ptr(&task.object.document).addr(), task.roots[0].id);
        // They are taken out, since no lock may be held while rayon runs other jobs.
        let mut known = std::mem::take(&mut *self.of_objects());
        let find = |task: &Task| {
            let roots = task.roots.iter().map(|built| &built.id);
            Some(known.get(&key(task)).filter(|it| it.roots.iter().eq(roots))?.verdict.clone())
        };
        let mut all: Vec<_> = tasks.par_iter().map(find).collect();
        let missing: Vec<_> = tasks.iter().zip(&mut all).filter(|(_, it)| it.is_none()).collect();
        let judged = missing.into_par_iter().with_max_len(OBJECTS_PER_JOB).map(|(task, place)| {
            let roots = task.roots.iter().map(|built| built.id).collect();
            (key(task), OfObject { roots, verdict: place.insert(judge(task)).clone() })
        });
        known.par_extend(judged);
        *self.of_objects() = known;
        all.into_iter().flatten().collect()
    }

    fn of_objects(&self) -> MutexGuard<'_, Verdicts> {
        self.of_objects.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
