use std::fs;
use std::io;

use super::*;
use crate::finding::{Finding, Location, Rule};
use crate::report;
use crate::source::{self, Destination, Disk, Encoding, Span};

fn finding(source: &Arc<Source>, old: &str, new: &str) -> Finding {
    let start = source.text.find(old).unwrap();
    let span = Span::new(start, start + old.len());
    Finding::error(Rule::UnknownField, Location::new(source, span), "unknown field")
        .fix(Some(Fix { source: source.clone(), span, replacement: new.into(), is_safe: true }))
}

fn planned(source: Source, changes: &[(&str, &str)]) -> Option<FileFix> {
    let source = Arc::new(source);
    let findings: Vec<_> = changes.iter().map(|(old, new)| finding(&source, old, new)).collect();
    plan(&findings).pop()
}

fn fixed(text: &str, changes: &[(&str, &str)]) -> Option<String> {
    planned(Source::new("a.yaml", text), changes).map(|fix| fix.fixed_source().text)
}

/// Plans `famliy` → `family` for the file at `path`.
fn planned_on_disk(path: &Path) -> FileFix {
    let source = source::decode(path.to_owned(), fs::read(path).unwrap()).unwrap();
    planned(source, &[("famliy", "family")]).unwrap()
}

fn file_with(bytes: impl AsRef<[u8]>) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.yaml");
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

#[test]
fn only_the_mistaken_bytes_change() {
    let changes = [("no", "\"no\""), ("famliy", "family")];
    let text = fixed("famliy:   x  # é\r\n---\r\nb: no", &changes);
    assert_eq!(text.unwrap(), "family:   x  # é\r\n---\r\nb: \"no\"");
}

#[test]
fn a_new_line_takes_the_line_end_of_its_file() {
    assert_eq!(fixed("a: 1\r\n", &[("1", "1\nb: 2")]).unwrap(), "a: 1\r\nb: 2\r\n");
}

#[test]
fn equal_fixes_count_once_and_rival_fixes_not_at_all() {
    assert_eq!(fixed("a: no\n", &[("no", "'no'"), ("no", "'no'")]).unwrap(), "a: 'no'\n");
    assert_eq!(fixed("a: no\n", &[("no", "'no'"), ("no", "false")]), None);
    assert_eq!(fixed("abc: 1\n", &[("bc", "y"), ("ab", "x")]).unwrap(), "xc: 1\n");
}

#[test]
fn a_fix_that_breaks_the_document_is_left_out() {
    let changes = [("nmae", "name"), ("naem", "name"), ("1", "["), ("no", "'no'")];
    let text = fixed("nmae: x\nnaem: y\nb: 1\nc: no\n", &changes);
    assert_eq!(text.unwrap(), "name: x\nnaem: y\nb: 1\nc: 'no'\n");
}

