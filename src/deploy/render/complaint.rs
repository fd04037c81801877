//! What may be shown of an error of Kustomize or Helm. Either quotes whole objects, patches and
//! lines of files, so only the phrases that are known to hold no value are passed on.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::chart_message;
use crate::secrets::{FILE_EXTENSIONS, MASK};

const MAX_PHRASES: usize = 16;

/// Patterns, in which `PATH` is a path, `FILE` a path with a usual ending, `ID` an object's
/// identity, `NAME` the name of a field, a kind or a chart, and `POINTER` a JSON pointer.
/// What a group captures is a value, and is masked.
const PHRASES: &[&str] = &[
    // YAML and JSON
    r"yaml: line \d+",
    r"did not find expected (?:key|node content|'-' indicator|',' or '[\]}]'|<document start>|alphabetic or numeric character|comment or line break)",
    r"could not find expected ':'",
    r"(?:mapping values|mapping keys|block sequence entries) are not allowed in this context",
    r"found (?:character that cannot start any token|unexpected end of stream|unknown escape character|a tab character (?:that violates indentation|where an indentation space is expected))",
    r"unknown anchor|invalid map key|control characters are not allowed|invalid (?:leading|trailing) UTF-8 octet",
    r"already (?:defined at line \d+|set in map)",
    r"cannot unmarshal (?:string|number|bool|array|object) into Go (?:struct field NAME|value) of type [\w.\[\]]+",
    r#"json: unknown field "[a-zA-Z]+""#,
    // Files
    r"(?:lstat|open|stat) FILE: no such file or directory",
    r"no such file or directory|permission denied|is a directory|must resolve to a file|too many links",
    r"in File: FILE",
    // Kustomize
    r"accumulating resources from 'PATH'",
    r"(?:recursed (?:accumulation of|merging from)|couldn't make target for) path 'PATH'",
    r"unable to find one of 'kustomization.yaml', 'kustomization.yml' or 'Kustomization'",
    r"Found multiple kustomization files|kustomization.yaml is empty|invalid Kustomization|cycle detected",
    r"(?:apiVersion for \w+|kind) should be [\w./]+(?: or Component)?",
    r"expected kind (?:!= )?'Component' for path 'PATH'",
    r"may not add resource with an already registered id: ID",
    r"no (?:matches for Id|resource matches strategic merge patch) .?ID",
    r"(?:failed to find unique target for patch|multiple matches for Id) ID",
    r"namespace transformation produces I[D] conflict",
    r"missing (?:metadata\.name|kind|Resource metadata)",
    r"trouble configuring builtin \w+",
    r"unable to parse SM or JSON patch|must specify a target for JSON patch|must specify one of patch and path|patch and path can't be set at the same time|patch appears to be empty",
    r"(?:add|remove|replace|move|copy|test) operation does not apply",
    r#"doc is missing (?:from |destination )?(?:path|key)(?:: "?POINTER"?)?"#,
    r"error in \w+ for path: 'POINTER'(?:: Unable to remove nonexistent key: POINTER)?",
    r"Unable to remove nonexistent key|invalid index referenced|testing value POINTER failed",
    r"[Uu]nexpected kind(?:: [a-zA-Z]+)?",
    r#"\bKind:"\w+"|\bName:"[\w.:-]+", Namespace:"[\w-]*""#,
    r"(?:env source files|literal sources|file sources)",
    r"has invalid utf8 bytes|invalid literal source|expected key=value|illegally repeats the key|is not a valid key name",
    r"does not exist; cannot merge or replace|behavior must be merge or replace|must have a name",
    r"(?:nothing selected by|multiple matches for selector) ID",
    r"fieldPath `[\w.\[\]/-]+` is missing for replacement source ID",
    r#"unable to find (?:or create )?field "[\w.\[\]/-]+" in replacement target"#,
    r"unable to find (?:or create )?field|is missing for replacement source",
    r"resource with name NAME does not match a config with the following GVK",
    r"var '\{NAME|cannot be mapped to a field in the set of known resources",
    r"wrong node kind: expected \w+ but got \w+",
    r"external plugins disabled|unable to load (?:external plugin|builtin) NAME",
    r"(?:file 'PATH' )?is not in or below 'PATH'",
    r"no repo specified for pull, no chart found",
    r#""helm": executable file not found|this plugin requires helm V3(?: or V4)?"#,
    // Remotes
    r"failed to run '[\w/.-]*git \w+|hit \w+ timeout|status code \d+|no such host|connection refused|transport '\w+' not allowed|is not a valid chart repository or cannot be reached",
    // Helm
    r"(?:YAML parse error on|(?:execution|parse) error at|template:) \(?FILE(?::\d+){0,2}\)?",
    r"[\w.-]+/(?:templates|charts)/FILE:\d+(?::\d+)?",
    r"at <\$?\.[\w.]+>",
    r"nil pointer evaluating [\w .*{}]*?\.\w+|can't evaluate field \w+",
    r#"function "\w+" not defined|no template "NAME"|undefined variable "\$\w+"|error calling \w+"#,
    r"unexpected (?:EOF|\{\{(?:end|else)\}\})|unclosed action|unterminated quoted string|missing value for \w+|range can't iterate over",
    r"wrong type for value; expected [\w.\[\]]+; got [\w.\[\]]+|wrong number of args for \w+|invalid value; expected \w+|incompatible types for comparison",
    r"missing in charts/ directory: NAME(?:, NAME)*",
    r"chart requires kubeVersion: [\d\s<>=~^.,|vx*-]+ which is incompatible with Kubernetes v[\d.]+",
    r"values don't meet the specifications of the schema",
    r"invalid character (?:('.+') )?(?:after|looking for|in) [a-z -]+|is not valid against metaschema",
    r"cannot load (?:values|Chart)\.yaml|Chart\.yaml file is missing|error unpacking (?:subchart )?|chart\.metadata\.\w+ is (?:required|invalid)",
    r"library charts are not installable|invalid release name|unknown flag: --[a-z-]+",
];

