//! The lines that one diagnostic shows: clipped, masked and escaped before the renderer sees them.

use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::files::{self, Files};

use super::position::{Position, Positions, extent};
use super::words;
use crate::finding::Location;
use crate::secrets::Secrets;
use crate::source::Source;
use crate::text::escape_except;

/// A line of up to this many bytes is shown whole.
const WHOLE_LINE: usize = 160;
/// What a longer line keeps of each mark, and on both sides of it.
const MARK: usize = 60;
const MARGIN: usize = 30;
/// The renderer draws a break between rows whose indexes are at least this far apart.
const BREAK: usize = 3;

/// An excerpt for each file that a diagnostic points into.
#[derive(Default)]
pub struct Snippets(Vec<Excerpt>);

struct Excerpt {
    heading: String,
    text: String,
    rows: Vec<Row>,
}

struct Row {
    index: usize,
    line: usize,
    range: Range<usize>,
}

/// Where a location ended up: an excerpt, and a range in its text.
#[derive(Clone, Default)]
pub struct Underline {
    pub excerpt: usize,
    pub range: Range<usize>,
}

/// The part of a location that lies on its first line.
struct Mark {
    order: usize,
    line: usize,
    range: Range<usize>,
}

impl Snippets {
    /// Gives an underline for each location. The first location in a file heads its excerpt.
    pub fn new(
        locations: &[&Location],
        positions: &mut Positions,
        secrets: &mut Secrets,
    ) -> (Self, Vec<Underline>) {
        let mut by_source: Vec<(&Location, Vec<Mark>)> = Vec::new();
        for (order, &location) in locations.iter().enumerate() {
            let line = positions.start(location).line;
            let mark = Mark { order, line, range: marked(location, secrets) };
            match by_source.iter_mut().find(|(it, _)| Arc::ptr_eq(&it.source, &location.source)) {
                Some((_, marks)) => marks.push(mark),
                None => by_source.push((location, vec![mark])),
            }
        }
        let mut snippets = Self::default();
        let mut underlines = vec![Underline::default(); locations.len()];
        for (first, mut marks) in by_source {
            let Position { line, column } = positions.start(first);
            let place = words::place(&first.source.path, &first.source, format!("{line}:{column}"));
            let mut excerpt =
                Excerpt { heading: words::line(&place), text: String::new(), rows: Vec::new() };
            marks.sort_by_key(|mark| mark.range.start);
            for (order, range) in excerpt.show(&first.source, &marks, secrets) {
                underlines[order] = Underline { excerpt: snippets.0.len(), range };
            }
            snippets.0.push(excerpt);
        }
        (snippets, underlines)
    }

    /// Takes out the position that the renderer adds to each heading.
    pub fn with_own_headings(&self, rendered: String) -> String {
        self.0.iter().fold(rendered, |text, Excerpt { heading, .. }| {
            text.replacen(&format!("{heading}:0:0\n"), &format!("{heading}\n"), 1)
        })
    }

    fn excerpt(&self, id: usize) -> Result<&Excerpt, files::Error> {
        self.0.get(id).ok_or(files::Error::FileMissing)
    }

    fn row(&self, id: usize, is_it: impl Fn(&Row) -> bool) -> Result<&Row, files::Error> {
        self.excerpt(id)?.rows.iter().rfind(|row| is_it(row)).ok_or(files::Error::FileMissing)
    }
}

impl Excerpt {
    /// Adds the marks' lines, and says where each mark lies in the excerpt.
    fn show(
        &mut self,
        source: &Arc<Source>,
        marks: &[Mark],
        secrets: &mut Secrets,
    ) -> Vec<(usize, Range<usize>)> {
        let text = source.text.as_str();
        let mut placed = Vec::new();
        let mut previous: Option<&Mark> = None;
        for on_line in marks.chunk_by(|a, b| a.line == b.line) {
            let line = on_line[0].line;
            // A lone line between two marks reads better than a break.
            if let Some(above) = previous.filter(|above| above.line + 2 == line)
                && let Some(start) = next_line(text, above.range.end)
            {
                let unmarked = [Mark { order: 0, line: line - 1, range: start..start }];
                self.push(line - 1, &clipped_line(source, &unmarked, secrets).0);
            }
            let (shown, ranges) = clipped_line(source, on_line, secrets);
            let start = self.push(line, &shown);
            let moved = |offset: usize| start + escaped(&shown[..offset]).len();
            let ranges = ranges.iter().map(|range| moved(range.start)..moved(range.end));
            placed.extend(on_line.iter().map(|mark| mark.order).zip(ranges));
            previous = on_line.last();
        }
        placed
    }

