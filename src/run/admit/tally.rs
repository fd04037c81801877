//! Adds up the verdicts on built objects: by root, and by the object as it is written.
//!
//! The sum runs on one thread, so a parallel pass first reads what would miss the processor's cache.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::builds::Verdict;
use super::object::Checked;
use super::tasks::Task;
use crate::finding::Location;
use crate::run::results::{Counts, RunResults, Written};
use crate::source::{Source, Span};

/// Where an object is written. It is equal where a [`Location`] is.
#[derive(Clone, Copy)]
struct HashedLocation<'a> {
    source: &'a Arc<Source>,
    span: Span,
    hash: u64,
}

pub fn add(
    tasks: &[Task],
    verdicts: &[Arc<Verdict>],
    root_count: usize,
    is_verbose: bool,
    results: &mut RunResults,
) {
    let glance =
        |(task, verdict): (_, &Arc<Verdict>)| (HashedLocation::of(task), is_faultless(verdict));
    let glances: Vec<_> = tasks.par_iter().zip(verdicts).map(glance).collect();
    let mut positions = HashMap::with_capacity(tasks.len());
    let mut counts = vec![Counts::default(); root_count];
    for ((task, verdict), (place, is_faultless)) in tasks.iter().zip(verdicts).zip(glances) {
        let (checked, facts) = &**verdict;
        let file = || &place.source.path;
        let checked = if is_faultless {
            None
        } else {
            results.facts.append(facts.clone());
            match checked {
                Ok(Ok(checked)) => Some(checked),
                Ok(Err(reason)) => {
                    let skipped = || (file().clone(), format!("skipped: {reason}"));
                    results.trace.extend(is_verbose.then(skipped));
                    continue;
                }
                Err(reason) => {
                    results.failures.push(format!("cannot check {}: {reason}", file().display()));
                    continue;
                }
            }
        };
        for built in &task.roots {
            counts[built.id].objects += 1;
            counts[built.id].gaps.extend(checked.iter().flat_map(|it| &it.unchecked).copied());
        }
        let position = *positions.entry(place).or_insert_with(|| {
            results.written.push(Written::new(Some(place.location())));
            results.written.len() - 1
        });
        match checked {
            Some(checked) => results.written[position].add(checked),
            None => results.written[position].is_judged = true,
        }
    }
    let with_objects = counts.into_iter().enumerate().filter(|(_, counts)| counts.objects > 0);
    results.of_roots.extend(with_objects);
}

/// Whether the object met its schema, and there is no more to say of it.
fn is_faultless((checked, facts): &Verdict) -> bool {
    let Ok(Ok(Checked {
        findings,
        is_judged: true,
        missing_schema: None,
        is_namespaced: _,
        unchecked,
        trace: None,
    })) = checked
    else {
        return false;
    };
    findings.is_empty()
        && unchecked.is_empty()
        && facts.objects.is_empty()
        && facts.is_empty_but_for_objects()
}

impl<'a> HashedLocation<'a> {
    fn of(task: &'a Task) -> Self {
        let root = task.object.written.root();
        let (source, span) = (root.source(), root.span());
        Self { source, span, hash: FixedState::default().hash_one((source.path.as_os_str(), span)) }
    }

    fn location(self) -> Location {
        Location::new(self.source, self.span)
    }
}

impl PartialEq for HashedLocation<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span
            && (Arc::ptr_eq(self.source, other.source) || self.location() == other.location())
    }
}

impl Eq for HashedLocation<'_> {}

impl Hash for HashedLocation<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}
