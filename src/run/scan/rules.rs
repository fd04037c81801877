//! Finds the files that may hold admission policies and the like. It is a search with no parsing,
//! so that a tree without any pays next to nothing.

use std::sync::LazyLock;

use crate::apiserver::RULE_MARKS;
use crate::text::Marks;

pub fn are_mentioned(text: &str) -> bool {
    static MARKS: LazyLock<Marks> = LazyLock::new(|| Marks::new(&RULE_MARKS));
    MARKS.are_in(text)
}
