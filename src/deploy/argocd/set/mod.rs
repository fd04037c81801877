//! The Applications that an ApplicationSet generates.
//!
//! `generators` give rows of parameters, and `render` fills the template in with each.
//!
//! Upstream: applicationset/controllers/template/template.go in Argo CD.

mod combine;
mod embedded;
mod generators;
mod git;
mod git_files;
mod patch;
mod render;
mod row;
mod selector;
mod wording;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::render::{Renderer, Target};
use self::row::{Certainty, Row};
use super::merge_patch::{merge_patch, put_field};
use super::setting::{Setting, is_filled, items};
use super::{GROUP, RootOf};
use crate::deploy::{Inputs, LeftOut, Reason};
use crate::finding::{Finding, Location, Resource, Rule};
use crate::object::Grammar;
use crate::source::Files;
use crate::tree::{Document, Edit, New, Node, Value};

const MAX_APPLICATIONS: usize = 10_000;

pub struct Generated {
    pub application: Arc<Document>,
    /// Whether it may not exist, as where it is for a cluster that may not be registered.
    pub is_uncertain: bool,
}

#[derive(Default)]
pub struct Expansion {
    pub applications: Vec<Generated>,
    pub findings: Vec<Finding>,
    pub left_out: Vec<LeftOut>,
    /// The folders that git generators list, and as `ignored` the files that they take parameters from.
    pub inputs: Inputs,
}

struct Expander<'a> {
    set: Node<'a>,
    files: &'a dyn Files,
    root_of: RootOf<'a>,
    renderer: Renderer,
    git: git::Known,
    /// Of the Applications that surely exist.
    names: HashSet<String>,
    expansion: Expansion,
}

pub fn expand(set: &Document, files: &dyn Files, root_of: RootOf) -> Expansion {
    let set = set.root();
    let Some(spec) = set.get("spec") else { return Expansion::default() };
    let mut expander = Expander {
        set,
        files,
        root_of,
        renderer: Renderer::new(spec),
        git: git::Known::default(),
        names: HashSet::default(),
        expansion: Expansion::default(),
    };
    if let Some(unknown) = render::unknown_setting(spec) {
        expander.leave_out(unknown, Reason::Placeholder);
    } else if let Some(template) = spec.get("template").filter(|template| template.is_map()) {
        for entry in items(spec, "generators") {
            expander.run(entry, template);
        }
    }
    expander.finish()
}

