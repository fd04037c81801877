//! The policy behind a finding, and the words of its findings.

use crate::finding::{Finding, Gap, Location, Place, PolicyRef, Rule, Severity};
use crate::text::code;
use crate::tree::Node;

const SHOWN_CHARS: usize = 500;

/// How sure it is that an object's cluster holds something. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standing {
    /// From `--policies`, which says all that the cluster holds beside the checked files.
    Given,
    /// It is applied to the same cluster, which may hold more than the files show.
    Deployed,
    /// It may be in another cluster, for this reason.
    InDoubt(&'static str),
}

#[derive(Clone)]
pub struct Author {
    pub name: String,
    pub standing: Standing,
    /// Where its name is written.
    pub location: Location,
}

/// What a rule of a policy says against an object.
#[derive(Clone)]
pub enum Ruling {
    Refused(Box<Refusal>),
    /// The rule at this line cannot be judged.
    Unjudged(Gap, Location),
}

#[derive(Clone)]
pub struct Refusal {
    pub place: Place,
    /// In the author's words, where there are any.
    pub message: String,
    /// Whether `message` may hold values of the object.
    pub is_computed: bool,
    pub help: Option<String>,
    pub notes: Vec<String>,
    /// The line that holds the rule, and what to call it.
    pub rule: (Location, String),
}

/// How a policy holds for one object.
#[derive(Clone, Copy)]
pub struct Force {
    pub severity: Severity,
    /// What it takes to know whether the policy applies at all.
    pub gap: Option<Gap>,
}

impl Author {
    pub fn of(policy: Node, standing: Standing) -> Self {
        let name = policy.at(&["metadata", "name"]);
        let location = Location::of_value(name.unwrap_or(policy));
        Self { name: name.and_then(Node::as_str).unwrap_or_default().into(), standing, location }
    }

    pub fn report(&self, ruling: Ruling, force: Force, object: Node) -> Finding {
        let refusal = match ruling {
            Ruling::Refused(refusal) => refusal,
            Ruling::Unjudged(gap, rule) => return self.unjudged(gap, rule, object),
        };
        let Refusal { place, message, is_computed, help, notes, rule } = *refusal;
        let verb = match force.severity {
            Severity::Error => "denies",
            Severity::Warning => "warns of",
            Severity::Info => "audits",
        };
        let plain = format!("policy {} {verb} this", code(&self.name));
        let message = format!("{plain}: {}", on_one_line(&message));
        let mut finding = Finding::new(force.severity, Rule::PolicyViolation, place, message)
            .constraint(Some(rule.0), rule.1);
        (finding.help, finding.notes) = (help, notes);
        if let Some(gap) = force.gap {
            finding.downgrade(format!("whether the policy applies rests on {}", gap.words()));
        }
        let mut finding = self.sign(finding, force.gap);
        if let Some(policy) = finding.policy.as_mut().filter(|_| is_computed) {
            policy.plain_message = Some(plain);
        }
        finding
    }

    pub fn unjudged(&self, gap: Gap, rule: Location, object: Node) -> Finding {
        let message =
            format!("policy {} is not checked: it needs {}", code(&self.name), gap.words());
        let finding = Finding::new(Severity::Info, Rule::PolicyUnevaluated, whole(object), message)
            .help("ask the cluster, with `kubectl apply --dry-run=server`")
            .constraint(Some(rule), "this part of the policy");
        self.sign(finding, Some(gap))
    }

    /// Names the policy in a finding, and allows for the doubt that it is in force.
    pub fn sign(&self, mut finding: Finding, gap: Option<Gap>) -> Finding {
        if let (Standing::InDoubt(reason), Severity::Error) = (self.standing, finding.severity) {
            finding.downgrade(reason);
        }
        finding.policy =
            Some(Box::new(PolicyRef { name: self.name.clone(), gap, plain_message: None }));
        finding
    }
}

impl Refusal {
    pub fn new(place: Place, message: impl Into<String>, rule: (Location, String)) -> Self {
        Self {
            place,
            message: message.into(),
            is_computed: false,
            help: None,
            notes: Vec::new(),
            rule,
        }
    }
}

impl From<Refusal> for Ruling {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

/// The place of a finding that is about no field in particular.
pub fn whole(object: Node) -> Place {
    Location::of_key(object).into()
}

/// A policy's text may fill pages.
pub fn on_one_line(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
