//! `.crdlint/charts.lock`: the charts that were imported, and the files that are kept of each.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::RemoteChart;
use crate::error::Result;
use crate::source::{Files, STATE_FOLDER, paths};
use crate::toml_file;

const FORMAT_VERSION: u32 = 1;
const HEADER: &str = "# Written by `crdlint import --charts`. Commit it together with charts/.\n";
const DIGEST_LENGTH: usize = 64;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChartLock {
    #[serde(default)]
    version: u32,
    #[serde(default, rename = "chart")]
    pub pins: Vec<ChartPin>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChartPin {
    pub repository: String,
    pub name: String,
    /// The version, the range or the digest that a release asks for.
    pub requested: String,
    pub version: String,
    /// Of its archive.
    pub sha256: String,
    /// The kinds that its CRDs define, as `Kind.group`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub crds: Vec<String>,
}

/// Where a project keeps its charts.
pub struct Places(pub PathBuf);

impl Places {
    fn state(&self, name: &str) -> PathBuf {
        paths::relative(&self.0.join(STATE_FOLDER).join(name))
    }

    pub fn lock(&self) -> PathBuf {
        self.state("charts.lock")
    }

    /// What is committed.
    pub fn kept(&self) -> PathBuf {
        self.state("charts")
    }

    /// What git ignores.
    pub fn cache(&self) -> PathBuf {
        self.state("cache")
    }

    pub fn values(&self, pin: &ChartPin) -> PathBuf {
        self.kept().join(format!("{}.values.tgz", pin.stem()))
    }

    pub fn crds(&self, pin: &ChartPin) -> PathBuf {
        self.kept().join(format!("{}.crds.tgz", pin.stem()))
    }

    pub fn archive(&self, pin: &ChartPin) -> PathBuf {
        self.cache().join(format!("{}.tgz", pin.stem()))
    }
}

impl ChartLock {
    /// An empty lock where there is none.
    pub fn read(files: &dyn Files, path: &Path) -> Result<Self> {
        if !files.is_file(path) {
            return Ok(Self::default());
        }
        let lock: Self = toml_file::read(&files.text(path)?, FORMAT_VERSION)?;
        let is_digest = |text: &str| {
            text.len() == DIGEST_LENGTH && text.bytes().all(|it| it.is_ascii_hexdigit())
        };
        if !lock.pins.iter().all(|pin| is_digest(&pin.sha256)) {
            return Err(format!(
                "{}: a `sha256` is no digest; delete the file, and run `crdlint import --charts`",
                path.display()
            )
            .into());
        }
        Ok(lock)
    }

    pub fn to_text(&self) -> Result<String> {
        let text = toml::to_string(&Self { version: FORMAT_VERSION, ..self.clone() });
        Ok(HEADER.to_owned()
            + &text.map_err(|error| format!("cannot write the lock file: {error}"))?)
    }

    pub fn pin(&self, chart: &RemoteChart) -> Option<&ChartPin> {
        self.pins.iter().find(|pin| pin.is_of(chart) && pin.requested == chart.version)
    }
}

impl ChartPin {
    /// Whether it is of this chart, at whichever version.
    pub fn is_of(&self, chart: &RemoteChart) -> bool {
        self.repository == chart.repository && self.name == chart.name
    }

    pub fn label(&self) -> String {
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || "-_.".contains(*c);
        format!("{}-{}", self.name, self.version)
            .trim_start_matches('.')
            .chars()
            .filter(is_plain)
            .take(100)
            .collect()
    }

    /// The name and the version are a stranger's, so only their plain characters name a file.
    fn stem(&self) -> String {
        format!("{}-{}", self.label(), &self.sha256[..12])
    }
}
