//! Keys that people carry over from a similar field or an older API, which no spelling explains.

use crate::finding::{Finding, Findings, Place, Rule};
use crate::schema::Schema;
use crate::text::{code, listed};
use crate::tree::{Edit, Node};

/// A larger map was not typed by hand, and searching it for each of its keys is quadratic.
const EXPLAINED_KEYS: usize = 64;

/// What is written, and the key of the same map that it stands for.
const OTHER_NAMES: [(&str, &str); 18] = [
    ("backend", "defaultBackend"),
    ("cmd", "command"),
    ("configMapName", "name"),
    ("configMapRef", "configMapKeyRef"),
    ("containerPort", "targetPort"),
    ("entrypoint", "command"),
    ("environment", "env"),
    ("from", "to"),
    ("name", "claimName"),
    ("name", "secretName"),
    ("path", "mountPath"),
    ("port", "containerPort"),
    ("reclaimPolicy", "persistentVolumeReclaimPolicy"),
    ("secretName", "name"),
    ("secretRef", "secretKeyRef"),
    ("strategy", "updateStrategy"),
    ("to", "from"),
    ("updateStrategy", "strategy"),
];

/// Keys that make one mistake together.
struct Confusion {
    keys: Keys,
    /// A field of the map, by which the map is recognised.
    beside: &'static str,
    /// Whether the keys were written in place of that field, which is then not missing.
    replaces: bool,
    help: &'static str,
}

enum Keys {
    OneOf(&'static [&'static str]),
    /// Any key that holds a single value.
    Labels,
}

const CONFUSIONS: [Confusion; 10] = [
    Confusion {
        keys: Keys::OneOf(&["spec"]),
        beside: "metadata",
        replaces: false,
        help: "this kind has no `spec`: its fields stand at the top, beside `metadata`",
    },
    Confusion {
        keys: Keys::OneOf(&["template"]),
        beside: "jobTemplate",
        replaces: true,
        help: "a CronJob has its pod template in `jobTemplate.spec.template`",
    },
    Confusion {
        keys: Keys::OneOf(&["command"]),
        beside: "exec",
        replaces: true,
        help: "the command of a probe or a hook belongs one level down, in `exec`",
    },
    Confusion {
        keys: Keys::Labels,
        beside: "matchLabels",
        replaces: true,
        help: "this selector takes its labels one level down, in `matchLabels`",
    },
    Confusion {
        keys: Keys::OneOf(&["cpu", "memory", "storage", "ephemeral-storage"]),
        beside: "requests",
        replaces: true,
        help: "amounts belong one level down, in `requests` or `limits`",
    },
    Confusion {
        keys: Keys::OneOf(&["serviceName", "servicePort"]),
        beside: "service",
        replaces: true,
        help: "that is the form of the beta API; write `service: {name: NAME, port: {number: PORT}}`",
    },
    Confusion {
        keys: Keys::OneOf(&["targetAverageUtilization", "targetAverageValue", "targetValue"]),
        beside: "target",
        replaces: true,
        help: "that is the form of `autoscaling/v2beta1`; write `target`, as in \
               `target: {type: Utilization, averageUtilization: 80}`",
    },
    Confusion {
        keys: Keys::OneOf(&["targetCPUUtilizationPercentage"]),
        beside: "metrics",
        replaces: true,
        help: "that is a field of `autoscaling/v1`; here, add a `Resource` item to `metrics`",
    },
    Confusion {
        keys: Keys::OneOf(&["fsGroup", "fsGroupChangePolicy", "supplementalGroups", "sysctls"]),
        beside: "capabilities",
        replaces: false,
        help: "this belongs in the pod's `securityContext`, beside `containers`",
    },
    Confusion {
        keys: Keys::OneOf(&[
            "allowPrivilegeEscalation",
            "capabilities",
            "privileged",
            "procMount",
            "readOnlyRootFilesystem",
        ]),
        beside: "sysctls",
        replaces: false,
        help: "this belongs in the `securityContext` of each container",
    },
];

/// Reports an unknown key if it is a known confusion, and says whether it was.
pub fn report(
    field: Node,
    schema: &Schema,
    edits: &mut Vec<Edit>,
    findings: &mut Findings,
) -> bool {
    let Some(map) = field.parent().filter(|map| map.children().len() <= EXPLAINED_KEYS) else {
        return false;
    };
    let declares = |key: &str| schema.properties.get(key).is_some();
    let is_meant = |meant: &str| declares(meant) && map.get(meant).is_none();
    let mut others = OTHER_NAMES.iter().filter(|(written, _)| *written == field.key());
    if let Some((_, meant)) = others.find(|(_, meant)| is_meant(meant)) {
        edits.extend([Edit::Rename(field.id(), (*meant).into()), Edit::MarkOpaque(field.id())]);
        findings.push(unknown(field, &[field]).help(format!("did you mean {}?", code(meant))));
        return true;
    }
    let fits = |Confusion { keys, beside, replaces, .. }: &&Confusion| {
        keys.have(field) && if *replaces { is_meant(beside) } else { declares(beside) }
    };
    let Some(confusion) = CONFUSIONS.iter().find(fits) else { return false };
    let all: Vec<_> = map
        .fields()
        .filter(|other| !declares(other.key()) && confusion.keys.have(*other))
        .collect();
    edits.push(Edit::Remove(field.id()));
    if all.first().is_some_and(|first| first.id() == field.id()) {
        if confusion.replaces {
            edits.push(Edit::InsertOpaque(map.id(), confusion.beside.into()));
        } else {
            // What is written one level too deep is not also missing.
            let inner = field.fields().filter(|inner| is_meant(inner.key()));
            edits.extend(inner.map(|inner| Edit::InsertOpaque(map.id(), inner.key().into())));
        }
        findings.push(unknown(field, &all).help(confusion.help));
    }
    true
}

impl Keys {
    fn have(&self, field: Node) -> bool {
        match self {
            Self::OneOf(keys) => keys.contains(&field.key()),
            // The parts of an expression that lacks its list are no labels.
            Self::Labels => {
                let is_scalar = !(field.is_map() || field.is_list() || field.is_null());
                let is_part = ["key", "operator", "topologyKey"].contains(&field.key())
                    || field.key().to_lowercase().starts_with("match");
                is_scalar && !is_part
            }
        }
    }
}

fn unknown(first: Node, all: &[Node]) -> Finding {
    let keys = listed(all.iter().map(|field| code(field.key())), "and");
    let plural = if all.len() > 1 { "s" } else { "" };
    let within = first.parent().map(Node::name).unwrap_or_default();
    let message = format!("unknown field{plural} {keys} in {within}");
    Finding::error(Rule::UnknownField, Place::key(first), message)
}