    fn push(&mut self, line: usize, shown: &str) -> usize {
        let index_after = |row: &Row| row.index + if row.line + 1 == line { 1 } else { BREAK };
        let index = self.rows.last().map_or(0, index_after);
        let start = self.text.len();
        self.text.push_str(&escaped(shown));
        self.text.push('\n');
        self.rows.push(Row { index, line, range: start..self.text.len() });
        start
    }
}

fn escaped(text: &str) -> std::borrow::Cow<'_, str> {
    escape_except(text, &['\t'])
}

/// What is underlined for a location. A hidden value is underlined whole, so that it gets one mask.
fn marked(location: &Location, secrets: &mut Secrets) -> Range<usize> {
    let text = location.source.text.as_str();
    let Range { start, end } = extent(location);
    let line = line_around(text, start, WHOLE_LINE);
    let mut range = start.min(line.end)..end.min(line.end);
    for hidden in secrets.at(location).iter().take_while(|hidden| hidden.start < line.end) {
        range.start = range.start.min(hidden.start.max(line.start));
        range.end = range.end.max(hidden.end.min(line.end));
    }
    range
}

/// The line that holds `offset`, without its line end, as far as `reach` bytes to each side.
fn line_around(text: &str, offset: usize, reach: usize) -> Range<usize> {
    let floor = text.floor_char_boundary(offset.saturating_sub(reach));
    let ceiling = text.ceil_char_boundary(offset + reach);
    let start = text[floor..offset].rfind('\n').map_or(floor, |found| floor + found + 1);
    let end = text[offset..ceiling].find('\n').map_or(ceiling, |found| offset + found);
    start..start + text[start..end].trim_end_matches('\r').len()
}

fn next_line(text: &str, offset: usize) -> Option<usize> {
    let nearby = &text[offset..text.ceil_char_boundary(offset + WHOLE_LINE)];
    nearby.find('\n').map(|found| offset + found + 1)
}

/// One line with `…` for what is left out, and the place of each mark in it.
fn clipped_line(
    source: &Arc<Source>,
    marks: &[Mark],
    secrets: &mut Secrets,
) -> (String, Vec<Range<usize>>) {
    let text = source.text.as_str();
    let windows = windows(text, marks);
    let mut shown = String::new();
    let mut places = vec![0..0; marks.len()];
    for window in &windows {
        if !(window.start == 0 || text[..window.start].ends_with('\n')) {
            shown.push('…');
        }
        let mut place_of = |offset: usize| {
            shown.len() + secrets.masked(source, window.start..offset.min(window.end)).len()
        };
        for (mark, place) in marks.iter().zip(&mut places) {
            if (window.start..=window.end).contains(&mark.range.start) {
                *place = place_of(mark.range.start)..place_of(mark.range.end);
            }
        }
        shown.push_str(&secrets.masked(source, window.clone()));
    }
    let rest = windows.last().map_or("", |window| &text[window.end..]);
    if !(rest.is_empty() || rest.starts_with(['\n', '\r'])) {
        shown.push('…');
    }
    let within = |offset: usize| shown.floor_char_boundary(offset);
    let places = places.iter().map(|it| within(it.start)..within(it.end.max(it.start))).collect();
    (shown, places)
}

/// The parts of a line that are kept, apart and in order.
fn windows(text: &str, marks: &[Mark]) -> Vec<Range<usize>> {
    let mut windows: Vec<Range<usize>> = Vec::new();
    for Mark { range, .. } in marks {
        let mut window = line_around(text, range.start, WHOLE_LINE + 4);
        if window.len() > WHOLE_LINE {
            let start = text.floor_char_boundary(range.start.saturating_sub(MARGIN));
            let end = text.ceil_char_boundary(range.end.min(range.start + MARK) + MARGIN);
            window = window.start.max(start)..window.end.min(end);
        }
        match windows.last_mut() {
            Some(last) if window.start <= last.end => last.end = last.end.max(window.end),
            _ => windows.push(window),
        }
    }
    windows
}

impl<'a> Files<'a> for Snippets {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.excerpt(id)?.heading)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.excerpt(id)?.text)
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, files::Error> {
        Ok(self.row(id, |row| row.range.start <= offset)?.index)
    }

    fn line_number(&'a self, id: usize, index: usize) -> Result<usize, files::Error> {
        Ok(self.row(id, |row| row.index == index)?.line)
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, files::Error> {
        Ok(self.row(id, |row| row.index == index)?.range.clone())
    }

    /// Only the heading asks, and the name is a whole heading already.
    fn location(&'a self, _: usize, _: usize) -> Result<files::Location, files::Error> {
        Ok(files::Location { line_number: 0, column_number: 0 })
    }
}
