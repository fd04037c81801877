//! How a tool sends an object, and what fails only when it is sent that way.

use std::sync::LazyLock;

use super::unsent::is_never_sent_by_flux;
use crate::apiserver::size_above;
use crate::deploy::{Standing, Tool, Unit, argocd};
use crate::finding::{Finding, Findings, Location, Place, Rule, Severity};
use crate::tree::{Document, LAST_APPLIED, Node};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

static NOTHING: LazyLock<Document> = LazyLock::new(|| Document::supplied(&serde_json::Value::Null));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Mode {
    #[default]
    Unknown,
    ClientSide,
    ServerSide,
    /// A create, or an update of the whole object.
    Replace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Delivery<'a> {
    mode: Mode,
    tool: Option<Tool>,
    /// Whether it is known that nothing supplies a namespace.
    needs_namespace: bool,
    /// Whether it may set a few fields of an object that something else has made.
    may_be_partial: bool,
    /// The Flux Kustomization whose `force` recreates it.
    pub forced_by: Option<&'a str>,
    /// Whether its Application has `Replace=true`.
    pub replaces: bool,
}

impl<'a> Delivery<'a> {
    /// Units for which this is equal deliver each object alike.
    pub fn settings_of(unit: &'a Unit) -> (Self, argocd::SyncOptions, bool) {
        let options = argocd::sync_options(unit.definition.root(), NOTHING.root());
        (Self::of(Some(unit), NOTHING.root()), options, unit.doubt.is_none())
    }

    pub fn of(unit: Option<&'a Unit>, object: Node) -> Self {
        let Some(unit) = unit else {
            if !object.holds_opaque() && object.at(&["metadata", "annotations"]).is_none() {
                return Self::default();
            }
            let by_annotation = Self::by_argo_cd(NOTHING.root(), object);
            return if by_annotation.mode == Mode::ClientSide {
                Self::default()
            } else {
                by_annotation
            };
        };
        let definition = unit.definition.root();
        let is_sure = unit.doubt.is_none();
        match unit.tool {
            Tool::ApplicationSet => Self { mode: Mode::Replace, ..Self::default() },
            Tool::Application => {
                let delivery = Self::by_argo_cd(definition, object);
                let is_known = is_sure || delivery.mode != Mode::ClientSide;
                let mode = if is_known { delivery.mode } else { Mode::Unknown };
                let needs_namespace = is_sure
                    && !definition.at(&["spec", "destination"]).is_some_and(Node::holds_opaque);
                Self { mode, needs_namespace, ..delivery }
            }
            Tool::Flux => {
                let forces = definition
                    .at(&["spec", "force"])
                    .is_some_and(|it| it.as_bool() == Some(true) || it.is_opaque());
                let is_this_repository = unit.standing != Standing::Foreign;
                Self {
                    mode: if is_this_repository { Mode::ServerSide } else { Mode::Unknown },
                    tool: is_this_repository.then_some(Tool::Flux),
                    needs_namespace: is_sure,
                    forced_by: forces.then_some(&unit.name),
                    ..Self::default()
                }
            }
        }
    }

    /// Helm keeps its record of an object in a Secret, and not in an annotation.
    pub fn by_helm() -> Self {
        Self { mode: Mode::Replace, ..Self::default() }
    }

    fn by_argo_cd(application: Node, object: Node) -> Self {
        let options = argocd::sync_options(application, object);
        let mode = match options {
            _ if options.replaces => Mode::Replace,
            _ if !options.is_known => Mode::Unknown,
            _ if options.is_server_side => Mode::ServerSide,
            _ => Mode::ClientSide,
        };
        Self {
            mode,
            tool: Some(Tool::Application),
            may_be_partial: mode == Mode::ServerSide && !options.validates,
            replaces: options.replaces,
            ..Self::default()
        }
    }

    /// What is wrong with an object as it is sent, before the server has read it.
    pub fn check(self, object: Node, is_namespaced: Option<bool>) -> Option<Finding> {
        let metadata = object.get("metadata").filter(|metadata| metadata.is_map())?;
        let has_namespace =
            metadata.get("namespace").is_some_and(|it| !it.is_null() && it.as_str() != Some(""));
        if self.needs_namespace && is_namespaced == Some(true) && !has_namespace {
            let place = Place::missing(metadata, "namespace");
            let (message, help) = match self.tool {
                Some(Tool::Flux) => (
                    "the object has no namespace, and Flux supplies none",
                    "set `metadata.namespace`, the kustomization's `namespace`, or the Flux Kustomization's `targetNamespace`",
                ),
                _ => (
                    "the object has no namespace, and its Application names none",
                    "set `metadata.namespace`, or the Application's `destination.namespace`",
                ),
            };
            return Some(Finding::error(Rule::MissingField, place, message).help(help));
        }
        self.too_large_to_record(object, metadata)
    }

    /// Client-side apply keeps a copy of the object among its annotations.
    fn too_large_to_record(self, object: Node, metadata: Node) -> Option<Finding> {
        let (severity, help) = match self.mode {
            Mode::ClientSide => (
                Severity::Error,
                "add `ServerSideApply=true` to the Application's `syncOptions`, or to the object's `argocd.argoproj.io/sync-options`",
            ),
            Mode::Unknown => (
                Severity::Warning,
                "apply it server-side, with `kubectl apply --server-side` or Argo CD's `ServerSideApply=true`",
            ),
            Mode::ServerSide | Mode::Replace => return None,
        };
        let annotations = metadata.get("annotations").into_iter().flat_map(Node::fields);
        let (stale, own): (Vec<_>, Vec<_>) =
            annotations.partition(|field| field.key() == LAST_APPLIED);
        let bytes = |field: &Node| field.key().len() + field.as_str().map_or(0, str::len);
        let room = MAX_ANNOTATION_BYTES
            .checked_sub(own.iter().map(bytes).sum::<usize>() + LAST_APPLIED.len())?;
        // A dump has its own copy, which an apply takes out first.
        let size = size_above(object, room).filter(|_| stale.is_empty())?;
        let message = format!(
            "the object is {size} bytes as JSON, and client-side apply takes at most 256 KiB"
        );
        let place = Location::of_value(metadata.get("name").unwrap_or(metadata));
        let finding = Finding::new(severity, Rule::LimitExceeded, place, message).help(help);
        Some(finding.note("it copies the object into an annotation, and the server limits those"))
    }

    /// Grades the server's findings by what this way of applying does.
    pub fn regrade(self, object: Node, findings: &mut Findings) {
        if self.mode == Mode::ServerSide {
            let who = if self.tool == Some(Tool::Flux) { "Flux" } else { "Argo CD" };
            for finding in findings.iter_mut().filter(|finding| finding.fails_server_side) {
                finding.severity = Severity::Error;
                finding.notes.push(format!("{who} applies this object server-side"));
            }
        }
        let is_incomplete =
            |it: &Finding| it.rule == Rule::MissingField && it.severity == Severity::Error;
        if self.may_be_partial && findings.iter().any(is_incomplete) {
            findings.retain(|finding| !is_incomplete(finding));
            for finding in findings
                .iter_mut()
                .filter(|it| !matches!(it.rule, Rule::UnknownField | Rule::TypeMismatch))
            {
                finding.downgrade(
                    "this is a partial server-side apply, and the live object may complete it",
                );
            }
        }
        if self.tool == Some(Tool::Flux) && is_never_sent_by_flux(object) {
            for finding in findings.iter_mut().filter(|finding| finding.severity == Severity::Error)
            {
                finding.downgrade("the object tells Flux not to apply it");
            }
        }
    }
}
