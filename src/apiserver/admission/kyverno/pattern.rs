//! A `pattern`: a piece of YAML that the object has to fit, with anchors on its keys.
//!
//! Upstream: pkg/engine/validate/validate.go and pkg/engine/anchor/handlers.go.

use std::sync::Arc;

use super::scalar_pattern;
use super::value::{Budget, Data, Fields, Stop, Value};
use crate::tree::NodeId;

/// Why a value does not pass.
pub enum Miss {
    Failed(Mismatch),
    /// A condition does not hold, so the pattern is not for this value. One that comes straight from
    /// an anchor of a map skips that map, where one from further down skips only its own part.
    Skipped {
        is_direct: bool,
    },
    Stopped(Stop),
}

pub struct Mismatch {
    /// The value, or the map that lacks it.
    pub node: Option<NodeId>,
    pub lacked: Option<Arc<str>>,
    /// The text of the pattern, where that is one for a single value.
    pub wanted: Option<Value>,
    pub is_forbidden: bool,
}

type Fit = Result<(), Miss>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    None,
    /// `(key)`
    Condition,
    /// `<(key)`
    Global,
    /// `=(key)`
    IfPresent,
    /// `^(key)`
    Existence,
    /// `X(key)`
    Negation,
}

fn anchor(key: &str) -> (Anchor, &str) {
    match key.trim().strip_suffix(')').and_then(|key| key.split_once('(')) {
        Some(("", name)) => (Anchor::Condition, name),
        Some(("<", name)) => (Anchor::Global, name),
        Some(("=", name)) => (Anchor::IfPresent, name),
        Some(("^", name)) => (Anchor::Existence, name),
        Some(("X", name)) => (Anchor::Negation, name),
        _ => (Anchor::None, key),
    }
}

fn has_anchors(pattern: &Value) -> bool {
    let mut fields = pattern.fields().into_iter().flatten();
    fields.any(|(key, inner)| anchor(key).0 != Anchor::None || has_anchors(inner))
        || pattern.items().iter().any(has_anchors)
}

impl From<Stop> for Miss {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

fn failed(value: &Value, wanted: Option<&Value>) -> Miss {
    Miss::Failed(Mismatch {
        node: value.node,
        lacked: None,
        wanted: wanted.cloned(),
        is_forbidden: false,
    })
}

pub fn fit(value: &Value, pattern: &Value, budget: Budget) -> Fit {
    Matcher { budget }.value(value, pattern, Within::Other)
}

/// Keys may have wildcards only among an object's labels and annotations.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Metadata,
    Labels,
    Other,
}

#[derive(Clone, Copy)]
struct Matcher<'a> {
    budget: Budget<'a>,
}

