//! `# crdlint: ignore[rule]` and `# crdlint: ignore-document[rule]`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use regex::Regex;

use crate::finding::{Finding, Findings, Location, Rule};
use crate::source::{Source, Span};
use crate::text::{self, code};
use crate::tree::Node;
use crate::yaml;

static MENTION: LazyLock<Finder> = LazyLock::new(|| Finder::new("crdlint"));
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?m)(?:^|[ \t])(#[ \t]*crdlint[ \t]*:[ \t]*([A-Za-z_-]*)[ \t]*(?:\[([^\]\n]*)\])?)",
    )
    .expect("the pattern is valid")
});

/// The ignore comments of one document.
#[derive(Default)]
pub struct Comments {
    /// By the range that they cover. Two lines never overlap.
    lines: BTreeMap<Span, Vec<Exception>>,
    document: Vec<Exception>,
    malformed: Vec<Finding>,
}

struct Exception {
    rule: Rule,
    location: Location,
    is_used: bool,
}

impl Comments {
    pub fn may_be_in(text: &str) -> bool {
        MENTION.find(text.as_bytes()).is_some()
    }

    /// `root` tells comments from the text of strings. A document that does not parse has none.
    pub fn read(source: &Arc<Source>, document: Span, root: Option<Node>) -> Self {
        let mut comments = Self::default();
        let text = &source.text[document.range()];
        if !Self::may_be_in(text) {
            return comments;
        }
        let mut strings = Vec::new();
        root.inspect(|root| collect_strings(*root, &mut strings));
        strings.sort_unstable();
        let mut covered = Span::default();
        for captures in DIRECTIVE.captures_iter(text) {
            let (Some(whole), Some(verb)) = (captures.get(1), captures.get(2)) else { continue };
            let offset = document.start as usize;
            let span = Span::new(offset + whole.start(), offset + whole.end());
            let before = strings.partition_point(|string| string.start <= span.start);
            if before.checked_sub(1).is_some_and(|index| span.start < strings[index].end) {
                continue;
            }
            let location = Location::new(source, span);
            let exceptions = comments.exceptions(
                verb.as_str(),
                captures.get(3).map(|ids| ids.as_str()),
                &location,
            );
            if verb.as_str() != "ignore" {
                comments.document.extend(exceptions);
                continue;
            }
            // A stack of comments shares its line, which is looked for once.
            if span.start >= covered.end {
                covered = covered_line(&source.text[..document.end as usize], span.start as usize);
            }
            comments.lines.entry(covered).or_default().extend(exceptions);
        }
        comments
    }

    fn exceptions(&mut self, verb: &str, ids: Option<&str>, location: &Location) -> Vec<Exception> {
        let mut complain = |message: String, help: String| {
            self.malformed
                .push(Finding::warning(Rule::UnusedIgnore, location.clone(), message).help(help));
        };
        let Some(ids) = ids
            .filter(|ids| matches!(verb, "ignore" | "ignore-document") && !ids.trim().is_empty())
        else {
            let help = "write `# crdlint: ignore[rule]` or `# crdlint: ignore-document[rule]`";
            complain("this comment ignores nothing".into(), help.into());
            return Vec::new();
        };
        let mut exceptions = Vec::new();
        for id in ids.split([',', ' ']).filter(|id| !id.is_empty()) {
            match (Rule::from_id(id), text::nearest(id, Rule::ALL.iter().map(|rule| rule.id()))) {
                (Some(rule), _) => {
                    exceptions.push(Exception { rule, location: location.clone(), is_used: false })
                }
                (None, Some(near)) => complain(
                    format!("unknown rule {}", code(id)),
                    format!("did you mean `{}`?", near.word),
                ),
                (None, None) => complain(
                    format!("unknown rule {}", code(id)),
                    "`crdlint explain` lists the rules".into(),
                ),
            }
        }
        exceptions
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.document.is_empty() && self.malformed.is_empty()
    }

    /// Whether a comment silences a finding of this document.
    pub fn covers(&mut self, finding: &Finding) -> bool {
        let start = finding.location.span.start;
        let line = self.lines.range_mut(..=Span { start, end: u32::MAX }).next_back();
        let on_line = line
            .filter(|(line, _)| start < line.end)
            .into_iter()
            .flat_map(|(_, exceptions)| exceptions);
        let mut exceptions = on_line.chain(&mut self.document);
        let exception = exceptions.find(|exception| {
            exception.rule == finding.rule
                && exception.location.source.path == finding.location.source.path
        });
        exception.map(|exception| exception.is_used = true).is_some()
    }

    /// The comments that silenced nothing, of those whose rule `could_fire` in this run.
    pub fn unused(self, could_fire: impl Fn(Rule) -> bool) -> Vec<Finding> {
        let exceptions = self.lines.into_values().flatten().chain(self.document);
        let unused = exceptions
            .filter(|exception| !exception.is_used && could_fire(exception.rule))
            .map(|exception| {
                let message =
                    format!("there is no `{}` finding to ignore here", exception.rule.id());
                Finding::warning(Rule::UnusedIgnore, exception.location, message)
                    .help("remove the comment")
            });
        self.malformed.into_iter().chain(unused).collect()
    }
}

/// Finds the comments for findings that are made after their file's own check. It reads a
/// document once for all findings in it, where they come in order.
#[derive(Default)]
pub struct CommentsByPlace {
    source: Option<Arc<Source>>,
    /// Empty where the file has no comment of ours.
    documents: Vec<Span>,
    document: Option<Span>,
    comments: Comments,
}

impl CommentsByPlace {
    pub fn around(&mut self, finding: &Finding) -> &mut Comments {
        let Location { source, span } = &finding.location;
        if !self.source.as_ref().is_some_and(|known| Arc::ptr_eq(known, source)) {
            let has_comments = Comments::may_be_in(&source.text);
            let documents = if has_comments { yaml::split(&source.text) } else { Vec::new() };
            *self = Self { source: Some(source.clone()), documents, ..Self::default() };
        }
        let document = self
            .documents
            .get(self.documents.partition_point(|document| document.end <= span.start))
            .copied();
        if let Some(document) = document.filter(|_| document != self.document) {
            let parsed = yaml::parse(source, document, &mut Findings::default());
            self.comments =
                Comments::read(source, document, parsed.as_ref().map(|parsed| parsed.root()));
        }
        self.document = document;
        &mut self.comments
    }
}

fn collect_strings(node: Node, strings: &mut Vec<Span>) {
    if node.as_str().is_some() {
        // The header of a block scalar may carry a comment.
        let header = node
            .raw()
            .starts_with(['|', '>'])
            .then(|| node.raw().find('\n'))
            .flatten()
            .unwrap_or(0);
        strings.push(Span { start: node.span().start + header as u32, ..node.span() });
    }
    node.children().for_each(|child| collect_strings(child, strings));
}

/// The comment's own line or, where it stands alone, the next that holds more than a comment.
fn covered_line(text: &str, comment: usize) -> Span {
    let mut start = text[..comment].rfind('\n').map_or(0, |end| end + 1);
    for line in text[start..].split_inclusive('\n') {
        if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
            return Span::new(start, start + line.len());
        }
        start += line.len();
    }
    Span::new(start, start)
}
