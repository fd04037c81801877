//! `.crdlint/crds.lock`: where each imported CRD came from, and what it held.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::projects;
use crate::error::Result;
use crate::finding::{Finding, Location, Rule};
use crate::source::{Files, STATE_FOLDER, paths};
use crate::toml_file;

const FORMAT_VERSION: u32 = 1;
const HEADER: &str = "# Written by `crdlint import`. Commit it together with crds/.\n";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    #[serde(default)]
    version: u32,
    #[serde(default, rename = "source")]
    pub pins: Vec<Pin>,
}

/// One source, as it was when it was imported.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pin {
    /// A project's name, an address, a path from the project's top, or `-`.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Whether only the kinds below were asked for, so that an update adds no others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Of a known project that is imported in part, all its kinds in the groups of the copies.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kinds: BTreeMap<String, Vec<String>>,
    #[serde(default, rename = "crd")]
    pub copies: Vec<Copy>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Copy {
    pub group: String,
    pub kind: String,
    pub sha256: String,
}

pub fn lock_path(root: &Path) -> PathBuf {
    paths::relative(&root.join(STATE_FOLDER).join("crds.lock"))
}

pub fn copies_folder(root: &Path) -> PathBuf {
    paths::relative(&root.join(STATE_FOLDER).join("crds"))
}

pub fn is_copies_folder(folder: &Path) -> bool {
    folder.ends_with(Path::new(STATE_FOLDER).join("crds"))
}

impl Lock {
    /// An empty lock where there is none.
    pub fn read(files: &dyn Files, root: &Path) -> Result<Self> {
        let path = lock_path(root);
        if !files.is_file(&path) {
            return Ok(Self::default());
        }
        let source = files.text(&path)?;
        let lock: Self = toml_file::read(&source, FORMAT_VERSION)?;
        lock.copies()
            .try_for_each(|copy| copy.file_name().map(drop))
            .map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(lock)
    }

    pub fn copies(&self) -> impl Iterator<Item = &Copy> {
        self.pins.iter().flat_map(|pin| &pin.copies)
    }

    /// The source that a kind's copy came from.
    pub fn pin_of(&self, group: &str, kind: &str) -> Option<&Pin> {
        self.pins.iter().find(|pin| pin.copies.iter().any(|copy| copy.is(group, kind)))
    }

    /// The kinds that an import saw in a group, whether it took them or not.
    pub fn kinds_in(&self, group: &str) -> impl Iterator<Item = &str> {
        self.pins.iter().filter_map(move |pin| pin.kinds.get(group)).flatten().map(String::as_str)
    }

    /// Whether an import saw all kinds of a group, in the known projects that alone define them.
    pub fn has_whole_group(&self, group: &str) -> bool {
        let has_all = |pin: &Pin| {
            pin.kinds.contains_key(group)
                || !pin.partial && pin.copies.iter().any(|copy| copy.group == group)
        };
        let is_whole = |project: &&projects::Project| {
            !project.shares_groups
                && self.pins.iter().any(|pin| pin.name == project.name && has_all(pin))
        };
        let owners = projects::defining(group);
        !owners.is_empty() && owners.iter().all(is_whole)
    }

    pub fn to_text(&self) -> Result<String> {
        let text = toml::to_string(&Self { version: FORMAT_VERSION, ..self.clone() });
        Ok(HEADER.to_owned()
            + &text.map_err(|error| format!("cannot write the lock file: {error}"))?)
    }

    /// Reports the copies that are no longer what was imported.
    pub fn verify(&self, files: &dyn Files, root: &Path) -> Vec<Finding> {
        let folder = copies_folder(root);
        let verify = |copy: &Copy| {
            let path = folder.join(copy.file_name().ok()?);
            let problem = match files.text(&path) {
                Ok(source) if digest(source.text.as_bytes()) == copy.sha256 => return None,
                Ok(_) => "no longer matches its digest in the lock file",
                Err(_) => "is in the lock file, but cannot be read",
            };
            let location = Location::of_file(&path);
            let finding = Finding::warning(
                Rule::ModifiedImport,
                location,
                format!("the imported CRD of {} {problem}", copy.kind),
            );
            Some(finding.help(
                "`crdlint import` restores it; keep a CRD that you edit among your own files",
            ))
        };
        self.copies().collect::<Vec<_>>().into_par_iter().filter_map(verify).collect()
    }
}

impl Copy {
    /// The name comes from a stranger's CRD, so it is held to what a group and a kind may contain.
    pub fn file_name(&self) -> std::result::Result<String, String> {
        let is_word = |word: &str| {
            !word.is_empty()
                && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        let name = format!("{}.{}.yaml", self.kind, self.group).to_lowercase();
        if is_word(&self.kind) && self.group.split('.').all(is_word) && name.len() < 256 {
            return Ok(name);
        }
        let (kind, group) = (crate::text::quoted(&self.kind), crate::text::quoted(&self.group));
        Err(format!("no server takes a CRD of kind {kind} in group {group}"))
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Carriage returns do not count, since git may add them on checkout.
pub fn digest(bytes: &[u8]) -> String {
    let (mut hasher, mut start) = (Sha256::new(), 0);
    for end in memchr::memchr_iter(b'\r', bytes).chain([bytes.len()]) {
        hasher.update(&bytes[start..end]);
        start = end + 1;
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
