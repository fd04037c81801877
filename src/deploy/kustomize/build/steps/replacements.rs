//! `replacements`.
//!
//! Upstream: api/filters/replacement/replacement.go.

use super::embedded_data;
use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::limits::{MAX_BYTES, check_depth};
use crate::deploy::kustomize::build::model::field_path::{Found, Search, lookup, steps};
use crate::deploy::kustomize::build::model::id::{Id, or};
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::model::selector::Selector;
use crate::deploy::kustomize::build::read::scalars::{
    has_quotes, is_empty, is_scalar, plain, text,
};
use crate::deploy::kustomize::build::read::settings::{
    field, integer, is_set, items, setting, string, string_of,
};
use crate::deploy::kustomize::build::read::shape::{Decoding, REPLACEMENT};
use crate::deploy::kustomize::build::{Step, failure, lacking};
use crate::finding::{Finding, Location, Rule};
use crate::text::code;
use crate::tree::{Document, Edit, New, Node, Value};
use crate::yaml;

const NAME: &str = "metadata.name";

impl Layer<'_> {
    pub fn replace_all(&mut self, settings: Node) {
        for entry in items(settings, "replacements") {
            let Some(path) = setting(entry, "path") else {
                self.replace(entry);
                continue;
            };
            if field(entry, "source").is_some() || items(entry, "targets").next().is_some() {
                let help = "give the file and the replacement an entry each";
                self.report_skipped(Err(failure(
                    path,
                    "the entry has both a `path` and a replacement",
                    help,
                )
                .into()));
                continue;
            }
            let Some(parsed) = self.load_settings(path) else {
                self.objects.doubt_all();
                continue;
            };
            let replacements: Vec<_> = match parsed.root() {
                Some(root) if root.is_list() => root.items().collect(),
                Some(root) => vec![root],
                None => {
                    self.report(Err(failure(
                        path,
                        "this file holds no replacement",
                        "write one, or remove this entry",
                    )
                    .into()));
                    continue;
                }
            };
            for replacement in replacements {
                if REPLACEMENT.fits(replacement, Decoding::Lenient, &mut self.notes.findings) {
                    self.replace(replacement);
                } else {
                    self.objects.doubt_all();
                }
            }
        }
    }

    fn replace(&mut self, replacement: Node) {
        let value = self.source_value(replacement).unwrap_or_else(|finding| {
            self.notes.findings.push(*finding);
            None
        });
        // With no value the targets are still written, as opaque, so that nothing false follows.
        let value = value.unwrap_or_else(|| {
            let mut unknown = Document::map_at(replacement.spot());
            let root = unknown.root().id();
            unknown.retype(root, Value::Str(""));
            unknown.apply(vec![Edit::MarkOpaque(root)]);
            unknown
        });
        for target in items(replacement, "targets") {
            let result = self.replace_in(target, value.root());
            self.report(result);
        }
    }

    /// `None` where it is among the unknown objects.
    fn source_value(&self, replacement: Node) -> Step<Option<Document>> {
        let has_targets = field(replacement, "targets").is_some_and(|it| {
            it.items().len() > 0 || replacement.parent().is_none_or(|list| list.key().is_empty())
        });
        if !has_targets {
            return Err(lacking(replacement, "targets", "the replacement").into());
        }
        let source = match (field(replacement, "source"), field(replacement, "sourceValue")) {
            (Some(source), None) => source,
            (None, Some(value)) => return Ok(Some(value.to_document())),
            (None, None) => return Err(lacking(replacement, "source", "the replacement").into()),
            (Some(_), Some(value)) => {
                return Err(failure(
                    Location::of_key(value),
                    "the replacement has both `source` and `sourceValue`",
                    "keep one",
                )
                .into());
            }
        };
        let wanted = Id::read(source);
        let is_it = |id: &Id| {
            wanted.gvk.selects(&id.gvk)
                && (wanted.name.is_empty() || wanted.name == id.name)
                && (wanted.namespace.is_empty() || wanted.namespace == or(&id.namespace, "default"))
        };
        let place =
            setting(source, "name").map_or_else(|| Location::of_key(source), Location::of_value);
        let object = match self
            .objects
            .find(&wanted.name, &wanted.gvk.kind, |it| it.ids().any(is_it))[..]
        {
            [index] => &self.objects[index],
            [] if self.is_open => return Ok(None),
            [] => {
                let message = format!("there is no {wanted} to take the value from");
                return Err(failure(place, message, "name an object of this kustomization").into());
            }
            [one, other, ..] => {
                let finding = failure(
                    place,
                    "the source fits more than one object",
                    "add its `kind`, `name` or `namespace`",
                );
                return Err(finding
                    .related(self.objects[one].place(), "one is here")
                    .related(self.objects[other].place(), "another is here")
                    .into());
            }
        };
        let (path, place) =
            (string_of(source, "fieldPath"), setting(source, "fieldPath").unwrap_or(source));
        let path = or(&path, NAME);
        match lookup(object.root(), &steps(path, place)?).filter(|value| !is_empty(*value)) {
            Some(value) => part(value, field(source, "options")).map(Some),
            None if object.is_uncertain => Ok(None),
            None => {
                let message = format!("{} has no value at {}", object.id, code(path));
                let help = "correct the path; write a key that has dots in brackets";
                Err(failure(place, message, help)
                    .related(object.place(), "the source is here")
                    .into())
            }
        }
    }

    fn replace_in(&mut self, target: Node, value: Node) -> Step {
        let select = Selector::read(
            field(target, "select").ok_or_else(|| lacking(target, "select", "the target"))?,
        )?;
        let rejects: Vec<_> = items(target, "reject").map(Selector::read).collect::<Step<_>>()?;
        let selected = self.objects.find(select.name.literal(), select.kind.literal(), |object| {
            object.ids().any(|id| select.takes_id(id))
                && select.takes_labels(object)
                && !rejects.iter().any(|it| it.rejects(object))
        });
        if selected.is_empty() {
            self.report_absent(|objects| select.unused("replacement", objects));
        }
        let mut paths: Vec<_> =
            items(target, "fieldPaths").map(|path| (string(path), path)).collect();
        if paths.is_empty() {
            paths.push((NAME.into(), target));
        }
        for (path, place) in paths {
            let write = Write {
                path: &path,
                steps: steps(&path, place)?,
                place,
                options: field(target, "options"),
                value,
            };
            selected.iter().for_each(|index| self.change(*index, |object| write.apply(object)));
        }
        Ok(())
    }
}

