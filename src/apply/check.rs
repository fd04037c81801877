//! What an apply of one manifest would meet. A base says what was written, and not what a cluster
//! holds, so there may be several possible requests. Only what all of them meet is reported.

use super::unapplied_base::downgrade_if_base_unapplied;
use super::unsent::is_never_updated;
use super::{changed_patch, stored};
use crate::apiserver::{self, Cluster, Request, Verdict};
use crate::catalog::Resolution;
use crate::finding::Findings;
use crate::object::DocumentKind;
use crate::operator;
use crate::tree::{Document, Node};

/// What the base says of an object.
#[derive(Clone, Copy)]
pub enum Operation<'a> {
    /// It is not there, or there is no base.
    Create,
    /// It is there as it is here.
    Unchanged,
    Update(&'a Document),
}

/// Applies documents of one type to a cluster.
#[derive(Clone, Copy)]
pub struct Apply<'a> {
    pub cluster: Cluster<'a>,
    pub schema: &'a Resolution<'a>,
    pub kind: DocumentKind,
}

impl Apply<'_> {
    /// Leaves `object` decoded.
    pub fn check(self, object: &mut Document, operation: Operation) -> Findings {
        let Verdict { mut of_object, of_operation } = match operation {
            Operation::Create => self.send(object, None),
            Operation::Update(old) if !is_never_updated(object.root()) => self.update(object, old),
            Operation::Unchanged | Operation::Update(_) => self.create_or_leave(object),
        };
        of_object.extend(of_operation);
        of_object
    }

    /// One request, through the API server and the operators behind it.
    pub fn send(self, object: &mut Document, old: Option<Node>) -> Verdict {
        let Self { cluster, schema, kind } = self;
        let mut verdict = apiserver::admit(Request { object, kind, schema, old }, cluster);
        if kind == DocumentKind::Object {
            operator::check_object(object.root(), schema, cluster, &mut verdict.of_object);
        }
        if kind == DocumentKind::Object || old.is_some() {
            operator::check_operation(object.root(), old, schema, cluster, &mut verdict);
        }
        if kind == DocumentKind::Object {
            operator::check_defined_kinds(object.root(), old, cluster, &mut verdict);
        }
        verdict
    }

    /// The base may never have been applied, so an unchanged object is either created or left alone.
    fn create_or_leave(self, object: &mut Document) -> Verdict {
        let mut verdict = self.send(object, None);
        if !verdict.of_operation.is_empty() {
            let same = object.clone();
            let when_left = self.send(object, Some(same.root())).of_operation;
            verdict.of_operation.retain(when_left.to_lookup());
        }
        verdict
    }

    fn update(self, object: &mut Document, old: &Document) -> Verdict {
        let mut old = old.clone();
        operator::fill_in(&mut old, object.root(), self.schema, self.cluster);
        // The policies may have come after it.
        let earlier = Self { cluster: self.cluster.without_policies(), ..self };
        let faults_of_old = earlier.send(&mut old, None).of_object;
        let mut verdict = self.send(object, Some(old.root()));
        if verdict.of_operation.is_empty() {
            return verdict;
        }
        let (changes, old) = (&mut verdict.of_operation, old.root());
        if self.kind == DocumentKind::Patch {
            changed_patch::keep_values_set_in_both(changes, object.root(), old);
            return verdict;
        }
        if object.root() == old {
            *changes = self.create_or_leave(object).of_operation;
            return verdict;
        }
        let new = object.root();
        if stored::is_stored(old) && !stored::is_stored(new) {
            let when_merged = self.send(&mut stored::as_applied(new, old), Some(old)).of_operation;
            changes.retain(when_merged.to_lookup());
        }
        let is_built_in = matches!(self.schema, Resolution::BuiltIn(_));
        downgrade_if_base_unapplied(changes, new, old, &faults_of_old, is_built_in);
        verdict
    }
}
