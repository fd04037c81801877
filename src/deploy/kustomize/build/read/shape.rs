//! The fields of Kustomize's own files, and their types.
//!
//! Upstream: api/types/kustomization.go, and the types beside it.

use self::Shape::{Any, Boolean, Fields, Integer, List, Pairs, Text};
use super::scalars::is_scalar;
use crate::finding::{Finding, Place, Rule, rename, rewrite};
use crate::text::{code, listed, nearest};
use crate::tree::{Node, Style, Value};
use crate::yaml;

type Field = (&'static str, Shape);

#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    Text,
    Boolean,
    Integer,
    /// A map of strings.
    Pairs,
    List(&'static Shape),
    /// Several groups, as Go embeds structs.
    Fields(&'static [&'static [Field]]),
}

/// A kustomization is decoded strictly. In a plugin's settings an unknown key is passed over, and
/// any scalar serves as a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decoding {
    Strict,
    Lenient,
}

const TEXTS: Shape = List(&Text);
const GVK: &[Field] = &[("group", Text), ("version", Text), ("kind", Text)];
const NAME: &[Field] = &[("name", Text), ("namespace", Text)];
const SELECTOR: Shape =
    Fields(&[GVK, NAME, &[("labelSelector", Text), ("annotationSelector", Text)]]);
const FIELD_SPECS: Shape = List(&Fields(&[GVK, &[("path", Text), ("create", Boolean)]]));
const PATCH: &[Field] = &[
    ("path", Text),
    ("patch", Text),
    ("target", SELECTOR),
    ("options", Fields(&[&[("allowNameChange", Boolean), ("allowKindChange", Boolean)]])),
];
const IMAGE: Shape = Fields(&[&[
    ("name", Text),
    ("newName", Text),
    ("newTag", Text),
    ("tagSuffix", Text),
    ("digest", Text),
]]);
const REPLICA: Shape = Fields(&[&[("name", Text), ("count", Integer)]]);
const FIELD_OPTIONS: Shape =
    Fields(&[&[("delimiter", Text), ("index", Integer), ("encoding", Text), ("create", Boolean)]]);
const TARGET: Shape = Fields(&[&[
    ("select", SELECTOR),
    ("reject", List(&SELECTOR)),
    ("fieldPaths", TEXTS),
    ("options", FIELD_OPTIONS),
]]);
pub const REPLACEMENT: Shape = Fields(&[&[
    ("path", Text),
    ("source", Fields(&[GVK, NAME, &[("fieldPath", Text), ("options", FIELD_OPTIONS)]])),
    ("sourceValue", Text),
    ("targets", List(&TARGET)),
]]);
const GENERATOR_OPTIONS: Shape = Fields(&[&[
    ("labels", Pairs),
    ("annotations", Pairs),
    ("disableNameSuffixHash", Boolean),
    ("immutable", Boolean),
]]);
const GENERATOR: &[Field] = &[
    ("behavior", Text),
    ("literals", TEXTS),
    ("files", TEXTS),
    ("envs", TEXTS),
    ("env", Text),
    ("options", GENERATOR_OPTIONS),
];
const LABELS: Shape = Fields(&[&[
    ("pairs", Pairs),
    ("includeSelectors", Boolean),
    ("includeTemplates", Boolean),
    ("fields", FIELD_SPECS),
]]);
const VAR: Shape = Fields(&[&[
    ("name", Text),
    ("objref", Fields(&[GVK, NAME, &[("apiVersion", Text)]])),
    ("fieldref", Fields(&[&[("fieldPath", Text)]])),
]]);
const SORT_OPTIONS: Shape = Fields(&[&[
    ("order", Text),
    ("legacySortOptions", Fields(&[&[("orderFirst", TEXTS), ("orderLast", TEXTS)]])),
]]);
const CHART: Shape = Fields(&[
    NAME,
    &[
        ("version", Text),
        ("repo", Text),
        ("releaseName", Text),
        ("additionalValuesFiles", TEXTS),
        ("valuesFile", Text),
        ("valuesInline", Any),
        ("valuesMerge", Text),
        ("includeCRDs", Boolean),
        ("skipHooks", Boolean),
        ("apiVersions", TEXTS),
        ("kubeVersion", Text),
        ("nameTemplate", Text),
        ("skipTests", Boolean),
        ("debug", Boolean),
        ("devel", Boolean),
    ],
]);

pub const KUSTOMIZATION: Shape = Fields(&[&[
    ("apiVersion", Text),
    ("bases", TEXTS),
    ("buildMetadata", TEXTS),
    ("commonAnnotations", Pairs),
    ("commonLabels", Pairs),
    ("components", TEXTS),
    ("configMapGenerator", List(&Fields(&[NAME, GENERATOR]))),
    ("configurations", TEXTS),
    ("crds", TEXTS),
    ("generatorOptions", GENERATOR_OPTIONS),
    ("generators", TEXTS),
    ("helmChartInflationGenerator", List(&Any)),
    ("helmCharts", List(&CHART)),
    ("helmGlobals", Fields(&[&[("chartHome", Text), ("configHome", Text)]])),
    ("imageTags", List(&IMAGE)),
    ("images", List(&IMAGE)),
    ("kind", Text),
    ("labels", List(&LABELS)),
    ("metadata", Fields(&[NAME, &[("labels", Pairs), ("annotations", Pairs)]])),
    ("namePrefix", Text),
    ("nameSuffix", Text),
    ("namespace", Text),
    ("openapi", Pairs),
    ("patches", List(&Fields(&[PATCH]))),
    ("patchesJson6902", List(&Fields(&[PATCH]))),
    ("patchesStrategicMerge", TEXTS),
    ("replacements", List(&REPLACEMENT)),
    ("replicas", List(&REPLICA)),
    ("resources", TEXTS),
    ("secretGenerator", List(&Fields(&[NAME, GENERATOR, &[("type", Text)]]))),
    ("sortOptions", SORT_OPTIONS),
    ("transformers", TEXTS),
    ("validators", TEXTS),
    ("vars", List(&VAR)),
]]);

