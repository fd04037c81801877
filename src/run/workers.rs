//! The threads that a run works on, and what becomes of a panic in one.

use std::panic::{self, AssertUnwindSafe};
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::error::Result;

/// Every pass recurses as deep as its input nests, up to the reader's limit.
const STACK_BYTES: usize = 64 << 20;
/// A worker's stack and the allocator's arenas reserve some 200 MiB. The rest is for the input.
const ADDRESS_SPACE_PER_WORKER: usize = 1 << 30;

/// Runs on threads whose stacks are large enough.
pub(crate) fn on_workers<T: Send>(job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static POOL: LazyLock<std::result::Result<ThreadPool, ThreadPoolBuildError>> =
        LazyLock::new(|| {
            let threads = affordable_workers().unwrap_or_default();
            ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()
        });
    let pool = POOL.as_ref().map_err(|error| format!("cannot start threads: {error}"))?;
    contained(|| pool.install(job)).map_err(|reason| format!("the run stopped: {reason}"))?
}

/// Turns a panic into a reason for a message, so that other work can go on.
pub(super) fn contained<T>(job: impl FnOnce() -> T) -> std::result::Result<T, &'static str> {
    panic::catch_unwind(AssertUnwindSafe(job))
        .map_err(|_| "crdlint met a bug of its own; please report it")
}

/// How many workers to start under Linux's `ulimit -v`. Without that limit, rayon decides.
fn affordable_workers() -> Option<usize> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    let limit = limits.split_once("Max address space")?.1.split_whitespace().next()?;
    let affordable = (limit.parse::<usize>().ok()? / ADDRESS_SPACE_PER_WORKER).max(1);
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    Some(asked.filter(|count| *count > 0).unwrap_or_else(cores).min(affordable))
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::path::Path;
    use std::sync::Arc;

    use super::*;
    use crate::run::{ConfigChoice, Options, ReportScope, check_tree};
    use crate::source::{Content, Disk, Entry, Files, Ignored, Listing};

    struct Faulty(Disk);

    impl Files for Faulty {
        fn read(&self, path: &Path) -> io::Result<Content> {
            assert!(!path.ends_with("a.yaml"), "a stand-in for a bug");
            let bytes = b"{apiVersion: v1, kind: ConfigMap, metadata: {name: B}}".into();
            Ok(Content { bytes, is_outside: false })
        }

        fn entry(&self, path: &Path) -> io::Result<Entry> {
            let exists = path.ends_with("a.yaml") || path.ends_with("b.yaml");
            exists.then_some(Entry::File).ok_or(io::ErrorKind::NotFound.into())
        }

        fn walk(&self, _: &Path, _: Ignored) -> Listing {
            Listing::default()
        }

        fn disk(&self) -> &Disk {
            &self.0
        }
    }

    #[test]
    fn a_panic_in_one_file_leaves_the_others_checked() {
        let paths = vec!["a.yaml".into(), "b.yaml".into()];
        let options = Options { paths, config: ConfigChoice::None, ..Options::default() };
        let files: Arc<dyn Files> = Arc::new(Faulty(Disk::default()));
        let outcome =
            on_workers(|| check_tree(&options, &files, None, ReportScope::Everything)).unwrap();
        let failure = "cannot check a.yaml: crdlint met a bug of its own; please report it";
        assert_eq!(outcome.failures, [failure]);
        assert_eq!((outcome.exit_code(), outcome.report.summary.invalid), (2, 1));
    }
}
