//! Filling in the strings of a template, in either style.
//!
//! Upstream: applicationset/utils/utils.go in Argo CD.

use std::sync::Arc;

use foldhash::HashMap;

use super::row::{Row, flat_parameter};
use super::{Expander, wording};
use crate::deploy::argocd::setting::{is_true, items};
use crate::deploy::{LeftOut, Reason};
use crate::finding::Location;
use crate::go::template::{
    Budget, MissingKey, Output, Stop, Template, UNKNOWN, Value, is_function,
};
use crate::tree::{self, Document, Edit, New, Node, Spot};

/// For all of one set.
const BUDGET: usize = 128 << 20;

pub struct Renderer {
    pub is_go: bool,
    missing_key: MissingKey,
    pub budget: Budget,
    parsed: HashMap<String, Result<Arc<Template>, Stop>>,
}

/// What a string is a part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Template,
    Patch,
    /// A generator's `values`, with that generator's own parameters.
    Values,
    /// A matrix's second generator, with the parameters of the first.
    Generator,
}

impl Renderer {
    pub fn new(spec: Node) -> Self {
        let options = items(spec, "goTemplateOptions").filter_map(Node::as_str);
        let missing_key = match options.last() {
            Some("missingkey=error") => MissingKey::Error,
            Some("missingkey=zero") => MissingKey::Zero,
            _ => MissingKey::Invalid,
        };
        let is_go = is_true(spec, "goTemplate");
        Self { is_go, missing_key, budget: Budget(BUDGET), parsed: HashMap::default() }
    }

    fn parse(&mut self, text: &str) -> Result<Arc<Template>, Stop> {
        self.budget.spend(text.len())?;
        if !self.parsed.contains_key(text) {
            self.parsed.insert(text.into(), Template::parse(text).map(Arc::new));
        }
        self.parsed[text].clone()
    }
}

