//! Reads held objects as their cluster does. Many scopes hold the same ones, so each is read once.

use std::sync::Arc;

use super::author::Standing;
use super::held::Held;
use super::kyverno::RulePolicy;
use crate::apiserver::kind::Kind;
use crate::apiserver::{Cluster, Request, admit, stored};
use crate::cache::Cache;
use crate::catalog::{Lookup, Resolution, embedded};
use crate::finding::Findings;
use crate::object::{DocumentKind, TypeMeta};
use crate::tree::{Document, Node};

/// For one cluster's release and schemas. A key is a document's address, so the documents must outlive its use.
#[derive(Default)]
pub struct Readings {
    stored: Cache<usize, Arc<Document>>,
    validity: Cache<usize, bool>,
    rule_policies: Cache<(usize, Standing), Option<Arc<RulePolicy>>>,
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub cluster: Cluster<'a>,
    pub lookup: &'a Lookup<'a>,
    pub readings: &'a Readings,
}

fn address(held: &Held) -> usize {
    Arc::as_ptr(&held.document).addr()
}

impl Reader<'_> {
    pub(super) fn resolve(&self, object: Node) -> Resolution<'_> {
        self.lookup.resolve(object, self.cluster.target(), &mut Findings::default())
    }

    /// An object as the server holds it.
    pub(super) fn stored(&self, held: &Held) -> Held {
        let read = || {
            let mut decoded = Document::clone(&held.document);
            let (schema, release) = (&self.resolve(decoded.root()), self.cluster.release);
            admit(
                Request { object: &mut decoded, kind: DocumentKind::Object, schema, old: None },
                self.cluster,
            );
            let kind = Kind::of(decoded.root(), schema, release);
            let mut document = stored::of(decoded.root(), &kind, release);
            stored::prepare(&mut document, &kind, true);
            document.root().to_document().into()
        };
        Held { document: self.readings.stored.get(address(held), read), standing: held.standing }
    }

    /// Whether a cluster takes an object of a built-in kind. It has taken one that has a uid.
    pub(super) fn is_valid(&self, held: &Held) -> bool {
        self.readings.validity.get(address(held), || {
            let object = held.document.root();
            let schema = embedded::in_nearest_release(TypeMeta::of(object), self.cluster.release);
            let (Some(schema), None) = (schema, object.at(&["metadata", "uid"])) else {
                return true;
            };
            let (object, schema) = (&mut object.to_document(), &Resolution::BuiltIn(schema));
            !admit(Request { object, kind: DocumentKind::Object, schema, old: None }, self.cluster)
                .of_object
                .has_errors()
        })
    }

    pub(super) fn rule_policy(&self, held: &Held) -> Option<Arc<RulePolicy>> {
        self.readings
            .rule_policies
            .get((address(held), held.standing), || RulePolicy::read(held).map(Arc::new))
    }
}
