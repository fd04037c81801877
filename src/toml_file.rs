//! Reads the versioned TOML files that steer a run, with errors that point at the line.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::finding::{Finding, Location, Rule};
use crate::source::{Source, Span};
use crate::text::{self, code};
use crate::yaml::PasteArtifact;

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<u32>>,
}

/// Reads a file whose `version`, where it gives one, is `newest` or older.
pub fn read<T: DeserializeOwned>(source: &Arc<Source>, newest: u32) -> Result<T, Box<Finding>> {
    // The version comes first: a later format's keys are no typos.
    let versioned: Versioned =
        toml::from_str(&source.text).map_err(|error| explain(source, &error))?;
    if let Some(version) =
        versioned.version.filter(|version| !(1..=newest).contains(version.get_ref()))
    {
        let message = format!(
            "this file has format version {version}, and this crdlint reads version {newest}"
        );
        return Err(Box::new(mistake(source, version.span(), message).help("upgrade crdlint")));
    }
    toml::from_str(&source.text).map_err(|error| explain(source, &error))
}

fn explain(source: &Arc<Source>, error: &toml::de::Error) -> Box<Finding> {
    let (span, message) = (error.span().unwrap_or_default(), error.message());
    let is_syntax = toml::from_str::<toml::Table>(&source.text).is_err();
    if let Some(slip) = PasteArtifact::near(&source.text, span.start).filter(|_| is_syntax) {
        return Box::new(mistake(source, slip.span.range(), slip.message).help(slip.help));
    }
    let noun = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find_map(|(serde_words, noun)| message.starts_with(serde_words).then_some(noun));
    // serde names the word and then those that it expected, each in backticks.
    let words: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let (Some(noun), [word, expected @ ..]) = (noun, words.as_slice()) else {
        return Box::new(mistake(
            source,
            span,
            message.replace("a sequence", "a list in brackets"),
        ));
    };
    let help = match text::nearest(word, expected.iter().copied()) {
        Some(nearest) => format!("did you mean `{}`?", nearest.word),
        None => format!("use {}", text::listed(expected.iter().map(|word| code(word)), "or")),
    };
    Box::new(mistake(source, span, format!("unknown {noun} {}", code(word))).help(help))
}

pub fn mistake(source: &Arc<Source>, range: Range<usize>, message: String) -> Finding {
    Finding::error(Rule::InvalidConfig, location(source, range), message)
}

pub fn location(source: &Arc<Source>, range: Range<usize>) -> Location {
    Location::new(source, Span::new(range.start, range.end))
}
