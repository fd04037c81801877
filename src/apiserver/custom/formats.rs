//! Formats of strings and numbers.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/validation/formats.go and
//! k8s.io/kube-openapi/pkg/validation/validate/formats.go.

use super::validate::Mode;
use crate::apiserver::Cluster;
use crate::finding::{Finding, Rule};
use crate::schema::{Schema, Type};
use crate::text::quoted;
use crate::tree::{Node, Value};

/// The first minor release that holds `int32` and `float` values to their range.
const NUMERIC_FORMATS_SINCE: u8 = 36;
/// The first minor release that holds a CRD's `default` to every string format.
const DEFAULTS_SINCE: u8 = 34;

pub fn check(node: Node, schema: &Schema, mode: Mode, cluster: Cluster) -> Option<Finding> {
    let too_large = |what: &str, help: &str| {
        let message = format!("{} must fit in {what}, but is {}", node.name(), node.show());
        (Finding::error(Rule::OutOfRange, node, message).help(help), NUMERIC_FORMATS_SINCE)
    };
    let (mut finding, since) = match (node.value(), schema.ty, schema.format.as_deref()?) {
        (Value::Str(text), ..) => {
            let format = schema.known_format().filter(|format| !format.accepts(text))?;
            let message =
                format!("{} must be {}, but is {}", node.name(), format.noun, node.show());
            let help = format!("write it like {}", quoted(format.example));
            let is_enforced = mode == Mode::Default && cluster.release.since(DEFAULTS_SINCE);
            let since = if is_enforced { 0 } else { format.since };
            (Finding::error(Rule::InvalidFormat, node, message).help(help), since)
        }
        (Value::Int(number), Some(Type::Integer), "int32") if i32::try_from(number).is_err() => {
            too_large("32 bits", "use a value from -2147483648 to 2147483647")
        }
        (Value::Float(number), Some(Type::Number), "float") if (number as f32).is_infinite() => {
            too_large("a 32-bit float", "use a value from -3.4e38 to 3.4e38")
        }
        _ => return None,
    };
    if since > 0 && !(cluster.release_is_explicit && cluster.release.since(since)) {
        finding.downgrade(format!("Kubernetes refuses this from 1.{since} on"));
    }
    Some(finding.constraint(schema.location_of("format"), "the schema sets the format"))
}
