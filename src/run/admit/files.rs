//! Shares out the files among the threads.
//!
//! Documents of one kind are checked in a row, so that their schema and their rules stay in the
//! processor's cache. Results keep the order of the files.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::fast::FixedState;
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::kept::Kept;
use super::unit::{self, UnitChecker};
use crate::deploy::discover::Layout;
use crate::finding::MAX_HELD_FINDINGS;
use crate::run::Run;
use crate::run::index::Index;
use crate::run::plan::Unit;
use crate::run::results::{Packed, RunResults};
use crate::source::Span;
use crate::workers::contained;

/// More would take more memory, and fewer would leave each kind too few documents.
const OPEN_FILES: usize = 8192;
/// Past its limit a run keeps no more texts, but open files hold theirs.
const OPEN_BYTES: usize = 256 << 20;
/// The most documents that a thread checks before another can take over.
const LARGEST_BATCH: usize = 64;
/// So that a thread with light batches can take over from another.
const BATCHES_PER_THREAD: usize = 12;
/// Opening or closing a file with fewer documents is not worth another thread.
const SHARED_DOCUMENTS: usize = 4096;

#[derive(Clone, Copy)]
struct FileChecker<'a> {
    run: Run<'a>,
    layout: &'a Layout,
    index: &'a Index<'a>,
}

struct OpenFile<'a> {
    checker: UnitChecker<'a>,
    documents: Vec<Pending>,
}

struct Pending {
    span: Span,
    /// Equal for most documents of one kind. It decides only the order of the work.
    kind: u32,
    is_first: bool,
    results: Option<Packed>,
}

pub fn check(
    run: Run,
    layout: &Layout,
    index: &Index,
    units: &[Unit],
    kept: Option<&Kept>,
) -> RunResults {
    let checker = FileChecker { run, layout, index };
    let in_scope: Vec<_> = units.iter().filter(|unit| run.scope.reads(unit.input)).collect();
    run.options.progress.expect(in_scope.len());
    let Some(kept) = kept else {
        let (mut results, mut rest) = (RunResults::default(), &in_scope[..]);
        while !rest.is_empty() {
            let (units, later) = rest.split_at(open_at_once(rest));
            results.append(checker.check_files(units));
            rest = later;
        }
        return results;
    };
    // Nobody else asks for the same key meanwhile, so these caches may be filled with rayon.
    let of_unit = |unit: &&Unit| match unit.is_part_of_builds() {
        true => checker.check_files(&[unit]),
        false => RunResults::clone(
            &kept.of_files.get(unit.input.path.clone(), || checker.check_files(&[unit]).into()),
        ),
    };
    RunResults::clone(
        &kept.of_all_files.get((), || {
            in_scope.par_iter().map(of_unit).reduce(RunResults::default, joined).into()
        }),
    )
}

/// How many of the first units may be open together. It is at least one.
fn open_at_once(units: &[&Unit]) -> usize {
    let (mut count, mut bytes) = (0, 0);
    while count < units.len().min(OPEN_FILES) && bytes < OPEN_BYTES {
        bytes += units[count].input.bytes();
        count += 1;
    }
    count
}

fn joined(mut results: RunResults, later: RunResults) -> RunResults {
    results.append(later);
    results
}

impl<'a> FileChecker<'a> {
    fn check_files(self, units: &[&'a Unit]) -> RunResults {
        let mut files: Vec<_> =
            units.par_iter().with_max_len(LARGEST_BATCH).map(|unit| self.open(unit)).collect();
        let with_documents = files.iter().flatten().filter(|file| !file.documents.is_empty());
        self.run.options.progress.advance_by(units.len() - with_documents.count());
        self.check_by_kind(files.iter_mut().flatten());
        let of_files = files
            .into_par_iter()
            .with_max_len(4 * LARGEST_BATCH)
            .map(|file| file.map_or_else(|it| *it, OpenFile::close));
        of_files.reduce(RunResults::default, joined)
    }

    fn open(self, unit: &'a Unit) -> Result<OpenFile<'a>, Box<RunResults>> {
        let opened = contained(|| {
            let (checker, spans) = unit::open(self.run, self.layout, self.index, unit)?;
            let text = &checker.source().text;
            let pending = |(position, span): (usize, &Span)| Pending {
                span: *span,
                kind: FixedState::default().hash_one(kind_hint(&text[span.range()])) as u32,
                is_first: position == 0,
                results: None,
            };
            let documents: Vec<_> = match spans.len() {
                ..=SHARED_DOCUMENTS => spans.iter().enumerate().map(pending).collect(),
                _ => spans.par_iter().enumerate().map(pending).collect(),
            };
            Ok(OpenFile { checker, documents })
        });
        opened.unwrap_or_else(|reason| Err(failure(&unit.input.path, reason).into()))
    }

    fn check_by_kind<'f>(self, files: impl Iterator<Item = &'f mut OpenFile<'a>>)
    where
        'a: 'f,
    {
        let mut queue = Vec::new();
        for OpenFile { checker, documents } in files {
            queue.extend(documents.iter_mut().map(|it| (it.kind, &*checker, it)));
        }
        queue.par_sort_by_key(|(kind, ..)| *kind);
        let batches = rayon::current_num_threads() * BATCHES_PER_THREAD;
        let batch_size = queue.len().div_ceil(batches).clamp(1, LARGEST_BATCH);
        let held = AtomicUsize::new(0);
        queue.par_chunks_mut(batch_size).with_max_len(1).for_each(|batch| {
            // Documents of one kind lie far apart in memory. Fetching them together overlaps the waits.
            batch.iter().for_each(|(_, checker, document)| checker.warm(document.span));
            for (_, checker, document) in batch.iter_mut() {
                // `close` checks the rest in order, where a file's limit on findings bounds the memory.
                if held.load(Ordering::Relaxed) > MAX_HELD_FINDINGS {
                    break;
                }
                let results = check_document(checker, document.span);
                if results.held() > 0 {
                    held.fetch_add(results.held(), Ordering::Relaxed);
                }
                document.results = Some(results);
            }
            let files = batch.iter().filter(|(.., document)| document.is_first).count();
            self.run.options.progress.advance_by(files);
        });
    }
}

impl OpenFile<'_> {
    fn close(self) -> RunResults {
        let Self { checker, mut documents } = self;
        let in_order = |documents: &mut [Pending]| {
            let mut results = RunResults::default();
            for document in documents {
                let late = || check_document(&checker, document.span);
                results.add_document(document.results.take().unwrap_or_else(late));
            }
            results
        };
        let mut results = if documents.len() <= SHARED_DOCUMENTS {
            in_order(&mut documents)
        } else {
            let parts = documents.par_chunks_mut(SHARED_DOCUMENTS).map(in_order);
            parts.reduce(RunResults::default, RunResults::followed_by)
        };
        checker.close(&mut results);
        results
    }
}

fn check_document(checker: &UnitChecker, span: Span) -> Packed {
    contained(|| checker.check_document(span))
        .unwrap_or_else(|reason| failure(&checker.source().path, reason).packed())
}

fn kind_hint(text: &str) -> &[u8] {
    static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new("\nkind:"));
    let rest =
        KIND.find(text.as_bytes()).map_or(text.as_bytes(), |start| &text.as_bytes()[start + 1..]);
    &rest[..memchr::memchr(b'\n', rest).unwrap_or(0)]
}

fn failure(file: &Path, reason: &str) -> RunResults {
    let mut results = RunResults::default();
    results.failures.push(format!("cannot check {}: {reason}", file.display()));
    results
}
