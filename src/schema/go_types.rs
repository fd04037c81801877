//! Schemas for the Go types that Kubernetes' own APIs are made of.
//!
//! Upstream: k8s.io/apimachinery/pkg/util/intstr/intstr.go, and pkg/apis/meta/v1/time.go and
//! micro_time.go there.

use super::{Schema, Type};

/// The `format` of a Go `resource.Quantity`.
pub const QUANTITY: &str = "quantity";
/// The `format` of a time with exactly six digits after the second.
pub const MICRO_TIME: &str = "date-time-micro";

/// The schema of a value with no declared fields, by its name in the embedded table.
pub fn scalar(shape: &str) -> Option<Schema> {
    let blank = Schema::default();
    let (ty, format) = match shape {
        "string" => (Type::String, None),
        "boolean" => (Type::Boolean, None),
        "number" => (Type::Number, None),
        "int32" | "int64" => (Type::Integer, Some(shape)),
        "bytes" => (Type::String, Some("byte")),
        "time" => (Type::String, Some("date-time")),
        "micro-time" => (Type::String, Some(MICRO_TIME)),
        "quantity" => {
            return Some(Schema { format: Some(QUANTITY.into()), is_quantity: true, ..blank });
        }
        "int-or-string" => return Some(Schema { int_or_string: true, ..blank }),
        "any" => return Some(Schema { preserves_unknown_fields: true, ..blank }),
        _ => return None,
    };
    Some(Schema { ty: Some(ty), format: format.map(Box::from), ..blank })
}

/// The schema of a type that decodes itself, by its name in OpenAPI, which misdescribes it.
pub fn self_decoding(definition: &str) -> Option<Schema> {
    scalar(match definition.strip_prefix("io.k8s.apimachinery.pkg.")? {
        "api.resource.Quantity" => "quantity",
        "util.intstr.IntOrString" => "int-or-string",
        "apis.meta.v1.Time" => "time",
        "apis.meta.v1.MicroTime" => "micro-time",
        "runtime.RawExtension" | "apis.meta.v1.FieldsV1" => "any",
        _ => return None,
    })
}
