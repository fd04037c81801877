//! The fields of a CustomResourceDefinition, and their types.

use self::Kind::{
    Any, Bool, Bytes, Int32, Int64, Items, List, Map, Metadata, Number, SchemaOrBool, Since,
    Struct, Text, Time, V1, V1beta1,
};

pub type Fields = [(&'static str, Kind)];

#[derive(Clone, Copy)]
pub enum Kind {
    Any,
    Text,
    Bool,
    Int32,
    Int64,
    Number,
    /// Base64.
    Bytes,
    Time,
    Metadata,
    Struct(&'static Fields),
    List(&'static Kind),
    Map(&'static Kind),
    /// A map of [`KEYWORDS`].
    Schema,
    SchemaOrBool,
    /// A schema or a list of them.
    Items,
    /// A field that Kubernetes 1.N added.
    Since(u8, &'static Kind),
    /// A field that only one API version has.
    V1(&'static Kind),
    V1beta1(&'static Kind),
}

const TEXTS: Kind = List(&Text);

pub const DEFINITION: Kind = Struct(&[
    ("apiVersion", Text),
    ("kind", Text),
    ("metadata", Metadata),
    ("spec", SPEC),
    ("status", STATUS),
]);

const SPEC: Kind = Struct(&[
    ("group", Text),
    ("names", NAMES),
    ("scope", Text),
    ("versions", List(&VERSION)),
    ("conversion", CONVERSION),
    ("preserveUnknownFields", Bool),
    ("version", V1beta1(&Text)),
    ("validation", V1beta1(&VALIDATION)),
    ("subresources", V1beta1(&SUBRESOURCES)),
    ("additionalPrinterColumns", V1beta1(&COLUMNS)),
]);

const NAMES: Kind = Struct(&[
    ("plural", Text),
    ("singular", Text),
    ("shortNames", TEXTS),
    ("kind", Text),
    ("listKind", Text),
    ("categories", TEXTS),
]);

const VERSION: Kind = Struct(&[
    ("name", Text),
    ("served", Bool),
    ("storage", Bool),
    ("deprecated", Bool),
    ("deprecationWarning", Text),
    ("schema", VALIDATION),
    ("subresources", SUBRESOURCES),
    ("additionalPrinterColumns", COLUMNS),
    ("selectableFields", Since(30, &List(&Struct(&[("jsonPath", Text)])))),
]);

const VALIDATION: Kind = Struct(&[("openAPIV3Schema", Kind::Schema)]);

const SUBRESOURCES: Kind = Struct(&[("status", Struct(&[])), ("scale", SCALE)]);

const SCALE: Kind = Struct(&[
    ("specReplicasPath", Text),
    ("statusReplicasPath", Text),
    ("labelSelectorPath", Text),
]);

const COLUMNS: Kind = List(&Struct(&[
    ("name", Text),
    ("type", Text),
    ("format", Text),
    ("description", Text),
    ("priority", Int32),
    ("jsonPath", V1(&Text)),
    ("JSONPath", V1beta1(&Text)),
]));

const CONVERSION: Kind = Struct(&[
    ("strategy", Text),
    ("webhook", V1(&Struct(&[("clientConfig", CLIENT), ("conversionReviewVersions", TEXTS)]))),
    ("webhookClientConfig", V1beta1(&CLIENT)),
    ("conversionReviewVersions", V1beta1(&TEXTS)),
]);

const CLIENT: Kind = Struct(&[
    ("url", Text),
    ("service", Struct(&[("namespace", Text), ("name", Text), ("path", Text), ("port", Int32)])),
    ("caBundle", Bytes),
]);

const STATUS: Kind = Struct(&[
    ("conditions", List(&CONDITION)),
    ("acceptedNames", NAMES),
    ("storedVersions", TEXTS),
    ("observedGeneration", Since(35, &Int64)),
]);

const CONDITION: Kind = Struct(&[
    ("type", Text),
    ("status", Text),
    ("lastTransitionTime", Time),
    ("reason", Text),
    ("message", Text),
    ("observedGeneration", Since(35, &Int64)),
]);

/// The commonest come first, since the list is searched.
pub const KEYWORDS: &Fields = &[
    ("type", Text),
    ("description", Text),
    ("properties", Map(&Kind::Schema)),
    ("required", TEXTS),
    ("items", Items),
    ("format", Text),
    ("additionalProperties", SchemaOrBool),
    ("enum", List(&Any)),
    ("default", Any),
    ("pattern", Text),
    ("nullable", Bool),
    ("minimum", Number),
    ("maximum", Number),
    ("exclusiveMinimum", Bool),
    ("exclusiveMaximum", Bool),
    ("multipleOf", Number),
    ("minLength", Int64),
    ("maxLength", Int64),
    ("minItems", Int64),
    ("maxItems", Int64),
    ("minProperties", Int64),
    ("maxProperties", Int64),
    ("allOf", List(&Kind::Schema)),
    ("anyOf", List(&Kind::Schema)),
    ("oneOf", List(&Kind::Schema)),
    ("not", Kind::Schema),
    ("x-kubernetes-validations", Since(23, &List(&RULE))),
    ("x-kubernetes-preserve-unknown-fields", Bool),
    ("x-kubernetes-embedded-resource", Bool),
    ("x-kubernetes-int-or-string", Bool),
    ("x-kubernetes-list-type", Text),
    ("x-kubernetes-list-map-keys", TEXTS),
    ("x-kubernetes-map-type", Text),
    ("title", Text),
    ("example", Any),
    ("externalDocs", Struct(&[("description", Text), ("url", Text)])),
    ("uniqueItems", Bool),
    ("id", Text),
    ("$schema", Text),
    ("$ref", Text),
    ("patternProperties", Map(&Any)),
    ("dependencies", Map(&Any)),
    ("definitions", Map(&Any)),
    ("additionalItems", Any),
];

const RULE: Kind = Struct(&[
    ("rule", Text),
    ("message", Text),
    ("messageExpression", Since(27, &Text)),
    ("reason", Since(28, &Text)),
    ("fieldPath", Since(28, &Text)),
    ("optionalOldSelf", Since(28, &Bool)),
]);
