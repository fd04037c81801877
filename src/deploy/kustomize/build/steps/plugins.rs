//! `generators`, `transformers` and `validators`. Kustomize's own plugins run, and others are left out.
//!
//! Upstream: api/internal/plugins/loader/loader.go, api/internal/builtins/.

use std::sync::Arc;

use super::names::Affix;
use super::namespace::Namespace;
use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::field_spec::FieldSpec;
use crate::deploy::kustomize::build::model::object::{Object, Origin};
use crate::deploy::kustomize::build::read::kustomization::Kustomization;
use crate::deploy::kustomize::build::read::settings::{field, is_inline, items, setting, string};
use crate::deploy::kustomize::build::read::shape::{Decoding, PLUGIN};
use crate::deploy::kustomize::build::{Reason, Step, failure, lacking};
use crate::finding::Finding;
use crate::tree::Node;

struct Plugins {
    configs: Vec<Arc<Object>>,
    /// Whether there may be others.
    is_open: bool,
}

impl Layer<'_> {
    /// The settings of plugins are objects, and are built as resources are.
    fn plugins(&mut self, kustomization: &Kustomization, settings: Node, key: &str) -> Plugins {
        let (inline, paths): (Vec<_>, Vec<_>) = items(settings, key).partition(|it| is_inline(*it));
        if inline.is_empty() && paths.is_empty() {
            return Plugins { configs: Vec::new(), is_open: false };
        }
        let mut layer = Layer::new(self.builder, self.file.clone(), self.context.clone());
        for entry in inline {
            layer.include_objects(
                entry,
                &self.builder.reader.inline(entry, &string(entry), &self.file),
            );
        }
        paths.into_iter().for_each(|entry| layer.include(entry, kustomization.included(entry)));
        let built = layer.close();
        self.notes.inherit(&built.notes);
        Plugins { configs: built.objects, is_open: built.is_open }
    }

    /// Whether it is one of Kustomize's own, with sound settings. If not, the notes say why.
    fn can_run(&mut self, config: &Object) -> bool {
        let kind = config.root().get("kind").unwrap_or(config.root());
        let reason = match (&*config.id.gvk.api_version(), &*config.id.gvk.kind) {
            ("builtin", "HelmChartInflationGenerator") => Reason::Chart,
            ("builtin", "IAMPolicyGenerator") => Reason::Plugin,
            ("builtin", _) => {
                return PLUGIN.fits(config.root(), Decoding::Lenient, &mut self.notes.findings);
            }
            _ => Reason::Plugin,
        };
        self.leave_out(kind, reason);
        false
    }

    pub fn run_generators(&mut self, kustomization: &Kustomization, settings: Node) {
        let plugins = self.plugins(kustomization, settings, "generators");
        self.is_open |= plugins.is_open;
        for config in &plugins.configs {
            if !self.can_run(config) {
                self.is_open = true;
                continue;
            }
            let result = match config.id.gvk.kind.strip_suffix("Generator") {
                Some(kind @ ("ConfigMap" | "Secret")) => {
                    self.generate_one(kind, config.root(), None, origin(config))
                }
                _ => Err(unknown(config, "generator").into()),
            };
            self.is_open |= result.is_err();
            self.report(result);
        }
    }

    pub fn run_plugins(&mut self, kustomization: &Kustomization, settings: Node) {
        let transformers = self.plugins(kustomization, settings, "transformers");
        if transformers.is_open {
            self.skip_step();
        }
        for config in &transformers.configs {
            if self.can_run(config) {
                let result = self.run_transformer(config);
                self.report_skipped(result);
                self.record_origin(&origin(config));
            } else {
                self.skip_step();
            }
        }
        // A validator may change nothing, so the objects stay certain.
        for config in &self.plugins(kustomization, settings, "validators").configs {
            let was_open = self.is_open;
            self.leave_out(config.root().get("kind").unwrap_or(config.root()), Reason::Plugin);
            self.is_open = was_open;
        }
    }

    fn run_transformer(&mut self, config: &Object) -> Step {
        let root = config.root();
        let specs = FieldSpec::read_all(root, "fieldSpecs");
        match config.id.gvk.kind.as_str() {
            "AnnotationsTransformer" => self.add_pairs(field(root, "annotations"), &specs),
            "LabelTransformer" => self.add_pairs(field(root, "labels"), &specs),
            "HashTransformer" => self.add_hashes(),
            "ImageTagTransformer" => self.set_images(field(root, "imageTag").as_slice(), &specs),
            "NamespaceTransformer" => {
                if let Some(name) = field(root, "metadata").and_then(|it| setting(it, "namespace"))
                {
                    self.set_namespace(&Namespace::new(name, &specs).configured(root)?);
                }
            }
            "PatchTransformer" => self.patch(root),
            "PatchJson6902Transformer" => self.patch_json_6902(root, "jsonOp"),
            "PatchStrategicMergeTransformer" => self.strategic_merge_patches(
                items(root, "paths").chain(setting(root, "patches")),
                root,
            ),
            kind @ ("PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer") => {
                field(root, "fieldSpecs")
                    .ok_or_else(|| lacking(root, "fieldSpecs", "the transformer"))?;
                for (affix, word) in [(Affix::Prefix, "Prefix"), (Affix::Suffix, "Suffix")] {
                    if kind.contains(word)
                        && let Some(text) = setting(root, word)
                    {
                        self.add_affix(affix, text, &specs);
                    }
                }
            }
            "ReplacementTransformer" => self.replace_all(root),
            "ReplicaCountTransformer" => {
                self.set_replicas(
                    field(root, "replica")
                        .ok_or_else(|| lacking(root, "replica", "the transformer"))?,
                    &specs,
                );
            }
            "ValueAddTransformer" => self.add_value(root)?,
            _ => return Err(unknown(config, "transformer").into()),
        }
        Ok(())
    }
}

fn origin(config: &Object) -> Arc<Origin> {
    Arc::new(Origin { file: config.origin.file.clone(), plugin: Some(config.id.clone()) })
}

fn unknown(config: &Object, role: &str) -> Finding {
    let kind = config.root().get("kind").unwrap_or(config.root());
    let help =
        "correct the kind; generators go under `generators`, and transformers under `transformers`";
    failure(kind, format!("Kustomize has no {role} {} built in", kind.show()), help)
}
