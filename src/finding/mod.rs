//! The one type that checks produce, and the table of rules.

mod fixes;
mod outside;
mod place;
mod rule;
mod unreadable;

pub use fixes::{rename, replace_value, rewrite};
pub use place::{Location, Place};
pub use rule::Rule;

use crate::source::Span;
use crate::tree::Node;

/// The most findings that one file shows. The rest are only counted.
pub const MAX_FINDINGS_PER_FILE: usize = 1000;
/// The most findings that are held in memory for one object, and for one file.
pub const MAX_HELD_FINDINGS: usize = 250_000;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Info,
    /// Probably a mistake, but a cluster may accept it.
    Warning,
    /// The apply will be refused, or something written is silently lost.
    Error,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// What is wrong, in the user's terms: one line, lower case, no full stop.
    pub message: String,
    /// The way out.
    pub help: Option<String>,
    pub notes: Vec<String>,
    pub location: Location,
    pub path: Option<String>,
    pub resource: Option<Resource>,
    pub related: Vec<Related>,
    pub fix: Option<Fix>,
    /// How many fields want this fix. It is more than one where aliases repeat the text.
    pub(crate) places: usize,
    rests_on_opaque: bool,
}

/// The object that a finding is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub api_version: String,
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// Another place that explains a finding.
#[derive(Clone, Debug)]
pub struct Related {
    pub location: Location,
    pub message: String,
    /// The line of a schema that sets the rule. It is cited, where other places are shown.
    pub is_constraint: bool,
}

/// New text for one range of the finding's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
    /// An unsafe fix could change what the author meant, so it is shown and never applied.
    pub is_safe: bool,
}

impl Finding {
    pub fn new(
        severity: Severity,
        rule: Rule,
        place: impl Into<Place>,
        message: impl Into<String>,
    ) -> Self {
        let Place { location, path, opaque } = place.into();
        Self {
            rule,
            severity,
            message: message.into(),
            help: None,
            notes: Vec::new(),
            location,
            path,
            resource: None,
            related: Vec::new(),
            fix: None,
            places: 1,
            rests_on_opaque: opaque,
        }
    }

    pub fn error(rule: Rule, place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, rule, place, message)
    }

    pub fn warning(rule: Rule, place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, rule, place, message)
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Shows a second place, such as the other side of a mismatch.
    pub fn related(mut self, place: impl Into<Place>, message: impl Into<String>) -> Self {
        let Place { location, opaque, .. } = place.into();
        self.rests_on_opaque |= opaque;
        self.related.push(Related { location, message: message.into(), is_constraint: false });
        self
    }

    /// Cites the line that sets the rule. Built-in schemas have none.
    pub fn constraint(mut self, location: Option<Location>, message: impl Into<String>) -> Self {
        self.related.extend(location.map(|location| Related {
            location,
            message: message.into(),
            is_constraint: true,
        }));
        self
    }

    /// Says that the finding holds only if everything in `node` can be judged.
    pub fn rests_on(mut self, node: Node) -> Self {
        self.rests_on_opaque |= node.holds_opaque();
        self
    }

    pub fn fix(mut self, fix: Option<Fix>) -> Self {
        self.fix = fix;
        self
    }

    /// Whether `other` is this mistake again, as where an alias or an overlay repeats a line.
    pub(crate) fn absorbs(&mut self, other: &Self) -> bool {
        let (here, there) = (&self.location.source, &other.location.source);
        let has_same_fix = self.fix.is_some()
            && (self.rule, self.severity, &self.fix) == (other.rule, other.severity, &other.fix)
            && (&here.path, &here.variant) == (&there.path, &there.variant);
        let is_other_field = self.path != other.path || self.resource != other.resource;
        self.places += usize::from(has_same_fix && is_other_field);
        has_same_fix || self.order(other).is_eq()
    }

    /// The order of a report: by file, position and rule.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        fn key(finding: &Finding) -> impl Ord {
            let Location { source, span } = &finding.location;
            (source.path.as_os_str(), &source.variant, span.start, finding.rule, &finding.message)
        }
        key(self).cmp(&key(other))
    }
}

/// Where checks put what they find.
#[derive(Debug, Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// Keeps a finding, unless it rests on a value that cannot be judged.
    pub fn push(&mut self, finding: Finding) {
        if finding.rests_on_opaque || self.0.len() > MAX_HELD_FINDINGS {
            return;
        }
        self.0.push(match self.0.first().filter(|_| self.0.len() == MAX_HELD_FINDINGS) {
            Some(first) => {
                let message = format!("the object has more than {MAX_HELD_FINDINGS} findings");
                Finding::error(Rule::LimitExceeded, first.location.clone(), message)
                    .help("correct these to see the rest")
            }
            None => finding,
        });
    }

    /// Whether more findings may not be shown, so that costly wording can be left out. It never
    /// excuses a check: those held may all be warnings, or be ignored.
    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_FINDINGS_PER_FILE
    }

    /// The findings that `check` adds, which it does knowing of those that are here.
    pub fn added_by(&mut self, check: impl FnOnce(&mut Self)) -> Self {
        let known = self.0.len();
        check(self);
        Self(self.0.split_off(known))
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|finding| finding.severity == Severity::Error)
    }
}

impl std::ops::Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}

impl std::ops::DerefMut for Findings {
    fn deref_mut(&mut self) -> &mut [Finding] {
        &mut self.0
    }
}

impl Extend<Finding> for Findings {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        findings.into_iter().for_each(|finding| self.push(finding));
    }
}

impl IntoIterator for Findings {
    type Item = Finding;
    type IntoIter = std::vec::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Resource {
    pub fn of(object: Node) -> Self {
        let text = |keys: &[&str]| object.str_at(keys).map(str::to_owned);
        Self {
            api_version: text(&["apiVersion"]).unwrap_or_default(),
            kind: text(&["kind"]).unwrap_or_default(),
            namespace: text(&["metadata", "namespace"]),
            name: text(&["metadata", "name"]),
        }
    }
}

impl std::fmt::Display for Resource {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.namespace, &self.name) {
            (Some(namespace), Some(name)) => write!(formatter, "{} {namespace}/{name}", self.kind),
            (None, Some(name)) => write!(formatter, "{} {name}", self.kind),
            (_, None) => write!(formatter, "{}", self.kind),
        }
    }
}
