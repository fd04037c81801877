//! `crdlint explain`.

mod kind;
mod probe;
mod schema;

use std::fmt::Write;

use crate::error::Result;
use crate::finding::Rule;
use crate::run::Options;

pub fn explain(subject: Option<&str>, options: &Options) -> Result<String> {
    let Some(subject) = subject else { return Ok(list_of_rules()) };
    if let Some(rule) = Rule::from_id(subject) {
        return Ok(rule.page().into());
    }
    kind::explain_kind(subject, options)
}

fn list_of_rules() -> String {
    let width = Rule::ALL.iter().map(|rule| rule.id().len()).max().unwrap_or_default();
    Rule::ALL.iter().fold(String::new(), |mut list, rule| {
        let _ = writeln!(list, "{:width$}  {}", rule.id(), rule.summary());
        list
    })
}
