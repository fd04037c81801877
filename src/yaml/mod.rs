//! Text to a tree with byte spans, typed as Kubernetes types it.
//!
//! `stream` finds a file's documents. One of three readers (`fast`, `json`, `general`) then feeds
//! a document to `build`, which makes the tree.

mod build;
mod characters;
mod compare_readers;
mod dialect;
mod explain;
mod fast;
mod general;
mod json;
mod limits;
mod paste_artifacts;
mod problem;
mod scalar;
mod scan;
mod stream;
mod template;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use characters::blame_lookalikes;
pub use compare_readers::readers_disagree;
pub use limits::MAX_DEPTH;
pub use paste_artifacts::{PasteArtifact, find_top_key};
pub use scalar::plain_value;
pub use stream::split;
pub use template::{TemplateMarks, is_template};

use build::Builder;
use characters::Survey;
use problem::{Cause, Limit, Read};

use crate::finding::Findings;
use crate::source::{Source, Span};
use crate::tree::Document;
use crate::tree::storage::Slot;

/// Reads the document from an offset to the end of a text, and gives its root if it has one.
type Reader = fn(&str, usize, &mut Builder) -> Read<Option<Slot>>;

/// Reads one document. There is none where it is empty or broken.
pub fn parse(source: &Arc<Source>, span: Span, findings: &mut Findings) -> Option<Document> {
    parse_with(Some(fast::read), source, span, findings)
}

/// [`parse`] without the fast path, which must give the same result.
pub fn parse_general(
    source: &Arc<Source>,
    span: Span,
    findings: &mut Findings,
) -> Option<Document> {
    parse_with(None, source, span, findings)
}

fn parse_with(
    fast_path: Option<Reader>,
    source: &Arc<Source>,
    span: Span,
    findings: &mut Findings,
) -> Option<Document> {
    let survey = Survey::of(&source.text[span.range()]);
    match read(fast_path, source, span, survey) {
        Ok((builder, root)) => {
            let document = builder.finish(root?, findings);
            if !survey.is_ordinary {
                if let Some(problem) = paste_artifacts::obscured_type(document.root(), span) {
                    findings.push(problem.explain(source, span));
                    return None;
                }
                characters::report_lookalikes(document.root(), findings);
            }
            Some(document).filter(|document| !document.root().is_null())
        }
        Err(problem) => {
            findings.push(problem.explain(source, span));
            None
        }
    }
}

fn read(
    fast_path: Option<Reader>,
    source: &Arc<Source>,
    span: Span,
    survey: Survey,
) -> Read<(Builder, Option<Slot>)> {
    let text = &source.text[..span.end as usize];
    let start = text.len() - text[span.range()].trim_start_matches(stream::BOM).len();
    if span.range().len() > limits::MAX_DOCUMENT_BYTES {
        return Err(Cause::Limit(Limit::DocumentSize).at_offset(start));
    }
    if text[span.range()].starts_with(stream::SEPARATOR) {
        return Err(Cause::BadSeparator.at(Span::new(start, start + stream::SEPARATOR.len())));
    }
    let run = |reader: Reader| {
        let mut builder = Builder::new(source, survey.lines);
        reader(text, start, &mut builder).map(|root| (builder, root))
    };
    // A quick reader's mistakes are left to the general parser, which knows their causes.
    let attempt = |reader: Reader| match run(reader) {
        Err(problem) if !matches!(problem.cause, Cause::Limit(_)) => None,
        outcome => Some(outcome),
    };
    if stream::may_be_json(text, span)
        && let Some(outcome) = attempt(json::read)
    {
        return outcome;
    }
    if !survey.is_ordinary {
        characters::refuse_controls(text, span)?;
    }
    fast_path.and_then(attempt).unwrap_or_else(|| run(general::read))
}

/// Reads every document of a file that is neither empty nor broken.
pub fn documents(source: &Arc<Source>, findings: &mut Findings) -> Vec<Document> {
    split(&source.text).into_iter().filter_map(|span| parse(source, span, findings)).collect()
}

/// The only document of a test's text.
#[cfg(test)]
pub fn document(text: &str) -> Document {
    let source = Arc::new(Source::new("test.yaml", text));
    let span = split(text).first().copied().unwrap_or_default();
    parse(&source, span, &mut Findings::default()).expect("the text is valid YAML")
}
