//! `crdlint import`: copies CRDs into the repository, and pins where they came from.

mod aggregated;
mod changes;
mod charts;
mod checkout;
mod deployed;
mod flux_instance;
mod git;
mod origin;
mod store;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use self::charts::import_charts;
use self::deployed::{Deployed, Signs};
use self::origin::Texts;
use crate::catalog::lock::{self, Copy, Lock, Pin};
use crate::catalog::projects;
use crate::error::{Error, Result};
use crate::source::{self, Disk, STDIN};
use crate::text::{counted, listed, nearest};

/// Each is a group and a kind.
type Kinds = BTreeSet<(String, String)>;

/// With no source, no `missing` and no `update`, an import restores the pinned copies.
#[derive(Default)]
pub struct Request {
    pub sources: Vec<String>,
    /// The ref and the paths of a git source.
    pub reference: Option<String>,
    pub paths: Vec<String>,
    pub stdin: Option<Vec<u8>>,
    /// Take only these groups and kinds.
    pub missing: Option<Kinds>,
    pub update: bool,
}

/// An import that is not written yet.
struct Import<'a> {
    request: &'a Request,
    root: &'a Path,
    lock: Lock,
    /// The copies to write, by file name.
    texts: BTreeMap<String, String>,
    account: Vec<String>,
    /// Why sources were passed over.
    failures: Vec<String>,
    signs: OnceCell<Signs>,
    /// Those that follow from a FluxInstance, which take a fetch.
    flux_signs: OnceCell<Signs>,
}

/// What an import did, line by line, and what it could not do.
pub struct Account {
    pub lines: Vec<String>,
    pub failures: Vec<String>,
}

/// Imports into the project at `root`.
pub fn import(request: &Request, root: &Path) -> Result<Account> {
    // Two imports must not both start from the same pins.
    let _lock = source::lock_folder(root);
    let disk = request.disk(root);
    let before = Lock::read(&disk, root)?;
    let mut import = Import {
        request,
        root,
        lock: before.clone(),
        texts: BTreeMap::new(),
        account: Vec::new(),
        failures: Vec::new(),
        signs: OnceCell::new(),
        flux_signs: OnceCell::new(),
    };
    match &request.missing {
        Some(missing) => import.add_missing(missing)?,
        None if request.update || request.sources.is_empty() => import.renew()?,
        None => {
            import.named()?.into_iter().try_for_each(|pin| import.add_as_deployed(pin, None))?
        }
    }
    if !import.texts.is_empty() || import.lock != before {
        store::store(&disk, root, &before, &import.lock, &import.texts)?;
    }
    Ok(Account { lines: import.account, failures: import.failures })
}

/// The names that `crdlint import` knows.
pub fn project_names() -> BTreeSet<&'static str> {
    projects::names().collect()
}

impl Request {
    fn disk(&self, root: &Path) -> Disk {
        Disk::new(&[root], &self.sources.iter().map(Path::new).collect::<Vec<_>>())
    }
}

