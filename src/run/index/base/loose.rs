//! Pairs objects with those of a base's plain files. Only files that differ from it are parsed.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::{BaseState, Difference, EarlierBuild, EarlierObjects, kind_and_name};
use crate::apply::{self, Objects};
use crate::deploy::discover::{self, Role, Shape};
use crate::finding::Findings;
use crate::object::{Identity, list_items};
use crate::run::build::BuiltRoot;
use crate::run::plan::{RootOf, Unit};
use crate::source::{Files, Source};
use crate::tree::Document;
use crate::yaml;

/// The objects of `roots` take part too.
pub(super) fn pair(difference: Difference, roots: &[BuiltRoot], files: &dyn Files) -> BaseState {
    let Difference { old, new, renames, .. } = difference;
    let mut old: Vec<_> = old
        .into_par_iter()
        .map(|(file, source)| Objects { file, objects: objects_in(&source) })
        .collect();
    let of_unit = |(file, unit): &(PathBuf, &Unit)| {
        if matches!(unit.role, Role::Skipped(_)) {
            return None;
        }
        let objects = objects_in(&unit.text(files).ok()?).into_iter();
        Some(Objects {
            file: file.clone(),
            objects: objects.map(|(identity, _)| (identity, ())).collect(),
        })
    };
    let mut identities: Vec<_> = new.par_iter().filter_map(of_unit).collect();
    for built in roots {
        let objects = built
            .build
            .objects
            .iter()
            .filter_map(|object| Some((Identity::of(object.document.root())?, ())));
        identities.push(Objects { file: key_of(built), objects: objects.collect() });
    }
    apply::stored::match_namespaces(&mut old, &identities);
    let kept: HashSet<_> =
        identities.iter().flat_map(|file| &file.objects).map(|(it, ())| it).collect();
    let earlier = old.iter().flat_map(|file| &file.objects).map(|(identity, _)| identity);
    let removed = earlier.filter(|identity| !kept.contains(identity)).map(kind_and_name).collect();
    let mut pairs = apply::pair(old, &identities, &renames);
    let mut take = |key: &PathBuf| -> EarlierObjects { pairs.remove(key).unwrap_or_default() };
    let of_files = new.iter().map(|(key, unit)| (unit.input.path.clone(), take(key))).collect();
    let of_roots = roots.iter().map(|built| {
        (built.id, EarlierBuild { objects: take(&key_of(built)), ..EarlierBuild::default() })
    });
    BaseState { of_files: Some(of_files), of_roots: of_roots.collect(), removed, deployed: None }
}

/// A root takes part as a file would. Several units may be defined in one.
fn key_of(built: &BuiltRoot) -> PathBuf {
    match built.root.of {
        RootOf::Kustomization(kustomization) => kustomization.path.clone(),
        RootOf::Unit(position, unit) => unit.written.source.path.join(position.to_string()),
        RootOf::Release(release, _) => {
            release.place.source.path.join(format!("release {}", built.id))
        }
    }
}

/// A file's named objects. What is wrong with the file is no concern here.
pub(super) fn objects_in(source: &Arc<Source>) -> Vec<(Identity, Arc<Document>)> {
    let mut documents = yaml::documents(source, &mut Findings::default());
    documents.iter_mut().for_each(discover::mask_placeholders);
    let mut objects = Vec::new();
    while let Some(document) = documents.pop() {
        match discover::classify(document.root(), Role::Unlisted) {
            // A CRD may define a kind that looks like a List, so it counts as both.
            Shape::List => documents.extend(list_items(document.root())),
            Shape::Object(_) => {}
            _ => continue,
        }
        objects
            .extend(Identity::of(document.root()).map(|identity| (identity, Arc::new(document))));
    }
    objects
}
