//! What a `secretGenerator` makes, or Flux substitutes from a Secret, is not written where it is
//! used, so the masks that go by a file's text miss it.

use crate::deploy::Build;
use crate::finding::{Finding, Location, Rule};
use crate::run::index::Index;
use crate::secrets::{self, Secrets};
use crate::tree::{Document, Node, Style};

/// The encoded values of a build's generated Secrets. A replacement may copy one anywhere.
pub struct GeneratedSecrets<'a>(Vec<&'a str>);

impl<'a> GeneratedSecrets<'a> {
    /// Only what Flux has substituted, today or in the base.
    pub fn substituted(index: &'a Index) -> Self {
        Self(index.substituted_secrets.iter().map(String::as_str).collect())
    }

    pub fn of(build: &'a Build, index: &'a Index) -> Self {
        let objects = build.objects.iter().map(|object| object.document.root());
        let generated = objects.filter(|root| {
            root.style() == Style::Supplied && root.str_at(&["kind"]) == Some("Secret")
        });
        let fields = generated.filter_map(|root| root.get("data")).flat_map(Node::fields);
        Self(fields.filter_map(Node::as_str).chain(Self::substituted(index).0).collect())
    }

    pub fn hide_in(&self, finding: &mut Finding, written: &Document) {
        hide_generated_key(finding, written);
        self.hide_values_in(finding);
    }

    pub fn hide_values_in(&self, finding: &mut Finding) {
        if !self.0.is_empty() {
            secrets::hide_values(finding, self.0.iter().copied());
        }
    }

    /// An object's name, unless it was copied from any Secret.
    pub fn public_name<'n>(&self, object: Node<'n>, written: Node) -> Option<&'n str> {
        let name = object.at(&["metadata", "name"])?;
        let place = Location::of_value(name);
        let is_own =
            written.at(&["metadata", "name"]).is_some_and(|own| Location::of_value(own) == place);
        let is_hidden = !is_own && !Secrets::default().at(&place).is_empty();
        name.as_str().filter(|name| {
            !is_hidden && !self.0.iter().any(|value| !value.is_empty() && name.contains(value))
        })
    }
}

/// A line of a long secret in an env file becomes a key, so a key that is not written here is not quoted.
fn hide_generated_key(finding: &mut Finding, written: &Document) {
    let Some(key) = finding.path.as_deref().and_then(|path| path.strip_prefix("data")) else {
        return;
    };
    let is_written_here = finding.location.text().contains(key.trim_matches(['.', '[', ']']));
    if finding.rule != Rule::InvalidName
        || is_written_here
        || written.root().str_at(&["kind"]) != Some("Secret")
    {
        return;
    }
    finding.message = "this gives the Secret a key that it cannot have".into();
    finding.help = Some("a key has only letters, digits, `-`, `_` and `.`; list a value of several lines under `files`".into());
    finding.path = Some("data".into());
    finding.fix = None;
}
