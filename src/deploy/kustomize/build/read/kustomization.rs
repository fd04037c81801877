//! A kustomization file, and what its entries lead to.
//!
//! Upstream: api/types/kustomization.go.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::Reader;
use super::entries::{Included, Unread};
use super::parsed::Parsed;
use super::settings::{is_inline, items, setting, string, string_of};
use super::shape::{Decoding, KUSTOMIZATION, Shape};
use crate::deploy::kustomize::build::notes::Notes;
use crate::deploy::kustomize::build::{FILE_NAMES, LeftOut, Reason, failure};
use crate::finding::{Finding, Location, replace_value};
use crate::source::{Span, paths};
use crate::tree::{Document, Edit, Node, NodeId, Spot};
use crate::yaml;

const GROUP: &str = "kustomize.config.k8s.io";
const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";

pub struct Kustomization {
    pub file: Arc<Path>,
    /// Without the entries that do not decode.
    document: Option<Arc<Document>>,
    pub is_component: bool,
    /// Whether some of what it says is lost.
    pub is_damaged: bool,
    /// Why the file gives no text.
    pub unread: Option<Unread>,
    pub notes: Arc<Notes>,
    /// The kustomization files that it includes in any way.
    pub children: Vec<Arc<Path>>,
    included: HashMap<NodeId, Result<Included, Unread>>,
    is_empty: bool,
}

impl Kustomization {
    fn blank(file: &Path) -> Self {
        Self {
            file: file.into(),
            document: None,
            is_component: false,
            is_damaged: true,
            unread: None,
            notes: Arc::default(),
            children: Vec::new(),
            included: HashMap::default(),
            is_empty: false,
        }
    }

    /// What a controller makes of the `written` one, or of none.
    pub fn edited(
        reader: &Reader,
        file: &Path,
        written: Option<&Self>,
        spot: Spot,
        edit: impl FnOnce(&mut Document),
    ) -> Self {
        let mut edited = Self::blank(file);
        match written.filter(|written| !written.is_empty) {
            Some(written) => {
                edited.document = written.document.clone();
                (edited.is_damaged, edited.notes) = (written.is_damaged, written.notes.clone());
            }
            None => {
                edited.document = Some(Arc::new(Document::map_at(spot)));
                edited.is_damaged = false;
            }
        }
        if let Some(document) = edited.document.as_mut().filter(|it| it.root().is_map()) {
            edit(Arc::make_mut(document));
        }
        edited.locate_entries(reader);
        edited
    }

    pub(super) fn read(reader: &Reader, file: &Path) -> Self {
        let mut kustomization = Self::blank(file);
        let mut notes = Notes::default();
        match reader.parsed(file) {
            Ok(parsed) => {
                kustomization.decode(&parsed, &mut notes);
                notes.findings.extend(rival(reader, file, &parsed));
                kustomization.locate_entries(reader);
            }
            Err(unread) => {
                let Location { source, span } = Location::of_file(&paths::relative(file));
                let whole = Document::map_at(Spot { source: &source, span });
                reader.explain(&unread, whole.root(), file, &mut notes);
                kustomization.unread = Some(unread);
            }
        }
        Self { notes: Arc::new(notes), ..kustomization }
    }

