//! The findings that a project has accepted for now, so that only new ones fail.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::STATE_FOLDER;
use crate::error::Result;
use crate::finding::Finding;
use crate::source::{self, Files, paths};
use crate::yaml::Slip;

const FORMAT_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(default)]
    findings: Vec<Entry>,
}

/// A finding, by what stays the same when lines move or messages are reworded.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Entry {
    file: String,
    rule: String,
    severity: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    object: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    path: String,
}

pub struct Baseline {
    path: PathBuf,
    /// Absolute. Entries name files from here.
    root: PathBuf,
    /// How many findings each entry still covers.
    allowances: foldhash::HashMap<Entry, usize>,
}

pub fn default_path(root: &Path) -> PathBuf {
    paths::relative(&root.join(STATE_FOLDER).join("baseline.json"))
}

impl Baseline {
    pub fn empty(path: &Path, root: &Path) -> Self {
        Self { path: path.to_owned(), root: root.to_owned(), allowances: Default::default() }
    }

    pub fn load(files: &dyn Files, path: &Path, root: &Path) -> Result<Self> {
        let bytes = files.read(path).map_err(|error| source::unreadable(path, &error))?;
        let text = crate::yaml::decode(path.to_owned(), bytes)?.text;
        let broken = |error: serde_json::Error| {
            let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let (reason, remedy) = match Slip::near(&text, lines_before.map(str::len).sum()) {
                Some(slip) => (format!("{} (line {})", slip.message, error.line()), slip.help),
                None => (error.to_string(), "restore it"),
            };
            let path = path.display();
            format!(
                "{path} is no baseline: {reason}; {remedy}, or delete it and use --write-baseline"
            )
        };
        let json: serde_json::Value = serde_json::from_str(&text).map_err(broken)?;
        if let Some(version) =
            json["version"].as_u64().filter(|version| *version != u64::from(FORMAT_VERSION))
        {
            let path = path.display();
            return Err(format!("{path} has format version {version}, and this crdlint reads version {FORMAT_VERSION}; upgrade crdlint").into());
        }
        let mut baseline = Self::empty(path, root);
        for entry in Stored::deserialize(json).map_err(broken)?.findings {
            *baseline.allowances.entry(entry).or_default() += 1;
        }
        Ok(baseline)
    }

    /// Whether the baseline holds a finding. An entry that stands once covers one finding.
    pub fn covers(&mut self, finding: &Finding) -> bool {
        let entry = self.entry(finding);
        let allowance = self.allowances.get_mut(&entry).filter(|allowance| **allowance > 0);
        allowance.map(|allowance| *allowance -= 1).is_some()
    }

    /// Stores `findings` in place of the entries at or below the `checked` paths. Others stay.
    pub fn write<'a>(
        &self,
        findings: impl Iterator<Item = &'a Finding>,
        checked: &[PathBuf],
    ) -> Result<usize> {
        let checked: Vec<_> = checked.iter().map(|path| paths::absolute(path)).collect();
        let fresh: Vec<_> = findings.map(|finding| self.entry(finding)).collect();
        let renewed: foldhash::HashSet<_> = fresh.iter().collect();
        let stays = |entry: &Entry| {
            let file = self.root.join(&entry.file);
            !renewed.contains(entry) && !checked.iter().any(|path| file.starts_with(path))
        };
        let kept = self.allowances.iter().filter(|(entry, _)| stays(entry));
        let mut entries: Vec<_> =
            kept.flat_map(|(entry, count)| std::iter::repeat_n(entry.clone(), *count)).collect();
        entries.extend_from_slice(&fresh);
        entries.sort();
        let stored = Stored { version: FORMAT_VERSION, findings: entries };
        source::write_atomically(&self.path, |out| {
            serde_json::to_writer_pretty(&mut *out, &stored)?;
            writeln!(out)
        })
        .map_err(|error| format!("cannot write {}: {error}", self.path.display()))?;
        Ok(fresh.len())
    }

    fn entry(&self, finding: &Finding) -> Entry {
        let file = paths::absolute(&finding.location.source.path);
        let file = file.strip_prefix(&self.root).unwrap_or(&file);
        Entry {
            file: file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            rule: finding.rule.id().into(),
            severity: finding.severity.name().into(),
            object: finding.resource.as_ref().map(ToString::to_string).unwrap_or_default(),
            path: without_indexes(finding.path.as_deref().unwrap_or_default()),
        }
    }
}

/// `ports[2].name` is `ports[].name`, so that an item added above does not make a finding new.
fn without_indexes(path: &str) -> String {
    let step = |step: &str| match step.split_once(']') {
        Some((index, rest)) if index.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("]{rest}")
        }
        _ => step.to_owned(),
    };
    path.split('[').map(step).collect::<Vec<_>>().join("[")
}