impl Expander<'_> {
    fn leave_out(&mut self, node: Node, reason: Reason) {
        self.expansion.left_out.push(LeftOut { location: Location::of_key(node), reason });
    }

    fn report(&mut self, finding: Finding) {
        self.expansion.findings.push(finding);
    }

    fn run(&mut self, entry: Node, template: Node) {
        for generator in self.generators_of(entry) {
            let rows = self.selected_rows(entry, generator, generators::Nesting::TOP);
            let template = merged_template(template, generator.get("template"));
            let mut outcomes = Vec::new();
            for row in &rows {
                if !self.has_room(
                    self.expansion.applications.len(),
                    template.footprint(),
                    generator,
                ) {
                    break;
                }
                let before = self.expansion.findings.len();
                self.generate(&template, row);
                outcomes.push((row.certainty, self.expansion.findings.split_off(before)));
            }
            self.expansion.findings.extend(weighed(&outcomes));
        }
    }

    /// Whether there may be one more than `count`, of this many bytes.
    fn has_room(&mut self, count: usize, bytes: usize, generator: Node) -> bool {
        let has_room = count < MAX_APPLICATIONS && self.renderer.budget.spend(bytes).is_ok();
        if !has_room {
            let message = "this generates too much to check in full";
            let finding =
                Finding::warning(Rule::LimitExceeded, Location::of_key(generator), message);
            self.report(finding.help(format!(
                "split the set; at most {MAX_APPLICATIONS} Applications of one are checked"
            )));
            self.leave_out(generator, Reason::Generator);
        }
        has_room
    }

    fn generate(&mut self, template: &Document, row: &Row) {
        let mut application = self.render_all(template.root(), row, Target::Template);
        self.apply_patch(&mut application, row);
        self.stamp(&mut application);
        if self.check_name(application.root(), row.certainty) {
            let is_uncertain = row.certainty != Certainty::Sure;
            self.expansion
                .applications
                .push(Generated { application: Arc::new(application), is_uncertain });
        }
    }

    /// Gives it a type, and the set's namespace whatever the template says.
    fn stamp(&self, application: &mut Document) {
        let root = application.root().id();
        let spot = self.set.get("kind").unwrap_or(self.set).spot();
        let version = format!("{GROUP}/v1alpha1");
        application.set_field(root, "apiVersion", New::Supplied(Value::Str(&version), spot));
        application.set_field(root, "kind", New::Supplied(Value::Str("Application"), spot));
        let Some(metadata) = application.root().get("metadata").filter(|it| it.is_map()) else {
            return;
        };
        match (self.set.at(&["metadata", "namespace"]), metadata.get("namespace")) {
            (Some(namespace), _) => put_field(application, metadata.id(), namespace),
            (None, Some(written)) => application.remove(written.id()),
            (None, None) => {}
        }
    }

    /// Whether Argo CD would go on to create it.
    fn check_name(&mut self, application: Node, certainty: Certainty) -> bool {
        let written = application.at(&["metadata", "name"]);
        let place =
            Location::of_value(written.or(application.get("metadata")).unwrap_or(application));
        let shown = written.map(Node::show).unwrap_or_default();
        let finding = match Setting::at(application, &["metadata", "name"]) {
            Setting::Unknown => return true,
            Setting::Unset => Finding::error(Rule::MissingField, place, "a generated Application has no name")
                .help("set `metadata.name` in the template"),
            Setting::Is(name) if !Grammar::Subdomain.accepts(name) => {
                Finding::error(Rule::InvalidName, place, format!("no Application can be called {shown}"))
                    .help("use lower-case letters, digits, `-` and `.`; parameters that end in `Normalized` have only those")
            }
            Setting::Is(name) if certainty != Certainty::Sure || self.names.insert(name.into()) => return true,
            Setting::Is(_) => {
                Finding::error(Rule::DuplicateObject, place, format!("the set generates two Applications called {shown}"))
                    .help("put a parameter that tells them apart in the template's `metadata.name`")
            }
        };
        self.report(finding);
        false
    }

    fn finish(self) -> Expansion {
        let mut expansion = self.expansion;
        let mut findings = expansion.findings;
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let mut keys = HashSet::default();
        expansion.findings = findings.iter().filter(|it| keys.insert(it.key())).cloned().collect();
        for finding in &mut expansion.findings {
            finding.resource = Some(Resource::of(self.set));
        }
        let mut seen = HashSet::default();
        expansion.left_out.retain(|left_out| seen.insert(left_out.clone()));
        for paths in [&mut expansion.inputs.folders, &mut expansion.inputs.ignored] {
            paths.sort();
            paths.dedup();
        }
        expansion
    }
}

/// What a generator's own template fills in wins over the set's.
fn merged_template(of_set: Node, of_generator: Option<Node>) -> Document {
    fn remove_empty(map: Node, edits: &mut Vec<Edit>) {
        for field in map.fields() {
            if is_filled(field) {
                remove_empty(field, edits)
            } else {
                edits.push(Edit::Remove(field.id()))
            }
        }
    }
    let mut template = of_set.to_document();
    if let Some(mut own) = of_generator.map(Node::to_document) {
        let mut edits = Vec::new();
        remove_empty(own.root(), &mut edits);
        own.apply(edits);
        let root = template.root().id();
        merge_patch(&mut template, root, own.root());
    }
    template
}

/// A mistake is sure if a row that surely exists has it, or if every row has.
fn weighed(outcomes: &[(Certainty, Vec<Finding>)]) -> Vec<Finding> {
    let mut tallies = HashMap::<_, (usize, Certainty)>::default();
    let mut firsts = Vec::new();
    for (certainty, findings) in outcomes {
        let mut of_row = HashSet::default();
        for finding in findings.iter().filter(|finding| of_row.insert(finding.key())) {
            let (rows, best) = tallies.entry(finding.key()).or_insert_with(|| {
                firsts.push(finding);
                (0, *certainty)
            });
            (*rows, *best) = (*rows + 1, (*best).min(*certainty));
        }
    }
    let mut weighed = Vec::new();
    for first in firsts {
        let ((rows, best), mut finding) = (tallies[&first.key()], first.clone());
        match best {
            _ if rows == outcomes.len() => {}
            Certainty::Sure => {}
            Certainty::Possible => finding.downgrade(row::MAY_NOT_EXIST),
            Certainty::Remainder => continue,
        }
        weighed.push(finding);
    }
    weighed
}
