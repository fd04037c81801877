//! `postBuild`: fills in the variables of built objects.
//!
//! Upstream: github.com/fluxcd/pkg/kustomize/kustomize_varsub.go.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value as Json;

use super::envsubst::{Expansion, Malformed, expand};
use super::quoting;
use super::variables::{Variable, Variables};
use crate::deploy::{Build, Tool, discover};
use crate::finding::{Finding, Location, Place, Resource, Rule};
use crate::text::{code, nearest};
use crate::tree::{Edit, Node};

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// What `postBuild` has done to one unit.
#[derive(Default)]
pub struct Substitutions {
    /// By the place of the value that has the variables.
    pub values: HashMap<Location, Substituted>,
    /// What Secrets have supplied, and the values that were made of that.
    pub secrets: Vec<String>,
}

pub enum Substituted {
    Filled(Filled),
    /// Its variables reach the cluster as text, for this reason.
    Left(&'static str),
}

pub struct Filled {
    pub set: Vec<(String, Variable)>,
    pub undefined: Vec<String>,
    /// What to do about the first of those.
    pub advice: Option<String>,
    /// Whether the value is one expression and nothing else.
    pub is_whole: bool,
    pub is_still_string: bool,
}

pub fn substitute(build: &mut Build, variables: &Variables) -> Substitutions {
    let mut done = Substitutions::default();
    build.findings.extend(variables.findings.iter().cloned());
    for object in &mut build.objects {
        let root = object.document.root();
        let is_off = |map| root.str_at(&["metadata", map, SWITCH]) == Some("disabled");
        let left_because = if is_off("labels") || is_off("annotations") {
            Some("the object turns Flux's substitution off, so the variable stays as it is written")
        } else if !variables.is_active && !variables.is_open {
            Some(
                "the Flux Kustomization sets no variable under `postBuild`, so this one stays as it is written",
            )
        } else {
            None
        };
        let mut pass = Pass {
            variables,
            left_because,
            done: &mut done,
            edits: Vec::new(),
            findings: Vec::new(),
        };
        pass.visit(root);
        let Pass { edits, findings, .. } = pass;
        for mut finding in findings {
            finding.resource = Some(Resource::of(object.written.root()));
            if object.is_uncertain || !variables.is_active {
                finding.downgrade(
                    "this holds if Flux substitutes variables in the object as it is here",
                );
            }
            build.findings.push(finding);
        }
        if !edits.is_empty() {
            Arc::make_mut(&mut object.document).apply(edits);
        }
    }
    done
}

/// The work on one object.
struct Pass<'a> {
    variables: &'a Variables,
    left_because: Option<&'static str>,
    done: &'a mut Substitutions,
    edits: Vec<Edit>,
    findings: Vec<Finding>,
}

fn has_marks(text: &str) -> bool {
    text.contains('$') && (text.contains("${") || text.contains("$$"))
}