    pub fn settings(&self) -> Option<Node<'_>> {
        self.document.as_ref().map(|document| document.root())
    }

    /// What an entry of `resources`, `components` or a list of plugins leads to.
    pub fn included(&self, entry: Node) -> &Result<Included, Unread> {
        self.included.get(&entry.id()).unwrap_or(&Err(Unread::NotAFile))
    }

    fn decode(&mut self, parsed: &Parsed, notes: &mut Notes) {
        let start = Location::new(&parsed.location.source, Span::default());
        if parsed.is_broken && yaml::is_template(&start.source.text) {
            return notes.left_out.push(LeftOut { location: start, reason: Reason::Placeholder });
        }
        notes.inherit(&parsed.notes);
        if parsed.is_broken {
            return;
        }
        let Some(root) = parsed.root().filter(|root| !is_empty(*root)) else {
            self.is_empty = true;
            let help = "list something under `resources`, or write `resources: []`";
            return notes.findings.push(failure(start, "the kustomization is empty", help));
        };
        self.is_component = string_of(root, "kind") == "Component";
        notes.findings.extend(self.wrong_type(root));
        if string_of(root, "apiVersion").starts_with(FLUX_GROUP) {
            return;
        }
        let lost = undecodable(root, &mut notes.findings);
        self.is_damaged = !lost.is_empty() || !root.is_map();
        let mut document = parsed.documents[0].clone();
        if !lost.is_empty() {
            Arc::make_mut(&mut document).apply(lost);
        }
        self.document = Some(document);
    }

    fn wrong_type(&self, root: Node) -> Option<Finding> {
        if let Some(kind) = setting(root, "kind").filter(|kind| kind.as_str().is_some())
            && !matches!(&*string(kind), "Kustomization" | "Component")
        {
            let message = format!("a kustomization's kind cannot be {}", kind.show());
            return Some(failure(kind, message, "write `Kustomization` or `Component`"));
        }
        let (kind, version) = if self.is_component {
            ("component", "v1alpha1")
        } else {
            ("kustomization", "v1beta1")
        };
        let wanted = format!("{GROUP}/{version}");
        let written =
            setting(root, "apiVersion").filter(|it| it.as_str().is_some_and(|it| it != wanted))?;
        let message = format!("a {kind}'s apiVersion cannot be {}", written.show());
        if string(written).starts_with(FLUX_GROUP) {
            let help = "Kustomize takes a file of this name for its own; give Flux's object another file name";
            return Some(failure(written, message, help));
        }
        let finding = failure(written, message, format!("write `{wanted}`"));
        Some(finding.fix(replace_value(written, wanted, string(written).starts_with(GROUP))))
    }

    fn locate_entries(&mut self, reader: &Reader) {
        let (Some(document), Some(folder)) = (&self.document, self.file.parent()) else { return };
        let root = document.root();
        let bases =
            ["resources", "bases", "components"].into_iter().flat_map(|key| items(root, key));
        let plugins = ["generators", "transformers", "validators"].into_iter();
        let plugins = plugins.flat_map(|key| items(root, key)).filter(|entry| !is_inline(*entry));
        for entry in bases.chain(plugins) {
            let included = reader.locate(folder, entry);
            if let Ok(Included::Kustomization(file)) = &included {
                self.children.push(file.clone());
            }
            self.included.insert(entry.id(), included);
        }
    }
}

fn is_empty(root: Node) -> bool {
    let says_nothing = |field: Node| {
        ["apiVersion", "kind"].iter().any(|key| key.eq_ignore_ascii_case(field.key()))
            || match KUSTOMIZATION.of_field(field.key()) {
                Some(Shape::Text) if field.as_str() == Some("") => true,
                Some(_) => field.is_null(),
                None => false,
            }
    };
    root.is_map() && root.fields().all(says_nothing)
}

/// Reports what does not decode, and gives the edits that remove it, an entry at a time.
fn undecodable(root: Node, findings: &mut Vec<Finding>) -> Vec<Edit> {
    if !root.is_map() {
        KUSTOMIZATION.fits(root, Decoding::Strict, findings);
    }
    let mut lost = Vec::new();
    for field in root.fields() {
        let (shape, parts): (_, Vec<_>) = match KUSTOMIZATION.of_field(field.key()) {
            Some(Shape::List(item)) if field.is_list() => (*item, field.items().collect()),
            Some(shape) => (shape, vec![field]),
            None => {
                findings.push(KUSTOMIZATION.unknown(field));
                lost.push(Edit::Remove(field.id()));
                continue;
            }
        };
        let unfit = parts.into_iter().filter(|part| !shape.fits(*part, Decoding::Strict, findings));
        lost.extend(unfit.map(|part| Edit::Remove(part.id())));
    }
    lost
}

/// A second kustomization file in the folder.
fn rival(reader: &Reader, file: &Path, parsed: &Parsed) -> Option<Finding> {
    let mut others = FILE_NAMES.iter().filter(|name| !file.ends_with(name));
    let other = others.find(|name| reader.files.is_file(&file.with_file_name(name)))?;
    let start = Location::new(&parsed.location.source, Span::default());
    Some(failure(
        start,
        format!("the folder also has a `{other}`"),
        "keep one kustomization file in a folder",
    ))
}
