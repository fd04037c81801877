//! A file's fixes as a unified diff.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, DiffOp, DiffTag};

use super::{RepositoryPaths, slashed};
use crate::fix::FileFix;
use crate::secrets::Secrets;
use crate::source::{Encoding, Source};
use crate::text::{escape_except, for_terminal};

const CONTEXT_LINES: usize = 3;

/// One version of the file.
struct Side<'a> {
    source: &'a Arc<Source>,
    lines: Vec<&'a str>,
    starts: Vec<usize>,
}

/// A patch for `git apply`, unless it had to hide a Secret's value or escape a character.
pub fn diff(fix: &FileFix) -> String {
    let fixed = Arc::new(fix.fixed_source());
    let (old, new) = (Side::new(fix.original()), Side::new(&fixed));
    let mut secrets = Secrets::default();
    let mut paths = RepositoryPaths::new(None);
    let path = paths.of(fix.path());
    let mut diff = format!("--- {}\n+++ {}\n", heading("a/", path), heading("b/", path));
    for hunk in similar::group_diff_ops(operations(&old.lines, &new.lines), CONTEXT_LINES) {
        let _ = writeln!(diff, "{}", UnifiedHunkHeader::new(&hunk));
        for (tag, before, after) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
            if tag == DiffTag::Equal {
                before.for_each(|line| old.print(' ', line, &mut secrets, &mut diff));
            } else {
                before.for_each(|line| old.print('-', line, &mut secrets, &mut diff));
                after.for_each(|line| new.print('+', line, &mut secrets, &mut diff));
            }
        }
    }
    diff
}

/// A fix stays on its line, so a search for moved lines would only cost quadratic time.
fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    if old.len() != new.len() {
        return similar::capture_diff_slices(Algorithm::Patience, old, new);
    }
    let is_same: Vec<_> = old.iter().zip(new).map(|(old, new)| old == new).collect();
    let mut operations = Vec::new();
    let mut index = 0;
    for run in is_same.chunk_by(bool::eq) {
        let len = run.len();
        operations.push(if run[0] {
            DiffOp::Equal { old_index: index, new_index: index, len }
        } else {
            DiffOp::Replace { old_index: index, old_len: len, new_index: index, new_len: len }
        });
        index += len;
    }
    operations
}

impl<'a> Side<'a> {
    fn new(source: &'a Arc<Source>) -> Self {
        let lines: Vec<_> = source.text.split_inclusive('\n').collect();
        let starts =
            lines.iter().scan(0, |next, line| Some(std::mem::replace(next, *next + line.len())));
        Self { source, starts: starts.collect(), lines }
    }

    fn print(&self, sign: char, index: usize, secrets: &mut Secrets, diff: &mut String) {
        let (line, start) = (self.lines[index], self.starts[index]);
        let content = line.lines().next().unwrap_or_default();
        let masked = secrets.masked(self.source, start..start + content.len());
        let has_bom = index == 0 && self.source.encoding == Encoding::Utf8WithBom;
        let bom = if has_bom { "\u{feff}" } else { "" };
        let ending = match &line[content.len()..] {
            "" => "\n\\ No newline at end of file\n",
            ending => ending,
        };
        let _ = write!(diff, "{sign}{bom}{}{ending}", escape_except(&masked, &['\t']));
    }
}

/// A file's name as git writes it: in quotes, with octal escapes, where it is not plain text.
fn heading(prefix: &str, path: &Path) -> String {
    let bytes = slashed(path);
    let bytes = bytes.strip_prefix(b"/").unwrap_or(&bytes);
    let is_plain =
        |name: &&str| !name.contains(['"', '\\']) && matches!(for_terminal(name), Cow::Borrowed(_));
    match std::str::from_utf8(bytes).ok().filter(is_plain) {
        Some(name) if name.contains(' ') => format!("{prefix}{name}\t"),
        Some(name) => format!("{prefix}{name}"),
        None => {
            let escaped = bytes.iter().map(|&byte| match byte {
                b' '..=b'~' if !b"\"\\[".contains(&byte) => char::from(byte).to_string(),
                _ => format!("\\{byte:03o}"),
            });
            format!("\"{prefix}{}\"", escaped.collect::<String>())
        }
    }
}
