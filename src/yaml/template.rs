//! Tells a Go or Jinja template from a manifest whose strings hold one, as Alertmanager's do.

use crate::source::Span;

const GO_ACTIONS: [&str; 7] = ["if ", "range ", "with ", "define ", "include ", "template ", "/*"];
const JINJA_STATEMENTS: [&str; 6] = ["if ", "for ", "set ", "include ", "else", "end"];

/// The template syntax in a text that may not parse.
#[derive(Clone, Copy, Default)]
pub struct TemplateMarks {
    /// A line such as `{{- if … }}` among the YAML.
    has_control_line: bool,
    /// A value such as `name: {{ .Name }}`.
    has_unquoted_action: bool,
}

impl TemplateMarks {
    pub fn of(text: &str) -> Self {
        let mut marks = Self::default();
        // The lines that are indented further than this belong to a string.
        let mut string_margin = None;
        for line in text.lines() {
            let content = line.trim_ascii_start();
            if content.is_empty() {
                continue;
            }
            let indent = line.len() - content.len();
            if string_margin.is_some_and(|margin| indent > margin) {
                continue;
            }
            marks.has_control_line |= is_control_line(content);
            let (margin, value) = value_of(line);
            marks.has_unquoted_action |= value.starts_with("{{");
            string_margin = value.starts_with(['|', '>', '"', '\'']).then_some(margin);
        }
        marks
    }

    pub fn is_template(self) -> bool {
        self.has_control_line
    }

    /// Whether an action may be what stopped the parser at `error`.
    pub fn may_explain(self, text: &str, error: Span) -> bool {
        let at = error.start as usize;
        let start = text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        self.has_unquoted_action || line.contains("{{")
    }
}

pub fn is_template(text: &str) -> bool {
    // Megabytes of CRDs pass through here, and a search is quicker than a walk of the lines.
    let opens_line = |at: &usize| {
        let before = text[..*at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    };
    let mut marks = memchr::memchr2_iter(b'{', b'#', text.as_bytes()).filter(opens_line);
    marks.any(|at| is_control_line(&text[at..])) && TemplateMarks::of(text).is_template()
}

fn is_control_line(content: &str) -> bool {
    let opens_with = |words: &[&str], rest: &str| {
        words.iter().any(|word| rest.trim_start_matches([' ', '-']).starts_with(word))
    };
    if let Some(action) = content.strip_prefix("{{") {
        // Alone, an `end` has slipped out of the string that holds its start.
        return action.starts_with("- ") && !opens_with(&["end"], action)
            || opens_with(&GO_ACTIONS, action);
    }
    // Some tools hide Jinja's statements in comments.
    if let Some(statement) = content.strip_prefix("#%") {
        return opens_with(&JINJA_STATEMENTS, statement);
    }
    content.starts_with("{%")
}

/// The column of a line's key or dash, and its value without an anchor or a tag.
fn value_of(line: &str) -> (usize, &str) {
    let entry = line.trim_start_matches([' ', '-']);
    if entry.starts_with('#') {
        return (0, "");
    }
    let column = line.len() - entry.len();
    let (margin, mut value) = match entry.split_once(": ") {
        Some((_, value)) if !entry.starts_with("{{") => (column, value.trim_ascii_start()),
        _ if entry.ends_with(':') => (column, ""),
        _ => (line[..column].rfind('-').unwrap_or(column), entry),
    };
    while value.starts_with(['&', '!']) {
        value = value.split_once(' ').map_or("", |(_, rest)| rest.trim_ascii_start());
    }
    (margin, value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_lines_among_the_yaml_make_a_template() {
        for text in [
            "{{- if .Values.on }}\na: b\n{{- end }}",
            "a: |\n  text\n{{ range .b }}",
            "- a: |\n    text\n  {{- with .b }}",
            "a:\n  {% for b in c %}\n  - d",
            "#% if a %#\nb: c",
        ] {
            assert!(is_template(text), "{text}");
        }
    }

    #[test]
    fn strings_and_comments_do_not() {
        for text in [
            "a: |\n  {{ range .Alerts }}\n\n  {{ end }}\nb: c",
            "a: &text >-\n  {{- if .b }}",
            "- |\n  {% if a %}",
            "a: \"first\n  {{ end }}\"",
            "a: |\n  {{ range .b }}\n{{ end }}",
            "a: {{ $labels.job }}\nb: |\n  {{ range .Alerts }}",
            "#%RAML 1.0\na: b",
            "a: |\n  #% if a\n# b: {{ c }}",
        ] {
            assert!(!is_template(text), "{text}");
        }
    }
}
