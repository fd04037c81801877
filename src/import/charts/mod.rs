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
        let archive = match self.before.pin(remote).filter(|_| !self.updates) {
            None => self.puller.pull(remote, &remote.version)?,
            Some(pin) => {
                let is_kept = places.values(pin).is_file()
                    && (pin.crds.is_empty() || places.crds(pin).is_file());
                let archive = match self.charts.archive(pin) {
                    Some(_) if is_kept => {
                        return Ok(Fetched { pin: pin.clone(), files: Vec::new() });
                    }
                    Some(cached) => cached,
                    None => self.restore(remote, pin)?,
                };
                if is_kept {
                    return Ok(Fetched {
                        pin: pin.clone(),
                        files: vec![(places.archive(pin), archive)],
                    });
                }
                archive
            }
        };
        let Kept { pin, values, crds } = keep(remote, &archive, releases, self.kubernetes)?;
        let mut files = vec![(places.values(&pin), values), (places.archive(&pin), archive)];
        files.extend(crds.map(|crds| (places.crds(&pin), crds)));
        Ok(Fetched { pin, files })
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
            Some(old) if old.sha256 == fetched.pin.sha256 => format!("fetched {name} {version}"),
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
        dropped
            .flat_map(|pin| [places.values(pin), places.crds(pin)])
            .try_for_each(|file| store::remove(&file))
    }
}
