//! `[[cluster]]` and `[[source]]`: what a repository's Flux and Argo CD objects leave unsaid.

use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use super::file::Reader;
use crate::deploy::follow::ClusterKey;
use crate::deploy::sources::DeclaredSource;
use crate::error::Result;
use crate::object::Release;
use crate::source::paths;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ClusterTable {
    name: Option<String>,
    entry: Option<Spanned<String>>,
    destination: Option<String>,
    kubernetes_version: Option<Spanned<toml::Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SourceTable {
    name: Option<String>,
    url: Option<String>,
    root: Option<Spanned<String>>,
    external: bool,
}

#[derive(Clone)]
pub struct DeclaredCluster {
    pub name: Option<String>,
    /// Absolute.
    pub entry: Option<PathBuf>,
    pub destination: Option<String>,
    pub release: Option<Release>,
}

impl DeclaredCluster {
    pub fn is(&self, cluster: &ClusterKey) -> bool {
        match cluster {
            ClusterKey::Entry(folder) => self.entry.as_ref() == Some(folder),
            ClusterKey::Destination(name) => self.destination.as_ref() == Some(name),
        }
    }
}

impl Reader<'_> {
    pub(super) fn cluster(&self, entry: &Spanned<ClusterTable>) -> Result<DeclaredCluster> {
        let table = entry.get_ref();
        if table.entry.is_some() == table.destination.is_some() {
            let finding = self
                .mistake(entry.span(), "a `[[cluster]]` needs one of `entry` and `destination`");
            return Err(finding.help("give the folder that Flux starts from, or the name or server that Argo CD deploys to").into());
        }
        Ok(DeclaredCluster {
            name: table.name.clone(),
            entry: table
                .entry
                .as_ref()
                .map(|path| self.existing(path))
                .transpose()?
                .map(|it| paths::absolute(&it)),
            destination: table.destination.as_ref().map(|it| it.trim_end_matches('/').into()),
            release: table.kubernetes_version.as_ref().map(|it| self.release(it)).transpose()?,
        })
    }

    pub(super) fn source(&self, entry: &Spanned<SourceTable>) -> Result<DeclaredSource> {
        let table = entry.get_ref();
        if table.name.is_none() && table.url.is_none() {
            let finding =
                self.mistake(entry.span(), "this `[[source]]` does not say which source it is");
            return Err(finding
                .help("add the `name` of a Flux source, or a repository's `url`")
                .into());
        }
        if table.root.is_some() == table.external {
            let finding = self
                .mistake(entry.span(), "a `[[source]]` needs one of `root` and `external = true`");
            return Err(finding
                .help("`root = \".\"` says that the source is the folder of this config")
                .into());
        }
        let root = table.root.as_ref().map(|path| self.existing(path)).transpose()?;
        Ok(DeclaredSource {
            name: table.name.clone(),
            url: table.url.clone(),
            root: root.map(|it| paths::absolute(&it)),
        })
    }
}
