//! `images`.
//!
//! Upstream: api/filters/imagetag/, api/internal/image/image.go.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use crate::deploy::kustomize::build::Step;
use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::field_spec::FieldSpec;
use crate::deploy::kustomize::build::model::id::{Gvk, or};
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::model::pattern::{Pattern, is_name, strip_name};
use crate::deploy::kustomize::build::read::scalars::text;
use crate::deploy::kustomize::build::read::settings::{field, setting, string_of};
use crate::finding::{Finding, Rule};
use crate::text::{code, nearest};
use crate::tree::{New, Node, NodeId, Value};

static CONTAINERS: LazyLock<FieldSpec> =
    LazyLock::new(|| FieldSpec::new(Gvk::default(), "containers/image"));

struct Entry<'a> {
    node: Node<'a>,
    name: String,
    /// For a name that is more than a name.
    regex: Option<Pattern>,
    is_used: bool,
}

impl Layer<'_> {
    pub fn set_images(&mut self, nodes: &[Node], specs: &[Arc<FieldSpec>]) {
        let mut entries = Vec::new();
        for node in nodes {
            match Entry::read(*node) {
                Ok(entry) => entries.push(entry),
                Err(finding) => self.notes.findings.push(*finding),
            }
        }
        if entries.is_empty() {
            return;
        }
        let mut names = BTreeSet::new();
        self.change_all(|object| {
            let images = images_of(object, specs)?;
            names.extend(images.iter().map(|id| split(&text(object.node(*id))).0.to_owned()));
            for entry in &mut entries {
                images.iter().for_each(|image| entry.apply(object, *image));
            }
            Ok(())
        });
        for entry in entries.iter().filter(|entry| !entry.is_used) {
            self.report_absent(|_| entry.unused(&names));
        }
    }
}

/// An image is there twice if both ways find it, and so gets a `tagSuffix` twice, as in Kustomize.
fn images_of(object: &mut Object, specs: &[Arc<FieldSpec>]) -> Step<Vec<NodeId>> {
    let mut images = Vec::new();
    if object.id.gvk.kind == "CustomResourceDefinition" {
        return Ok(images);
    }
    in_any_container(object.root(), &mut images)?;
    for spec in specs {
        let found = spec.find(object, None)?;
        found.iter().try_for_each(|id| spec.check_scalar(object.node(*id)))?;
        images.extend(found);
    }
    Ok(images)
}

fn in_any_container(node: Node, images: &mut Vec<NodeId>) -> Step {
    if matches!(node.key(), "containers" | "initContainers") {
        for container in node.items().filter(|it| !it.is_null() && !it.is_opaque()) {
            if !container.is_map() {
                return Err(CONTAINERS.mismatch(container, "a map").into());
            }
            if let Some(image) = container.get("image").filter(|image| !image.is_opaque()) {
                CONTAINERS.check_scalar(image)?;
                images.push(image.id());
            }
        }
    }
    node.children().try_for_each(|child| in_any_container(child, images))
}

/// The name, the tag and the digest. A colon before the first slash starts a port.
fn split(image: &str) -> (&str, &str, &str) {
    let path = image.find('/').unwrap_or(0);
    let part = |text: &'_ str, mark| text[path..].find(mark).map_or(text.len(), |at| path + at);
    let (named, digest) = image.split_at(part(image, '@'));
    let (name, tag) = named.split_at(part(named, ':'));
    (name, tag.get(1..).unwrap_or_default(), digest.get(1..).unwrap_or_default())
}

impl<'a> Entry<'a> {
    fn read(node: Node<'a>) -> Step<Self> {
        let name = string_of(node, "name").into_owned();
        let pattern = || format!("^{name}(:[a-zA-Z0-9_.{{}}-]*)?(@sha256:[a-zA-Z0-9_.{{}}-]*)?$");
        let place = field(node, "name").unwrap_or(node);
        let regex = if is_name(&name) { None } else { Some(Pattern::regex(&pattern(), place)?) };
        Ok(Self { node, name, regex, is_used: false })
    }

    fn matches(&self, image: &str) -> bool {
        if let Some(regex) = &self.regex {
            return regex.matches(image);
        }
        let Some(rest) = strip_name(image, &self.name) else { return false };
        let is_word =
            |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_.{}-".contains(c));
        let (tag, digest) = rest.split_once("@sha256:").unwrap_or((rest, ""));
        is_word(digest) && (tag.is_empty() || tag.strip_prefix(':').is_some_and(is_word))
    }

    fn apply(&mut self, object: &mut Object, id: NodeId) {
        let old = text(object.node(id));
        if !self.matches(&old) {
            return;
        }
        self.is_used = true;
        let (name, tag, digest) = split(&old);
        let keys = ["newName", "newTag", "digest", "tagSuffix"];
        let [new_name, new_tag, new_digest, suffix] = keys.map(|key| string_of(self.node, key));
        let (tag, digest) = match (&*new_tag, &*new_digest, &*suffix) {
            ("", "", "") => (tag.to_owned(), digest),
            ("", "", suffix) => (format!("{tag}{suffix}"), ""),
            (tag, digest, _) => (tag.to_owned(), digest),
        };
        let mut image = or(&new_name, name).to_owned();
        for (mark, part) in [(':', &*tag), ('@', digest)] {
            if !part.is_empty() {
                image.push(mark);
                image.push_str(part);
            }
        }
        let cause = keys.iter().find_map(|key| setting(self.node, key)).unwrap_or(self.node);
        object.edit().set(id, New::Supplied(Value::Str(&image), cause.spot()));
    }

    fn unused(&self, names: &BTreeSet<String>) -> Finding {
        let ends_alike =
            names.iter().find(|name| name.rsplit('/').next() == self.name.rsplit('/').next());
        let near = nearest(&self.name, names.iter().map(String::as_str)).map(|near| near.word);
        let help = match ends_alike.map(String::as_str).or(near).filter(|name| *name != self.name) {
            Some(name) => format!("did you mean {}?", code(name)),
            None => "name the image as the layers below leave it, or remove this entry".into(),
        };
        let message =
            format!("no container has the image {}, so this entry does nothing", code(&self.name));
        Finding::warning(
            Rule::UnusedSetting,
            field(self.node, "name").unwrap_or(self.node),
            message,
        )
        .help(help)
    }
}
