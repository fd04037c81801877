//! A pack's file, and what is wrong with one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::path::{FieldPath, Step};
use crate::cel::{self, Validation};
use crate::finding::{Finding, Location, Rule, Severity};
use crate::source::{Source, Span};
use crate::suggest::{listed, nearest};
use crate::yaml::code;

const VERSION: i64 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pack {
    #[serde(rename = "version")]
    _version: i64,
    pub name: String,
    /// The API groups that the pack covers; all of them if it names none.
    pub groups: Vec<String>,
    /// The operator copies live values into the spec, unless an object has one of these annotations.
    pub writes_back_unless: Option<BTreeMap<String, String>>,
    pub rules: Vec<RuleSet>,
    /// Shorthand for rule sets that each cover one kind.
    pub kinds: BTreeMap<String, RuleSet>,
    /// A user's file. An embedded pack has none to cite.
    #[serde(skip)]
    pub source: Option<Arc<Source>>,
}

/// What holds for the kinds that a selection covers. `docs/packs.md` describes each key.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuleSet {
    pub groups: Vec<String>,
    pub kinds: Vec<String>,
    pub except_kinds: Vec<String>,
    pub crd_labels: Vec<String>,
    pub severity: Option<Severity>,
    pub reason: Option<String>,

    pub required: Vec<Spanned<FieldPath>>,
    pub exclusive: Vec<Spanned<Vec<FieldPath>>>,
    pub cel: Vec<CelRule>,
    pub immutable: Vec<Spanned<FieldPath>>,
    pub immutable_once_set: Vec<Spanned<FieldPath>>,
    pub mutable: Vec<Spanned<FieldPath>>,

    pub enforces_markers: bool,
    pub shallow_markers: bool,
    pub references_inherit_markers: bool,
    pub defaults_to_name: Vec<FieldPath>,
    pub filled_in: Vec<FieldPath>,
    pub sometimes_filled_in: Vec<FieldPath>,
    pub ignore_prose: Vec<FieldPath>,
    pub also_allows: BTreeMap<FieldPath, Vec<String>>,
    pub reference_targets: BTreeMap<FieldPath, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct CelRule {
    /// What `self` is; the whole object if unset.
    pub field: Option<Spanned<FieldPath>>,
    rule: Spanned<String>,
    message: Option<String>,
    #[serde(skip)]
    pub validation: Validation,
}

type Problem = (Range<usize>, String, String);

impl Pack {
    pub fn read(source: &Arc<Source>) -> Result<Self, Box<Finding>> {
        let read = || {
            check_version(&source.text)?;
            Self::parse(&source.text, Some(source.clone()))
        };
        read().map_err(|(range, message, help)| {
            let location = Location::new(source, Span::new(range.start, range.end));
            let message = format!("this pack cannot be used: {message}");
            Box::new(Finding::error(Rule::UnusableSchema, location, message).help(help))
        })
    }

    pub fn parse(text: &str, source: Option<Arc<Source>>) -> Result<Self, Problem> {
        let mut pack: Self = toml::from_str(text).map_err(reword)?;
        for set in pack.rules.iter_mut().chain(pack.kinds.values_mut()) {
            set.check()?;
            set.cel.iter_mut().try_for_each(|rule| rule.prepare(source.as_ref()))?;
        }
        Ok(Self { source, ..pack })
    }

    pub fn location(&self, range: Range<usize>) -> Option<Location> {
        Some(Location::new(self.source.as_ref()?, Span::new(range.start, range.end)))
    }
}

impl RuleSet {
    fn check(&self) -> Result<(), Problem> {
        let problem = |range, message: &str, help: &str| Err((range, message.into(), help.into()));
        let mut compared =
            self.immutable.iter().chain(&self.immutable_once_set).chain(&self.mutable);
        if let Some(path) = compared.find(|path| path.get_ref().steps().contains(&Step::Each)) {
            let help = "name the list itself, or write a CEL rule with `oldSelf`";
            return problem(path.span(), "the items of a list cannot be paired up", help);
        }
        if let Some(path) =
            self.required.iter().find(|path| path.get_ref().steps().ends_with(&[Step::Each]))
        {
            return problem(
                path.span(),
                "a required field cannot end in `[*]`",
                "remove the `[*]`",
            );
        }
        for group in &self.exclusive {
            let mut scopes = group.get_ref().iter().map(|path| split_at_last_list(path).0);
            let first = scopes.next();
            if group.get_ref().len() < 2 || scopes.any(|scope| Some(scope) != first) {
                let help = "name two or more fields, with the same path up to their last `[*]`";
                return problem(group.span(), "these fields cannot exclude each other", help);
            }
        }
        Ok(())
    }
}

/// The steps up to the last `[*]`, and the keys after it.
pub fn split_at_last_list(path: &FieldPath) -> (&[Step], &[Step]) {
    let last = path.steps().iter().rposition(|step| *step == Step::Each);
    path.steps().split_at(last.map_or(0, |index| index + 1))
}

impl CelRule {
    fn prepare(&mut self, source: Option<&Arc<Source>>) -> Result<(), Problem> {
        let (rule, range) = (self.rule.get_ref(), self.rule.span());
        if let Err(error) = cel::syntax::parse(rule) {
            return Err((
                range,
                format!("the rule is not valid CEL: {error}"),
                "correct it".into(),
            ));
        }
        self.validation = Validation {
            rule: rule.as_str().into(),
            message: self.message.as_deref().map(Box::from),
            location: source.map(|source| Location::new(source, Span::new(range.start, range.end))),
            ..Validation::default()
        };
        Ok(())
    }
}

/// Comes first, since another version may have keys that this one does not know.
fn check_version(text: &str) -> Result<(), Problem> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<Spanned<i64>>,
    }
    match toml::from_str::<Header>(text).map_err(reword)?.version {
        Some(version) if *version.get_ref() == VERSION => Ok(()),
        Some(version) => Err((
            version.span(),
            format!("its format is version {}", version.get_ref()),
            format!("this crdlint reads version {VERSION}; a later one needs a newer crdlint"),
        )),
        None => Err((
            0..0,
            "it has no `version`".into(),
            format!("start it with `version = {VERSION}`"),
        )),
    }
}

/// Serde names the wrong word and then the right ones, all in backticks.
fn reword(error: toml::de::Error) -> Problem {
    let (range, message) = (error.span().unwrap_or_default(), error.message().trim());
    let words: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    match words.split_first().filter(|_| message.starts_with("unknown ")) {
        Some((wrong, known)) => {
            let noun = if message.starts_with("unknown field") { "key" } else { "value" };
            let help = match nearest(wrong, known.iter().copied()) {
                Some(close) => format!("did you mean {}?", code(close.word)),
                None => format!("use {}", listed(known.iter().map(|word| code(word)), "or")),
            };
            (range, format!("unknown {noun} {}", code(wrong)), help)
        }
        None => (range, message.replace('\n', "; "), "see docs/packs.md for the format".into()),
    }
}
