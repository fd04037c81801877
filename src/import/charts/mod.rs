//! `crdlint import --charts`: pins the charts that releases name, and fills the cache with their archives.

mod keep;
mod pull;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::keep::{Kept, keep};
use self::pull::Puller;
use super::{Account, store};
use crate::catalog::lock::sha256;
use crate::deploy::helm::pins::{ChartLock, ChartPin};
use crate::deploy::helm::{ChartRef, Charts, Release, RemoteChart};
use crate::error::Result;
use crate::object::Release as Kubernetes;
use crate::source::{self, Disk};
use crate::text::counted;

struct Import<'a> {
    charts: &'a Charts<'a>,
    /// As it is once no other import can change it.
    before: ChartLock,
    kubernetes: Kubernetes,
    /// Whether a pin moves to what its version now means.
    updates: bool,
    puller: Puller,
}

struct Fetched {
    pin: ChartPin,
    /// What is to be written, which is nothing for a chart that is all there.
    files: Vec<(PathBuf, Vec<u8>)>,
    is_unrendered: bool,
}

/// Imports into the project at `root`.
pub fn import_charts(
    releases: &[Release],
    charts: &Charts,
    kubernetes: Kubernetes,
    root: &Path,
    updates: bool,
) -> Result<Account> {
    let _lock = source::lock_folder(root);
    let disk = Disk::new(&[root], &[]);
    let before = ChartLock::read(&disk, &charts.places.lock())?;
    let import = Import { charts, before, kubernetes, updates, puller: Puller::default() };
    let mut wanted: BTreeMap<RemoteChart, Vec<&Release>> = BTreeMap::new();
    for release in releases {
        charts
            .remotes_of(&release.chart)
            .into_iter()
            .for_each(|remote| wanted.entry(remote).or_default().push(release));
    }
    let wanted = Vec::from_iter(wanted);
    let fetched: Vec<_> = wanted
        .par_iter()
        .with_max_len(1)
        .map(|(remote, releases)| import.fetch(remote, releases))
        .collect();

    let (mut account, mut after, mut files) =
        (Account { lines: Vec::new(), failures: Vec::new() }, ChartLock::default(), Vec::new());
    for ((remote, _), fetched) in wanted.iter().zip(fetched) {
        match fetched {
            Ok(mut fetched) => {
                account.lines.extend(import.describe(remote, &fetched));
                account.lines.extend(fetched.is_unrendered.then(|| {
                    format!("{} does not render, so the CRDs in its templates are not read; `crdlint --render` says why", remote.name)
                }));
                after.pins.push(fetched.pin);
                files.append(&mut fetched.files);
            }
            Err(reason) => {
                account.failures.push(format!(
                    "{} is passed over: {reason}",
                    format!("{} {}", remote.name, remote.version).trim_end()
                ));
                after
                    .pins
                    .extend(import.before.pins.iter().filter(|pin| pin.is_of(remote)).cloned());
            }
        }
    }
    // Two ranges may lead to one version.
    account.lines.dedup();
    let key = |pin: &ChartPin| (pin.name.clone(), pin.repository.clone(), pin.requested.clone());
    after.pins.sort_by_key(key);
    after.pins.dedup_by_key(|pin| key(pin));
    let dropped = import
        .before
        .pins
        .iter()
        .filter(|pin| !after.pins.iter().any(|kept| key(kept) == key(pin)));
    account.lines.extend(
        dropped.map(|pin| format!("dropped {} {}, which no release names", pin.name, pin.version)),
    );
    if !files.is_empty() || after.pins != import.before.pins {
        import.write(&disk, root, &after, files)?;
    }
    account.lines.push(format!("{} pinned", counted(after.pins.len(), "chart")));
    let unknown = releases.iter().filter(|release| release.chart == ChartRef::Unknown).count();
    account.lines.extend((unknown > 0).then(|| {
        format!(
            "the files do not show the chart of {}; `crdlint --coverage` names each",
            counted(unknown, "release")
        )
    }));
    Ok(account)
}

