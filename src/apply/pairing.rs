//! Finds each object's earlier self. Overlays repeat an identity, so the file counts too.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::object::Identity;

/// The objects of one changed file. Old and new files are named in the same terms.
pub struct Objects<T> {
    pub file: PathBuf,
    pub objects: Vec<(Identity, T)>,
}

/// For each new file, the earlier selves of its objects.
pub type Pairs<T> = HashMap<PathBuf, HashMap<Identity, T>>;

/// Pairs by the same file, then by `renames` (new to old), then where only one candidate is left
/// on each side. What stays ambiguous is not paired.
pub fn pair<T>(
    old: Vec<Objects<T>>,
    new: &[Objects<()>],
    renames: &HashMap<PathBuf, PathBuf>,
) -> Pairs<T> {
    let mut unclaimed: HashMap<Identity, HashMap<PathBuf, Vec<T>>> = HashMap::default();
    for Objects { file, objects } in old {
        for (identity, object) in objects {
            unclaimed.entry(identity).or_default().entry(file.clone()).or_default().push(object);
        }
    }
    let mut waiting: Vec<(&Path, &Identity)> = Vec::new();
    for Objects { file, objects } in new {
        let distinct: HashSet<_> = objects.iter().map(|(identity, ())| identity).collect();
        waiting.extend(distinct.into_iter().map(|identity| (file.as_path(), identity)));
    }

    let mut pairs = Pairs::default();
    let mut record = |file: &Path, identity: &Identity, mut candidates: Vec<T>| {
        if let Some(only) = candidates.pop().filter(|_| candidates.is_empty()) {
            pairs.entry(file.to_owned()).or_default().insert(identity.clone(), only);
        }
    };
    for follows_renames in [false, true] {
        waiting.retain(|(file, identity)| {
            let before = if follows_renames {
                renames.get(*file).map(PathBuf::as_path)
            } else {
                Some(*file)
            };
            let claimed = before.and_then(|before| unclaimed.get_mut(*identity)?.remove(before));
            claimed.map(|candidates| record(file, identity, candidates)).is_none()
        });
    }
    let mut claimants: HashMap<&Identity, Vec<&Path>> = HashMap::default();
    waiting
        .into_iter()
        .for_each(|(file, identity)| claimants.entry(identity).or_default().push(file));
    for (identity, files) in claimants {
        if let ([file], Some(candidates)) = (files.as_slice(), unclaimed.remove(identity)) {
            record(file, identity, candidates.into_values().flatten().collect());
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file holds the one object `web`. Returns the new files with the old ones they pair with.
    fn paired(
        old: &[&'static str],
        new: &[&str],
        renames: &[(&str, &str)],
    ) -> Vec<(String, &'static str)> {
        let web =
            Identity::of(crate::yaml::document("kind: Pod\nmetadata: {name: web}").root()).unwrap();
        let old = old
            .iter()
            .map(|file| Objects { file: file.into(), objects: vec![(web.clone(), *file)] });
        let new: Vec<_> = new
            .iter()
            .map(|file| Objects { file: file.into(), objects: vec![(web.clone(), ())] })
            .collect();
        let renames = renames.iter().map(|(new, old)| (new.into(), old.into())).collect();
        let pairs = pair(old.collect(), &new, &renames);
        let mut pairs: Vec<_> =
            pairs.iter().map(|(file, old)| (file.display().to_string(), old[&web])).collect();
        pairs.sort();
        pairs
    }

    #[test]
    fn the_same_file_wins_and_a_copy_is_new() {
        assert_eq!(paired(&["dev"], &["dev", "prod"], &[]), [("dev".into(), "dev")]);
    }

    #[test]
    fn a_lone_move_is_followed() {
        assert_eq!(
            paired(&["dev", "old"], &["dev", "new"], &[]),
            [("dev".into(), "dev"), ("new".into(), "old")]
        );
    }

    #[test]
    fn renames_settle_what_is_otherwise_not_guessed() {
        assert_eq!(paired(&["a", "b"], &["c", "d"], &[]), []);
        assert_eq!(paired(&["a"], &["c", "d"], &[]), []);
        assert_eq!(
            paired(&["a", "b"], &["c", "d"], &[("c", "b")]),
            [("c".into(), "b"), ("d".into(), "a")]
        );
    }
}
