//! A pack's file, and what is wrong with one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::path::{FieldPath, Step};
use crate::cel;
use crate::finding::{Finding, Location, Severity};
use crate::schema::Validation;
use crate::source::Source;
use crate::toml_file::{self, location};

const VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pack {
    version: Option<u32>,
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

impl Pack {
    /// Reads a user's pack.
    pub fn read(source: &Arc<Source>) -> Result<Self, Box<Finding>> {
        let mut pack: Self = toml_file::read(source, VERSION)?;
        if pack.version.is_none() {
            let help = format!("start it with `version = {VERSION}`");
            return Err(mistake(source, 0..0, "this pack has no `version`", &help));
        }
        for set in pack.rules.iter_mut().chain(pack.kinds.values_mut()) {
            set.check(source)?;
            set.cel.iter_mut().try_for_each(|rule| rule.prepare(source))?;
        }
        Ok(Self { source: Some(source.clone()), ..pack })
    }

    /// Reads an embedded pack, which a test has checked, in one pass. It can hold no CEL rules.
    pub fn embedded(text: &str) -> Option<Self> {
        toml::from_str(text).ok()
    }

    pub fn location(&self, range: Range<usize>) -> Option<Location> {
        Some(location(self.source.as_ref()?, range))
    }
}

impl RuleSet {
    fn check(&self, source: &Arc<Source>) -> Result<(), Box<Finding>> {
        let problem = |range, message: &str, help: &str| Err(mistake(source, range, message, help));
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
    fn prepare(&mut self, source: &Arc<Source>) -> Result<(), Box<Finding>> {
        let (rule, range) = (self.rule.get_ref(), self.rule.span());
        if let Err(error) = cel::syntax::parse(rule) {
            let message = format!("the rule is not valid CEL: {error}");
            return Err(mistake(source, range, &message, "write it like `self.replicas <= 10`"));
        }
        self.validation = Validation {
            rule: rule.as_str().into(),
            message: self.message.as_deref().map(Box::from),
            location: Some(location(source, range)),
            ..Validation::default()
        };
        Ok(())
    }
}

fn mistake(source: &Arc<Source>, range: Range<usize>, message: &str, help: &str) -> Box<Finding> {
    Box::new(toml_file::mistake(source, range, message.into()).help(help))
}
