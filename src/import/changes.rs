//! What an import has done to one pin, in words.

use crate::catalog::lock::{Copy, Pin};
use crate::source::STDIN;
use crate::text::counted;

pub fn describe(pin: &Pin, before: Option<&Pin>) -> Vec<String> {
    let version = |pin: &Pin| match (
        &pin.reference,
        pin.commit.as_ref().map(|commit| commit.chars().take(10).collect::<String>()),
    ) {
        (Some(reference), Some(commit)) => format!(" {reference} ({commit})"),
        (_, commit) => commit.map(|commit| format!(" {commit}")).unwrap_or_default(),
    };
    let name = if pin.name == STDIN { "standard input" } else { &pin.name };
    let Some(before) = before else {
        return vec![format!(
            "imported {} from {name}{}",
            counted(pin.copies.len(), "CRD"),
            version(pin)
        )];
    };
    let twin = |copy: &Copy, of: &Pin| {
        of.copies.iter().find(|known| known.is(&copy.group, &copy.kind)).cloned()
    };
    let line = |verb, copy: &Copy| format!("  {verb} {} in {}", copy.kind, copy.group);
    let changes = pin.copies.iter().filter_map(|copy| match twin(copy, before) {
        None => Some(line("added", copy)),
        Some(old) => (old != *copy).then(|| line("changed", copy)),
    });
    let removals = before
        .copies
        .iter()
        .filter(|copy| twin(copy, pin).is_none())
        .map(|copy| line("removed", copy));
    let changes: Vec<_> = changes.chain(removals).collect();
    let moved = if version(before) == version(pin) {
        version(pin)
    } else {
        format!("{} ->{}", version(before), version(pin))
    };
    let verdict =
        if changes.is_empty() { "no CRD changed".into() } else { counted(changes.len(), "change") };
    [format!("{name}{moved}: {verdict}")].into_iter().chain(changes).collect()
}
