//! Which findings a project wants, and how grave it thinks them.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use regex::RegexSet;

use super::globs::PathGlobs;
use super::shortlist::{Condition, Shortlist};
use crate::finding::{Finding, Resource, Rule, Severity};
use crate::source::paths;

#[derive(Clone, Default)]
pub struct Suppressions {
    /// `None` turns a rule off.
    pub(super) levels: HashMap<Rule, Option<Severity>>,
    pub(super) ignores: Vec<Arc<Ignores>>,
}

/// The exceptions of one section of a config.
pub(super) struct Ignores {
    entries: Vec<Ignore>,
    shortlist: Shortlist,
}

/// An exception. A finding must meet each condition that it has.
pub(super) struct Ignore {
    pub rules: Vec<Rule>,
    pub paths: PathGlobs,
    pub groups: RegexSet,
    pub kinds: RegexSet,
    pub objects: RegexSet,
    pub fields: RegexSet,
    pub policies: RegexSet,
    /// The patterns of the first four sets, as they are written.
    pub written: [Condition; 4],
}

impl Suppressions {
    /// Regrades a finding, and says whether it is still wanted.
    pub fn regrade(&self, finding: &mut Finding) -> bool {
        match self.levels.get(&finding.rule) {
            Some(None) => return false,
            Some(Some(severity)) => finding.severity = *severity,
            None => {}
        }
        !self.ignores.iter().any(|ignores| ignores.cover(finding))
    }

    /// Whether the config turns on a rule that is off by default.
    pub fn requests(&self, rule: Rule) -> bool {
        self.levels.get(&rule).is_some_and(Option::is_some)
    }

    pub fn enable(&mut self, rule: Rule) {
        self.levels.entry(rule).or_default().get_or_insert(Severity::Warning);
    }
}

impl Ignores {
    pub fn new(entries: Vec<Ignore>) -> Self {
        let conditions = |entry: &Ignore| {
            entry.written.iter().cloned().chain([entry.paths.outlines()]).collect()
        };
        let shortlist = Shortlist::new(&entries.iter().map(conditions).collect::<Vec<_>>());
        Self { entries, shortlist }
    }

    fn cover(&self, finding: &Finding) -> bool {
        if self.entries.is_empty() {
            return false;
        }
        let file = paths::absolute(&finding.location.source.path);
        let file_text = file.to_string_lossy();
        let mut texts = vec![&*file_text];
        texts.extend(finding.path.as_deref());
        if let Some(Resource { api_version, kind, namespace, name }) = &finding.resource {
            texts.extend(
                [api_version, kind].into_iter().chain(namespace).chain(name).map(String::as_str),
            );
        }
        let candidates = self.shortlist.candidates(texts);
        candidates.into_iter().any(|number| self.entries[number].covers(finding, &file))
    }
}

impl Ignore {
    fn covers(&self, finding: &Finding, file: &Path) -> bool {
        let resource = finding.resource.as_ref();
        let allows = |set: &RegexSet, text: Option<&str>| {
            set.is_empty() || text.is_some_and(|text| set.is_match(text))
        };
        let name = resource.and_then(|resource| resource.name.as_deref());
        let qualified = || Some(format!("{}/{}", resource?.namespace.as_deref()?, name?));
        let group = resource
            .map(|resource| resource.api_version.split_once('/').map_or("", |(group, _)| group));
        (self.rules.is_empty() || self.rules.contains(&finding.rule))
            && allows(&self.groups, group)
            && allows(&self.kinds, resource.map(|resource| resource.kind.as_str()))
            && (allows(&self.objects, name) || allows(&self.objects, qualified().as_deref()))
            && allows(&self.fields, finding.path.as_deref())
            && allows(&self.policies, finding.policy.as_ref().map(|policy| policy.name.as_str()))
            && (self.paths.is_empty() || self.paths.matches(file))
    }
}
