//! Keys that a schema lacks: which of them the server keeps, and which are reported.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning/algorithm.go.

use super::mistaken_fields;
use super::structural::{Keeps, Structural};
use super::walk::{Decoder, Reading};
use super::wording::{surplus_field, unknown_field, unknown_field_or_block};
use crate::catalog::embedded;
use crate::finding::{Finding, Place, Rule, Severity};
use crate::object::Release;
use crate::schema::{Additional, KindSchema, Origin, Schema};
use crate::text::code;
use crate::tree::{Edit, Node};

impl Decoder<'_> {
    /// Judges a key that a Go type lacks.
    #[cold]
    pub fn undeclared_in_struct(&mut self, field: Node, map: &Schema, reading: Reading) {
        match reading {
            _ if map.preserves_unknown_fields || matches!(map.additional, Additional::Allowed) => {}
            // Older releases have this one, so it is left to `metadata::validate`, which knows the target.
            Reading::Metadata if field.key() == "clusterName" => {}
            Reading::Crd(crd) => self.unknown_in_crd(field, map, crd),
            _ => self.unknown_in_struct(field, map, reading),
        }
    }

    fn unknown_in_struct(&mut self, field: Node, map: &Schema, reading: Reading) {
        if self.findings.is_full() {
            self.findings.push(surplus_field(field, &mut self.edits));
        } else if let Reading::BuiltIn(kind, release) = reading
            && let Some(finding) = of_another_release(field, kind, release)
        {
            // Rules that look for the field then see a value that they cannot judge, and no gap.
            self.edits.push(Edit::MarkOpaque(field.id()));
            self.findings.push(finding);
        } else if !mistaken_fields::report(field, map, &mut self.edits, self.findings) {
            let finding = unknown_field_or_block(field, map, self.outermost, &mut self.edits);
            self.findings.extend(finding);
        }
    }

    /// Judges a key of a custom resource that has no schema. Defaults and nulls depend on the result:
    /// the key of the same map that it was meant as, or meant for.
    #[inline(never)]
    pub fn prune(&mut self, field: Node, map: &Schema, structural: Structural) -> Option<String> {
        let Structural { kind, keeps, is_stored } = structural;
        let is_implied = structural.is_resource(map)
            && matches!(field.key(), "apiVersion" | "kind" | "metadata");
        if is_implied || keeps == Keeps::Metadata {
            return None;
        }
        let severity = match map.additional {
            Additional::Forbidden if is_stored => Severity::Error,
            Additional::Unstated if keeps == Keeps::Undeclared => return None,
            Additional::Unstated if !kind.keeps_unknown_fields => Severity::Error,
            Additional::Unstated if !map.properties.is_empty() => Severity::Warning,
            _ => {
                self.undescribed(field, kind);
                return None;
            }
        };
        let mut edits = Vec::new();
        let finding = if self.findings.is_full() {
            Some(surplus_field(field, &mut edits))
        } else {
            unknown_field_or_block(field, map, self.outermost, &mut edits)
        };
        if severity == Severity::Warning {
            let mut finding = finding?;
            finding.severity = severity;
            let note = "this CRD keeps unknown fields, so the API server stores it unchecked";
            self.findings.push(finding.note(note));
            return None;
        }
        self.findings.extend(finding);
        let corrected = corrected_key(field.parent()?, &edits);
        self.edits.extend(edits);
        corrected
    }

    /// An item of a list whose schema has no `items`.
    pub fn undescribed_item(&mut self, item: Node, structural: Structural) {
        if structural.keeps == Keeps::Declared {
            self.undescribed(item, structural.kind);
        }
    }

    /// A value that is allowed but has no schema: the server keeps no key inside it.
    fn undescribed(&mut self, node: Node, kind: &KindSchema) {
        if kind.origin != Origin::Crd || kind.keeps_unknown_fields || node.is_opaque() {
            return;
        }
        for item in node.items() {
            self.undescribed(item, kind);
        }
        for field in node.fields() {
            self.findings.push(unknown_field(field, &Schema::default(), None, &mut self.edits));
        }
    }
}

/// The key of `map` that these edits put in the place of an unknown one.
fn corrected_key(map: Node, edits: &[Edit]) -> Option<String> {
    edits.iter().find_map(|edit| match edit {
        Edit::Rename(_, key) => Some(key.clone()),
        Edit::InsertOpaque(into, key) if *into == map.id() => Some(key.clone()),
        Edit::MarkOpaque(id) => {
            map.fields().find(|holder| holder.id() == *id).map(|holder| holder.key().into())
        }
        _ => None,
    })
}

fn of_another_release(field: Node, kind: &KindSchema, release: Release) -> Option<Finding> {
    let holder = embedded::type_name(field.parent()?, kind)?;
    let (first, last) = embedded::releases_with(holder, field.key())?.into_inner();
    let (when, other) = if release < first {
        ("exists from", first)
    } else if release > last {
        ("existed until", last)
    } else {
        return None;
    };
    let message =
        format!("Kubernetes {release} has no field {}: it {when} {other}", code(field.key()));
    let help = "remove it, or pass --kubernetes-version with the cluster's release";
    Some(Finding::error(Rule::UnknownField, Place::key(field), message).help(help))
}
