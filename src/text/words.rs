//! Quotes, lists and counts, as messages give them.

const SHOWN_CHARS: usize = 80;
const LISTED: usize = 12;

/// A user's text in double quotes, clipped.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", clipped(text))
}

/// A key or other name in backticks, clipped.
pub fn code(text: &str) -> String {
    format!("`{}`", clipped(text))
}

pub fn is_clipped(text: &str) -> bool {
    text.chars().nth(SHOWN_CHARS).is_some()
}

fn clipped(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// "a, b or c", cut short where there are many.
pub fn listed(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let items: Vec<_> = items.into_iter().collect();
    match items.as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        all if all.len() > LISTED + 1 => {
            format!("{} {conjunction} {} more", all[..LISTED].join(", "), all.len() - LISTED)
        }
        [rest @ .., last] => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_in_words() {
        assert_eq!(listed(["a", "b", "c"].map(String::from), "or"), "a, b or c");
        assert!(listed((0..20).map(|n| n.to_string()), "and").ends_with("11 and 8 more"));
    }
}