impl Pass<'_> {
    fn visit(&mut self, holder: Node) {
        for node in holder.children() {
            if has_marks(node.key()) && self.left_because.is_none() {
                self.fill_key(node, holder);
            }
            match (node.as_str(), self.left_because) {
                (None, _) => self.visit(node),
                (Some(text), None) if has_marks(text) => self.fill_value(node, text),
                (Some(text), Some(reason)) if text.contains("${") => {
                    self.done.values.insert(Location::of_value(node), Substituted::Left(reason));
                }
                (Some(_), _) => {}
            }
        }
    }

    fn fill_key(&mut self, node: Node, map: Node) {
        let expansion = self.expand(node.key(), || Place::key(node));
        // A path names its keys, and no output hides a path.
        match expansion.filter(|it| !self.uses_secret(it)).and_then(|it| it.text) {
            Some(key) if map.get(&key).is_none() => self.edits.push(Edit::Rename(node.id(), key)),
            _ => self.edits.push(Edit::MarkOpaque(map.id())),
        }
    }

    fn fill_value(&mut self, node: Node, text: &str) {
        let printed = quoting::printed(text);
        let Some(expansion) = self.expand(printed.as_deref().unwrap_or(text), || node.into())
        else {
            return self.edits.push(Edit::MarkOpaque(node.id()));
        };
        let uses_secret = self.uses_secret(&expansion);
        let Some(filled) = expansion.text.as_ref().filter(|_| !uses_secret || !is_shown(node))
        else {
            if !discover::is_script(node, text) {
                self.edits.push(Edit::MarkOpaque(node.id()));
            }
            return;
        };
        let value = match printed {
            Some(_) => quoting::read_back(filled, node.position().is_some()),
            None => Some(filled.as_str().into()),
        };
        let mut record = Filled {
            set: Vec::new(),
            undefined: Vec::new(),
            advice: None,
            is_whole: expansion.uses.last().is_some_and(|it| it.expression == text),
            is_still_string: value.as_ref().is_some_and(Json::is_string),
        };
        for used in &expansion.uses {
            match self.variables.known.get(used.name) {
                Some(variable) => record.set.push((used.name.into(), variable.clone())),
                None if used.has_default => {}
                None => record.undefined.push(used.name.into()),
            }
        }
        if uses_secret {
            let secrets = record.set.iter().filter(|(_, variable)| variable.is_secret);
            self.done.secrets.extend(secrets.filter_map(|(_, variable)| variable.value.clone()));
            self.done.secrets.push(filled.clone());
        }
        if let Some(warning) = record.undefined.first().map(|name| self.undefined(node, name)) {
            record.advice = warning.help.clone();
            self.findings.push(warning);
        }
        match value {
            // The keys of a map would be shown.
            Some(Json::Object(_)) if uses_secret => self.edits.push(Edit::MarkOpaque(node.id())),
            Some(value) => self.edits.push(Edit::Replace(node.id(), value)),
            None => {
                self.findings.push(no_longer_yaml(node, &record));
                self.edits.push(Edit::MarkOpaque(node.id()));
            }
        }
        self.done.values.insert(Location::of_value(node), Substituted::Filled(record));
    }

    fn expand<'t>(&mut self, text: &'t str, place: impl Fn() -> Place) -> Option<Expansion<'t>> {
        let expansion = expand(text, &|name| self.variables.value_of(name));
        expansion.inspect_err(|error| self.findings.push(malformed(place(), error))).ok()
    }

    fn uses_secret(&self, expansion: &Expansion) -> bool {
        let mut variables =
            expansion.uses.iter().filter_map(|it| self.variables.known.get(it.name));
        variables.any(|variable| variable.is_secret)
    }

    fn undefined(&self, node: Node, name: &str) -> Finding {
        let message =
            format!("the variable {} is not set, so Flux puts nothing in its place", code(name));
        let mut names: Vec<_> = self.variables.known.keys().map(String::as_str).collect();
        names.sort_unstable();
        let help = match nearest(name, names) {
            Some(near) => format!("did you mean {}?", code(near.word)),
            None => "set it under `postBuild`, give it a default with `:=`, or write `$${` to keep the text".into(),
        };
        let mut finding = Finding::warning(Rule::UndefinedVariable, node, message).help(help);
        finding.location = narrowed(finding.location, &format!("${{{name}"));
        finding
    }
}

/// Whether reports name things by this value, so that no Secret may supply it.
fn is_shown(node: Node) -> bool {
    let root = node.document().root();
    let is_in = |map: Option<Node>| node.parent().map(Node::id) == map.map(Node::id);
    matches!(node.key(), "name" | "namespace" | "kind")
        || is_in(root.get("metadata"))
        || is_in(Some(root))
        || Tool::of(root).is_some()
}

fn malformed(place: Place, Malformed(rest): &Malformed) -> Finding {
    let end = rest
        .find(['}', '\n', '\\'])
        .map_or(rest.len(), |end| end + usize::from(rest[end..].starts_with('}')));
    let expression = &rest[..end];
    let after_name = expression[2..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let help = if after_name.starts_with('-') {
        "write a default with `:-` or `:=`".into()
    } else {
        format!("write `$${{` to keep the text, or annotate the object with `{SWITCH}: disabled`")
    };
    let message = format!("Flux cannot read {} as a variable", code(expression));
    let mut finding = Finding::error(Rule::FailedBuild, place, message).help(help);
    finding.location = narrowed(finding.location, expression);
    finding
}

/// In a script of many lines, the one that has `text`.
fn narrowed(mut location: Location, text: &str) -> Location {
    let written = location.text();
    let mut starts = written.match_indices(text).map(|(start, _)| start);
    if written.contains('\n')
        && let Some(start) = starts.find(|start| !written[..*start].ends_with('$'))
    {
        let has_brace = written[start + text.len()..].starts_with('}');
        location.span.start += start as u32;
        location.span.end = location.span.start + text.len() as u32 + u32::from(has_brace);
    }
    location
}

fn no_longer_yaml(node: Node, filled: &Filled) -> Finding {
    let message =
        format!("{} is no longer YAML once Flux has filled in its variables", node.name());
    let help = "Flux pastes a value in with no quotes; put quotes inside the variable's value, as in `'\"*.example.com\"'`";
    let mut finding = Finding::error(Rule::FailedBuild, node, message).help(help);
    for (name, variable) in &filled.set {
        finding = finding.related(variable.place.clone(), format!("{} is set here", code(name)));
    }
    if filled.set.iter().any(|(_, variable)| variable.may_be_overridden) {
        finding.downgrade("a later entry of `substituteFrom` may set the variable anew");
    }
    finding
}
