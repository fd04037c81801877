//! The keys and values of a generator: from `envs`, `literals` and `files`.
//!
//! Upstream: api/kv/kv.go.

use base64::Engine;
use foldhash::HashMap;

use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::read::scalars::{plain, timestamp};
use crate::deploy::kustomize::build::read::settings::{items, setting, string};
use crate::deploy::kustomize::build::{Step, failure};
use crate::finding::{Finding, Rule};
use crate::text::code;
use crate::tree::{Node, Value};

/// Go stops reading an env file at a longer line, without a word.
const MAX_LINE_BYTES: usize = 64 << 10;

pub struct Pair<'a> {
    pub key: String,
    /// `None` where its file cannot be read.
    pub value: Option<Vec<u8>>,
    pub entry: Node<'a>,
}

#[derive(Default)]
pub struct Data<'a> {
    pub pairs: Vec<Pair<'a>>,
    /// Whether keys may be missing.
    pub is_partial: bool,
}

impl Layer<'_> {
    pub fn generator_data<'n>(&mut self, generator: Node<'n>) -> Data<'n> {
        let mut data = Data::default();
        // Only a kustomization knows the older `env`.
        let env = generator.parent().and(setting(generator, "env"));
        let mut results = Vec::new();
        for entry in items(generator, "envs").chain(env) {
            match self.read_bytes(entry, &string(entry)) {
                Some(bytes) => results.push(env_pairs(&bytes, entry)),
                None => data.is_partial = true,
            }
        }
        results.extend(items(generator, "literals").map(|entry| Ok(vec![literal(entry)?])));
        for entry in items(generator, "files") {
            results.push(self.file_pair(entry).map(|pair| vec![pair]));
        }
        let mut earlier = HashMap::default();
        for result in results {
            data.is_partial |= result.is_err();
            for pair in result.unwrap_or_else(|finding| {
                self.notes.findings.push(*finding);
                Vec::new()
            }) {
                if !matches!(plain(&pair.key), Value::Str(_)) || timestamp(&pair.key).is_some() {
                    let message =
                        "Kustomize cannot print a key that reads as a number, a boolean or a date";
                    let help =
                        "rename the key, or write the object as a resource with the key in quotes";
                    self.notes.findings.push(failure(pair.entry, message, help));
                }
                match earlier.insert(pair.key.clone(), pair.entry) {
                    Some(first) => self.notes.findings.push(repeated(&pair, first)),
                    None => data.pairs.push(pair),
                }
            }
        }
        data
    }

    fn read_bytes(&mut self, entry: Node, path: &str) -> Option<Vec<u8>> {
        self.builder
            .reader
            .bytes(self.folder(), path)
            .inspect_err(|it| self.note_unread(entry, it))
            .ok()
    }

    fn file_pair<'n>(&mut self, entry: Node<'n>) -> Step<Pair<'n>> {
        let text = string(entry);
        let (key, path) =
            text.split_once('=').unwrap_or((text.rsplit('/').next().unwrap_or_default(), &text));
        if text.contains('=') && (key.is_empty() || path.is_empty() || path.contains('=')) {
            return Err(failure(
                entry,
                "this is neither a path nor `key=path`",
                "write one `=` at most, with text on both sides",
            )
            .into());
        }
        Ok(Pair { key: key.into(), value: self.read_bytes(entry, path), entry })
    }
}

fn literal(entry: Node<'_>) -> Step<Pair<'_>> {
    let text = string(entry);
    let Some((key, value)) = text.split_once('=').filter(|(key, _)| !key.is_empty()) else {
        return Err(failure(
            entry,
            "this literal is not `key=value`",
            "write a key, `=` and the value",
        )
        .into());
    };
    let unquoted =
        ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
    Ok(Pair { key: key.into(), value: Some(unquoted.unwrap_or(value).into()), entry })
}

fn env_pairs<'a>(bytes: &[u8], entry: Node<'a>) -> Step<Vec<Pair<'a>>> {
    let mut pairs = Vec::new();
    let lines =
        bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).split(|byte| *byte == b'\n');
    for (number, line) in (1..).zip(lines.take_while(|line| line.len() < MAX_LINE_BYTES)) {
        let Ok(line) = str::from_utf8(line) else {
            return Err(failure(
                entry,
                format!("line {number} of this file is not UTF-8"),
                "save the file as UTF-8",
            )
            .into());
        };
        let line = line.strip_suffix('\r').unwrap_or(line).trim_start();
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        if !key.is_empty() && !key.starts_with('#') {
            pairs.push(Pair { key: key.into(), value: Some(value.into()), entry });
        }
    }
    Ok(pairs)
}

fn repeated(pair: &Pair, first: Node) -> Finding {
    // In an env file, a line of a long secret is a key too.
    let key = if string(pair.entry).contains(&pair.key) { code(&pair.key) } else { "a key".into() };
    Finding::error(Rule::DuplicateKey, pair.entry, format!("the generator sets {key} twice"))
        .related(first, "it is first set here")
        .help("keep one; to override a base's value, use `behavior: merge` in an overlay")
}

/// As Kustomize writes it: in lines of 70, each with a line break, unless it is shorter than one.
pub fn base64(bytes: &[u8]) -> String {
    const LINE: usize = 70;
    let text = base64::engine::general_purpose::STANDARD.encode(bytes);
    if text.len() < LINE {
        return text;
    }
    (0..text.len())
        .step_by(LINE)
        .flat_map(|at| [&text[at..text.len().min(at + LINE)], "\n"])
        .collect()
}
