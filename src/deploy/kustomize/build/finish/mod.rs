//! What happens once, to the objects of the outermost kustomization.
//!
//! Upstream: api/internal/target/kusttarget.go, api/krusty/kustomizer.go.

mod build_metadata;
pub mod hash;
mod order;
pub mod printed;
mod references;

use super::layer::{Layer, Layered};
use super::model::object::Object;
use super::read::kustomization::Kustomization;
use super::read::resources::check_identity;
use super::read::scalars::text;
use super::{Build, Builder, BuiltObject};
use crate::finding::Rule;
use crate::tree::Document;

pub fn finish(builder: &Builder, kustomization: &Kustomization, layered: &Layered) -> Build {
    let mut layer = Layer::new(builder, kustomization.file.clone(), layered.context.clone());
    layer.notes.inherit(&layered.notes);
    (layer.configuration, layer.vars) = (layered.configuration.clone(), layered.vars.clone());
    layer.is_open = layered.is_open;
    layered.objects.iter().for_each(|object| layer.objects.push(object.clone()));
    layer.add_hashes();
    layer.follow_names();
    layer.resolve_vars();
    layer.drop_duplicates();
    if let Some(settings) = kustomization.settings() {
        layer.add_build_metadata(settings);
        layer.check_size(settings);
    }
    let Layer { objects, mut notes, is_open, .. } = layer;
    let mut objects = objects.into_vec();
    let nameless = objects
        .iter()
        .filter(|it| !it.is_uncertain)
        .filter_map(|it| check_identity(it.root()).err());
    notes.findings.extend(nameless.map(|finding| *finding));
    objects.retain(|object| !is_local(object));
    notes.findings.extend(order::sort(&mut objects, kustomization.settings()).err().map(|it| *it));
    let built = objects.iter().map(|object| {
        let printed = printed::printed(object);
        notes.findings.extend(printed.findings.iter().cloned());
        BuiltObject {
            document: printed.document.clone(),
            written: object.written.clone(),
            is_uncertain: object.is_uncertain,
        }
    });
    let objects = built.collect();
    let mut notes = notes.flattened();
    if is_open || !notes.left_out.is_empty() {
        notes.findings.retain(|finding| finding.rule != Rule::UnusedSetting);
    }
    let unapplied_patches =
        notes.unapplied_patches.iter().map(|patch| Document::clone(patch)).collect();
    Build {
        objects,
        findings: notes.findings,
        left_out: notes.left_out,
        unapplied_patches,
        ..Build::default()
    }
}

/// Whether it is there only for replacements and plugins to read.
fn is_local(object: &Object) -> bool {
    let annotation =
        object.root().at(&["metadata", "annotations", "config.kubernetes.io/local-config"]);
    annotation.is_some_and(|value| text(value) != "false")
}
