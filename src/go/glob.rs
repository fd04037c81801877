//! The patterns with `*` that Go programs match names against.
//!
//! Upstream: src/path/match.go in Go, github.com/gobwas/glob and github.com/bmatcuk/doublestar.

use super::regex::{self, Steps};

const MAX_STEPS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glob {
    /// `path.Match`: `*` stays within a folder, and braces are plain text.
    Path,
    /// gobwas with no separator: `*` crosses folders, and braces list choices.
    Text,
    /// gobwas with `/` as its separator: only `**` crosses folders.
    Separated,
    /// doublestar: as `Separated`, but `**/` may stand for no folder at all.
    Doublestar,
    /// git's pathspec: `*` crosses folders, and braces are plain text.
    Pathspec,
}

impl Glob {
    /// A malformed pattern matches nothing.
    pub fn matches(self, pattern: &str, text: &str) -> bool {
        if is_literal(pattern) {
            return pattern == text;
        }
        if pattern == "*" && !text.contains('/') {
            return true;
        }
        let Some(Ok(regex)) = self.translate(pattern).map(|it| regex::compile(&it)) else {
            return false;
        };
        regex.is_match(text, &mut Steps(MAX_STEPS)) == Ok(true)
    }

    fn translate(self, pattern: &str) -> Option<String> {
        let one = if matches!(self, Self::Text | Self::Pathspec) { "." } else { "[^/]" };
        let has_braces = !matches!(self, Self::Path | Self::Pathspec);
        let (mut regex, mut open_braces) = (String::from("(?s)^"), 0);
        let mut rest = pattern.chars().peekable();
        while let Some(character) = rest.next() {
            match character {
                '*' if self != Self::Path && rest.next_if_eq(&'*').is_some() => {
                    let is_folders = self == Self::Doublestar && rest.next_if_eq(&'/').is_some();
                    regex.push_str(if is_folders { "(?:.*/)?" } else { ".*" });
                }
                '*' => regex.extend([one, "*"]),
                '?' => regex.push_str(one),
                '[' => {
                    regex.push('[');
                    let negates = |it: &char| *it == '^' || *it == '!' && self != Self::Path;
                    regex.extend(rest.next_if(negates).map(|_| '^'));
                    loop {
                        match rest.next()? {
                            ']' => break,
                            '-' => regex.push('-'),
                            '\\' => push_literal(&mut regex, rest.next()?),
                            other => push_literal(&mut regex, other),
                        }
                    }
                    regex.push(']');
                }
                '{' if has_braces => {
                    open_braces += 1;
                    regex.push_str("(?:");
                }
                ',' if open_braces > 0 => regex.push('|'),
                '}' if open_braces > 0 => {
                    open_braces -= 1;
                    regex.push(')');
                }
                '\\' => push_literal(&mut regex, rest.next()?),
                other => push_literal(&mut regex, other),
            }
        }
        Some(regex + "$")
    }
}

pub fn is_literal(pattern: &str) -> bool {
    !pattern.contains(['*', '?', '[', '{', '\\'])
}

/// The folders that a pattern starts with, or all of it where it is literal.
pub fn literal_folders(pattern: &str) -> &str {
    let mut ends = pattern.rmatch_indices('/').map(|(slash, _)| slash);
    match pattern.find(['*', '?', '[', '{', '\\']) {
        Some(special) => &pattern[..ends.find(|slash| *slash < special).unwrap_or(0)],
        None => pattern,
    }
}

fn push_literal(regex: &mut String, character: char) {
    if character.is_ascii_punctuation() {
        regex.push_str(&format!("\\x{:02x}", character as u32));
    } else {
        regex.push(character);
    }
}

#[cfg(test)]
mod tests {
    use super::Glob::*;
    use super::*;

    #[test]
    fn dialects_differ_in_what_crosses_a_folder() {
        for (glob, pattern, text, matches) in [
            (Path, "apps/*", "apps/web", true),
            (Path, "apps/**", "apps/web/base", false),
            (Path, "{a,b}", "a", false),
            (Path, "v[0-9]", "v1", true),
            (Path, "v[0-9", "v1", false),
            (Text, "*.yaml", "deep/a.yaml", true),
            (Text, "**/a.yaml", "a.yaml", false),
            (Text, "{a.json,b/*}", "b/c/d", true),
            (Text, "[!a]b", "ab", false),
            (Separated, "https://git.example.com/*", "https://git.example.com/a/b", false),
            (Separated, "https://git.example.com/**", "https://git.example.com/a/b", true),
            (Doublestar, "envs/**/a.json", "envs/a.json", true),
            (Pathspec, "envs/*/a.json", "envs/x/y/a.json", true),
        ] {
            assert_eq!(glob.matches(pattern, text), matches, "{glob:?} {pattern} {text}");
        }
    }

    #[test]
    fn a_pattern_starts_with_whole_folders() {
        assert_eq!(literal_folders("apps/eu-*/base"), "apps");
        assert_eq!(literal_folders("{{team}}/base"), "");
        assert_eq!(literal_folders("apps/web"), "apps/web");
    }
}
