//! Chooses the fixes that can be applied together.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::anchors::Uses;
use super::{FileFix, edited};
use crate::finding::{Finding, Findings, Fix, Rule};
use crate::source::{Encoding, Source};
use crate::yaml;

/// Tells which findings `--fix` acts on, looking at each file once.
#[derive(Default)]
pub struct Fixable {
    /// `None` for a file that is never edited.
    files: HashMap<*const Source, Option<Uses>>,
}

impl Fixable {
    pub fn fix_of<'a>(&mut self, finding: &'a Finding) -> Option<&'a Fix> {
        let fix = finding.fix.as_ref().filter(|fix| fix.is_safe)?;
        let source = &fix.source;
        let is_change = source.text.get(fix.span.range()).is_some_and(|old| old != fix.replacement);
        let known = self.files.entry(Arc::as_ptr(source));
        let uses = known.or_insert_with(|| is_editable(source).then(|| Uses::in_file(source)));
        (is_change && uses.as_ref()?.are_only(finding.places, fix.span)).then_some(fix)
    }
}

fn is_editable(source: &Source) -> bool {
    source.variant.is_none() && source.encoding != Encoding::Lossy && !is_sops(&source.text)
}

/// SOPS signs the plain values too, so any edit would keep the file from being decrypted.
fn is_sops(text: &str) -> bool {
    text.contains("ENC[AES256_GCM,") || text.starts_with("sops:") || text.contains("\nsops:")
}

/// The safe fixes of each file, in the order of the paths.
///
/// A fix that overlaps an earlier one waits for the next round.
pub fn plan(findings: &[Finding]) -> Vec<FileFix> {
    let mut fixable = Fixable::default();
    let mut by_file: BTreeMap<&Path, (&Arc<Source>, Vec<&Fix>)> = BTreeMap::new();
    for finding in findings {
        let Some(fix) = fixable.fix_of(finding) else { continue };
        let source = &fix.source;
        let (first, fixes) = by_file.entry(&source.path).or_insert((source, Vec::new()));
        if Arc::ptr_eq(first, source) || first.text == source.text {
            fixes.push(fix);
        }
    }
    by_file.into_values().filter_map(|(source, fixes)| plan_file(source, fixes)).collect()
}

fn plan_file(source: &Arc<Source>, fixes: Vec<&Fix>) -> Option<FileFix> {
    let text = source.text.as_str();
    let fixes = compatible(fixes);
    let mut rest = fixes.as_slice();
    let mut kept = Vec::new();
    for document in yaml::split(text) {
        rest = &rest[rest.partition_point(|fix| fix.span.start < document.start)..];
        let (inside, after) =
            rest.split_at(rest.partition_point(|fix| fix.span.end <= document.end));
        if !inside.is_empty() {
            kept.extend(harmless(text, document.range(), inside));
        }
        rest = after;
    }
    (!kept.is_empty()).then(|| FileFix {
        original: source.clone(),
        text: edited(text, 0..text.len(), &kept),
        count: kept.len(),
    })
}

/// Sorts the fixes, and leaves one for each place. Where two disagree, neither is safe.
fn compatible(mut fixes: Vec<&Fix>) -> Vec<&Fix> {
    fixes.sort_by_key(|fix| fix.span);
    let mut kept: Vec<&Fix> = Vec::new();
    for rivals in fixes.chunk_by(|a, b| a.span == b.span) {
        let fix = rivals[0];
        let is_agreed = rivals.iter().all(|rival| rival.replacement == fix.replacement);
        if is_agreed && kept.last().is_none_or(|last| last.span.end <= fix.span.start) {
            kept.push(fix);
        }
    }
    kept
}

/// The fixes after which a document parses, with no more duplicate keys than before.
fn harmless<'a>(text: &str, document: Range<usize>, fixes: &[&'a Fix]) -> Vec<&'a Fix> {
    let flaws_with = |fixes: &[&Fix]| flaws(edited(text, document.clone(), fixes));
    let allowed = flaws_with(&[]).unwrap_or_default();
    let mut kept = Vec::new();
    // Halving finds a harmful fix without parsing once for each of the others.
    let mut batches = vec![fixes];
    while let Some(batch) = batches.pop() {
        let trial = [kept.as_slice(), batch].concat();
        if flaws_with(&trial).is_some_and(|flaws| flaws <= allowed) {
            kept = trial;
        } else if batch.len() > 1 {
            let (first, second) = batch.split_at(batch.len() / 2);
            batches.extend([second, first]);
        }
    }
    kept
}

/// How many duplicate keys the text has; nothing where it is not one readable document.
fn flaws(text: String) -> Option<usize> {
    let source = Arc::new(Source::new("", text));
    let mut findings = Findings::default();
    let spans = yaml::split(&source.text).into_iter();
    let documents = spans.filter_map(|span| yaml::parse(&source, span, &mut findings)).count();
    let duplicates = findings.iter().filter(|finding| finding.rule == Rule::DuplicateKey);
    (documents == 1).then(|| duplicates.count())
}