/// The part of a source that its options ask for.
fn part(value: Node, options: Option<Node>) -> Step<Document> {
    let mut document = value.to_document();
    let Some((options, delimiter)) = options.and_then(|it| Some((it, setting(it, "delimiter")?)))
    else {
        return Ok(document);
    };
    if value.is_opaque() {
        return Ok(document);
    }
    let (whole, index) = (text(value), usize::try_from(integer(options, "index")).ok());
    let part = index.and_then(|index| whole.split(&*string(delimiter)).nth(index));
    let (Some(part), true) = (part, is_scalar(value)) else {
        let finding = failure(
            field(options, "index").unwrap_or(delimiter),
            "the source has no such part",
            "correct `delimiter` or `index`, which counts from 0",
        );
        return Err(finding.related(value, "the source is here").into());
    };
    document.retype(document.root().id(), Value::Str(part));
    Ok(document)
}

/// One value on its way to one field path.
pub struct Write<'a> {
    path: &'a str,
    pub steps: Vec<String>,
    pub place: Node<'a>,
    options: Option<Node<'a>>,
    pub value: Node<'a>,
}

impl Write<'_> {
    fn apply(&self, object: &mut Object) -> Step {
        if embedded_data::replace(object, self) {
            return Ok(());
        }
        let Some(found) = self.search(object.edit(), &self.steps) else {
            let message = format!("{} has no field at {}", object.id, code(self.path));
            let help =
                "correct the path, narrow `select`, or set `options.create` to make the field";
            return Err(failure(self.place, message, help)
                .related(object.place(), "the object is here")
                .into());
        };
        let delimiter = self.options.and_then(|options| setting(options, "delimiter"));
        found.into_iter().try_for_each(|found| self.set(object.edit(), found, delimiter))
    }

    pub fn search(&self, document: &mut Document, steps: &[String]) -> Option<Vec<Found>> {
        let leaf = match self.value.value() {
            Value::Map => Value::Map,
            Value::List => Value::List,
            _ => Value::Str(""),
        };
        let creates = self.options.is_some_and(|it| is_set(it, "create")).then_some(leaf);
        let root = Found { id: document.root().id(), is_created: false };
        let mut search =
            Search { document, place: self.place, creates, found: Vec::new(), is_lost: false };
        search.run(root, steps)?;
        (search.is_lost || !search.found.is_empty()).then_some(search.found)
    }

    /// A scalar keeps its type, and takes only the text.
    pub fn set(
        &self,
        document: &mut Document,
        Found { id, is_created }: Found,
        delimiter: Option<Node>,
    ) -> Step {
        let old = document.node(id);
        if document.footprint() > MAX_BYTES {
            return Ok(());
        }
        if self.value.is_opaque() || old.is_opaque() && delimiter.is_some() {
            document.apply(vec![Edit::MarkOpaque(id)]);
            return Ok(());
        }
        if !is_scalar(old) {
            if let Some(delimiter) = delimiter {
                let message = format!("{} is {}, which has no parts", old.name(), old.type_name());
                return Err(
                    failure(delimiter, message, "remove `delimiter`, or name a string").into()
                );
            }
            check_depth(old, self.value, self.place)?;
            document.set(id, New::Copy(self.value));
            return Ok(());
        }
        let new = match delimiter {
            Some(delimiter) => self.spliced(&text(old), &string(delimiter)),
            None => text(self.value).into_owned(),
        };
        let is_whole = |text: &str| {
            !text.contains('.') && (text.starts_with("0x") || !text.contains(['e', 'E']))
        };
        let value = match (old.value(), plain(&new)) {
            (_, value) if is_created || old.is_opaque() => value,
            (Value::Str(_), _) => Value::Str(&new),
            (Value::Null, value @ Value::Null) | (Value::Bool(_), value @ Value::Bool(_)) => value,
            (Value::Int(_) | Value::Float(_), value @ (Value::Int(_) | Value::Float(_)))
                if is_whole(&new) || !is_whole(&text(old)) =>
            {
                value
            }
            _ => return Err(self.mismatch(old).into()),
        };
        // Kustomize leaves what it creates untyped, and the next merge puts that in quotes.
        let is_quoted =
            if is_created { yaml::plain_value(&new) != Value::Str(&new) } else { has_quotes(old) };
        // The source has its own type to keep, so no fix may be written there for the target's sake.
        document.set(id, New::Supplied(value, self.value.spot()));
        document.set_quotes(id, is_quoted);
        Ok(())
    }

    fn spliced(&self, old: &str, delimiter: &str) -> String {
        let (mut parts, value): (Vec<_>, _) = (old.split(delimiter).collect(), text(self.value));
        match usize::try_from(self.options.map_or(0, |options| integer(options, "index"))) {
            Err(_) => parts.insert(0, &value),
            Ok(index) if index < parts.len() => parts[index] = &value,
            Ok(_) => parts.push(&value),
        }
        parts.join(delimiter)
    }

    fn mismatch(&self, old: Node) -> Finding {
        let message =
            format!("{} is {}, and the replacement's value is not", old.name(), old.type_name());
        Finding::error(Rule::TypeMismatch, self.place, message)
            .related(old, "a field keeps the type that it has here")
            .related(self.value, "the value is here")
            .help("give the field a first value of the source's type")
    }
}
