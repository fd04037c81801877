//! YAML that is written in a string, as an inline patch is.

use std::path::Path;
use std::sync::Arc;

use super::parsed::Parsed;
use crate::deploy::kustomize::build::notes::Notes;
use crate::finding::Location;
use crate::source::{Source, Span};
use crate::tree::{Node, Style};

/// Where each line of a `|` string starts, in the string and in its file.
struct Lines(Vec<(usize, usize)>);

pub fn parse(string: Node, text: &str, file: Arc<Path>) -> Parsed {
    let mut parsed = Parsed::of(&Arc::new(Source::new("", text)), file);
    let lines = Lines::of(string, text);
    let place = |span| lines.as_ref().map(|lines| lines.place(span, &string.source().text));
    let relocate = |location: &mut Location| {
        *location = Location::new(string.source(), place(location.span).unwrap_or(string.span()));
    };
    for document in &mut parsed.documents {
        *document = Arc::new(document.embedded_at(string.spot(), place));
    }
    let mut findings = parsed.notes.findings.clone();
    for finding in &mut findings {
        relocate(&mut finding.location);
        finding.related.iter_mut().for_each(|related| relocate(&mut related.location));
        finding.fix = None;
    }
    parsed.notes = Arc::new(Notes::of(findings));
    parsed.location = Location::new(string.source(), string.span());
    parsed
}

impl Lines {
    /// `None` unless each line of `text` stands in the file as it is.
    fn of(string: Node, text: &str) -> Option<Self> {
        if string.style() != Style::Block {
            return None;
        }
        let (file, start) = (&string.source().text, string.span().range().start);
        let mut rest = file.get(start..)?;
        if rest.starts_with(['|', '>']) {
            rest = rest.split_once('\n')?.1;
        }
        let (mut starts, mut offset) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            if !line.trim().is_empty() {
                rest = rest.trim_start();
                starts
                    .push((offset + line.len() - line.trim_start().len(), file.len() - rest.len()));
                rest = rest.strip_prefix(line.trim())?;
            }
            offset += line.len();
        }
        if starts.is_empty() { None } else { Some(Self(starts)) }
    }

    fn place(&self, span: Span, file: &str) -> Span {
        let moved = |offset: usize| {
            let line = self.0.partition_point(|(start, _)| *start <= offset).saturating_sub(1);
            let (in_text, in_file) = self.0[line];
            let next = self.0.get(line + 1).map_or(file.len(), |(_, next)| *next);
            file.floor_char_boundary((in_file + offset.saturating_sub(in_text)).min(next))
        };
        Span::new(moved(span.range().start), moved(span.range().end))
    }
}
