//! Shares out the files among the threads.
//!
//! Within a batch, documents of one kind are checked in a row, so that their schema and their rules
//! stay in the processor's cache. That saves a fifth of the time. Results keep the order of the files.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::kept::Kept;
use super::unit::{self, UnitChecker};
use crate::deploy::discover::Layout;
use crate::finding::MAX_HELD_FINDINGS;
use crate::run::Run;
use crate::run::index::Index;
use crate::run::plan::Unit;
use crate::run::results::RunResults;
use crate::source::Span;
use crate::workers::contained;
use crate::yaml;

const LARGEST_BATCH: usize = 2048;
/// So that a thread with light batches can take over from another.
const BATCHES_PER_THREAD: usize = 12;
/// A file with more documents than this has batches of its own.
const FEW_DOCUMENTS: usize = 32;

#[derive(Clone, Copy)]
struct FileChecker<'a> {
    run: Run<'a>,
    layout: &'a Layout,
    index: &'a Index<'a>,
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
        let batches = in_scope.par_chunks(batch_size(in_scope.len())).with_max_len(1);
        return batches.map(|units| checker.check_batch(units)).reduce(RunResults::default, joined);
    };
    let of_unit = |unit: &&Unit| match unit.is_part_of_builds() {
        true => checker.check_batch(&[unit]),
        false => RunResults::clone(
            &kept.of_files.get(unit.input.path.clone(), || checker.check_batch(&[unit]).into()),
        ),
    };
    RunResults::clone(
        &kept.of_all_files.get((), || {
            in_scope.par_iter().map(of_unit).reduce(RunResults::default, joined).into()
        }),
    )
}

fn batch_size(all: usize) -> usize {
    all.div_ceil(rayon::current_num_threads() * BATCHES_PER_THREAD).clamp(1, LARGEST_BATCH)
}

fn joined(mut results: RunResults, later: RunResults) -> RunResults {
    results.append(later);
    results
}

impl<'a> FileChecker<'a> {
    fn open(self, unit: &'a Unit) -> Result<(Vec<Span>, UnitChecker<'a>), Box<RunResults>> {
        let opened = contained(|| {
            let checker = unit::open(self.run, self.layout, self.index, unit)?;
            Ok((yaml::split(&checker.source().text), checker))
        });
        opened.unwrap_or_else(|reason| Err(failure(&unit.input.path, reason).into()))
    }

    fn check_batch(self, units: &[&'a Unit]) -> RunResults {
        let opened: Vec<_> = units.iter().map(|unit| self.open(unit)).collect();
        let short = opened.iter().flatten().filter(|(spans, _)| spans.len() <= FEW_DOCUMENTS);
        let documents: Vec<_> = short
            .flat_map(|(spans, checker)| spans.iter().map(move |span| (checker, *span)))
            .collect();
        let (mut of_documents, mut all) = (check_by_kind(&documents), RunResults::default());
        for file in &opened {
            match file {
                Ok((spans, checker)) => {
                    let of_file = match spans.len() {
                        ..=FEW_DOCUMENTS => {
                            of_documents.by_ref().take(spans.len()).reduce(RunResults::followed_by)
                        }
                        _ => check_stream(checker, spans),
                    };
                    let mut of_file = of_file.unwrap_or_default();
                    checker.close(&mut of_file);
                    all.append(of_file);
                }
                Err(of_file) => all.append(RunResults::clone(of_file)),
            }
        }
        self.run.options.progress.advance_by(units.len());
        all
    }
}

fn check_stream(checker: &UnitChecker, spans: &[Span]) -> Option<RunResults> {
    let of_batch = |spans: &[Span]| {
        let documents: Vec<_> = spans.iter().map(|span| (checker, *span)).collect();
        check_by_kind(&documents).reduce(RunResults::followed_by)
    };
    spans
        .par_chunks(batch_size(spans.len()))
        .with_max_len(1)
        .filter_map(of_batch)
        .reduce_with(RunResults::followed_by)
}

/// The results come in the order of the documents.
fn check_by_kind(documents: &[(&UnitChecker, Span)]) -> impl Iterator<Item = RunResults> {
    let check = |&(checker, span): &(&UnitChecker, Span)| {
        contained(|| checker.check_document(span))
            .unwrap_or_else(|reason| failure(&checker.source().path, reason))
    };
    // Each batch has its own order, or its thread would wait for the schema that another is reading.
    let hasher = RandomState::default();
    let kind = |(checker, span): &(&UnitChecker, Span)| {
        hasher.hash_one(kind_hint(&checker.source().text[span.range()]))
    };
    let kinds = documents.iter().map(kind);
    let mut order: Vec<_> = kinds.zip(0..).collect();
    order.sort_unstable();
    let (mut results, mut held) = (vec![None; documents.len()], 0);
    for (_, position) in order {
        held += results[position].insert(check(&documents[position])).findings().count();
        // The rest are checked in turn, so that a file's limit on findings bounds the memory.
        if held > MAX_HELD_FINDINGS {
            break;
        }
    }
    results
        .into_iter()
        .zip(documents)
        .map(move |(results, document)| results.unwrap_or_else(|| check(document)))
}

/// Equal for most documents of one kind. It decides only the order of the work.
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
