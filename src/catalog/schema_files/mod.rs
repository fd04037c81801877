//! What `--schemas` names: OpenAPI dumps, and JSON Schemas in kubeconform's layouts.

mod template;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use template::Template;

use super::embedded::{is_builtin_group, is_embedded};
use crate::finding::Finding;
use crate::object::Release;
use crate::schema::json_schema::{self, Dialect, Files};
use crate::schema::openapi::{KindId, OpenApi};
use crate::schema::{KindSchema, Origin};
use crate::source::Disk;
use crate::tree::{Document, Node};

/// Enough for `apis/GROUP/VERSION.json` below a folder or two.
const DUMP_DEPTH: usize = 5;
const DUMP_HINT: &str = "make one with `kubectl get --raw /openapi/v2 > openapi.json`";

type Found = Option<Result<Arc<KindSchema>, Box<Finding>>>;

/// The default has no schemas.
#[derive(Default)]
pub struct SchemaFiles {
    /// In the order given. The first that has a kind wins.
    places: Vec<Place>,
    files: Files,
    found: RwLock<foldhash::HashMap<KindId, Arc<OnceLock<Found>>>>,
}

enum Place {
    OpenApi(OpenApi),
    Template(Template, Release),
    /// A JSON Schema that is named by itself.
    Single(Arc<Document>),
}

impl SchemaFiles {
    /// Reads the OpenAPI dumps. A JSON Schema in a folder is read when an object needs it.
    pub fn open(locations: &[String], release: Release, disk: &Disk) -> Result<Self, String> {
        let mut dumps = Self { files: Files::new(disk.clone()), ..Self::default() };
        for location in locations {
            dumps
                .add(location, release)
                .map_err(|reason| format!("--schemas {location}: {reason}"))?;
        }
        Ok(dumps)
    }

    fn add(&mut self, location: &str, release: Release) -> Result<(), String> {
        let path = Path::new(location);
        let templates = if location.contains("://") {
            return Err("crdlint stays offline; download the schemas, and pass their folder".into());
        } else if location == "default" && !path.exists() {
            // kubeconform's name for the built-in kinds, which are embedded.
            return Ok(());
        } else if let Some((fixed, _)) = location.split_once("{{") {
            let folder = fixed.rsplit_once('/').map_or(".", |(folder, _)| folder);
            std::fs::metadata(format!("{folder}/"))
                .map_err(|error| format!("{folder}: {error}"))?;
            if location.ends_with("json") {
                vec![Template::parse(location)?]
            } else {
                Template::below(location)?
            }
        } else if std::fs::metadata(path).map_err(|error| error.to_string())?.is_dir() {
            self.add_dumps_below(path)?;
            Template::below(location)?
        } else {
            return self.add_file(path);
        };
        self.places
            .extend(templates.into_iter().map(|template| Place::Template(template, release)));
        Ok(())
    }

    fn add_file(&mut self, path: &Path) -> Result<(), String> {
        let document = self.load(path)?;
        let root = document.root();
        let place = match OpenApi::index(document.clone()) {
            Some(dump) if dump.is_empty() => {
                return Err(format!(
                    "this OpenAPI document defines no Kubernetes kind; {DUMP_HINT}"
                ));
            }
            Some(dump) => Place::OpenApi(dump),
            None if root.get("paths").is_some() => {
                return Err("this is only the index of /openapi/v3; save the documents that it lists in a folder, and pass that".into());
            }
            None if root.get("apiVersion").is_some() => {
                return Err("this is a Kubernetes object; CRDs go to --crds".into());
            }
            None if ["properties", "$ref", "type", "allOf", "anyOf", "oneOf"]
                .iter()
                .any(|key| root.get(key).is_some()) =>
            {
                Place::Single(document)
            }
            None => {
                return Err(format!(
                    "this is neither a JSON Schema nor an OpenAPI dump; {DUMP_HINT}"
                ));
            }
        };
        self.places.push(place);
        Ok(())
    }

    fn add_dumps_below(&mut self, folder: &Path) -> Result<(), String> {
        let mut dumps = Vec::new();
        for path in files_below(folder)?.into_iter().filter(|path| may_be_dump(path)) {
            dumps.extend(OpenApi::index(self.load(&path)?));
        }
        // Version 3 keeps the defaults and `nullable` that version 2 loses.
        dumps.sort_by_key(OpenApi::is_v2);
        self.places.extend(dumps.into_iter().map(Place::OpenApi));
        Ok(())
    }

    fn load(&self, path: &Path) -> Result<Arc<Document>, String> {
        let loaded =
            self.files.load(path).ok_or_else(|| format!("{} is not a file", path.display()))?;
        loaded.map_err(|finding| format!("{}: {}", path.display(), finding.concealed().message))
    }