pub const CONFIGURATION: Shape = Fields(&[&[
    ("commonAnnotations", FIELD_SPECS),
    ("commonLabels", FIELD_SPECS),
    ("images", FIELD_SPECS),
    ("labels", FIELD_SPECS),
    ("namePrefix", FIELD_SPECS),
    ("nameReference", List(&Fields(&[GVK, &[("fieldSpecs", FIELD_SPECS)]]))),
    ("nameSuffix", FIELD_SPECS),
    ("namespace", FIELD_SPECS),
    ("replicas", FIELD_SPECS),
    ("templateLabels", FIELD_SPECS),
    ("varReference", FIELD_SPECS),
]]);

/// The fields of all built-in plugins. No two give one key different types.
pub const PLUGIN: Shape = Fields(&[
    PATCH,
    NAME,
    &[
        ("annotations", Pairs),
        ("envs", TEXTS),
        ("fieldSpecs", FIELD_SPECS),
        ("files", TEXTS),
        ("imageTag", IMAGE),
        ("jsonOp", Text),
        ("labels", Pairs),
        ("literals", TEXTS),
        ("paths", TEXTS),
        ("prefix", Text),
        ("replacements", List(&REPLACEMENT)),
        ("replica", REPLICA),
        ("suffix", Text),
        ("unsetOnly", Boolean),
    ],
]);

impl Shape {
    /// Says whether the value fits.
    pub fn fits(self, node: Node, decoding: Decoding, findings: &mut Vec<Finding>) -> bool {
        let known = findings.len();
        self.check(node, decoding, findings);
        findings.len() == known
    }

    fn check(self, node: Node, decoding: Decoding, findings: &mut Vec<Finding>) {
        match (self, node.value()) {
            (Any, _) | (_, Value::Null) => {}
            (Text, Value::Str(_)) | (Boolean, Value::Bool(_)) | (Integer, Value::Int(_)) => {}
            (Text, _) if decoding == Decoding::Lenient && is_scalar(node) => {}
            (Pairs, Value::Map) => node.fields().for_each(|it| Text.check(it, decoding, findings)),
            (List(item), Value::List) => {
                node.items().for_each(|it| item.check(it, decoding, findings))
            }
            (Fields(_), Value::Map) => {
                for field in node.fields() {
                    match self.of_field(field.key()) {
                        Some(shape) => shape.check(field, decoding, findings),
                        None if decoding == Decoding::Strict => findings.push(self.unknown(field)),
                        None => {}
                    }
                }
            }
            _ => findings.push(self.mismatch(node)),
        }
    }

    pub(super) fn fields(self) -> impl Iterator<Item = &'static Field> {
        let groups = if let Fields(groups) = self { groups } else { &[] };
        groups.iter().flat_map(|group| group.iter())
    }

    pub fn of_field(self, key: &str) -> Option<Self> {
        self.fields().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, shape)| *shape)
    }

    pub fn unknown(self, field: Node) -> Finding {
        let names = || self.fields().map(|(name, _)| *name);
        let message = format!("unknown field {}", code(field.key()));
        let finding = Finding::error(Rule::UnknownField, Place::key(field), message);
        let Some(nearest) = nearest(field.key(), names()) else {
            return finding.help(match names().count() {
                ..=10 => format!("Kustomize takes only {} here", listed(names().map(code), "and")),
                _ => "remove it; Kustomize refuses a field that it does not know".into(),
            });
        };
        let is_free = field.parent().is_some_and(|map| map.get(nearest.word).is_none());
        finding.help(format!("did you mean `{}`?", nearest.word)).fix(rename(
            field,
            nearest.word,
            nearest.is_only && is_free,
        ))
    }

    fn mismatch(self, node: Node) -> Finding {
        let wanted = match self {
            Any | Text => "a string",
            Boolean => "a boolean",
            Integer => "an integer",
            List(_) => "a list",
            Pairs | Fields(_) => "a map",
        };
        let message = format!("{} must be {wanted}, but is {}", node.name(), node.type_name());
        let finding = Finding::error(Rule::TypeMismatch, node, message);
        match (self, node.as_str().map(yaml::plain_value)) {
            (Text, _) if is_scalar(node) && node.style() == Style::Plain => finding
                .help("put it in quotes")
                .fix(rewrite(node, format!("\"{}\"", node.raw()), true)),
            (Text, _) if node.is_map() => finding.help("if it is one string, put it in quotes"),
            (Boolean, Some(Value::Bool(_))) | (Integer, Some(Value::Int(_))) => {
                let text = node.as_str().unwrap_or_default();
                finding.help("remove the quotes").fix(rewrite(node, text.into(), true))
            }
            (List(_), _) => finding.help("start each item with `- `"),
            (Fields(_), Some(_)) if self.of_field("path").is_some() => {
                finding.help("to name a file, write `path:` before it")
            }
            _ => finding.help(format!("write {wanted} here")),
        }
    }
}
