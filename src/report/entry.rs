//! Findings as the CI formats need them: placed in the repository, and in harmless plain text.

use std::path::PathBuf;

use super::position::{Position, Positions, is_whole_file};
use super::repository::{RepositoryPaths, slashed};
use super::{Options, Report, words};
use crate::finding::{Finding, Location, Related};

pub struct Entry<'a> {
    pub finding: &'a Finding,
    pub site: Site,
    pub related: Vec<(&'a Related, Site)>,
}

/// A place in the repository.
pub struct Site {
    pub path: PathBuf,
    /// The start and the exclusive end; none where the file as a whole is meant.
    pub region: Option<(Position, Position)>,
    /// `file:line`, for a reader.
    pub label: String,
}

pub fn entries<'a>(report: &'a Report, options: &Options) -> Vec<Entry<'a>> {
    let mut paths = RepositoryPaths::new(options.root.as_deref());
    let mut positions = Positions::default();
    let mut site = |location: &Location| {
        Site::new(location, paths.of(&location.source.path).to_owned(), &mut positions)
    };
    let entry = |finding: &'a Finding| Entry {
        finding,
        site: site(&finding.location),
        related: finding.related.iter().map(|related| (related, site(&related.location))).collect(),
    };
    report.findings.iter().map(entry).collect()
}

/// Errors first, for the formats whose readers see only the start.
pub fn worst_first<'a>(report: &'a Report, options: &Options) -> Vec<Entry<'a>> {
    let mut entries = entries(report, options);
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.finding.severity));
    entries
}

impl Site {
    fn new(location: &Location, path: PathBuf, positions: &mut Positions) -> Self {
        let source = &location.source;
        if is_whole_file(location) {
            let label = words::line(&words::file_name(&path, source));
            return Self { path, region: None, label };
        }
        let (start, end) = (positions.start(location), positions.end(location));
        let label = words::line(&words::place(&path, source, start.line));
        Self { path, region: (!source.is_rendered).then_some((start, end)), label }
    }

    pub fn file(&self) -> String {
        String::from_utf8_lossy(&slashed(&self.path)).into_owned()
    }

    pub fn line(&self) -> usize {
        self.region.map_or(1, |(start, _)| start.line)
    }
}

impl Entry<'_> {
    /// The message, and the object that it is about.
    pub fn headline(&self) -> String {
        let message = &self.finding.message;
        match self.finding.resource.as_ref().filter(|resource| !resource.kind.is_empty()) {
            Some(resource) => words::line(&format!("{message} (in {resource})")),
            None => words::line(message),
        }
    }

    /// The headline and the way out, on one line.
    pub fn sentence(&self) -> String {
        match &self.finding.help {
            Some(help) => format!("{}; {}", self.headline(), words::line(help)),
            None => self.headline(),
        }
    }

    /// The place and the headline, then a line each for the help, the notes and the related places.
    pub fn paragraph(&self) -> String {
        let help = self.finding.help.iter().map(|help| format!("help: {help}"));
        let notes = self.finding.notes.iter().map(|note| format!("note: {note}"));
        let related = (self.related.iter())
            .map(|(related, site)| format!("note: {}", words::citation(related, &site.label)));
        let details = help.chain(notes).chain(related);
        let first = format!("{}: {}", self.site.label, self.headline());
        details.fold(first, |text, detail| text + "\n" + &words::line(&detail))
    }
}