    /// The schema of a kind, or the `unusable-schema` finding that says why it cannot be used.
    pub fn find(&self, group: &str, version: &str, kind: &str) -> Found {
        if self.places.is_empty() {
            return None;
        }
        let id = KindId { group: group.into(), version: version.into(), kind: kind.into() };
        let known = self.found.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned();
        let slot = known.unwrap_or_else(|| {
            self.found
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(id.clone())
                .or_default()
                .clone()
        });
        let search = || self.places.iter().find_map(|place| self.read(place, &id));
        slot.get_or_init(|| search().map(|found| found.map(Arc::new))).clone()
    }

    fn read(&self, place: &Place, id: &KindId) -> Option<Result<KindSchema, Box<Finding>>> {
        match place {
            Place::OpenApi(dump) => dump.read(id, is_builtin_group(&id.group), &self.files),
            // A JSON Schema tells less of a Go type than the table does, and may be of any release.
            _ if is_embedded(&id.group, &id.version, &id.kind) => None,
            Place::Template(template, release) => {
                template.paths(id, *release).iter().find_map(|path| {
                    match self.files.load(path)? {
                        Ok(document) if describes(document.root(), id) == Some(false) => None,
                        Ok(document) => Some(self.read_json_schema(document.root(), id)),
                        Err(finding) => Some(Err(finding)),
                    }
                })
            }
            Place::Single(document) => {
                let root = document.root();
                let is_meant =
                    describes(root, id).unwrap_or_else(|| is_named_for(&root.source().path, id));
                is_meant.then(|| self.read_json_schema(root, id))
            }
        }
    }

    fn read_json_schema(&self, root: Node, id: &KindId) -> Result<KindSchema, Box<Finding>> {
        if is_builtin_group(&id.group) {
            return Ok(
                id.with_root(json_schema::read(root, Dialect::Go, &self.files)?, Origin::BuiltIn)
            );
        }
        let (schema, whole) = json_schema::read_whole(root, &self.files)?;
        Ok(KindSchema { whole, ..id.with_root(schema, Origin::JsonSchema) })
    }
}

/// Whether a schema is about this kind, where it says. A file's name may leave out the group.
fn describes(schema: Node, id: &KindId) -> Option<bool> {
    let declared: Vec<_> = KindId::declared_by(schema).collect();
    if !declared.is_empty() {
        return Some(declared.contains(id));
    }
    let allows = |key: &str, value: &str| {
        let field = schema.at(&["properties", key])?;
        let allowed = field.get("enum").or(field.get("const"))?;
        Some(allowed.items().chain([allowed]).any(|allowed| allowed.as_str() == Some(value)))
    };
    let api_version = format!("{}/{}", id.group, id.version);
    match allows("apiVersion", api_version.trim_start_matches('/')) {
        Some(false) => Some(false),
        _ => allows("kind", &id.kind),
    }
}

/// `widget_v1.json` is for that version of Widget. `schema.json` is for any custom kind.
fn is_named_for(path: &Path, id: &KindId) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> = stem.split(['_', '-', '.']).collect();
    let is_version = |word: &&&str| {
        word.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let has_other_version =
        words.iter().find(is_version).is_some_and(|version| *version != id.version);
    !is_builtin_group(&id.group)
        && (stem == "schema" || words.contains(&&*id.kind.to_lowercase()) && !has_other_version)
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>, String> {
    // A copy of kubeconform's built-in schemas has a thousand files for each of hundreds of releases.
    let is_release_folder = |name: &str| {
        name.contains("-standalone") || name.ends_with("-local") || name.ends_with("-local-strict")
    };
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .hidden(true)
        .max_depth(Some(DUMP_DEPTH))
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| !is_release_folder(&entry.file_name().to_string_lossy()))
        .build();
    walk.map(|entry| entry.map(ignore::DirEntry::into_path).map_err(|error| error.to_string()))
        .collect()
}

/// Judges by the first key, so that a folder of JSON Schemas is not parsed.
fn may_be_dump(path: &Path) -> bool {
    const FIRST_KEYS: [&str; 6] =
        ["swagger", "openapi", "components", "definitions", "info", "paths"];
    let mut head = Vec::new();
    let is_read = path.is_file()
        && !path.ends_with("_definitions.json")
        && File::open(path).and_then(|file| file.take(64).read_to_end(&mut head)).is_ok();
    let head = String::from_utf8_lossy(&head);
    let first_key =
        head.split_once(':').map(|(key, _)| key.trim_matches(|c: char| !c.is_ascii_alphabetic()));
    is_read && first_key.is_some_and(|key| FIRST_KEYS.contains(&key))
}

#[cfg(test)]
mod tests;
