//! References from one built-in object to another that a change or a typo has broken.
//!
//! Operators, charts and people make many objects that no manifest shows, so a target that is
//! merely absent proves nothing. It takes an earlier state that had it, or a near miss.

mod inventory;
mod makers;
mod reference;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use self::inventory::{Inventory, Lookup};
use self::makers::Makers;
use self::reference::{Kind, Reference, references};
use crate::finding::{Finding, Resource, Rule};
use crate::object::Identity;
use crate::text::code;
use crate::tree::Node;

struct Check<'a> {
    objects: &'a [Node<'a>],
    inventory: Inventory<'a>,
    /// Most clusters have no reference that needs them.
    makers: OnceCell<Makers<'a>>,
    earlier: Option<Earlier<'a>>,
}

struct Earlier<'a> {
    inventory: Inventory<'a>,
    objects: HashMap<Identity, Node<'a>>,
}

/// Why an unresolved reference is taken for a mistake.
enum Evidence<'a> {
    /// What it names was there before the change.
    Removed,
    /// It has taken the place of this one, which resolved.
    Replaces(&'a Reference<'a>),
    /// This is what was meant.
    NearMiss(&'a str),
}

/// `objects` are all that one cluster's units build, and a missing namespace is an unknown one.
/// Each finding comes with the position of the object that refers.
pub fn broken(objects: &[Node], earlier: Option<&[Node]>) -> Vec<(usize, Finding)> {
    let earlier = earlier.map(|objects| Earlier {
        inventory: Inventory::of(objects),
        objects: objects.iter().filter_map(|it| Some((Identity::of(*it)?, *it))).collect(),
    });
    let check =
        Check { objects, inventory: Inventory::of(objects), makers: OnceCell::new(), earlier };
    let of_object = |position| check.object(position).into_iter().map(move |it| (position, it));
    (0..objects.len()).flat_map(of_object).collect()
}

impl<'a> Check<'a> {
    fn object(&self, position: usize) -> Vec<Finding> {
        let object = self.objects[position];
        let own = references(object);
        let is_unresolved = |it: &&Reference<'a>| {
            matches!(self.inventory.look_up(it), Lookup::NoObject | Lookup::NoPart(_))
        };
        let unresolved: Vec<_> = own.iter().filter(is_unresolved).collect();
        if unresolved.is_empty() {
            return Vec::new();
        }
        let before = self.earlier_self(object).map(references).unwrap_or_default();
        let replaced = self.replaced(&before, &own);
        let kept: HashSet<_> = before.iter().map(Reference::aim).collect();
        let (mut findings, mut reported) = (Vec::new(), HashSet::default());
        for reference in unresolved {
            let target = match self.inventory.look_up(reference) {
                Lookup::NoPart(target) => Some(target),
                _ => None,
            };
            // Ten variables from one absent Secret are one mistake.
            let mistake = (
                reference.kind,
                reference.namespace,
                reference.name,
                target.and(reference.part_name()),
            );
            if reported.contains(&mistake) {
                continue;
            }
            let predecessor = if kept.contains(&reference.aim()) {
                None
            } else {
                replaced.get(&reference.slot()).copied()
            };
            let Some(evidence) = self.evidence(reference, predecessor) else { continue };
            if target.is_none() && self.may_be_made(reference, object, &evidence) {
                continue;
            }
            reported.insert(mistake);
            let mut finding = self.finding(reference, target, &evidence);
            finding.resource = Some(Resource::of(object));
            findings.push(finding);
        }
        findings
    }

    fn earlier_self(&self, object: Node) -> Option<Node<'a>> {
        self.earlier.as_ref()?.objects.get(&Identity::of(object)?).copied()
    }

    fn resolved_earlier(&self, reference: &Reference<'a>) -> bool {
        self.earlier
            .as_ref()
            .is_some_and(|it| matches!(it.inventory.look_up(reference), Lookup::Found))
    }

    /// By slot, the references that resolved and that the object no longer makes there.
    fn replaced<'r>(
        &self,
        before: &'r [Reference<'a>],
        now: &[Reference],
    ) -> HashMap<String, &'r Reference<'a>> {
        let now: HashSet<_> = now.iter().map(|it| (it.slot(), it.aim())).collect();
        let gone = before.iter().filter(|it| !now.contains(&(it.slot(), it.aim())));
        gone.filter(|it| self.resolved_earlier(it)).map(|it| (it.slot(), it)).collect()
    }

    fn evidence<'r>(
        &'r self,
        reference: &Reference<'a>,
        predecessor: Option<&'r Reference<'r>>,
    ) -> Option<Evidence<'r>> {
        if self.resolved_earlier(reference) {
            return Some(Evidence::Removed);
        }
        match self.inventory.near_miss(reference) {
            Some(meant) => Some(Evidence::NearMiss(meant)),
            None => predecessor.map(Evidence::Replaces),
        }
    }

    fn may_be_made(&self, reference: &Reference<'a>, referrer: Node, evidence: &Evidence) -> bool {
        let makers = self.makers.get_or_init(|| Makers::of(self.objects));
        let mut others = makers.of_target(reference).filter(|maker| !is_same(*maker, referrer));
        match evidence {
            // One that stood beside the target as it is now did not make it then.
            Evidence::Removed => others.any(|maker| {
                self.earlier_self(maker).is_none_or(|it| it.to_json() != maker.to_json())
            }),
            _ => others.next().is_some(),
        }
    }

    /// `target` is the object that is there but lacks the key or the port.
    fn finding(
        &self,
        reference: &Reference<'a>,
        target: Option<Node>,
        evidence: &Evidence,
    ) -> Finding {
        let object = format!("{} {}", reference.kind.name(), code(reference.name));
        let mut finding = match target.zip(reference.part.as_ref()) {
            Some((target, part)) => {
                let noun = if reference.kind == Kind::Service { "port" } else { "key" };
                let message = format!("the {object} has no {noun} {}", code(&part.name));
                let name = target.at(&["metadata", "name"]).unwrap_or(target);
                Finding::warning(Rule::BrokenReference, part.node, message)
                    .related(name, "it is defined here")
            }
            None => {
                let place = reference.namespace.map(|it| format!(" in the namespace {}", code(it)));
                let message = format!("nothing defines the {object}{}", place.unwrap_or_default());
                Finding::warning(Rule::BrokenReference, reference.node, message)
            }
        };
        finding = match evidence {
            Evidence::Removed => finding
                .note("it was there before this change")
                .help("restore it, or change this reference too"),
            Evidence::Replaces(old) => finding
                .note(format!("before this change it named {}, which was there", old.words()))
                .help("correct this reference, or add what it names"),
            Evidence::NearMiss(_) => finding,
        };
        let meant = match evidence {
            Evidence::NearMiss(meant) => Some(*meant),
            _ => self.inventory.near_miss(reference),
        };
        match meant {
            Some(meant) => finding.help(format!("did you mean {}?", code(meant))),
            None => finding,
        }
    }
}

fn is_same(one: Node, other: Node) -> bool {
    std::ptr::eq(one.document(), other.document()) && one.id() == other.id()
}
