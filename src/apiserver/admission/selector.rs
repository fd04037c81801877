//! Label selectors, over labels that may be only partly known.
//!
//! Upstream: k8s.io/apimachinery/pkg/apis/meta/v1/helpers.go (LabelSelectorAsSelector).

use crate::finding::Gap;
use crate::object::Field;
use crate::tree::Node;

pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Whether something holds, or what it takes to know.
pub type Known = Result<bool, Gap>;

/// One `false` decides, whatever is unknown of the others.
pub fn all(tests: impl IntoIterator<Item = Known>) -> Known {
    let mut known = Ok(true);
    for test in tests {
        match test {
            Ok(false) => return test,
            Ok(true) => {}
            Err(_) => known = known.and(test),
        }
    }
    known
}

pub fn any(tests: impl IntoIterator<Item = Known>) -> Known {
    not(all(tests.into_iter().map(not)))
}

pub fn not(test: Known) -> Known {
    test.map(|holds| !holds)
}

/// An empty one selects everything.
#[derive(Default)]
pub struct Selector(Vec<Requirement>);

struct Requirement {
    key: String,
    /// `None` asks only whether the label is there.
    values: Option<Vec<String>>,
    is_negated: bool,
    is_opaque: bool,
}

impl Selector {
    pub fn read(selector: Field) -> Self {
        let mut requirements = Vec::new();
        for (key, value) in selector.get("matchLabels").entries() {
            let (key, values) = (key.into(), Some(vec![value.str().into()]));
            requirements.push(Requirement {
                key,
                values,
                is_negated: false,
                is_opaque: value.is_unknown(),
            });
        }
        for expression in selector.get("matchExpressions").items() {
            let operator = expression.get("operator").str();
            let values = expression.get("values").items().map(|value| value.str().into());
            requirements.push(Requirement {
                key: expression.get("key").str().into(),
                values: matches!(operator, "In" | "NotIn").then(|| values.collect()),
                is_negated: matches!(operator, "NotIn" | "DoesNotExist"),
                is_opaque: expression.is_unknown(),
            });
        }
        Self(requirements)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn selects_unlabelled(&self) -> bool {
        self.0.iter().all(|requirement| requirement.is_negated)
    }

    pub fn selects(&self, object: Node) -> Known {
        self.selects_by(object, &|wanted, found| wanted == found)
    }

    /// `fits` compares a key or a value of the selector with one of the object.
    pub fn selects_by(&self, object: Node, fits: &dyn Fn(&str, &str) -> bool) -> Known {
        all(self.0.iter().map(|requirement| {
            let holds = requirement.is_met(object, fits);
            if requirement.is_negated { not(holds) } else { holds }
        }))
    }
}

impl Requirement {
    fn is_met(&self, object: Node, fits: &dyn Fn(&str, &str) -> bool) -> Known {
        let Some(labels) = object.at(&["metadata", "labels"]) else { return Ok(false) };
        let Some(label) = labels.fields().find(|label| fits(&self.key, label.key())) else {
            // Only a Namespace that stands in for an unknown one has labels that are written nowhere.
            let gap =
                if labels.span().is_empty() { Gap::NamespaceLabels } else { Gap::Placeholder };
            return if labels.is_opaque() { Err(gap) } else { Ok(false) };
        };
        match &self.values {
            None => Ok(true),
            Some(_) if self.is_opaque || label.is_opaque() => Err(Gap::Placeholder),
            Some(values) => {
                Ok(values.iter().any(|value| fits(value, label.as_str().unwrap_or_default())))
            }
        }
    }
}