impl Matcher<'_> {
    fn value(self, value: &Value, pattern: &Value, within: Within) -> Fit {
        self.budget.spend(4)?;
        match (pattern.data()?, value.data()?) {
            (Data::Map(patterns), Data::Map(_)) => self.map(value, patterns, within),
            (Data::List(patterns), Data::List(_)) => self.list(value, patterns),
            (Data::Map(_) | Data::List(_), _) => Err(failed(value, None)),
            (_, Data::List(items)) => items.iter().try_for_each(|item| self.scalar(item, pattern)),
            _ => self.scalar(value, pattern),
        }
    }

    fn scalar(self, value: &Value, pattern: &Value) -> Fit {
        if scalar_pattern::matches(value, pattern.data()?, self.budget)? {
            Ok(())
        } else {
            Err(failed(value, Some(pattern)))
        }
    }

    /// One pattern is for every item, unless the items are lists themselves.
    fn list(self, list: &Value, patterns: &[Value]) -> Fit {
        let (items, first) = (list.items(), patterns.first().ok_or_else(|| failed(list, None))?);
        let pairs: Vec<_> = match first.data()? {
            Data::Map(_) => items.iter().map(|item| (item, first)).collect(),
            Data::List(_) if items.len() < patterns.len() => return Err(failed(list, None)),
            Data::List(_) => items.iter().zip(patterns).collect(),
            _ => return self.value(list, first, Within::Other),
        };
        let mut skipped = 0;
        for (item, pattern) in &pairs {
            match self.value(item, pattern, Within::Other) {
                Err(Miss::Skipped { .. }) => skipped += 1,
                fit => fit?,
            }
        }
        if skipped > 0 && skipped == pairs.len() {
            Err(Miss::Skipped { is_direct: false })
        } else {
            Ok(())
        }
    }

    fn map(self, map: &Value, patterns: &Fields, within: Within) -> Fit {
        self.budget.spend(patterns.len())?;
        // Kyverno reads a pattern for labels as a map of strings, and so loses its other entries.
        let patterns = patterns
            .iter()
            .filter(|(_, pattern)| within != Within::Labels || pattern.as_str().is_some());
        let (anchored, plain): (Vec<_>, Vec<_>) =
            patterns.partition(|(key, _)| !matches!(anchor(key).0, Anchor::None | Anchor::Global));
        let (mut is_applied, mut is_skipped, mut is_skipped_directly) = (false, false, false);
        for (key, pattern) in anchored {
            match self.field(map, key, pattern, within) {
                Ok(()) => is_applied = true,
                Err(Miss::Skipped { is_direct }) => {
                    (is_skipped, is_skipped_directly) = (true, is_skipped_directly || is_direct)
                }
                Err(Miss::Failed(_)) if is_skipped_directly => {}
                Err(miss) => return Err(miss),
            }
        }
        if is_skipped && (!is_applied || is_skipped_directly) {
            return Err(Miss::Skipped { is_direct: false });
        }
        // What may skip the pattern is looked at before what may fail it.
        let (first, last): (Vec<_>, Vec<_>) = plain
            .into_iter()
            .partition(|(key, it)| anchor(key).0 == Anchor::Global || has_anchors(it));
        first
            .into_iter()
            .rev()
            .chain(last)
            .try_for_each(|(key, pattern)| self.field(map, key, pattern, within))
    }

    fn field(self, map: &Value, key: &str, pattern: &Value, within: Within) -> Fit {
        let (anchor, name) = anchor(key);
        let mut found: Vec<_> =
            map.fields().and_then(|fields| fields.get(name)).into_iter().collect();
        if within == Within::Labels && name.contains(['*', '?']) {
            for (key, value) in map.fields().into_iter().flatten() {
                found.extend(self.budget.wildcard(name, key)?.then_some(value));
            }
        }
        let inner = match (name, within) {
            ("metadata", _) => Within::Metadata,
            ("labels" | "annotations", Within::Metadata) => Within::Labels,
            _ => Within::Other,
        };
        // Of several keys that a wildcard matches Kyverno takes any one, so one that fits will do.
        let fits = found.into_iter().map(|value| self.present(anchor, value, pattern, inner));
        match (fits.reduce(Result::or), anchor) {
            (Some(fit), _) => fit,
            (None, Anchor::Condition) => Err(Miss::Skipped { is_direct: true }),
            (None, Anchor::None) => {
                self.present(anchor, &Value::NULL, pattern, inner).map_err(|miss| match miss {
                    Miss::Failed(mismatch) => Miss::Failed(Mismatch {
                        node: map.node,
                        lacked: Some(name.into()),
                        ..mismatch
                    }),
                    other => other,
                })
            }
            (None, _) => Ok(()),
        }
    }

    fn present(self, anchor: Anchor, value: &Value, pattern: &Value, within: Within) -> Fit {
        match anchor {
            Anchor::None if pattern.as_str() == Some("*") => match value.data()? {
                Data::Null => Err(failed(value, Some(pattern))),
                _ => Ok(()),
            },
            Anchor::None | Anchor::IfPresent => self.value(value, pattern, within),
            Anchor::Condition | Anchor::Global => {
                self.value(value, pattern, within).map_err(|miss| match miss {
                    Miss::Stopped(_) => miss,
                    _ => Miss::Skipped { is_direct: true },
                })
            }
            Anchor::Existence => {
                pattern.items().iter().try_for_each(|pattern| self.any_item(value, pattern))
            }
            Anchor::Negation => {
                value.data()?;
                Err(Miss::Failed(Mismatch {
                    node: value.node,
                    lacked: None,
                    wanted: None,
                    is_forbidden: true,
                }))
            }
        }
    }

    fn any_item(self, list: &Value, pattern: &Value) -> Fit {
        let mut miss = list.data().map_or_else(Miss::Stopped, |_| failed(list, None));
        for item in list.items() {
            match self.value(item, pattern, Within::Other) {
                Ok(()) => return Ok(()),
                Err(stopped @ Miss::Stopped(_)) => miss = stopped,
                Err(_) => {}
            }
        }
        Err(miss)
    }
}
