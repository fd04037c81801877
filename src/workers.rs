//! The threads that a run works on, and what becomes of a panic in one.

use std::panic::{self, AssertUnwindSafe};
use std::sync::LazyLock;
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::error::Result;

/// Every pass recurses as deep as its input nests, up to the reader's limit.
const STACK_BYTES: usize = 64 << 20;
/// A worker's stack and the allocator's arenas reserve some 200 MiB. The rest is for the input.
const ADDRESS_SPACE_PER_WORKER: usize = 1 << 30;

type Pool = LazyLock<std::result::Result<ThreadPool, ThreadPoolBuildError>>;

/// Runs on threads whose stacks are large enough.
pub fn on_workers<T: Send>(job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static POOL: Pool = LazyLock::new(start_pool);
    run_in(&POOL, job)?
}

/// Runs parallel work that every worker may be waiting for. Rayon would have the calling worker
/// take up other jobs meanwhile, and one of those could wait for the very result that it owes.
pub fn on_spare_workers<T: Send>(job: impl FnOnce() -> T + Send) -> Result<T> {
    static POOL: Pool = LazyLock::new(start_pool);
    thread::scope(|scope| {
        let started = thread::Builder::new().spawn_scoped(scope, || run_in(&POOL, job));
        let started = started.map_err(|error| format!("cannot start threads: {error}"))?;
        started.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

fn start_pool() -> std::result::Result<ThreadPool, ThreadPoolBuildError> {
    let threads = affordable_workers().unwrap_or_default();
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()
}

fn run_in<T: Send>(pool: &Pool, job: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = pool.as_ref().map_err(|error| format!("cannot start threads: {error}"))?;
    Ok(contained(|| pool.install(job)).map_err(|reason| format!("the run stopped: {reason}"))?)
}

/// Turns a panic into a reason for a message, so that other work can go on.
pub fn contained<T>(job: impl FnOnce() -> T) -> std::result::Result<T, &'static str> {
    panic::catch_unwind(AssertUnwindSafe(job))
        .map_err(|_| "crdlint met a bug of its own; please report it")
}

/// How many workers to start under Linux's `ulimit -v`. Without that limit, rayon decides.
fn affordable_workers() -> Option<usize> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    let limit = limits.split_once("Max address space")?.1.split_whitespace().next()?;
    let affordable = (limit.parse::<usize>().ok()? / ADDRESS_SPACE_PER_WORKER).max(1);
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    Some(asked.filter(|count| *count > 0).unwrap_or_else(cores).min(affordable))
}
