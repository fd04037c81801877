//! A pack's file, and what is wrong with one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::Syntax;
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
    /// It describes an operator's webhook, and so reads an object as Go code does.
    pub webhook: bool,
    /// These three hold for each rule set, the last two unless it has its own.
    pub when: Option<Expression>,
    pub severity: Option<Severity>,
    pub reason: Option<String>,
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
    pub versions: Vec<String>,
    pub crd_labels: Vec<String>,
    pub when: Option<Expression>,
    pub within: Vec<Spanned<FieldPath>>,
    pub r#where: Option<Expression>,
    pub severity: Option<Severity>,
    pub reason: Option<String>,
    pub help: Option<String>,

    pub required: Vec<Spanned<FieldPath>>,
    pub forbidden: Vec<Spanned<FieldPath>>,
    pub exclusive: Vec<Spanned<Vec<FieldPath>>>,
    pub at_least_one: Vec<Spanned<Vec<FieldPath>>>,
    pub exactly_one: Vec<Spanned<Vec<FieldPath>>>,
    pub unique: Vec<Spanned<FieldPath>>,
    pub allowed: BTreeMap<FieldPath, Spanned<Vec<String>>>,
    pub syntax: BTreeMap<Syntax, Vec<Spanned<FieldPath>>>,
    pub refers_to: BTreeMap<FieldPath, Spanned<FieldPath>>,
    pub cel: Vec<CelRule>,
    pub immutable: Vec<Spanned<FieldPath>>,
    pub immutable_once_set: Vec<Spanned<FieldPath>>,
    pub mutable: Vec<Spanned<FieldPath>>,

    pub any_name: bool,
    pub enforces_markers: bool,
    pub shallow_markers: bool,
    pub references_inherit_markers: bool,
    pub defaults_to_name: Vec<FieldPath>,
    pub filled_in: Vec<FieldPath>,
    pub sometimes_filled_in: Vec<FieldPath>,
    pub filled_in_on_create: Vec<FieldPath>,
    pub partial_objects: Vec<FieldPath>,
    pub ignore_prose: Vec<FieldPath>,
    pub also_allows: BTreeMap<FieldPath, Vec<String>>,
    pub reference_targets: BTreeMap<FieldPath, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct CelRule {
    /// What `self` is; the whole object if unset.
    pub field: Option<Spanned<FieldPath>>,
    pub rule: Expression,
    message: Option<String>,
    pub help: Option<String>,
    /// The field of `self` that a webhook's finding points at.
    pub at: Option<FieldPath>,
}

/// A text of CEL. It is compiled when it first runs.
#[derive(Debug, Deserialize)]
#[serde(from = "Spanned<String>")]
pub struct Expression {
    pub validation: Validation,
    pub span: Range<usize>,
}

impl From<Spanned<String>> for Expression {
    fn from(text: Spanned<String>) -> Self {
        let validation =
            Validation { rule: text.get_ref().as_str().into(), ..Validation::default() };
        Self { validation, span: text.span() }
    }
}

impl Pack {
    /// Reads a user's pack.
    pub fn read(source: &Arc<Source>) -> Result<Self, Box<Finding>> {
        let mut pack: Self = toml_file::read(source, VERSION)?;
        if pack.version.is_none() {
            let help = format!("start it with `version = {VERSION}`");
            return Err(mistake(source, 0..0, "this pack has no `version`", &help));
        }
        pack.sets().try_for_each(|set| set.check(source))?;
        pack.expressions().try_for_each(|expression| expression.check(source))?;
        pack.source = Some(source.clone());
        Ok(pack.prepared())
    }

    /// Reads an embedded pack, which a test has checked, in one pass.
    pub fn embedded(text: &str) -> Option<Self> {
        toml::from_str(text).ok().map(Self::prepared)
    }

