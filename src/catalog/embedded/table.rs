//! Reads the embedded table. Its lines are sorted, so a type is found without reading the others.

use std::ops::RangeInclusive;

use crate::object::Release;

const KINDS: &str = include_str!("data/kinds.txt");
const FIELDS: &str = include_str!("data/fields.txt");

const DEFAULTS: &str = include_str!("data/defaults.txt");
pub const OBJECT_META: &str = "meta.v1.ObjectMeta";

/// One version of one kind.
pub struct KindLine {
    pub kind: &'static str,
    pub api_version: &'static str,
    pub releases: RangeInclusive<Release>,
    pub namespaced: bool,
    pub plural: Option<&'static str>,
    pub type_name: &'static str,
}

/// One field of a type, as it is in some releases.
pub struct FieldLine {
    pub name: &'static str,
    pub releases: RangeInclusive<Release>,
    /// A scalar or a type's name, after `[]` for each list and `{}` for each map around it.
    /// A type within itself has `^` before its name, and may have `|` and another type after it.
    pub shape: &'static str,
    details: &'static str,
}

/// What the server makes of one field of a type.
pub struct DefaultLine {
    pub name: &'static str,
    pub keeps_zero: bool,
    /// As JSON. A default that depends on other fields is not in the table.
    pub default: Option<&'static str>,
}

impl FieldLine {
    pub fn has_details(&self) -> bool {
        !self.details.is_empty()
    }

    /// The text of `keys`, `merge-key`, `patch`, `map`, `enum` or `default`.
    pub fn detail(&self, name: &str) -> Option<&'static str> {
        self.details.split('\t').find_map(|detail| detail.strip_prefix(name)?.strip_prefix('='))
    }
}

/// Every version of every kind, sorted by kind.
pub fn kinds() -> impl Iterator<Item = KindLine> {
    body(KINDS).lines().filter_map(|line| {
        let mut columns = line.split('\t');
        Some(KindLine {
            kind: columns.next()?,
            api_version: columns.next()?,
            releases: releases(columns.next()?)?,
            namespaced: columns.next()? == "namespaced",
            plural: Some(columns.next()?).filter(|plural| *plural != "-"),
            type_name: columns.next()?,
        })
    })
}

/// The fields that a type has in any release.
pub fn fields(type_name: &str) -> impl Iterator<Item = FieldLine> {
    from_first(body(FIELDS), type_name).lines().map_while(move |line| {
        let mut columns = line.strip_prefix(type_name)?.strip_prefix('\t')?.splitn(4, '\t');
        Some(FieldLine {
            name: columns.next()?,
            releases: releases(columns.next()?)?,
            shape: columns.next()?,
            details: columns.next().unwrap_or_default(),
        })
    })
}

pub fn defaults(type_name: &str) -> impl Iterator<Item = DefaultLine> {
    from_first(body(DEFAULTS), type_name).lines().map_while(move |line| {
        let mut columns = line.strip_prefix(type_name)?.strip_prefix('\t')?.split('\t');
        Some(DefaultLine {
            name: columns.next()?,
            keeps_zero: columns.next()? == "kept",
            default: columns.next().filter(|default| *default != "varies"),
        })
    })
}

/// All but the line that gives the format's version.
fn body(file: &str) -> &str {
    file.split_once('\n').map_or("", |(_, body)| body)
}

/// Sorted lines, from the first that is not below `key`.
fn from_first<'a>(lines: &'a str, key: &str) -> &'a str {
    let bytes = lines.as_bytes();
    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        let middle = low.midpoint(high);
        let start = memchr::memrchr(b'\n', &bytes[..middle]).map_or(0, |end| end + 1);
        if &bytes[start..] < key.as_bytes() {
            low = memchr::memchr(b'\n', &bytes[middle..]).map_or(high, |end| middle + end + 1);
        } else {
            high = start;
        }
    }
    &lines[low..]
}

fn releases(text: &str) -> Option<RangeInclusive<Release>> {
    let (first, last) = text.split_once('-')?;
    Some(Release(first.parse().ok()?)..=Release(last.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_files_are_sorted_and_of_the_version_that_is_read_here() {
        for file in [KINDS, FIELDS] {
            assert!(file.starts_with("# crdlint embedded schemas, version 2."));
            assert!(body(file).lines().is_sorted());
        }
        assert!(DEFAULTS.starts_with("# crdlint embedded defaults, version 1."));
        assert!(body(DEFAULTS).lines().is_sorted());
        assert!(KINDS.len() + FIELDS.len() < 3_000_000);
    }

    #[test]
    fn every_line_is_read_and_found() {
        assert_eq!(kinds().count(), body(KINDS).lines().count());
        let types: BTreeSet<_> =
            body(FIELDS).lines().filter_map(|line| line.split('\t').next()).collect();
        let found: usize = types.iter().map(|name| fields(name).count()).sum();
        assert_eq!(found, body(FIELDS).lines().count());
        let found: usize = types.iter().map(|name| defaults(name).count()).sum();
        assert_eq!(found, body(DEFAULTS).lines().count());
    }

    #[test]
    fn a_name_that_is_no_type_has_no_fields() {
        for name in ["", "core.v1.Po", "zzz"] {
            assert_eq!(fields(name).count(), 0, "{name}");
        }
    }
}