#[test]
fn some_files_and_fixes_are_never_touched() {
    let plain = || Source::new("a.yaml", "a: no\n");
    for source in [
        Source { variant: Some("rendered".into()), is_rendered: true, ..plain() },
        Source { encoding: Encoding::Lossy, ..plain() },
        Source::new("a.yaml", "a: no\nsops:\n  version: 3\n"),
        Source::new("a.json", r#"{"a": no, "sops": {"mac": "ENC[AES256_GCM,data:x]"}}"#),
    ] {
        assert!(planned(source, &[("no", "'no'")]).is_none());
    }
    let safe = finding(&Arc::new(plain()), "no", "'no'");
    let fix = safe.fix.clone().unwrap();
    assert!(plan(&[safe.clone().fix(Some(Fix { is_safe: false, ..fix.clone() }))]).is_empty());
    assert!(plan(&[safe.fix(Some(Fix { span: Span::new(3, 99), ..fix }))]).is_empty());
}

#[test]
fn rounds_add_up() {
    let first = planned(Source::new("a.yaml", "famliy: no\n"), &[("famliy", "family")]).unwrap();
    let second = planned(first.fixed_source(), &[("no", "'no'")]).unwrap();
    let both = first.then(second);
    assert_eq!(both.count(), 2);
    assert_eq!(
        report::diff(&both),
        "--- a/a.yaml\n+++ b/a.yaml\n@@ -1 +1 @@\n-famliy: no\n+family: 'no'\n"
    );
}

#[test]
fn git_applies_the_diff() {
    let long = format!("a: 1\n{}famliy: x\n{}", "# c\n".repeat(9), "#\tc\n".repeat(9));
    for (name, text) in [
        ("a.yaml", long.as_str()),
        ("with space.yaml", "a: 1\r\nfamliy: x\r\n"),
        ("é.yaml", "\u{feff}famliy: x"),
        ("##[a].yaml", "famliy: x\nb: 1"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let source = source::decode(name.into(), text.into()).unwrap();
        let diff = report::diff(&planned(source, &[("famliy", "family")]).unwrap());
        fs::write(folder.path().join(name), text).unwrap();
        fs::write(folder.path().join("patch"), &diff).unwrap();
        let git = source::program::git().args(["apply", "patch"]).current_dir(&folder).output();
        assert!(git.unwrap().status.success(), "{diff}");
        let patched = fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!(patched, text.replace("famliy", "family"));
    }
}

#[test]
fn a_diff_hides_secrets_and_commands() {
    let text = "kind: Secret\nstringData:\n  a: hunter2\n  b: 12345\n";
    let diff =
        report::diff(&planned(Source::new("a.yaml", text), &[("12345", "'12345'")]).unwrap());
    assert!(diff.ends_with("   a: <hidden>\n-  b: <hidden>\n+  b: <hidden>\n"), "{diff}");

    let text = "a: |\n  ::error::x \u{202e} ##[group]\nb: no\n";
    let diff = report::diff(&planned(Source::new("a.yaml", text), &[("no", "'no'")]).unwrap());
    assert!(diff.contains("\n   \\::error::x \\u{202e} ##\\[group]\n"), "{diff}");
}

#[test]
fn the_encoding_stays() {
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encoders {
        let (folder, path) = file_with(encode("\u{feff}famliy: é😀\r\n"));
        planned_on_disk(&path).write(&Disk::new(&[], &[folder.path()])).unwrap();
        assert_eq!(fs::read(&path).unwrap(), encode("\u{feff}family: é😀\r\n"));
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_its_target_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, path) = file_with("famliy: x\n");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
    let link = folder.path().join("link.yaml");
    symlink("a.yaml", &link).unwrap();
    let (by_link, by_name) = (planned_on_disk(&link), planned_on_disk(&path));
    by_link.write(&Disk::new(&[], &[folder.path()])).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&path).unwrap(), "family: x\n");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    by_name.write(&Disk::new(&[], &[folder.path()])).unwrap();
}

#[test]
fn a_changed_or_read_only_file_is_refused() {
    let (folder, path) = file_with("famliy: x\n");
    let fix = planned_on_disk(&path);
    fs::write(&path, "famliy: y\n").unwrap();
    assert!(
        fix.write(&Disk::new(&[], &[folder.path()]))
            .unwrap_err()
            .to_string()
            .contains("a.yaml: it changed")
    );

    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(
        planned_on_disk(&path)
            .write(&Disk::new(&[], &[folder.path()]))
            .unwrap_err()
            .to_string()
            .ends_with("read-only")
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), "famliy: y\n");
}

#[test]
fn a_full_disk_loses_nothing_and_leaves_nothing() {
    let (folder, path) = file_with("famliy: x\n");
    let result = Destination::named(&path).unwrap().replace(|file| {
        file.write_all(b"fam")?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert_eq!(result.unwrap_err().kind(), io::ErrorKind::StorageFull);
    assert_eq!(fs::read_to_string(&path).unwrap(), "famliy: x\n");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
