//! Nothing in the checked repository runs a command or writes outside it.

use std::os::unix::fs::symlink;

use super::{FROZEN, PULL_REQUEST, check, checkout, origin, text_of, write_program};
use crate::support::{Project, files_below};

/// A command that leaves a file in `outside`.
fn trace(outside: &Project) -> String {
    format!(": >{}/ran", text_of(outside.path()))
}

#[test]
fn committed_programs_and_hooks_do_not_run() {
    let (origin, outside) = (origin(), Project::new(&[]));
    origin.git("checkout -q change");
    for program in ["git", "sed", "mktemp", "hooks/reference-transaction", "hooks/monitor"] {
        write_program(&origin, program, &trace(&outside));
    }
    origin.commit();
    let workspace = checkout(&origin, "change");
    workspace.git("config core.hooksPath hooks");
    workspace.git("config core.fsmonitor hooks/monitor");
    let path = format!(":.:{}", std::env::var("PATH").unwrap());
    check(&workspace, &[PULL_REQUEST, ("PATH", &path)]).assert_finds_the_change();
    assert!(files_below(outside.path()).is_empty());
}

#[test]
fn a_committed_folder_is_never_a_repository() {
    let (origin, outside) = (origin(), Project::new(&[]));
    origin.git("checkout -q change");
    let config = format!(
        "[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = {0}\n\
         [remote \"origin\"]\nurl = .\nuploadpack = {0}\n",
        trace(&outside)
    );
    origin.write("apps/config", config);
    origin.write("apps/HEAD", origin.git("rev-parse HEAD"));
    origin.write("apps/objects/keep", "");
    origin.write("apps/refs/keep", "");
    origin.commit();
    let inputs = [PULL_REQUEST, ("INPUT_WORKING_DIRECTORY", "apps")];
    let step = check(&checkout(&origin, "change"), &inputs);
    assert!(files_below(outside.path()).is_empty());
    step.assert_finds_the_change();
}

#[test]
fn no_report_is_written_through_a_link_that_leaves_the_checkout() {
    let earlier = r#"{"runs": [{"tool": {"driver": {"name": "crdlint"}}}]}"#;
    let outside = Project::new(&[("a.yaml", FROZEN), ("report", earlier)]);
    for (folder, sarif) in [
        (".", "file"),
        (".", "dangling"),
        (".", "folder/report"),
        (".", "folder/new/report"),
        ("folder", "report"),
        ("hidden", "report"),
    ] {
        // With the first value the script fails by itself, and with the second crdlint starts.
        for render in ["maybe", "false"] {
            let workspace = Project::repository(&[("a.yaml", FROZEN)]);
            for (link, target) in [("file", "report"), ("dangling", "absent"), ("folder", "")] {
                symlink(outside.path().join(target), workspace.path().join(link)).unwrap();
            }
            symlink(".git", workspace.path().join("hidden")).unwrap();
            workspace.commit();
            let inputs = [
                ("INPUT_WORKING_DIRECTORY", folder),
                ("INPUT_SARIF_FILE", sarif),
                ("INPUT_RENDER", render),
                ("INPUT_PATHS", "a.yaml"),
            ];
            assert_eq!(check(&workspace, &inputs).run.code, 2, "{inputs:?}");
            assert_eq!(outside.read("report"), earlier, "{inputs:?}");
            assert_eq!(files_below(outside.path()).len(), 2, "{inputs:?}");
            assert!(!workspace.path().join(".git/report").exists(), "{inputs:?}");
        }
    }
}

#[test]
fn a_link_inside_the_checkout_is_followed() {
    let workspace = Project::repository(&[("apps/a.yaml", FROZEN)]);
    symlink("apps", workspace.path().join("current")).unwrap();
    let step = check(&workspace, &[("INPUT_WORKING_DIRECTORY", "current")]);
    assert_eq!((step.run.code, step.outputs["resources"].as_str()), (0, "1"), "{}", step.log());
}