/// What Helm says of a value that breaks its schema. Limits, choices and patterns are the schema's.
const SCHEMA_FAULTS: &[&str] = &[
    r"got \w+, want \w+(?: or \w+)*",
    r"missing propert(?:y|ies) 'NAME'(?:, 'NAME')*",
    r"additional properties 'POINTER'(?:, 'POINTER')* not allowed",
    r"properties 'NAME'(?:, 'NAME')* required, if 'NAME' exists",
    r"(?:m(?:in|ax)(?:Length|Items|Properties)|(?:exclusiveM|m)(?:in|ax)imum|multipleOf): got (\S+), want \S+",
    r"value must be .*",
    r"('.*') does not match pattern '.*'",
    r"('.*') is not valid [a-z0-9-]+",
    r"'?(?:allOf|anyOf|oneOf|not|const|enum)'? failed|false schema|items at \d+ and \d+ are equal",
];
/// The same, in the words of earlier releases of Helm 3.
const OLDER_SCHEMA_FAULTS: &[&str] = &[
    r"Invalid type\. Expected: [\w\[\],]+, given: \w+",
    r"NAME is required|Additional property POINTER is not allowed",
    r"NAME must be one of the following: .*|Does not match (?:pattern|format) '.*'",
    r"(?:String length must|Must) be (?:greater than|less than|a multiple of)(?: or equal to)? [\d./e+-]+",
    r"(?:Array must|Must) have at (?:least|most) \d+ \w+|Must (?:not )?validate [a-z ]+",
];

static SAFE: LazyLock<Regex> = LazyLock::new(|| {
    let faults = format!("at '(?:POINTER)?': (?:{})?", SCHEMA_FAULTS.join("|"));
    let older_faults = format!(r"^- (?:\(root\)|NAME): (?:{})", OLDER_SCHEMA_FAULTS.join("|"));
    let pattern = [PHRASES.join("|"), faults, older_faults]
        .join("|")
        .replace("FILE", &format!(r"PATH\.(?:{FILE_EXTENSIONS})\b"))
        .replace("PATH", r"[\w./-]+")
        .replace("POINTER", r"[\w./~-]+")
        .replace("ID", r#"[\w.\[\]-]+/[\w.:\[\]-]*[\w\]]"?"#)
        .replace("NAME", r"[\w.-]+")
        .replace(r"\w", "[A-Za-z0-9_]");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// The known phrases of a tool's standard error, in their order and each once, and the message
/// that one of the `templates` raised.
pub fn safe_part(errors: &str, templates: &[PathBuf]) -> String {
    let lines = errors.lines().filter(|line| !line.starts_with("# Warning"));
    // Such a line only heads those that give the reasons.
    let lines = lines.filter(|line| !line.ends_with("': validation failed"));
    let mut phrases = Vec::new();
    for found in lines.flat_map(|line| SAFE.captures_iter(line)) {
        let phrase = masked(&found);
        if phrases.len() < MAX_PHRASES && !phrases.contains(&phrase) {
            phrases.push(phrase);
        }
    }
    phrases.extend(chart_message::behind(errors, templates));
    if phrases.is_empty() {
        return "its message may quote a Secret; run it yourself to read it".into();
    }
    format!("{} (run it yourself for the whole message)", phrases.join(" … "))
}

fn masked(found: &Captures) -> String {
    let whole = found.get_match();
    let mut phrase = whole.as_str().to_owned();
    if let Some(value) = found.iter().skip(1).flatten().next() {
        phrase.replace_range(value.start() - whole.start()..value.end() - whole.start(), MASK);
    }
    phrase.trim_start_matches("- ").trim_end_matches([':', ' ']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::safe_part;

    #[test]
    fn a_broken_values_schema_keeps_its_keyword_and_loses_its_value() {
        for (line, expected) in [
            ("- at '': missing properties 'x', 'y'", "missing properties 'x', 'y'"),
            ("- at '/m': additional properties 'a' not allowed", "'/m': additional properties 'a'"),
            ("- at '/mode': value must be one of 'a', 'b'", "one of 'a', 'b'"),
            ("- at '/pin': maximum: got 4,711, want 3", "maximum: got <hidden>, want 3"),
            ("- at '/a': 'it\\'s 4,711' does not match pattern '^a+$'", "pattern '^a+$'"),
            ("- at '/a': '4,711' is not valid ipv4: 4,711 is wrong", "not valid ipv4"),
            (
                "- db.port: Must be less than or equal to 3",
                "db.port: Must be less than or equal to 3",
            ),
        ] {
            let shown = safe_part(line, &[]);
            assert!(shown.contains(expected) && !shown.contains("711"), "{shown}");
        }
    }
}
