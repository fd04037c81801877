//! What may change an object in ways that only the cluster knows, so that a refusal is in doubt.

use super::author::Standing;
use super::matching::{Matcher, strings};
use super::review::Review;
use crate::object::{Field, TypeMeta};
use crate::text::code;
use crate::tree::Node;

pub enum Mutator {
    Webhook {
        name: String,
        matcher: Matcher,
        standing: Standing,
    },
    /// One of Gatekeeper's. With no kinds, it is for all.
    Gatekeeper {
        name: String,
        kinds: Vec<String>,
    },
    /// Its security context constraints fill in what Pod Security asks for.
    OpenShift,
}

impl Mutator {
    /// Every file that holds one has one of these in it.
    pub const MARKS: [&str; 3] =
        ["MutatingWebhookConfiguration", "mutations.gatekeeper.sh", "openshift.io/"];

    pub fn all_in(object: Node, standing: Standing) -> Vec<Self> {
        let (meta, object) = (TypeMeta::of(object), Field::from(object));
        let name = || object.at(&["metadata", "name"]).str().to_owned();
        let annotations = object.at(&["metadata", "annotations"]);
        if meta.kind == "MutatingWebhookConfiguration" {
            let webhook =
                |it| Self::Webhook { name: name(), matcher: Matcher::of_webhook(it), standing };
            object.get("webhooks").items().map(webhook).collect()
        } else if meta.group == "mutations.gatekeeper.sh" {
            let targets = object.at(&["spec", "applyTo"]).items();
            vec![Self::Gatekeeper {
                name: name(),
                kinds: targets.flat_map(|it| strings(it.get("kinds"))).collect(),
            }]
        } else if meta.group.ends_with(".openshift.io")
            || annotations.entries().any(|(key, _)| key.starts_with("openshift.io/sa.scc."))
        {
            vec![Self::OpenShift]
        } else {
            Vec::new()
        }
    }

    fn doubt(&self, review: &Review) -> Option<String> {
        match self {
            Self::Webhook { name, matcher, standing } => {
                let may_match = matcher.may_concern(review.kind)
                    && matcher.matches(review, *standing) != Ok(false);
                may_match.then(|| format!("the webhook {} may change the object first", code(name)))
            }
            Self::Gatekeeper { name, kinds } => (kinds.is_empty()
                || kinds.contains(&review.kind.name))
            .then(|| format!("Gatekeeper's {} may change the object first", code(name))),
            Self::OpenShift => review
                .kind
                .is("", "Pod")
                .then(|| "OpenShift may fill in a pod's security context first".into()),
        }
    }
}

/// Why the validating plugins may see another object than crdlint has, if they may.
pub fn may_mutate(review: &Review) -> Option<String> {
    review.policies.shared.mutators.iter().find_map(|mutator| mutator.doubt(review))
}
