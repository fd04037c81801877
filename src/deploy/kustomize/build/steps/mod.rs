//! What the settings of a kustomization do, and in which order.
//!
//! Upstream: api/internal/target/kusttarget_configplugin.go.

mod configure;
mod embedded_data;
mod generator_data;
mod generators;
mod images;
mod include;
mod json_patch;
pub mod labels;
mod merge;
mod merge_lists;
mod names;
mod namespace;
mod patches;
mod plugins;
mod replacements;
mod replicas;
mod value_add;
pub mod vars;

use std::sync::Arc;

use self::names::Affix;
use super::layer::Layer;
use super::model::configuration::Table;
use super::model::id::{Gvk, Id};
use super::model::object::Origin;
use super::read::settings::{field, items, setting};
use crate::tree::Node;

impl Layer<'_> {
    pub fn transform(&mut self, settings: Node) {
        let configuration = self.configuration.clone();
        let table = |table| configuration.table(table);
        let has_any = |key| field(settings, key).is_some_and(|it| it.children().len() > 0);
        if has_any("patchesStrategicMerge") {
            self.strategic_merge_patches(items(settings, "patchesStrategicMerge"), settings);
            self.record("PatchStrategicMergeTransformer");
        }
        for entry in items(settings, "patches") {
            self.patch(entry);
            self.record("PatchTransformer");
        }
        if let Some(namespace) = setting(settings, "namespace") {
            self.set_namespace(&namespace::Namespace::new(namespace, table(Table::Namespace)));
            self.record("NamespaceTransformer");
        }
        if let Some(prefix) = setting(settings, "namePrefix") {
            self.add_affix(Affix::Prefix, prefix, table(Table::NamePrefix));
            self.record("PrefixTransformer");
        }
        if let Some(suffix) = setting(settings, "nameSuffix") {
            self.add_affix(Affix::Suffix, suffix, table(Table::NameSuffix));
            self.record("SuffixTransformer");
        }
        for entry in items(settings, "labels") {
            let result = self.add_labels(entry);
            self.report_skipped(result);
            self.record("LabelTransformer");
        }
        if has_any("labels") || has_any("commonLabels") {
            self.add_pairs(field(settings, "commonLabels"), table(Table::CommonLabels));
            self.record("LabelTransformer");
        }
        if has_any("commonAnnotations") {
            self.add_pairs(field(settings, "commonAnnotations"), table(Table::CommonAnnotations));
            self.record("AnnotationsTransformer");
        }
        for entry in items(settings, "patchesJson6902") {
            self.patch_json_6902(entry, "patch");
            self.record("PatchJson6902Transformer");
        }
        for entry in items(settings, "replicas") {
            self.set_replicas(entry, table(Table::Replicas));
            self.record("ReplicaCountTransformer");
        }
        let images: Vec<_> =
            items(settings, "images").chain(items(settings, "imageTags")).collect();
        self.set_images(&images, table(Table::Images));
        images.iter().for_each(|_| self.record("ImageTagTransformer"));
        if has_any("replacements") {
            self.replace_all(settings);
            self.record("ReplacementTransformer");
        }
    }

    /// One of Kustomize's own plugins, as this kustomization configures it.
    fn built_in_origin(&self, kind: &str) -> Arc<Origin> {
        let plugin = Id { gvk: Gvk::new("builtin", kind), ..Id::default() };
        Arc::new(Origin { file: self.file.clone(), plugin: Some(Arc::new(plugin)) })
    }

    fn record(&mut self, transformer: &str) {
        if self.context.has_build_metadata {
            self.record_origin(&self.built_in_origin(transformer));
        }
    }

    /// Notes on each object that a transformer has run, for `buildMetadata`.
    fn record_origin(&mut self, origin: &Arc<Origin>) {
        if self.context.has_build_metadata {
            self.change_all(|object| {
                object.transformers.push(origin.clone());
                Ok(())
            });
        }
    }
}
