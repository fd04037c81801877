//! Files as people save them give the clean file's result, or one message that names the cause.

use crate::support::Project;

const YAML: &str = "apiVersion: \"v1\"\nkind: \"ConfigMap\"\nmetadata:\n  name: \"Web\"\n";
const JSON: &str = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"ConfigMap\",\n  \
    \"metadata\": {\n    \"name\": \"Web\"\n  }\n}\n";
const NBSP: &str = "\u{a0}";

/// The messages for a file that a walk meets.
fn messages(name: &str, content: impl AsRef<[u8]>) -> Vec<String> {
    let project = Project::new(&[]);
    project.write(name, content);
    let report = project.run("--format json").json();
    let findings = report["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["severity"] == "error"), "{findings:?}");
    findings.iter().map(|finding| finding["message"].as_str().unwrap().into()).collect()
}

fn curled(text: &str) -> String {
    let quotes = ["“", "”"].into_iter().cycle();
    let curled: String = text.split('"').zip(quotes).flat_map(<[&str; 2]>::from).collect();
    curled.trim_end_matches('“').into()
}

fn with_margin(margin: &str, text: &str) -> String {
    text.lines().map(|line| format!("{margin}{line}\n")).collect()
}

fn in_conflict(text: &str) -> String {
    format!("<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> topic\n")
}

#[test]
fn encodings_line_ends_and_extensions_change_nothing() {
    let clean = messages("a.yaml", YAML);
    assert_eq!(clean.len(), 1);
    for text in [YAML, JSON] {
        let marked = format!("\u{feff}{text}");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        let crlf = text.replace('\n', "\r\n").into_bytes();
        for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), crlf, marked.into_bytes()] {
            assert_eq!(messages("a.yaml", bytes), clean);
        }
    }
    assert_eq!(messages("A.YML", YAML), clean);
    assert_eq!(messages("A.JSON", JSON.replace("  ", "\t")), clean);
}

#[test]
fn a_slip_in_a_manifest_is_one_error_that_names_it() {
    let mut cases: Vec<(Vec<u8>, _)> = vec![
        (YAML.replace("  ", "\t").into(), "tab"),
        (with_margin("\t", YAML).into(), "tab"),
        (YAML.replace("\"Web\"", "“web”").into(), "curly"),
        (format!("// note\n{JSON}").into(), "no comment"),
        (with_margin("  ", &format!("{YAML}data: [")).into(), "never closed"),
    ];
    for text in [YAML, JSON] {
        let windows_1252 = text.bytes().map(|byte| if byte == b' ' { 0xa0 } else { byte });
        let utf32 = "\u{feff}".chars().chain(text.chars()).map(u32::from);
        cases.extend([
            (text.replace("  ", &NBSP.repeat(2)).into(), "non-breaking"),
            (text.replace("  ", &format!("{NBSP} ")).into(), "non-breaking"),
            (text.replace(' ', NBSP).into(), "non-breaking"),
            (text.replace('\n', &format!("{NBSP}\n")).into(), "non-breaking"),
            (with_margin(NBSP, text).into(), "non-breaking"),
            (format!("\u{200b}{text}").into(), "invisible"),
            (curled(text).into(), "curly"),
            (in_conflict(text).into(), "merge conflict"),
            (format!("```yaml\n{text}```\n").into(), "Markdown"),
            (windows_1252.collect(), "not UTF-8"),
            (text.encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16"),
            (utf32.flat_map(u32::to_le_bytes).collect(), "UTF-32"),
        ]);
    }
    for (bytes, cause) in cases {
        let (found, text) = (messages("a.yaml", &bytes), String::from_utf8_lossy(&bytes));
        assert!(found.len() == 1 && found[0].contains(cause), "{text:?}: {found:?}");
    }
}

#[test]
fn curly_quotes_that_do_no_harm_hide_no_error() {
    let project = Project::new(&[
        ("a.yaml", &format!("{YAML}data:\n  motto: “hello”\n")),
        ("values.yaml", "kind: “fancy”\nserver:\n  apiVersion: “2”\n"),
    ]);
    let expected = ["a.yaml:4: error invalid-name", "a.yaml:6: warning suspicious-value"];
    assert_eq!(project.findings(""), expected);
}

#[test]
fn a_slip_in_a_file_that_steers_the_run_is_named() {
    let files = [
        ("crdlint.toml", "kubernetes-version = \"1.34\"\n"),
        ("pack.toml", "version = 1\nname = \"team\"\n"),
        (".crdlint/crds.lock", "version = 1\n[[source]]\nname = \"-\"\n"),
        (".crdlint/baseline.json", "{\"version\": 1}\n"),
    ];
    for (name, text) in files {
        let project = Project::new(&files);
        project.write("a.yaml", YAML);
        project.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(project.findings("--pack pack.toml"), ["a.yaml:4: error invalid-name"]);
        for (text, cause) in [
            (text.replace(' ', NBSP), "non-breaking"),
            (curled(text), "curly"),
            (in_conflict(text), "merge conflict"),
        ] {
            project.write(name, text);
            let run = project.run("--pack pack.toml");
            assert!(run.code == 2 && run.stderr.contains(cause), "{name}: {}", run.stderr);
        }
    }
}