impl Import<'_> {
    fn named(&self) -> Result<Vec<Pin>> {
        let parsed = self
            .request
            .sources
            .iter()
            .map(|argument| origin::parse(argument, self.request, self.root));
        Ok(parsed.collect::<Result<Vec<_>>>()?.concat())
    }

    fn pinned(&self, name: &str) -> Option<&Pin> {
        self.lock.pins.iter().find(|pin| pin.name == name)
    }

    fn add_missing(&mut self, missing: &Kinds) -> Result<()> {
        let mut pins = self.named()?;
        if pins.is_empty() {
            let mut known: BTreeMap<_, _> = missing
                .iter()
                .flat_map(|(group, _)| projects::defining(group))
                .map(|project| (&project.name, project))
                .collect();
            for replaced in known.clone().values().filter_map(|project| project.replaces.as_ref()) {
                known.remove(replaced);
            }
            pins = origin::of_projects(&known.into_values().collect::<Vec<_>>(), None)?;
        }
        for pin in pins.into_iter().filter(|_| !missing.is_empty()) {
            // More kinds of a pinned source come from the same commit as the others.
            let known = self.pinned(&pin.name).cloned();
            let mut wanted = missing.clone();
            wanted.extend(known.iter().flat_map(kinds_of));
            let pin =
                known.filter(|_| pin.reference.is_none()).unwrap_or(Pin { partial: true, ..pin });
            let is_partial = pin.partial;
            self.add_or_pass_over(pin, is_partial.then_some(&wanted))?;
        }
        let mut left = BTreeMap::<_, Vec<_>>::new();
        for (group, kind) in missing
            .iter()
            .filter(|(group, kind)| !self.lock.copies().any(|copy| copy.is(group, kind)))
        {
            let copies = self.lock.copies().filter(|copy| copy.group == *group);
            match nearest(kind, copies.map(|copy| copy.kind.as_str())).filter(|it| it.is_only) {
                Some(meant) => self
                    .account
                    .push(format!("no source has {kind} in {group}; did you mean {}?", meant.word)),
                None => left.entry(group).or_default().push(kind.clone()),
            }
        }
        // Of a source that was passed over, nothing is known.
        left.retain(|group, _| self.failures.is_empty() || !projects::knows_group(group));
        let has_left = !left.is_empty();
        self.account.extend(
            left.into_iter()
                .map(|(group, kinds)| format!("no source has {} in {group}", listed(kinds, "or"))),
        );
        self.account.extend(has_left.then(|| {
            "take those from the cluster: kubectl get crds -o yaml | crdlint import --missing -"
                .into()
        }));
        self.account.extend(missing.is_empty().then(|| "no CRD is missing".into()));
        Ok(())
    }

    /// Reads pinned sources again: as they are now for an update, and else as they were.
    fn renew(&mut self) -> Result<()> {
        let named = self.named()?;
        if let Some(unknown) = named
            .iter()
            .find(|pin| self.pinned(&pin.name).is_none())
            .filter(|_| named.iter().all(|pin| self.pinned(&pin.name).is_none()))
        {
            return Err(format!(
                "`{}` has not been imported, so there is no pin to move",
                unknown.name
            )
            .into());
        }
        if self.lock.pins.is_empty() {
            return Err(String::from(
                "nothing has been imported here; name a source, or use --missing",
            )
            .into());
        }
        for mut pin in self.lock.pins.clone() {
            let asked = named.iter().find(|asked| asked.name == pin.name);
            if !named.is_empty() && asked.is_none() {
                continue;
            }
            if pin.name == STDIN {
                self.account.push(format!(
                    "{} came from standard input; pipe them in again to renew them",
                    counted(pin.copies.len(), "CRD")
                ));
                continue;
            }
            if self.request.update {
                match asked.and_then(|asked| asked.reference.clone()) {
                    Some(reference) => (pin.reference, pin.commit) = (Some(reference), None),
                    None => self.advance(&mut pin)?,
                }
            }
            let wanted = pin.partial.then(|| kinds_of(&pin).collect());
            self.add_or_pass_over(pin, wanted.as_ref())?;
        }
        Ok(())
    }

    /// A source that the user did not name, and that fails, does not stop the others.
    fn add_or_pass_over(&mut self, pin: Pin, wanted: Option<&Kinds>) -> Result<()> {
        let (name, before) = (pin.name.clone(), (self.lock.clone(), self.texts.clone()));
        match self.add_as_deployed(pin, wanted) {
            Err(error) if self.request.sources.is_empty() => {
                (self.lock, self.texts) = before;
                let error = error.to_string();
                let reason = error.lines().next().unwrap_or_default();
                self.failures.push(format!("{name} is passed over: {reason}"));
                Ok(())
            }
            result => result,
        }
    }

    fn deployed(&mut self, name: &str) -> Option<Deployed> {
        let project = projects::all().find(|project| project.name == name)?;
        let search = || Signs::in_repository(&self.request.disk(self.root), self.root);
        let signs = self.signs.get_or_init(search);
        let instance = signs.flux_instance().filter(|_| project.family.as_deref() == Some("flux"));
        let of_flux = instance.and_then(|instance| {
            let unknown = |error: Error| {
                self.account.push(format!(
                    "{} deploys Flux {}, whose controllers' releases are unknown ({}); \
                     Flux's CRDs may be too new",
                    instance.file.display(),
                    instance.version,
                    error.to_string().lines().next().unwrap_or_default()
                ));
                Signs::default()
            };
            self.flux_signs
                .get_or_init(|| instance.controllers().unwrap_or_else(unknown))
                .release_of(name)
        });
        signs.release_of(name).max(of_flux).cloned()
    }

    /// Frees a pin to move to the deployed release or else the newest, but never to an earlier one.
    fn advance(&mut self, pin: &mut Pin) -> Result<()> {
        let reference = pin.reference.clone().unwrap_or_default();
        if let (Some(url), Some((prefix, pinned))) = (&pin.git, git::release(&reference)) {
            match self.deployed(&pin.name) {
                Some(Deployed { numbers, version, file }) if numbers < pinned => {
                    let (name, file) = (&pin.name, file.display());
                    self.account.push(format!(
                        "{name} stays at {reference}, though {file} deploys {version}; \
                         to go back, run `crdlint import --update {name}@{version}`"
                    ));
                }
                Some(_) => pin.reference = None,
                None => {
                    let is_later = |tag: &String| git::release(tag) > Some((prefix, pinned));
                    let newest = git::newest_release(url, prefix)?.filter(is_later);
                    pin.reference = newest.or(pin.reference.take());
                }
            }
        }
        pin.commit = None;
        Ok(())
    }

    /// A known project with no version comes in the release that the repository deploys, if it shows one.
    fn add_as_deployed(&mut self, pin: Pin, wanted: Option<&Kinds>) -> Result<()> {
        let is_open = pin.reference.is_none() && pin.commit.is_none();
        let deployed = if is_open { self.deployed(&pin.name) } else { None };
        let Some(Deployed { version, file, .. }) = deployed else { return self.add(pin, wanted) };
        let (file, lines) = (file.display(), self.account.len());
        if self.add(Pin { reference: Some(version.clone()), ..pin.clone() }, wanted).is_ok() {
            if self.account.len() > lines {
                self.account.insert(lines + 1, format!("  {file} deploys that release"));
            }
            return Ok(());
        }
        self.add(pin, wanted)?;
        self.account.push(format!(
            "  {file} deploys {version}, whose CRDs could not be had; these may be too new"
        ));
        Ok(())
    }

    fn add(&mut self, mut pin: Pin, wanted: Option<&Kinds>) -> Result<()> {
        let mut notes = Vec::new();
        let mut texts = origin::fetch(&mut pin, self.request, self.root, &mut notes)?;
        if let Some(wanted) = wanted {
            self.narrow(&mut pin, &mut texts, wanted);
        }
        let before = self
            .lock
            .pins
            .iter()
            .position(|known| known.name == pin.name)
            .map(|index| self.lock.pins.remove(index));
        // What is piped in is not one source that could have dropped a kind, so it only adds.
        pin.copies = before
            .iter()
            .filter(|_| pin.name == STDIN)
            .flat_map(|before| before.copies.clone())
            .collect();
        self.take(&mut pin, texts)?;
        if !pin.copies.is_empty() || before.is_some() {
            self.account.extend(changes::describe(&pin, before.as_ref()));
        }
        self.account.append(&mut notes);
        self.lock.pins.push(pin);
        self.lock.pins.retain(|pin| !pin.copies.is_empty());
        self.lock.pins.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(())
    }

    /// Keeps the wanted kinds, and those that a misspelled one may mean. The pin lists their groups' kinds.
    fn narrow(&self, pin: &mut Pin, texts: &mut Texts, wanted: &Kinds) {
        let offered: Kinds = texts.keys().cloned().collect();
        let kinds_in = |group: &str| -> Vec<_> {
            offered.iter().filter(|(own, _)| own == group).map(|(_, kind)| kind.as_str()).collect()
        };
        let absent = self.request.missing.iter().flat_map(|missing| missing.difference(&offered));
        let meant: Kinds = absent
            .filter_map(|(group, kind)| Some((group, nearest(kind, kinds_in(group))?.word)))
            .filter(|(group, kind)| self.lock.pin_of(group, kind).is_none())
            .map(|(group, kind)| (group.clone(), kind.into()))
            .collect();
        texts.retain(|key, _| wanted.contains(key) || meant.contains(key));
        // A restore leaves the lock file as it is.
        let is_restore = self.request.missing.is_none() && !self.request.update;
        if !is_restore && !projects::named(&pin.name).is_empty() {
            let owned = |group| kinds_in(group).into_iter().map(String::from).collect();
            pin.kinds = texts.keys().map(|(group, _)| (group.clone(), owned(group))).collect();
        }
    }

    /// A kind has one copy, so a source that gave it earlier gives it up for good.
    fn take(&mut self, pin: &mut Pin, texts: Texts) -> Result<()> {
        for ((group, kind), text) in texts {
            let copy = Copy { group, kind, sha256: lock::digest(text.as_bytes()) };
            let name = copy.file_name()?;
            let is_replaced = |known: &Copy| {
                known.group.eq_ignore_ascii_case(&copy.group)
                    && known.kind.eq_ignore_ascii_case(&copy.kind)
            };
            for other in
                self.lock.pins.iter_mut().filter(|other| other.copies.iter().any(is_replaced))
            {
                other.copies.retain(|known| !is_replaced(known));
                other.partial = true;
            }
            pin.copies.retain(|known| !is_replaced(known));
            pin.copies.push(copy);
            self.texts.insert(name, text);
        }
        pin.copies.sort_by(|one, other| (&one.group, &one.kind).cmp(&(&other.group, &other.kind)));
        Ok(())
    }
}

fn kinds_of(pin: &Pin) -> impl Iterator<Item = (String, String)> {
    pin.copies.iter().map(|copy| (copy.group.clone(), copy.kind.clone()))
}
