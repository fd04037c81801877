//! YAML that a string holds once its template is filled in: `elementsYaml` and `templatePatch`.

use std::sync::Arc;

use crate::finding::{Finding, Findings, Location, Rule};
use crate::source::{Source, Span};
use crate::tree::{Document, Node};
use crate::yaml;

/// In a longer string, nodes are not traced to their lines.
const MAX_TRACED_BYTES: usize = 16 << 10;

/// The first document of `text`, which came from `string`. There is none where it is empty.
pub fn parse(string: Node, text: &str) -> Result<Option<Document>, Box<Finding>> {
    let source = Arc::new(Source::new("", text));
    let mut findings = Findings::default();
    let place = |span| place(string, text, span);
    match (first_document(&source, &mut findings), findings.first()) {
        (Some(document), _) => Ok(Some(document.embedded_at(string.spot(), place))),
        (None, None) => Ok(None),
        (None, Some(cause)) => {
            let line = place(cause.location.span).map(|span| Location::new(string.source(), span));
            let message = format!("{} does not give valid YAML: {}", string.name(), cause.message);
            let finding =
                Finding::error(Rule::YamlSyntax, line.unwrap_or(Location::of_key(string)), message);
            Err(finding
                .help("check its indentation and its quotes, with the parameters filled in")
                .into())
        }
    }
}

/// Go reads only the first document, and comments before a `---` are not one.
pub fn first_document(source: &Arc<Source>, findings: &mut Findings) -> Option<Document> {
    for span in yaml::split(&source.text) {
        let document = yaml::parse(source, span, findings);
        if document.is_some() || findings.has_errors() {
            return document;
        }
    }
    None
}

/// Where a span's first line stands in the file, if it stands there once and as it is.
fn place(string: Node, text: &str, span: Span) -> Option<Span> {
    let (raw, start) = (string.raw(), span.range().start);
    if raw.len().max(text.len()) > MAX_TRACED_BYTES {
        return None;
    }
    let line_start = text.get(..start)?.rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next()?;
    let found = raw.find(line).filter(|first| raw.rfind(line) == Some(*first))?;
    let moved =
        |offset: usize| string.span().range().start + found + (offset - line_start).min(line.len());
    Some(Span::new(moved(start), moved(span.range().end)))
}
