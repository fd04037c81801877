//! `crdlint explain`.

use std::fmt::Write;

use crate::error::Result;
use crate::finding::Rule;
use crate::run::Options;
use crate::suggest;

pub fn explain(subject: Option<&str>, _options: &Options) -> Result<String> {
    let Some(subject) = subject else { return Ok(list_of_rules()) };
    if let Some(rule) = Rule::from_id(subject) {
        return Ok(rule.page().into());
    }
    let advice = match suggest::nearest(subject, Rule::ALL.iter().map(|rule| rule.id())) {
        Some(nearest) => format!("did you mean `{}`?", nearest.word),
        None => "`crdlint explain` lists the rules".into(),
    };
    Err(format!("there is no rule `{subject}`; {advice}").into())
}

fn list_of_rules() -> String {
    let width = Rule::ALL.iter().map(|rule| rule.id().len()).max().unwrap_or_default();
    Rule::ALL.iter().fold(String::new(), |mut list, rule| {
        let _ = writeln!(list, "{:width$}  {}", rule.id(), rule.summary());
        list
    })
}
