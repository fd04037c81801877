//! What a chart's author tells the user through `required` or `fail`. A template can put any value
//! in such a message, so what is shown is the template's own string, and never Helm's text.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::source::{self, Disk, Files};

static RAISED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)execution error at \(.*?\): (.*?)(?:\n\nUse --debug|\z)")
        .expect("the pattern is valid")
});
/// A string that a template makes a message of. Its other strings may be a Secret's values.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    let string = r#"("(?:\\.|[^"\\\n])*"|`[^`]*`)"#;
    Regex::new(&format!(r"\b(?:required|fail|printf)[\s(]+{string}|{string}\s*\|\s*fail\b"))
        .expect("the pattern is valid")
});
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%[-+#0-9.\[\]]*[a-zA-Z]").expect("the pattern is valid"));

/// Whether a file of a chart is a template, or a packed subchart.
pub fn may_hold_one(file: &Path) -> bool {
    source::is_archive(file) || file.iter().any(|step| step == "templates")
}

/// The string in one of `files` that Helm's error was made from, with its placeholders unfilled.
pub fn behind(errors: &str, files: &[PathBuf]) -> Option<String> {
    let raised = RAISED.captures(errors)?.get(1)?.as_str().trim();
    let templates = files.iter().flat_map(|file| templates_in(file));
    let messages = templates.flat_map(|template| messages_in(&String::from_utf8_lossy(&template)));
    messages.filter(|message| fits(message, raised)).max_by_key(String::len)
}

fn templates_in(file: &Path) -> Vec<Vec<u8>> {
    let Ok(content) = Disk::default().read(file) else { return Vec::new() };
    if !source::is_archive(file) {
        return vec![content.bytes];
    }
    let packed = source::unpack_where(file, &content.bytes, may_hold_one).unwrap_or_default();
    packed.into_iter().map(|(_, bytes)| bytes).collect()
}

fn messages_in(template: &str) -> Vec<String> {
    let strings = MESSAGE.captures_iter(template).filter_map(|it| it.get(1).or(it.get(2)));
    strings.map(|string| unquoted(string.as_str()).trim().to_owned()).collect()
}

/// Go's usual escapes are JSON's too.
fn unquoted(string: &str) -> String {
    serde_json::from_str(string).unwrap_or_else(|_| string[1..string.len() - 1].to_owned())
}

fn fits(message: &str, raised: &str) -> bool {
    let parts: Vec<_> = PLACEHOLDER.split(message).collect();
    // A format such as `%s-%s` fits much and says nothing.
    if !parts.concat().contains(char::is_alphabetic) {
        return false;
    }
    let [first, ref middle @ .., last] = parts[..] else { return message == raised };
    let inner = raised.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let Some(inner) = inner else { return false };
    middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}
