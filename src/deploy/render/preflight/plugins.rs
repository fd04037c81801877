//! The configs under `generators`, `transformers` and `validators`. Kustomize runs only its
//! built-in plugins, but those load files and start Helm too.

use std::path::Path;
use std::sync::Arc;

use super::entry::{self, has_key, refusal, text, under};
use super::{Preflight, Target};
use crate::source::Source;
use crate::tree::Node;

/// What a kustomization may say if it builds configs. A patch could write any path into them.
const HARMLESS_KEYS: [&str; 17] = [
    "apiVersion",
    "kind",
    "metadata",
    "resources",
    "bases",
    "components",
    "namespace",
    "namePrefix",
    "nameSuffix",
    "commonLabels",
    "commonAnnotations",
    "labels",
    "images",
    "replicas",
    "buildMetadata",
    "sortOptions",
    "generatorOptions",
];

impl Preflight<'_> {
    /// An entry is a config's text, a file of configs, or a kustomization that builds some.
    pub(super) fn plugin(&mut self, entry: Node, folder: &Path) -> Result<(), String> {
        let inline = Source::new(&entry.source().path, text(entry)?);
        let inline = Arc::new(Source { variant: Some("inline plugin".into()), ..inline });
        match entry::documents(&inline) {
            Some(configs) => configs.iter().try_for_each(|it| self.config(it.root(), folder))?,
            None if inline.text.contains(':') => return Err(refusal(entry, "has a syntax error")),
            None => {}
        }
        self.config_source(entry, folder, folder)
    }

    /// `user` is the folder of the kustomization that uses the configs, where their paths start.
    pub(super) fn config_source(
        &mut self,
        entry: Node,
        folder: &Path,
        user: &Path,
    ) -> Result<(), String> {
        match self.resource(entry, folder)? {
            Target::File(file) => {
                for config in self.read(&file)? {
                    self.config(config.root(), user)?;
                }
            }
            Target::Folder(built) => self.visit(built, Some(user)),
            Target::Elsewhere => {}
        }
        Ok(())
    }

    pub(super) fn config_builder(
        &mut self,
        kustomization: Node,
        folder: &Path,
        user: &Path,
    ) -> Result<(), String> {
        if let Some(field) = kustomization.fields().find(|field| may_change_configs(*field)) {
            let reason = "may change a plugin's config, so what that would load is not known";
            return Err(refusal(field, reason));
        }
        for entry in under(kustomization, &["resources", "bases", "components"]) {
            self.config_source(entry, folder, user)?;
        }
        Ok(())
    }

    fn config(&mut self, config: Node, folder: &Path) -> Result<(), String> {
        for item in under(config, &["items"]) {
            self.config(item, folder)?;
        }
        let kinds = under(config, &["kind"]);
        if kinds.iter().any(|kind| kind.as_str() == Some("HelmChartInflationGenerator")) {
            self.helm_charts(&[config], &[], folder)?;
        }
        self.generator_inputs(config, folder)?;
        self.files(config, &["path", "paths"], folder)?;
        for replacement in under(config, &["replacements"]) {
            self.files(replacement, &["path"], folder)?;
        }
        Ok(())
    }
}

fn may_change_configs(field: Node) -> bool {
    if has_key(field, &["labels"]) {
        // `fields` puts the labels at any path.
        return field.items().any(|labels| !under(labels, &["fields"]).is_empty());
    }
    let is_empty = field.is_null() || field.is_list() && field.items().len() == 0;
    !is_empty && !has_key(field, &HARMLESS_KEYS)
}
