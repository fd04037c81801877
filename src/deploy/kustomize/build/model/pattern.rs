//! The Go patterns in a kustomization. Most are mere names, which need no compiling.

use std::sync::Arc;

use crate::deploy::kustomize::build::{Step, failure};
use crate::go::regex::{self, Regex, Steps};
use crate::tree::Node;

/// The work that one match may take.
const MAX_STEPS: usize = 10_000_000;

pub enum Pattern {
    Any,
    /// In which only a dot is special.
    Name(String),
    Regex(Arc<Regex>),
}

pub fn is_name(pattern: &str) -> bool {
    !pattern.contains(['\\', '+', '*', '?', '(', ')', '|', '[', ']', '{', '}', '^', '$'])
}

/// What follows a name, in which a dot stands for any character, at the start of a text.
pub fn strip_name<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let mut rest = text.chars();
    let fits = name.chars().all(|wanted| rest.next().is_some_and(|c| wanted == '.' || wanted == c));
    fits.then_some(rest.as_str())
}

impl Pattern {
    /// One that must match a whole text. An empty one takes anything.
    pub fn whole(pattern: &str, place: Node) -> Step<Self> {
        match pattern {
            "" | ".*" => Ok(Self::Any),
            name if is_name(name) => Ok(Self::Name(name.into())),
            _ => Self::regex(&format!("^(?:{pattern})$"), place),
        }
    }

    pub fn regex(pattern: &str, place: Node) -> Step<Self> {
        regex::compile(pattern).map(Self::Regex).map_err(|reason| {
            let message = format!("{} is not a regular expression: {reason}", place.show());
            failure(place, message, "Kustomize reads it as one, so write `.*` for any text").into()
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Name(name) => strip_name(text, name) == Some(""),
            Self::Regex(regex) => regex.is_match(text, &mut Steps(MAX_STEPS)).unwrap_or(false),
        }
    }

    /// The only text that it matches, or else nothing.
    pub fn literal(&self) -> &str {
        match self {
            Self::Name(name) if !name.contains('.') => name,
            _ => "",
        }
    }
}
