//! `allOf`, `anyOf`, `oneOf` and `not` may limit values, but never declare them.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/validation.go
//! (validateNestedValueValidation) and
//! k8s.io/apiextensions-apiserver/pkg/apiserver/schema/complete.go.

use foldhash::HashMap;

use super::invalid;
use super::keywords::{branches, is_judgeable, is_property, is_set, stated, type_of};
use crate::finding::{Findings, Place};
use crate::text::code;
use crate::tree::Node;

pub fn check_branch(schema: Node, findings: &mut Findings) {
    for keyword in stated(schema) {
        let help = match keyword.key() {
            "type" if is_int_or_string_choice(schema) => continue,
            "additionalProperties" if keyword.as_bool() == Some(false) => continue,
            "type" if schema.parent().is_some_and(Node::is_list) => {
                "set `type` outside; for a choice of types, use `x-kubernetes-int-or-string` or \
                 `x-kubernetes-preserve-unknown-fields`"
            }
            "type" | "additionalProperties" | "default" | "title" | "description" | "nullable" => {
                "move it to where the field is declared"
            }
            key if key.starts_with("x-kubernetes-") => "move it to where the field is declared",
            _ => continue,
        };
        let message = format!("`{}` cannot be set inside {}", keyword.key(), enclosing(schema));
        findings.push(invalid(Place::key(keyword), message, help));
    }
    if let Some(metadata) = schema.at(&["properties", "metadata"]) {
        let message =
            format!("a field called `metadata` cannot be named inside {}", enclosing(schema));
        findings.push(invalid(Place::key(metadata), message, "write a rule for it instead"));
    }
}

fn enclosing(schema: Node) -> String {
    let is_combinator = |node: &Node| matches!(node.key(), "allOf" | "anyOf" | "oneOf" | "not");
    code(schema.ancestors().find(is_combinator).map_or("not", Node::key))
}

/// Whether a branch is half of `anyOf: [{type: integer}, {type: string}]`, which may stand on a
/// field or in the first branch of its `allOf`.
fn is_int_or_string_choice(branch: Node) -> bool {
    let Some(choice) = branch.parent().filter(|choice| choice.key() == "anyOf") else {
        return false;
    };
    let counts = |keyword: &Node| is_set(*keyword) && keyword.key() != "example";
    let is_bare = |branch: Node| branch.fields().filter(counts).count() == 1;
    let is_pair = choice.items().map(type_of).eq(["integer", "string"]) && is_bare(branch);
    let mut outer_branches = choice.ancestors().filter(|node| {
        let is_listed =
            node.position().is_some() && node.parent().is_some_and(|list| list.key() != "versions");
        is_listed || node.key() == "not" && !is_property(*node)
    });
    let is_first_of_all = |branch: Node| {
        branch.position() == Some(0)
            && branch.parent().is_some_and(|list| list.key() == "allOf")
            && choice.parent().is_some_and(|holder| holder.id() == branch.id())
    };
    choice.holds_opaque() || is_pair && outer_branches.all(is_first_of_all)
}

/// Reports the fields that only the root's combinators name. The server looks no deeper.
pub fn check_declared(limits: Node, declared: Node, findings: &mut Findings) {
    if !is_judgeable(declared) {
        return;
    }
    for branch in branches(limits) {
        check_branch_declared(branch, declared, findings);
    }
}

fn check_branch_declared(branch: Node, declared: Node, findings: &mut Findings) {
    check_declared(branch, declared, findings);
    let named = branch.get("properties").into_iter().flat_map(Node::fields);
    let fields = branch.get("properties").and(declared.get("properties"));
    let known: HashMap<_, _> =
        fields.into_iter().flat_map(Node::fields).map(|field| (field.key(), field)).collect();
    let items = branch.get("items").filter(|items| items.is_map());
    let pairs = (named.map(|field| (field, known.get(field.key()).copied())))
        .chain(items.map(|items| (items, declared.get("items"))));
    for (limits, counterpart) in pairs.filter(|_| is_judgeable(declared)) {
        match counterpart {
            Some(counterpart) => check_branch_declared(limits, counterpart, findings),
            None => {
                let message =
                    format!("{} is named only inside {}", limits.name(), enclosing(branch));
                findings.push(invalid(Place::key(limits), message, "declare it outside as well"));
            }
        }
    }
}
