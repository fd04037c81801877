//! The findings that a project has accepted for now, so that only new ones fail.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::finding::Finding;
use crate::source::{Disk, Files, STATE_FOLDER, paths};
use crate::yaml::PasteArtifact;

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
    #[serde(default, skip_serializing_if = "String::is_empty")]
    policy: String,
}

pub struct Baseline {
    path: PathBuf,
    /// Absolute. Entries name files from here.
    root: PathBuf,
    /// How many findings each entry still covers.
    allowances: foldhash::HashMap<Entry, usize>,
    /// Whether the file has other keys, and so is some other program's.
    is_foreign: bool,
}

pub fn default_path(root: &Path) -> PathBuf {
    paths::relative(&root.join(STATE_FOLDER).join("baseline.json"))
}

impl Baseline {
    pub fn empty(path: &Path, root: &Path) -> Self {
        Self {
            path: path.to_owned(),
            root: root.to_owned(),
            allowances: Default::default(),
            is_foreign: false,
        }
    }

    pub fn load(files: &dyn Files, path: &Path, root: &Path) -> Result<Self> {
        let source = files.text(path)?;
        let text = &source.text;
        let broken = |error: serde_json::Error| {
            let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let (reason, remedy) = match PasteArtifact::near(text, lines_before.map(str::len).sum())
            {
                _ if source.is_outside => {
                    ("it lies outside the repository".into(), "check the path")
                }
                Some(slip) => (format!("{} (line {})", slip.message, error.line()), slip.help),
                None => (error.to_string(), "restore it"),
            };
            let path = path.display();
            format!(
                "{path} is no baseline: {reason}; {remedy}, or delete it and use --write-baseline"
            )
        };
        let json: serde_json::Value = serde_json::from_str(text).map_err(broken)?;
        if let Some(version) =
            json["version"].as_u64().filter(|version| *version != u64::from(FORMAT_VERSION))
        {
            let path = path.display();
            return Err(format!("{path} has format version {version}, and this crdlint reads version {FORMAT_VERSION}; upgrade crdlint").into());
        }
        let mut baseline = Self::empty(path, root);
        let mut keys = json.as_object().into_iter().flat_map(serde_json::Map::keys);
        baseline.is_foreign = keys.any(|key| key != "version" && key != "findings");
        for entry in Stored::deserialize(json).map_err(broken)?.findings {
            *baseline.allowances.entry(entry).or_default() += 1;
        }
        Ok(baseline)
    }

    /// Whether the baseline holds a finding. An entry that stands once covers one finding.
    pub fn covers(&mut self, finding: &Finding) -> bool {
        // An earlier release named the object and field of a file outside the repository too.
        let mut entries = vec![self.entry(finding), self.entry(&finding.clone().concealed())];
        if !finding.units.is_empty() {
            // It named no object for a mistake in a JSON patch.
            entries.push(Entry { object: String::new(), ..self.entry(finding) });
        }
        for entry in entries {
            if let Some(allowance @ 1..) = self.allowances.get_mut(&entry) {
                *allowance -= 1;
                return true;
            }
        }
        false
    }

    /// Stores `findings` in place of the entries of the files that are outdated. Others stay.
    pub fn write<'a>(
        &self,
        disk: &Disk,
        findings: impl Iterator<Item = &'a Finding>,
        is_outdated: impl Fn(&Path) -> bool,
    ) -> Result<usize> {
        let unwritable = |reason: String| format!("cannot write {}: {reason}", self.path.display());
        let destination = disk.destination(&self.path).map_err(|it| unwritable(it.to_string()))?;
        if self.is_foreign {
            return Err(unwritable("it holds something other than a baseline".into()).into());
        }
        let fresh: Vec<_> = findings.map(|it| self.entry(&it.clone().concealed())).collect();
        let renewed: foldhash::HashSet<_> = fresh.iter().collect();
        let stays =
            |entry: &Entry| !renewed.contains(entry) && !is_outdated(&self.root.join(&entry.file));
        let kept = self.allowances.iter().filter(|(entry, _)| stays(entry));
        let mut entries: Vec<_> =
            kept.flat_map(|(entry, count)| std::iter::repeat_n(entry.clone(), *count)).collect();
        entries.extend_from_slice(&fresh);
        entries.sort();
        let stored = Stored { version: FORMAT_VERSION, findings: entries };
        destination
            .replace(|out| {
                serde_json::to_writer_pretty(&mut *out, &stored)?;
                writeln!(out)
            })
            .map_err(|error| unwritable(error.to_string()))?;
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
            policy: finding.policy.as_ref().map(|it| it.name.clone()).unwrap_or_default(),
        }
    }
}

/// `ports[2].name` is `ports[].name`, so that an item added above does not make a finding new.
pub fn without_indexes(path: &str) -> String {
    let step = |step: &str| match step.split_once(']') {
        Some((index, rest)) if index.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("]{rest}")
        }
        _ => step.to_owned(),
    };
    path.split('[').map(step).collect::<Vec<_>>().join("[")
}