impl Import<'_> {
    fn fetch(
        &self,
        remote: &RemoteChart,
        releases: &[&Release],
    ) -> std::result::Result<Fetched, String> {
        let places = &self.charts.places;
        let pinned = self.before.pin(remote).filter(|_| !self.updates);
        let cached = pinned.and_then(|pin| self.charts.archive(pin));
        let is_cached = cached.is_some();
        let archive = match (cached, pinned) {
            (Some(cached), _) => cached,
            (None, Some(pin)) => self.restore(remote, pin)?,
            (None, None) => self.puller.pull(remote, &remote.version)?,
        };
        // The releases' values may have switched CRDs on or off since.
        let Kept { pin, values, crds, is_unrendered } =
            keep(remote, &archive, releases, self.kubernetes)?;
        let mut files = Vec::from_iter((!is_cached).then(|| (places.archive(&pin), archive)));
        let is_whole = |old: &&ChartPin| {
            self.charts.keeps(&places.values(old))
                && (old.crds.is_empty() || self.charts.keeps(&places.crds(old)))
        };
        if let Some(old) = pinned.filter(is_whole).filter(|old| **old == pin || is_unrendered) {
            return Ok(Fetched { pin: old.clone(), files, is_unrendered });
        }
        files.push((places.values(&pin), values));
        files.extend(crds.map(|crds| (places.crds(&pin), crds)));
        Ok(Fetched { pin, files, is_unrendered })
    }

    fn restore(
        &self,
        remote: &RemoteChart,
        pin: &ChartPin,
    ) -> std::result::Result<Vec<u8>, String> {
        let archive = self
            .puller
            .pull(remote, if remote.is_floating() { &pin.version } else { &remote.version })?;
        if sha256(&archive) != pin.sha256 {
            return Err("its archive is not the one that was pinned; if you trust the new one, add --update".into());
        }
        Ok(archive)
    }

    fn describe(&self, remote: &RemoteChart, fetched: &Fetched) -> Option<String> {
        let ChartPin { name, version, repository, crds, .. } = &fetched.pin;
        fetched.files.first()?;
        Some(match self.before.pin(remote) {
            Some(old) if *old == fetched.pin => format!("fetched {name} {version}"),
            Some(old) if old.sha256 == fetched.pin.sha256 => {
                format!("{name} {version} now has {}", counted(crds.len(), "CRD"))
            }
            Some(old) => format!("moved {name} from {} to {version}", old.version),
            None if crds.is_empty() => format!("pinned {name} {version} from {repository}"),
            None => format!(
                "pinned {name} {version} from {repository}, with {}",
                counted(crds.len(), "CRD")
            ),
        })
    }

    /// The cache keeps the archives of earlier pins, with which a base is rendered.
    fn write(
        &self,
        disk: &Disk,
        root: &Path,
        after: &ChartLock,
        mut files: Vec<(PathBuf, Vec<u8>)>,
    ) -> Result<()> {
        let places = &self.charts.places;
        files.extend([
            (places.cache().join(".gitignore"), b"*\n".into()),
            (places.lock(), after.to_text()?.into_bytes()),
        ]);
        let files = files.iter().map(|(path, bytes)| (path.clone(), bytes.as_slice())).collect();
        store::write_all(disk, root, &[&places.kept(), &places.cache()], files)?;
        let dropped =
            self.before.pins.iter().filter(|pin| {
                after.pins.iter().all(|kept| places.values(kept) != places.values(pin))
            });
        let unused = after
            .pins
            .iter()
            .filter(|pin| after.pins.iter().all(|it| it.sha256 != pin.sha256 || it.crds.is_empty()))
            .map(|pin| places.crds(pin));
        dropped
            .flat_map(|pin| [places.values(pin), places.crds(pin)])
            .chain(unused)
            .try_for_each(|file| store::remove(&file))
    }
}