/// A setting without which nothing can be generated.
pub fn unknown_setting(spec: Node<'_>) -> Option<Node<'_>> {
    let is_unknown = |field: &Node| match field.key() {
        "generators" | "template" => field.is_opaque(),
        "goTemplate" => field.is_opaque() || !field.is_null() && field.as_bool().is_none(),
        _ => false,
    };
    spec.fields().find(is_unknown)
}

impl Expander<'_> {
    /// A copy in which each key and string is filled in.
    pub(super) fn render_all(&mut self, template: Node, row: &Row, target: Target) -> Document {
        let mut rendered = template.to_document();
        let (root, mut edits) = (rendered.root().id(), Vec::new());
        let mut pending = vec![(template, root)];
        while let Some((node, id)) = pending.pop() {
            if node.as_str().is_some_and(|text| text.contains("{{")) {
                let output = self.render(node, row, target);
                if output.as_ref().is_none_or(|output| output.has_unknown) {
                    edits.push(Edit::MarkOpaque(id));
                }
                match output {
                    Some(Output { text, origin: Some(origin), .. }) => {
                        let spot = Spot { source: &origin.source, span: origin.span };
                        rendered.set(id, New::Supplied(tree::Value::Str(&text), spot));
                    }
                    Some(Output { text, .. }) => rendered.retype(id, tree::Value::Str(&text)),
                    None => {}
                }
            }
            for (child, copy) in node.children().zip(rendered.child_ids(id)) {
                // A nested generator's template and selector are never used or never filled in.
                if target == Target::Generator
                    && matches!(child.key(), "template" | "selector")
                    && is_setting(child)
                {
                    continue;
                }
                if child.key().contains("{{") {
                    edits.push(match self.render_text(child.key(), child, row, target) {
                        Some(output) if !output.has_unknown => Edit::Rename(copy, output.text),
                        _ => Edit::Remove(copy),
                    });
                }
                pending.push((child, copy));
            }
        }
        rendered.apply(edits);
        rendered
    }

    /// `None` where nothing of the result is known.
    pub(super) fn render(&mut self, string: Node, row: &Row, target: Target) -> Option<Output> {
        if string.is_opaque() {
            return None;
        }
        self.render_text(string.as_str()?, string, row, target)
    }

    fn render_text(&mut self, text: &str, node: Node, row: &Row, target: Target) -> Option<Output> {
        let result = if self.renderer.is_go {
            self.run_go(text, node, row, target)
        } else {
            self.substitute(text, node, row, target)
        };
        let finding = match result {
            Ok(output) => return Some(output),
            Err(Stop::Unknown) => return None,
            Err(Stop::Unsupported) => {
                let location = Location::of_value(node);
                self.expansion.left_out.push(LeftOut { location, reason: Reason::Program });
                return None;
            }
            Err(Stop::Syntax(reason, offset)) => wording::unparsable(node, text, offset, &reason),
            Err(Stop::Missing(absent)) => wording::fatal_parameter(node, &absent),
            Err(Stop::Failed(reason)) => wording::failed(node, &reason),
        };
        self.report(finding);
        None
    }

    fn run_go(
        &mut self,
        text: &str,
        node: Node,
        row: &Row,
        target: Target,
    ) -> Result<Output, Stop> {
        let template = self.renderer.parse(text)?;
        if let Some((name, offset)) = template
            .functions
            .iter()
            .find(|(name, _)| !is_function(name) || is_parameter_too(name, text, row))
        {
            self.report(wording::unknown_function(node, text, *offset, name, &row.parameters));
            return Err(Stop::Unknown);
        }
        let data = Value::Map(row.parameters.clone());
        let Renderer { missing_key, budget, .. } = &mut self.renderer;
        // `values` may use their own generator's parameters, which come later.
        if target == Target::Generator && is_among_values(node) {
            return match template.execute(&data, MissingKey::Error, budget) {
                Err(Stop::Missing(_) | Stop::Failed(_)) => {
                    Ok(Output { text: text.into(), ..Output::default() })
                }
                other => other,
            };
        }
        let output = template.execute(&data, *missing_key, budget)?;
        for absent in &output.missing {
            let finding = wording::no_value(node, absent, self.is_vital(node, target));
            self.report(finding);
        }
        Ok(output)
    }

    /// The older style, which leaves a name that it does not know as it is.
    fn substitute(
        &mut self,
        text: &str,
        node: Node,
        row: &Row,
        target: Target,
    ) -> Result<Output, Stop> {
        let (mut output, mut rest) = (Output::default(), text);
        while let Some((before, after)) = rest.split_once("{{") {
            let Some((tag, after)) = after.split_once("}}") else { break };
            output.write(before, None, &mut self.renderer.budget)?;
            let written = &rest[before.len()..rest.len() - after.len()];
            rest = after;
            let finding = match flat_parameter(&row.parameters, tag.trim()) {
                Some(value @ Value::Str(..)) => {
                    output.print(value, &mut self.renderer.budget)?;
                    continue;
                }
                Some(Value::Unknown) => None,
                _ => {
                    let is_vital = self.is_vital(node, target);
                    let finding =
                        wording::unreplaced(node, tag.trim(), &row.parameters, target, is_vital);
                    if finding.is_none() {
                        output.write(written, None, &mut self.renderer.budget)?;
                        continue;
                    }
                    finding
                }
            };
            self.expansion.findings.extend(finding);
            output.has_unknown = true;
            // Braces would change how a patch parses.
            let stand_in = if target == Target::Patch { UNKNOWN } else { written };
            output.write(stand_in, None, &mut self.renderer.budget)?;
        }
        output.write(rest, None, &mut self.renderer.budget)?;
        Ok(output)
    }

    /// Whether braces or `<no value>` there surely keep the Application from working.
    fn is_vital(&self, node: Node, target: Target) -> bool {
        let parent = node.parent().map_or("", Node::key);
        let is_in_source =
            parent == "source" || node.ancestors().nth(2).is_some_and(|it| it.key() == "sources");
        let depth = node.ancestors().count() - 1;
        let is_vital = match (parent, node.key()) {
            ("metadata", "name") | ("spec", "project") => depth == 2,
            ("labels", _) | ("destination", "server" | "name") => depth == 3,
            (_, "repoURL" | "path" | "chart" | "targetRevision") => is_in_source && depth <= 4,
            _ => false,
        };
        let patch = self.set.str_at(&["spec", "templatePatch"]).unwrap_or_default();
        is_vital && target == Target::Template && !patch.contains(node.key())
    }
}

/// `{{values.env}}` names one of Sprig's functions, but means the parameter.
fn is_parameter_too(name: &str, text: &str, row: &Row) -> bool {
    let is_bare = |start| text.contains(&format!("{start}{name}."));
    row.parameters.entries.contains_key(name) && (is_bare("{{") || is_bare("{{ "))
}

/// Whether it is a generator's field, and no part of a list's element.
fn is_setting(node: Node) -> bool {
    !node.ancestors().any(|it| it.key() == "elements")
        && node.parent().is_none_or(|it| it.key() != "clusters")
}

fn is_among_values(node: Node) -> bool {
    node.parent().is_some_and(|parent| parent.key() == "values") && is_setting(node)
}
