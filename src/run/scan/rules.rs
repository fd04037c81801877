//! Finds the files that may hold admission policies and the like. It is a search with no parsing,
//! so that a tree without any pays next to nothing.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::apiserver::RULE_MARKS;

pub fn are_mentioned(text: &str) -> bool {
    static FINDERS: LazyLock<[Finder; RULE_MARKS.len()]> =
        LazyLock::new(|| RULE_MARKS.map(Finder::new));
    FINDERS.iter().any(|finder| finder.find(text.as_bytes()).is_some())
}