    fn prepared(mut self) -> Self {
        let sets = self.rules.iter_mut().chain(self.kinds.values_mut());
        for CelRule { rule, message, .. } in sets.flat_map(|set| &mut set.cel) {
            rule.validation.message = message.take().map(Box::from);
            rule.validation.location =
                self.source.as_ref().map(|source| location(source, rule.span.clone()));
        }
        self
    }

    fn sets(&self) -> impl Iterator<Item = &RuleSet> {
        self.rules.iter().chain(self.kinds.values())
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let of_sets = self.sets().flat_map(|set| {
            set.cel.iter().map(|rule| &rule.rule).chain(&set.when).chain(&set.r#where)
        });
        of_sets.chain(&self.when)
    }

    pub fn location(&self, range: Range<usize>) -> Option<Location> {
        Some(location(self.source.as_ref()?, range))
    }
}

impl RuleSet {
    /// The fields that its rules name, each with its place in the pack.
    pub fn fields(&self) -> impl Iterator<Item = (&FieldPath, Range<usize>)> {
        let lists = [&self.required, &self.forbidden, &self.unique].into_iter();
        let single = (lists.chain(self.syntax.values()).flatten().chain(self.compared()))
            .chain(self.cel.iter().filter_map(|rule| rule.field.as_ref()));
        let grouped = self.groups_of_fields();
        (single.map(|path| (path.get_ref(), path.span())))
            .chain(grouped.flat_map(|group| group.get_ref().iter().map(|it| (it, group.span()))))
            .chain(self.allowed.iter().map(|(path, words)| (path, words.span())))
            .chain(self.refers_to.iter().map(|(path, target)| (path, target.span())))
    }

    fn compared(&self) -> impl Iterator<Item = &Spanned<FieldPath>> {
        self.immutable.iter().chain(&self.immutable_once_set).chain(&self.mutable)
    }

    fn groups_of_fields(&self) -> impl Iterator<Item = &Spanned<Vec<FieldPath>>> {
        self.exclusive.iter().chain(&self.at_least_one).chain(&self.exactly_one)
    }

    fn check(&self, source: &Arc<Source>) -> Result<(), Box<Finding>> {
        let problem = |range, message: &str, help: &str| Err(mistake(source, range, message, help));
        if let Some((_, span)) = self.fields().find(|(path, _)| path.steps().contains(&Step::Deep))
        {
            return problem(span, "only `within` takes `[**]`", "move that part to `within`");
        }
        let depths = |path: &FieldPath| path.steps().iter().filter(|it| **it == Step::Deep).count();
        if let Some(path) = self.within.iter().find(|path| depths(path.get_ref()) > 1) {
            return problem(path.span(), "a path takes `[**]` only once", "remove the others");
        }
        if let Some(path) = self.compared().next().filter(|_| !self.within.is_empty()) {
            let help = "give it a rule set of its own, with its whole path";
            return problem(path.span(), "an immutable field takes no `within`", help);
        }
        if let Some(path) =
            self.compared().find(|path| path.get_ref().steps().contains(&Step::Each))
        {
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
        for group in self.groups_of_fields() {
            let mut scopes = group.get_ref().iter().map(|path| split_at_last_list(path).0);
            let first = scopes.next();
            if group.get_ref().len() < 2 || scopes.any(|scope| Some(scope) != first) {
                let help = "name two or more fields, with the same path up to their last `[*]`";
                return problem(group.span(), "these fields cannot form a group", help);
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

impl Expression {
    fn check(&self, source: &Arc<Source>) -> Result<(), Box<Finding>> {
        let Err(error) = cel::syntax::parse(&self.validation.rule) else { return Ok(()) };
        let message = format!("the rule is not valid CEL: {error}");
        Err(mistake(source, self.span.clone(), &message, "write it like `self.replicas <= 10`"))
    }
}

fn mistake(source: &Arc<Source>, range: Range<usize>, message: &str, help: &str) -> Box<Finding> {
    Box::new(toml_file::mistake(source, range, message.into()).help(help))
}
