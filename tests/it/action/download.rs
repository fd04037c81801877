//! Where the action's own crdlint comes from.

use super::{Step, step, write_program};
use crate::support::{CRDLINT, Project, Run, in_repository};

const TARGET: &str = "x86_64-unknown-linux-musl";

/// A folder that is laid out like the releases of `owner/crdlint`, with v1.2.3 in it.
fn releases() -> Project {
    let server = Project::new(&[]);
    let script = r#"bash "$0" "$1" "$2" "$3" && cd "$3" && sha256sum crdlint-* >SHA256SUMS"#;
    let mut command = server.command("bash");
    command.args(["-c", script]).arg(in_repository("packaging/archive.sh"));
    // Compressing the real binary would take seconds.
    write_program(&server, "crdlint", &format!("exec '{CRDLINT}' \"$@\""));
    let run =
        Run::of(command.args(["./crdlint", TARGET, "owner/crdlint/releases/download/v1.2.3"]), "");
    assert_eq!(run.code, 0, "{}", run.stderr);
    server
}

fn download(server: &Project, reference: &str) -> Step {
    let url = format!("file://{}", server.path().display());
    let variables = [
        ("GITHUB_SERVER_URL", url.as_str()),
        ("ACTION_REPOSITORY", "owner/crdlint"),
        ("ACTION_REF", reference),
    ];
    step("download.sh", &Project::new(&[]), &variables)
}

#[test]
fn a_release_is_used_only_if_its_checksum_matches() {
    let server = releases();
    let good = download(&server, "v1.2.3");
    assert!(!good.outputs.contains_key("cache-key"), "{}", good.run.stderr);
    let version = Run::of(server.command(&good.outputs["binary"]).arg("--version"), "");
    assert!(version.stdout.starts_with("crdlint "));
    assert!(good.temp.read("crdlint/share/man/man1/crdlint.1").contains(".TH crdlint"));

    server
        .write(format!("owner/crdlint/releases/download/v1.2.3/crdlint-{TARGET}.tar.gz"), "other");
    let bad = download(&server, "v1.2.3");
    assert_eq!(bad.run.code, 2);
    assert!(bad.run.stdout.contains("checksum") && !bad.temp.path().join("crdlint/bin").exists());
}

#[test]
fn with_no_release_the_checkout_is_built() {
    let server = Project::new(&[]);
    let key = |reference| download(&server, reference).outputs["cache-key"].clone();
    assert!(key("v9.9.9").starts_with("crdlint-"));
    assert_eq!(key("v9.9.9"), key("main"));
}

#[test]
fn a_major_tag_gets_the_release_that_it_points_at() {
    let server = releases();
    let folder = server.path().join("owner/crdlint/releases/download");
    let version = concat!("v", env!("CARGO_PKG_VERSION"));
    std::fs::rename(folder.join("v1.2.3"), folder.join(version)).unwrap();
    let major = concat!("v", env!("CARGO_PKG_VERSION_MAJOR"));
    let minor = version.rsplit_once('.').unwrap().0;
    for (reference, is_release) in
        [(major, true), (minor, true), ("v99", false), ("v", false), ("", false)]
    {
        let step = download(&server, reference);
        assert_eq!(
            step.temp.path().join("crdlint/bin/crdlint").exists(),
            is_release,
            "{reference}"
        );
        assert_eq!(step.outputs.contains_key("cache-key"), !is_release, "{reference}");
    }
}
