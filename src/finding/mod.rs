//! The one type that checks produce, and the table of rules.

mod fixes;
mod key;
mod list;
mod outside;
mod place;
mod policy;
mod rule;
mod unreadable;

pub use fixes::{Fix, rename, replace_value, rewrite};
pub use key::Check;
pub use list::{Findings, MAX_FINDINGS_PER_FILE, MAX_HELD_FINDINGS};
pub use place::{Location, Place};
pub use policy::{Gap, PolicyRef};
pub use rule::Rule;

use crate::tree::{Node, NodeId};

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
    /// The builds that have it.
    pub(crate) units: Vec<UnitRef>,
    /// Whether it is an error where the object is applied server-side.
    pub(crate) fails_server_side: bool,
    /// Whether it is a field that an imported CRD lacks, and that is like none of those it has.
    pub(crate) is_unknown_to_import: bool,
    pub(crate) policy: Option<Box<PolicyRef>>,
    /// Where its rule starts in a pack's text. One check runs all of a pack's rules.
    pub(crate) pack_entry: u32,
    rests_on_opaque: bool,
    check: Check,
    /// The value that it points at, in the tree that was checked.
    node: Option<NodeId>,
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

/// A unit or a root kustomization in whose build a finding arises.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub(crate) struct UnitRef {
    pub name: String,
    pub cluster: Option<String>,
    /// The object's name in that build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// Whether its name is a path, and not that of a controller's object.
    #[serde(skip)]
    pub is_folder: bool,
}

/// Another place that explains a finding.
#[derive(Clone, Debug)]
pub struct Related {
    pub location: Location,
    pub message: String,
    /// The line of a schema that sets the rule. It is cited, where other places are shown.
    pub is_constraint: bool,
}

impl Finding {
    #[track_caller]
    pub fn new(
        severity: Severity,
        rule: Rule,
        place: impl Into<Place>,
        message: impl Into<String>,
    ) -> Self {
        let Place { location, path, opaque, node } = place.into();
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
            units: Vec::new(),
            fails_server_side: false,
            is_unknown_to_import: false,
            policy: None,
            pack_entry: 0,
            rests_on_opaque: opaque,
            check: std::panic::Location::caller(),
            node,
        }
    }

    #[track_caller]
    pub fn error(rule: Rule, place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, rule, place, message)
    }

    #[track_caller]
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

    /// For a warning that holds under server-side apply, and not under every other way of applying.
    pub(crate) fn failing_server_side(self) -> Self {
        Self { fails_server_side: true, ..self }
    }

    /// Makes it a warning at most, because a cluster may accept the object for this reason.
    pub(crate) fn downgrade(&mut self, reason: impl Into<String>) {
        self.severity = self.severity.min(Severity::Warning);
        self.fails_server_side = false;
        self.notes.push(reason.into());
    }

    /// Whether `other` asks for the same fix, as where an alias repeats a line.
    pub(crate) fn absorbs(&mut self, other: &Self) -> bool {
        let has_same_fix = self.fix.is_some()
            && (self.rule, self.severity, &self.fix) == (other.rule, other.severity, &other.fix);
        let is_other_field = self.path != other.path || self.resource != other.resource;
        self.places += usize::from(has_same_fix && is_other_field);
        if has_same_fix {
            self.units.extend_from_slice(&other.units);
        }
        has_same_fix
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
