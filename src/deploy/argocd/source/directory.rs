//! A source that is a folder of plain manifests.
//!
//! Upstream: reposerver/repository/repository.go (findManifests) in Argo CD.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;

use super::SourceBuild;
use crate::deploy::argocd::setting::{Setting, is_true};
use crate::deploy::plain_files::{Depth, PlainFile};
use crate::deploy::{BuiltObject, LeftOut, Reason};
use crate::finding::{Finding, Location, Place, Rule};
use crate::go::glob::Glob;
use crate::object::TypeMeta;
use crate::source::{ReadError, paths};
use crate::tree::Node;
use crate::yaml;

const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

/// Whether a file tells a directory source to pass over it.
pub fn skips_file(text: &str) -> bool {
    static SEARCH: LazyLock<Finder> = LazyLock::new(|| Finder::new(SKIP_MARKER));
    SEARCH.find(text.as_bytes()).is_some()
}

impl SourceBuild<'_, '_> {
    pub(super) fn read_directory(&mut self, folder: &Path, path: Node, options: Option<Node>) {
        let pattern = |key| options.map_or(Some(""), |it| Setting::at(it, &[key]).text());
        let (Some(include), Some(exclude)) = (pattern("include"), pattern("exclude")) else {
            return self.leave_out(options.unwrap_or(path), Reason::Placeholder);
        };
        let recurses = options.is_some_and(|options| is_true(options, "recurse"));
        let depth = if recurses { Depth::Tree } else { Depth::Folder };
        let listed = self.builder.plain_files().listing(folder, depth);
        for file in listed.iter().filter(|file| file.extension().is_some()) {
            let way =
                file.strip_prefix(folder).unwrap_or(file).to_string_lossy().replace('\\', "/");
            if Glob::Text.matches(exclude, &way)
                || !include.is_empty() && !Glob::Text.matches(include, &way)
            {
                self.inputs.ignored.push(file.clone());
            } else if way.ends_with(".jsonnet") {
                self.leave_out_file(file, Reason::Program);
            } else if let Some(parsed) = self.read(file, path) {
                self.take(file, &parsed, options);
            }
        }
    }

    /// `entry` is the setting that leads to the file.
    pub(super) fn read(&mut self, file: &Path, entry: Node) -> Option<Arc<PlainFile>> {
        match self.builder.plain_files().parsed(file) {
            Ok(parsed) if parsed.source.is_outside => self.leave_out_file(file, Reason::Outside),
            Ok(parsed) => return Some(parsed),
            Err(ReadError::Filtered { .. }) => self.leave_out_file(file, Reason::Filtered),
            Err(error) => {
                let other = || {
                    Finding::error(Rule::FailedBuild, entry, error.to_string())
                        .help("make it readable, or take it out of the folder")
                };
                self.build.findings.push(Finding::of_unreadable(&error).unwrap_or_else(other));
            }
        }
        None
    }

    fn leave_out_file(&mut self, file: &Path, reason: Reason) {
        let location = Location::of_file(&paths::relative(file));
        self.build.left_out.push(LeftOut { location, reason });
    }

    fn take(&mut self, file: &Path, parsed: &PlainFile, options: Option<Node>) {
        if skips_file(&parsed.source.text) {
            return self.inputs.ignored.push(file.to_owned());
        }
        if !is_meant_as_manifest(parsed) {
            return;
        }
        // With no tool chosen, a plugin may recognise the folder and fill the template in.
        if parsed.is_broken && options.is_none() && yaml::is_template(&parsed.source.text) {
            return self.leave_out_file(file, Reason::Placeholder);
        }
        self.inputs.manifests.push(file.to_owned());
        self.build.findings.extend_from_slice(&parsed.findings);
        for document in &parsed.documents {
            match refused(document.root(), options) {
                Some(finding) => self.build.findings.push(finding),
                None => self.build.objects.push(BuiltObject {
                    document: document.clone(),
                    written: document.clone(),
                    is_uncertain: false,
                }),
            }
        }
    }
}

/// Argo CD passes over a file that opens with no object, unless it has an object's three keys.
fn is_meant_as_manifest(parsed: &PlainFile) -> bool {
    let text = &parsed.source.text;
    let is_json = parsed.source.path.extension().is_some_and(|it| it == "json");
    match parsed.documents.first() {
        Some(first) if !TypeMeta::of(first.root()).kind.is_empty() => true,
        _ if is_json => parsed.is_broken && text.contains("\"apiVersion\""),
        _ => ["apiVersion:", "kind:", "metadata:"].iter().all(|key| text.contains(key)),
    }
}

fn refused(object: Node, options: Option<Node>) -> Option<Finding> {
    let TypeMeta { group, kind, .. } = TypeMeta::of(object);
    if kind.is_empty() {
        let message = "Argo CD reads this document as an object, but it has no `kind`";
        let help = format!(
            "add `kind`; if the file is no manifest, put it in `directory.exclude` or add the comment `# {SKIP_MARKER}`"
        );
        return Some(
            Finding::error(Rule::MissingField, Place::missing(object, "kind"), message).help(help),
        );
    }
    if group != "kustomize.config.k8s.io" {
        return None;
    }
    let message = "Argo CD would send this kustomization to the cluster, and not build it";
    let finding = Finding::error(Rule::FailedBuild, object.get("kind")?, message)
        .related(Place::key(options?), "this makes the source a folder of plain manifests");
    Some(
        finding.help(
            "remove `directory` from the Application, or put this file in `directory.exclude`",
        ),
    )
}
