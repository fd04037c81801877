//! From the documents of one text to the objects in them.

use std::sync::{Arc, OnceLock};

use crate::catalog::Lookup;
use crate::deploy::discover::{self, Layout, Role, Shape};
use crate::finding::{Finding, Findings};
use crate::object::{DocumentKind, TypeMeta, list_items};
use crate::run::scan::inputs::Input;
use crate::source::{Source, Span, paths};
use crate::tree::{Document, Node};
use crate::yaml::TemplateMarks;

/// What a document, or an item of a List, turns out to be. `findings` are those of reading it.
pub enum Built {
    Object {
        object: Document,
        kind: DocumentKind,
        findings: Findings,
    },
    /// It is meant as an object, but its type cannot be told.
    Untyped {
        object: Document,
        findings: Findings,
    },
    /// Mistakes that belong to no object.
    Broken(Findings),
    /// None of ours, for this reason.
    Skipped(&'static str),
}

pub struct Documents<'a> {
    input: &'a Input,
    pub source: Arc<Source>,
    layout: &'a Layout,
    pub lookup: Lookup<'a>,
    /// These take a look at the whole text, so they are kept for the next broken document.
    template_marks: OnceLock<TemplateMarks>,
    looks_like_manifest: OnceLock<bool>,
    first_object: OnceLock<Option<Span>>,
}

impl<'a> Documents<'a> {
    pub fn new(
        input: &'a Input,
        source: Arc<Source>,
        layout: &'a Layout,
        lookup: Lookup<'a>,
    ) -> Self {
        let (template_marks, looks_like_manifest, first_object) = Default::default();
        Self { input, source, layout, lookup, template_marks, looks_like_manifest, first_object }
    }

    /// Hands each object of a parsed document to `take`.
    pub fn build(
        &self,
        mut document: Document,
        role: Role,
        syntax: Findings,
        take: &mut dyn FnMut(Built),
    ) {
        discover::mask_placeholders(&mut document);
        self.classify(document, role, syntax, take);
    }

    fn classify(
        &self,
        object: Document,
        role: Role,
        mut findings: Findings,
        take: &mut dyn FnMut(Built),
    ) {
        let root = object.root();
        match discover::classify(root, role) {
            Shape::Object(kind) => take(Built::Object { object, kind, findings }),
            Shape::List if self.lookup.crd(TypeMeta::of(root)).is_some() => {
                take(Built::Object { object, kind: DocumentKind::Object, findings });
            }
            Shape::List => {
                take(Built::Broken(findings));
                let written = root.get("items").into_iter().flat_map(Node::items);
                for (item, written) in list_items(root).zip(written) {
                    match discover::untyped_item(root, written, role) {
                        Some(finding) => take(Built::from(finding)),
                        None => self.classify(item, role, Findings::default(), take),
                    }
                }
            }
            Shape::Untyped(finding) => {
                findings.push(*finding);
                take(Built::Untyped { object, findings });
            }
            Shape::Fragment => {
                let first = self.first_object.get_or_init(|| discover::first_object(&self.source));
                match first.and_then(|first| discover::untyped_document(root, first)) {
                    Some(finding) => take(Built::from(finding)),
                    None => take(Built::Skipped(discover::NO_OBJECT)),
                }
            }
            Shape::Foreign(reason) => take(Built::Skipped(reason)),
        }
    }

    /// A document that does not parse. Nor do editor settings and templates, which are nobody's mistake.
    pub fn unparsed(&self, role: Role, syntax: Findings) -> Built {
        // What is piped in is meant for a cluster, as is what a kustomization lists.
        let (Some(error), Role::Unlisted | Role::SwitchedOff, false) =
            (syntax.first(), role, self.input.is_placeless)
        else {
            return Built::Broken(syntax);
        };
        let (text, path) = (&self.source.text, &self.input.path);
        let marks = *self.template_marks.get_or_init(|| TemplateMarks::of(text));
        let may_be_action = marks.may_explain(text, error.location.span);
        if marks.is_template()
            || may_be_action && self.layout.chart_of(&paths::absolute(path)).is_some()
        {
            return Built::Skipped("it is a template");
        }
        let is_json =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        if *self.looks_like_manifest.get_or_init(|| discover::looks_like_manifest(text))
            || self.input.is_named && !is_json && !may_be_action
        {
            return Built::Broken(syntax);
        }
        Built::Skipped("it neither parses nor looks like a manifest")
    }
}

impl From<Finding> for Built {
    fn from(finding: Finding) -> Self {
        let mut findings = Findings::default();
        findings.push(finding);
        Self::Broken(findings)
    }
}
