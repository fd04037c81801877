//! Rule packs: data that says what an operator, or a team, enforces beyond the schemas.

mod embedded;
pub mod format;
mod kind_rules;
pub mod path;
mod promql;
mod syntax;

use std::sync::Arc;

use format::Pack;

pub use kind_rules::{Filling, KindRules, Mutability, RuleSource, Statement};
pub use syntax::Syntax;

use crate::finding::Finding;
use crate::schema::KindSchema;
use crate::source::Source;

/// The embedded packs and a user's own.
#[derive(Debug, Default)]
pub struct Packs {
    own: Vec<Pack>,
}

impl Packs {
    /// Reads a user's packs. Where packs disagree, the later one wins, and any over an embedded one.
    pub fn load(files: &[Arc<Source>]) -> Result<Self, Box<Finding>> {
        Ok(Self { own: files.iter().map(Pack::read).collect::<Result<_, _>>()? })
    }

    pub fn rules_for<'a>(&'a self, kind: &'a KindSchema) -> KindRules<'a> {
        KindRules { packs: self, kind }
    }

    /// Whether a kind's objects need no DNS name, as those of a CRD do.
    pub fn takes_any_name(&self, group: &str, kind: &str) -> bool {
        let kind = KindSchema { group: group.into(), kind: kind.into(), ..KindSchema::default() };
        self.rules_for(&kind).sources().any(|source| source.set.any_name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text that the error points at, its message and its help.
    fn problem(text: &str) -> (String, String, String) {
        let finding = Packs::load(&[Arc::new(Source::new("pack.toml", text))]).unwrap_err();
        (
            text[finding.location.span.range()].into(),
            finding.message,
            finding.help.unwrap_or_default(),
        )
    }

    #[test]
    fn a_misspelled_key_or_value_gets_a_suggestion() {
        let (place, message, help) = problem("version = 1\n[[rules]]\nimutable = []\n");
        assert_eq!((&*place, &*help), ("imutable", "did you mean `immutable`?"));
        assert!(message.ends_with("unknown key `imutable`"));
        assert_eq!(
            problem("version = 1\nkinds.A.severity = 'warnin'").2,
            "did you mean `warning`?"
        );
    }

    #[test]
    fn the_version_is_judged_first() {
        assert_eq!(problem("novelty = 1\nversion = 2").0, "2");
        assert!(problem("name = 'a'").1.ends_with("has no `version`"));
    }

    #[test]
    fn points_at_a_rule_that_cannot_work() {
        for (key, place) in [
            ("immutable = [@]", "'spec.a[*].b'"),
            ("required = [@]", "'spec.a[*]'"),
            ("required = [@]", "'spec..a'"),
            ("exclusive = [@]", "['spec.a[*].b', 'spec.c']"),
            ("unique = [@]", "'spec[**].name'"),
            ("within = ['spec']\nimmutable = [@]", "'name'"),
            ("within = [@]", "'a[**].b[**]'"),
            ("when = @", "'self.a =='"),
            ("cel = [{ rule = @ }]", "'self.a =='"),
        ] {
            let text = format!("version = 1\n[[rules]]\n{}", key.replace('@', place));
            assert!(problem(&text).0.contains(place), "{key}");
        }
    }
}
