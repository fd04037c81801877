//! One kustomization at work: it gathers objects, and then changes them.
//!
//! Upstream: api/internal/target/kusttarget.go.

use std::path::Path;
use std::sync::Arc;

use super::limits::{MAX_BYTES, MAX_OBJECTS, exceeded};
use super::model::configuration::Configuration;
use super::model::object::Object;
use super::model::objects::Objects;
use super::model::openapi::OpenApi;
use super::notes::Notes;
use super::read::entries::Unread;
use super::read::kustomization::Kustomization;
use super::read::parsed::Parsed;
use super::read::settings::{items, string};
use super::steps::vars::Vars;
use super::{Builder, LeftOut, Reason, Step};
use crate::finding::{Finding, Location};
use crate::tree::Node;

/// What a kustomization's result depends on, beside its files.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// Kustomize keeps the first that it meets for the rest of the build.
    pub openapi: Option<OpenApi>,
    pub has_build_metadata: bool,
}

impl Context {
    pub fn of_root(kustomization: &Kustomization) -> Self {
        let options = kustomization.settings().map(|root| items(root, "buildMetadata").count());
        Self { openapi: None, has_build_metadata: options.unwrap_or(0) > 0 }
    }
}

pub struct Layer<'a> {
    pub builder: &'a Builder<'a>,
    /// The kustomization file whose settings are being applied.
    pub file: Arc<Path>,
    pub context: Context,
    pub objects: Objects,
    pub configuration: Arc<Configuration>,
    is_configured: bool,
    pub vars: Vars,
    pub notes: Notes,
    /// Whether there may be objects, or names of objects, that are not known.
    pub is_open: bool,
    pub applied_components: usize,
}

/// What a kustomization hands to those that include it.
pub struct Layered {
    pub objects: Vec<Arc<Object>>,
    pub context: Context,
    pub configuration: Arc<Configuration>,
    pub vars: Vars,
    pub notes: Arc<Notes>,
    pub is_open: bool,
}

impl<'a> Layer<'a> {
    pub fn new(builder: &'a Builder<'a>, file: Arc<Path>, context: Context) -> Self {
        Self {
            builder,
            file,
            context,
            objects: Objects::default(),
            configuration: Configuration::built_in(),
            is_configured: false,
            vars: Vars::default(),
            notes: Notes::default(),
            is_open: false,
            applied_components: 0,
        }
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub fn close(self) -> Layered {
        let Self { objects, context, configuration, vars, notes, is_open, .. } = self;
        let (objects, notes) = (objects.into_vec(), Arc::new(notes));
        Layered { objects, context, configuration, vars, notes, is_open }
    }

    pub fn apply(&mut self, kustomization: &Kustomization) {
        self.notes.inherit(&kustomization.notes);
        let Some(settings) = kustomization.settings() else { return self.skip_step() };
        self.is_open |= kustomization.is_damaged;
        self.set_openapi(settings);
        for entry in items(settings, "resources").chain(items(settings, "bases")) {
            self.include(entry, kustomization.included(entry));
        }
        self.configure(settings);
        self.is_configured = true;
        self.generate(kustomization, settings);
        for entry in items(settings, "components") {
            self.apply_component(entry, kustomization.included(entry));
        }
        if kustomization.is_damaged {
            self.skip_step();
        }
        self.transform(settings);
        self.run_plugins(kustomization, settings);
        self.declare_vars(settings);
        self.drop_duplicates();
        self.check_size(settings);
    }

    pub fn join_configuration(&mut self, other: &Arc<Configuration>, entry: Node) -> Step {
        let own = self.is_configured.then_some(&self.configuration);
        self.configuration = Configuration::joined(own, other, entry)?;
        self.is_configured = true;
        Ok(())
    }

    pub fn check_size(&mut self, settings: Node) {
        if self.objects.is_full() {
            let mebibytes = MAX_BYTES >> 20;
            let message = format!("it builds more than {MAX_OBJECTS} objects, or {mebibytes} MiB");
            self.notes.findings.push(exceeded(Location::of_key(settings), message));
            self.objects = Objects::default();
            self.is_open = true;
        }
    }

    pub fn report(&mut self, result: Step) {
        self.notes.findings.extend(result.err().map(|finding| *finding));
    }

    /// Reports a step that could not even start.
    pub fn report_skipped(&mut self, result: Step) {
        if result.is_err() {
            self.objects.doubt_all();
        }
        self.report(result);
    }

    /// After a step that is not known, any object may be otherwise, and there may be more.
    pub fn skip_step(&mut self) {
        self.is_open = true;
        self.objects.doubt_all();
    }

    /// Reports a setting that finds nothing, unless what it looks for may be unknown.
    pub fn report_absent(&mut self, finding: impl FnOnce(&Objects) -> Finding) {
        if !self.is_open {
            self.notes.findings.push(finding(&self.objects));
        }
    }

    /// Changes one object. What fails on an uncertain object may be no mistake.
    pub fn change(&mut self, index: usize, change: impl FnOnce(&mut Object) -> Step) {
        let result = self.objects.update(index, |object| match change(object) {
            Err(finding) if !object.is_uncertain => {
                object.is_uncertain = true;
                Err(finding)
            }
            _ => Ok(()),
        });
        self.report(result.unwrap_or(Ok(())));
    }

    pub fn change_all(&mut self, mut change: impl FnMut(&mut Object) -> Step) {
        for index in self.objects.indexes() {
            self.change(index, &mut change);
        }
    }

    pub fn leave_out(&mut self, entry: Node, reason: Reason) {
        self.is_open = true;
        self.notes.left_out.push(LeftOut { location: Location::of_value(entry), reason });
    }

    pub fn note_unread(&mut self, entry: Node, unread: &Unread) {
        self.builder.reader.explain(unread, entry, &self.file, &mut self.notes);
    }

    /// The documents of the file that an entry names. Without them, the notes say why.
    pub fn load(&mut self, entry: Node) -> Option<Arc<Parsed>> {
        let reader = &self.builder.reader;
        let parsed = reader.file(self.folder(), &string(entry)).and_then(|it| reader.parsed(&it));
        parsed.inspect_err(|unread| self.note_unread(entry, unread)).ok()
    }

    /// As [`load`](Self::load), for a file of settings that must be sound.
    pub fn load_settings(&mut self, entry: Node) -> Option<Arc<Parsed>> {
        let parsed = self.load(entry)?;
        self.notes.inherit(&parsed.notes);
        if parsed.is_broken { None } else { Some(parsed) }
    }
}
